//! Prediction with a covariance function of one's own.

use super::CustomGp;
use crate::gp::{borrow_scratch, finite};
use crate::linalg::{Factor, dot};
use crate::{Cg, Error, NotPositiveDefinite, Prediction, Real, Simd, Solver};

/// A fitted [`CustomGp`], which borrows its points.
#[derive(Clone)]
pub struct CustomModel<'a, P, F, T, M> {
    pub(super) gp: CustomGp<F>,
    pub(super) points: &'a [P],
    /// The weights, and then any factor.
    pub(super) memory: M,
    pub(super) constant: T,
    pub(super) log_likelihood: Option<T>,
}

impl<P, F: Fn(&P, &P) -> T, T: Real, M: AsRef<[T]>> CustomModel<'_, P, F, T, M> {
    /// The log marginal likelihood; `None` from [`Solver::Cg`].
    pub fn log_likelihood(&self) -> Option<T> {
        self.log_likelihood
    }

    /// The mean at one point, in O(n).
    pub fn mean(&self, point: &P) -> Result<T, Error> {
        finite(self.constant + self.gp.sum(self.points, self.memory.as_ref(), point))
    }

    /// The mean and variance at one point, with scratch from the stack as for a
    /// [`Model`](crate::Model).
    ///
    /// A variance that is clearly negative shows that the function is no covariance, and is
    /// [`Error::NotPositiveDefinite`], with the query counted as the last point.
    pub fn predict(&self, point: &P) -> Result<Prediction<T>, Error> {
        borrow_scratch(self.scratch_len(), |scratch| self.predict_in(scratch, point))
    }

    /// The numbers of scratch that [`predict_in`](Self::predict_in) needs.
    pub fn scratch_len(&self) -> usize {
        let vectors = if self.gp.solver == Solver::Cholesky { 1 } else { 2 + Cg::SCRATCH_VECTORS };
        vectors * self.points.len()
    }

    /// [`predict`](Self::predict), with scratch of your own.
    pub fn predict_in(&self, scratch: &mut [T], point: &P) -> Result<Prediction<T>, Error> {
        Error::check_room(self.scratch_len(), scratch.len())?;
        let (count, noise, simd) = (self.points.len(), T::from_f64(self.gp.noise), Simd::best());
        let (weights, packed) = self.memory.as_ref().split_at(count);
        let (k, work) = scratch.split_at_mut(count);
        k.iter_mut().zip(self.points).for_each(|(k, x)| *k = (self.gp.covariance)(x, point));
        let mean = finite(self.constant + dot(simd, k, weights))?;

        let explained = if let Solver::Cg(cg) = self.gp.solver {
            cg.explain(simd, &|v, out| self.gp.apply(self.points, v, out), k, noise, work)?.0
        } else {
            Factor { packed, order: count }.whiten(simd, k)
        };
        let prior = (self.gp.covariance)(point, point);
        let variance = finite(prior - explained)?;
        if variance < T::from_f64(-0.01) * prior {
            let pivot = variance.to_f64();
            return Err(Error::NotPositiveDefinite(NotPositiveDefinite { row: count, pivot }));
        }
        Ok(Prediction { mean, variance: variance.at_least(T::ZERO), noise })
    }
}
