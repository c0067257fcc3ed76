//! Summing one term of a kernel over the points.

use super::HEADROOM;
use super::arithmetic::multiply_high;
use super::factor::{Factor, RUN};
use super::words::{Words, nth_run};

/// A product of factors, with a weight for each point and target.
pub struct Term<'a> {
    points: usize,
    shifts: &'a [i32],
    weights: &'a [i32],
    factors: Words<'a>,
}

impl<'a> Term<'a> {
    pub fn read(words: &mut Words<'a>, points: usize, targets: usize) -> Option<Self> {
        let len = words.count()?;
        let (shifts, weights) = (words.take(targets)?, words.take(points.checked_mul(targets)?)?);
        Some(Self { points, shifts, weights, factors: Words(words.take(len)?) })
    }

    pub fn is_valid(&self, inputs: usize) -> bool {
        let mut words = self.factors;
        while Factor::read(&mut words, self.points).is_some_and(|factor| factor.is_valid(inputs)) {
            if words.0.is_empty() {
                return true;
            }
        }
        false
    }

    /// Σ wᵢkᵢ, on the target's scale.
    pub fn sum(&self, target: usize, point: &[i32]) -> i64 {
        let (mut sum, mut values) = (0, [0; RUN]);
        for (run, weights) in nth_run(self.weights, target, self.points).chunks(RUN).enumerate() {
            let (mut words, values) = (self.factors, &mut values[..weights.len()]);
            if let Some(first) = Factor::read(&mut words, self.points) {
                first.evaluate(point, run * RUN, values);
            }
            while let Some(factor) = Factor::read(&mut words, self.points) {
                multiply(&factor, point, run * RUN, values);
            }
            sum += dot(weights, values);
        }
        let shift = self.shifts.get(target).copied().unwrap_or_default();
        (sum << HEADROOM).wrapping_shr(shift as u32)
    }
}

/// Kept apart, so that only a product pays for the second buffer.
#[inline(never)]
fn multiply(factor: &Factor<'_>, point: &[i32], first: usize, values: &mut [i32]) {
    let others = &mut [0; RUN][..values.len().min(RUN)];
    factor.evaluate(point, first, others);
    for (value, &other) in values.iter_mut().zip(&*others) {
        *value = multiply_high(*value, other).wrapping_add(1) << 2;
    }
}

#[inline(never)]
fn dot(weights: &[i32], values: &[i32]) -> i64 {
    let products = weights.iter().zip(values).map(|(&weight, &value)| multiply_high(weight, value));
    // Each product is rounded down by about 1.
    products.fold(weights.len() as i64, |sum, product| sum + i64::from(product))
}
