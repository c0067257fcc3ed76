//! Counts a mean from an exported model: in fixed point on a Cortex-M0, and in f32 on a Cortex-M55.

#![no_std]
#![no_main]

mod counter;
#[allow(dead_code, reason = "the other workloads use the rest")]
mod problem;

use board::exit;
use counter::{count, print_row};
use problem::{Data, Family, Input, N, QUERIES, TOLERANCE};

/// In flash, because the C peer takes most of the micro:bit's RAM.
static DATA: Data = include!(concat!(env!("OUT_DIR"), "/data.rs"));

// SAFETY: the sizes match `c/kernels.h`, and only one thread touches the peer's static state.
unsafe extern "C" {
    safe fn peer_plain_fit(family: Family, x: &[Input; N], y: &[f32; N]) -> bool;
    safe fn peer_plain_mean(family: Family, x: &Input) -> f32;
}

#[cortex_m_rt::entry]
fn main() -> ! {
    counter::check();
    assert!(peer_plain_fit(Family::Rbf, &DATA.x, &DATA.y));
    let has_fpu = cfg!(target_abi = "eabihf");
    let (mut ours, mut theirs) = (0, 0);
    for x in &DATA.queries {
        let (found, instructions) = mean(x);
        let (expected, peer) = count(|| peer_plain_mean(Family::Rbf, x));
        assert!((found - expected).abs() <= TOLERANCE, "picogp and hand-written C disagree");
        (ours, theirs) = (ours + instructions, theirs + peer);
    }
    let [ours, theirs] = [ours, theirs].map(|total| total / QUERIES as u32);
    print_row(if has_fpu { "m55-mean" } else { "m0-mean" }, ours, (theirs, "hand-written C"));
    exit(0)
}

#[cfg(target_abi = "eabihf")]
include!(concat!(env!("OUT_DIR"), "/included.rs"));

#[cfg(target_abi = "eabihf")]
fn mean(x: &Input) -> (f32, u32) {
    count(|| MODEL.mean(x).unwrap())
}

/// Firmware with no FPU has integers to begin with, so the conversions are not counted.
#[cfg(not(target_abi = "eabihf"))]
#[inline(never)]
fn mean(x: &Input) -> (f32, u32) {
    use picogp::file::{Aligned, IntegerFile};

    static MODEL: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/rbf.pgp")));
    let file = IntegerFile::open(&MODEL.0).unwrap();
    file.self_test().unwrap();
    let (model, mut point) = (file.model(), [0; problem::D]);
    for ((integer, scale), &input) in point.iter_mut().zip(model.input_scales()).zip(x) {
        *integer = scale.encode(input.into()).unwrap();
    }
    let (mean, instructions) = count(|| model.mean(&point).unwrap());
    (model.target_scales().next().unwrap().decode(mean) as f32, instructions)
}
