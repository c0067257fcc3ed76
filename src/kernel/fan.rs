//! The one form of pairs that every arrangement can take, for code too large to compile for each.

use core::ops::Range;

use super::pairs::Pairs;
use crate::num::{Lanes, Many, Real, Slices, repeat, unroll};

/// One point against a strip of others.
#[derive(Clone, Copy)]
pub struct Fan<'a, T> {
    pub strip: Strided<'a, T>,
    pub point: Strided<'a, T>,
    pub features: usize,
    /// How many of the strip's lanes hold points, at most.
    pub lanes: usize,
}

/// Features, each a stride after the last.
#[derive(Clone, Copy)]
pub struct Strided<'a, T> {
    pub numbers: &'a [T],
    pub stride: usize,
}

impl<'a, T> From<&'a [T]> for Strided<'a, T> {
    #[inline(always)]
    fn from(numbers: &'a [T]) -> Self {
        Self { numbers, stride: 1 }
    }
}

impl<T: Real> Strided<'_, T> {
    #[inline(always)]
    pub(super) fn get(&self, feature: usize) -> T {
        self.numbers.item(feature * self.stride, T::ZERO)
    }

    #[inline(always)]
    fn skip(self, numbers: usize) -> Self {
        Self { numbers: self.numbers.get(numbers..).unwrap_or_default(), ..self }
    }
}

impl<'a, T: Real> Fan<'a, T> {
    pub(super) fn with_itself(point: Strided<'a, T>, features: usize) -> Self {
        Self { strip: point, point, features, lanes: 1 }
    }

    /// Some features of its first pair.
    #[inline(always)]
    pub(super) fn pair(&self, features: Range<usize>) -> Pair<'_, T> {
        Pair { fan: self, first: features.start, end: features.end }
    }

    #[cfg_attr(not(small), inline(always))]
    fn read(&self, first: usize, second: usize) -> (T, T) {
        (self.strip.get(first), self.point.get(second))
    }

    /// The pair in one lane.
    pub(super) fn lane(self, lane: usize) -> Self {
        Self { strip: self.strip.skip(lane), lanes: 1, ..self }
    }
}

/// One pair of points.
#[derive(Clone, Copy)]
pub struct Pair<'a, T> {
    fan: &'a Fan<'a, T>,
    first: usize,
    end: usize,
}

impl<T: Real> Pairs<T> for Pair<'_, T> {
    type Block = T;

    #[inline(always)]
    fn zero(self) -> T {
        T::ZERO
    }

    #[inline(always)]
    fn features(self) -> usize {
        self.end.wrapping_sub(self.first)
    }

    #[inline(always)]
    fn are_equal(self) -> bool {
        core::ptr::eq(self.fan.strip.numbers, self.fan.point.numbers)
    }

    #[inline(always)]
    fn slice(self, range: Range<usize>) -> Self {
        Self { first: self.first + range.start, end: self.first + range.end, ..self }
    }

    #[inline(always)]
    fn get(self, feature: usize) -> (T, T) {
        self.across(feature, feature)
    }

    #[inline(always)]
    fn across(self, first: usize, second: usize) -> (T, T) {
        self.fan.read(self.first + first, self.first + second)
    }
}

/// A block of fans with the same strides.
#[derive(Clone, Copy)]
pub struct Fans<'a, T, V, const N: usize> {
    pub zero: V,
    pub fans: [Fan<'a, T>; N],
}

impl<T: Real, V: Lanes<Real = T>, const N: usize> Pairs<T> for Fans<'_, T, V, N> {
    type Block = Many<V, N>;

    #[inline(always)]
    fn zero(self) -> Self::Block {
        Many(repeat(self.zero))
    }

    #[inline(always)]
    fn features(self) -> usize {
        self.fans[0].features
    }

    #[inline(always)]
    fn are_equal(self) -> bool {
        N * V::WIDTH == 1 && core::ptr::eq(self.fans[0].strip.numbers, self.fans[0].point.numbers)
    }

    #[inline(always)]
    fn slice(mut self, range: Range<usize>) -> Self {
        unroll!(i in ..N, max 2 => {
            let Fan { strip, point, lanes, .. } = self.fans[i];
            let strip = strip.skip(range.start * strip.stride);
            let point = point.skip(range.start * point.stride);
            self.fans[i] = Fan { strip, point, lanes, features: range.len() };
        });
        self
    }

    #[inline(always)]
    fn get(self, feature: usize) -> (Self::Block, Self::Block) {
        self.across(feature, feature)
    }

    #[cfg_attr(not(small), inline(always))]
    fn across(self, first: usize, second: usize) -> (Self::Block, Self::Block) {
        let (mut x, mut z, zero) = (self.zero(), self.zero(), self.zero);
        let (first, second) =
            (first * self.fans[0].strip.stride, second * self.fans[0].point.stride);
        unroll!(i in ..N, max 2 => {
            let Fan { strip, point, .. } = self.fans[i];
            x.0[i] = zero.read(zero.strips(strip.numbers.part(first..first + V::WIDTH)), 0);
            z.0[i] = zero.splat(point.numbers.item(second, T::ZERO));
        });
        (x, z)
    }
}
