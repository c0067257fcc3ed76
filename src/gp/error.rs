//! Why a fit or a prediction is refused.

use crate::kernel::{MAX_INPUTS, PointError};
use crate::linalg::{NotConverged, NotPositiveDefinite};
use crate::num::Precision;
use crate::syntax::SyntaxError;

/// Why a fit or a prediction is refused. Points are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// The kernel text is wrong, or does not suit the data.
    #[error(transparent)]
    Kernel(#[from] SyntaxError),
    /// There are no points.
    #[error("there are no points")]
    NoPoints,
    /// Points have no inputs, or more than [`MAX_INPUTS`].
    #[error("a point needs 1 to {MAX_INPUTS} inputs, not {0}")]
    InputCount(usize),
    /// A point cannot be used.
    #[error("point {index}: {cause}")]
    Point {
        /// Which, in its list.
        index: usize,
        /// Why not.
        cause: PointError,
    },
    /// A list is not as long as the points require.
    #[error("expected {expected} {of}, found {found}")]
    Length {
        /// What it lists.
        of: &'static str,
        /// How long it should be.
        expected: usize,
        /// How long it is.
        found: usize,
    },
    /// The target of this point is NaN, infinite or too large for the precision.
    #[error("target {0} is NaN, infinite or too large")]
    Target(usize),
    /// The noise variance of this point is negative, NaN, infinite or too large for the precision.
    #[error("the noise at point {0} is negative, NaN, infinite or too large")]
    Noise(usize),
    /// The model has this many targets, and the call is for one; see [`Model::target`](crate::Model::target).
    #[error("the model has {0} targets; choose one")]
    SeveralTargets(usize),
    /// The call needs a model from the Cholesky solver.
    #[error("this needs a model fitted by the Cholesky solver")]
    NeedsFactor,
    /// Training was ended before any search had finished.
    #[error("training has no result yet; take more steps")]
    NotStarted,
    /// There is no target or term with this index.
    #[error("no such {of}: the model has {count}")]
    Index {
        /// What was asked for.
        of: &'static str,
        /// How many there are.
        count: usize,
    },
    /// The prior mean is NaN, infinite or too large for the precision.
    #[error("the prior mean is NaN, infinite or too large")]
    Mean,
    /// The tolerance for conjugate gradients is not between 0 and 1.
    #[error("CG's tolerance must be above 0 and below 1")]
    CgTolerance,
    /// The memory or scratch is too short.
    #[error("memory for {needed} numbers is needed, and there is {}", room(*available))]
    Memory {
        /// The numbers needed.
        needed: usize,
        /// The numbers there.
        available: usize,
    },
    /// The matrix is singular, even with jitter if that is allowed.
    #[error("{0}; add noise")]
    NotPositiveDefinite(NotPositiveDefinite),
    /// Conjugate gradients did not converge.
    #[error("{0}; add noise, or use the Cholesky solver")]
    NotConverged(NotConverged),
    /// The noise is too small beside the signal for this precision to predict reliably.
    #[error("{0} cannot hold this model accurately: the noise is too small beside the signal; raise the \
         noise, lower the kernel's variance{f64}", f64 = or_f64(*.0))]
    IllConditioned(Precision),
    /// The inputs span too many length scales for this precision to tell neighbours apart.
    #[error("the inputs span too many length scales for {0}; lengthen `l` or `p`, narrow the inputs{f64}", f64 = or_f64(*.0))]
    InputRange(Precision),
    /// The targets are too far from zero, beside their spread, or too large or small, for this
    /// precision.
    #[error("{0} cannot show the targets' variation; subtract an offset from them, change their units{f64}", f64 = or_f64(*.0))]
    TargetRange(Precision),
    /// A learner's [gate](crate::online::Gate) took the sample for a glitch.
    #[error("the reading is {surprise:.1} standard deviations from its prediction")]
    Implausible {
        /// Its [surprise](crate::Prediction::surprise).
        surprise: f32,
    },
    /// A [window](crate::online::Window) is full, and every point in it is pinned.
    #[error("the window is full of pinned points; unpin or remove one")]
    AllPinned,
    /// The [forgetting factor](crate::online::Basis::forget) is not above 0 and at most 1.
    #[error("the forgetting factor must be above 0 and at most 1")]
    Forgetting,
    /// The call needs a whole model, not one [term](crate::Model::term).
    #[error("this needs the whole model, not one term")]
    Term,
    /// The call needs a variance, and the model is [mean-only](crate::Model::mean_only).
    #[error("the model is mean-only and has no variance; use the whole model")]
    MeanOnly,
    /// A self-test was asked of a file with no test vectors.
    #[error("the file has no test vectors; export adds them")]
    NoTestVectors,
    /// The device's answer at a test vector is not the desktop's.
    #[error("the self-test failed at vector {vector}")]
    SelfTest {
        /// Which, from 0.
        vector: usize,
    },
}

fn or_f64(precision: Precision) -> &'static str {
    if precision == Precision::F32 { ", or use f64" } else { "" }
}

fn room(numbers: usize) -> impl core::fmt::Display {
    core::fmt::from_fn(move |f| {
        if numbers == 0 { f.write_str("no room") } else { write!(f, "room for {numbers}") }
    })
}

impl From<NotConverged> for Error {
    fn from(error: NotConverged) -> Self {
        Self::NotConverged(error)
    }
}

impl From<(usize, PointError)> for Error {
    fn from((index, cause): (usize, PointError)) -> Self {
        Self::Point { index, cause }
    }
}

impl Error {
    /// The error, with any point renumbered.
    pub(crate) fn at(self, renumber: impl FnOnce(usize) -> usize) -> Self {
        match self {
            Self::Point { index, cause } => Self::Point { index: renumber(index), cause },
            other => other,
        }
    }

    /// The error, with its sizes counting memory that was `set_aside` for something that `wanted` it.
    pub(crate) fn with_memory_beside(self, set_aside: usize, wanted: usize) -> Self {
        match self {
            Self::Memory { needed, available } => Self::Memory {
                needed: needed.saturating_add(wanted),
                available: available + set_aside,
            },
            other => other,
        }
    }

    pub(crate) fn check_length(
        of: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Self> {
        (found == expected).ok_or(Self::Length { of, expected, found })
    }

    pub(crate) fn check_room(needed: usize, available: usize) -> Result<(), Self> {
        (needed <= available).ok_or(Self::Memory { needed, available })
    }
}
