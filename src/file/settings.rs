//! How a saved model was fitted, so that it can be fitted again.

use super::container::Writer;
use super::sections::{Sections, require};
use super::*;
use crate::gp::{Noise, Prior, Tuning};
use crate::{Gp, Mean, Model, Real};

const MERGES_REPEATS: u64 = 1;
const OWN_SCALES: u64 = 2;
const ALLOWS_JITTER: u64 = 4;
const HAS_NOISE: u64 = 8;

/// How near two numbers must be, beside their size, to differ only by `f32`'s rounding.
const ROUNDING: f64 = 1e-5;

/// The settings of a [`Gp`] that the rest of a model file does not show.
#[derive(Clone, Copy, Debug)]
pub struct Settings<'a> {
    mean: Mean,
    /// The noise variance beyond the kernel's `white` terms.
    noise: Option<Noise<'a>>,
    flags: u64,
    pub tuning: Tuning<'a>,
}

pub fn write(gp: Gp<'_>, file: &mut Writer<'_>) {
    let (mean, constant) = match gp.mean {
        Mean::Zero => (0, 0.0),
        Mean::Average => (1, 0.0),
        Mean::Linear => (2, 0.0),
        Mean::Constant(value) => (3, value),
    };
    let flags = u64::from(gp.merge_repeats) * MERGES_REPEATS
        + u64::from(gp.own_scales) * OWN_SCALES
        + u64::from(gp.jitter) * ALLOWS_JITTER
        + u64::from(gp.noise.is_some()) * HAS_NOISE;
    let noise = if let Some(Noise::Same(variance)) = gp.noise { variance } else { 0.0 };
    file.section(SETTINGS, &[mean, constant.to_bits(), flags, noise.to_bits()]);
    if let Some((noise, rows)) = gp.noise.and_then(|noise| Some((noise, noise.points()?))) {
        file.section_with(RAW_NOISES, |file| {
            (0..rows).for_each(|row| file.append(&noise.at::<f64>(row).to_le_bytes()))
        });
    }
    let Tuning { multiples, scales, profiles, .. } = gp.tuning;
    for (tag, numbers) in [(MULTIPLES, multiples), (SCALES, scales), (PROFILES, profiles)] {
        if !numbers.is_empty() {
            file.section(tag, numbers);
        }
    }
}

impl<'a> Settings<'a> {
    /// For a model of so many training rows, inputs and targets. The numbers are checked when a
    /// process is fitted, like any that a user gives.
    pub fn read(
        sections: &Sections<'a>,
        [rows, inputs, targets]: [usize; 3],
    ) -> Result<Self, FileError> {
        let [mean, constant, flags, noise] = sections.array::<u64, 4>(SETTINGS)?;
        let mean = match mean {
            0 => Mean::Zero,
            1 => Mean::Average,
            2 => Mean::Linear,
            3 => Mean::Constant(f64::from_bits(constant)),
            _ => return Err(FileError::Section(SETTINGS)),
        };
        let noise =
            sections.items(RAW_NOISES).map_or(Noise::Same(f64::from_bits(noise)), Noise::EachF64);
        let (multiples, profiles) = (sections.optional(MULTIPLES)?, sections.optional(PROFILES)?);
        require(MULTIPLES, [0, rows, rows * targets].contains(&multiples.len()))?;
        require(PROFILES, profiles.is_empty() || profiles.len() / targets == 2 * inputs + 6)?;
        let stride = multiples.len() / rows.max(1);
        let tuning = Tuning {
            multiples,
            stride,
            scales: sections.optional(SCALES)?,
            profiles,
            widening: None,
        };
        Ok(Self { mean, noise: (flags & HAS_NOISE != 0).then_some(noise), flags, tuning })
    }

    /// The process with these settings that gives a model like this one.
    pub fn apply<T: Real>(self, gp: Gp<'a>, model: &Model<T, &[T]>) -> Gp<'a> {
        Gp {
            mean: self.mean,
            noise: self.noise,
            tuning: self.tuning,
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
            noise: (beyond_kernel > ROUNDING * noise).then_some(Noise::Same(beyond_kernel)),
            tuning: Tuning::default(),
            flags: MERGES_REPEATS + ALLOWS_JITTER + u64::from(has_own_scales) * OWN_SCALES,
        }
    }
}
