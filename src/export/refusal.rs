//! Why a model is not exported.

use core::fmt;

use super::Arithmetic;
use crate::Error;
use crate::file::FileError;

/// Why a model is not exported.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Refusal {
    /// The device's answers would break the [accuracy promise](crate::Model#accuracy), or come too
    /// near to it, and no [cure](super::Cure) comes near the fitted model.
    Inaccurate {
        /// What it would compute in.
        arithmetic: Arithmetic,
        /// The largest error, as a multiple of what is promised. It is infinite for an overflow.
        share: f64,
    },
    /// Even one point takes this many bytes of flash, which is over the budget.
    Flash(usize),
    /// Even one point takes this many bytes of RAM, which is over the budget.
    Ram(usize),
    /// What the budget has room for is no better than a straight line, though the fitted model was.
    NoBetterThanALine {
        /// Its error at the training rows.
        rmse: f64,
        /// The line's error there.
        line_rmse: f64,
    },
    /// Fixed point cannot do this kernel, which does not depend on differences alone.
    NotStationary(&'static str),
    /// Fixed point can do only so many of something.
    TooMany {
        /// Of what.
        of: &'static str,
        /// The most.
        limit: usize,
    },
    /// The model that was [fitted in `f32`](super::Export::fitted_in_f32) is not the `f64` one.
    Mismatch,
    /// The contents have no training data.
    NoTrainingData,
    /// The prefix for C source is not an identifier that starts with a letter.
    Prefix,
    /// The contents are not fit for a file.
    File(FileError),
    /// The `f64` model itself fails.
    Model(Error),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Inaccurate { arithmetic, share } => {
                let point = if arithmetic == Arithmetic::Fixed { " point" } else { "" };
                write!(f, "{arithmetic}{point} cannot hold this model accurately: ")?;
                if share.is_finite() {
                    write!(f, "its error reaches {share:.1} times the promised bound")?;
                    f.write_str(if share < 1.0 { ", which leaves too little margin" } else { "" })
                } else {
                    f.write_str("its numbers are out of range")
                }
            }
            Self::Flash(bytes) => write!(f, "even one point takes {bytes} bytes of flash"),
            Self::Ram(bytes) => write!(f, "even one point takes {bytes} bytes of RAM"),
            Self::NoBetterThanALine { rmse, line_rmse } => write!(
                f,
                "in this budget the model is no better than a straight line, with an RMSE of \
                 {rmse:.2e} against the line's {line_rmse:.2e}"
            ),
            Self::NotStationary(kernel) => {
                write!(f, "fixed point is for stationary kernels, and `{kernel}` is not one")
            }
            Self::TooMany { of, limit } => write!(f, "fixed point allows at most {limit} {of}"),
            Self::Mismatch => f.write_str("the same fit in f64 gives another model; fit in f64"),
            Self::NoTrainingData => f.write_str("the check needs the model's training data"),
            Self::Prefix => f.write_str(
                "the name must start with a letter, and hold only ASCII letters, digits and `_`",
            ),
            Self::File(error) => error.fmt(f),
            Self::Model(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for Refusal {}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Model(error)
    }
}

impl From<FileError> for Refusal {
    fn from(error: FileError) -> Self {
        Self::File(error)
    }
}
