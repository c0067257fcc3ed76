//! Parses, fits and predicts on the device. `../tools/bare-metal run --release --example fit`

#![no_std]
#![no_main]

use core::hint::black_box;

use picogp::{Error, Gp, Kernel, capacity};

fn calibrate_and_read(text: &str, raw: &[u16], volts: &[f32]) -> Result<f32, Error> {
    let model = Gp::new(&Kernel::parse(text)?).fit_in([0.0f32; capacity(16, 1)], raw, volts)?;
    Ok(model.predict(1000u16)?.mean)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let text = black_box("4 * rbf(l=3000) + white(v=1e-3)");
    let volts = calibrate_and_read(text, black_box(&[0, 2048, 4095]), &[0.02, 1.64, 3.28]);
    board::exit(i32::from(black_box(volts).is_err()))
}
