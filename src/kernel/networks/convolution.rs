//! Convolutional networks (Novak et al., 2019).
//!
//! A filter moves both pixels of a pair together, so the pairs of pixels that lie one shift apart
//! never mix with any others. Each shift goes through the whole network alone, in scratch the size
//! of the image, and `flatten` needs only the shift of zero.
//!
//! The features are the scaled inputs, and then a record for each layer and pixel: 1/sd of the
//! unit's input, the unit's gain in the layer above, and its activation's site. Here a gain is
//! brought to unit length only when it is used, since each unit that it feeds has its own sd.

use core::ops::Range;

use super::activation::{Rule, root_and_reciprocal};
use super::layer::{Feed, Layer};
use super::signal::{Signal, Site, Weights};
use crate::kernel::pairs::Pairs;
use crate::num::{Number, Real, Scalar, Slices, Spill, take};

/// Pairs are rows first, then columns.
#[derive(Clone, Copy)]
pub struct Convolution {
    pub depth: usize,
    pub sides: [usize; 2],
    pub channels: usize,
    pub filter: [usize; 2],
    /// Whether the read-out averages the units, rather than giving each its own weight.
    pub is_pooled: bool,
}

/// Where a layer's pixels keep the gains that they feed the next with.
#[derive(Clone, Copy)]
struct Source {
    start: usize,
    stride: usize,
    len: usize,
}

impl Source {
    #[inline(always)]
    fn at(self, pixel: usize) -> usize {
        self.start + pixel * self.stride
    }
}

/// The places within half a filter of `middle`, among so many.
#[cfg_attr(not(small), inline(always))]
fn window(middle: usize, filter: usize, len: usize) -> Range<usize> {
    middle.saturating_sub(filter / 2)..len.min(middle + filter / 2 + 1)
}

impl Convolution {
    #[inline(always)]
    pub fn pixels(self) -> usize {
        self.sides[0].saturating_mul(self.sides[1])
    }

    pub fn features(self, site_len: usize) -> usize {
        let records = self.depth.saturating_mul(2 + site_len);
        self.pixels().saturating_mul(self.channels.saturating_add(records))
    }

    /// The numbers of scratch for one pair: two images of signals.
    pub fn scratch_len(self, is_sharp: bool) -> usize {
        self.pixels().saturating_mul(if is_sharp { 4 } else { 2 })
    }

    #[inline(always)]
    fn inputs(self) -> Source {
        Source { start: 0, stride: self.channels, len: self.channels }
    }

