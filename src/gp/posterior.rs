//! The arithmetic of prediction, on a model borrowed from RAM or flash.

use super::memory::variance_scratch_len;
use super::prior::{Prior, Priors};
use super::{Error, Model, Prediction, Solver, Summary};
use crate::kernel::ALL_KERNELS;
use crate::kernel::{CG, Line, Panel, Point, PointError, Points, Program, TARGETS, padded};
use crate::linalg::{Cg, Factor, NotConverged, dot};
use crate::num::{Real, Simd, Slices, for_each_chunk, threads_for};

/// K + noise, which is never stored.
#[derive(Clone, Copy)]
pub struct Matrix<'a, T, const K: u32 = ALL_KERNELS> {
    pub simd: Simd,
    pub program: Program<'a, T, K>,
    pub points: Points<'a, T>,
    pub noise: &'a [T],
}

impl<T: Real, const K: u32> Matrix<'_, T, K> {
    /// Solves for `x` by conjugate gradients, and returns the residual, which it tries to get below `aim`.
    pub fn solve<'s>(
        self,
        cg: Cg,
        b: &[T],
        aim: T,
        x: &mut [T],
        scratch: &'s mut [T],
    ) -> Result<&'s [T], NotConverged> {
        let apply = |v: &[T], out: &mut [T]| {
            kernel_sums(self.simd, self.program, (self.points, v), self.points, out);
            for ((out, &noise), &v) in out.iter_mut().zip(self.noise).zip(v) {
                *out += noise * v;
            }
        };
        cg.solve(self.simd, &apply, (b, aim), x, scratch)
    }

    fn explain<'s>(self, cg: Cg, k: &[T], work: &'s mut [T]) -> Result<Explained<'s, T>, Error> {
        let (solution, work) = work.cut(self.points.len);
        // The variance is off by up to the residual squared over the noise.
        let aim = self.noise.iter().copied().fold(T::MAX, T::at_most) * T::from_f64(1e-3);
        let residual = self.solve(cg, k, aim, solution, work)?;
        // The second term leaves an error of the residual squared.
        let variance = dot(self.simd, k, solution) + dot(self.simd, residual, solution);
        Ok(Explained { variance, partner: solution })
    }
}

/// `out[j] = Σᵢ weights[i]·k(sourceᵢ, targetⱼ)`.
pub fn kernel_sums<T: Real, const K: u32>(
    simd: Simd,
    program: Program<'_, T, K>,
    (sources, weights): (Points<'_, T>, &[T]),
    targets: Points<'_, T>,
    out: &mut [T],
) {
    let width = simd.width::<T>();
    let threads = threads_for(program.cost(sources.len, targets.len));
    for_each_chunk(threads, out, width, |strip, out| {
        let pairs = Panel { rows: sources, lanes: targets, first_lane: strip * width };
        let sums = program.weighted_sums(simd, pairs, weights.part(..sources.len));
        out.iter_mut().zip(sums).for_each(|(out, sum)| *out = sum);
    });
}

/// A model's parts.
#[derive(Clone, Copy)]
pub struct Posterior<'a, T, const K: u32 = ALL_KERNELS> {
    pub simd: Simd,
    pub summary: &'a Summary<T>,
    pub program: Program<'a, T, K>,
    pub points: Points<'a, T>,
    pub outputs: usize,
    /// For each target, a record and a padded vector.
    pub records: &'a [T],
    pub weights: &'a [T],
    /// The packed factor, or for CG each point's noise. A mean-only model has nothing here.
    pub solver_data: &'a [T],
}

impl<T: Real, M: AsRef<[T]>, const K: u32> Model<T, M, K> {
    /// The same means without the factor, which is most of a model's size. Asking it for a variance
    /// is [`Error::MeanOnly`].
    pub fn mean_only(&self) -> Model<T, &[T], K> {
        let mut model = self.borrowed();
        (model.layout.solver, model.summary) = (Default::default(), self.summary.for_mean_only());
        model
    }

    /// False for a model that is [mean-only](Self::mean_only).
    pub fn has_variance(&self) -> bool {
        !self.layout.solver.is_empty()
    }
}

impl<T> Summary<T> {
    /// With no factor to read, every use of the solver's data goes through [`Posterior::explain`].
    pub fn for_mean_only(self) -> Self {
        Self { solver: Solver::Cg(Cg::default()), is_compressed: true, ..self }
    }
}

/// What the training points say about one query, whose covariances with them are k.
pub struct Explained<'s, T> {
    /// kᵀ(K + noise)⁻¹k.
    pub variance: T,
    /// Its dot product with another query's `k`, after [`Posterior::explain`], is their share of
    /// the covariance.
    pub partner: &'s [T],
}

impl<'a, T: Real, const K: u32> Posterior<'a, T, K> {
    /// In a way that lets the optimiser drop CG from a model that does not link it.
    #[inline(always)]
    pub fn solver(&self) -> Solver {
        if K & CG == 0 { Solver::Cholesky } else { self.summary.solver }
    }

