//! Predicting many points at once, one to each SIMD lane.

use alloc::vec::Vec;

use super::data::PointList;
use super::fit::zeros;
use super::posterior::{Posterior, kernel_sums};
use super::{Error, Model, Prediction, Solver};
use crate::kernel::{Inputs, Panel, Points, Program, padded};
use crate::linalg::{Panels, lane_dots, lane_squares, panel_len};
use crate::num::{Real, for_each_chunk, threads_for, with_scratch};

/// Queries in one thread's task, which share its scratch.
const TASK: usize = 128;

impl<T: Real, M: AsRef<[T]>> Model<T, M> {
    /// The mean at each point, faster than one at a time.
    ///
    /// ```
    /// use picogp::{Gp, Kernel};
    ///
    /// let kernel = Kernel::parse("linear(b=100) + white(v=1e-6)")?;
    /// let model = Gp::new(&kernel).fit::<f64>(&[0, 1, 2], &[1, 3, 5])?;
    /// let means = model.means(3..6)?;
    /// assert_eq!(means.iter().map(|mean| mean.round()).collect::<Vec<_>>(), [7.0, 9.0, 11.0]);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn means(&self, points: impl Inputs) -> Result<Vec<T>, Error> {
        let posterior = self.posterior();
        let Posterior { simd, program, weights, .. } = posterior;
        let queries = Embedded::new(program, points.into_iter())?;
        let mut means = zeros(queries.len)?;
        kernel_sums(simd, program, (posterior.points, weights), queries.points(), &mut means);
        for (index, mean) in means.iter_mut().enumerate() {
            *mean = posterior.finish_mean(index, *mean)?;
        }
        Ok(means)
    }

    /// The mean and variance at each point, faster than one at a time.
    pub fn predictions(&self, points: impl Inputs) -> Result<Vec<Prediction<T>>, Error> {
        let posterior = self.posterior();
        let program = posterior.program;
        let queries = Embedded::new(program, points.into_iter())?;
        let queries = queries.points();
        if let Solver::Cg(_) = self.solver() {
            let mut scratch = zeros(posterior.scratch_len())?;
            let predict = |index| {
                let query: Vec<T> = queries.features_of(index).collect();
                posterior.predict(index, &query, &mut scratch)
            };
            return (0..queries.len).map(predict).collect();
        }

        // Until they are finished, these hold Σ αᵢkᵢ and the explained variance.
        let mut predictions = alloc::vec![Prediction::default(); queries.len];
        let order = self.points();
        let cost = program
            .cost(order, queries.len)
            .saturating_add(queries.len.saturating_mul(order * order / 2));
        for_each_chunk(threads_for(cost), &mut predictions, TASK, |task, out| {
            solve_panels(posterior, queries, task * TASK, out);
        });
        let shared_prior = (program.is_stationary() && queries.len > 0)
            .then(|| program.variance(queries.features_of(0)));
        for (index, prediction) in predictions.iter_mut().enumerate() {
            let prior =
                shared_prior.unwrap_or_else(|| program.variance(queries.features_of(index)));
            *prediction = posterior.finish(index, prediction.mean, prior, prediction.variance)?;
        }
        Ok(predictions)
    }
}

/// Writes Σ αᵢkᵢ and the explained variance of the queries from `first` on.
fn solve_panels<T: Real>(
    posterior: Posterior<'_, T>,
    queries: Points<'_, T>,
    first: usize,
    out: &mut [Prediction<T>],
) {
    let Posterior { simd, program, points, weights, .. } = posterior;
    let (order, width) = (points.len, simd.width::<T>());
    let stride = panel_len(order, width);
    // Two panels halve the reading of a factor that is too large for the cache.
    let together = if order > 256 { 2 } else { 1 };
    with_scratch(together * stride, |scratch| {
        for (group, out) in out.chunks_mut(together * width).enumerate() {
            let numbers = &mut scratch[..out.len().div_ceil(width) * stride];
            for (p, (panel, out)) in
                numbers.chunks_mut(stride).zip(out.chunks_mut(width)).enumerate()
            {
                let first_lane = first + (group * together + p) * width;
                program.evaluate(simd, Panel { rows: points, lanes: queries, first_lane }, panel);
                let sums = lane_dots(simd, panel, &weights[..order]);
                out.iter_mut().zip(sums).for_each(|(out, sum)| out.mean = sum);
            }
            Panels { numbers, stride }.solve_lower(simd, posterior.factor(), 0..order);
            for (panel, out) in numbers.chunks(stride).zip(out.chunks_mut(width)) {
                let sums = lane_squares(simd, &panel[..order * width]);
                out.iter_mut().zip(sums).for_each(|(out, sum)| out.variance = sum);
            }
        }
    });
}

/// Checked points, with their features on the heap.
pub(super) struct Embedded<T> {
    memory: Vec<T>,
    start: usize,
    features: usize,
    pub len: usize,
}

impl<T: Real> Embedded<T> {
    pub fn new(program: Program<'_, T>, points: impl PointList) -> Result<Self, Error> {
        points.check(program.shape.inputs)?;
        let (features, len) = (program.shape.features, points.len());
        let tiles_len = padded(len).saturating_mul(features);
        let mut memory = zeros(tiles_len.saturating_add(features + crate::num::ALIGNMENT_SLACK))?;
        let start = crate::num::to_alignment(&memory);
        let (tiles, one) = memory[start..].split_at_mut(tiles_len);
        program.embed_all(points, tiles, one);
        Ok(Self { memory, start, features, len })
    }

    pub fn points(&self) -> Points<'_, T> {
        Points::new(&self.memory[self.start..], self.features, self.len)
    }
}
