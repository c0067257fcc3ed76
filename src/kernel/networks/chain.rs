//! Dense and recurrent networks: units in a row, each fed by the one before.
//!
//! The features are each unit's gains and then its activation's site, and last the gains of the
//! read-out, left at full length. Gains are in the order bias, inputs, the unit before.

use super::activation::{Rule, root_and_reciprocal};
use super::layer::{Feed, Layer};
use super::signal::{Signal, Site, Weights};
use crate::kernel::pairs::Pairs;
use crate::num::{Number, Real, Scalar, Slices, keep_rolled, take, total};

#[derive(Clone, Copy)]
pub struct Chain {
    /// The activated units: layers, or steps in time.
    pub units: usize,
    /// The inputs to the first of them, and to each later one.
    pub first_inputs: usize,
    pub later_inputs: usize,
    /// Whether a point's first input counts the steps that it uses, which then end with the chain.
    pub is_ragged: bool,
}

impl Chain {
    #[inline(always)]
    pub fn dense(units: usize, inputs: usize) -> Self {
        Self { units, first_inputs: inputs, later_inputs: 0, is_ragged: false }
    }

    pub fn features(self, site_len: usize) -> usize {
        let later = self.units.saturating_sub(1).saturating_mul(self.later_inputs);
        total(&[1, self.first_inputs, later, self.units.saturating_mul(site_len + 2)])
    }

    #[inline(always)]
    pub fn embed<S: Scalar>(
        self,
        (rule, weights): (Rule, Weights<'_, S>),
        mut inputs: impl Iterator<Item = S>,
        mut features: &mut [S],
    ) {
        let zero = S::literal(0.0);
        let used = if self.is_ragged { inputs.next() } else { None };
        let idle = used.map_or(0, |used| self.units.saturating_sub(used.real().to_count()));
        let mut gains = take(&mut features, 1 + self.first_inputs);
        let mut before = zero;
        for unit in 0..self.units + 1 {
            let own_inputs = if unit == 0 { self.first_inputs } else { self.inputs_of(unit) };
            if unit < idle {
                gains.fill(zero);
            } else {
                gains.set(gains.len().wrapping_sub(1), before);
                gains.set(0, weights.bias);
                gains
                    .part_mut(1..)
                    .iter_mut()
                    .take(own_inputs)
                    .zip(&mut inputs)
                    .for_each(|(gain, input)| *gain = input);
            }
            if unit < self.units {
                let size = rule.prepare(
                    weights.table,
                    normalize(gains),
                    take(&mut features, rule.site_len()),
                );
                before = if unit < idle { zero } else { weights.gain * size };
                gains = take(&mut features, self.inputs_of(unit + 1) + 2);
            }
        }
    }

    /// The inputs to a unit after the first; the read-out has none.
    #[inline(always)]
    fn inputs_of(self, unit: usize) -> usize {
        if unit < self.units { self.later_inputs } else { 0 }
    }

    #[inline(always)]
    pub fn value<T: Real, P: Pairs<T>, L: Layer<P::Block>>(self, layer: L, pairs: P) -> P::Block {
        let (mut next, nothing) = (1 + self.first_inputs, pairs.zero().constant(-0.0));
        let (mut feed, mut below) = (feed_of(pairs.slice(0..next)), Signal::direct(nothing));
        for unit in 0..self.units {
            let output = layer.unit(feed, below, Site { pairs, starts: (next, next) });
            let first = next + layer.site_len();
            let last = first + 1 + self.inputs_of(unit + 1);
            let (x, z) = pairs.get(last);
            feed = Feed::bias(pairs.get(first)).with_unit((x, z));
            for input in first + 1..last {
                feed = feed.with_input(pairs.get(input));
            }
            // One fused product takes in the correlation, and adding −0 compiles to nothing.
            feed.direct = feed.direct.plus_product(x * z, output.correlation);
            (below, next) = (Signal { correlation: nothing, ..output.times(x * z) }, last + 1);
        }
        feed.direct + layer.read_out(below)
    }
}

#[inline(always)]
fn feed_of<T: Real, P: Pairs<T>>(gains: P) -> Feed<P::Block> {
    let mut feed = Feed::bias(gains.get(0));
    let (_, inputs) = gains.split_at(1);
    for input in 0..inputs.features() {
        feed = feed.with_input(inputs.get(input));
        keep_rolled();
    }
    feed
}

/// Scales a vector to unit length, unless it is too short to have a direction. Returns its length.
#[cfg_attr(not(small), inline(always))]
pub fn normalize<S: Scalar>(vector: &mut [S]) -> S {
    let mut squared = S::literal(0.0);
    for &value in &*vector {
        squared = squared + value * value;
        keep_rolled();
    }
    let (length, shrink) = root_and_reciprocal(squared);
    for value in vector {
        *value = *value * shrink;
        keep_rolled();
    }
    length
}
