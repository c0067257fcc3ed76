//! An array that C lends to a call.

const GUARD_LEN: usize = 64;
const GUARD_BYTE: u8 = 0xa5;

/// Items with guard bytes after them, which are checked when it is dropped.
pub struct Lent<T> {
    items: Vec<T>,
    pub len: usize,
    carelessness: u8,
}

impl<T> Lent<T> {
    /// The highest values of `carelessness` make its pointer null or misaligned.
    pub fn new(mut items: Vec<T>, carelessness: u8) -> Self {
        items.reserve_exact(GUARD_LEN);
        // SAFETY: the room was just reserved.
        unsafe { items.spare_capacity_mut().as_mut_ptr().write_bytes(GUARD_BYTE, GUARD_LEN) };
        Self { len: items.len(), items, carelessness }
    }

    pub fn pointer(&mut self) -> *mut T {
        match self.carelessness {
            255 => std::ptr::null_mut(),
            254 if align_of::<T>() > 1 => self.items.as_mut_ptr().wrapping_byte_add(1),
            _ => self.items.as_mut_ptr(),
        }
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }
}

impl<T> Drop for Lent<T> {
    fn drop(&mut self) {
        // SAFETY: `new` wrote at least so many bytes there.
        let guard = unsafe { self.items.as_ptr().add(self.len).cast::<[u8; GUARD_LEN]>().read() };
        assert_eq!(guard, [GUARD_BYTE; GUARD_LEN], "a call wrote past the end of an array");
    }
}
