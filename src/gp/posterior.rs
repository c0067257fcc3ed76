//! The arithmetic of prediction, on a model borrowed from RAM or flash.

use super::data::PointList;
use super::memory::variance_scratch_len;
use super::{Error, Prediction, Solver, Summary};
use crate::kernel::{Line, Panel, Point, PointError, Points, Program, check_point, padded};
use crate::linalg::{Cg, Factor, NotConverged, dot, packed_len};
use crate::num::{Real, Simd, for_each_chunk, threads_for};

/// K + noise, which is never stored.
#[derive(Clone, Copy)]
pub struct Matrix<'a, T> {
    pub simd: Simd,
    pub program: Program<'a, T>,
    pub points: Points<'a, T>,
    pub noise: &'a [T],
}

impl<T: Real> Matrix<'_, T> {
    /// Solves for `x` by conjugate gradients, and returns the residual.
    pub fn solve<'s>(
        self,
        cg: Cg,
        b: &[T],
        x: &mut [T],
        scratch: &'s mut [T],
    ) -> Result<&'s [T], NotConverged> {
        let apply = |v: &[T], out: &mut [T]| {
            kernel_sums(self.simd, self.program, (self.points, v), self.points, out);
            for ((out, &noise), &v) in out.iter_mut().zip(self.noise).zip(v) {
                *out += noise * v;
            }
        };
        cg.solve(self.simd, &apply, b, x, scratch)
    }
}

