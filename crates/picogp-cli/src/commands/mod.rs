//! One file for each command.

mod check;
mod fit;
mod gram;
mod predict;

pub use check::Check;
use clap::ValueEnum;
pub use fit::Fit;
pub use gram::Gram;
pub use predict::Predict;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Precision {
    F32,
    F64,
}
