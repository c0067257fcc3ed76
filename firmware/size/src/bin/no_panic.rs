//! Links only if no prediction or update can panic, for any kernel, solver and learner.

#![no_std]
#![no_main]

use core::hint::black_box;

use picogp::Model;
use picogp::online::{Basis, Learner, Method, Window};
use size::{finish, on_panic, unknown};

on_panic!(fail to link);

fn predict(model: &Model<f32, &[f32]>, point: &[f32]) {
    _ = black_box((model.mean(point), model.predict(point), model.predict_all(point, unknown())));
}

fn update(learner: &mut Learner<f32, &mut [f32], impl Method>, point: &[f64]) {
    _ = black_box((learner.learn(point, unknown::<&[f32]>()), learner.predict(point)));
}

#[cortex_m_rt::entry]
fn main() -> ! {
    finish((
        unknown::<Option<_>>().map(|model| predict(model, unknown())),
        unknown::<Option<&mut Learner<_, _, Window>>>().map(|window| update(window, unknown())),
        unknown::<Option<&mut Learner<_, _, Basis>>>().map(|basis| update(basis, unknown())),
    ))
}
