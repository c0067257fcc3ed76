//! The one interface to kernel sums, and what their methods share.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use crate::kernel::{Points, Program, TILE, padded};
use crate::num::Simd;

/// The most that one operation rounds by, with a little over for errors that compound.
pub const ROUNDING: f64 = 0.505 * f64::EPSILON;

/// Work on one thread counts so many times over, as the direct sum shares its own. This is fixed, so
/// that the number of threads changes no choice, and so no bit.
pub const SERIAL: f64 = 2.5;

/// Σᵢ weightᵢ·k(sourceᵢ, target) at each target, for sources and targets that are fixed.
pub trait KernelSum {
    /// Takes columns of weights and writes as many columns of sums, each padded with zeros to whole
    /// tiles. Returns how far any may be from what [`Model::means`](crate::Model::means) sums to.
    fn apply(&self, weights: &[f64], out: &mut [f64]) -> f64;
}

/// What a method would cost, before any of that is spent.
pub struct Offer<'a> {
    /// In nanoseconds on a nominal core. Only their ratios matter.
    pub cost: f64,
    pub prepare: Box<dyn FnOnce() -> Box<dyn KernelSum + 'a> + 'a>,
}

/// The kernel between each source and each target.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub simd: Simd,
    pub program: Program<'a, f64>,
    pub sources: Points<'a, f64>,
    pub targets: Points<'a, f64>,
}

/// What is asked of a sum.
#[derive(Clone, Copy)]
pub struct Demand {
    pub tolerance: f64,
    /// The largest Σ |weight| of a column.
    pub mass: f64,
}

impl Terms<'_> {
    /// The multiplications of the direct sum that take a nominal nanosecond.
    pub const PER_NANOSECOND: f64 = 60.0;

    pub fn direct_cost(self) -> f64 {
        let pairs = self.sources.len as f64 * padded(self.targets.len) as f64;
        pairs * self.program.cost(1, 1) as f64 / Self::PER_NANOSECOND
    }

    /// The most roundings that a term passes through in the direct sum.
    pub fn direct_depth(self) -> f64 {
        let run = Points::<f64>::RUN;
        (self.sources.len.min(run) + self.sources.len / run + 4 * self.program.shape.steps + 2)
            as f64
    }

    /// Each column of weights, with its column of sums.
    pub fn columns<'c>(
        self,
        weights: &'c [f64],
        out: &'c mut [f64],
    ) -> impl Iterator<Item = (&'c [f64], &'c mut [f64])> {
        weights.chunks(padded(self.sources.len)).zip(out.chunks_mut(padded(self.targets.len)))
    }
}

/// The least and the most of each of these features.
pub fn extent(points: Points<'_, f64>, features: Range<usize>) -> Vec<[f64; 2]> {
    let mut lanes = vec![[[f64::MAX; TILE], [f64::MIN; TILE]]; features.len()];
    for tile in 0..points.len.div_ceil(TILE) {
        let filled = TILE.min(points.len - tile * TILE);
        for (row, [lows, highs]) in points.tile(tile)[features.clone()].iter().zip(&mut lanes) {
            let mut row = *row;
            let first = row[0];
            row[filled..].fill(first);
            for ((x, low), high) in row.into_iter().zip(lows).zip(highs) {
                (*low, *high) =
                    (if x < *low { x } else { *low }, if x > *high { x } else { *high });
            }
        }
    }
    let ends = |[lows, highs]: [[f64; TILE]; 2]| {
        [lows.into_iter().fold(f64::MAX, f64::min), highs.into_iter().fold(f64::MIN, f64::max)]
    };
    lanes.into_iter().map(ends).collect()
}

/// More than rounding may have moved a point within these extents.
pub fn blur(extents: [&[[f64; 2]]; 2]) -> f64 {
    8.0 * f64::EPSILON * length(extents.into_iter().flatten().flatten().copied())
}

pub fn length(sides: impl Iterator<Item = f64>) -> f64 {
    libm::sqrt(sides.map(|side| side * side).sum())
}
