//! Following a recipe: learn, choose a solver, fit and judge.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::learn::Learned;
use super::{Convergence, Error, Note, Progress, Recipe, Report, Samples};
use crate::fastsum::{Large, LargeFit};
use crate::file::Contents;
use crate::{Gp, Mean, Model, Precision, Real, Solver};

const STACK: usize = 16 << 20;

/// A model that has been fitted and judged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fitted {
    /// How it was fitted, and how far to trust it.
    pub report: Report,
    /// The bytes of its file, with all that is needed to fit it again. Its note is the report, as JSON.
    pub file: Vec<u8>,
}

impl Recipe {
    /// Trains, fits and judges a regression, or a classifier if the samples have classes.
    pub fn fit(&self, samples: &Samples, progress: &Progress<'_>) -> Result<Fitted, Error> {
        self.check(samples)?;
        // Kernels with this many nodes are too large for the stack that a caller may have.
        let worker = std::thread::Builder::new().stack_size(STACK);
        std::thread::scope(|scope| {
            let work = worker.spawn_scoped(scope, || self.fit_here(samples, progress));
            let work =
                work.map_err(|error| Error::Unsuited(format!("cannot start a thread: {error}")))?;
            work.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn fit_here(&self, samples: &Samples, progress: &Progress<'_>) -> Result<Fitted, Error> {
        let learned = &Learned::new(self, samples, progress)?;
        let job = Job { recipe: self, samples, learned, gp: learned.process.gp(&learned.rows) };
        match self.precision {
            Precision::F32 => job.finish::<f32>(progress),
            Precision::F64 => job.finish::<f64>(progress),
        }
    }
}

/// A process that is ready to fit.
#[derive(Clone, Copy)]
struct Job<'a> {
    recipe: &'a Recipe,
    samples: &'a Samples,
    learned: &'a Learned,
    gp: Gp<'a>,
}

impl Job<'_> {
    fn write<T: Real>(&self, model: &Model<T, Vec<T>>, report: &Report) -> Result<Vec<u8>, Error> {
        let (samples, classifier) = (self.samples, report.classifier.as_ref());
        let units: Vec<&str> = samples.units.iter().map(String::as_str).collect();
        let names = classifier.map_or(&samples.target_names, |own| &own.classes);
        let Learned { rows, bad_rows, .. } = self.learned;
        let note = serde_json::to_string(report).ok();
        let contents = Contents {
            sharpness: classifier.map(|own| T::from_f64(own.sharpness)),
            label_column: classifier.map(|own| &*own.target),
            units: units.iter().any(|unit| !unit.is_empty()).then_some(&units),
            note: note.as_deref(),
            bad_rows: (bad_rows.len() > 0).then(|| bad_rows.data()),
            ..Contents::new(model).fitted_by(self.gp).names(&samples.input_names, names)
        };
        contents.training_data(rows.data()).to_vec().map_err(Error::File)
    }

    fn finish<T: Real>(&self, progress: &Progress<'_>) -> Result<Fitted, Error> {
        let (Self { gp, samples, learned, .. }, mut report) = (*self, self.describe());
        let rows = &learned.rows;
        let at_row = |error: crate::Error| error.at(|row| rows.places[row]);
        progress("fitting");
        let mut model = if rows.are_classes {
            let labels = rows.labels();
            let classifier =
                gp.fit_classes::<T>(rows.points(), &labels, rows.targets).map_err(at_row)?;
            progress("judging");
            report
                .fits_f32
                .get_or_insert_with(|| gp.fit_classifier::<f32>(rows.points(), &labels).is_ok());
            report.judge_classes(learned, &classifier, samples)?;
            classifier.model
        } else {
            let model = self.solve::<T>(&mut report)?;
            progress("judging");
            if model.variance_method().has_factor() || rows.len() == learned.folds.rows.len() {
                report
                    .fits_f32
                    .get_or_insert_with(|| gp.fit::<f32>(rows.points(), rows.readings()).is_ok());
            }
            let is_useful = report.judge(learned, &model, samples)?;
            let is_limited =
                learned.process.training.is_some_and(|own| own.at_precision_limit || !is_useful);
            report.notes.extend(
                (is_limited && T::PRECISION == Precision::F32).then_some(Note::LimitedByF32),
            );
            model
        };
        model.summary.is_log = report.log_target;
        report.jitter = model.jitter().to_f64();
        report.notes.extend((report.jitter > 0.0).then_some(Note::Jitter(report.jitter)));
        report.log_likelihood = model.log_likelihood().map(T::to_f64).or(report.log_likelihood);
        Ok(Fitted { file: self.write(&model, &report)?, report })
    }

    fn solve<T: Real>(&self, report: &mut Report) -> Result<Model<T, Vec<T>>, Error> {
        let (gp, rows) = (self.gp, &self.learned.rows);
        let solver = self.recipe.choose_solver(gp.noises::<f64>(rows.len())?.least > 0.0, rows)?;
        report.notes.extend((solver != Solver::Cholesky).then_some(Note::SlowVariances));
        if solver == Solver::Cholesky || T::PRECISION == Precision::F32 {
            let model = gp.solver(solver).fit(rows.points(), rows.readings());
            return Ok(model.map_err(|error| error.at(|row| rows.places[row]))?);
        }
        let large =
            Large { memory: self.recipe.memory.min(Large::default().memory), ..Large::default() };
        let LargeFit { model, iterations, residual, log_likelihood } =
            gp.fit_large(large, rows.points(), rows.readings())?;
        let log_likelihood_se = log_likelihood.map(|estimate| estimate.standard_error);
        report.log_likelihood = log_likelihood.map(|estimate| estimate.value);
        report.convergence = Some(Convergence { log_likelihood_se, iterations, residual });
        // `T` is `f64` here.
        let Model { memory, layout, summary, simd } = model;
        Ok(Model {
            memory: bytemuck::cast_vec(memory),
            layout,
            summary: summary.to_precision(),
            simd,
        })
    }

    /// The part of the report that is known before the fit.
    fn describe(&self) -> Report {
        let (gp, samples, precision) = (self.gp, self.samples, self.recipe.precision);
        let Learned { process, rows, bad_rows, structure, folds, crossed, notes, .. } =
            self.learned;
        let training_points = process.training.map(|outcome| outcome.rows);
        let bad_lines: Vec<u64> =
            bad_rows.places.iter().map(|&place| samples.lines[place]).collect();
        let more_notes = [
            (!bad_lines.is_empty()).then(|| Note::BadReadings(bad_lines.clone())),
            training_points
                .filter(|&used| used < rows.for_training().len())
                .map(|used| Note::Subset(used, samples.rows())),
            (folds.rows.len() < rows.len()).then(|| Note::JudgedOnFewer(folds.rows.len())),
        ];
        let ((structure, why), split) =
            (structure.clone().unzip(), if folds.are_blocks { "blocks" } else { "at random" });
        Report {
            kernel: gp.kernel.to_string(),
            structure,
            why,
            bad_lines,
            log_target: self.recipe.log_target,
            folds: crossed.as_ref().map(|_| format!("{} {split}", folds.count)),
            inputs: samples.input_names.clone(),
            mean: match gp.mean {
                Mean::Zero => "zero",
                Mean::Linear => "linear",
                Mean::Average | Mean::Constant(_) => "constant",
            },
            standardized: gp.standardize,
            points: samples.rows(),
            distinct_points: rows.distinct_points(),
            skipped_rows: samples.skipped,
            training_points,
            precision: precision.to_string(),
            fits_f32: (precision == Precision::F32).then_some(true),
            notes: notes.iter().cloned().chain(more_notes.into_iter().flatten()).collect(),
            ..Report::default()
        }
    }
}
