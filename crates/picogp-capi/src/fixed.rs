//! Models in fixed point, which link no float code.

use core::ffi::c_void;

use picogp::file::IntegerFile;
use picogp::fixed::IntegerModel;

use crate::buffer::{Buffer, Out};
use crate::error::{picogp_error, report};
use crate::handle::{Handle, Place};
use crate::status::*;

/// A mean in integer arithmetic, which reads its numbers from the bytes that it was opened on.
#[repr(C)]
pub struct picogp_fixed {
    aligned: u64,
    opaque: [usize; 16],
}

impl Handle for picogp_fixed {
    type Value = IntegerModel<'static>;
    const KIND: usize = 0x7f1c_3d05;
}

/// `picogp_model_open`, for a file from `picogp export --precision fixed`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_fixed_open(
    bytes: *const c_void,
    len: usize,
    model: *mut picogp_fixed,
    error: *mut picogp_error,
) -> picogp_status {
    // SAFETY: the caller's promise. Only the handle is written, and it is apart from the bytes.
    unsafe {
        report(error, || {
            let (bytes, mut model) = (Buffer::new(bytes.cast::<u8>(), len)?, Place::new(model)?);
            model.region.apart_from(&[bytes.region()])?;
            model.open(IntegerFile::open(bytes.read())?.model(), bytes.region());
            Ok(())
        })
    }
}

/// `picogp_self_test`, for such a file. Every bit of each answer must match.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_fixed_self_test(
    bytes: *const c_void,
    len: usize,
    error: *mut picogp_error,
) -> picogp_status {
    // SAFETY: the caller's promise.
    unsafe {
        report(error, || {
            Ok(IntegerFile::open(Buffer::new(bytes.cast::<u8>(), len)?.read())?.self_test()?)
        })
    }
}

/// The mean of one target, or the score of one class, in O(n). The exported header gives the
/// scale of each input and target.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_fixed_mean(
    model: *const picogp_fixed,
    point: *const i32,
    inputs: usize,
    target: usize,
    mean: *mut i32,
) -> picogp_status {
    // SAFETY: the caller's promise.
    run(|| unsafe {
        let (model, point) = (Place::new(model)?, Buffer::new(point, inputs)?.read());
        Out::new(mean)?.set(model.get()?.value.mean_of(target, point)?);
        Ok(())
    })
}
