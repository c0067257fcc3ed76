//! The arithmetic of prediction, on a model borrowed from RAM or flash.

use super::prior::{Prior, Priors};
use super::{Error, Prediction, Summary, VarianceMethod};
use crate::kernel::{
    ALL_KERNELS, CG, Line, Panel, Point, PointError, Points, Program, TARGETS, TRENDS, padded,
};
use crate::linalg::{Factor, dot, row_start};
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
    /// Writes its product with a vector.
    pub fn apply(self, vector: &[T], out: &mut [T]) {
        let Self { simd, program, points, noise } = self;
        let (width, threads) =
            (simd.width::<T>(), threads_for(program.cost(points.len, points.len)));
        for_each_chunk(threads, out, width, |strip, out| {
            let pairs = Panel { rows: points, lanes: points, first_lane: strip * width };
            let sums = program.weighted_sums(simd, pairs, vector.part(..points.len));
            out.iter_mut().zip(sums).for_each(|(out, sum)| *out = sum);
        });
        for ((out, &noise), &entry) in out.iter_mut().zip(noise).zip(vector) {
            *out += noise * entry;
        }
    }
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
    /// What the [`VarianceMethod`] keeps.
    pub solver_data: &'a [T],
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
    /// The summary's method, in a way that lets the optimiser drop CG from a model that does not link it.
    #[inline(always)]
    pub fn method(&self) -> VarianceMethod {
        match self.summary.method {
            VarianceMethod::Iteration(_) if K & CG == 0 => VarianceMethod::MeanOnly,
            method => method,
        }
    }

    pub fn factor(&self) -> Factor<'a, T> {
        Factor { packed: self.solver_data, order: self.points.len }
    }

    /// The factor that gives one target's variance.
    pub fn factor_of(&self, target: usize) -> Factor<'a, T> {
        let before = if matches!(self.method(), VarianceMethod::FactorEach) { target } else { 0 };
        Factor {
            packed: self.solver_data.part(before * row_start(self.points.len)..),
            ..self.factor()
        }
    }

    /// Whether its function is the logarithm of the targets.
    #[inline(always)]
    pub fn is_log(&self) -> bool {
        K & TRENDS != 0 && self.summary.is_log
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
        self.method().scratch_len(self.points.len) + self.program.shape.features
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
        if matches!(self.method(), VarianceMethod::MeanOnly) {
            return Err(Error::MeanOnly);
        }
        let (room, scratch) = scratch.cut(padded(self.points.len));
        let (query, work) = scratch.cut(self.program.shape.features);
        self.embed(point, query)?;
        let k = self.covariances(query, room);
        for ((_, weights), out) in self.targets().zip(&mut *out) {
            out.mean = dot(self.simd, k, weights);
        }
        let prior_variance = finite(self.program.variance(query[..].into()))?;
        let mut explained = self.explain(k, work)?.variance;
        for (target, out) in out.iter_mut().enumerate() {
            if K & TARGETS != 0 && target > 0 && matches!(self.method(), VarianceMethod::FactorEach)
            {
                explained = self.factor_of(target).whiten(self.simd, self.covariances(query, room));
            }
            out.variance = prior_variance - explained;
        }
        for (prior, out) in self.priors().iter().zip(out) {
            *out = self.finish(prior, point, out.mean, out.variance)?;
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
        match self.method() {
            VarianceMethod::MeanOnly => Err(Error::MeanOnly),
            VarianceMethod::Factor | VarianceMethod::FactorEach | VarianceMethod::Basis => {
                Ok(Explained { variance: self.factor().whiten(self.simd, k), partner: k })
            }
            VarianceMethod::Iteration(cg) => {
                let Self { simd, program, points, solver_data: noise, .. } = *self;
                let apply =
                    |v: &[T], out: &mut [T]| Matrix { simd, program, points, noise }.apply(v, out);
                let least_noise = noise.iter().copied().fold(T::MAX, T::at_most);
                let (variance, partner) = cg.explain(simd, &apply, k, least_noise, work)?;
                Ok(Explained { variance, partner })
            }
        }
    }

    /// k ← (K + noise)⁻¹k. Returns kᵀ(K + noise)⁻¹k.
    pub fn solve(&self, k: &mut [T], work: &mut [T]) -> Result<T, Error> {
        let variance = self.explain(k, work)?.variance;
        if self.method().has_factor() {
            self.factor().solve_upper(self.simd, k);
        } else {
            k.copy_from_slice(&work[..k.len()]);
        }
        Ok(variance)
    }

    /// The mean of the function that was fitted, from Σ αᵢkᵢ. The prior mean belongs to no one term.
    #[inline(always)]
    fn latent_mean(&self, prior: Prior<'_, T>, point: &impl Point, sum: T) -> T {
        if self.program.shape.is_term {
            sum
        } else {
            prior.constant + (prior.trend_at(point) + sum)
        }
    }

    /// The mean, from Σ αᵢkᵢ.
    #[inline(always)]
    pub fn finish_mean(&self, prior: Prior<'_, T>, point: &impl Point, sum: T) -> Result<T, Error> {
        let mean = self.latent_mean(prior, point, sum);
        finite(if self.is_log() { mean.exp() } else { mean })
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
        let mut mean = self.latent_mean(prior, point, sum);
        let multiple = if K & TRENDS == 0 { T::ONE } else { prior.profile.at(point, mean) };
        let (mut scale, noise) = (prior.scale, self.summary.noise * multiple);
        if self.is_log() {
            mean = mean.exp();
            scale *= mean * mean;
        }
        Ok(Prediction {
            mean: finite(mean)?,
            variance: finite(scale * variance)?.at_least(T::ZERO),
            noise: finite(scale * noise)?,
        })
    }
}

/// The value, or else an overflow at point 0.
#[inline(always)]
pub fn finite<T: Real>(value: T) -> Result<T, Error> {
    let overflow = Error::Point { index: 0, cause: PointError::Overflow(T::PRECISION) };
    if value.is_finite() { Ok(value) } else { Err(overflow) }
}
