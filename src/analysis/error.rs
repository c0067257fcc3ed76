//! Why an analysis is refused.

use core::fmt;

use super::Limit;
use crate::syntax::Kind;

/// Why an analysis is refused.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The kernel cannot be evaluated on these points, or they or the targets are unsound.
    Gp(crate::Error),
    /// There are more points than the analysis takes.
    TooManyPoints {
        /// How many there are.
        found: usize,
        /// How many it takes.
        most: usize,
    },
    /// The search for eigenvalues did not converge.
    NotConverged,
    /// A result is too large for f64.
    Overflow,
    /// Training is not described by this kernel, or by constants alone.
    NotTangent(Option<Kind>),
    /// Tangent kernels are multiplied together or raised to a power.
    ProductOfNetworks,
    /// The training time is negative or NaN.
    Time,
    /// Rounding hides the slowest part of training, which matters by this time.
    TooLate {
        /// Every time up to this can be computed.
        latest: f64,
    },
    /// The kernel is not that of one network.
    NotOneNetwork,
    /// The width is 0, or there are fewer than two draws.
    TooFewDraws,
    /// A layer would hold more than [`Limit::MAX_LAYER`] numbers.
    TooWide,
    /// The draws would take more than [`Limit::MAX_WORK`] multiplications.
    TooMuchWork {
        /// How many draws of this width are within the limit.
        most_draws: usize,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Gp(error) => error.fmt(f),
            Self::TooManyPoints { found, most } => {
                write!(f, "this analysis takes up to {most} points, not {found}; use a subset")
            }
            Self::NotConverged => f.write_str("the eigenvalues did not converge; use other points"),
            Self::Overflow => {
                f.write_str("a result overflows f64; rescale the data, or lower `w` or `depth`")
            }
            Self::NotTangent(Some(Kind::White)) => {
                f.write_str("gradient flow has no observation noise; remove `white`")
            }
            Self::NotTangent(Some(Kind::Nngp)) => f.write_str(
                "`nngp` describes a network before training; write `ntk`, with the same arguments",
            ),
            Self::NotTangent(Some(Kind::ConvNngp)) => f.write_str(
                "`conv_nngp` describes a network before training; write `conv_ntk`, with the same \
                 arguments",
            ),
            Self::NotTangent(kind) => write!(
                f,
                "{} is not a tangent kernel; use `ntk` or `conv_ntk`, which may be scaled and \
                 summed",
                kind.map_or("a bare number", Kind::name)
            ),
            Self::ProductOfNetworks => f.write_str(
                "a product or power of tangent kernels belongs to no network; add them, or \
                 multiply them only by numbers",
            ),
            Self::Time => f.write_str("the time must be 0 or more, or `inf` for the end"),
            Self::TooLate { latest } => write!(
                f,
                "the tangent kernel's matrix is too near singular to follow training this far in \
                 f64; use a time up to {latest:.0e}, fewer close points, or a rougher activation \
                 such as `relu`"
            ),
            Self::NotOneNetwork => f.write_str(
                "finite networks are drawn for one kernel alone; give a single `nngp`, `ntk`, \
                 `conv_nngp`, `conv_ntk` or `rnn_nngp`",
            ),
            Self::TooFewDraws => f.write_str("give a width of 1 or more, and 2 or more draws"),
            Self::TooWide => write!(
                f,
                "a layer would hold more than {} numbers; lower the width, or use fewer points",
                Limit::MAX_LAYER
            ),
            Self::TooMuchWork { most_draws } => write!(
                f,
                "that would take more than {:e} multiplications, which is {most_draws} draws at \
                 this width; lower the draws or the width",
                Limit::MAX_WORK
            ),
        }
    }
}

impl core::error::Error for Error {}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Gp(error)
    }
}

impl Error {
    pub(super) fn check_points(found: usize, most: usize) -> Result<(), Self> {
        (found <= most).ok_or(Self::TooManyPoints { found, most })
    }

    pub(super) fn check_finite(mut numbers: impl Iterator<Item = f64>) -> Result<(), Self> {
        numbers.all(f64::is_finite).ok_or(Self::Overflow)
    }
}
