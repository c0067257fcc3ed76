//! What a model knows apart from its arrays.

use crate::kernel::padded;
use crate::linalg::{Cg, packed_len};

/// How a [`Model`](crate::Model) finds a variance, and so what it keeps beside its weights.
///
/// ```
/// use picogp::{Gp, Kernel, VarianceMethod};
///
/// let model = Gp::new(&Kernel::parse("rbf() + white(v=0.1)")?).fit::<f64>([0, 1], [3, 5])?;
/// assert_eq!(model.variance_method(), VarianceMethod::Factor);
/// assert_eq!(model.mean_only().variance_method(), VarianceMethod::MeanOnly);
/// # Ok::<(), picogp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum VarianceMethod {
    /// It gives no variance, and keeps nothing for one.
    MeanOnly,
    /// By a triangular solve with the Cholesky factor of K + noise at its training points.
    #[default]
    Factor,
    /// By a factor for each target, since their noises differ or some lack readings.
    FactorEach,
    /// By a triangular solve too, but its points are a basis that stands for other data. The factor
    /// is not that of K plus a diagonal, so the training rows cannot be read back from it.
    Basis,
    /// By conjugate gradients, for which it keeps only each point's noise.
    Iteration(Cg),
}

impl VarianceMethod {
    /// Whether a variance is one triangular solve.
    pub const fn has_factor(self) -> bool {
        matches!(self, Self::Factor | Self::FactorEach | Self::Basis)
    }

    /// The numbers that a model of so many points and targets keeps for it.
    pub(crate) const fn data_len(self, points: usize, targets: usize) -> usize {
        match self {
            Self::MeanOnly => 0,
            Self::Factor | Self::Basis => packed_len(points),
            Self::FactorEach => packed_len(points).saturating_mul(targets),
            Self::Iteration(_) => points,
        }
    }

    /// The numbers of scratch that a variance needs, beside the query's features.
    pub(crate) const fn scratch_len(self, points: usize) -> usize {
        padded(points).saturating_mul(match self {
            Self::MeanOnly => 0,
            Self::Factor | Self::FactorEach | Self::Basis => 1,
            Self::Iteration(_) => 2 + Cg::SCRATCH_VECTORS,
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Summary<T> {
    pub method: VarianceMethod,
    /// The noise variance of a new observation, before a target's scale.
    pub noise: T,
    pub jitter: T,
    pub log_likelihood: Option<T>,
    pub standardized: bool,
    /// Whether the function that was fitted is the logarithm of the targets.
    pub is_log: bool,
}

#[cfg(feature = "desktop")]
impl<T: crate::Real> Summary<T> {
    pub fn to_precision<U: crate::Real>(self) -> Summary<U> {
        let Self { method, noise, jitter, log_likelihood, standardized, is_log } = self;
        let [noise, jitter] = [noise, jitter].map(T::to_precision);
        let log_likelihood = log_likelihood.map(T::to_precision);
        Summary { method, noise, jitter, log_likelihood, standardized, is_log }
    }
}