/// `out[j] = Σᵢ weights[i]·k(sourceᵢ, targetⱼ)`.
pub fn kernel_sums<T: Real>(
    simd: Simd,
    program: Program<'_, T>,
    (sources, weights): (Points<'_, T>, &[T]),
    targets: Points<'_, T>,
    out: &mut [T],
) {
    let width = simd.width::<T>();
    let threads = threads_for(program.cost(sources.len, targets.len));
    for_each_chunk(threads, out, width, |strip, out| {
        let pairs = Panel { rows: sources, lanes: targets, first_lane: strip * width };
        let sums = program.weighted_sums(simd, pairs, &weights[..sources.len]);
        out.iter_mut().zip(sums).for_each(|(out, sum)| *out = sum);
    });
}

/// A model's parts.
#[derive(Clone, Copy)]
pub struct Posterior<'a, T> {
    pub simd: Simd,
    pub summary: &'a Summary<T>,
    pub program: Program<'a, T>,
    pub points: Points<'a, T>,
    pub weights: &'a [T],
    /// The packed factor, or for CG each point's noise.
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

impl<'a, T: Real> Posterior<'a, T> {
    pub fn factor(self) -> Factor<'a, T> {
        Factor { packed: self.solver_data, order: self.points.len }
    }

    fn is_cg(self) -> bool {
        matches!(self.summary.solver, Solver::Cg(_))
    }

    /// The scratch for [`predict`](Self::predict).
    pub fn scratch_len(self) -> usize {
        variance_scratch_len(self.points.len, self.is_cg()) + self.program.shape.features
    }

    #[inline(always)]
    pub fn embed(self, point: &impl Point, query: &mut [T]) -> Result<(), Error> {
        check_point(self.program.shape.inputs, point).map_err(|cause| (0, cause))?;
        self.program.embed(point, query);
        Ok(())
    }

    /// The mean at an embedded query.
    #[inline]
    pub fn mean(self, query: &[T]) -> Result<T, Error> {
        let pairs = Line { points: self.points, query };
        let sums = self.program.weighted_sums(self.simd, pairs, self.weights);
        self.finish_mean(0, sums.into_iter().fold(T::ZERO, |sum, lane| sum + lane))
    }

    /// The mean and variance at an embedded query, the `index`th of its list.
    pub fn predict(
        self,
        index: usize,
        query: &[T],
        scratch: &mut [T],
    ) -> Result<Prediction<T>, Error> {
        let (k, work) = scratch.split_at_mut(padded(self.points.len));
        let k = self.covariances(query, k);
        let sum = dot(self.simd, k, self.weights);
        let prior = self.program.variance(query.iter().copied());
        finite(index, prior)?;
        self.finish(index, sum, prior, self.explain(k, work)?.variance)
    }

    /// The query's covariance with each training point, by way of `room` for whole tiles.
    pub fn covariances<'s>(self, query: &[T], room: &'s mut [T]) -> &'s mut [T] {
        self.program.evaluate(self.simd, Line { points: self.points, query }, room);
        &mut room[..self.points.len]
    }

    /// Solves for a query's covariances. Cholesky leaves L⁻¹k in `k`, and that is the partner.
    /// CG leaves `k` alone, and the partner is (K + noise)⁻¹k.
    pub fn explain<'s>(self, k: &'s mut [T], work: &'s mut [T]) -> Result<Explained<'s, T>, Error> {
        let Self { simd, program, points, solver_data, .. } = self;
        match self.summary.solver {
            Solver::Cholesky => {
                self.factor().solve_lower(simd, k);
                Ok(Explained { variance: dot(simd, k, k), partner: k })
            }
            Solver::Cg(cg) => {
                let (solution, work) = work.split_at_mut(points.len);
                let matrix = Matrix { simd, program, points, noise: solver_data };
                let residual = matrix.solve(cg, k, solution, work)?;
                // The second term leaves an error of the residual squared.
                let variance = dot(simd, k, solution) + dot(simd, residual, solution);
                Ok(Explained { variance, partner: solution })
            }
        }
    }

    /// The mean of query `index`, from Σ αᵢkᵢ.
    #[inline(always)]
    pub fn finish_mean(self, index: usize, sum: T) -> Result<T, Error> {
        finite(index, self.summary.prior_mean + sum)
    }

    /// The prediction for query `index`, from Σ αᵢkᵢ and its prior and explained variances.
    #[inline(always)]
    pub fn finish(
        self,
        index: usize,
        sum: T,
        prior: T,
        explained: T,
    ) -> Result<Prediction<T>, Error> {
        let variance = finite(index, prior - explained)?.at_least(T::ZERO);
        Ok(Prediction { mean: self.finish_mean(index, sum)?, variance, noise: self.summary.noise })
    }

    /// The scratch for the [`covariance`](Self::covariance) of this many queries.
    pub fn covariance_scratch_len(self, queries: usize) -> usize {
        let embedded = padded(queries).saturating_mul(self.program.shape.features + 1);
        let solved = queries.saturating_mul(padded(self.points.len));
        [embedded, solved, packed_len(queries)]
            .into_iter()
            .fold(self.scratch_len(), usize::saturating_add)
    }

    /// The joint covariance of the function at `queries`. `out` changes only on success.
    pub fn covariance(
        self,
        queries: impl PointList,
        out: &mut [T],
        scratch: &mut [T],
    ) -> Result<(), Error> {
        let (count, features) = (queries.len(), self.program.shape.features);
        let (order, stride) = (self.points.len, padded(self.points.len));
        let (lower, scratch) = scratch.split_at_mut(packed_len(count));
        let (solved, scratch) = scratch.split_at_mut(count * stride);
        let (tiles, scratch) = scratch.split_at_mut(padded(count) * features);
        let (prior, scratch) = scratch.split_at_mut(padded(count));
        let (query, work) = scratch.split_at_mut(features);
        let embedded = self.program.embed_all(queries, tiles, query);

        let mut entries = lower.iter_mut();
        for i in 0..count {
            query.iter_mut().zip(embedded.features_of(i)).for_each(|(to, from)| *to = from);
            self.program.evaluate(self.simd, Line { points: embedded, query }, prior);
            let (earlier, own) = solved.split_at_mut(i * stride);
            let own = self.explain(self.covariances(query, &mut own[..stride]), work)?;
            let shares = earlier.chunks(stride).map(|k| dot(self.simd, &k[..order], own.partner));
            for ((share, &prior), entry) in
                shares.chain([own.variance]).zip(&*prior).zip(&mut entries)
            {
                *entry = finite(i, prior - share)?;
            }
        }

        let mut entries = lower.iter();
        for i in 0..count {
            for (j, &entry) in (0..=i).zip(&mut entries) {
                let entry = if i == j { entry.at_least(T::ZERO) } else { entry };
                (out[i * count + j], out[j * count + i]) = (entry, entry);
            }
        }
        Ok(())
    }
}

#[inline(always)]
pub fn finite<T: Real>(index: usize, value: T) -> Result<T, Error> {
    let overflow = Error::Point { index, cause: PointError::Overflow(T::PRECISION) };
    if value.is_finite() { Ok(value) } else { Err(overflow) }
}
