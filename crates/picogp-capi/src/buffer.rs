//! The caller's pointers, checked before they become references.

use core::ptr::NonNull;

use crate::status::*;

/// The addresses that something takes up.
#[derive(Clone, Copy, Default)]
pub struct Region {
    start: usize,
    end: usize,
}

impl Region {
    #[inline(always)]
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// Refuses to write here if any of `others` is here too.
    #[inline(always)]
    pub fn apart_from(self, others: &[Self]) -> Result<(), picogp_status> {
        if others.iter().any(|&other| self.overlaps(other)) { Err(PICOGP_OVERLAP) } else { Ok(()) }
    }
}

/// An aligned array of the caller's, which is null only if it is empty.
#[derive(Clone, Copy)]
pub struct Buffer<T> {
    start: NonNull<T>,
    len: usize,
}

impl<T> Buffer<T> {
    #[inline(always)]
    pub fn new(start: *const T, len: usize) -> Result<Self, picogp_status> {
        let start = NonNull::new(start.cast_mut()).or((len == 0).then(NonNull::dangling));
        let start = start.ok_or(PICOGP_NULL)?;
        if !start.is_aligned() {
            return Err(PICOGP_MISALIGNED);
        }
        // Such as a negative count, which C converts silently.
        if len > isize::MAX as usize / size_of::<T>() {
            return Err(PICOGP_COUNT);
        }
        Ok(Self { start, len })
    }

    #[inline(always)]
    pub fn one(item: *const T) -> Result<Self, picogp_status> {
        Self::new(item, 1)
    }

    #[inline(always)]
    pub fn region(&self) -> Region {
        let start = self.start.addr().get();
        Region { start, end: start.wrapping_add(self.len * size_of::<T>()) }
    }

    /// # Safety
    ///
    /// The items exist, and nothing writes them during `'a`.
    #[inline(always)]
    pub unsafe fn read<'a>(self) -> &'a [T] {
        // SAFETY: `new` checked the pointer and the length, and the caller answers for the rest.
        unsafe { core::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }

    /// # Safety
    ///
    /// The items exist, and nothing else uses them during `'a`.
    #[inline(always)]
    pub unsafe fn write<'a>(self) -> &'a mut [T] {
        // SAFETY: as for `read`.
        unsafe { core::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

/// A place for one result. It is written last, so it may share memory with the call's inputs.
pub struct Out<T>(NonNull<T>);

impl<T> Out<T> {
    /// # Safety
    ///
    /// If `place` is aligned and not null, it can be written.
    #[inline(always)]
    pub unsafe fn new(place: *mut T) -> Result<Self, picogp_status> {
        Buffer::one(place).map(|place| Self(place.start))
    }

    #[inline(always)]
    pub fn set(self, value: T) {
        // SAFETY: `new` checked the pointer, and its caller vouched for the place.
        unsafe { self.0.write(value) }
    }
}
