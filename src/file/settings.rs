//! How a saved model was fitted, so that it can be fitted again.

use super::{FileError, SETTINGS};
use crate::gp::{Noise, Prior};
use crate::{Gp, Mean, Model, Real};

const MERGES_REPEATS: u64 = 1;
const OWN_SCALES: u64 = 2;
const ALLOWS_JITTER: u64 = 4;
const HAS_NOISE: u64 = 8;

/// How near two numbers must be, beside their size, to differ only by `f32`'s rounding.
const ROUNDING: f64 = 1e-5;

/// The settings of a [`Gp`] that the rest of a model file does not show.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    mean: Mean,
    /// The noise variance beyond the kernel's `white` terms.
    noise: Option<f64>,
    flags: u64,
}

impl Settings {
    pub fn of(gp: Gp<'_>) -> Self {
        let average = |noise: Noise<'_>| {
            let points = noise.points().unwrap_or(1);
            (0..points).map(|point| noise.at::<f64>(point)).sum::<f64>() / points as f64
        };
        let flags = u64::from(gp.merge_repeats) * MERGES_REPEATS
            + u64::from(gp.own_scales) * OWN_SCALES
            + u64::from(gp.jitter) * ALLOWS_JITTER;
        Self { mean: gp.mean, noise: gp.noise.map(average), flags }
    }

    pub fn to_words(self) -> [u64; 4] {
        let (mean, constant) = match self.mean {
            Mean::Zero => (0, 0.0),
            Mean::Average => (1, 0.0),
            Mean::Linear => (2, 0.0),
            Mean::Constant(value) => (3, value),
        };
        let flags = self.flags + u64::from(self.noise.is_some()) * HAS_NOISE;
        [mean, constant.to_bits(), flags, self.noise.map_or(0, f64::to_bits)]
    }

    /// The numbers are checked when a process is fitted, like any that a user gives.
    pub fn from_words([mean, constant, flags, noise]: [u64; 4]) -> Result<Self, FileError> {
        let mean = match mean {
            0 => Mean::Zero,
            1 => Mean::Average,
            2 => Mean::Linear,
            3 => Mean::Constant(f64::from_bits(constant)),
            _ => return Err(FileError::Section(SETTINGS)),
        };
        Ok(Self { mean, noise: (flags & HAS_NOISE != 0).then(|| f64::from_bits(noise)), flags })
    }

    /// The process with these settings that gives a model like this one.
    pub fn apply<'k, T: Real>(self, gp: Gp<'k>, model: &Model<T, &[T]>) -> Gp<'k> {
        Gp {
            mean: self.mean,
            noise: self.noise.map(Noise::Same),
            solver: model.solver(),
            standardize: model.is_standardized(),
            merge_repeats: self.flags & MERGES_REPEATS != 0,
            own_scales: self.flags & OWN_SCALES != 0,
            jitter: self.flags & ALLOWS_JITTER != 0,
            ..gp
        }
    }

    /// Works them out for a file that does not store them, from its model and its targets' `readings`.
    pub fn inferred<T: Real>(model: &Model<T, &[T]>, readings: &[f64], white: Option<f64>) -> Self {
        let priors = model.posterior().priors().iter();
        let is_average = |(target, prior): (usize, Prior<'_, T>)| {
            let own = readings.iter().skip(target).step_by(model.targets());
            let average = own.clone().sum::<f64>() / own.len() as f64;
            (average - prior.constant.to_f64()).abs() <= ROUNDING * prior.largest.to_f64()
        };
        let mean = match priors.clone().next() {
            Some(first) if !first.trend.is_empty() => Mean::Linear,
            Some(first) if !priors.enumerate().all(is_average) => {
                Mean::Constant(first.constant.to_f64())
            }
            _ => Mean::Average,
        };
        let noise = model.summary.noise.to_f64();
        let beyond_kernel = noise - white.unwrap_or(0.0);
        let has_own_scales = model.scales().any(|scale| scale != T::ONE);
        Self {
            mean,
            noise: (beyond_kernel > ROUNDING * noise).then_some(beyond_kernel),
            flags: MERGES_REPEATS + ALLOWS_JITTER + u64::from(has_own_scales) * OWN_SCALES,
        }
    }
}
