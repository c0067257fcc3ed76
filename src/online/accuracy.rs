//! The accuracy promise, judged in O(n) before an update changes anything.
//!
//! `docs/accuracy.md` explains the terms.

use super::sample::Sample;
use super::state::{State, each_prior, each_target};
use crate::gp::{Error, SOLVE_MARGIN};
use crate::linalg::norm;
use crate::num::{Real, head};

/// The function's slope is taken to be at most so many of the kernel's sds in a length scale.
const SLOPE: f64 = 4.0;
/// With a few close points, every term of the mean's sum is large enough for its rounding to count.
const LEAST_ROUNDINGS: f64 = 9.0;
/// 1/√3, since a variance has been seen to stray three times as far as its rounding usually does.
const STRAY: f64 = 0.577;

/// What an update would do to a learner's conditioning.
#[derive(Clone, Copy)]
pub struct Strain<T> {
    /// The most that ‖α‖ can grow, for each unit of residual.
    pub growth: T,
    /// About the least of sd_obs/‖w‖ at any query, where w = (K + noise)⁻¹k.
    pub firmness: T,
}

/// Why a sample cannot be learned.
#[derive(Clone, Copy, PartialEq)]
pub enum Refusal {
    /// The gate doubts it.
    Glitch,
    /// The precision cannot show its targets,
    Targets,
    /// or resolve its noise,
    Noise,
    /// or place it among the points,
    Inputs,
    /// or hold the weights that would reconcile it with them.
    Weights,
}

impl Refusal {
    /// Whether the sample could be learned once the past is forgotten.
    pub fn is_due_to_past(self) -> bool {
        matches!(self, Self::Inputs | Self::Weights)
    }

    pub fn error<T: Real>(self, surprise: T) -> Error {
        match self {
            Self::Glitch => Error::Implausible { surprise: surprise.to_precision() },
            Self::Targets => Error::TargetRange(T::PRECISION),
            Self::Inputs => Error::InputRange(T::PRECISION),
            Self::Noise | Self::Weights => Error::IllConditioned(T::PRECISION),
        }
    }
}

impl<T: Real, const K: u32> State<'_, T, K> {
    /// Checks that the learner would keep the promise with this sample, where a new reading has
    /// the variance `usual_noise`.
    pub fn check_accuracy(
        &mut self,
        sample: &Sample<T>,
        strain: Strain<T>,
        usual_noise: T,
    ) -> Result<(), Refusal> {
        let (signal, quarter) = (sample.largest_signal, T::from_f64(0.25));
        // Each later rotation of a row rounds it once more, and those errors add as a random walk.
        let walk = T::from_count(self.len + 1).root();
        let roundings = T::from_f64(SOLVE_MARGIN) + T::from_f64(0.5) * walk;
        let entry_error = sample.rounding() * roundings.at_least(T::from_f64(LEAST_ROUNDINGS));
        // A few close points have an eigenvalue well below their pivots, but never below the noise.
        let sure =
            (quarter * strain.firmness).at_least(usual_noise.root()).at_most(strain.firmness);
        let priors = each_prior::<T, K>(self.priors, self.readings.len());
        let weights = each_target::<T, K>(self.weights, self.len);

        for ((prior, weights), &[centred, residual]) in priors.zip(weights).zip(&*self.readings) {
            let (scale, unit) = (prior.scale, prior.scale.root());
            let tolerance = prior.tolerance(scale * usual_noise, scale * signal);
            // Rounding acts as a change to K, which the mean feels as wᵀ·δK·α.
            let weight = norm(self.simd, head(weights, self.len)) + strain.growth * residual.abs();
            let mean_limit = tolerance.at_most(quarter * unit * sure);
            let sd_limit =
                (T::from_f64(STRAY) * tolerance).at_most(quarter * unit * strain.firmness);
            let size = prior.constant.abs() + centred.abs();
            let blurred =
                T::from_f64(SLOPE) * sample.blur.any + T::from_f64(0.5) * sample.blur.cusped.root();

            // In this form each test fails on a NaN.
            let holds = |error: T, limit: T, refusal| (error <= limit).ok_or(refusal);
            holds(T::EPSILON * size, tolerance, Refusal::Targets)?;
            holds(unit * (sample.rounding() * walk).root(), sd_limit, Refusal::Noise)?;
            holds(blurred * unit * signal.root(), tolerance, Refusal::Inputs)?;
            holds(entry_error * weight, mean_limit, Refusal::Weights)?;
        }
        Ok(())
    }
}
