//! Predicting each observation from all the others, in closed form (Rasmussen and Williams, 5.4.2).

use super::data::{Data, PointList};
use super::stages::{Rows, Solved};
use super::trend::{LeastSquares, UNDETERMINED};
use super::{Centred, Error, Gp, Mean, Prediction, Solver, finite};
use crate::kernel::{Inputs, Point, padded};
use crate::num::{Real, take, total};
use crate::syntax::Expr;

impl<const K: u32> Gp<'_, K> {
    /// What a fit to all the other rows would predict for each row and target, row by row, at the
    /// cost of two fits. A linear mean is refitted without the row; [`Mean::Average`] stays the
    /// average of all. `f32` is refused wherever [`fit_in`](Self::fit_in) would be.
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
        let (gp, data) = (self.solver(Solver::Cholesky), Data::new::<T>(points, targets)?);
        #[cfg(feature = "desktop")]
        if gp.separates(data.outputs) {
            return gp.leave_one_out_separately(&data);
        }
        gp.leave_out(data)
    }

    #[cfg(feature = "alloc")]
    pub(super) fn leave_out<T: Real>(
        self,
        data: Data<impl PointList, impl PointList>,
    ) -> Result<alloc::vec::Vec<Prediction<T>>, Error> {
        let mut memory = self.allocate(&data)?;
        memory.resize(memory.len() + self.leave_one_out_extra(data.rows(), data.inputs), T::ZERO);
        let mut out = alloc::vec![Prediction::default(); data.rows() * data.outputs];
        self.leave_one_out_in(&mut memory, data.points, data.targets, &mut out).map(|()| out)
    }

    /// Predicts each row from all the others with no heap, in
    /// [`leave_one_out_memory_len`](Self::leave_one_out_memory_len) numbers.
    pub fn leave_one_out_in<T: Real>(
        self,
        memory: &mut [T],
        points: impl Inputs,
        targets: impl Inputs,
        out: &mut [Prediction<T>],
    ) -> Result<(), Error> {
        let data = Data::new::<T>(points, targets)?;
        Error::check_length("predictions", data.rows() * data.outputs, out.len())?;
        let wanted = self.leave_one_out_extra(data.rows(), data.inputs);
        let (extra, memory) = memory.split_at_mut(wanted.min(memory.len()));
        let prepared = self.solver(Solver::Cholesky).prepare(memory, &data);
        let mut solved =
            prepared.map_err(|error| error.with_memory_beside(extra.len(), wanted))?.solve()?;
        match solved.judge(&data)? {
            (_, Some(doubt)) => Err(doubt.error),
            (_, None) => solved.leave_out(
                &data,
                (self.mean == Mean::Linear).then_some(self.kernel),
                extra,
                out,
            ),
        }
    }

    /// The numbers of memory that [`leave_one_out_in`](Self::leave_one_out_in) needs.
    pub fn leave_one_out_memory_len(
        self,
        rows: usize,
        inputs: usize,
        targets: usize,
    ) -> Result<usize, Error> {
        let fit = self.solver(Solver::Cholesky).footprint(rows, inputs, targets)?.memory;
        Ok(fit.saturating_add(self.leave_one_out_extra(rows, inputs)))
    }

    fn leave_one_out_extra(self, rows: usize, inputs: usize) -> usize {
        if self.mean == Mean::Linear {
            total(&[rows, rows, LeastSquares::scratch_len(inputs)])
        } else {
            rows
        }
    }
}

impl<T: Real, const K: u32> Solved<'_, T, K> {
    /// `trend_beside` is the kernel, if the prior mean is a plane.
    fn leave_out(
        mut self,
        data: &Data<impl PointList, impl PointList>,
        trend_beside: Option<Expr<'_>>,
        mut extra: &mut [T],
        out: &mut [Prediction<T>],
    ) -> Result<(), Error> {
        let Rows { selection, centred: Centred { noise: merged_noises, values, .. }, noises } =
            self.rows;
        let precisions = take(&mut extra, selection.len);
        self.model.posterior().factor().inverse_diagonal(self.model.simd, precisions, self.work);
        let mut trend = None;
        if trend_beside.is_some() {
            let pulls = take(&mut extra, selection.len);
            let mut plane = LeastSquares::new(&data.points, trend_beside, extra)?;
            self.pulls_on_plane(data, &mut plane, pulls);
            trend = Some((plane, pulls));
        }

        let posterior = self.model.posterior();
        let (stride, jitter) = (padded(selection.len), posterior.summary.jitter);
        let rows = data.points.clone().zip(data.targets.clone()).zip(out.chunks_mut(data.outputs));
        for (row, ((point, targets), out)) in rows.enumerate() {
            let Some(place) = selection.point_of(row) else { continue };
            // First without any reading at this place, then with the others that were merged there.
            let (merged_noise, noise) = (merged_noises[place], noises.at(row));
            let mut variance =
                (T::ONE / precisions[place] - merged_noise - jitter).at_least(T::ZERO);
            let (mut share, mut gain) = (T::ONE, T::ZERO);
            if merged_noise < noise {
                share = merged_noise / noise;
                gain = variance / (merged_noise + variance * (T::ONE - share));
                variance = gain * merged_noise;
            }
            // How far the prediction falls with the plane, for each unit that the row is above it.
            let fall = trend.as_mut().map_or(Some(T::ZERO), |(plane, pulls)| {
                let remains = 1.0 - plane.leverage(&point, data.rows());
                let unexplained =
                    (T::ONE - gain * (T::ONE - share)) * pulls[place] / precisions[place];
                (remains > UNDETERMINED).then(|| unexplained / T::from_f64(remains))
            });

            let checked = |value| finite(value).map_err(|error| error.at(|_| row));
            for (target, (out, prior)) in out.iter_mut().zip(posterior.priors().iter()).enumerate()
            {
                let merged = values[target * stride + place];
                let alone = merged - posterior.weights[target * stride + place] / precisions[place];
                let own = prior.centre(&point, targets.input(target));
                let mean = prior.trend_at(&point)
                    + alone
                    + gain * ((merged - alone) - share * (own - alone));
                *out = Prediction {
                    // Where the other rows leave the plane open, the average has to do.
                    mean: checked(prior.constant + fall.map_or(T::ZERO, |fall| mean - fall * own))?,
                    variance: checked(prior.scale * variance)?,
                    // That of a missing reading is already near the largest number.
                    noise: checked((prior.scale * noise).at_most(T::MAX))?,
                };
            }
        }
        Ok(())
    }

    /// For each point, its entry of (K + noise)⁻¹h, where h is how a row there moves the plane.
    fn pulls_on_plane<X: PointList>(
        &mut self,
        data: &Data<X, impl PointList>,
        plane: &mut LeastSquares<'_>,
        pulls: &mut [T],
    ) {
        let (factor, simd) = (self.model.posterior().factor(), self.model.simd);
        pulls.fill(T::ONE / T::from_count(data.rows()));
        factor.solve(simd, pulls);
        let (points, column) =
            (self.rows.selection.points(&data.points), &mut self.work[..pulls.len()]);
        for input in 0..data.inputs {
            let basis = plane.basis::<X::Item>(input, data.rows());
            column
                .iter_mut()
                .zip(points.clone())
                .for_each(|(to, point)| *to = T::from_f64(basis(&point)[0]));
            factor.solve(simd, column);
            for ((pull, &solved), point) in pulls.iter_mut().zip(&*column).zip(points.clone()) {
                *pull += solved * T::from_f64(basis(&point)[1]);
            }
        }
    }
}
