//! Exact inference: from a kernel and data to a posterior.

mod accuracy;
#[cfg(feature = "alloc")]
mod batch;
mod data;
mod error;
mod fit;
mod gradient;
#[cfg(feature = "alloc")]
mod gram;
mod joint;
mod leave_one_out;
mod memory;
mod model;
mod posterior;
mod prior;
mod probes;
mod repeats;
mod settings;
mod system;
mod trend;

pub(crate) use accuracy::SOLVE_MARGIN;
pub(crate) use data::{Axes, Data, Noises, PointList};
pub use error::Error;
pub use joint::Belief;
#[cfg(feature = "alloc")]
pub(crate) use memory::zeros;
pub use memory::{Footprint, capacity};
pub(crate) use memory::{Layout, next_part, program_bound, solver_len};
pub use model::{FixedModel, Model, Prediction};
pub(crate) use model::{Summary, borrow_scratch};
pub(crate) use posterior::{Posterior, finite};
#[cfg(feature = "alloc")]
pub(crate) use prior::SCALE;
pub(crate) use prior::{Prior, Priors, prior_len};
pub(crate) use repeats::{Centred, Groups};
pub use settings::{Gp, Mean, Noise, Solver};
pub(crate) use system::{Signal, Solution, System};
pub(crate) use trend::LeastSquares;
#[cfg(feature = "alloc")]
pub(crate) use trend::UNDETERMINED;
