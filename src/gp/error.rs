//! Why a fit or a prediction is refused.

use core::fmt;

use crate::kernel::{MAX_INPUTS, PointError};
use crate::linalg::{NotConverged, NotPositiveDefinite};
use crate::num::Precision;
use crate::syntax::SyntaxError;

/// Why a fit or a prediction is refused. Points are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The kernel text is wrong, or does not suit the data.
    Kernel(SyntaxError),
    /// There are no points.
    NoPoints,
    /// Points have no inputs, or more than [`MAX_INPUTS`].
    InputCount(usize),
    /// A point cannot be used.
    Point {
        /// Which, in its list.
        index: usize,
        /// Why not.
        cause: PointError,
    },
    /// A list is not as long as the points require.
    Length {
        /// What it lists.
        of: &'static str,
        /// How long it should be.
        expected: usize,
        /// How long it is.
        found: usize,
    },
    /// The target of this point is NaN, infinite or too large for the precision.
    Target(usize),
    /// The noise variance of this point is negative, NaN, infinite or too large for the precision.
    Noise(usize),
    /// The model has this many targets, and the call is for one; see [`Model::target`](crate::Model::target).
    SeveralTargets(usize),
    /// The call needs a model from the Cholesky solver.
    NeedsFactor,
    /// Training was ended before any search had finished.
    NotStarted,
    /// There is no target or term with this index.
    Index {
        /// What was asked for.
        of: &'static str,
        /// How many there are.
        count: usize,
    },
    /// The prior mean is NaN, infinite or too large for the precision.
    Mean,
    /// The tolerance for conjugate gradients is not between 0 and 1.
    CgTolerance,
    /// The memory or scratch is too short.
    Memory {
        /// The numbers needed.
        needed: usize,
        /// The numbers there.
        available: usize,
    },
    /// The matrix is singular, even with jitter if that is allowed.
    NotPositiveDefinite(NotPositiveDefinite),
    /// Conjugate gradients did not converge.
    NotConverged(NotConverged),
    /// The noise is too small beside the signal for this precision to predict reliably.
    IllConditioned(Precision),
    /// The inputs span too many length scales for this precision to tell neighbours apart.
    InputRange(Precision),
    /// The targets are too far from zero, beside their spread, or too large or small, for this
    /// precision.
    TargetRange(Precision),
    /// A learner's [gate](crate::online::Gate) took the sample for a glitch.
    Implausible {
        /// Its [surprise](crate::Prediction::surprise).
        surprise: f32,
    },
    /// A [window](crate::online::Window) is full, and every point in it is pinned.
    AllPinned,
    /// The [forgetting factor](crate::online::Basis::forget) is not above 0 and at most 1.
    Forgetting,
    /// The call needs a whole model, not one [term](crate::Model::term).
    Term,
    /// The call needs a variance, and the model is [mean-only](crate::Model::mean_only).
    MeanOnly,
    /// A self-test was asked of a file with no test vectors.
    NoTestVectors,
    /// The device's answer at a test vector is not the desktop's.
    SelfTest {
        /// Which, from 0.
        vector: usize,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let or_f64 = |precision| if precision == Precision::F32 { ", or use f64" } else { "" };
        match *self {
            Self::Kernel(error) => error.fmt(f),
            Self::NoPoints => f.write_str("there are no points"),
            Self::InputCount(found) => {
                write!(f, "a point needs 1 to {MAX_INPUTS} inputs, not {found}")
            }
            Self::Point { index, cause } => write!(f, "point {index}: {cause}"),
            Self::Length { of, expected, found } => {
                write!(f, "expected {expected} {of}, found {found}")
            }
            Self::Target(index) => write!(f, "target {index} is NaN, infinite or too large"),
            Self::Noise(index) => {
                write!(f, "the noise at point {index} is negative, NaN, infinite or too large")
            }
            Self::SeveralTargets(count) => write!(f, "the model has {count} targets; choose one"),
            Self::NeedsFactor => f.write_str("this needs a model fitted by the Cholesky solver"),
            Self::NotStarted => f.write_str("training has no result yet; take more steps"),
            Self::Index { of, count } => write!(f, "no such {of}: the model has {count}"),
            Self::Mean => f.write_str("the prior mean is NaN, infinite or too large"),
            Self::CgTolerance => f.write_str("CG's tolerance must be above 0 and below 1"),
            Self::Memory { needed, available: 0 } => {
                write!(f, "there is no room for the {needed} numbers that are needed")
            }
            Self::Memory { needed, available } => {
                write!(
                    f,
                    "memory for {needed} numbers is needed, and there is room for {available}"
                )
            }
            Self::NotPositiveDefinite(error) => write!(f, "{error}; add noise"),
            Self::NotConverged(error) => {
                write!(f, "{error}; add noise, or use the Cholesky solver")
            }
            Self::Implausible { surprise } => {
                write!(f, "the reading is {surprise:.1} standard deviations from its prediction")
            }
            Self::AllPinned => {
                f.write_str("the window is full of pinned points; unpin or remove one")
            }
            Self::Forgetting => f.write_str("the forgetting factor must be above 0 and at most 1"),
            Self::MeanOnly => {
                f.write_str("the model is mean-only and has no variance; use the whole model")
            }
            Self::NoTestVectors => f.write_str("the file has no test vectors; export adds them"),
            Self::SelfTest { vector } => write!(f, "the self-test failed at vector {vector}"),
            Self::Term => f.write_str("this needs the whole model, not one term"),
            Self::IllConditioned(precision) => write!(
                f,
                "{precision} cannot hold this model accurately: the noise is too small beside the \
                 signal; raise the noise, lower the kernel's variance{}",
                or_f64(precision)
            ),
            Self::InputRange(precision) => write!(
                f,
                "the inputs span too many length scales for {precision}; lengthen `l` or `p`, \
                 narrow the inputs{}",
                or_f64(precision)
            ),
            Self::TargetRange(precision) => write!(
                f,
                "{precision} cannot show the targets' variation; subtract an offset from them, \
                 change their units{}",
                or_f64(precision)
            ),
        }
    }
}

impl core::error::Error for Error {}

impl From<SyntaxError> for Error {
    fn from(error: SyntaxError) -> Self {
        Self::Kernel(error)
    }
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
    /// The same, with any point renumbered.
    pub(crate) fn at(self, renumber: impl FnOnce(usize) -> usize) -> Self {
        match self {
            Self::Point { index, cause } => Self::Point { index: renumber(index), cause },
            other => other,
        }
    }

    /// The same, counting memory that was `set_aside` for something that `wanted` it.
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
