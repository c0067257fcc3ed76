//! From a function's values at Chebyshev nodes to a short series.

use alloc::vec;
use alloc::vec::Vec;
use core::f64::consts::PI;

use crate::num::Real;

/// The nodes of a grid with so many along each input, point after point, from −1 to 1.
/// The last input varies fastest.
pub fn nodes(counts: &[usize]) -> Vec<f64> {
    let mut nodes = vec![0.0; counts.iter().product::<usize>() * counts.len()];
    for (input, &count) in counts.iter().enumerate() {
        let places: Vec<f64> = (0..count).map(|node| cosine(2 * node + 1, count)).collect();
        let column = nodes[input..].iter_mut().step_by(counts.len());
        column.zip(indices(counts, input)).for_each(|(to, node)| *to = places[node]);
    }
    nodes
}

/// cos(π·steps/(2·count)).
fn cosine(steps: usize, count: usize) -> f64 {
    libm::cos(PI * steps as f64 / (2 * count) as f64)
}

/// Each entry's index along one input.
fn indices(counts: &[usize], input: usize) -> impl Iterator<Item = usize> {
    let stride = counts[input + 1..].iter().product();
    (0..counts[input]).flat_map(move |index| core::iter::repeat_n(index, stride)).cycle()
}

/// Every coefficient of the polynomial through some values, laid out as the nodes are.
pub struct Coefficients<'a> {
    counts: &'a [usize],
    all: Vec<f64>,
}

impl<'a> Coefficients<'a> {
    /// A cosine transform along each input in turn.
    pub fn new(counts: &'a [usize], mut all: Vec<f64>) -> Self {
        for (input, &count) in counts.iter().enumerate() {
            let stride: usize = counts[input + 1..].iter().product();
            let cosines: Vec<f64> = (0..4 * count).map(|steps| cosine(steps, count)).collect();
            let mut next = vec![0.0; all.len()];
            for (values, out) in all.chunks(count * stride).zip(next.chunks_mut(count * stride)) {
                for (degree, out) in out.chunks_mut(stride).enumerate() {
                    let share = if degree == 0 { 1.0 } else { 2.0 } / count as f64;
                    for (node, values) in values.chunks(stride).enumerate() {
                        let weight = share * cosines[degree * (2 * node + 1) % (4 * count)];
                        out.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
                    }
                }
            }
            all = next;
        }
        Self { counts, all }
    }

    /// Σ |coefficient|·`weight` of its degree in one input.
    fn moment(&self, input: usize, weight: impl Fn(usize) -> f64) -> f64 {
        let terms = self.all.iter().zip(indices(self.counts, input));
        terms.map(|(coefficient, degree)| coefficient.abs() * weight(degree)).sum()
    }

    /// An estimate of the error from having too few nodes along an input. It is twice the sum of the
    /// coefficients beyond them, which is below twice that of the last quarter if they fall as fast
    /// as degree^−2.5.
    pub fn unresolved(&self, input: usize) -> f64 {
        let count = self.counts[input];
        self.moment(input, |degree| if degree > 0 && 4 * degree >= 3 * count { 4.0 } else { 0.0 })
    }

    /// The error from rounding the coefficients, the place and the recurrence, in units of ε.
    pub fn roundings(&self) -> f64 {
        let along = |input| self.moment(input, |degree| (2 + 2 * degree * degree) as f64);
        (0..self.counts.len()).map(along).sum()
    }

    /// Appends a series that leaves out coefficients whose sizes sum to no more than `allowed`, and
    /// returns that sum.
    pub fn write<T: Real>(&self, allowed: f64, out: &mut Vec<T>) -> f64 {
        let start = out.len();
        let mut write = |least: f64| {
            out.truncate(start);
            write_series(self.counts, &self.all, least, out)
        };
        let (mut safe, mut bold) = (allowed / self.all.len() as f64, allowed);
        for _ in 0..7 {
            let middle = libm::sqrt(safe) * libm::sqrt(bold);
            *if write(middle) <= allowed { &mut safe } else { &mut bold } = middle;
        }
        write(safe)
    }
}

/// Appends a series that ends at the last coefficient above `least`. Returns Σ |those left out|.
fn write_series<T: Real>(counts: &[usize], all: &[f64], least: f64, out: &mut Vec<T>) -> f64 {
    let stride = all.len() / counts[0];
    let mut kept = all.iter().rposition(|c| c.abs() > least).map_or(0, |last| last / stride + 1);
    let mut dropped = 0.0;
    if counts.len() == 1 {
        kept = kept.next_multiple_of(2);
        out.push(T::from_word(kept / 2));
        out.extend((0..kept).rev().map(|k| all.get(k).map_or(T::ZERO, |&c| T::from_f64(c))));
    } else {
        out.push(T::from_word(kept));
        for inner in all.chunks(stride).take(kept).rev() {
            dropped += write_series(&counts[1..], inner, least, out);
        }
    }
    dropped + all.iter().skip(kept * stride).map(|c| c.abs()).sum::<f64>()
}
