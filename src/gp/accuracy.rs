//! The accuracy promise: deciding whether an f32 model predicts as its f64 twin would.
//!
//! Three tests, each run only if the one before leaves doubt: a bound that costs O(n), an error
//! estimate at probe points, and, given a heap, the measured difference from an f64 fit.
//! `docs/accuracy.md` explains the terms.

use super::Error;
use super::data::PointList;
use super::posterior::Posterior;
use super::prior::Prior;
use super::probes::probes;
use crate::kernel::{Blur, padded};
use crate::linalg::{norm, sum_of_sizes};
use crate::num::{Precision, Real};

/// How much too hopeful the estimates of the solve's and the sum's rounding have been seen to be.
pub const SOLVE_MARGIN: f64 = 4.2;
const SUM_MARGIN: f64 = 2.0;
const PROBES: u32 = 64;

/// Refuses points that rounding moves by over a hundredth of a length scale.
pub fn check_blur<T: Real>(blur: Blur<T>) -> Result<(), Error> {
    (blur.any < T::from_f64(0.01)).ok_or(Error::InputRange(T::PRECISION))
}

/// What a fit has learned about its own rounding.
#[derive(Clone, Copy)]
pub struct Risk<'a, T> {
    pub blur: Blur<T>,
    /// The kernel's largest variance at a training point.
    pub signal: T,
    /// The least noise variance of any point.
    pub least_noise: T,
    /// For each target yᵀα, which bounds the square of the mean's norm in the kernel's space.
    pub energies: &'a [T],
    /// ‖y − (K + noise)·α‖, where the solver leaves one.
    pub residual: T,
}

/// An estimate that the promise may be broken.
pub struct Doubt<T> {
    pub error: Error,
    #[cfg_attr(not(feature = "alloc"), expect(dead_code))]
    signal: T,
}

/// One target's part in the errors.
#[derive(Clone, Copy)]
struct Target<'a, T> {
    prior: Prior<'a, T>,
    weights: &'a [T],
    weights_norm: T,
    energy: T,
}

/// Sizes at one query, where k is its covariances and w = (K + noise)⁻¹k.
struct Query<T> {
    /// Σ |αᵢkᵢ|.
    terms: T,
    /// ‖w‖₂.
    leverage: T,
    prior: T,
    variance: T,
}

