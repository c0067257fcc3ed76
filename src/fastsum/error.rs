//! Why there is no fast answer.

use core::fmt;

use crate::gp::Error;

/// Why there is no fast answer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum FastError {
    /// The exact answer would be refused too.
    Model(Error),
    /// The tolerance is negative, NaN or infinite.
    Tolerance,
    /// The box does not have one finite range for each input, low end first.
    Ranges,
    /// The method that was asked for cannot do the job.
    Declined(Declined),
}

/// Why a method cannot do a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Declined {
    /// The model is in `f32`, whose rounding would use up any bound, or an input is an integer that
    /// `f64` would round.
    Precision,
    /// The kernel is not one `rbf`.
    NotGaussian,
    /// The kernel does not die away with distance.
    NoDecay,
    /// The kernel has a cusp, or is a network with no known length scale.
    NotSmooth,
    /// There are more than [`grid::MAX_INPUTS`](crate::grid::MAX_INPUTS).
    Inputs,
    /// The points span so many length scales, or inputs, that it would not pay.
    TooCostly,
    /// Rounding alone might exceed the tolerance.
    Rounding,
}

impl fmt::Display for Declined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Precision => "it needs a model fitted in f64, and inputs that f64 holds",
            Self::NotGaussian => "it needs a kernel that is one `rbf`",
            Self::NoDecay => "it needs a kernel that dies away with distance",
            Self::NotSmooth => "it needs a smooth kernel",
            Self::Inputs => "there are too many inputs",
            Self::TooCostly => {
                "the points span too many length scales for it to pay at this tolerance"
            }
            Self::Rounding => "rounding alone might exceed the tolerance",
        })
    }
}

impl fmt::Display for FastError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Model(error) => error.fmt(f),
            Self::Tolerance => f.write_str("the tolerance must be finite, and not negative"),
            Self::Ranges => f.write_str("each input needs one finite range, low end first"),
            Self::Declined(reason) => write!(f, "the method declines: {reason}"),
        }
    }
}

impl core::error::Error for FastError {}

impl From<Error> for FastError {
    fn from(error: Error) -> Self {
        Self::Model(error)
    }
}

impl From<Declined> for FastError {
    fn from(reason: Declined) -> Self {
        Self::Declined(reason)
    }
}

pub(super) fn check_tolerance(tolerance: f64) -> Result<(), FastError> {
    (0.0..f64::INFINITY).contains(&tolerance).ok_or(FastError::Tolerance)
}
