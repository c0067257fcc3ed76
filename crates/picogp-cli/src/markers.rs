//! Spotting a number that a logger wrote in place of a reading.

/// The ends of the ranges that sensors and their registers report when they fail.
const LIMITS: [f64; 7] = [255.0, 1023.0, 4095.0, 32_767.0, 32_768.0, 65_535.0, 4_294_967_295.0];

/// So many wilder values may lie beyond a marker without hiding it.
const STRAYS: usize = 3;

pub struct Marker {
    pub value: f64,
    pub count: usize,
    /// The least and the greatest of the column's other values.
    pub others: [f64; 2],
}

/// A value at either end of a column, if it is repeated and plainly apart from all the rest.
pub fn find_marker(mut values: Vec<f64>) -> Option<Marker> {
    values.sort_unstable_by(f64::total_cmp);
    let count = |value| values.iter().filter(|&&own| own == value).count();
    let mut levels = values.clone();
    levels.dedup();
    let is_stray = |level: &&f64| count(**level) == 1;
    let low = levels.iter().take(STRAYS).take_while(is_stray).count();
    let high = levels.iter().rev().take(STRAYS).take_while(is_stray).count();
    let mut ends =
        [levels[low..].split_first(), levels[..levels.len() - high].split_last()].into_iter();
    let (&value, rest) =
        ends.find_map(|end| end.filter(|&(&end, rest)| count(end) > 1 && is_apart(end, rest)))?;
    Some(Marker { value, count: count(value), others: [rest[0], rest[rest.len() - 1]] })
}

/// Whether a value stands off from some sorted levels by more than a design would place it.
fn is_apart(value: f64, rest: &[f64]) -> bool {
    let &[least, .., greatest] = rest else { return false };
    let gap = (least - value).max(value - greatest);
    // Without the ends, where a second marker may be.
    let trimmed = if rest.len() < 8 { 0 } else { rest.len().div_ceil(50) };
    let middle = &rest[trimmed..rest.len() - trimmed];
    let range = middle[middle.len() - 1] - middle[0];
    let mut steps: Vec<f64> = middle.array_windows().map(|[low, high]| high - low).collect();
    steps.sort_unstable_by(f64::total_cmp);
    let (usual_step, widest_step) = (steps[steps.len() / 2], steps[steps.len() - 1]);

    let digits = value.abs().to_string().replace('.', "");
    let is_nines = digits.len() > 1 && digits.bytes().all(|digit| digit == b'9');
    if is_nines || LIMITS.contains(&value.abs()) || (value < 0.0 && value.fract() == 0.0) {
        // Among quantities that are never negative, the sign alone says a great deal.
        let least_gap = if value < 0.0 && least >= 0.0 { 0.1 * range } else { range };
        gap > least_gap && gap > 10.0 * usual_step && gap > 3.0 * widest_step
    } else {
        rest.len() >= 5 && gap > 3.0 * (greatest - least) && gap > 20.0 * widest_step
    }
}
