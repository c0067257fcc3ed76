//! Rust values in structs that C owns.
//!
//! An open handle starts with a seal made of its kind and its own address. So zeroed memory,
//! a handle of another kind and a copy are all refused, and other garbage all but certainly.

use crate::buffer::{Buffer, Region};
use crate::status::*;

/// A C struct with room for a [`Slot`].
pub trait Handle: Sized {
    /// It is never dropped.
    type Value;
    /// Odd, so that no aligned address cancels it.
    const KIND: usize;
}

#[repr(C)]
pub struct Slot<V> {
    seal: usize,
    /// The caller's bytes or memory that the value borrows.
    pub memory: Region,
    pub value: V,
}

/// An aligned pointer to a handle, which need not be open.
pub struct Place<H: Handle> {
    slot: *mut Slot<H::Value>,
    pub region: Region,
}

impl<H: Handle> Place<H> {
    /// # Safety
    ///
    /// If `handle` is aligned and not null, it points to an `H` that keeps the crate's promise.
    #[inline(always)]
    pub unsafe fn new(handle: *const H) -> Result<Self, picogp_status> {
        const {
            assert!(size_of::<Slot<H::Value>>() <= size_of::<H>(), "the C struct must grow");
            assert!(align_of::<Slot<H::Value>>() <= align_of::<H>());
        }
        Ok(Self { region: Buffer::one(handle)?.region(), slot: handle.cast_mut().cast() })
    }

    #[inline(always)]
    fn seal(&self) -> usize {
        self.slot.addr() ^ H::KIND
    }

    #[inline(always)]
    fn check(&self) -> Result<(), picogp_status> {
        // SAFETY: the handle exists. C may not have initialised it, so the read is volatile: the
        // compiler can assume nothing about what it finds.
        let found = unsafe { self.slot.cast::<usize>().read_volatile() };
        (found == self.seal()).ok_or(PICOGP_NOT_OPEN)
    }

    #[inline(always)]
    pub fn get(&self) -> Result<&Slot<H::Value>, picogp_status> {
        // SAFETY: the seal shows that `open` wrote a slot here.
        self.check().map(|()| unsafe { &*self.slot })
    }

    #[inline(always)]
    pub fn get_mut(&mut self) -> Result<&mut Slot<H::Value>, picogp_status> {
        // SAFETY: as for `get`, and a call has one `Place` for a handle that it changes.
        self.check().map(|()| unsafe { &mut *self.slot })
    }

    pub fn open(&mut self, value: H::Value, memory: Region) {
        // SAFETY: the handle exists, and has a slot's size and alignment.
        unsafe { self.slot.write(Slot { seal: self.seal(), memory, value }) }
    }

    /// Readies `memory` to be overwritten for this handle. If the handle is open on that memory it
    /// is closed, so that a failure cannot leave it predicting from half of a new model.
    pub fn claim(&mut self, memory: Region, sources: &[Region]) -> Result<(), picogp_status> {
        memory.apart_from(&[self.region])?;
        memory.apart_from(sources)?;
        if let Ok(slot) = self.get_mut()
            && slot.memory.overlaps(memory)
        {
            slot.seal = 0;
        }
        Ok(())
    }
}
