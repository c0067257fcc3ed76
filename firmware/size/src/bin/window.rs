//! An exact window that starts from that model, learns and predicts.

#![no_std]
#![no_main]

use picogp::online::Window;
use picogp::{Error, Prediction};
use size::{finish, on_panic, unknown};

on_panic!(halt);
picogp_macros::include_model!(static MODEL = "rbf.pgp");

fn track(memory: &mut [f32]) -> Result<Prediction<f32>, Error> {
    let mut learner = Window::new(64).start(&*MODEL, memory)?;
    learner.learn(unknown::<[f32; 4]>(), unknown::<f32>())?;
    learner.predict(unknown::<[f32; 4]>())
}

#[cortex_m_rt::entry]
fn main() -> ! {
    finish(track(unknown()))
}
