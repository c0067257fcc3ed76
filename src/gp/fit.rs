//! Fitting: embed the points, solve for the weights, and judge the result.

use super::accuracy::{Doubt, Risk, check_blur};
use super::data::{Axes, Data, Noises, PointList};
use super::memory::Sizes;
use super::posterior::Matrix;
use super::prior::{Priors, SCALE};
use super::repeats::{Centred, Groups, Selection};
use super::system::{Signal, Solution, System};
use super::{Error, FixedModel, Gp, Model, Solver, Summary};
use crate::kernel::ALL_KERNELS;
use crate::kernel::{Inputs, Program, padded};
use crate::linalg::{Factor, dot, norm};
use crate::num::{Precision, Real, take, to_alignment};
use crate::syntax::compile;

impl<'a, const K: u32> Gp<'a, K> {
    /// Fits in `memory`, with no heap: an array, which the model then owns, or a `&mut [T]`,
    /// which it borrows. [`capacity`](crate::capacity) or [`footprint`](Self::footprint) gives
    /// the length. Its contents beforehand do not matter.
    ///
    /// `targets` has a number for each point, or an array of them for several targets.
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
    /// let model = Gp::new(&kernel).fit_in(&mut memory[..], points, [1.0, 2.0, 3.0])?;
    /// assert!((model.mean([1.0, 0.0])? - 2.0).abs() < 0.05);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn fit_in<T: Real, M: AsMut<[T]> + AsRef<[T]>>(
        self,
        mut memory: M,
        points: impl Inputs,
        targets: impl Inputs,
    ) -> Result<Model<T, M, K>, Error> {
        let data = Data::new::<T>(points, targets)?;
        let (model, doubt) =
            self.solve(memory.as_mut(), &data, |mut solved| solved.judge(&data))?;
        doubt.map_or(Ok(model.with_memory(memory)), |doubt| Err(doubt.error))
    }

    /// Fits into a [`FixedModel`], whose type says how much memory it has.
    pub fn fit_fixed<T: Real, const LEN: usize>(
        self,
        points: impl Inputs,
        targets: impl Inputs,
    ) -> Result<FixedModel<T, LEN, K>, Error> {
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
        targets: impl Inputs,
    ) -> Result<Model<T, alloc::vec::Vec<T>, K>, Error> {
        self.fit_data(&Data::new::<T>(points, targets)?)
    }

    #[cfg(feature = "alloc")]
    fn fit_data<T: Real>(
        self,
        data: &Data<impl PointList, impl PointList>,
    ) -> Result<Model<T, alloc::vec::Vec<T>, K>, Error> {
        let mut memory = self.allocate(data)?;
        let (model, doubt) = self.solve(&mut memory, data, |mut solved| solved.judge(data))?;
        let model = model.with_memory(memory);
        if let Some(doubt) = doubt {
            doubt.settle(&model, &self.fit_data::<f64>(data)?, &data.points)?;
        }
        Ok(model)
    }

    /// Fits with a solver from outside, which returns the log determinant if it knows it.
    #[cfg(feature = "alloc")]
    pub(crate) fn fit_by(
        self,
        data: &Data<impl PointList, impl PointList>,
        solver: impl FnOnce(&System<'_, f64, K>, &mut Solution<'_, f64>) -> Result<Option<f64>, Error>,
    ) -> Result<Model<f64, alloc::vec::Vec<f64>, K>, Error> {
        let mut memory = self.allocate(data)?;
        let model = self.solve_by(
            &mut memory,
            data,
            |system, to, _| {
                Ok(Outcome { jitter: 0.0, residual: 0.0, log_determinant: solver(system, to)? })
            },
            |solved| Ok(solved.model.with_memory(())),
        )?;
        Ok(model.with_memory(memory))
    }

    /// Checks the settings against the data, fits, and shows `finish` the result.
    #[inline(always)]
    pub(super) fn solve<T: Real, R>(
        self,
        memory: &mut [T],
        data: &Data<impl PointList, impl PointList>,
        finish: impl FnOnce(Solved<'_, T, K>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        self.solve_by(memory, data, |system, to, work| self.run_solver(system, to, work), finish)
    }

    fn solve_by<T: Real, R>(
        self,
        mut memory: &mut [T],
        data: &Data<impl PointList, impl PointList>,
        solver: impl FnOnce(
            &System<'_, T, K>,
            &mut Solution<'_, T>,
            &mut [T],
        ) -> Result<Outcome<T>, Error>,
        finish: impl FnOnce(Solved<'_, T, K>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let (rows, available) = (data.rows(), memory.len());
        let compiled = self.check::<T>(data.inputs)?;
        let noises = Noises::new(self, rows)?;

        let merges = self.merges(noises);
        let reserved = if merges { Groups::memory_len(rows) } else { 0 };
        Error::check_room(reserved, available)?;
        let groups_memory;
        (memory, groups_memory) = memory.split_at_mut(available - reserved);
        let groups = merges.then(|| Groups::of_equal(&data.points, groups_memory));
        let selection =
            groups.as_ref().map_or(Selection::all(rows), |groups| groups.first(groups.len()));
        let sizes = Sizes::new(self, selection.len, data.outputs, compiled);
        Error::check_room(
            sizes.memory(self.simd.width::<T>(), 1).saturating_add(reserved),
            available,
        )?;

        let (records, rest) = memory.split_at_mut(sizes.priors());
        self.mean.write_priors(data, records, rest)?;
        let layout = sizes.layout(to_alignment(rest), compiled.shape);
        let (kept, mut scratch) = memory.split_at_mut(layout.program.end);
        let (records, rest) = kept.split_at_mut(layout.features.start);
        let (records, mut rest) = (&mut records[layout.priors], rest);
        let [tiles, weights, solver_data, code] =
            [layout.features, layout.weights, layout.solver, layout.program]
                .map(|part| take(&mut rest, part.iter().len()));
        let centred = take(&mut scratch, Centred::<T>::memory_len(selection.len, data.outputs));
        let [energies, query] =
            [data.outputs, compiled.shape.features].map(|len| take(&mut scratch, len));
        let skipped = to_alignment(scratch);
        let work = &mut scratch[skipped..];

        let axes = Axes { points: &data.points, standardize: self.standardize };
        compile::<T, K>(self.kernel, data.inputs, &axes, code)?;
        let program = Program::<T, K> { code, shape: &compiled.shape };
        data.points.check_counts(program)?;
        let points = program.embed_all(selection.points(&data.points), tiles, query);
        let blur = program.blur(selection.points(&data.points), points);
        if T::PRECISION == Precision::F64 || !blur.any.is_finite() {
            check_blur(blur)?;
        }
        let signal = Signal::new(program, points)
            .map_err(|error| error.at(|point| selection.row_of(point)))?;
        let priors = Priors::new::<K>(records, data.outputs);
        let centred = Centred::new(data, selection, priors, noises, centred);

        let Centred { values, noise, .. } = centred;
        let system = System { simd: self.simd, program, points, signal, noise, values, priors };
        let mut solution = Solution { packed: solver_data, weights, energies };
        let Outcome { jitter, residual, log_determinant } = solver(&system, &mut solution, work)?;
        let log_likelihood = self.scale_targets(&centred, &solution, log_determinant, records);
        let results = [&*solution.weights, &*records, log_likelihood.as_slice()];
        if !results.iter().all(|numbers| numbers.iter().all(|number| number.is_finite())) {
            return Err(Error::TargetRange(T::PRECISION));
        }

        let summary = Summary {
            solver: self.solver,
            noise: noises.average,
            jitter,
            log_likelihood,
            standardized: self.standardize,
            is_compressed: false,
        };
        let least_noise =
            if merges { noise.iter().copied().fold(T::MAX, T::at_most) } else { noises.least };
        let risk =
            Risk { blur, signal: signal.largest, least_noise, energies: &*energies, residual };
        let model = Model { memory: &*kept, layout, summary, simd: self.simd };
        finish(Solved { model, risk, selection, centred, noises, query, work })
    }

    fn run_solver<T: Real>(
        self,
        system: &System<'_, T, K>,
        to: &mut Solution<'_, T>,
        work: &mut [T],
    ) -> Result<Outcome<T>, Error> {
        let Solver::Cg(cg) = self.solver else {
            let jitter = system.solve(self.jitter, to, work)?;
            let factor = Factor { packed: &*to.packed, order: system.points.len };
            return Ok(Outcome {
                jitter,
                residual: T::ZERO,
                log_determinant: Some(factor.log_determinant()),
            });
        };
        let System { simd, program, points, noise, values, .. } = *system;
        to.packed.copy_from_slice(noise);
        to.weights.fill(T::ZERO);
        let (matrix, stride) = (Matrix { simd, program, points, noise }, padded(points.len));
        let mut residual = T::ZERO;
        for ((b, x), energy) in
            values.chunks(stride).zip(to.weights.chunks_mut(stride)).zip(&mut *to.energies)
        {
            let left = matrix.solve(cg, &b[..points.len], T::MAX, &mut x[..points.len], work)?;
            residual = residual.at_least(norm(simd, left));
            *energy = dot(simd, b, x).abs();
        }
        Ok(Outcome { jitter: T::ZERO, residual, log_determinant: None })
    }

    /// Writes each target's scale into its record. Returns the log likelihood, given a determinant.
    fn scale_targets<T: Real>(
        self,
        centred: &Centred<'_, T>,
        solution: &Solution<'_, T>,
        log_determinant: Option<T>,
        records: &mut [T],
    ) -> Option<T> {
        let record_len = records.len() / solution.energies.len();
        let mut total = T::ZERO;
        for (target, (&energy, &scatter)) in
            solution.energies.iter().zip(centred.scatter).enumerate()
        {
            let (misfit, mut scale) = (energy + scatter, Some(T::ONE));
            if self.own_scales {
                scale = Priors::new::<K>(records, solution.energies.len())
                    .own_scale(target, misfit / T::from_count(centred.rows));
            }
            // A constant target has next to no variance, and no part in the likelihood.
            records[target * record_len + SCALE] = scale.unwrap_or(T::EPSILON);
            if let (Some(scale), Some(log_determinant)) = (scale, log_determinant) {
                total += centred.log_likelihood(misfit, log_determinant, scale);
            }
        }
        log_determinant.map(|_| total)
    }
}

/// What a solver has to say, beside its solution.
struct Outcome<T> {
    jitter: T,
    /// The largest that it left in any target.
    residual: T,
    log_determinant: Option<T>,
}

/// A model just fitted, with what went into it and its scratch.
pub(super) struct Solved<'a, T, const K: u32 = ALL_KERNELS> {
    pub model: Model<T, &'a [T], K>,
    risk: Risk<'a, T>,
    pub selection: Selection<'a>,
    pub centred: Centred<'a, T>,
    pub noises: Noises<'a, T>,
    query: &'a mut [T],
    pub work: &'a mut [T],
}

/// A model with no memory yet, and any doubt about its accuracy.
pub(super) type Judged<T, const K: u32 = ALL_KERNELS> = (Model<T, (), K>, Option<Doubt<T>>);

impl<T: Real, const K: u32> Solved<'_, T, K> {
    pub fn judge(
        &mut self,
        data: &Data<impl PointList, impl PointList>,
    ) -> Result<Judged<T, K>, Error> {
        let doubt =
            self.risk.assess(self.model.posterior(), &data.points, self.query, self.work)?;
        Ok((self.model.clone().with_memory(()), doubt))
    }
}