impl<T: Real> Risk<'_, T> {
    pub fn assess<const K: u32>(
        self,
        posterior: Posterior<'_, T, K>,
        points: &impl PointList,
        query: &mut [T],
        work: &mut [T],
    ) -> Result<Option<Doubt<T>>, Error> {
        let doubt = |error| Ok(Some(Doubt { error, signal: self.signal }));
        if T::PRECISION == Precision::F64 {
            return Ok(None);
        }
        if posterior.summary.jitter > T::ZERO {
            // That is a different model from f64's, by more than a first-order estimate can see.
            return doubt(Error::IllConditioned(T::PRECISION));
        }
        for ((prior, weights), &energy) in posterior.targets().zip(self.energies) {
            let target =
                Target { prior, weights, weights_norm: norm(posterior.simd, weights), energy };
            if self.is_plainly_safe(posterior.points.len, target) {
                continue;
            }
            let is_whole = |input| posterior.program.is_whole(input);
            for probe in
                probes::<T, _, _>(points, (posterior.program.shape.inputs, is_whole), PROBES)
            {
                posterior.program.embed(&probe, query);
                let at = sizes_at(posterior, target.weights, query, work)?;
                if let Err(error) = self.estimate(posterior, target, &at) {
                    return doubt(error);
                }
            }
        }
        Ok(None)
    }

    /// A bound for every query at once, from ‖w‖₂ ≤ sd/σ.
    fn is_plainly_safe(self, points: usize, target: Target<'_, T>) -> bool {
        let least_noise = self.least_noise;
        let rho = T::from_count(points) * self.rounding() + self.blur.cusped * self.signal;
        let at_worst = Query {
            terms: self.signal * sum_of_sizes(target.weights),
            leverage: T::ONE,
            prior: self.signal,
            variance: least_noise,
        };
        let [arithmetic, inputs, output] = self.mean_errors(target, &at_worst);
        rho < T::from_f64(0.1) * least_noise
            && arithmetic + inputs + output
                < T::from_f64(0.25) * (target.prior.scale * least_noise).root()
    }

    /// The error in an entry of the matrix.
    fn rounding(self) -> T {
        T::EPSILON * self.signal + T::MIN_POSITIVE
    }

    /// The mean's error from the arithmetic, from rounding the inputs, and from rounding itself.
    fn mean_errors(self, target: Target<'_, T>, at: &Query<T>) -> [T; 3] {
        let solve =
            T::from_f64(SOLVE_MARGIN) * self.rounding() * target.weights_norm + self.residual;
        let arithmetic = T::from_f64(SUM_MARGIN) * T::EPSILON * at.terms + solve * at.leverage;
        let slope = self.signal.root() * target.energy.root();
        let moved = slope * (T::ONE + at.leverage)
            + target.weights_norm * self.signal.root() * at.variance.root();
        let trend =
            T::from_count(target.prior.trend.len()) * target.prior.spread * (T::ONE + at.leverage);
        let output = T::EPSILON * (T::from_f64(0.5) * target.prior.largest + trend);
        [arithmetic, self.blur.any * moved, output]
    }

    /// The likely cause, if the mean or the sd at a query may be out of tolerance.
    fn estimate<const K: u32>(
        self,
        posterior: Posterior<'_, T, K>,
        target: Target<'_, T>,
        at: &Query<T>,
    ) -> Result<(), Error> {
        let [arithmetic, inputs, output] = self.mean_errors(target, at);
        let (signal, scale) = (self.signal.at_least(at.prior), target.prior.scale);
        let roundings = T::from_count(posterior.points.len).root()
            + T::from_f64(2.0) * at.leverage * at.leverage;
        let rounded = T::EPSILON * signal * roundings;
        let sd_error = |error: T| {
            scale.root() * error / at.variance.at_least(error).root().at_least(T::MIN_POSITIVE)
        };
        let shifted = sd_error(self.blur.cusped * signal)
            + self.blur.any * (scale * signal).root() * (T::ONE + at.leverage);

        let least_variance_obs = (at.variance - rounded).at_least(T::ZERO)
            + posterior.summary.noise * target.prior.profile.least();
        let tolerance = target.prior.tolerance(scale * least_variance_obs, scale * self.signal);
        if arithmetic + inputs + output <= tolerance && sd_error(rounded) + shifted <= tolerance {
            return Ok(());
        }
        let (arithmetic, inputs) =
            (arithmetic.at_least(sd_error(rounded)), inputs.at_least(shifted));
        Err(if output > arithmetic.at_least(inputs) {
            Error::TargetRange(T::PRECISION)
        } else if inputs > T::from_f64(100.0) * arithmetic {
            Error::InputRange(T::PRECISION)
        } else {
            Error::IllConditioned(T::PRECISION)
        })
    }
}

fn sizes_at<T: Real, const K: u32>(
    posterior: Posterior<'_, T, K>,
    weights: &[T],
    query: &[T],
    work: &mut [T],
) -> Result<Query<T>, Error> {
    let (k, work) = work.split_at_mut(padded(posterior.points.len));
    let k = posterior.covariances(query, k);
    let terms = k.iter().zip(weights).fold(T::ZERO, |sum, (&k, &weight)| sum + (k * weight).abs());
    let prior = posterior.program.variance(query[..].into());
    let variance = (prior - posterior.solve(k, work)?).at_least(T::ZERO);
    Ok(Query { terms, leverage: norm(posterior.simd, k), prior, variance })
}

#[cfg(feature = "alloc")]
impl<T: Real> Doubt<T> {
    /// Accepts the model if it is within half its tolerance of the `exact` one at every probe.
    pub fn settle<M: AsRef<[T]>, N: AsRef<[f64]>, const K: u32>(
        self,
        model: &super::Model<T, M, K>,
        exact: &super::Model<f64, N, K>,
        points: &impl PointList,
    ) -> Result<(), Error> {
        let count = if model.variance_method().has_factor() { 8 * PROBES } else { PROBES };
        let is_whole = |input| model.posterior().program.is_whole(input);
        let probes = probes::<f64, _, _>(points, (model.inputs(), is_whole), count);
        let ours = model.predictions(probes.clone()).map_err(|_| self.error)?;
        let priors = exact.posterior().priors().iter().cycle();
        let agree = ours.iter().zip(exact.predictions(probes)?).zip(priors).all(
            |((ours, exact), prior)| {
                let tolerance =
                    prior.tolerance(exact.variance_obs(), prior.scale * self.signal.to_f64());
                let near = |ours: T, exact: f64| (ours.to_f64() - exact).abs() <= 0.5 * tolerance;
                near(ours.mean, exact.mean) && near(ours.sd(), exact.sd())
            },
        );
        agree.ok_or(self.error)
    }
}
