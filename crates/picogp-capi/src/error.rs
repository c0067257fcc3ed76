//! The details of a refusal. They are kept as values, so only a program that asks for the message
//! links the formatting.

use core::ffi::c_char;
use core::fmt::{self, Write};

use picogp::Error;
use picogp::file::FileError;

use crate::buffer::{Buffer, Region};
use crate::handle::{Handle, Place};
use crate::status::*;

/// The details of a call's outcome. A call that takes one also takes NULL.
#[repr(C)]
pub struct picogp_error {
    opaque: [u64; 10],
}

impl Handle for picogp_error {
    type Value = Cause;
    const KIND: usize = 0x5e77_0a11;
}

mod cause {
    #[derive(Clone, Copy)]
    pub enum Cause {
        Status(super::picogp_status),
        Model(super::Error),
        File(super::FileError),
        /// A save takes so many bytes, which its buffer does not have.
        Buffer(usize),
    }
}
pub(crate) use cause::Cause;

impl Cause {
    fn status(self) -> picogp_status {
        match self {
            Self::Status(status) => status,
            Self::Model(error) => error.into(),
            Self::File(error) => error.into(),
            Self::Buffer(_) => PICOGP_TOO_SHORT,
        }
    }

    pub(crate) fn of_saving(error: FileError) -> Self {
        match error {
            FileError::TooShort { needed, .. } => Self::Buffer(needed as usize),
            other => other.into(),
        }
    }
}

impl From<picogp_status> for Cause {
    fn from(status: picogp_status) -> Self {
        Self::Status(status)
    }
}

impl From<Error> for Cause {
    fn from(error: Error) -> Self {
        Self::Model(error)
    }
}

impl From<FileError> for Cause {
    fn from(error: FileError) -> Self {
        match error {
            // Their own messages give cures that only Rust has.
            FileError::Misaligned | FileError::Precision(_) | FileError::FixedPoint => {
                Self::Status(error.into())
            }
            _ => Self::File(error),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Status(status) => f.write_str(text(status as i32).to_str().unwrap_or_default()),
            Self::Model(error) => error.fmt(f),
            Self::File(error) => error.fmt(f),
            Self::Buffer(needed) => write!(f, "the buffer needs {needed} bytes"),
        }
    }
}

/// Does a call's work, and records its outcome in `error` unless that is null.
///
/// # Safety
///
/// As for [`Place::new`].
#[inline(always)]
pub(crate) unsafe fn report(
    error: *mut picogp_error,
    work: impl FnOnce() -> Result<(), Cause>,
) -> picogp_status {
    // SAFETY: passed on to the caller.
    let place = match unsafe { Place::new(error) } {
        Err(PICOGP_MISALIGNED) => return PICOGP_MISALIGNED,
        place => place,
    };
    let cause = work().err().unwrap_or(Cause::Status(PICOGP_OK));
    if let Ok(mut place) = place {
        place.open(cause, Region::default());
    }
    cause.status()
}

/// # Safety
///
/// As for [`Place::new`].
unsafe fn cause_in(error: *const picogp_error) -> Cause {
    // SAFETY: passed on to the caller.
    unsafe { Place::new(error) }
        .and_then(|place| Ok(place.get()?.value))
        .unwrap_or_else(Cause::from)
}

/// After `PICOGP_TOO_SHORT`, the floats of memory or the bytes of buffer that the call needs.
/// Otherwise 0. To ask for a size, make the call with NULL and a length of 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_error_needed(error: *const picogp_error) -> usize {
    // SAFETY: the caller's promise.
    match unsafe { cause_in(error) } {
        Cause::Model(Error::Memory { needed, .. })
        | Cause::File(FileError::Memory { needed })
        | Cause::Buffer(needed) => needed,
        _ => 0,
    }
}

/// Writes the cause and any cure into `text`, cut to fit `size` bytes with the NUL, and returns
/// `text`. With no room at all, it returns the status's static text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_error_message(
    error: *const picogp_error,
    text: *mut c_char,
    size: usize,
) -> *const c_char {
    // SAFETY: the caller's promise.
    let cause = unsafe { cause_in(error) };
    let (Ok(buffer), 1..) = (Buffer::new(text.cast::<u8>(), size), size) else {
        return picogp_status_text(cause.status() as i32);
    };
    // SAFETY: the caller's promise, and the cause has been copied out.
    let room = unsafe { buffer.write() };
    room.fill(0);
    _ = write!(Cut(&mut room[..size - 1]), "{cause}");
    text
}

/// Takes whole characters until it is full.
struct Cut<'a>(&'a mut [u8]);

impl Write for Cut<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|character| {
            let room = self.0.split_off_mut(..character.len_utf8()).ok_or(fmt::Error)?;
            character.encode_utf8(room);
            Ok(())
        })
    }
}
