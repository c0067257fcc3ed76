//! Why there is no fast answer.

use crate::gp::Error;

/// Why there is no fast answer.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FastError {
    /// The exact answer would be refused too.
    #[error(transparent)]
    Model(#[from] Error),
    /// The tolerance is negative, NaN or infinite.
    #[error("the tolerance must be finite, and not negative")]
    Tolerance,
    /// The box does not have one finite range for each input, low end first.
    #[error("each input needs one finite range, low end first")]
    Ranges,
    /// The method that was asked for cannot do the job.
    #[error("the method declines: {0}")]
    Declined(Declined),
}

/// Why a method cannot do a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Declined {
    /// The model is in `f32`, whose rounding would use up any bound, or an input is an integer that
    /// `f64` would round.
    #[error("it needs a model fitted in f64, and inputs that f64 holds")]
    Precision,
    /// The model is [of logarithms](crate::Model::is_log), whose errors the bounds do not cover.
    #[error("it needs a model of the targets themselves, not of their logarithms")]
    Logarithm,
    /// The kernel is not one `rbf`.
    #[error("it needs a kernel that is one `rbf`")]
    NotGaussian,
    /// The kernel does not die away with distance.
    #[error("it needs a kernel that dies away with distance")]
    NoDecay,
    /// The kernel has a cusp, or is a network with no known length scale.
    #[error("it needs a smooth kernel")]
    NotSmooth,
    /// There are more than [`grid::MAX_INPUTS`](crate::grid::MAX_INPUTS).
    #[error("there are too many inputs")]
    Inputs,
    /// The points span so many length scales, or inputs, that it would not pay.
    #[error("the points span too many length scales for it to pay at this tolerance")]
    TooCostly,
    /// Rounding alone might exceed the tolerance.
    #[error("rounding alone might exceed the tolerance")]
    Rounding,
}

impl From<Declined> for FastError {
    fn from(reason: Declined) -> Self {
        Self::Declined(reason)
    }
}

pub(super) fn check_tolerance(tolerance: f64) -> Result<(), FastError> {
    (0.0..f64::INFINITY).contains(&tolerance).ok_or(FastError::Tolerance)
}
