//! How the size of some errors varies with the inputs and the signal.
//!
//! The logarithm of their variance is a sum of the few features that earn a place. It is fitted as
//! the scale of Student's t, so that a handful of wild errors cannot make a trend.

use alloc::vec;
use alloc::vec::Vec;

use super::rows::{Rows, average, ends, quantile};
use crate::gp::{FAINTEST, Profile};

/// The log likelihood that a feature must gain, beside what the best of so many would by chance.
pub const GAIN: f64 = 4.0;
const TAILS: f64 = 8.0;
/// Where noise that grows with the signal may start from: these shares of its range beyond an end.
const MARGINS: [f64; 3] = [0.003, 0.03, 0.3];
/// The logarithm of the most that the variance may vary by, and how much more it may grow beyond the data.
const WIDEST: f64 = 16.0;
const BEYOND: f64 = 1.5;

/// So many rows at either end of a feature count as one place, so that no few of them set the noise there.
const AT_EACH_END: usize = 6;

/// A multiple of the noise at each point, as the numbers that [`Profile::encode`] takes.
#[derive(Clone)]
pub struct Spread(pub Vec<f64>);

struct Feature {
    /// An input, or the signal after the last.
    axis: usize,
    origin: f64,
    scale: f64,
    /// At each row, about zero.
    values: Vec<f64>,
}

impl Spread {
    /// A multiple of 1 everywhere.
    pub fn even(inputs: usize) -> Self {
        Self(vec![0.0; 2 * inputs + 6])
    }

    /// The spread of these squared errors at rows with these `means`, if it varies along the `inputs` or with the signal.
    pub fn find(rows: &Rows, inputs: &[usize], means: &[f64], squares: &[f64]) -> Option<Self> {
        let (even, features) = (regress(squares, &[]).0, features(rows, inputs, means));
        let needed = GAIN + 0.5 * (features.len() as f64).ln();
        let (mut chosen, (likelihood, mut slopes)) = stepwise(squares, features, needed);
        // The limits on a multiple turn a slope into a ramp between two levels, if it is the only one.
        let ramps = inputs
            .iter()
            .flat_map(|&input| ramps(rows, input))
            .map(|ramp| (regress(squares, &[&ramp]), ramp));
        let ramp = ramps
            .max_by(|a, b| a.0.0.total_cmp(&b.0.0))
            .filter(|own| own.0.0 > likelihood.max(even + needed) + GAIN);
        let beyond = if ramp.is_some() { 0.0 } else { BEYOND };
        if let Some(((_, own), ramp)) = ramp {
            (chosen, slopes) = (vec![ramp], own);
        }

        let mut numbers = Self::even(rows.width).0;
        for (feature, &slope) in chosen.iter().zip(&slopes) {
            let is_signal = feature.axis == rows.width;
            numbers[1] += if is_signal { slope } else { 0.0 };
            numbers[4 + 2 * feature.axis] = feature.origin;
            numbers[5 + 2 * feature.axis] = feature.scale * if is_signal { 1.0 } else { slope };
        }
        let logs = (0..rows.len()).map(|row| {
            chosen.iter().zip(&slopes).map(|(own, slope)| own.values[row] * slope).sum()
        });
        let [least, most] = ends(logs);
        (numbers[2], numbers[3]) = (least.max(most - WIDEST).min(0.0), most + beyond);
        (!chosen.is_empty()).then_some(Self(numbers))
    }

    /// The logarithm of the least multiple.
    pub fn least(&self) -> f64 {
        self.0[2]
    }

    /// With every multiple e to this power times as large.
    pub fn raised(&self, by: f64) -> Self {
        let mut numbers = self.0.clone();
        [0, 2, 3].into_iter().for_each(|place| numbers[place] += by);
        Self(numbers)
    }

    /// The multiple at each row, where the function has these means.
    pub fn at(&self, rows: &Rows, means: &[f64]) -> Vec<f64> {
        let mut encoded = vec![[0.0; 4]; Profile::<f64>::len(rows.width)];
        Profile::encode(&self.0, &mut encoded);
        rows.points().zip(means).map(|(point, &mean)| Profile(&encoded).at(&point, mean)).collect()
    }

    /// The inputs that it varies with; one after the last is the signal.
    pub fn axes(numbers: &[f64]) -> impl Iterator<Item = usize> {
        numbers.iter().skip(5).step_by(2).enumerate().filter(|own| *own.1 != 0.0).map(|own| own.0)
    }
}

