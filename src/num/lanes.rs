//! The arithmetic that formulas are written in, for one number or many at once.

use core::ops::{Add, Div, Mul, Sub};

use super::{CLAMPS, FEW_POINTERS, Real};

/// One or more floats, operated on side by side.
///
/// Constants are made from an existing value, because a SIMD value carries the proof that the
/// CPU has its instructions.
pub trait Number:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// The type of each lane.
    type Real: Real;

    /// `value` in every lane.
    fn splat(self, value: Self::Real) -> Self;
    /// `self + a·b`, fused where that is free.
    fn plus_product(self, a: Self, b: Self) -> Self;
    /// `self − a·b`, fused where that is free.
    fn minus_product(self, a: Self, b: Self) -> Self;
    /// `|self|`.
    fn abs(self) -> Self;
    /// `√|self|`, which forgives a zero that rounding made negative.
    fn root(self) -> Self;
    /// The smaller of the two. A NaN in `self` stays.
    fn at_most(self, limit: Self) -> Self;

    /// A literal in every lane.
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        self.splat(Real::from_f64(value))
    }
}

/// A [`Number`] that is floats and nothing more, so that its bits mean something.
pub trait Plain: Number {
    /// `2^−k`, given `ROUNDER + k` for a whole `k ≥ 0`; zero from `k = BIAS` on.
    fn low_bits_to_exponent(self) -> Self;
    /// `ROUNDER + BIAS + ⌊log₂ self⌋`, for a positive normal `self`.
    fn exponent_to_low_bits(self) -> Self;
}

/// A [`Number`] that mirrors a run of memory.
pub trait Lanes: Plain {
    /// How many floats it holds.
    const WIDTH: usize;
    /// Those floats, in memory.
    type Array: Copy + 'static;

    /// As many whole strips as `numbers` holds.
    fn strips(self, numbers: &[Self::Real]) -> &[Self::Array];
    /// The whole strips in some numbers, to be written.
    fn strips_mut(self, numbers: &mut [Self::Real]) -> &mut [Self::Array];
    /// Reads a strip.
    fn load(self, from: &Self::Array) -> Self;
    /// Writes a strip.
    fn store(self, to: &mut Self::Array);
    /// The sum of the lanes.
    fn sum(self) -> Self::Real;
    /// The unit that it is made of: one number, or 64 bytes of them.
    fn part(self) -> impl Part<Real = Self::Real>;

    /// Reads one of some strips; see [`Slices`](super::Slices).
    #[inline(always)]
    fn read(self, strips: &[Self::Array], index: usize) -> Self {
        if CLAMPS && index >= strips.len() { self } else { self.load(&strips[index]) }
    }

    /// Writes one.
    #[inline(always)]
    fn write(self, strips: &mut [Self::Array], index: usize) {
        if !CLAMPS || index < strips.len() {
            self.store(&mut strips[index]);
        }
    }

    /// [`WIDTH`](Self::WIDTH), where the type has no name.
    #[inline(always)]
    fn width(self) -> usize {
        Self::WIDTH
    }
}

/// A [`Number`] that can wait in scratch, which is taken as an array of its like.
pub trait Spill: Number {
    /// Reads one back.
    fn restore(self, memory: &[Self::Real], index: usize) -> Self;
    /// Puts it away.
    fn spill(self, memory: &mut [Self::Real], index: usize);
}

impl<V: Lanes> Spill for V {
    #[inline(always)]
    fn restore(self, memory: &[V::Real], index: usize) -> V {
        self.read(self.strips(memory), index)
    }

    #[inline(always)]
    fn spill(self, memory: &mut [V::Real], index: usize) {
        self.write(self.strips_mut(memory), index);
    }
}

/// [`Lanes`] that can be shuffled.
pub trait Part: Lanes {
    /// The lanes of the two taken in turn: the first half of them, and the second.
    fn interleave(self, other: Self) -> (Self, Self);
}

