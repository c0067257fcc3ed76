//! Places to test a model at, made one input at a time with no memory.

use super::data::PointList;
use crate::kernel::{Coordinate, Origin, Point};

/// One of a fixed sequence of points in the widened box around the training points. In turn they
/// are a training point, on the line through two, near one at any scale, in the box, or at a corner.
pub struct Probe<'a, I> {
    points: &'a I,
    inputs: usize,
    is_count: &'a dyn Fn(usize) -> bool,
    index: u32,
}

/// The first `count` probes for points with this many inputs. One that `is_count` stays whole.
pub fn probes<'a, I: PointList>(
    points: &'a I,
    (inputs, is_count): (usize, &'a dyn Fn(usize) -> bool),
    count: u32,
) -> impl ExactSizeIterator<Item = Probe<'a, I>> + Clone {
    (0..count).map(move |index| Probe { points, inputs, is_count, index })
}

impl<I: PointList> Point for Probe<'_, I> {
    type Coordinate = f64;

    fn inputs(&self) -> usize {
        self.inputs
    }

    fn input(&self, input: usize) -> f64 {
        let values = (self.points.clone())
            .map(|point| point.input(input).offset_from::<f64>(Origin::default()));
        let some_value = |salt| {
            let chosen = scramble(self.index, salt) as usize % self.points.len();
            values.clone().nth(chosen).unwrap_or_default()
        };
        let unit = |salt| f64::from(scramble(self.index, salt)) / f64::from(u32::MAX);
        let extend = |(low, high): (f64, f64), value| (low.min(value), high.max(value));
        let (low, high) = values.clone().fold((f64::MAX, f64::MIN), extend);
        let (range, own) = (high - low, unit(input as u32 + 3) - 0.5);
        let octave = (self.index / 8 * 3 + self.index % 8) % 24;
        let value = match self.index % 8 {
            _ if (self.is_count)(input) => some_value(0),
            0 => some_value(0),
            1 | 2 => some_value(0) + (some_value(1) - some_value(0)) * (1.5 * unit(2) - 1.0),
            3..=5 => some_value(0) + range * own / f64::from(1 << octave),
            6 => low + range * (0.5 + 1.2 * own),
            _ => low + range * if own < 0.0 { -1.0 } else { 2.0 },
        };
        value.max(low - 0.1 * range).min(high + 0.1 * range)
    }
}

/// Well-mixed bits that depend only on the two arguments.
fn scramble(index: u32, salt: u32) -> u32 {
    const GOLDEN: u32 = 0x9e37_79b9;
    let round = |bits: u32| (bits ^ (bits >> 15)).wrapping_mul(GOLDEN);
    round(round(round(index + 1) ^ salt))
}
