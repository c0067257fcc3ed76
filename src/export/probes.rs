//! Places to check a model at.

use alloc::vec::Vec;

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The least and the largest value in each of so many columns.
pub fn ranges(rows: &[f64], columns: usize) -> Vec<[f64; 2]> {
    let extend = |[low, high]: [f64; 2], &value: &f64| [low.min(value), high.max(value)];
    let range =
        |column| rows.iter().skip(column).step_by(columns).fold([f64::MAX, f64::MIN], extend);
    (0..columns).map(range).collect()
}

/// The box of the accuracy promise: that around the training points, widened by a tenth.
pub fn widened_box(rows: &[f64], inputs: usize) -> Vec<[f64; 2]> {
    let widen = |[low, high]: [f64; 2]| [low - 0.1 * (high - low), high + 0.1 * (high - low)];
    ranges(rows, inputs).into_iter().map(widen).collect()
}

/// So many points in that box, row after row. In turn they are a training point, on the line through
/// two, near one at any scale, anywhere, and at a corner. An input that `is_whole` keeps a training value.
pub fn probes(
    rows: &[f64],
    bounds: &[[f64; 2]],
    is_whole: &[bool],
    count: usize,
    seed: u64,
) -> Vec<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut unit = || f64::from(random.next_u32()) / 4_294_967_296.0;
    let (inputs, mut probes) = (bounds.len(), Vec::with_capacity(count * bounds.len()));
    for index in 0..count {
        let mut some_row = || &rows[(unit() * (rows.len() / inputs) as f64) as usize * inputs..];
        let (from, to) = (some_row(), some_row());
        let (along, nearness) = (1.5 * unit() - 0.25, libm::exp2(-14.0 * unit()));
        probes.extend(bounds.iter().zip(from).zip(to).zip(is_whole).map(
            |(((&[low, high], &from), &to), &is_whole)| {
                let value = match index % 8 {
                    _ if is_whole => from,
                    0 | 4 => from,
                    1 => from + along * (to - from),
                    2 | 5 => from + nearness * (unit() - 0.5) * (high - low),
                    3 | 6 => low + unit() * (high - low),
                    _ if unit() < 0.5 => low,
                    _ => high,
                };
                value.max(low).min(high)
            },
        ));
    }
    probes
}
