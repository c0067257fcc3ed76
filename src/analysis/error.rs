//! Why an analysis is refused.

use alloc::format;
use alloc::string::String;

use crate::syntax::Kind;

/// Why an analysis is refused.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The kernel cannot be evaluated on these points, or they or the targets are unsound.
    #[error(transparent)]
    Gp(#[from] crate::Error),
    /// There are more points than the analysis takes.
    #[error("this analysis takes up to {most} points, not {found}; use a subset")]
    TooManyPoints {
        /// How many there are.
        found: usize,
        /// How many it takes.
        most: usize,
    },
    /// The search for eigenvalues did not converge.
    #[error("the eigenvalues did not converge; use other points")]
    NotConverged,
    /// A result is too large for f64.
    #[error("a result overflows f64; rescale the data, or lower `w` or `depth`")]
    Overflow,
    /// Training is not described by this kernel, or by constants alone.
    #[error("{}", not_tangent(*.0))]
    NotTangent(Option<Kind>),
    /// Tangent kernels are multiplied together or raised to a power.
    #[error(
        "a product or power of tangent kernels belongs to no network; add them, or \
         multiply them only by numbers"
    )]
    ProductOfNetworks,
    /// The training time is negative or NaN.
    #[error("the time must be 0 or more, or `inf` for the end")]
    Time,
    /// Rounding hides the slowest part of training, which matters by this time.
    #[error(
        "the tangent kernel's matrix is too near singular to follow training this far in \
         f64; use a time up to {latest:.0e}, fewer close points, or a rougher activation \
         such as `relu`"
    )]
    TooLate {
        /// Every time up to this can be computed.
        latest: f64,
    },
    /// The kernel is not that of one network.
    #[error(
        "finite networks are drawn for one kernel alone; give a single `nngp`, `ntk`, \
         `conv_nngp`, `conv_ntk` or `rnn_nngp`"
    )]
    NotOneNetwork,
    /// The width is 0, or there are fewer than two draws.
    #[error("give a width of 1 or more, and 2 or more draws")]
    TooFewDraws,
    /// A layer would hold more than [`MAX_LAYER`](super::Limit::MAX_LAYER) numbers.
    #[error(
        "a layer would hold more than {MAX_LAYER} numbers; lower the width, or use fewer points"
    )]
    TooWide,
    /// The draws would take more than [`MAX_WORK`](super::Limit::MAX_WORK) multiplications.
    #[error(
        "that would take more than {MAX_WORK:e} multiplications, which is {most_draws} draws at this \
         width; lower the draws or the width"
    )]
    TooMuchWork {
        /// How many draws of this width are within the limit.
        most_draws: usize,
    },
}

pub const MAX_LAYER: usize = 1 << 26;
pub const MAX_WORK: f64 = 1e13;

fn not_tangent(kind: Option<Kind>) -> String {
    let name = kind.map_or("a bare number", Kind::name);
    match kind {
        Some(Kind::White) => "gradient flow has no observation noise; remove `white`".into(),
        Some(Kind::Nngp | Kind::ConvNngp) => format!(
            "`{name}` describes a network before training; write `{}`, with the same arguments",
            name.replace("nngp", "ntk")
        ),
        _ => format!(
            "{name} is not a tangent kernel; use `ntk` or `conv_ntk`, which may be scaled and summed"
        ),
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
