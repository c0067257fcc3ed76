//! Parses any kernel, fits and predicts.

#![no_std]
#![no_main]

use picogp::{Error, Gp, Kernel, Prediction};
use size::{finish, on_panic, unknown};

on_panic!(halt);

fn fit(memory: &mut [f32], points: &[[f32; 4]], targets: &[f32]) -> Result<Prediction<f32>, Error> {
    let model = Gp::new(&Kernel::parse(unknown())?).fit_in(memory, points, targets)?;
    model.predict(unknown::<[f32; 4]>())
}

#[cortex_m_rt::entry]
fn main() -> ! {
    finish(fit(unknown(), unknown(), unknown()))
}
