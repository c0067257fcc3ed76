//! The codes that calls return.

use core::ffi::{CStr, c_char};

use picogp::file::FileError;
use picogp::grid::GridError;
use picogp::{Error, PointError};

/// What came of a call. Anything but `PICOGP_OK` is a refusal, and leaves no answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
#[must_use]
pub enum picogp_status {
    /// It worked.
    PICOGP_OK = 0,
    /// A pointer is null.
    PICOGP_NULL = 1,
    /// A pointer is not aligned for its type, or a file's bytes are not aligned to 8.
    PICOGP_MISALIGNED = 2,
    /// A handle was never opened, or is a copy, or a failed call has closed it.
    PICOGP_NOT_OPEN = 3,
    /// A buffer that the call writes overlaps another.
    PICOGP_OVERLAP = 4,
    /// A count of inputs, targets, classes or rows is wrong, or an index is past the end.
    PICOGP_COUNT = 5,
    /// The memory or buffer is too short, or the call needs more than 4 KB of scratch.
    PICOGP_TOO_SHORT = 6,
    /// The bytes are not a whole, sound file of the kind that the call takes.
    PICOGP_BAD_FILE = 7,
    /// The model file is in another precision.
    PICOGP_PRECISION = 8,
    /// The kernel's text is wrong, or does not suit the data.
    PICOGP_BAD_KERNEL = 9,
    /// A setting is out of range.
    PICOGP_BAD_SETTING = 10,
    /// An input or a target is NaN, infinite or too large.
    PICOGP_NOT_FINITE = 11,
    /// This kind of model or learner cannot do that.
    PICOGP_UNSUPPORTED = 12,
    /// The linear system cannot be solved; add noise.
    PICOGP_SINGULAR = 13,
    /// A float cannot hold the result accurately.
    PICOGP_INACCURATE = 14,
    /// A learner took the sample for a glitch.
    PICOGP_IMPLAUSIBLE = 15,
    /// A window is full, and all its points are pinned.
    PICOGP_ALL_PINNED = 16,
    /// A model's answers here differ from those that it was exported with.
    PICOGP_SELF_TEST = 17,
    /// The point is outside the box that a grid covers.
    PICOGP_OUTSIDE = 18,
}

pub use picogp_status::*;

/// What a status means, as static text. `picogp_error_message` tells more.
#[unsafe(no_mangle)]
pub extern "C" fn picogp_status_text(status: i32) -> *const c_char {
    text(status).as_ptr()
}

pub(crate) fn text(status: i32) -> &'static CStr {
    const TEXTS: [&CStr; PICOGP_OUTSIDE as usize + 1] = [
        c"no error",
        c"a pointer is null",
        c"a pointer is misaligned; a file's bytes must be aligned to 8",
        c"the handle is not open, or is a copy",
        c"two buffers overlap",
        c"a count or an index is wrong",
        c"the memory or buffer is too short",
        c"the file is damaged, cut short or of another kind",
        c"the model file is in another precision; export it in the one that this call takes",
        c"the kernel's text is wrong, or does not suit the data",
        c"a setting is out of range",
        c"an input or a target is NaN, infinite or too large",
        c"this kind of model or learner cannot do that",
        c"the linear system cannot be solved; add noise",
        c"a float cannot hold the result accurately",
        c"the sample was taken for a glitch",
        c"the window is full of pinned points",
        c"the model failed its self-test",
        c"the point is outside the grid's box",
    ];
    TEXTS.get(status as usize).copied().unwrap_or(c"unknown status")
}

/// The status of a call's work.
#[inline(always)]
pub(crate) fn run(work: impl FnOnce() -> Result<(), picogp_status>) -> picogp_status {
    work().err().unwrap_or(PICOGP_OK)
}

impl From<Error> for picogp_status {
    fn from(error: Error) -> Self {
        match error {
            Error::Kernel(_) => PICOGP_BAD_KERNEL,
            Error::NoPoints
            | Error::InputCount(_)
            | Error::Point { cause: PointError::Dimension { .. }, .. }
            | Error::Length { .. }
            | Error::SeveralTargets(_)
            | Error::Index { .. } => PICOGP_COUNT,
            Error::Point { .. } | Error::Target(_) => PICOGP_NOT_FINITE,
            Error::Noise(_) | Error::Mean | Error::Forgetting => PICOGP_BAD_SETTING,
            Error::Memory { .. } => PICOGP_TOO_SHORT,
            Error::NotPositiveDefinite(_) | Error::NotConverged(_) => PICOGP_SINGULAR,
            Error::IllConditioned(_) | Error::InputRange(_) | Error::TargetRange(_) => {
                PICOGP_INACCURATE
            }
            Error::Implausible { .. } => PICOGP_IMPLAUSIBLE,
            Error::SelfTest { .. } => PICOGP_SELF_TEST,
            Error::AllPinned => PICOGP_ALL_PINNED,
            _ => PICOGP_UNSUPPORTED,
        }
    }
}

impl From<GridError> for picogp_status {
    fn from(error: GridError) -> Self {
        match error {
            GridError::Point(cause) => Error::Point { index: 0, cause }.into(),
            GridError::Outside { .. } => PICOGP_OUTSIDE,
            GridError::Targets(_) => PICOGP_COUNT,
            _ => PICOGP_BAD_FILE,
        }
    }
}

impl From<FileError> for picogp_status {
    fn from(error: FileError) -> Self {
        match error {
            FileError::Misaligned => PICOGP_MISALIGNED,
            FileError::Precision(_) | FileError::FixedPoint => PICOGP_PRECISION,
            FileError::Memory { .. } => PICOGP_TOO_SHORT,
            _ => PICOGP_BAD_FILE,
        }
    }
}
