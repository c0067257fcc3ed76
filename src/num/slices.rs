//! Slicing that a [small](super::SMALL) build can prove never panics.
//!
//! The library's own sizes keep every index in range. A fast build leaves the bounds checks in,
//! because the optimiser learns lengths from them. A small one clamps instead, and so links no
//! panic, unless it has debug assertions.

use core::slice::SliceIndex;

use super::SMALL;

/// Whether an index that is out of range is clamped, where it would otherwise panic.
pub const CLAMPS: bool = SMALL && !cfg!(debug_assertions);

/// The result of a loop that gives up where an index would be out of range.
#[inline(always)]
pub fn in_range<T: Default>(result: Option<T>) -> T {
    debug_assert!(result.is_some(), "an index is out of range");
    result.unwrap_or_default()
}

pub trait Slices<T> {
    /// `&self[range]`.
    fn part(&self, range: impl SliceIndex<[T], Output = [T]>) -> &[T];
    /// `&mut self[range]`.
    fn part_mut(&mut self, range: impl SliceIndex<[T], Output = [T]>) -> &mut [T];
    /// `self.split_at_mut(middle)`.
    fn cut(&mut self, middle: usize) -> (&mut [T], &mut [T]);
    /// `self[index]`, where `otherwise` is any value.
    fn item(&self, index: usize, otherwise: T) -> T
    where
        T: Copy;
    /// `self[index] = value`.
    fn set(&mut self, index: usize, value: T);
}

impl<T> Slices<T> for [T] {
    #[inline(always)]
    fn part(&self, range: impl SliceIndex<[T], Output = [T]>) -> &[T] {
        if CLAMPS { self.get(range).unwrap_or_default() } else { &self[range] }
    }

    #[inline(always)]
    fn part_mut(&mut self, range: impl SliceIndex<[T], Output = [T]>) -> &mut [T] {
        if CLAMPS { self.get_mut(range).unwrap_or_default() } else { &mut self[range] }
    }

    #[inline(always)]
    fn cut(&mut self, middle: usize) -> (&mut [T], &mut [T]) {
        if CLAMPS {
            self.split_at_mut_checked(middle).unwrap_or_default()
        } else {
            self.split_at_mut(middle)
        }
    }

    #[inline(always)]
    fn item(&self, index: usize, otherwise: T) -> T
    where
        T: Copy,
    {
        if CLAMPS && index >= self.len() { otherwise } else { self[index] }
    }

    #[inline(always)]
    fn set(&mut self, index: usize, value: T) {
        if !CLAMPS || index < self.len() {
            self[index] = value;
        }
    }
}

/// The first `len` items, or all that there are.
#[inline(always)]
pub fn head<T>(items: &mut [T], len: usize) -> &mut [T] {
    let len = if len < items.len() { len } else { items.len() };
    items.get_mut(..len).unwrap_or_default()
}

/// Splits off the first `len` numbers.
#[inline(always)]
pub fn take<'a, T>(memory: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    let (first, rest) = core::mem::take(memory).cut(len);
    *memory = rest;
    first
}

/// Copies each item over the one before, and puts `last` at the end. A small build does without
/// `memmove`, which takes 1.5 KB.
#[inline(always)]
pub fn shift_in<T: Copy>(items: &mut [T], mut last: T) {
    if SMALL {
        items.iter_mut().rev().for_each(|item| last = core::mem::replace(item, last));
    } else if let Some(end) = items.len().checked_sub(1) {
        (0..end).for_each(|index| items[index] = items[index + 1]);
        items[end] = last;
    }
}
