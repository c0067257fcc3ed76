//! Parsing a kernel, and fitting it to data.

use core::ffi::c_char;

use picogp::{Coordinate, Error, Gp, Kernel, Mean, Model};

use crate::buffer::{Buffer, Region};
use crate::error::{Cause, picogp_error, report};
use crate::handle::{Handle, Place};
use crate::model::{Fitted, picogp_model};
use crate::status::*;

/// A parsed kernel of up to 64 nodes. It needs its text no longer, and a fitted model needs neither.
#[repr(C)]
pub struct picogp_kernel {
    opaque: [u64; 392],
}

impl Handle for picogp_kernel {
    type Value = Kernel;
    const KIND: usize = 0x4be2_7e13;
}

/// A fit's flag: the prior mean is zero, rather than the targets' average.
pub const PICOGP_ZERO_MEAN: u32 = 1;
/// A fit's flag: the prior mean is the least-squares plane through the targets.
pub const PICOGP_LINEAR_MEAN: u32 = 2;
/// A fit's flag: the kernel sees each input scaled to a mean of 0 and a variance of 1.
pub const PICOGP_STANDARDIZE: u32 = 4;

/// Parses `len` bytes of kernel text, such as `4 * rbf(l=30) + white(v=1e-3)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_kernel_parse(
    text: *const c_char,
    len: usize,
    kernel: *mut picogp_kernel,
    error: *mut picogp_error,
) -> picogp_status {
    // SAFETY: the caller's promise, and the text is done with before the handle is written.
    unsafe {
        report(error, || {
            let (text, mut kernel) = (Buffer::new(text.cast::<u8>(), len)?, Place::new(kernel)?);
            let text = str::from_utf8(text.read()).map_err(|_| PICOGP_BAD_KERNEL)?;
            kernel.open(Kernel::parse(text).map_err(Error::from)?, Region::default());
            Ok(())
        })
    }
}

/// Fits one target, and opens `model` on `memory`, which has room for `floats` floats. `x` has
/// `rows` points of `inputs` each, one after another, and `y` has a target for each. The noise is
/// the kernel's `white` terms. `flags` is 0, or some of the flags joined by `|`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_fit(
    kernel: *const picogp_kernel,
    x: *const f32,
    y: *const f32,
    rows: usize,
    inputs: usize,
    flags: u32,
    memory: *mut f32,
    floats: usize,
    model: *mut picogp_model,
    error: *mut picogp_error,
) -> picogp_status {
    // SAFETY: the caller's promise.
    unsafe { report(error, || fit(kernel, (x, y), [rows, inputs], flags, (memory, floats), model)) }
}

/// `picogp_fit`, for inputs such as timestamps. The model is still in floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_fit_f64(
    kernel: *const picogp_kernel,
    x: *const f64,
    y: *const f32,
    rows: usize,
    inputs: usize,
    flags: u32,
    memory: *mut f32,
    floats: usize,
    model: *mut picogp_model,
    error: *mut picogp_error,
) -> picogp_status {
    // SAFETY: the caller's promise.
    unsafe { report(error, || fit(kernel, (x, y), [rows, inputs], flags, (memory, floats), model)) }
}

unsafe fn fit(
    kernel: *const picogp_kernel,
    (x, y): (*const impl Coordinate, *const f32),
    [rows, inputs]: [usize; 2],
    flags: u32,
    (memory, floats): (*mut f32, usize),
    model: *mut picogp_model,
) -> Result<(), Cause> {
    // SAFETY: the caller's promise.
    let (kernel, mut model) = unsafe { (Place::new(kernel)?, Place::new(model)?) };
    let gp = configure(Gp::new(&kernel.get()?.value), flags)?;
    if inputs == 0 {
        return Err(Error::InputCount(0).into());
    }
    let (x, y) = (Buffer::new(x, rows.saturating_mul(inputs))?, Buffer::new(y, rows)?);
    let memory = Buffer::new(memory, floats)?;
    model.claim(memory.region(), &[x.region(), y.region(), kernel.region])?;

    // SAFETY: the caller's promise, and `claim` found the memory apart from all else.
    let (x, y, numbers) = unsafe { (x.read(), y.read(), memory.write()) };
    let fitted = gp.fit_in(numbers, x.chunks_exact(inputs), y)?;
    // SAFETY: the shared model borrows only the caller's memory, which outlives `fitted`.
    let fitted: &'static Model<f32, &mut [f32]> = unsafe { &*core::ptr::from_ref(&fitted) };
    model.open(Fitted::Regression(fitted.target(0)?), memory.region());
    Ok(())
}

fn configure(gp: Gp<'_>, flags: u32) -> Result<Gp<'_>, picogp_status> {
    let gp = if flags & PICOGP_STANDARDIZE == 0 { gp } else { gp.standardize() };
    match flags & !PICOGP_STANDARDIZE {
        0 => Ok(gp),
        PICOGP_ZERO_MEAN => Ok(gp.mean(Mean::Zero)),
        PICOGP_LINEAR_MEAN => Ok(gp.mean(Mean::Linear)),
        _ => Err(PICOGP_BAD_SETTING),
    }
}
