//! The gradient's pass over all pairs of points.

use super::directions::Slopes;
use super::plan::{RUN_ROWS, Workers};
use super::weights::Weights;
use crate::kernel::{Panel, Points, Program};
use crate::num::{Real, Simd, for_each_chunk, threads_for};

pub struct Pass<'a, T> {
    pub simd: Simd,
    pub program: Program<'a, T>,
    pub points: Points<'a, T>,
    pub slopes: Slopes<'a, T>,
    pub weights: Weights<'a, T>,
    /// The derivative of a point's noise by the noise that all rows share.
    pub noise_share: &'a (dyn Fn(usize) -> T + Sync),
    /// A point, and a further weight on the kernel's variance there.
    pub on_peak: Option<(usize, T)>,
}

impl<T: Real> Pass<'_, T> {
    /// Writes the directions' totals, and returns the derivative by the shared noise.
    pub fn run(&self, workers: Workers, memory: &mut [T], totals: &mut [T]) -> T {
        let (count, width) = (self.points.len, self.simd.width::<T>());
        let threads = threads_for(count.saturating_pow(3) / 3);
        for_each_chunk(threads, memory, workers.each(), |worker, memory| {
            let [panel, tape, sums, by_noise] = workers.divide(memory);
            sums.fill(T::ZERO);
            let own = (worker * width..count).step_by(workers.count * width);
            by_noise[0] =
                own.fold(T::ZERO, |sum, first| sum + self.add_panel(first, panel, tape, sums));
        });

        totals.fill(T::ZERO);
        memory.chunks_mut(workers.each()).fold(T::ZERO, |sum, memory| {
            let [_, _, sums, by_noise] = workers.divide(memory);
            for (total, strip) in totals.iter_mut().zip(sums.chunks(width)) {
                *total = strip.iter().fold(*total, |total, &lane| total + lane);
            }
            sum + by_noise[0]
        })
    }

    /// Adds one panel of pairs to `sums`, and returns its part of the derivative by the noise.
    fn add_panel(&self, first_lane: usize, panel: &mut [T], tape: &mut [T], sums: &mut [T]) -> T {
        let Self { simd, program, points, .. } = *self;
        let (panel, width) = (self.weights.panel(simd, first_lane, panel), simd.width::<T>());
        let mut by_noise = T::ZERO;
        let diagonal = panel.iter_mut().step_by(width + 1).take(width);
        for (point, weight) in (first_lane..points.len).zip(diagonal) {
            by_noise += *weight * (self.noise_share)(point);
            if let Some((_, further)) = self.on_peak.filter(|&(peak, _)| peak == point) {
                *weight += further;
            }
        }
        let (pairs, run) = (Panel { rows: points, lanes: points, first_lane }, RUN_ROWS * width);
        for (start, weights) in (first_lane * width..).step_by(run).zip(panel.chunks(run)) {
            self.slopes.accumulate((simd, program), (pairs, start), weights, tape, sums);
        }
        by_noise
    }
}
