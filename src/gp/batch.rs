//! Predicting many points at once, one to each SIMD lane.

use alloc::vec::Vec;

use super::data::PointList;
use super::memory::zeros;
use super::posterior::Posterior;
use super::{Error, Model, Prediction, Prior, VarianceMethod};
use crate::kernel::{Inputs, Panel, Points, Program, padded};
use crate::linalg::{Panels, lane_dots, lane_squares, panel_len};
use crate::num::{ALIGNMENT_SLACK, Real, for_each_chunk, threads_for, to_alignment, with_scratch};

impl<T: Real, M: AsRef<[T]>, const K: u32> Model<T, M, K> {
    /// The mean of each target at each point, point by point: faster than one at a time.
    ///
    /// ```
    /// use picogp::{Gp, Kernel};
    ///
    /// let kernel = Kernel::parse("linear(b=100) + white(v=1e-6)")?;
    /// let model = Gp::new(&kernel).fit::<f64>([0, 1, 2], [1, 3, 5])?;
    /// let means = model.means(3..6)?;
    /// assert_eq!(means.iter().map(|mean| mean.round()).collect::<Vec<_>>(), [7.0, 9.0, 11.0]);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn means(&self, points: impl Inputs) -> Result<Vec<T>, Error> {
        let model = self.borrowed().with_all_kernels();
        let (posterior, points) = (model.posterior(), points.into_iter());
        let Posterior { simd, program, weights, outputs, .. } = posterior;
        let embedded = Embedded::new(program, points.clone())?;
        let queries = embedded.points();
        let mut means = zeros(queries.len * outputs)?;
        if outputs == 1 {
            program.sums_at(simd, (posterior.points, weights), queries, &mut means);
        } else {
            posterior.for_panels(queries, false, &mut means, |mean, sum, _| *mean = sum);
        }
        posterior.finish_each(points, &mut means, |prior, point, sum| {
            posterior.finish_mean(prior, point, sum)
        })?;
        Ok(means)
    }

    /// The mean and variance of each target at each point, point by point: faster than one at a time.
    ///
    /// ```
    /// use picogp::{Gp, Kernel};
    ///
    /// let model = Gp::new(&Kernel::parse("rbf() + white(v=0.01)")?).fit::<f64>([0], [1])?;
    /// let near_and_far = model.predictions([0, 9])?;
    /// assert!(near_and_far[0].sd() < 0.1 && near_and_far[1].sd() > 0.99);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn predictions(&self, points: impl Inputs) -> Result<Vec<Prediction<T>>, Error> {
        let points = points.into_iter();
        // Large systems are solved in a layer above this one, which adds a preconditioner.
        #[cfg(feature = "desktop")]
        if let Some(found) = self.preconditioned_predictions(points.clone()) {
            return found;
        }
        if self.summary.method == VarianceMethod::FactorEach {
            let own = |target| {
                self.target(target)?.predictions_by(points.clone(), |posterior, queries, out| {
                    posterior.by_factor(queries, out)
                })
            };
            return Ok(interleave(&(0..self.targets()).map(own).collect::<Result<Vec<_>, _>>()?));
        }
        if self.summary.method.has_factor() {
            return self.predictions_by(points, |posterior, queries, out| {
                posterior.by_factor(queries, out)
            });
        }
        let mut predictions = alloc::vec![Prediction::default(); points.len() * self.targets()];
        for (index, (point, out)) in points.zip(predictions.chunks_mut(self.targets())).enumerate()
        {
            self.predict_all(point, out).map_err(|error| error.at(|_| index))?;
        }
        Ok(predictions)
    }

    /// Finishes predictions that `start` has given Σ αᵢkᵢ and the explained variance.
    pub(crate) fn predictions_by(
        &self,
        points: impl PointList,
        start: impl FnOnce(Posterior<'_, T>, &Embedded<T>, &mut [Prediction<T>]) -> Result<(), Error>,
    ) -> Result<Vec<Prediction<T>>, Error> {
        let model = self.borrowed().with_all_kernels();
        let posterior @ Posterior { program, outputs, .. } = model.posterior();
        let embedded = Embedded::new(program, points.clone())?;
        let queries = embedded.points();
        let mut predictions = alloc::vec![Prediction::default(); queries.len * outputs];
        start(posterior, &embedded, &mut predictions)?;

        let (is_stationary, mut variance) = (program.is_stationary(), T::ZERO);
        for (index, outs) in predictions.chunks_exact_mut(outputs).enumerate() {
            if index == 0 || !is_stationary {
                variance = program.variance(queries.strided(index));
            }
            outs.iter_mut().for_each(|out| out.variance = variance - out.variance);
        }
        posterior.finish_each(points, &mut predictions, |prior, point, out| {
            posterior.finish(prior, point, out.mean, out.variance)
        })?;
        Ok(predictions)
    }

    /// The model with its type made plain, if `T` is `f64`.
    #[cfg(feature = "desktop")]
    pub(crate) fn as_f64(&self) -> Option<Model<f64, &[f64]>> {
        (T::PRECISION == crate::Precision::F64).then(|| Model {
            memory: bytemuck::cast_slice(self.memory.as_ref()),
            layout: self.layout,
            summary: self.summary.to_precision(),
            simd: self.simd,
        })
    }
}

