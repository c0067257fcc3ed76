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
mod noise;
mod posterior;
mod prediction;
mod prior;
mod probes;
mod profile;
mod repeats;
#[cfg(feature = "desktop")]
mod separate;
mod settings;
mod stages;
mod summary;
mod system;
mod trend;

pub(crate) use accuracy::SOLVE_MARGIN;
pub(crate) use data::{Data, PointList};
pub use error::Error;
pub use joint::Belief;
pub use memory::{Footprint, capacity, capacity_all};
pub(crate) use memory::{Layout, next_part, program_bound};
pub(crate) use model::borrow_scratch;
pub use model::{FixedModel, Model};
pub use noise::Noise;
use noise::Noises;
pub(crate) use noise::Tuning;
pub(crate) use posterior::{Posterior, finite};
pub use prediction::Prediction;
pub(crate) use prior::{Prior, Priors, prior_len};
pub(crate) use profile::Profile;
pub(crate) use repeats::{Centred, Groups};
pub use settings::{Gp, Mean, Solver};
pub(crate) use summary::Summary;
pub use summary::VarianceMethod;
pub(crate) use system::{Signal, Solution, System};
pub(crate) use trend::LeastSquares;
#[cfg(feature = "desktop")]
pub(crate) use {batch::Embedded, prior::SCALE, system::Outcome};
#[cfg(feature = "workflow")]
pub(crate) use {data::Moments, profile::FAINTEST};
#[cfg(feature = "alloc")]
pub(crate) use {memory::zeros, trend::UNDETERMINED};
