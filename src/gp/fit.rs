//! Fitting: embed the points, solve for the weights, and judge the result.

use core::f64::consts::TAU;

use super::accuracy::{Doubt, Risk, check_blur};
use super::data::{Noises, PointList, Targets};
use super::posterior::Matrix;
use super::{Error, FixedModel, Gp, Model, Solver, Summary};
use crate::kernel::{Coordinate, Inputs, Panel, PointError, Points, Program};
use crate::linalg::{Factor, dot, factorize, norm, sum_of_sizes};
use crate::num::{Precision, Real, Simd, to_alignment};
use crate::syntax::compile;

/// A model with no memory yet, and any doubt about its accuracy.
type Fitted<T> = (Model<T, ()>, Option<Doubt<T>>);

impl Gp<'_> {
    /// Fits in `memory`, with no heap: an array, which the model then owns, or a `&mut [T]`,
    /// which it borrows. [`capacity`](crate::capacity) or [`footprint`](Self::footprint) gives
    /// the length. Its contents beforehand do not matter.
    ///
    /// An `f32` model is refused unless an error estimate shows that it keeps the
    /// [accuracy promise](Model#accuracy).
    ///
    /// ```
    /// use picogp::{Gp, Kernel, capacity};
    ///
    /// let kernel = Kernel::parse("matern52(l=[1, 2]) + white(v=0.01)")?;
    /// let mut memory = [0.0f32; capacity(3, 2)];
    /// let points = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
    /// let model = Gp::new(&kernel).fit_in(&mut memory[..], &points, &[1.0, 2.0, 3.0])?;
    /// assert!((model.mean([1.0, 0.0])? - 2.0).abs() < 0.05);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn fit_in<T: Real, M: AsMut<[T]> + AsRef<[T]>>(
        self,
        mut memory: M,
        points: impl Inputs,
        targets: &[impl Coordinate],
    ) -> Result<Model<T, M>, Error> {
        let (model, doubt) = self.fit_with_doubt(memory.as_mut(), points.into_iter(), targets)?;
        match doubt {
            Some(doubt) => Err(doubt.error),
            None => Ok(model.with_memory(memory)),
        }
    }

    /// Fits into a [`FixedModel`], whose type says how much memory it has.
    pub fn fit_fixed<T: Real, const LEN: usize>(
        self,
        points: impl Inputs,
        targets: &[impl Coordinate],
    ) -> Result<FixedModel<T, LEN>, Error> {
        self.fit_in([T::ZERO; LEN], points, targets)
    }

    /// Fits in a `Vec` of the right size.
    ///
    /// Where [`fit_in`](Self::fit_in) would refuse an `f32` model on an estimate, this also fits
    /// in `f64`, measures the difference, and refuses only if that is too large.
    #[cfg(feature = "alloc")]
    pub fn fit<T: Real>(
        self,
        points: impl Inputs,
        targets: &[impl Coordinate],
    ) -> Result<Model<T, alloc::vec::Vec<T>>, Error> {
        let points = points.into_iter();
        let mut memory = zeros(self.footprint(points.len(), points.inputs()?)?.memory)?;
        let (model, doubt) = self.fit_with_doubt(&mut memory, points.clone(), targets)?;
        let model = model.with_memory(memory);
        if let Some(doubt) = doubt {
            let exact = self.fit::<f64>(points.clone(), targets)?;
            doubt.settle(&model, &exact, points)?;
        }
        Ok(model)
    }

    fn fit_with_doubt<T: Real>(
        self,
        memory: &mut [T],
        points: impl PointList,
        targets: &[impl Coordinate],
    ) -> Result<Fitted<T>, Error> {
        let (count, inputs) = (points.len(), points.inputs()?);
        Error::check_length("targets", count, targets.len())?;
        let compiled = self.measure::<T>(inputs)?;
        points.check(inputs)?;
        let brief = Targets::<T>::new(targets, self.mean)?;
        let noises = Noises::new(self, count)?;
        if matches!(self.solver, Solver::Cg(cg) if !cg.is_valid()) {
            return Err(Error::CgTolerance);
        }
        let sizes = self.sizes(count, compiled);
        Error::check_room(sizes.memory(self.simd.width::<T>(), 1), memory.len())?;

        let layout = sizes.layout(to_alignment(memory), compiled.shape);
        let (kept, scratch) = memory.split_at_mut(layout.program.end);
        let (tiles, rest) = kept[layout.features.start..].split_at_mut(layout.features.len());
        let (weights, rest) = rest.split_at_mut(layout.weights.len());
        let (solver_data, code) = rest.split_at_mut(layout.solver.len());
        let (centred, scratch) = scratch.split_at_mut(count);
        let (query, work) = scratch.split_at_mut(compiled.shape.features);
        let aligned = to_alignment(work);
        let work = &mut work[aligned..];

        compile(self.kernel, inputs, &|input| points.origin(input), code)?;
        let program = Program { code, shape: compiled.shape };
        let embedded = program.embed_all(points.clone(), tiles, query);
        let blur = program.blur(points.clone(), embedded);
        if T::PRECISION == Precision::F64 || !blur.any.is_finite() {
            check_blur(blur)?;
        }
        centred.iter_mut().zip(targets).for_each(|(to, &target)| *to = brief.centre(target));
        weights.fill(T::ZERO);
        let system = System::new(self.simd, program, embedded, noises, centred, brief)?;

        let mut summary = Summary {
            solver: self.solver,
            prior_mean: brief.prior_mean,
            noise: noises.average,
            jitter: T::ZERO,
            log_likelihood: None,
        };
        let mut residual = T::ZERO;
        let weights = &mut weights[..count];
        match self.solver {
            Solver::Cholesky => {
                let (jitter, likelihood) =
                    system.factor(self.jitter, solver_data, weights, work)?;
                (summary.jitter, summary.log_likelihood) = (jitter, Some(likelihood));
            }
            Solver::Cg(cg) => {
                solver_data.iter_mut().enumerate().for_each(|(i, noise)| *noise = noises.at(i));
                let matrix =
                    Matrix { simd: self.simd, program, points: embedded, noise: solver_data };
                residual = norm(self.simd, matrix.solve(cg, centred, weights, work)?);
            }
        }

        let risk = Risk {
            blur,
            signal: system.largest_variance,
            least_noise: noises.least,
            targets: brief,
            fit_energy: dot(self.simd, centred, weights).abs(),
            residual,
        };
        let model = Model { memory: (), layout, summary, simd: self.simd };
        let doubt =
            risk.assess(model.clone().with_memory(&*kept).posterior(), points, query, work)?;
        Ok((model, doubt))
    }
}

