//! Choosing a Gauss transform's cells and order from its error bound.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::Declined;
use super::arranged::{Arranged, GAP};
use super::expansion::Family;
use super::sum::{Demand, ROUNDING, SERIAL, Terms, blur, extent, length};
use crate::kernel::{Kind, Points, TILE};
use crate::linalg::largest;

/// √ln 2. Features are in units where the kernel is 2^−r², and bounds in those where it is e^−r².
const NATURAL: f64 = 0.832_554_611_157_697_8;
/// Moments are summed in runs of so many strips, which bounds their rounding.
pub const RUN: usize = 64;
const MOST_INPUTS: usize = 32;
const MOST_MOMENTS: f64 = (1 << 22) as f64;

/// What tells one transform from the other.
#[derive(Clone, Copy)]
pub struct Series {
    pub sources: Family,
    pub targets: Family,
    /// The fewest degrees that leave a kernel value within this error, and the error that they leave.
    pub order: fn(Cell, f64) -> Option<(usize, f64)>,
    /// The roundings that a kernel value may be off by at an order, if its terms' sums take so many.
    pub roundings: fn(Cell, usize, f64) -> f64,
}

impl Series {
    pub const HIGHEST: usize = 80;
}

/// How far from a cell's centre its sources and the targets can be.
#[derive(Clone, Copy)]
pub struct Cell {
    pub inputs: usize,
    pub radius: f64,
    pub farthest: f64,
}

/// Equal cells that fill the sources' box.
#[derive(Clone)]
pub struct Lattice {
    pub features: Range<usize>,
    extent: Vec<[f64; 2]>,
    counts: Vec<usize>,
}

pub struct Design {
    pub series: Series,
    pub lattice: Lattice,
    pub order: usize,
    /// Targets further than this from a centre leave its cell out.
    pub reach: f64,
    /// The kernel's variance, and the error in one of its values as a share of that.
    pub scale: f64,
    pub error: f64,
    pub cost: f64,
}

/// The cheapest design, among ever finer lattices, if it costs less than `limit`.
pub fn cheapest(
    terms: Terms<'_>,
    demand: Demand,
    series: Series,
    limit: f64,
) -> Result<Design, Declined> {
    let mut steps = terms.program.steps().filter(|step| step.kind() != Some(Kind::White));
    let step = steps.next().filter(|step| step.kind() == Some(Kind::Rbf) && steps.next().is_none());
    let step = step.ok_or(Declined::NotGaussian)?;
    let (features, scale) = (step.features(), step.scale());
    if !(1..=MOST_INPUTS).contains(&features.len()) {
        return Err(Declined::Inputs);
    }
    let allowed =
        (0.999 * demand.tolerance / (demand.mass * scale).max(f64::MIN_POSITIVE)).min(0.1);
    let (targets, counts) = (extent(terms.targets, features.clone()), vec![1; features.len()]);
    let mut lattice = Lattice { extent: extent(terms.sources, features.clone()), features, counts };
    let (mut best, mut reason) = (None::<Design>, Declined::TooCostly);
    while lattice.cells() <= terms.sources.len.max(TILE * TILE) {
        let limit = best.as_ref().map_or(limit, |best| best.cost);
        if lattice.overhead(terms) > limit {
            break;
        }
        match lattice.design(terms, &targets, series, allowed) {
            Ok(design) if design.cost < limit => best = Some(Design { scale, ..design }),
            Err(Declined::Rounding) => reason = Declined::Rounding,
            Ok(_) => reason = Declined::TooCostly,
            Err(_) => {}
        }
        let widest = largest(lattice.sides()).0;
        lattice.counts[widest] += lattice.counts[widest].div_ceil(3);
    }
    best.ok_or(reason)
}

impl Lattice {
    fn cells(&self) -> usize {
        self.counts.iter().product()
    }

    fn sides(&self) -> impl Iterator<Item = f64> + Clone {
        self.extent
            .iter()
            .zip(&self.counts)
            .map(|([low, high], &count)| (high - low) / count as f64)
    }

    /// The cost of sorting points into cells, and of finding the cells near each target.
    fn overhead(&self, terms: Terms<'_>) -> f64 {
        let [sources, targets] = [terms.sources.len, terms.targets.len].map(|len| len as f64);
        let sorting = if self.cells() > 1 { 6.0 + 3.0 * self.counts.len() as f64 } else { 1.0 };
        SERIAL * sorting * (sources + targets) + self.cells() as f64 * (0.3 * targets + 200.0)
    }