/// Repeats `$body` for `$i` from 0 to below a constant `$count`. The body is compiled `max` times,
/// so keep that low.
///
/// An array stays in registers only if every index into it is a constant, and the optimiser
/// declines to unroll the larger loops, or any when it optimises for size.
macro_rules! unroll {
    ($i:ident in ..$count:expr, max 2 => $body:block) => {
        unroll!(@each $i, $count, $body, 2: 0 1)
    };
    ($i:ident in ..$count:expr, max 4 => $body:block) => {
        unroll!(@each $i, $count, $body, 4: 0 1 2 3)
    };
    ($i:ident in ..$count:expr, max 8 => $body:block) => {
        unroll!(@each $i, $count, $body, 8: 0 1 2 3 4 5 6 7)
    };
    ($i:ident in ..$count:expr, max 16 => $body:block) => {
        unroll!(@each $i, $count, $body, 16: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    (@each $i:ident, $count:expr, $body:block, $max:literal: $($n:literal)*) => {{
        const { assert!($count <= $max) };
        $(
            let $i: usize = core::convert::identity($n);
            if const { $n < $count } $body
        )*
    }};
}
pub(crate) use unroll;

/// `[value; N]` for at most 8, without the loop that would keep it out of registers.
#[inline(always)]
pub fn repeat<V: Copy, const N: usize>(value: V) -> [V; N] {
    const { assert!(N <= 8) };
    let four = [value, value, value, value];
    [four, four].as_flattened().as_chunks().0[0]
}

/// Marks a loop that runs only a few times, or is rarely run. On 32-bit Arm the optimiser would
/// unroll it, which costs both flash and time. It emits no instruction.
#[inline(always)]
pub fn keep_rolled() {
    if FEW_POINTERS {
        core::hint::black_box(());
    }
}

/// `N` values treated as one, so that their instructions interleave and hide each other's latency.
#[derive(Clone, Copy)]
pub struct Many<V, const N: usize>(pub [V; N]);

// No closures, since a closure may be compiled apart from the caller's instruction set.
macro_rules! lane_by_lane {
    ($($method:ident($($other:ident),*)),*) => {$(
        #[inline(always)]
        fn $method(mut self $(, $other: Self)*) -> Self {
            unroll!(i in ..N, max 4 => { self.0[i] = self.0[i].$method($($other.0[i]),*) });
            self
        }
    )*};
}

macro_rules! operators {
    ($($operator:ident::$method:ident),*) => {$(
        impl<V: Number, const N: usize> $operator for Many<V, N> {
            type Output = Self;
            lane_by_lane!($method(other));
        }
    )*};
}

operators!(Add::add, Sub::sub, Mul::mul, Div::div);

impl<V: Number, const N: usize> Number for Many<V, N> {
    type Real = V::Real;

    #[inline(always)]
    fn splat(self, value: V::Real) -> Self {
        Many(repeat(self.0[0].splat(value)))
    }

    lane_by_lane!(plus_product(a, b), minus_product(a, b), abs(), root(), at_most(limit));
}

impl<V: Plain, const N: usize> Plain for Many<V, N> {
    lane_by_lane!(low_bits_to_exponent(), exponent_to_low_bits());
}

impl<V: Lanes, const N: usize> Lanes for Many<V, N> {
    const WIDTH: usize = N * V::WIDTH;
    type Array = [V::Array; N];

    #[inline(always)]
    fn strips(self, numbers: &[V::Real]) -> &[Self::Array] {
        self.0[0].strips(numbers).as_chunks().0
    }

    #[inline(always)]
    fn strips_mut(self, numbers: &mut [V::Real]) -> &mut [Self::Array] {
        self.0[0].strips_mut(numbers).as_chunks_mut().0
    }

    #[inline(always)]
    fn load(mut self, from: &Self::Array) -> Self {
        unroll!(i in ..N, max 4 => { self.0[i] = self.0[i].load(&from[i]) });
        self
    }

    #[inline(always)]
    fn store(self, to: &mut Self::Array) {
        unroll!(i in ..N, max 4 => { self.0[i].store(&mut to[i]) });
    }

    #[inline(always)]
    fn sum(self) -> V::Real {
        let mut total = self.0[0];
        unroll!(i in ..N - 1, max 4 => { total = total + self.0[i + 1] });
        total.sum()
    }

    #[inline(always)]
    fn part(self) -> impl Part<Real = V::Real> {
        self.0[0].part()
    }
}
