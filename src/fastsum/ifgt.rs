//! The improved fast Gauss transform (Yang, Duraiswami and Davis, 2005).
//!
//! About a centre, e^−|x−z|² is e^−|x|²·e^−|z|² times the Taylor series of e^(2x·z).

use super::expansion::Family;
use super::lattice::{Cell, Series};

pub const IFGT: Series =
    Series { sources: Family::Damped, targets: Family::Damped, order, roundings };

/// With a source at distance a and a target at b, what is left after degree p − 1 is at most
/// (2ab)^p/p!·e^−(a−b)². That grows with a once p ≥ 2a², and peaks at one b.
fn order(cell: Cell, allowed: f64) -> Option<(usize, f64)> {
    let (a, limit, mut log_factorial) = (cell.radius, libm::log(allowed), 0.0);
    (1..=Series::HIGHEST).find_map(|order| {
        let p = order as f64;
        log_factorial += libm::log(p);
        if p < 2.0 * a * a {
            return None;
        }
        let b = ((a + libm::sqrt(a * a + 2.0 * p)) / 2.0).min(cell.farthest);
        let gap = (b - a).max(0.0);
        let log_error = p * libm::log(2.0 * a * b) - log_factorial - gap * gap;
        (log_error <= limit).then(|| (order, libm::exp(log_error)))
    })
}

/// The terms' sizes sum to at most 1. Each degree takes three roundings on either side.
fn roundings(cell: Cell, order: usize, depth: f64) -> f64 {
    depth + 8.0 * order as f64 + (cell.inputs + 6) as f64 * (3.0 * cell.radius * cell.radius + 1.0)
}
