//! Weighted sums of the kernel over many points, at many others.

use core::ops::Range;

use super::evaluate::Sums;
use super::{Panel, Points, Program};
use crate::num::{Real, Simd, WIDEST, for_each_chunk, threads_for};

impl<T: Real> Points<'_, T> {
    /// Long sums are taken in runs of so many terms, which bounds their rounding.
    pub const RUN: usize = 256;
}

impl<T: Real> Program<'_, T> {
    /// The direct sum: `out[j] = Σᵢ weights[i]·k(sourceᵢ, targetⱼ)`.
    pub fn sums_at(
        self,
        simd: Simd,
        (sources, weights): (Points<'_, T>, &[T]),
        targets: Points<'_, T>,
        out: &mut [T],
    ) {
        let width = simd.width::<T>();
        for_each_chunk(
            threads_for(self.cost(sources.len, targets.len)),
            out,
            width,
            |strip, out| {
                let (pairs, mut sums) = (
                    Panel { rows: sources, lanes: targets, first_lane: strip * width },
                    [T::ZERO; WIDEST],
                );
                self.add_sums(simd, pairs, 0..sources.len, weights, &mut sums);
                out.copy_from_slice(&sums[..out.len()]);
            },
        );
    }

    /// Adds `weights[i]`·k(rowᵢ, lane) to each lane's sum, for a `range` of rows that starts a tile.
    pub fn add_sums(
        self,
        simd: Simd,
        pairs: Panel<'_, T>,
        range: Range<usize>,
        weights: &[T],
        sums: &mut Sums<T>,
    ) {
        for start in range.clone().step_by(Points::<T>::RUN) {
            let run = start..range.end.min(start + Points::<T>::RUN);
            let pairs = Panel { rows: pairs.rows.within(run.clone()), ..pairs };
            let more = self.weighted_sums(simd, pairs, &weights[run]);
            sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        }
    }
}
