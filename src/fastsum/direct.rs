//! The direct sum of some points with themselves, which evaluates each pair once for both its uses.

use alloc::vec;

use super::sum::{KernelSum, Terms};
use crate::kernel::{Panel, padded};
use crate::num::{Lanes, Number, Real, Simd, dispatch, for_each_chunk, threads_for, with_scratch};

/// The sources whose panel and sums stay in the first-level cache.
const BLOCK: usize = 128;
/// Blocks are dealt into so many shares, whatever the threads, so that sums have one order.
const SHARES: usize = 8;

/// Its targets are its sources.
pub struct Symmetric<'a>(pub Terms<'a>);

impl KernelSum for Symmetric<'_> {
    fn apply(&self, weights: &[f64], out: &mut [f64]) -> f64 {
        let Terms { simd, program, sources, .. } = self.0;
        let (columns, width) = (weights.len() / padded(sources.len), simd.width::<f64>());
        let mut shares = vec![0.0; SHARES.min(sources.len.div_ceil(BLOCK)) * out.len()];
        let threads = threads_for(program.cost(sources.len, sources.len));
        for_each_chunk(threads, &mut shares, out.len(), |share, sums| {
            with_scratch((1 + columns) * BLOCK * width, |scratch| {
                for start in (share * BLOCK..sources.len).step_by(SHARES * BLOCK) {
                    self.add_block(start, weights, sums, scratch);
                }
            });
        });
        out.fill(0.0);
        for share in shares.chunks(out.len()) {
            out.iter_mut().zip(share).for_each(|(sum, more)| *sum += more);
        }
        out.chunks_mut(padded(sources.len)).for_each(|sums| sums[sources.len..].fill(0.0));
        0.0
    }
}

impl Symmetric<'_> {
    /// Adds the pairs of one block with itself and with the points before it.
    fn add_block(&self, start: usize, weights: &[f64], sums: &mut [f64], scratch: &mut [f64]) {
        let Terms { simd, program, sources, .. } = self.0;
        let (block, width) = (start..sources.len.min(start + BLOCK), simd.width::<f64>());
        let (panel, mirrored) = scratch.split_at_mut(BLOCK * width);
        let (panel, rows) = (&mut panel[..block.len() * width], sources.within(block.clone()));
        mirrored.fill(0.0);
        for first_lane in (0..block.end).step_by(width) {
            program.evaluate(simd, Panel { rows, lanes: sources, first_lane }, panel);
            let columns = self.0.columns(weights, sums).zip(mirrored.chunks_mut(BLOCK * width));
            for ((weights, sums), mirrored) in columns {
                let (of_rows, sums) = (&weights[block.clone()], &mut sums[first_lane..]);
                // The block meets itself both ways round already.
                let of_lanes = if first_lane < start { &weights[first_lane..] } else { &[0.0; 16] };
                add_both(simd, panel, [of_rows, of_lanes], sums, mirrored);
            }
        }
        let columns = self.0.columns(weights, sums).zip(mirrored.chunks(BLOCK * width));
        for ((_, sums), mirrored) in columns {
            for (sum, lanes) in sums[block.clone()].iter_mut().zip(mirrored.chunks(width)) {
                *sum += lanes.iter().sum::<f64>();
            }
        }
    }
}

/// Adds a panel's rows, weighted, to its lanes' `sums`; and its lanes, weighted, to a strip for each row.
fn add_both<T: Real>(
    simd: Simd,
    panel: &[T],
    [of_rows, of_lanes]: [&[T]; 2],
    sums: &mut [T],
    mirrored: &mut [T],
) {
    dispatch!(simd, T, |zero| {
        let (of_lanes, sums) =
            (zero.load(&zero.strips(of_lanes)[0]), &mut zero.strips_mut(sums)[0]);
        let (mut sum, mut other) = (zero.load(sums), zero);
        let rows = zero.strips(panel).iter().zip(of_rows).zip(zero.strips_mut(mirrored));
        for ((values, &weight), mirrored) in rows {
            let values = zero.load(values);
            // Two sums in turn, so that neither waits.
            (sum, other) = (other, sum.plus_product(values, zero.splat(weight)));
            zero.load(mirrored).plus_product(values, of_lanes).store(mirrored);
        }
        (sum + other).store(sums);
    })
}
