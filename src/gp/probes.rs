//! Places to test a model at, made one input at a time with no memory.

use core::marker::PhantomData;

use super::data::PointList;
use crate::kernel::{Coordinate, Origin, Point};
use crate::num::Real;

/// One of a fixed sequence of points in the widened box around the training points. In turn they
/// are a training point, on the line through two, near one at any scale, in the box, or at a corner.
///
/// Each is a training point with all its digits, and a step from there in precision `U`.
pub struct Probe<'a, U, I, C> {
    points: &'a I,
    inputs: usize,
    is_whole: C,
    index: u32,
    precision: PhantomData<U>,
}

/// The first `count` probes for points with this many inputs. One that `is_whole` keeps a value that it has at a training point.
pub fn probes<U: Real, I: PointList, C: Fn(usize) -> bool + Copy>(
    points: &I,
    (inputs, is_whole): (usize, C),
    count: u32,
) -> impl ExactSizeIterator<Item = Probe<'_, U, I, C>> + Clone {
    (0..count).map(move |index| Probe { points, inputs, is_whole, index, precision: PhantomData })
}

impl<U: Real, I: PointList, C: Fn(usize) -> bool> Point for Probe<'_, U, I, C> {
    type Coordinate = Origin<U>;

    fn inputs(&self) -> usize {
        self.inputs
    }

    fn input(&self, input: usize) -> Origin<U> {
        let (values, of) = (self.points.clone().map(|point| point.input(input)), U::from_f64);
        let some_value = |salt| {
            let chosen = scramble(self.index, salt) as usize % self.points.len().max(1);
            self.points.clone().nth(chosen).map(|point| point.input(input)).unwrap_or_default()
        };
        let unit =
            |salt| U::from_count(scramble(self.index, salt) as usize) * of(1.0 / u32::MAX as f64);
        let start = Origin::<U>::at(some_value(0));
        let extend = |(low, high): (U, U), step| (low.at_most(step), high.at_least(step));
        let (low, high) =
            values.map(|value| value.offset_from(start)).fold((U::ZERO, U::ZERO), extend);
        let (range, own) = (high - low, unit(input as u32 + 3) - of(0.5));
        let octave = (self.index / 8 * 3 + self.index % 8) % 24;
        let step = match self.index % 8 {
            _ if (self.is_whole)(input) => U::ZERO,
            0 => U::ZERO,
            1 | 2 => some_value(1).offset_from(start) * (of(1.5) * unit(2) - U::ONE),
            3..=5 => range * own / U::from_count(1 << octave),
            6 => low + range * (of(0.5) + of(1.2) * own),
            _ if own < U::ZERO => -U::MAX,
            _ => U::MAX,
        };
        let margin = of(0.1) * range;
        Origin { low: start.low + step.at_least(low - margin).at_most(high + margin), ..start }
    }
}

/// Well-mixed bits that depend only on the two arguments.
fn scramble(index: u32, salt: u32) -> u32 {
    const GOLDEN: u32 = 0x9e37_79b9;
    let round = |bits: u32| (bits ^ (bits >> 15)).wrapping_mul(GOLDEN);
    round(round(round(index + 1) ^ salt))
}