/// Adds features one by one while the best gains what is `needed`, and returns them with their fit.
fn stepwise(
    squares: &[f64],
    mut features: Vec<Feature>,
    needed: f64,
) -> (Vec<Feature>, (f64, Vec<f64>)) {
    let (mut chosen, mut fit) = (Vec::new(), regress(squares, &[]));
    while chosen.len() < squares.len() / 10 {
        let with = |feature| regress(squares, &chosen.iter().chain([feature]).collect::<Vec<_>>());
        let best = features.iter().map(with).enumerate().max_by(|a, b| a.1.0.total_cmp(&b.1.0));
        let Some((best, found)) = best.filter(|(_, found)| found.0 > fit.0 + needed) else { break };
        let feature = features.swap_remove(best);
        features.retain(|other| other.axis != feature.axis);
        chosen.push(feature);
        fit = found;
    }
    (chosen, fit)
}

impl Feature {
    fn of_input(rows: &Rows, axis: usize) -> Self {
        let moments = rows.input(axis);
        let (origin, scale) = (moments.mean.high, 1.0 / moments.unit());
        Self {
            axis,
            origin,
            scale,
            values: rows.points().map(|point| (point[axis] - origin) * scale).collect(),
        }
    }

    /// Level below the first of these shares of the rows, and above the second.
    fn between(self, shares: [f64; 2]) -> Self {
        let [low, high] = shares.map(|share| quantile(self.values.iter().copied(), share));
        Self { values: self.values.iter().map(|value| value.max(low).min(high)).collect(), ..self }
    }
}

/// Changes of level along an input, each over a tenth of the rows.
fn ramps(rows: &Rows, input: usize) -> impl Iterator<Item = Feature> {
    let starts = (1..9).map(|tenths| f64::from(tenths) / 10.0);
    let is_roomy = |start: &f64| start.min(0.9 - start) * rows.len() as f64 >= AT_EACH_END as f64;
    starts.filter(is_roomy).map(move |start| {
        let mut ramp = Feature::of_input(rows, input).between([start, start + 0.1]);
        let middle = average(ramp.values.iter().copied());
        ramp.values.iter_mut().for_each(|value| *value -= middle);
        Feature { origin: ramp.origin + middle / ramp.scale, ..ramp }
    })
}

fn features(rows: &Rows, inputs: &[usize], means: &[f64]) -> Vec<Feature> {
    let [least, most] = ends(means.iter().copied());
    let signal = |(origin, sign): (f64, f64)| {
        let scale = sign / average(means.iter().map(|mean| (mean - origin).abs().ln())).exp();
        let values =
            means.iter().map(|mean| ((mean - origin) * scale).max(FAINTEST).ln()).collect();
        Feature { axis: rows.width, origin, scale, values }
    };
    let margins =
        MARGINS.iter().map(|share| share * (most - least)).filter(|&margin| least - margin < least);
    let origins = margins.flat_map(|margin| [(least - margin, 1.0), (most + margin, -1.0)]);
    let share = (AT_EACH_END as f64 / rows.len() as f64).min(0.4);
    let all = inputs.iter().map(|&input| Feature::of_input(rows, input)).chain(origins.map(signal));
    all.map(|feature| feature.between([share, 1.0 - share])).collect()
}

/// The log likelihood and each feature's slope, by Fisher's scoring of one number at a time.
fn regress(squares: &[f64], features: &[&Feature]) -> (f64, Vec<f64>) {
    let (level, ones) =
        (average(squares.iter().copied()).max(f64::MIN_POSITIVE), vec![1.0; squares.len()]);
    let (mut variances, mut slopes) = (vec![level; squares.len()], vec![0.0; features.len() + 1]);
    for _ in 0..40 {
        let mut largest_step: f64 = 0.0;
        for (slope, values) in
            slopes.iter_mut().zip(features.iter().map(|own| &own.values).chain([&ones]))
        {
            let pulls = squares.iter().zip(&variances).map(|(square, variance)| {
                (TAILS + 1.0) * square / (TAILS * variance + square) - 1.0
            });
            let pull: f64 = pulls.zip(values).map(|(pull, value)| pull * value).sum();
            let size = values.iter().map(|value| value * value).sum::<f64>().max(1e-9);
            let reach = (values.len() as f64 / size).sqrt();
            let step = (pull / size).clamp(-reach, reach);
            variances
                .iter_mut()
                .zip(values)
                .for_each(|(variance, value)| *variance *= (step * value).exp());
            (*slope, largest_step) = (*slope + step, largest_step.max(step.abs() / reach));
        }
        if largest_step < 3e-3 {
            break;
        }
    }
    let each = squares.iter().zip(&variances).map(|(square, variance)| {
        variance.ln() + (TAILS + 1.0) * (square / (TAILS * variance)).ln_1p()
    });
    (-0.5 * each.sum::<f64>(), slopes)
}
