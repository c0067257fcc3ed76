//! A fit in three stages.
//!
//! [`Gp::prepare`] lays out the memory, embeds the points and centres the targets. A solver then
//! finds the weights from [`Prepared::equations`]. [`Prepared::finish`] makes them a model.

use super::accuracy::{Doubt, Risk, check_blur};
use super::data::{Axes, Data, PointList};
use super::memory::Sizes;
use super::prior::{Priors, SCALE};
use super::repeats::{Centred, Groups, Selection};
use super::system::{Outcome, Signal, Solution, System};
use super::{Error, Gp, Layout, Model, Noises, Profile, Summary};
use crate::kernel::{ALL_KERNELS, Blur, Points, Program, Shape};
use crate::num::{Precision, Real, take, to_alignment};
use crate::syntax::compile;

/// A fit that lacks only its weights.
pub struct Prepared<'a, T, const K: u32 = ALL_KERNELS> {
    gp: Gp<'a, K>,
    layout: Layout,
    /// The memory that the model keeps.
    kept: &'a mut [T],
    signal: Signal<T>,
    blur: Blur<T>,
    rows: Rows<'a, T>,
    energies: &'a mut [T],
    query: &'a mut [T],
    work: &'a mut [T],
}

/// How the training rows became the model's points.
pub struct Rows<'a, T> {
    pub selection: Selection<'a>,
    pub centred: Centred<'a, T>,
    pub noises: Noises<'a, T>,
}

impl<'a, const K: u32> Gp<'a, K> {
    /// Checks the settings against the data, and does all that comes before the solve.
    #[inline(always)]
    pub(crate) fn prepare<T: Real>(
        self,
        memory: &'a mut [T],
        data: &Data<impl PointList, impl PointList>,
    ) -> Result<Prepared<'a, T, K>, Error> {
        let (rows, available) = (data.rows(), memory.len());
        let (compiled, noises) = (self.check::<T>(data.inputs)?, self.noises(rows)?);

        let merges = self.merges(noises);
        let reserved = if merges { Groups::memory_len(rows) } else { 0 };
        Error::check_room(reserved, available)?;
        let (memory, groups) = memory.split_at_mut(available - reserved);
        let selection = if merges {
            Groups::of_equal(&data.points, groups).into()
        } else {
            Selection::all(rows)
        };
        let sizes = Sizes::new(self, selection.len, data.outputs, compiled);
        let needed = sizes.memory(self.simd.width::<T>(), 1).saturating_add(reserved);
        Error::check_room(needed, available)?;

        let (records, rest) = memory.split_at_mut(sizes.priors());
        self.mean.write_priors(self.kernel, data, records, rest)?;
        let profiles = self.tuning.profiles.chunks_exact(2 * data.inputs + 6);
        for (record, plain) in records.chunks_mut(sizes.priors() / data.outputs).zip(profiles) {
            let start = record.len() - 4 * Profile::<T>::len(data.inputs);
            Profile::encode(plain, record[start..].as_chunks_mut().0);
        }
        let layout = sizes.layout(to_alignment(rest), compiled.shape);
        let (kept, mut scratch) = memory.split_at_mut(layout.program.end);
        let centred = take(&mut scratch, Centred::<T>::memory_len(selection.len, data.outputs));
        let [energies, query] =
            [data.outputs, compiled.shape.features].map(|len| take(&mut scratch, len));
        let skipped = to_alignment(scratch);

        let ([records, tiles, .., code], shape) = (layout.divide(kept), &mut { layout.shape });
        let program = self.compile_on(&data.points, code, shape)?;
        let points = program.embed_all(selection.points(&data.points), tiles, query);
        let blur = program.blur(selection.points(&data.points), points);
        if T::PRECISION == Precision::F64 || !blur.any.is_finite() {
            check_blur(blur)?;
        }
        let signal = Signal::new(program, points)
            .map_err(|error| error.at(|point| selection.row_of(point)))?;
        let priors = Priors::new::<K>(records, data.outputs);
        let centred = Centred::new(data, selection, priors, noises, centred);
        let (rows, work) = (Rows { selection, centred, noises }, &mut scratch[skipped..]);
        Ok(Prepared { gp: self, layout, kept, signal, blur, rows, energies, query, work })
    }

    /// Compiles the kernel for some checked points, measuring inputs from an origin among them.
    pub(crate) fn compile_on<'c, T: Real>(
        self,
        points: &impl PointList,
        code: &'c mut [T],
        shape: &'c mut Shape,
    ) -> Result<Program<'c, T, K>, Error> {
        let axes = Axes { points, standardize: self.standardize };
        *shape = compile::<T, K>(self.kernel, points.inputs()?, &axes, code)?.shape;
        let program = Program { code, shape };
        points.check_counts(program).map(|()| program)
    }
}

