//! A Gaussian process with a covariance function of your own, over points of any type.
//!
//! It has the library's solvers and needs no heap. Training, files and learners are for kernels of
//! the language alone. The `validity` module can tell whether a function is a covariance.
//!
//! ```
//! use picogp::Solver;
//! use picogp::custom::{CustomGp, capacity};
//!
//! // Switch settings are alike if they differ in few places.
//! let alike = |a: &u8, b: &u8| 0.8f32.powi((a ^ b).count_ones() as i32);
//! let (switches, milliamps) = ([0b000, 0b011, 0b110], [1.0, 2.0, 3.0]);
//!
//! let memory = [0.0; capacity(3, Solver::Cholesky)];
//! let model = CustomGp::new(alike).noise(1e-4).fit_in(memory, &switches, &milliamps)?;
//! assert!((model.mean(&0b110)? - 3.0).abs() < 0.01);
//! assert!(model.predict(&0b111)?.sd() > 0.3);
//! # Ok::<(), picogp::Error>(())
//! ```

mod model;

pub use model::CustomModel;

use crate::gp::{Prior, Profile, finite};
use crate::linalg::{Factor, factorize, packed_len, panel_len, sum_of_sizes};
use crate::num::{WIDEST, total};
use crate::{Cg, Error, Precision, Real, Simd, Solver};

/// The numbers of memory that a fit to so many points takes.
pub const fn capacity(points: usize, solver: Solver) -> usize {
    match solver {
        Solver::Cholesky => total(&[points, packed_len(points), panel_len(points, WIDEST)]),
        Solver::Cg(_) => points.saturating_mul(2 + Cg::SCRATCH_VECTORS),
    }
}

/// A process whose covariance is the function `F`, before it has seen data.
#[derive(Clone, Copy)]
#[must_use]
pub struct CustomGp<F> {
    covariance: F,
    noise: f64,
    mean: Option<f64>,
    solver: Solver,
}

impl<F> CustomGp<F> {
    /// With no noise, the targets' average as the prior mean, and the Cholesky solver.
    pub fn new(covariance: F) -> Self {
        Self { covariance, noise: 0.0, mean: None, solver: Solver::Cholesky }
    }

    /// Sets the noise *variance*.
    pub fn noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// Sets what is predicted far from any data.
    pub fn mean(self, mean: f64) -> Self {
        Self { mean: Some(mean), ..self }
    }