impl<T: Real> Posterior<'_, T> {
    fn by_factor(self, queries: &Embedded<T>, out: &mut [Prediction<T>]) -> Result<(), Error> {
        self.for_panels(queries.points(), true, out, |out, sum, explained| {
            (out.mean, out.variance) = (sum, explained);
        });
        Ok(())
    }

    /// Replaces what `out` has for each point and target by what `finish` makes of it.
    fn finish_each<P: PointList, O: Copy>(
        self,
        points: P,
        out: &mut [O],
        finish: impl Fn(Prior<'_, T>, &P::Item, O) -> Result<O, Error>,
    ) -> Result<(), Error> {
        for (target, prior) in self.priors().iter().enumerate() {
            for (index, point) in points.clone().enumerate() {
                let out = &mut out[index * self.outputs + target];
                *out = finish(prior, &point, *out).map_err(|error| error.at(|_| index))?;
            }
        }
        Ok(())
    }

    /// Gives `keep` the place in `out` of each query and target, its Σ αᵢkᵢ and, if asked to
    /// `explain`, its kᵀ(K + noise)⁻¹k.
    fn for_panels<O: Send>(
        self,
        queries: Points<'_, T>,
        explain: bool,
        out: &mut [O],
        keep: impl Fn(&mut O, T, T) + Sync,
    ) {
        let Self { simd, program, points, outputs, .. } = self;
        let (order, width) = (points.len, simd.width::<T>());
        let stride = panel_len(order, width);
        // Two panels halve the reading of a factor that is too large for the cache.
        let together = if explain && order > 256 { 2 } else { 1 };
        let solving = if explain { queries.len.saturating_mul(order * order / 2) } else { 0 };
        let threads = threads_for(program.cost(order, queries.len).saturating_add(solving));

        // A task's queries share its scratch. Slow ones go in smaller tasks, to share out evenly.
        let per_task = if order >= 1024 { 32 } else { 128 };

        for_each_chunk(threads, out, per_task * outputs, |task, out| {
            with_scratch(together * (stride + outputs * width), |scratch| {
                let (panels, sums) = scratch.split_at_mut(together * stride);
                for (group, out) in out.chunks_mut(together * width * outputs).enumerate() {
                    let numbers = &mut panels[..out.len().div_ceil(width * outputs) * stride];
                    let mut all_sums = sums.chunks_exact_mut(width);
                    for (p, panel) in numbers.chunks_mut(stride).enumerate() {
                        let first_lane = task * per_task + (group * together + p) * width;
                        program.evaluate(
                            simd,
                            Panel { rows: points, lanes: queries, first_lane },
                            panel,
                        );
                        for (weights, sums) in self.weights.chunks(padded(order)).zip(&mut all_sums)
                        {
                            sums.fill(T::ZERO);
                            let runs = panel.chunks(Points::<T>::RUN * width);
                            for (run, weights) in
                                runs.zip(weights[..order].chunks(Points::<T>::RUN))
                            {
                                let more = lane_dots(simd, run, weights);
                                sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
                            }
                        }
                    }
                    if explain {
                        Panels { numbers, stride }.solve_lower(simd, self.factor(), 0..order);
                    }
                    let results = numbers.chunks(stride).zip(sums.chunks(outputs * width));
                    for ((panel, sums), out) in results.zip(out.chunks_mut(width * outputs)) {
                        let explained =
                            lane_squares(simd, &panel[..if explain { order * width } else { 0 }]);
                        for (lane, out) in out.chunks_exact_mut(outputs).enumerate() {
                            for (target, out) in out.iter_mut().enumerate() {
                                keep(out, sums[target * width + lane], explained[lane]);
                            }
                        }
                    }
                }
            });
        });
    }
}

/// Lists of equal length as one: all their first items, then all their second, and so on.
pub fn interleave<I: Copy>(lists: &[Vec<I>]) -> Vec<I> {
    let len = lists.first().map_or(0, Vec::len);
    (0..len).flat_map(|index| lists.iter().map(move |list| list[index])).collect()
}

/// Checked points, with their features on the heap.
pub struct Embedded<T> {
    memory: Vec<T>,
    start: usize,
    features: usize,
    len: usize,
}

impl<T: Real> Embedded<T> {
    pub fn new(program: Program<'_, T>, points: impl PointList) -> Result<Self, Error> {
        points.check_for(program)?;
        let (features, len) = (program.shape.features, points.len());
        let tiles_len = padded(len).saturating_mul(features);
        let mut memory = zeros(tiles_len.saturating_add(features + ALIGNMENT_SLACK))?;
        let start = to_alignment(&memory);
        let (tiles, one) = memory[start..].split_at_mut(tiles_len);
        program.embed_all(points, tiles, one);
        Ok(Self { memory, start, features, len })
    }

    pub fn points(&self) -> Points<'_, T> {
        self.points_as()
    }

    /// `U` is `T` by another name.
    pub fn points_as<U: Real>(&self) -> Points<'_, U> {
        Points::new(bytemuck::cast_slice(&self.memory[self.start..]), self.features, self.len)
    }
}
