//! Asking a model about a point.

use picogp::{Coordinate, Error, Prediction};

use crate::buffer::{Buffer, Out, Region};
use crate::handle::Place;
use crate::model::{Fitted, picogp_model};
use crate::status::*;

/// The posterior of one target at one point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct picogp_prediction {
    /// The expected value.
    pub mean: f32,
    /// The standard deviation of the function itself.
    pub sd: f32,
    /// The standard deviation of a new reading, with its noise.
    pub sd_obs: f32,
}

impl From<Prediction<f32>> for picogp_prediction {
    #[inline(always)]
    fn from(prediction: Prediction<f32>) -> Self {
        Self { mean: prediction.mean, sd: prediction.sd(), sd_obs: prediction.sd_obs() }
    }
}

/// The mean of a model or a grid of one target, in O(n).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_mean(
    model: *const picogp_model,
    point: *const f32,
    inputs: usize,
    mean: *mut f32,
) -> picogp_status {
    // SAFETY: the caller's promise.
    run(|| unsafe { mean_at(model, Buffer::new(point, inputs)?, mean) })
}

/// `picogp_mean`, for inputs such as timestamps whose last digits a float would lose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_mean_f64(
    model: *const picogp_model,
    point: *const f64,
    inputs: usize,
    mean: *mut f32,
) -> picogp_status {
    // SAFETY: the caller's promise.
    run(|| unsafe { mean_at(model, Buffer::new(point, inputs)?, mean) })
}

/// Writes a prediction for each target, in O(n²).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_predict(
    model: *const picogp_model,
    point: *const f32,
    inputs: usize,
    predictions: *mut picogp_prediction,
    targets: usize,
) -> picogp_status {
    // SAFETY: the caller's promise.
    run(|| unsafe {
        predict(model, Buffer::new(point, inputs)?, Buffer::new(predictions, targets)?)
    })
}

/// `picogp_predict`, for inputs such as timestamps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_predict_f64(
    model: *const picogp_model,
    point: *const f64,
    inputs: usize,
    predictions: *mut picogp_prediction,
    targets: usize,
) -> picogp_status {
    // SAFETY: the caller's promise.
    run(|| unsafe {
        predict(model, Buffer::new(point, inputs)?, Buffer::new(predictions, targets)?)
    })
}

/// For a model of one target, writes the derivative of the mean by each input, in O(n). Unless
/// `of_variance` is NULL it gets those of the variance, sd², which takes O(n²).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_gradient(
    model: *const picogp_model,
    point: *const f32,
    inputs: usize,
    of_mean: *mut f32,
    of_variance: *mut f32,
) -> picogp_status {
    // SAFETY: the caller's promise.
    run(|| unsafe { gradient(model, (point, inputs), of_mean, of_variance) })
}

/// `picogp_gradient`, for inputs such as timestamps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_gradient_f64(
    model: *const picogp_model,
    point: *const f64,
    inputs: usize,
    of_mean: *mut f32,
    of_variance: *mut f32,
) -> picogp_status {
    // SAFETY: the caller's promise.
    run(|| unsafe { gradient(model, (point, inputs), of_mean, of_variance) })
}

/// For a classifier, writes the probability of each class and which is likeliest, in O(n).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_classify(
    model: *const picogp_model,
    point: *const f32,
    inputs: usize,
    probabilities: *mut f32,
    classes: usize,
    likeliest: *mut usize,
) -> picogp_status {
    // SAFETY: the caller's promise, and the probabilities are apart from all that is read.
    run(|| unsafe {
        let (model, likeliest) = (Place::new(model)?, Out::new(likeliest)?);
        let (point, out) = (Buffer::new(point, inputs)?, Buffer::new(probabilities, classes)?);
        let slot = model.get()?;
        out.region().apart_from(&[point.region(), model.region, slot.memory])?;
        let Fitted::Classes(classifier) = &slot.value else { return Err(PICOGP_UNSUPPORTED) };
        likeliest.set(classifier.classify(point.read(), out.write())?);
        Ok(())
    })
}

#[inline(always)]
unsafe fn mean_at(
    model: *const picogp_model,
    point: Buffer<impl Coordinate>,
    mean: *mut f32,
) -> Result<(), picogp_status> {
    // SAFETY: the caller's promise.
    let (model, point, mean) = unsafe { (Place::new(model)?, point.read(), Out::new(mean)?) };
    mean.set(match &model.get()?.value {
        Fitted::Grid(grid) => grid.mean(point)?,
        fitted => fitted.model()?.mean(point)?,
    });
    Ok(())
}

#[inline(always)]
unsafe fn predict(
    model: *const picogp_model,
    point: Buffer<impl Coordinate>,
    out: Buffer<picogp_prediction>,
) -> Result<(), picogp_status> {
    // SAFETY: the caller's promise, and `sources` has all that is read.
    unsafe {
        let model = Place::new(model)?;
        let slot = model.get()?;
        let sources = [point.region(), model.region, slot.memory];
        let model = slot.value.model()?;
        fill(out, &sources, |out| model.predict_all(point.read(), out))
    }
}

/// Has `predict` write Rust's predictions into the caller's array, and converts them there.
///
/// # Safety
///
/// The crate's promise holds for `out`, and `predict` reads nothing of the caller's but `sources`.
#[inline(always)]
pub(crate) unsafe fn fill(
    out: Buffer<picogp_prediction>,
    sources: &[Region],
    predict: impl FnOnce(&mut [Prediction<f32>]) -> Result<(), Error>,
) -> Result<(), picogp_status> {
    out.region().apart_from(sources)?;
    // SAFETY: both types are three floats, in whatever order, and nothing else uses the array.
    let out = unsafe { &mut *(core::ptr::from_mut(out.write()) as *mut [Prediction<f32>]) };
    predict(out)?;
    for place in out {
        let converted = picogp_prediction::from(*place);
        // SAFETY: as above; `transmute` checks the sizes.
        *place = unsafe { core::mem::transmute::<picogp_prediction, Prediction<f32>>(converted) };
    }
    Ok(())
}

unsafe fn gradient(
    model: *const picogp_model,
    (point, inputs): (*const impl Coordinate, usize),
    of_mean: *mut f32,
    of_variance: *mut f32,
) -> Result<(), picogp_status> {
    // SAFETY: the caller's promise, and each gradient is apart from all else that is used.
    unsafe {
        let (model, point) = (Place::new(model)?, Buffer::new(point, inputs)?);
        let (slot, of_mean) = (model.get()?, Buffer::new(of_mean, inputs)?);
        let sources = [point.region(), model.region, slot.memory];
        of_mean.region().apart_from(&sources)?;
        if of_variance.is_null() {
            slot.value.model()?.mean_gradient(point.read(), of_mean.write())?;
        } else {
            let of_variance = Buffer::new(of_variance, inputs)?;
            of_variance.region().apart_from(&sources)?;
            of_variance.region().apart_from(&[of_mean.region()])?;
            let (of_mean, of_variance) = (of_mean.write(), of_variance.write());
            slot.value.model()?.predict_gradients(point.read(), of_mean, of_variance)?;
        }
    }
    Ok(())
}
