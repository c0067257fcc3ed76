//! What a formula sees of a block of pairs of points.

use core::ops::Range;

use crate::num::{Number, Real, SMALL, Smooth, keep_rolled};

/// Some of the features of a block of pairs.
pub trait Pairs<T: Real>: Copy {
    /// One number for each pair.
    type Block: Smooth<Real = T>;

    /// Zero for each pair.
    fn zero(self) -> Self::Block;
    /// How many features there are.
    fn features(self) -> usize;
    /// The features in `range` alone.
    fn slice(self, range: Range<usize>) -> Self;
    /// One feature of each pair's first point, and of its second.
    fn get(self, feature: usize) -> (Self::Block, Self::Block);

    /// One feature of each pair's first point, and another of its second.
    #[inline(always)]
    fn across(self, first: usize, second: usize) -> (Self::Block, Self::Block) {
        (self.get(first).0, self.get(second).1)
    }

    /// Whether each pair is known to be a point and itself.
    #[inline(always)]
    fn are_equal(self) -> bool {
        false
    }

    /// One of the kernel's constants, for each pair. Only a constant read this way has a slope.
    #[inline(always)]
    fn constant(self, constants: &[T], index: usize) -> Self::Block {
        self.zero().splat(constants.get(index).copied().unwrap_or_default())
    }

    /// The features before `middle`, and the rest.
    #[inline(always)]
    fn split_at(self, middle: usize) -> (Self, Self) {
        (self.slice(0..middle), self.slice(middle..self.features()))
    }

    /// Σ x·z.
    #[cfg_attr(not(small), inline(always))]
    fn dot(self) -> Self::Block {
        let mut sum = self.zero();
        for feature in 0..self.features() {
            let (x, z) = self.get(feature);
            sum = sum.plus_product(x, z);
            keep_rolled();
        }
        sum
    }

    /// Σ (x − z)². Expanding the square would be faster, but cancels away from the origin.
    #[cfg_attr(not(small), inline(always))]
    fn squared_distance(self) -> Self::Block {
        let (mut sum, mut rest) = (self.zero(), self);
        if !SMALL && self.features() > 0 {
            let (x, z) = self.get(0);
            (sum, rest) = ((x - z) * (x - z), self.split_at(1).1);
        }
        for feature in 0..rest.features() {
            let (x, z) = rest.get(feature);
            sum = sum.plus_product(x - z, x - z);
            keep_rolled();
        }
        sum
    }
}