    pub fn factor(&self) -> Factor<'a, T> {
        Factor { packed: self.solver_data, order: self.points.len }
    }

    #[inline(always)]
    pub fn priors(&self) -> Priors<'a, T> {
        Priors::new::<K>(self.records, self.outputs)
    }

    /// Each target's prior and weights.
    #[inline(always)]
    pub fn targets(&self) -> impl Iterator<Item = (Prior<'a, T>, &'a [T])> + Clone + use<'a, T, K> {
        let (mut weights, stride) = (self.weights, padded(self.points.len));
        self.priors().iter().map_while(move |prior| {
            Some((prior, if K & TARGETS == 0 { weights } else { weights.split_off(..stride)? }))
        })
    }

    /// The prior of its target, if it has just one.
    #[inline(always)]
    pub fn only_prior(&self) -> Result<Prior<'a, T>, Error> {
        match (self.priors().count, self.priors().iter().next()) {
            (1, Some(prior)) => Ok(prior),
            (several, _) => Err(Error::SeveralTargets(several)),
        }
    }

    /// The scratch for [`predict`](Self::predict).
    pub fn scratch_len(&self) -> usize {
        let points = if self.solver_data.is_empty() { 0 } else { self.points.len };
        variance_scratch_len(points, matches!(self.solver(), Solver::Cg(_)))
            + self.program.shape.features
    }

    #[inline(always)]
    pub fn embed(&self, point: &impl Point, query: &mut [T]) -> Result<(), Error> {
        Ok(self.program.check_and_embed(point, query).map_err(|cause| (0, cause))?)
    }

    /// Σ wᵢkᵢ at an embedded query.
    #[inline(always)]
    pub fn sum(&self, query: &[T], weights: &[T]) -> T {
        let [first, rest @ ..] =
            self.program.weighted_sums(self.simd, Line { points: self.points, query }, weights);
        rest.into_iter().fold(first, |sum, lane| sum + lane)
    }

    /// Writes each target's mean and variance at a point. On an error, `out` holds no answers.
    /// A factor leaves L⁻¹k at the start of `scratch`.
    #[inline]
    pub fn predict(
        &self,
        point: &impl Point,
        scratch: &mut [T],
        out: &mut [Prediction<T>],
    ) -> Result<(), Error> {
        if self.solver_data.is_empty() {
            return Err(Error::MeanOnly);
        }
        let (k, scratch) = scratch.cut(padded(self.points.len));
        let (query, work) = scratch.cut(self.program.shape.features);
        self.embed(point, query)?;
        let k = self.covariances(query, k);
        for ((_, weights), out) in self.targets().zip(&mut *out) {
            out.mean = dot(self.simd, k, weights);
        }
        let prior_variance = finite(self.program.variance(query[..].into()))?;
        let variance = prior_variance - self.explain(k, work)?.variance;
        for (prior, out) in self.priors().iter().zip(out) {
            *out = self.finish(prior, point, out.mean, variance)?;
        }
        Ok(())
    }

    /// The query's covariance with each training point, by way of `room` for whole tiles.
    pub fn covariances<'s>(&self, query: &[T], room: &'s mut [T]) -> &'s mut [T] {
        let room = room.part_mut(..padded(self.points.len));
        self.program.evaluate(self.simd, Line { points: self.points, query }, room);
        room.part_mut(..self.points.len)
    }

    /// Solves for a query's covariances. Cholesky leaves L⁻¹k in `k`, and that is the partner.
    /// CG leaves `k` alone, and the partner is (K + noise)⁻¹k.
    pub fn explain<'s>(
        &self,
        k: &'s mut [T],
        work: &'s mut [T],
    ) -> Result<Explained<'s, T>, Error> {
        match self.solver() {
            _ if self.solver_data.is_empty() => Err(Error::MeanOnly),
            Solver::Cholesky => {
                Ok(Explained { variance: self.factor().whiten(self.simd, k), partner: k })
            }
            Solver::Cg(cg) => {
                let Self { simd, program, points, solver_data: noise, .. } = *self;
                Matrix { simd, program, points, noise }.explain(cg, k, work)
            }
        }
    }

    /// k ← (K + noise)⁻¹k. Returns kᵀ(K + noise)⁻¹k.
    pub fn solve(&self, k: &mut [T], work: &mut [T]) -> Result<T, Error> {
        let variance = self.explain(k, work)?.variance;
        match self.solver() {
            Solver::Cholesky => self.factor().solve_upper(self.simd, k),
            Solver::Cg(_) => k.copy_from_slice(&work[..k.len()]),
        }
        Ok(variance)
    }

    /// The mean, from Σ αᵢkᵢ. The prior mean belongs to no one term.
    #[inline(always)]
    pub fn finish_mean(&self, prior: Prior<'_, T>, point: &impl Point, sum: T) -> Result<T, Error> {
        finite(if self.program.shape.is_term {
            sum
        } else {
            prior.constant + (prior.trend_at(point) + sum)
        })
    }

    /// The prediction, from Σ αᵢkᵢ and the variance before the target's scale.
    #[inline(always)]
    pub fn finish(
        &self,
        prior: Prior<'_, T>,
        point: &impl Point,
        sum: T,
        variance: T,
    ) -> Result<Prediction<T>, Error> {
        Ok(Prediction {
            mean: self.finish_mean(prior, point, sum)?,
            variance: finite(prior.scale * variance)?.at_least(T::ZERO),
            noise: finite(prior.scale * self.summary.noise)?,
        })
    }
}

/// The value, or else an overflow at point 0.
#[inline(always)]
pub fn finite<T: Real>(value: T) -> Result<T, Error> {
    let overflow = Error::Point { index: 0, cause: PointError::Overflow(T::PRECISION) };
    if value.is_finite() { Ok(value) } else { Err(overflow) }
}
