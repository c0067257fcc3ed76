//! Corrects a pressure sensor for temperature. `bench.csv` is a simulated calibration run:
//!
//! ```sh
//! picogp fit bench.csv -o bench.pgp --mean linear --precision f32
//! picogp export bench.pgp -o sensor.pgp
//! ../../tools/bare-metal run --release --example sensor
//! ```

#![no_std]
#![no_main]

use board::{exit, println};
use picogp::Error;

picogp_macros::include_model!(static SENSOR = "examples/sensor.pgp");

/// Further from the calibration than this allows, a reading is not trusted.
const LARGEST_SD: f32 = 0.5;

/// The pressure in kPa, if the calibration covers these conditions.
fn pressure(raw: u16, celsius: f32) -> Result<Option<f32>, Error> {
    let kpa = SENSOR.predict([raw.into(), celsius])?;
    Ok((kpa.sd_obs() <= LARGEST_SD).then_some(kpa.mean))
}

fn run() -> Result<(), Error> {
    // Checks this chip's answers against those that the desktop stored in the file.
    SENSOR.self_test()?;
    // Your ADC and thermometer go here.
    for (raw, celsius) in [(2000, 31.5), (2000, -5.0), (2000, 150.0)] {
        match pressure(raw, celsius)? {
            Some(kpa) => println!("{raw} counts at {celsius} C: {kpa:.1} kPa"),
            None => println!("{raw} counts at {celsius} C: outside the calibration"),
        }
    }
    Ok(())
}

#[cortex_m_rt::entry]
fn main() -> ! {
    if let Err(error) = run() {
        println!("sensor: {error}");
        exit(1)
    }
    exit(0)
}