impl<'a, T: Real, const K: u32> Prepared<'a, T, K> {
    /// What a solver needs: the equations, the place for their solution, and scratch.
    #[inline(always)]
    pub fn equations(&mut self) -> (System<'_, T, K>, Solution<'_, T>, &mut [T]) {
        let Self { gp, layout, signal, energies, work, .. } = self;
        let [records, tiles, weights, packed, code] = layout.divide(self.kept);
        let system = System {
            simd: gp.simd,
            program: Program { code, shape: &layout.shape },
            points: Points::new(tiles, layout.shape.features, layout.points),
            signal: *signal,
            noise: self.rows.centred.noise,
            values: self.rows.centred.values,
            priors: Priors::new::<K>(records, layout.outputs),
        };
        (system, Solution { packed, weights, energies }, work)
    }

    /// Solves with the process's own solver, and finishes.
    #[inline(always)]
    pub fn solve(mut self) -> Result<Solved<'a, T, K>, Error> {
        let Gp { solver, jitter, .. } = self.gp;
        let (system, mut solution, work) = self.equations();
        let outcome = system.solve(solver, jitter, &mut solution, work)?;
        self.finish(outcome)
    }

    /// Gives each target its scale, and adds up the likelihood.
    #[inline(always)]
    pub fn finish(self, outcome: Outcome<T>) -> Result<Solved<'a, T, K>, Error> {
        let Self { gp, layout, kept, signal, blur, rows, energies, query, work } = self;
        let (Outcome { jitter, residual, log_determinant }, centred) = (outcome, &rows.centred);
        let [records, _, weights, ..] = layout.divide(kept);
        let (record_len, mut total) = (records.len() / layout.outputs, T::ZERO);
        for (target, (&energy, &scatter)) in energies.iter().zip(centred.scatter).enumerate() {
            let (misfit, mut scale) = (energy + scatter, Some(T::ONE));
            if let Some(&given) = gp.tuning.scales.get(target) {
                scale = Some(T::from_f64(given)).filter(|&scale| scale > T::ZERO);
            } else if gp.own_scales {
                let widening = gp.tuning.widening.map_or(T::ONE, T::from_f64);
                scale = Priors::new::<K>(records, layout.outputs)
                    .own_scale(target, widening * misfit / T::from_count(centred.rows));
            }
            // A constant target has next to no variance, and no part in the likelihood.
            records[target * record_len + SCALE] = scale.unwrap_or(T::EPSILON);
            if let (Some(scale), Some(log_determinant)) = (scale, log_determinant) {
                total += centred.log_likelihood(misfit, log_determinant, scale);
            }
        }
        let results = [&*weights, records, &[total]];
        if !results.iter().all(|numbers| numbers.iter().all(|number| number.is_finite())) {
            return Err(Error::TargetRange(T::PRECISION));
        }

        let summary = Summary {
            method: gp.solver.method(),
            noise: rows.noises.average,
            jitter,
            log_likelihood: log_determinant.map(|_| total),
            standardized: gp.standardize,
            is_log: false,
        };
        let least_noise = centred.noise.iter().copied().fold(T::MAX, T::at_most);
        let risk = Risk { blur, signal: signal.largest, least_noise, energies, residual };
        let model = Model { memory: &*kept, layout, summary, simd: gp.simd };
        Ok(Solved { model, risk, rows, query, work })
    }
}

/// A model just fitted, with what went into it and its scratch.
pub struct Solved<'a, T, const K: u32 = ALL_KERNELS> {
    pub model: Model<T, &'a [T], K>,
    risk: Risk<'a, T>,
    pub rows: Rows<'a, T>,
    query: &'a mut [T],
    pub work: &'a mut [T],
}

/// A model with no memory yet, and any doubt about its accuracy.
type Judged<T, const K: u32> = (Model<T, (), K>, Option<Doubt<T>>);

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
