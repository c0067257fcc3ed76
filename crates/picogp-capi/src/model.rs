//! Opening, describing and saving a model.

use core::ffi::c_void;

use picogp::classify::Classifier;
use picogp::file::{Contents, FloatFile};

use crate::buffer::{Buffer, Out};
use crate::error::{Cause, picogp_error, report};
use crate::handle::{Handle, Place};
use crate::status::*;

/// A model, a classifier or a grid, which reads its numbers from the bytes or memory that it was opened on.
#[repr(C)]
pub struct picogp_model {
    aligned: u64,
    opaque: [usize; 46],
}

impl Handle for picogp_model {
    type Value = Fitted;
    const KIND: usize = 0x6d0d_e1a7;
}

/// The lifetime stands for the caller's promise.
type Model = picogp::Model<f32, &'static [f32]>;

mod fitted {
    pub enum Fitted {
        Regression(super::Model),
        Classes(super::Classifier<f32, &'static [f32]>),
        /// Export may choose one to meet a budget. It gives only means.
        Grid(picogp::grid::Grid<f32, &'static [f32]>),
    }
}
pub(crate) use fitted::Fitted;

impl Fitted {
    #[inline(always)]
    pub(crate) fn model(&self) -> Result<&Model, picogp_status> {
        match self {
            Self::Regression(model) => Ok(model),
            Self::Classes(classifier) => Ok(classifier.model()),
            Self::Grid(_) => Err(PICOGP_UNSUPPORTED),
        }
    }
}

/// The sizes of a model or a learner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct picogp_sizes {
    /// The points that it keeps; none for a grid.
    pub points: usize,
    /// The inputs in a point.
    pub inputs: usize,
    /// The targets that it predicts, or a classifier's classes.
    pub targets: usize,
}

/// Checks all of an f32 model file, and opens `model` on it in place. The bytes must be aligned
/// to 8, and whatever follows the file is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_model_open(
    bytes: *const c_void,
    len: usize,
    model: *mut picogp_model,
    error: *mut picogp_error,
) -> picogp_status {
    // SAFETY: the caller's promise. Only the handle is written, and it is apart from the bytes.
    unsafe {
        report(error, || {
            let (bytes, mut model) = (Buffer::new(bytes.cast::<u8>(), len)?, Place::new(model)?);
            model.region.apart_from(&[bytes.region()])?;
            let fitted = match FloatFile::open(bytes.read())? {
                FloatFile::Model(file) => {
                    file.classifier().map_or(Fitted::Regression(file.model()), Fitted::Classes)
                }
                FloatFile::Grid(file) => Fitted::Grid(file.grid()),
            };
            model.open(fitted, bytes.region());
            Ok(())
        })
    }
}

/// Checks a model file, and that this chip gives the answers that `picogp export` stored in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_self_test(
    bytes: *const c_void,
    len: usize,
    error: *mut picogp_error,
) -> picogp_status {
    // SAFETY: the caller's promise.
    unsafe {
        report(error, || {
            let bytes = Buffer::new(bytes.cast::<u8>(), len)?.read();
            match FloatFile::<f32>::open(bytes)? {
                FloatFile::Model(file) => Ok(file.self_test()?),
                FloatFile::Grid(file) => Ok(file.self_test()?),
            }
        })
    }
}

/// Gives a model's sizes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_model_sizes(
    model: *const picogp_model,
    sizes: *mut picogp_sizes,
) -> picogp_status {
    run(|| {
        // SAFETY: the caller's promise.
        let (model, sizes) = unsafe { (Place::new(model)?, Out::new(sizes)?) };
        let [points, inputs, targets] = match &model.get()?.value {
            Fitted::Grid(grid) => [0, grid.inputs(), grid.targets()],
            fitted => fitted.model().map(|it| [it.points(), it.inputs(), it.targets()])?,
        };
        sizes.set(picogp_sizes { points, inputs, targets });
        Ok(())
    })
}

/// Opens `one` as the model of one target alone, for means and gradients. It reads the same
/// bytes or memory as `model`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_model_target(
    model: *const picogp_model,
    target: usize,
    one: *mut picogp_model,
) -> picogp_status {
    run(|| {
        // SAFETY: the caller's promise.
        let (model, mut one) = unsafe { (Place::new(model)?, Place::new(one)?) };
        one.region.apart_from(&[model.region])?;
        let slot = model.get()?;
        // SAFETY: the result borrows only the caller's numbers, which its promise keeps alive.
        let whole: &'static Model = unsafe { &*core::ptr::from_ref(slot.value.model()?) };
        one.open(Fitted::Regression(whole.target(target)?), slot.memory);
        Ok(())
    })
}

/// Writes a model file, with just what prediction needs, into a buffer of `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_model_save(
    model: *const picogp_model,
    buffer: *mut c_void,
    size: usize,
    written: *mut usize,
    error: *mut picogp_error,
) -> picogp_status {
    // SAFETY: the caller's promise, and the buffer is apart from all that is read.
    unsafe {
        report(error, || {
            let (model, buffer) = (Place::new(model)?, Buffer::new(buffer.cast::<u8>(), size)?);
            let (slot, written) = (model.get()?, Out::new(written)?);
            buffer.region().apart_from(&[model.region, slot.memory])?;
            let contents = match &slot.value {
                Fitted::Regression(model) => Contents::new(model),
                Fitted::Classes(classifier) => Contents::classifier(classifier),
                Fitted::Grid(_) => return Err(PICOGP_UNSUPPORTED.into()),
            };
            written.set(contents.write(buffer.write()).map_err(Cause::of_saving)?);
            Ok(())
        })
    }
}
