//! One file for each command.

mod check;
mod fit;
mod gram;
mod info;
mod predict;
mod sample;
mod score;

pub use check::Check;
use clap::ValueEnum;
pub use fit::Fit;
pub use gram::Gram;
pub use info::Info;
pub use predict::Predict;
pub use sample::Sample;
pub use score::Score;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Precision {
    F32,
    F64,
}
