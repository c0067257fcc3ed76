//! Real networks of finite width, with random weights. Nothing here knows a kernel's formula, so
//! they are an independent check of the kernels.

mod activation;
mod image;
mod layer;
mod network;

pub use layer::Weights;
pub use network::{Network, OUTPUTS};
