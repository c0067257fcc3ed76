//! Infinitely wide networks (Neal, 1996; Lee et al., 2018; Jacot et al., 2018).
//!
//! A unit's input is a sum of independent Gaussians: the bias, and each input or activated unit
//! that feeds it. For one point their sds are its *gains*, kept at unit length. They belong to the
//! point, so they are features, and what passes through a layer for a pair is a correlation.
//!
//! - [`layer`] is that step, from what feeds a unit to what the unit passes on.
//! - [`activation`], [`smooth`] and [`custom`] say what an activation does to two Gaussians.
//! - [`chain`] and [`convolution`] wire layers together.
//! - [`sweep`] runs them over pairs of points.

mod activation;
mod chain;
mod convolution;
mod custom;
mod layer;
mod network;
mod signal;
mod smooth;
mod sweep;

pub use activation::{Activation, Rule};
pub use chain::Chain;
pub use convolution::Convolution;
pub use custom::{Function, TABLE_LEN, tabulate};
pub use layer::Relu;
pub use network::{Network, Wiring};
pub use signal::Weights;
