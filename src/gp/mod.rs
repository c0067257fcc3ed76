//! Exact inference: from a kernel and data to a posterior.

mod accuracy;
#[cfg(feature = "alloc")]
mod batch;
mod data;
mod error;
mod fit;
#[cfg(feature = "alloc")]
mod gram;
mod memory;
mod model;
mod posterior;
mod probes;
mod settings;

pub use error::Error;
pub use memory::{Footprint, capacity};
pub(crate) use memory::{Layout, solver_len};
pub(crate) use model::Summary;
pub use model::{FixedModel, Model, Prediction};
pub use settings::{Gp, Mean, Noise, Solver};
