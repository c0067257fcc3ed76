//! A Gauss transform: each cell's sources become the moments of a series, which the targets then sum.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::arranged::Arranged;
use super::expansion::Expansion;
use super::lattice::{Design, RUN};
use super::sum::{KernelSum, Offer, Terms};
use crate::kernel::{Points, TILE, padded};
use crate::linalg::sum_of_sizes;
use crate::num::{Lanes, Number, Real, dispatch, for_each_chunk, threads_for, with_scratch};

/// The tiles of targets in one thread's task.
const TASK: usize = 32;

pub struct Transform<'a> {
    terms: Terms<'a>,
    design: Design,
    expansion: Expansion,
    sources: Arranged<'a>,
    targets: Arranged<'a>,
    /// The centre and the tiles of each cell that has sources.
    cells: Vec<(Vec<f64>, Range<usize>)>,
}

impl<'a> Transform<'a> {
    pub fn offer(terms: Terms<'a>, design: Design) -> Offer<'a> {
        Offer { cost: design.cost, prepare: Box::new(move || Box::new(Self::new(terms, design))) }
    }

    fn new(terms: Terms<'a>, design: Design) -> Self {
        let (sources, starts) = design.lattice.sort(terms.sources, TILE);
        let tiles = starts.array_windows().map(|[start, end]| start / TILE..end.div_ceil(TILE));
        let filled = tiles.enumerate().filter(|(_, tiles)| !tiles.is_empty());
        let cells = filled.map(|(cell, tiles)| (design.lattice.centre(cell), tiles)).collect();
        let expansion = Expansion::new(design.lattice.features.len(), design.order);
        let targets = design.lattice.sort(terms.targets, 1).0;
        Self { terms, design, expansion, sources, targets, cells }
    }

    fn add_moments<T: Real>(
        &self,
        cell: usize,
        (points, weights): (Points<'_, T>, &[T]),
        moments: &mut [T],
    ) {
        let Self { terms: Terms { simd, .. }, design, expansion, .. } = self;
        let ((centre, tiles), width) = (&self.cells[cell], simd.width::<T>());
        let strips = tiles.start * TILE / width..tiles.end * TILE / width;
        with_scratch((expansion.table_len() + expansion.terms) * width, |scratch| {
            dispatch!(simd, T, |zero| {
                let (table, lanes) = zero.strips_mut(scratch).split_at_mut(expansion.table_len());
                for first in strips.clone().step_by(RUN) {
                    for strip in first..strips.end.min(first + RUN) {
                        let tile =
                            &points.tile(strip * width / TILE)[design.lattice.features.clone()];
                        let functions =
                            (design.series.sources, zero.load(&zero.strips(weights)[strip]));
                        expansion.tabulate(
                            functions,
                            (tile, strip % (TILE / zero.width())),
                            centre,
                            table,
                        );
                        expansion.add_terms(zero, table, lanes);
                    }
                    for (moment, lanes) in moments.iter_mut().zip(&mut *lanes) {
                        *moment += zero.load(lanes).sum();
                        zero.store(lanes);
                    }
                }
            })
        });
    }

    fn sum_tiles<T: Real>(
        &self,
        points: Points<'_, T>,
        first: usize,
        moments: &[T],
        out: &mut [T],
    ) {
        let Self { terms: Terms { simd, .. }, design, expansion, .. } = self;

        with_scratch(expansion.table_len() * simd.width::<T>(), |table| {
            dispatch!(simd, T, |zero| {
                let (table, functions) =
                    (zero.strips_mut(table), (design.series.targets, zero.constant(design.scale)));
                for (tile, out) in (first..).zip(out.chunks_mut(TILE)) {
                    let tile = &points.tile(tile)[design.lattice.features.clone()];
                    for ((centre, _), moments) in
                        self.cells.iter().zip(moments.chunks(expansion.terms))
                    {
                        if self.cells.len() > 1 && is_beyond(tile, centre, design.reach) {
                            continue;
                        }
                        for (strip, out) in zero.strips_mut(out).iter_mut().enumerate() {
                            expansion.tabulate(functions, (tile, strip), centre, table);
                            (zero.load(out) + expansion.sum(zero, table, moments)).store(out);
                        }
                    }
                }
            })
        });
    }
}

#[inline(always)]
fn is_beyond<T: Real>(tile: &[[T; TILE]], centre: &[f64], reach: f64) -> bool {
    let mut squared = [0.0; TILE];
    for (row, centre) in tile.iter().zip(centre) {
        for (sum, x) in squared.iter_mut().zip(row) {
            *sum += (x.to_f64() - centre) * (x.to_f64() - centre);
        }
    }
    squared.iter().fold(true, |all, &sum| all & (sum > reach * reach))
}

impl KernelSum for Transform<'_> {
    fn apply(&self, weights: &[f64], out: &mut [f64]) -> f64 {
        let (terms, mut mass) = (self.expansion.terms, 0.0f64);
        let threads = threads_for(self.design.cost as usize * 16);
        for (weights, out) in self.terms.columns(weights, out) {
            mass = mass.max(sum_of_sizes(weights));
            let (weights, mut moments) =
                (self.sources.gather(weights), vec![0.0; self.cells.len() * terms]);
            for_each_chunk(threads, &mut moments, terms, |cell, moments| {
                self.add_moments(cell, (self.sources.points(), &weights), moments)
            });
            let mut sums = vec![0.0; padded(self.terms.targets.len)];
            for_each_chunk(threads, &mut sums, TASK * TILE, |task, sums| {
                self.sum_tiles(self.targets.points(), task * TASK, &moments, sums)
            });
            self.targets.scatter(&sums, out);
        }
        mass * self.design.scale * self.design.error
    }
}