    /// Sets the solver.
    pub fn solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// Fits in `memory` of at least [`capacity`] numbers: an array, a `Vec` or a `&mut [T]`.
    ///
    /// # Errors
    ///
    /// No jitter is added, as that could hide an invalid function: a singular matrix is
    /// [`Error::NotPositiveDefinite`]. In `f32`, n·ε·signal must be under a tenth of the noise, or
    /// the fit is [`Error::IllConditioned`].
    pub fn fit_in<'a, P: Sync, T: Real, M: AsMut<[T]>>(
        self,
        mut memory: M,
        points: &'a [P],
        targets: &[T],
    ) -> Result<CustomModel<'a, P, F, T, M>, Error>
    where
        F: Fn(&P, &P) -> T + Sync,
    {
        let (count, noise, simd) = (points.len(), T::from_f64(self.noise), Simd::best());
        self.check(count, targets)?;
        Error::check_room(capacity(count, self.solver), memory.as_mut().len())?;
        let signal = points.iter().enumerate().try_fold(T::ZERO, |most, (index, x)| {
            let variance = finite((self.covariance)(x, x)).map_err(|error| error.at(|_| index))?;
            Ok::<_, Error>(most.at_least(variance))
        })?;
        let prior = self.prior(targets);

        let (weights, rest) = memory.as_mut().split_at_mut(count);
        weights.iter_mut().zip(targets).for_each(|(to, &target)| *to = target - prior.constant);
        let mut log_likelihood = None;
        if let Solver::Cg(cg) = self.solver {
            let (centred, work) = rest.split_at_mut(count);
            centred.copy_from_slice(weights);
            cg.solve(simd, &|v, out| self.apply(points, v, out), (centred, T::MAX), weights, work)?;
        } else {
            let (packed, work) = rest.split_at_mut(packed_len(count));
            factorize(simd, count, packed, work, &|first, panel| self.fill(points, first, panel))
                .map_err(Error::NotPositiveDefinite)?;
            let factor = Factor { packed, order: count };
            let constant = T::from_count(count) * T::from_f64(core::f64::consts::TAU).ln();
            let misfit = factor.solve(simd, weights) + factor.log_determinant() + constant;
            log_likelihood = Some(T::from_f64(-0.5) * misfit);
        }

        let rounding = T::EPSILON * (signal * sum_of_sizes(weights) + prior.largest);
        let has_noise_enough = T::PRECISION == Precision::F64
            || T::from_count(10 * count) * T::EPSILON * signal < noise;
        if !(has_noise_enough && rounding.is_finite() && rounding <= prior.tolerance(noise, signal))
        {
            return Err(Error::IllConditioned(T::PRECISION));
        }
        Ok(CustomModel { gp: self, points, memory, constant: prior.constant, log_likelihood })
    }

    fn check<T: Real>(&self, points: usize, targets: &[T]) -> Result<(), Error> {
        Error::check_length("targets", points, targets.len())?;
        let is_finite = |number: f64| T::from_f64(number).is_finite();
        match targets.iter().position(|target| !target.is_finite()) {
            _ if points == 0 => Err(Error::NoPoints),
            Some(index) => Err(Error::Target(index)),
            _ if !is_finite(self.noise) || self.noise < 0.0 => Err(Error::Noise(0)),
            _ if !self.mean.is_none_or(is_finite) => Err(Error::Mean),
            _ if matches!(self.solver, Solver::Cg(cg) if !cg.is_valid()) => Err(Error::CgTolerance),
            _ => Ok(()),
        }
    }

    fn prior<T: Real>(&self, targets: &[T]) -> Prior<'static, T> {
        let share = T::ONE / T::from_count(targets.len());
        let average_of =
            |f: &dyn Fn(T) -> T| targets.iter().fold(T::ZERO, |s, &y| s + share * f(y));
        let average = average_of(&|y| y);
        Prior {
            constant: self.mean.map_or(average, T::from_f64),
            scale: T::ONE,
            spread: average_of(&|y| (y - average) * (y - average)).root(),
            largest: targets.iter().fold(T::ZERO, |most, y| most.at_least(y.abs())),
            trend: &[],
            profile: Profile(&[]),
        }
    }

    /// Writes the rows of K + noise from `first` on, up to the diagonal, one to a lane.
    fn fill<P, T: Real>(&self, points: &[P], first: usize, panel: &mut [T])
    where
        F: Fn(&P, &P) -> T,
    {
        let width = Simd::best().width::<T>();
        panel.fill(T::ZERO);
        for (lane, (row, x)) in points.iter().enumerate().skip(first).take(width).enumerate() {
            for (strip, z) in panel.chunks_mut(width).zip(&points[..=row]) {
                strip[lane] = (self.covariance)(x, z);
            }
            panel[row * width + lane] += T::from_f64(self.noise);
        }
    }

    /// Writes (K + noise)·v.
    fn apply<P, T: Real>(&self, points: &[P], v: &[T], out: &mut [T])
    where
        F: Fn(&P, &P) -> T,
    {
        for ((out, x), &own) in out.iter_mut().zip(points).zip(v) {
            *out = self.sum(points, v, x) + T::from_f64(self.noise) * own;
        }
    }

    /// Σ wᵢk(xᵢ, query).
    fn sum<P, T: Real>(&self, points: &[P], weights: &[T], query: &P) -> T
    where
        F: Fn(&P, &P) -> T,
    {
        let terms = points.iter().zip(weights);
        terms.fold(T::ZERO, |sum, (x, &weight)| sum + weight * (self.covariance)(x, query))
    }
}
