//! The learners.

mod basis;
mod saving;
mod survival;
mod time;
mod window;

use picogp::online::{Basis, Effect, Learner, Method, Window};
use picogp::{Gp, Kernel, Mean, Model, Prediction, Real};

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

/// What a window should hold, kept by following its effects, with no cap on merging.
#[derive(Default)]
struct Mirror {
    x: Rows,
    y: Vec<f64>,
    noise: Vec<f64>,
}

impl Mirror {
    fn fit(&self, kernel: &Kernel<512>) -> Fitted<f64> {
        Gp::new(kernel).mean(Mean::Zero).noise(&self.noise).fit(&self.x, &self.y).unwrap()
    }

    fn remove(&mut self, index: usize) -> (Vec<f64>, f64, f64) {
        (self.x.remove(index), self.y.remove(index), self.noise.remove(index))
    }

    fn follow(&mut self, kernel: &Kernel<512>, effect: Effect, mut new: (Vec<f64>, f64, f64)) {
        match effect {
            Effect::Added => {}
            Effect::Replaced(index) => drop(self.remove(index)),
            Effect::Merged(index) => {
                let (model, (x, y, noise)) = (self.fit(kernel), self.remove(index));
                let carried = new.1 + model.mean(&x).unwrap() - model.mean(&new.0).unwrap();
                let merged = 1.0 / (1.0 / noise + 1.0 / new.2);
                new = (x, merged * (y / noise + carried / new.2), merged);
            }
            other => panic!("{other:?}"),
        }
        self.x.push(new.0);
        self.y.push(new.1);
        self.noise.push(new.2);
    }
}

/// The error in an f32 prediction, as a share of the quarter of `sd_obs` that is promised.
fn share_of_promise(found: Prediction<f32>, exact: Prediction<f64>, noise: f64) -> f64 {
    let errors = [f64::from(found.mean) - exact.mean, f64::from(found.sd()) - exact.sd()];
    errors[0].abs().max(errors[1].abs()) / (0.25 * (exact.variance + noise).sqrt())
}
