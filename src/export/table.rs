//! Fitting a [`Table`] of cubics to a kernel.

use alloc::vec::Vec;
use core::f64::consts::PI;

use crate::fixed::arithmetic::{ONE, Table};

/// A kernel's value at a squared distance, in a table's units.
pub type Profile<'f> = dyn Fn(f64) -> f64 + 'f;

/// How far a squared distance may be off through rounding. A table need be no better than that.
const BLUR: f64 = 2.0;
const MOST_BITS: u32 = 6;
/// The places in each cubic's stretch where its error is measured.
const SAMPLES: u32 = 11;

pub struct Fitted {
    pub cubics: Vec<[i32; 4]>,
    pub bits: u32,
    pub octaves: u32,
}

/// The smallest table that is within `tolerance` of a profile, or failing that the finest.
pub fn fit(profile: &Profile<'_>, tolerance: f64) -> Fitted {
    let (met, missed): (Vec<_>, Vec<_>) =
        (1..=MOST_BITS).map(|bits| fit_with(profile, bits, tolerance)).partition(|fit| fit.1);
    let smallest = met.into_iter().min_by_key(|(table, _)| table.cubics.len());
    let (table, _) =
        smallest.or(missed.into_iter().last()).expect("there is a table for each size");
    table
}

/// Adds octaves until one block serves for all that is left. Also says whether all are in tolerance.
fn fit_with(profile: &Profile<'_>, bits: u32, tolerance: f64) -> (Fitted, bool) {
    let (mut table, mut all_met) = (Fitted { cubics: Vec::new(), bits, octaves: 0 }, true);
    loop {
        let end = libm::exp2(f64::from(32 - table.octaves));
        let (rest, is_met) = fit_block(profile, [0.0, end], bits, tolerance);
        if is_met || table.octaves + bits == 30 {
            table.cubics.extend(rest);
            return (table, all_met && is_met);
        }
        let (top, is_met) = fit_block(profile, [0.5 * end, end], bits, tolerance);
        table.cubics.extend(top);
        (table.octaves, all_met) = (table.octaves + 1, all_met && is_met);
    }
}

/// 2^`bits` cubics side by side, and whether the device's use of them is within tolerance.
fn fit_block(
    profile: &Profile<'_>,
    [start, end]: [f64; 2],
    bits: u32,
    tolerance: f64,
) -> (Vec<[i32; 4]>, bool) {
    let (span, count) = (end - start, f64::from(1 << bits));
    // The device cuts its place in a stretch down to 16 bits, so aim at the middle of that step.
    let lead = (span / count / 65536.0 - 1.0).max(0.0) / 2.0;
    let cubic = |index: u32| {
        interpolate(|place| profile(start + lead + span * (f64::from(index) + place) / count))
    };
    let cubics: Vec<[i32; 4]> = (0..1 << bits).map(cubic).collect();

    let (block, samples) = (Table { cubics: &cubics, bits, octaves: 0 }, SAMPLES << bits);
    let is_met = (0..=samples).all(|sample| {
        let offset = libm::floor((span - 1.0) * f64::from(sample) / f64::from(samples));
        let found = block.at(block.locate(libm::ldexp(offset / span, 32) as u32));
        let exact = profile(start + offset);
        let allowed = tolerance + (profile(start + offset + BLUR) - exact).abs();
        (f64::from(found) / f64::from(ONE) - exact).abs() <= allowed
    });
    (cubics, is_met)
}

/// The cubic that meets a function at the Chebyshev points of 0..1, lowest power first.
fn interpolate(function: impl Fn(f64) -> f64) -> [i32; 4] {
    let nodes = [1.0, 3.0, 5.0, 7.0].map(|odd| 0.5 - 0.5 * libm::cos(odd * PI / 8.0));
    let mut terms = nodes.map(function);
    // Newton's divided differences, and then his form multiplied out.
    for order in 1..4 {
        for i in (order..4).rev() {
            terms[i] = (terms[i] - terms[i - 1]) / (nodes[i] - nodes[i - order]);
        }
    }
    for first in (0..3).rev() {
        for i in first..3 {
            terms[i] -= nodes[first] * terms[i + 1];
        }
    }
    terms.map(|term| libm::round(term * f64::from(ONE)) as i32)
}
