//! One file for each command.

mod check;
mod completions;
mod dynamics;
mod export;
mod fit;
mod gram;
mod info;
mod limit;
mod plot;
mod points;
mod predict;
mod replay;
mod sample;
mod score;
mod spectrum;

pub use check::Check;
use clap::ValueEnum;
pub use completions::Completions;
pub use dynamics::Dynamics;
pub use export::Export;
pub use fit::Fit;
pub use gram::Gram;
pub use info::Info;
pub use limit::Limit;
pub use plot::Plot;
pub use predict::Predict;
pub use replay::Replay;
pub use sample::Sample;
pub use score::Score;
pub use spectrum::Spectrum;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Precision {
    F32,
    F64,
}
