//! The learners.

mod basis;
mod saving;
mod survival;
mod time;
mod window;

use picogp::online::{Basis, Effect, Learner, Method, Window};
use picogp::{Gp, Kernel, Mean, Model, Prediction, Real};

use crate::fuzz::mirror::Mirror;
use crate::support::{Random, Rows, kernel};

type Fitted<T> = Model<T, Vec<T>>;
type Learning<T, A> = Learner<T, Vec<T>, A>;

fn window<T: Real>(window: Window, model: &Fitted<impl Real>) -> Learning<T, Window> {
    window.start(model, vec![T::MAX; window.memory_len(model)]).unwrap()
}

fn basis<T: Real>(basis: Basis, model: &Fitted<impl Real>) -> Learning<T, Basis> {
    basis.start(model, vec![T::MAX; basis.memory_len(model)]).unwrap()
}

fn saved<T: Real>(learner: &Learning<T, impl Method>) -> Vec<u8> {
    let mut bytes = vec![0; learner.file_len()];
    learner.save(&mut bytes).unwrap();
    bytes
}

/// A sensor's response, near 2.
fn response(x: f64) -> f64 {
    2.0 + 0.5 * (1.5 * x).sin()
}

const SENSOR_SD: f64 = 0.02;

/// The sensor, calibrated at so many even steps from −2 to 2.
fn calibration(points: u32) -> Fitted<f32> {
    let mut random = Random(1);
    let x: Vec<f64> =
        (0..points).map(|i| 4.0 * f64::from(i) / f64::from(points - 1) - 2.0).collect();
    let y: Vec<f64> = x.iter().map(|&x| response(x) + SENSOR_SD * random.normal()).collect();
    Gp::new(&kernel("0.3 * rbf(l=1)")).noise(SENSOR_SD * SENSOR_SD).fit(&x, &y).unwrap()
}

/// The error in an f32 prediction, as a share of the quarter of `sd_obs` that is promised.
fn share_of_promise(found: Prediction<f32>, exact: Prediction<f64>, noise: f64) -> f64 {
    let errors = [f64::from(found.mean) - exact.mean, f64::from(found.sd()) - exact.sd()];
    errors[0].abs().max(errors[1].abs()) / (0.25 * (exact.variance + noise).sqrt())
}
