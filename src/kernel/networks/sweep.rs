//! Running a network over pairs of points.
//!
//! A network is too large to compile into every loop of the evaluator, so it is compiled once for
//! each instruction set, on [`Fan`]s. Without SIMD, pairs go one at a time, in the least scratch.

use core::ops::Range;

use super::Network;
use crate::kernel::Arrangement;
use crate::kernel::fan::{Fan, Fans, Pair};
use crate::kernel::slopes::{Moving, Tangent};
use crate::num::{
    Dual, Lanes, Many, PORTABLE_WIDTH, Real, Simd, Slices, Spill, WIDEST, dispatch, with_scratch,
};

/// A fan, and how its features and the network's constants move.
#[derive(Clone, Copy)]
struct MovingFan<'a, T> {
    places: Fan<'a, T>,
    slopes: Fan<'a, T>,
    constants: &'a [T],
    both_move: bool,
}

impl<'a, T: Real> MovingFan<'a, T> {
    #[inline(always)]
    fn pairs<V: Lanes<Real = T>>(self, zero: V) -> Moving<'a, T, Fans<'a, T, V, 1>> {
        Moving {
            places: Fans { zero, fans: [self.places] },
            slopes: Fans { zero, fans: [self.slopes] },
            both_move: self.both_move,
            constants: self.constants,
            seed_distance: false,
        }
    }
}

/// Two strips of numbers.
type Strips<T> = [T; 2 * WIDEST];

impl Network {
    /// Shows `take` the values of a range of strips of `pairs`, with their place among those values.
    pub fn sweep<T: Real>(
        simd: Simd,
        constants: &[T],
        (pairs, strips): (&impl Arrangement<T>, Range<usize>),
        mut take: impl FnMut(usize, &[T]),
    ) {
        let (network, width) = (Self::decode(constants), simd.width::<T>());
        with_scratch(network.wide_scratch_len(width), |scratch| {
            for first in strips.clone().step_by(2) {
                let count = (strips.end - first).min(2);
                let mut fans = [0, count - 1].map(|later| pairs.fan(width, first + later));
                fans[1].lanes *= count - 1;
                let values = network.two_strips(simd, constants, fans, scratch);
                take((first - strips.start) * width, values.part(..count * width));
            }
        });
    }

    /// Adds the weighted values of the pairs from `start` on to a strip of `sums`, and their
    /// weighted slopes to the next.
    pub fn add_slopes<T: Real, A: Arrangement<T>>(
        simd: Simd,
        (constants, scale): (&[T], T),
        (pairs, start): (A, usize),
        tangent: &Tangent<'_, T, A>,
        weights: &[T],
        sums: &mut [T],
    ) {
        let (network, width) = (Self::decode(constants), simd.width::<T>());
        with_scratch(network.wide_scratch_len(width), |scratch| {
            for (strip, weights) in (start / width..).zip(weights.chunks(width)) {
                if weights.iter().all(|&weight| weight == T::ZERO) {
                    continue;
                }
                let (places, slopes) =
                    (pairs.fan(width, strip), tangent.features.fan(width, strip));
                let fan = MovingFan {
                    places,
                    slopes,
                    constants: tangent.constants,
                    both_move: A::BOTH_MOVE,
                };
                let found = network.strip_with_slopes(simd, constants, fan, scratch);
                for (sums, found) in sums.chunks_mut(width).zip(found.chunks(width)).take(2) {
                    for ((sum, &found), &weight) in sums.iter_mut().zip(found).zip(weights) {
                        *sum += scale * weight * found;
                    }
                }
            }
        });
    }

    /// The scratch that SIMD needs, for two strips or for one with slopes.
    fn wide_scratch_len(self, width: usize) -> usize {
        if width == PORTABLE_WIDTH { 0 } else { self.scratch_len() * 2 * width }
    }

    #[inline(never)]
    fn two_strips<T: Real>(
        self,
        simd: Simd,
        constants: &[T],
        fans: [Fan<'_, T>; 2],
        scratch: &mut [T],
    ) -> Strips<T> {
        let mut out = [T::ZERO; 2 * WIDEST];
        dispatch!(simd, T, |zero| self.write_values(zero, constants, fans, scratch, &mut out));
        out
    }

    #[inline(always)]
    fn write_values<T: Real, V: Lanes<Real = T>>(
        self,
        zero: V,
        constants: &[T],
        fans: [Fan<'_, T>; 2],
        scratch: &mut [T],
        out: &mut Strips<T>,
    ) {
        if const { V::WIDTH > PORTABLE_WIDTH } {
            return self.value(constants, Fans { zero, fans }, scratch).spill(out, 0);
        }
        for (fan, out) in fans.iter().zip(out.chunks_mut(V::WIDTH)) {
            for (lane, out) in (0..fan.lanes).zip(out) {
                *out = self.one_value(constants, fan.lane(lane).pair(0..fan.features));
            }
        }
    }

    /// The kernel on one pair.
    #[inline(never)]
    pub fn one_value<T: Real>(&self, constants: &[T], pair: Pair<'_, T>) -> T {
        let mut value = T::ZERO;
        with_scratch(self.scratch_len(), |scratch| value = self.value(constants, pair, scratch));
        value
    }

    #[inline(never)]
    fn strip_with_slopes<T: Real>(
        self,
        simd: Simd,
        constants: &[T],
        fan: MovingFan<'_, T>,
        scratch: &mut [T],
    ) -> Strips<T> {
        let mut out = [T::ZERO; 2 * WIDEST];
        dispatch!(simd, T, |zero| self.write_slopes(zero, constants, fan, scratch, &mut out));
        out
    }

    #[inline(always)]
    fn write_slopes<T: Real, V: Lanes<Real = T>>(
        self,
        zero: V,
        constants: &[T],
        fan: MovingFan<'_, T>,
        scratch: &mut [T],
        out: &mut Strips<T>,
    ) {
        if const { V::WIDTH > PORTABLE_WIDTH } {
            return self.value(constants, fan.pairs(zero), scratch).spill(out, 0);
        }
        for lane in 0..fan.places.lanes.min(V::WIDTH) {
            let pair =
                MovingFan { places: fan.places.lane(lane), slopes: fan.slopes.lane(lane), ..fan };
            [out[lane], out[V::WIDTH + lane]] = self.one_slope(constants, pair);
        }
    }

    #[inline(never)]
    fn one_slope<T: Real>(self, constants: &[T], fan: MovingFan<'_, T>) -> [T; 2] {
        let mut both = [T::ZERO; 2];
        with_scratch::<Dual<T>>(self.scratch_len(), |scratch| {
            let found =
                self.value(constants, fan.pairs(T::ZERO), bytemuck::cast_slice_mut(scratch));
            both = found.0.map(|Many([number])| number);
        });
        both
    }
}
