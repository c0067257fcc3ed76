//! Why a model is not exported.

use super::Arithmetic;
use crate::Error;
use crate::file::FileError;

/// Why a model is not exported.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The device's answers would break the [accuracy promise](crate::Model#accuracy), or come too
    /// near to it, and no [cure](super::Cure) comes near the fitted model.
    #[error("{} cannot hold this model accurately: {}", arithmetic.in_words(), excess(*share))]
    Inaccurate {
        /// What it would compute in.
        arithmetic: Arithmetic,
        /// The largest error, as a multiple of what is promised. It is infinite for an overflow.
        share: f64,
    },
    /// Even one point takes this many bytes of flash, which is over the budget.
    #[error("even one point takes {0} bytes of flash")]
    Flash(usize),
    /// Even one point takes this many bytes of RAM, which is over the budget.
    #[error("even one point takes {0} bytes of RAM")]
    Ram(usize),
    /// What the budget has room for is no better than a straight line, though the fitted model was.
    #[error(
        "in this budget the model is no better than a straight line, with an RMSE of \
         {rmse:.2e} against the line's {line_rmse:.2e}"
    )]
    NoBetterThanALine {
        /// Its error at the training rows.
        rmse: f64,
        /// The line's error there.
        line_rmse: f64,
    },
    /// Fixed point cannot do this kernel, which does not depend on differences alone.
    #[error("fixed point is for stationary kernels, and `{0}` is not one")]
    NotStationary(&'static str),
    /// Fixed point cannot do a model [of logarithms](crate::Model::is_log).
    #[error("fixed point cannot undo the logarithm of a target")]
    Logarithms,
    /// Fixed point can do only so many of something.
    #[error("fixed point allows at most {limit} {of}")]
    TooMany {
        /// Of what.
        of: &'static str,
        /// The most.
        limit: usize,
    },
    /// The model that was [fitted in `f32`](super::Export::fitted_in_f32) is not the `f64` one.
    #[error("the same fit in f64 gives another model; fit in f64")]
    Mismatch,
    /// The contents have no training data.
    #[error("the file has no training data to check it with; export the file that `fit` wrote")]
    NoTrainingData,
    /// The prefix for C source is not an identifier that starts with a letter.
    #[error("the name must start with a letter, and hold only ASCII letters, digits and `_`")]
    Prefix,
    /// The contents are not fit for a file.
    #[error(transparent)]
    File(#[from] FileError),
    /// The `f64` model itself fails.
    #[error(transparent)]
    Model(#[from] Error),
}

fn excess(share: f64) -> alloc::string::String {
    match share {
        ..1.0 => alloc::format!(
            "its error reaches {share:.1} times the promised bound, which leaves too little margin"
        ),
        ..f64::INFINITY => alloc::format!("its error reaches {share:.1} times the promised bound"),
        _ => "its numbers are out of range".into(),
    }
}