    fn design(
        &self,
        terms: Terms<'_>,
        targets: &[[f64; 2]],
        series: Series,
        allowed: f64,
    ) -> Result<Design, Declined> {
        let (inputs, cells, blur) =
            (self.counts.len(), self.cells() as f64, blur([&self.extent, &[]]));
        let spans = self.extent.iter().zip(targets).zip(self.sides());
        let spans = spans.map(|(([low, high], [first, last]), side)| {
            (last - low).max(high - first) - side / 2.0
        });
        let [radius, farthest] =
            [length(self.sides()) / 2.0, length(spans)].map(|r| 1.000_001 * NATURAL * r + blur);
        let cell = Cell { inputs, radius, farthest };
        if radius * radius > Series::HIGHEST as f64 / 2.0 {
            return Err(Declined::TooCostly);
        }
        let (order, truncation) =
            (series.order)(cell, 0.25 * allowed).ok_or(Declined::TooCostly)?;
        let reach = radius + libm::sqrt(-libm::log(0.25 * allowed));
        let left_out = if cells > 1.0 && farthest > reach { 0.25 * allowed } else { 0.0 };

        let rows = (1..inputs).fold(1.0, |rows, k| rows * (order - 1 + k) as f64 / k as f64);
        let count = rows * (order - 1 + inputs) as f64 / inputs as f64;
        let runs = terms.sources.len / (RUN * terms.simd.width::<f64>());
        let depth =
            (RUN + TILE + runs + order + 2 * inputs + 8) as f64 + rows + cells + 4.0 * radius;
        // The direct sum has the rounding of its kernel values too.
        let roundings =
            (series.roundings)(cell, order, depth) + terms.direct_depth() + (inputs + 8) as f64;
        let error = truncation.max(left_out) + ROUNDING * roundings;
        if count * cells > MOST_MOMENTS || error > allowed {
            return Err(if error > allowed { Declined::Rounding } else { Declined::TooCostly });
        }

        let near = self.sides().zip(&self.counts);
        let near: f64 = near
            .map(|(side, &count)| (count as f64).min(2.0 * reach / NATURAL / side + 1.0))
            .product();
        let per_point = 0.06 * count + 0.1 * inputs as f64 * (rows + order as f64) + 0.6;
        let sources = terms.sources.len as f64 + 2.0 * cells * TILE as f64;
        let visits = SERIAL * sources + near * terms.targets.len.max(TILE) as f64;
        let cost = self.overhead(terms) + per_point * visits;
        Ok(Design {
            series,
            lattice: self.clone(),
            order,
            reach: reach / NATURAL,
            scale: 1.0,
            error,
            cost,
        })
    }

    pub fn centre(&self, mut cell: usize) -> Vec<f64> {
        let axes = self.extent.iter().zip(self.sides()).zip(&self.counts);
        let centre = axes.map(|(([low, _], side), count)| {
            let place = cell % count;
            cell /= count;
            low + (place as f64 + 0.5) * side
        });
        centre.collect()
    }

    /// Points by their nearest cell, with where each cell starts, at a multiple of `unit`, and the last ends.
    pub fn sort<'a>(&self, points: Points<'a, f64>, unit: usize) -> (Arranged<'a>, Vec<usize>) {
        if self.cells() == 1 {
            return (Arranged::AsGiven(points), vec![0, points.len]);
        }
        let (mut cells, mut stride) = (vec![0; points.len], 1);
        for (feature, (side, &count)) in self.sides().zip(&self.counts).enumerate() {
            let ([low, _], shrink) = (self.extent[feature], 1.0 / side);
            for (tile, cells) in cells.chunks_mut(TILE).enumerate() {
                for (cell, x) in
                    cells.iter_mut().zip(points.tile(tile)[self.features.start + feature])
                {
                    *cell += stride * (((x - low) * shrink) as u32 as usize).min(count - 1);
                }
            }
            stride *= count;
        }
        let mut starts = vec![0usize; self.cells() + 1];
        cells.iter().for_each(|&cell| starts[cell + 1] += 1);
        (1..starts.len())
            .for_each(|i| starts[i] = starts[i - 1] + starts[i].next_multiple_of(unit));
        let (mut order, mut next) = (vec![GAP; starts[self.cells()]], starts.clone());
        for (index, cell) in cells.into_iter().enumerate() {
            order[next[cell]] = index;
            next[cell] += 1;
        }
        (Arranged::new(points, order), starts)
    }
}
