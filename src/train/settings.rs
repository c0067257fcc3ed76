//! What to train for, and what comes out.

use crate::gp::{Gp, Tuning};
use crate::num::Precision;
use crate::syntax::Kernel;

/// With a penalty from here on, ρ stays well below 0.1, up to which a precision is safe unchecked.
pub const SAFE_RHO: f64 = 0.05;

/// What training makes as large as it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objective {
    /// The log marginal likelihood, with weak priors on the hyperparameters from the data's own
    /// scales. Copies of a row count once, and periods are searched for one after another. If the
    /// noise is learned, the result is [widened](Trained::widening).
    Posterior,
    /// The log marginal likelihood.
    Marginal,
    /// The sum of each row's log probability given all the others. It takes about three times as
    /// long, and depends less on the kernel being the right one.
    LeaveOneOut,
}

/// How to train a [`Gp`].
///
/// Training changes every number in the kernel that is neither `fixed` nor zero, defaults
/// included. A term with no factor gets one, and so does the noise, unless the kernel has `white`
/// or [`Gp::noise`] was set.
#[derive(Clone, Copy)]
#[must_use]
pub struct Training<'a> {
    pub(super) gp: Gp<'a>,
    pub(super) objective: Objective,
    pub(super) restarts: usize,
    pub(super) most_starts: usize,
    pub(super) seed: u64,
    pub(super) max_points: usize,
    pub(super) precision: Precision,
    /// The ρ = rows·ε·signal/noise from which a penalty starts.
    pub(super) rho: f64,
    /// Whether one learned noise replaces any that was given.
    pub(super) replaces_noise: bool,
    /// If the kernel is already near its best, the most evaluations that go on from there.
    pub(super) resumes_for: Option<usize>,
}

impl<'a> Training<'a> {
    /// For [`Objective::Posterior`], with 3 restarts, on at most 2,048 points.
    pub fn new<const K: u32>(gp: Gp<'a, K>) -> Self {
        let gp = gp.with_all_kernels();
        let (objective, precision) = (Objective::Posterior, Precision::F64);
        Self {
            gp,
            objective,
            restarts: 3,
            most_starts: usize::MAX,
            seed: 0,
            max_points: 2048,
            precision,
            rho: SAFE_RHO,
            replaces_noise: false,
            resumes_for: None,
        }
    }

    /// Sets the objective.
    pub fn objective(self, objective: Objective) -> Self {
        Self { objective, ..self }
    }

    /// Sets how many random starts follow the one as written and the three from the data's scales.
    pub fn restarts(self, restarts: usize) -> Self {
        Self { restarts, ..self }
    }

    /// Sets the seed of the restarts and of the subset.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Trains on a random subset of this many points, if there are more.
    pub fn max_points(self, max_points: usize) -> Self {
        Self { max_points: max_points.max(1), ..self }
    }

    /// Keeps the noise large enough, beside the signal, for a model in this precision to keep the
    /// [accuracy promise](crate::Model#accuracy). Training that itself runs in `f32` always does.
    /// A fixed noise that is too small for that is refused.
    pub fn for_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Searches from no more than the first so many starts.
    #[cfg(feature = "workflow")]
    pub(crate) fn most_starts(self, most_starts: usize) -> Self {
        Self { most_starts, ..self }
    }

    /// Only goes on from the kernel as it is, for at most so many evaluations.
    #[cfg(feature = "workflow")]
    pub(crate) fn resume(self, evaluations: usize) -> Self {
        Self { resumes_for: Some(evaluations), ..self }
    }

    /// For an `f32` model that will be checked, and so may go up to a `rho` that is not always safe.
    /// The noise is learned even if it was given.
    #[cfg(feature = "desktop")]
    pub(crate) fn for_checked_f32(self, rho: f64) -> Self {
        let gp = Gp { noise: None, ..self.gp };
        Self { gp, precision: Precision::F32, rho, replaces_noise: true, ..self }
    }
}

/// The outcome of training.
#[derive(Clone)]
#[non_exhaustive]
pub struct Trained<'a, const NODES: usize> {
    /// The kernel, with every learned number written in.
    pub kernel: Kernel<NODES>,
    /// The objective there, on the points that were used.
    pub objective: f64,
    /// How many rows those points stand for: fewer than all, if they were a subset.
    pub rows: usize,
    /// How often the objective was evaluated.
    pub evaluations: usize,
    /// Whether the data called for less noise, beside the signal, than the precision can hold.
    pub at_precision_limit: bool,
    /// What the kernel and its noise were multiplied by, for the doubt that so few rows leave about
    /// the learned numbers. That widens the error bars, and leaves the means as they were.
    pub widening: f64,
    pub(super) settings: Gp<'a>,
}

impl<const NODES: usize> Trained<'_, NODES> {
    /// The process that was trained, with the learned kernel, ready to fit. Each target has
    /// [its own scale](Gp::scale_each_target) unless the noise was fixed.
    pub fn gp(&self) -> Gp<'_> {
        let tuning = Tuning { widening: Some(self.widening), ..self.settings.tuning };
        Gp { kernel: self.kernel.root(), tuning, ..self.settings }
    }
}
