//! What one input's values suggest about length scales and periods.

use crate::gp::PointList;
use crate::kernel::{Coordinate, Point};
use crate::num::{Real, Scalar};

/// The rows whose nearest neighbours are looked for.
const SAMPLED_ROWS: usize = 15;
/// The most frequencies, and rows, in a periodogram.
const MOST_FREQUENCIES: usize = 4096;
const MOST_ROWS: usize = 2048;

/// The typical distance from a value of an input to the nearest other one; `None` for a constant.
/// Unlike the spread, it is blind to outliers and to gaps between logging sessions.
pub fn spacing<T: Real>(points: &impl PointList, input: usize) -> Option<T> {
    let origin = points.origin::<T>(input);
    let values = points.clone().map(|point| point.input(input).offset_from(origin));
    let mut gaps = [T::MAX; SAMPLED_ROWS];
    for (i, gap) in gaps.iter_mut().enumerate() {
        let own = values.clone().nth((2 * i + 1) * points.len() / (2 * SAMPLED_ROWS))?;
        let distances = values.clone().map(|other| (other - own).abs());
        *gap = distances.filter(|&distance| distance > T::ZERO).reduce(T::at_most)?;
    }
    let is_median = |gap: &&T| gaps.iter().filter(|&other| other <= gap).count() > SAMPLED_ROWS / 2;
    gaps.iter().filter(is_median).copied().reduce(T::at_most)
}

/// The strongest period in some readings, beside a straight line: the peak of their periodogram
/// between two spacings and half their range. `samples` are (input, reading).
pub fn strongest_period<T: Real>(
    samples: impl ExactSizeIterator<Item = (T, T)> + Clone,
    spacing: T,
) -> Option<T> {
    let samples = samples.take(MOST_ROWS);
    let average = |of: &dyn Fn(T, T) -> T| {
        samples.clone().fold(T::ZERO, |sum, (x, y)| sum + of(x, y)) / T::from_count(samples.len())
    };
    let (mean_x, mean_y) = (average(&|x, _| x), average(&|_, y| y));
    let spread = average(&|x, _| (x - mean_x) * (x - mean_x));
    let slope = average(&|x, y| (x - mean_x) * y) / spread;

    // Four frequencies to each peak's width, for evenly spread inputs.
    let step = T::ONE / (T::from_f64(4.0) * (T::from_f64(12.0) * spread).root());
    let highest = (T::from_f64(0.5) / (spacing * step))
        .to_count()
        .min(2 * samples.len())
        .min(MOST_FREQUENCIES);
    let power = |frequency: T| {
        let (cos, sin) = samples.clone().fold((T::ZERO, T::ZERO), |(cos, sin), (x, y)| {
            let ((c, s), y) =
                (((x - mean_x) * frequency).cos_sin_turns(), y - mean_y - slope * (x - mean_x));
            (cos + y * c, sin + y * s)
        });
        cos * cos + sin * sin
    };
    let frequencies = (8..highest).map(|multiple| step * T::from_count(multiple));
    let peak = frequencies
        .map(|frequency| (frequency, power(frequency)))
        .reduce(|best, next| if next.1 > best.1 { next } else { best });
    peak.map(|(frequency, _)| T::ONE / frequency)
}
