//! Starting, saving and restoring a learner.

use core::ffi::c_void;

use picogp::file::{FileError, SavedLearner};
use picogp::online::{Basis, Eviction, Learner, Method, Window};

use crate::buffer::{Buffer, Out};
use crate::error::{Cause, picogp_error, report};
use crate::handle::{Handle, Place};
use crate::model::{Fitted, picogp_model};
use crate::status::*;

/// A window or a basis, which goes on learning in the memory that it was opened on.
#[repr(C)]
pub struct picogp_learner {
    aligned: u64,
    opaque: [usize; 70],
}

impl Handle for picogp_learner {
    type Value = Either;
    const KIND: usize = 0x1ea2_4e29;
}

mod methods {
    use super::{Basis, Learner, Window};

    /// The lifetime stands for the caller's promise.
    pub enum Either {
        Window(Learner<f32, &'static mut [f32], Window>),
        Basis(Learner<f32, &'static mut [f32], Basis>),
    }
}
pub(crate) use methods::Either;

/// Does the same with a learner of either method.
macro_rules! either {
    ($value:expr, |$learner:ident| $work:expr) => {
        match $value {
            Either::Window($learner) => $work,
            Either::Basis($learner) => $work,
        }
    };
}
pub(crate) use either;

/// A full window gives up its oldest point, but merges samples that are close. The usual choice.
pub const PICOGP_EVICT_BALANCED: u32 = 0;
/// A full window gives up its oldest point, whatever the sample.
pub const PICOGP_EVICT_OLDEST: u32 = 1;
/// A full window gives up the point that the others predict best.
pub const PICOGP_EVICT_LEAST_INFORMATIVE: u32 = 2;

/// Opens `learner` on `memory` as an exact window of up to `points` points. It starts from those of
/// `model`, which it then needs no longer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_window_start(
    model: *const picogp_model,
    points: usize,
    eviction: u32,
    memory: *mut f32,
    floats: usize,
    learner: *mut picogp_learner,
    error: *mut picogp_error,
) -> picogp_status {
    let window = |from: &Fitted, memory| {
        let eviction = match eviction {
            PICOGP_EVICT_BALANCED => Eviction::Balanced,
            PICOGP_EVICT_OLDEST => Eviction::Oldest,
            PICOGP_EVICT_LEAST_INFORMATIVE => Eviction::LeastInformative,
            _ => return Err(PICOGP_BAD_SETTING.into()),
        };
        Ok(Either::Window(Window::new(points).evict(eviction).start(from.model()?, memory)?))
    };
    // SAFETY: the caller's promise.
    unsafe { report(error, || start(model, Buffer::new(memory, floats)?, learner, window)) }
}

/// Opens `learner` on `memory` as a basis of up to `points` of the model's points, which sums up
/// any amount of data. Each sample multiplies the past's weight by `forget`; 1 forgets nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_basis_start(
    model: *const picogp_model,
    points: usize,
    forget: f32,
    memory: *mut f32,
    floats: usize,
    learner: *mut picogp_learner,
    error: *mut picogp_error,
) -> picogp_status {
    let basis = |from: &Fitted, memory| {
        Ok(Either::Basis(Basis::new(points).forget(forget).start(from.model()?, memory)?))
    };
    // SAFETY: the caller's promise.
    unsafe { report(error, || start(model, Buffer::new(memory, floats)?, learner, basis)) }
}

unsafe fn start(
    model: *const picogp_model,
    memory: Buffer<f32>,
    learner: *mut picogp_learner,
    method: impl FnOnce(&Fitted, &'static mut [f32]) -> Result<Either, Cause>,
) -> Result<(), Cause> {
    // SAFETY: the caller's promise.
    let (model, mut learner) = unsafe { (Place::new(model)?, Place::new(learner)?) };
    let from = model.get()?;
    learner.claim(memory.region(), &[model.region, from.memory])?;
    // SAFETY: the caller's promise, and `claim` found the memory apart from all else.
    learner.open(method(&from.value, unsafe { memory.write() })?, memory.region());
    Ok(())
}

/// Writes all that a learner knows, with its settings, into a buffer of `size` bytes. That is never
/// over 352 bytes more than its memory. A window's save also opens as a model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_learner_save(
    learner: *const picogp_learner,
    buffer: *mut c_void,
    size: usize,
    written: *mut usize,
    error: *mut picogp_error,
) -> picogp_status {
    const { assert!(picogp::file::SAVE_OVERHEAD <= 352) };
    // SAFETY: the caller's promise, and the buffer is apart from all that is read.
    unsafe {
        report(error, || {
            let (learner, buffer) = (Place::new(learner)?, Buffer::new(buffer.cast::<u8>(), size)?);
            let (slot, written) = (learner.get()?, Out::new(written)?);
            buffer.region().apart_from(&[learner.region, slot.memory])?;
            let saved = either!(&slot.value, |learner| learner.save(buffer.write()));
            written.set(saved.map_err(Cause::of_saving)?);
            Ok(())
        })
    }
}

/// Checks a save, whose bytes must be aligned to 8, and copies it into `memory`. There `learner`
/// goes on exactly as it would have. A save that was torn at any byte is refused, and changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_learner_restore(
    bytes: *const c_void,
    len: usize,
    memory: *mut f32,
    floats: usize,
    learner: *mut picogp_learner,
    error: *mut picogp_error,
) -> picogp_status {
    // SAFETY: the caller's promise.
    unsafe {
        report(error, || {
            let (bytes, memory) =
                (Buffer::new(bytes.cast::<u8>(), len)?, Buffer::new(memory, floats)?);
            let mut learner = Place::new(learner)?;
            match restore(bytes, memory, &mut learner, Either::Window) {
                Err(Cause::File(FileError::NotALearner)) => {
                    restore(bytes, memory, &mut learner, Either::Basis)
                }
                outcome => outcome,
            }
        })
    }
}

unsafe fn restore<A: Method>(
    bytes: Buffer<u8>,
    memory: Buffer<f32>,
    learner: &mut Place<picogp_learner>,
    wrap: fn(Learner<f32, &'static mut [f32], A>) -> Either,
) -> Result<(), Cause> {
    // SAFETY: the caller's promise.
    let saved = SavedLearner::<f32, A>::open(unsafe { bytes.read() })?;
    learner.claim(memory.region(), &[bytes.region()])?;
    // SAFETY: the caller's promise, and `claim` found the memory apart from all else.
    learner.open(wrap(saved.restore(unsafe { memory.write() })?), memory.region());
    Ok(())
}

/// Checks a save, and gives its revision. Of two saves of one learner, the later has the higher.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_saved_revision(
    bytes: *const c_void,
    len: usize,
    revision: *mut u64,
) -> picogp_status {
    run(|| {
        // SAFETY: the caller's promise.
        let (bytes, out) =
            unsafe { (Buffer::new(bytes.cast::<u8>(), len)?.read(), Out::new(revision)?) };
        out.set(match SavedLearner::<f32, Window>::open(bytes) {
            Err(FileError::NotALearner) => SavedLearner::<f32, Basis>::open(bytes)?.revision(),
            saved => saved?.revision(),
        });
        Ok(())
    })
}