/// A vector of zeros, or an error where the allocator has no room.
#[cfg(feature = "alloc")]
pub(super) fn zeros<T: Real>(len: usize) -> Result<alloc::vec::Vec<T>, Error> {
    bytemuck::try_zeroed_vec(len).map_err(|()| Error::Memory { needed: len, available: 0 })
}

/// (K + noise)·α = y, to be solved by factorising.
struct System<'a, T> {
    simd: Simd,
    program: Program<'a, T>,
    points: Points<'a, T>,
    noises: Noises<'a, T>,
    centred: &'a [T],
    targets: Targets<T>,
    average_variance: T,
    largest_variance: T,
}

impl<'a, T: Real> System<'a, T> {
    fn new(
        simd: Simd,
        program: Program<'a, T>,
        points: Points<'a, T>,
        noises: Noises<'a, T>,
        centred: &'a [T],
        targets: Targets<T>,
    ) -> Result<Self, Error> {
        let (mut average_variance, mut largest_variance) = (T::ZERO, T::ZERO);
        let distinct = if program.is_stationary() { 1 } else { points.len };
        let share = T::ONE / T::from_count(distinct);
        for index in 0..distinct {
            let variance = program.variance(points.features_of(index));
            if !(variance + noises.average).is_finite() {
                return Err(Error::Point { index, cause: PointError::Overflow(T::PRECISION) });
            }
            average_variance += variance * share;
            largest_variance = largest_variance.at_least(variance);
        }
        Ok(Self {
            simd,
            program,
            points,
            noises,
            centred,
            targets,
            average_variance,
            largest_variance,
        })
    }

    /// Factorises with the least jitter that works. Returns it, and the log likelihood.
    fn factor(
        &self,
        may_jitter: bool,
        packed: &mut [T],
        weights: &mut [T],
        scratch: &mut [T],
    ) -> Result<(T, T), Error> {
        let relative_jitters: &[f64] = match T::PRECISION {
            _ if !may_jitter => &[],
            Precision::F32 => &[2e-6, 2e-4],
            Precision::F64 => &[1e-12, 1e-10, 1e-8, 1e-6, 1e-4],
        };
        let mut jitters = relative_jitters.iter().map(|&r| T::from_f64(r) * self.average_variance);
        let mut jitter = T::ZERO;
        loop {
            match self.factor_with(jitter, packed, weights, scratch) {
                Ok(log_likelihood) => return Ok((jitter, log_likelihood)),
                Err(error) => jitter = jitters.next().ok_or(error)?,
            }
        }
    }

    fn factor_with(
        &self,
        jitter: T,
        packed: &mut [T],
        weights: &mut [T],
        scratch: &mut [T],
    ) -> Result<T, Error> {
        let Self { simd, program, points, .. } = *self;
        let (order, width) = (points.len, simd.width::<T>());
        let fill = |first_lane: usize, panel: &mut [T]| {
            program.evaluate(simd, Panel { rows: points, lanes: points, first_lane }, panel);
            for (lane, point) in (first_lane..order).take(width).enumerate() {
                panel[point * width + lane] += self.noises.at(point) + jitter;
            }
        };
        factorize(simd, order, packed, scratch, &fill).map_err(Error::NotPositiveDefinite)?;

        let factor = Factor { packed, order };
        weights.copy_from_slice(self.centred);
        factor.solve_lower(simd, weights);
        let misfit = dot(simd, weights, weights);
        factor.solve_upper(simd, weights);
        if !(misfit.is_finite() && self.can_sum(weights, jitter)) {
            return Err(Error::IllConditioned(T::PRECISION));
        }
        let constant = T::from_count(order) * T::from_f64(TAU).ln();
        Ok((misfit + factor.log_determinant() + constant) * T::from_f64(-0.5))
    }

    /// A matrix can factorise and yet give weights so large that the mean is their rounding.
    /// f64 answers that with jitter. f32 may not, as it has to agree with f64.
    fn can_sum(&self, weights: &[T], jitter: T) -> bool {
        if T::PRECISION == Precision::F32 {
            return true;
        }
        let rounding = T::EPSILON * self.largest_variance * sum_of_sizes(weights);
        let allowed = self.targets.tolerance(self.noises.average, self.largest_variance);
        // Once the answer is not exact anyway, a little more jitter buys many more digits.
        rounding <= if jitter > T::ZERO { allowed * T::from_f64(0.01) } else { allowed }
    }
}