    pub fn embed<S: Scalar>(
        self,
        (rule, weights): (Rule, Weights<'_, S>),
        inputs: impl Iterator<Item = S>,
        mut features: &mut [S],
    ) {
        let (Self { sides: [height, width], filter, .. }, pixels) = (self, self.pixels());
        let (mut below, mut source) = (take(&mut features, pixels * self.channels), self.inputs());
        below.iter_mut().zip(inputs).for_each(|(feature, input)| *feature = input);

        let record_len = 2 + rule.site_len();
        for layer in 1..=self.depth {
            let fan_in = match (layer < self.depth, self.is_pooled) {
                (true, _) => S::count(filter[0]) * S::count(filter[1]),
                (false, true) => S::count(pixels) * S::count(pixels),
                (false, false) => S::count(pixels),
            };
            let (records, gain) =
                (take(&mut features, pixels * record_len), weights.gain / fan_in.root());
            for (pixel, record) in records.chunks_exact_mut(record_len.max(1)).enumerate() {
                let mut variance = weights.bias * weights.bias;
                for row in window(pixel / width.max(1), filter[0], height) {
                    for column in window(pixel % width.max(1), filter[1], width) {
                        let gains =
                            below.part(source.at(row * width + column)..).part(..source.len);
                        variance = gains.iter().fold(variance, |sum, &gain| sum + gain * gain);
                    }
                }
                let [own_per_sd, own_gain, site @ ..] = record else { break };
                let (sd, per_sd) = root_and_reciprocal(variance);
                (*own_per_sd, *own_gain) = (per_sd, gain * rule.prepare(weights.table, sd, site));
            }
            (below, source) = (records, Source { start: 1, stride: record_len, len: 1 });
        }
    }

    #[cfg_attr(not(small), inline(always))]
    pub fn value<T: Real, P: Pairs<T, Block: Spill>>(
        self,
        layer: impl Layer<P::Block>,
        bias: P::Block,
        pairs: P,
        scratch: &mut [T],
    ) -> P::Block {
        let [height, width] = if self.is_pooled { self.sides } else { [1, 1] };
        let (across, mut total) = ((2 * width - 1).max(1), pairs.zero());
        // Shifts are numbered row by row. Opposite ones are summed first, so that swapping the
        // points changes no bit.
        for number in width - 1..height * across {
            let shift =
                [(number / across) as isize, (number % across) as isize + 1 - width as isize];
            let (mut both, mut last) = (pairs.zero(), pairs.zero());
            for &sign in &[1, -1][usize::from(shift == [0, 0])..] {
                if sign > 0 || shift == [0, 0] || !pairs.are_equal() {
                    let overlap = Overlap::new(self, [sign * shift[0], sign * shift[1]]);
                    last = overlap.value(layer, bias, pairs, scratch);
                }
                both = both + last;
            }
            total = total + both;
        }
        total.plus_product(bias, bias)
    }
}

/// The pixels of the first image that have a partner in the second, at one shift.
#[derive(Clone, Copy)]
struct Overlap {
    net: Convolution,
    sides: [usize; 2],
    /// Its top left corner in each image.
    corners: [[usize; 2]; 2],
}

impl Overlap {
    #[inline(always)]
    fn new(net: Convolution, [down, right]: [isize; 2]) -> Self {
        let sides = [net.sides[0] - down.unsigned_abs(), net.sides[1] - right.unsigned_abs()];
        let corner = |sign: isize| [(sign * down).max(0) as usize, (sign * right).max(0) as usize];
        Self { net, sides, corners: [corner(-1), corner(1)] }
    }

    /// Where one of its pixels is in a source, for each image.
    #[cfg_attr(not(small), inline(always))]
    fn places(self, source: Source, row: usize, column: usize) -> (usize, usize) {
        let at =
            |[top, left]: [usize; 2]| source.at((top + row) * self.net.sides[1] + left + column);
        (at(self.corners[0]), at(self.corners[1]))
    }

    /// What its pixels add to the kernel.
    #[cfg_attr(not(small), inline(always))]
    fn value<T: Real, P: Pairs<T, Block: Spill>, L: Layer<P::Block>>(
        self,
        layer: L,
        bias: P::Block,
        pairs: P,
        scratch: &mut [T],
    ) -> P::Block {
        let (Self { net, sides: [rows, columns], .. }, zero) = (self, pairs.zero());
        let (signals, row_sums) = scratch.cut(scratch.len() / 2);
        let (mut source, mut total) = (net.inputs(), zero);
        for row in 0..rows {
            for column in 0..columns {
                let site = Site { pairs, starts: self.places(source, row, column) };
                let mut dot = zero;
                for channel in 0..if layer.is_sharp() { 0 } else { net.channels } {
                    let (x, z) = site.get(channel);
                    dot = dot.plus_product(x, z);
                }
                spill(layer, Signal::direct(dot), signals, row * columns + column);
            }
        }

        let (record_len, b) = (2 + layer.site_len(), bias * bias);
        for depth in 0..net.depth {
            for row in 0..rows {
                for column in 0..columns {
                    let near = window(column, net.filter[1], columns);
                    let sum = sum_of(layer, zero, signals, near, (row * columns, 1));
                    spill(layer, sum, row_sums, row * columns + column);
                }
            }
            let start = net.pixels() * (net.channels + depth * record_len);
            let records = Source { start, stride: record_len, len: record_len };
            total = zero;
            for row in 0..rows {
                for column in 0..columns {
                    let (x, z) = self.places(records, row, column);
                    let per_sds = pairs.across(x, z);
                    let near = window(row, net.filter[0], rows);
                    let mut below = sum_of(layer, zero, row_sums, near, (column, columns));
                    let mut feed = Feed::bias((bias * per_sds.0, bias * per_sds.1));
                    if layer.is_sharp() {
                        feed = self.with_patch(feed, (source, [row, column]), per_sds, pairs);
                    } else {
                        // The bias shares a product with the rest, and adding −0 compiles to nothing.
                        (below.correlation, feed.direct) =
                            (below.correlation + b, zero.constant(-0.0));
                    }
                    let site = Site { pairs, starts: (x + 2, z + 2) };
                    let output = layer.unit(feed, below.times(per_sds.0 * per_sds.1), site);
                    let gains = pairs.across(x + 1, z + 1);
                    let output = output.times(gains.0 * gains.1);
                    spill(layer, output, signals, row * columns + column);
                    total = total + layer.read_out(output);
                }
            }
            source = Source { start: start + 1, len: 1, ..records };
        }
        total
    }

