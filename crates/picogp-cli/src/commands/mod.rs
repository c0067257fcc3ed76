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
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
pub use completions::Completions;
pub use dynamics::Dynamics;
pub use export::Export;
pub use fit::Fit;
pub use gram::Gram;
pub use info::Info;
pub use limit::Limit;
use picogp::Precision;
pub use plot::Plot;
pub use predict::Predict;
pub use replay::Replay;
pub use sample::Sample;
pub use score::Score;
pub use spectrum::Spectrum;

/// Parses one of the library's values, each given with its name and its line of help.
fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&'static str, T, &'static str)],
) -> impl TypedValueParser<Value = T> {
    let possible = choices
        .iter()
        .map(|&(name, _, help)| PossibleValue::new(name).help((!help.is_empty()).then_some(help)));
    PossibleValuesParser::new(possible).try_map(|typed| {
        let found = choices.iter().find(|(name, ..)| name.eq_ignore_ascii_case(&typed));
        found.map(|&(_, value, _)| value).ok_or("it is not one of the choices")
    })
}

fn precision() -> impl TypedValueParser<Value = Precision> {
    one_of(&[("f32", Precision::F32, ""), ("f64", Precision::F64, "")])
}
