//! An rbf mean and variance from a stored model.

#![no_std]
#![no_main]

use core::hint::black_box;

use size::{finish, on_panic, unknown};

on_panic!(fail to link);
picogp_macros::include_model!(static MODEL = "rbf.pgp");

#[cortex_m_rt::entry]
fn main() -> ! {
    // Hidden, so that nothing is worked out for this model's size alone.
    finish(black_box(&*MODEL).predict(unknown::<[f32; 4]>()))
}