    /// Adds the gains under the filter. Near an edge, one image may have a pixel that the other lacks.
    #[cfg_attr(not(small), inline(always))]
    fn with_patch<T: Real, P: Pairs<T>>(
        self,
        mut feed: Feed<P::Block>,
        (source, [row, column]): (Source, [usize; 2]),
        per_sds: (P::Block, P::Block),
        pairs: P,
    ) -> Feed<P::Block> {
        let Convolution { sides, filter, .. } = self.net;
        let reach = [(filter[0] / 2).min(sides[0] - 1), (filter[1] / 2).min(sides[1] - 1)];
        for down in 0..2 * reach[0] + 1 {
            for right in 0..2 * reach[1] + 1 {
                let place = |[top, left]: [usize; 2]| {
                    let row = (top + row + down).wrapping_sub(reach[0]);
                    let column = (left + column + right).wrapping_sub(reach[1]);
                    (row < sides[0] && column < sides[1])
                        .then(|| source.at(row * sides[1] + column))
                };
                let (x, z) = (place(self.corners[0]), place(self.corners[1]));
                let x_unit = if x.is_some() { per_sds.0 } else { pairs.zero() };
                let z_unit = if z.is_some() { per_sds.1 } else { pairs.zero() };
                let site = Site { pairs, starts: (x.unwrap_or(0), z.unwrap_or(0)) };
                for gain in 0..source.len {
                    let (x, z) = site.get(gain);
                    feed = feed.with_unit((x * x_unit, z * z_unit));
                }
            }
        }
        feed
    }
}

/// Stores the part of a signal that the layer reads.
#[cfg_attr(not(small), inline(always))]
fn spill<V: Spill>(layer: impl Layer<V>, signal: Signal<V>, image: &mut [V::Real], pixel: usize) {
    if layer.is_sharp() {
        signal.lack.spill(image, 2 * pixel);
        signal.tangent.spill(image, 2 * pixel + 1);
    } else {
        signal.correlation.spill(image, pixel);
    }
}

#[inline(always)]
fn restore<V: Spill>(layer: impl Layer<V>, zero: V, image: &[V::Real], pixel: usize) -> Signal<V> {
    if layer.is_sharp() {
        Signal {
            correlation: zero,
            lack: zero.restore(image, 2 * pixel),
            tangent: zero.restore(image, 2 * pixel + 1),
        }
    } else {
        Signal::direct(zero.restore(image, pixel))
    }
}

/// The sum of some stored signals along a row or a column.
#[cfg_attr(not(small), inline(always))]
fn sum_of<V: Spill>(
    layer: impl Layer<V>,
    zero: V,
    image: &[V::Real],
    places: Range<usize>,
    (first, stride): (usize, usize),
) -> Signal<V> {
    let mut sum = restore(layer, zero, image, first + places.start * stride);
    for place in places.start + 1..places.end {
        let next = restore(layer, zero, image, first + place * stride);
        sum.correlation = sum.correlation + next.correlation;
        (sum.lack, sum.tangent) = (sum.lack + next.lack, sum.tangent + next.tangent);
    }
    sum
}
