//! (K + noise)·α = y, and the solvers that need no heap.

use super::posterior::Matrix;
use super::prior::Priors;
use super::{Error, Solver};
use crate::kernel::{ALL_KERNELS, Panel, PointError, Points, Program, padded};
use crate::linalg::{Cg, Factor, dot, factorize, norm, sum_of_sizes};
use crate::num::{Precision, Real, Simd};

/// The kernel's variance over some points.
#[derive(Clone, Copy)]
pub struct Signal<T> {
    pub average: T,
    pub largest: T,
    /// The point with the largest.
    pub peak: usize,
}

impl<T: Real> Signal<T> {
    pub fn new<const K: u32>(
        program: Program<'_, T, K>,
        points: Points<'_, T>,
    ) -> Result<Self, Error> {
        let mut signal = Self { average: T::ZERO, largest: T::ZERO, peak: 0 };
        let distinct = if program.is_stationary() { points.len.min(1) } else { points.len };
        let share = T::ONE / T::from_count(distinct);
        for index in 0..distinct {
            let variance = program.variance(points.strided(index));
            if !variance.is_finite() {
                return Err(Error::Point { index, cause: PointError::Overflow(T::PRECISION) });
            }
            signal.average += variance * share;
            if variance > signal.largest {
                (signal.largest, signal.peak) = (variance, index);
            }
        }
        Ok(signal)
    }
}

/// The equations for every target.
pub struct System<'a, T, const K: u32 = ALL_KERNELS> {
    pub simd: Simd,
    pub program: Program<'a, T, K>,
    pub points: Points<'a, T>,
    pub signal: Signal<T>,
    /// Each point's noise variance.
    pub noise: &'a [T],
    /// For each target, a padded vector.
    pub values: &'a [T],
    pub priors: Priors<'a, T>,
}

/// Where a solution goes.
pub struct Solution<'a, T> {
    pub packed: &'a mut [T],
    /// For each target, a padded vector.
    pub weights: &'a mut [T],
    /// For each target, yᵀα.
    pub energies: &'a mut [T],
}

/// What a solver has to say, beside its solution.
pub struct Outcome<T> {
    pub jitter: T,
    /// The largest residual that it left in any target.
    pub residual: T,
    pub log_determinant: Option<T>,
}

impl<T: Real, const K: u32> System<'_, T, K> {
    pub fn solve(
        &self,
        solver: Solver,
        may_jitter: bool,
        to: &mut Solution<'_, T>,
        scratch: &mut [T],
    ) -> Result<Outcome<T>, Error> {
        if let Solver::Cg(cg) = solver {
            return self.iterate(cg, to, scratch);
        }
        let jitter = self.factorize(may_jitter, to, scratch)?;
        let factor = Factor { packed: to.packed, order: self.points.len };
        Ok(Outcome { jitter, residual: T::ZERO, log_determinant: Some(factor.log_determinant()) })
    }

    fn iterate(
        &self,
        cg: Cg,
        to: &mut Solution<'_, T>,
        scratch: &mut [T],
    ) -> Result<Outcome<T>, Error> {
        let Self { simd, program, points, noise, values, .. } = *self;
        to.packed.copy_from_slice(noise);
        to.weights.fill(T::ZERO);
        let apply = |v: &[T], out: &mut [T]| Matrix { simd, program, points, noise }.apply(v, out);
        let (len, mut residual) = (points.len, T::ZERO);
        let targets = values.chunks(padded(len)).zip(to.weights.chunks_mut(padded(len)));
        for ((b, x), energy) in targets.zip(&mut *to.energies) {
            let left = cg.solve(simd, &apply, (&b[..len], T::MAX), &mut x[..len], scratch)?;
            residual = residual.at_least(norm(simd, left));
            *energy = dot(simd, b, x).abs();
        }
        Ok(Outcome { jitter: T::ZERO, residual, log_determinant: None })
    }

    /// Solves by Cholesky, and returns the least jitter that worked.
    pub fn factorize(
        &self,
        may_jitter: bool,
        to: &mut Solution<'_, T>,
        scratch: &mut [T],
    ) -> Result<T, Error> {
        let ladder: &[f64] = match T::PRECISION {
            _ if !may_jitter => &[],
            Precision::F32 => &[2e-6, 2e-4],
            Precision::F64 => &[1e-12, 1e-10, 1e-8, 1e-6, 1e-4],
        };
        let (mut ladder, mut jitter) = (ladder.iter(), T::ZERO);
        while let Err(error) = self.solve_with(jitter, to, scratch) {
            jitter = T::from_f64(*ladder.next().ok_or(error)?) * self.signal.average;
        }
        Ok(jitter)
    }

    fn solve_with(
        &self,
        jitter: T,
        to: &mut Solution<'_, T>,
        scratch: &mut [T],
    ) -> Result<(), Error> {
        let Self { simd, program, points, .. } = *self;
        let (order, width) = (points.len, simd.width::<T>());
        let fill = |first_lane: usize, panel: &mut [T]| {
            program.evaluate(simd, Panel { rows: points, lanes: points, first_lane }, panel);
            for (lane, point) in (first_lane..order).take(width).enumerate() {
                panel[point * width + lane] += self.noise[point] + jitter;
            }
        };
        factorize(simd, order, to.packed, scratch, &fill).map_err(Error::NotPositiveDefinite)?;

        let factor = Factor { packed: to.packed, order };
        to.weights.copy_from_slice(self.values);
        let targets = to.weights.chunks_exact_mut(padded(order)).zip(self.priors.iter());
        for ((weights, prior), energy) in targets.zip(&mut *to.energies) {
            *energy = factor.solve(simd, weights);
            // A matrix can factorise and yet give weights so large that the mean is their
            // rounding. f64 answers that with jitter. f32 may not, as it has to agree with f64.
            let drowned = T::PRECISION == Precision::F64 && {
                let rounding = T::EPSILON * self.signal.largest * sum_of_sizes(weights);
                // Once the answer is not exact anyway, a little more jitter buys many more digits.
                let margin = T::from_f64(if jitter > T::ZERO { 100.0 } else { 1.0 });
                margin * rounding > prior.tolerance(self.noise[0], self.signal.largest)
            };
            if drowned || !energy.is_finite() {
                return Err(Error::IllConditioned(T::PRECISION));
            }
        }
        Ok(())
    }
}
