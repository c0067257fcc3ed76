//! Predicting each observation from all the others, in closed form (Rasmussen and Williams, 5.4.2).

use super::data::{Data, PointList, check_data};
use super::fit::Solved;
use super::{Error, Gp, Prediction, Solver};
use crate::kernel::{Inputs, Point, padded};
use crate::num::Real;

impl Gp<'_> {
    /// What a fit to all the other rows would predict for each row and target, row by row, at the
    /// cost of two fits. The prior mean stays that of all the rows.
    ///
    /// ```
    /// use picogp::{Gp, Kernel};
    ///
    /// let kernel = Kernel::parse("linear(b=10) + white(v=1e-4)")?;
    /// let left_out = Gp::new(&kernel).leave_one_out::<f64>([0, 1, 2, 3], [0, 2, 9, 6])?;
    /// assert!((left_out[2].mean - 4.0).abs() < 1e-3, "the third reading is off the line");
    /// # Ok::<(), picogp::Error>(())
    /// ```
    #[cfg(feature = "alloc")]
    pub fn leave_one_out<T: Real>(
        self,
        points: impl Inputs,
        targets: impl Inputs,
    ) -> Result<alloc::vec::Vec<Prediction<T>>, Error> {
        let (gp, data) = (self.solver(Solver::Cholesky), check_data::<T>(points, targets)?);
        let mut memory = gp.allocate(&data)?;
        memory.resize(memory.len() + data.rows(), T::ZERO);
        let mut out = alloc::vec![Prediction::default(); data.rows() * data.outputs];
        gp.leave_one_out_in(&mut memory, data.points, data.targets, &mut out).map(|()| out)
    }

    /// The same with no heap. `memory` is what a Cholesky fit needs, and a number more for each row.
    pub fn leave_one_out_in<T: Real>(
        self,
        memory: &mut [T],
        points: impl Inputs,
        targets: impl Inputs,
        out: &mut [Prediction<T>],
    ) -> Result<(), Error> {
        let data = check_data::<T>(points, targets)?;
        Error::check_length("predictions", data.rows() * data.outputs, out.len())?;
        let (precisions, memory) = memory.split_at_mut(data.rows().min(memory.len()));
        let solved = self.solver(Solver::Cholesky).solve(memory, &data, |solved| {
            solved.leave_out(&data, precisions, out);
            Ok(())
        });
        solved.map_err(|error| error.with_memory_beside(precisions.len(), data.rows()))
    }
}

impl<T: Real> Solved<'_, T> {
    fn leave_out(
        self,
        data: &Data<impl PointList, impl PointList>,
        precisions: &mut [T],
        out: &mut [Prediction<T>],
    ) {
        let posterior = self.model.posterior();
        posterior.factor().inverse_diagonal(posterior.simd, precisions, self.work);
        let (stride, jitter) = (padded(self.selection.len), posterior.summary.jitter);
        let rows = data.points.clone().zip(data.targets.clone()).zip(out.chunks_mut(data.outputs));
        for (row, ((point, targets), out)) in rows.enumerate() {
            let Some(place) = self.selection.point_of(row) else { continue };
            // First without any reading at this place, then with the others that were merged there.
            let (merged_noise, noise) = (self.centred.noise[place], self.noises.at(row));
            let variance = (T::ONE / precisions[place] - merged_noise - jitter).at_least(T::ZERO);
            let has_others = merged_noise < noise;
            let share = if has_others { merged_noise / noise } else { T::ONE };
            let weight = if has_others {
                variance / (merged_noise + variance * (T::ONE - share))
            } else {
                T::ZERO
            };

            for (target, (out, prior)) in out.iter_mut().zip(posterior.priors().iter()).enumerate()
            {
                let merged = self.centred.values[target * stride + place];
                let alone = merged - posterior.weights[target * stride + place] / precisions[place];
                let own = prior.centre(&point, targets.input(target));
                let mean = alone + weight * ((merged - alone) - share * (own - alone));
                *out = Prediction {
                    mean: prior.constant + (prior.trend_at(&point) + mean),
                    variance: prior.scale
                        * if has_others { weight * merged_noise } else { variance },
                    noise: prior.scale * noise,
                };
            }
        }
    }
}
