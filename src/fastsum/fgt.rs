//! The fast Gauss transform (Greengard and Strain, 1991), by its far-field expansion.
//!
//! About a centre, e^−(z−x)² is Σ xⁿ/n!·hₙ(z), where hₙ is a Hermite function.

use super::expansion::Family;
use super::lattice::{Cell, Series};

pub const FGT: Series =
    Series { sources: Family::Powers, targets: Family::Hermite, order, roundings };

/// For each degree, a bound on the sum of its terms' sizes and the ratio of the next such to it.
/// These follow from |hₙ| ≤ √(2ⁿ·n!) (Indritz, 1961) and Cauchy's inequality, and the ratios fall.
fn sizes(cell: Cell) -> impl Iterator<Item = (f64, f64)> {
    (0..=Series::HIGHEST).scan(1.0, move |size, n| {
        let ratio = cell.radius * libm::sqrt((2 * (n + cell.inputs)) as f64) / (n + 1) as f64;
        Some((core::mem::replace(size, *size * ratio), ratio))
    })
}

fn order(cell: Cell, allowed: f64) -> Option<(usize, f64)> {
    let tails = sizes(cell).map(|(size, ratio)| size / (1.0 - ratio).max(0.0));
    tails.enumerate().skip(1).find(|&(_, tail)| tail <= allowed)
}

/// The recurrence for hₙ may magnify each of its n roundings n times.
fn roundings(cell: Cell, order: usize, depth: f64) -> f64 {
    let of_degree = |n: usize| depth + (4 * n * n + 8 * n + 2 * (cell.inputs + 6)) as f64;
    sizes(cell).take(order).enumerate().map(|(n, (size, _))| size * of_degree(n)).sum()
}
