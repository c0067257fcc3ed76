//! Predicts from a model file in flash. `../tools/bare-metal run --release --example stored`

#![no_std]
#![no_main]

use core::hint::black_box;

use picogp::file::{Aligned, ModelFile};

static MODEL: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/model.pgp")));

fn predict(reading: [f32; 2]) -> Option<f32> {
    let model = ModelFile::<f32>::open(&MODEL.0).ok()?.model();
    Some(model.predict(reading).ok()?.mean)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    board::exit(i32::from(black_box(predict(black_box([0.5, -1.0]))).is_none()))
}
