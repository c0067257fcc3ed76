//! Using a learner.

use picogp::Coordinate;
use picogp::online::{Effect, Gate};

use crate::buffer::{Buffer, Out};
use crate::handle::Place;
use crate::learner::{Either, either, picogp_learner};
use crate::model::picogp_sizes;
use crate::predict::{fill, picogp_prediction};
use crate::status::*;

/// What came of a sample that was not refused.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct picogp_update {
    /// How many `sd_obs` it was above the prediction; of several targets, the furthest.
    pub surprise: f32,
    /// Whether it got through only because so many like it had been refused.
    pub is_lasting_change: bool,
    /// Whether the learner forgot all but its pinned points, to make way for a lasting change.
    pub restarted: bool,
}

/// Learns from one sample, in O(n²). A refused sample changes no prediction. `update` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_learn(
    learner: *mut picogp_learner,
    point: *const f32,
    inputs: usize,
    readings: *const f32,
    targets: usize,
    update: *mut picogp_update,
) -> picogp_status {
    // SAFETY: the caller's promise.
    run(|| unsafe {
        learn(learner, Buffer::new(point, inputs)?, Buffer::new(readings, targets)?, update)
    })
}

/// `picogp_learn`, for inputs such as timestamps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_learn_f64(
    learner: *mut picogp_learner,
    point: *const f64,
    inputs: usize,
    readings: *const f32,
    targets: usize,
    update: *mut picogp_update,
) -> picogp_status {
    // SAFETY: the caller's promise.
    run(|| unsafe {
        learn(learner, Buffer::new(point, inputs)?, Buffer::new(readings, targets)?, update)
    })
}

/// Writes a prediction for each target, in O(n²).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_learner_predict(
    learner: *const picogp_learner,
    point: *const f32,
    inputs: usize,
    predictions: *mut picogp_prediction,
    targets: usize,
) -> picogp_status {
    // SAFETY: the caller's promise.
    run(|| unsafe {
        predict(learner, Buffer::new(point, inputs)?, Buffer::new(predictions, targets)?)
    })
}

/// `picogp_learner_predict`, for inputs such as timestamps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_learner_predict_f64(
    learner: *const picogp_learner,
    point: *const f64,
    inputs: usize,
    predictions: *mut picogp_prediction,
    targets: usize,
) -> picogp_status {
    // SAFETY: the caller's promise.
    run(|| unsafe {
        predict(learner, Buffer::new(point, inputs)?, Buffer::new(predictions, targets)?)
    })
}

/// Gives a learner's sizes, with the points that it holds now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_learner_sizes(
    learner: *const picogp_learner,
    sizes: *mut picogp_sizes,
) -> picogp_status {
    run(|| {
        // SAFETY: the caller's promise.
        let (learner, sizes) = unsafe { (Place::new(learner)?, Out::new(sizes)?) };
        let [points, inputs, targets] =
            either!(&learner.get()?.value, |it| [it.points(), it.inputs(), it.targets()]);
        sizes.set(picogp_sizes { points, inputs, targets });
        Ok(())
    })
}

/// Refuses samples that are over `limit` standard deviations from the prediction, until `patience`
/// have come in a row. They start as 6 and 4. A limit of `INFINITY` refuses none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_learner_set_gate(
    learner: *mut picogp_learner,
    limit: f32,
    patience: u16,
) -> picogp_status {
    run(|| {
        // SAFETY: the caller's promise.
        let mut learner = unsafe { Place::new(learner)? };
        let gate = (limit > 0.0).then_some(Gate { limit, patience }).ok_or(PICOGP_BAD_SETTING)?;
        either!(&mut learner.get_mut()?.value, |learner| learner.set_gate(gate));
        Ok(())
    })
}

/// Keeps a window's point from being evicted or merged into. Points count from the oldest, so
/// at the start they are the model's, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picogp_window_pin(
    learner: *mut picogp_learner,
    index: usize,
) -> picogp_status {
    // SAFETY: the caller's promise.
    run(|| match &mut unsafe { Place::new(learner)? }.get_mut()?.value {
        Either::Window(window) => Ok(window.pin(index)?),
        Either::Basis(_) => Err(PICOGP_UNSUPPORTED),
    })
}

#[inline(always)]
unsafe fn learn(
    learner: *mut picogp_learner,
    point: Buffer<impl Coordinate>,
    readings: Buffer<f32>,
    update: *mut picogp_update,
) -> Result<(), picogp_status> {
    // SAFETY: the caller's promise, and the sample is apart from all that is written.
    unsafe {
        let mut learner = Place::new(learner)?;
        let out = (!update.is_null()).then(|| Out::new(update)).transpose()?;
        for written in [learner.region, learner.get()?.memory] {
            written.apart_from(&[point.region(), readings.region()])?;
        }
        let (point, readings) = (point.read(), readings.read());
        let done = either!(&mut learner.get_mut()?.value, |it| it.learn(point, readings))?;
        if let Some(out) = out {
            let (surprise, is_lasting_change) = (done.surprise, done.is_lasting_change);
            let restarted = done.effect == Effect::Restarted;
            out.set(picogp_update { surprise, is_lasting_change, restarted });
        }
    }
    Ok(())
}

#[inline(always)]
unsafe fn predict(
    learner: *const picogp_learner,
    point: Buffer<impl Coordinate>,
    out: Buffer<picogp_prediction>,
) -> Result<(), picogp_status> {
    // SAFETY: the caller's promise, and `sources` has all that is read.
    unsafe {
        let learner = Place::new(learner)?;
        let slot = learner.get()?;
        let sources = [point.region(), learner.region, slot.memory];
        fill(out, &sources, |out| either!(&slot.value, |it| it.predict_all(point.read(), out)))
    }
}
