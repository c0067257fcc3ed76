//! Following a recipe: train, choose a solver, fit and judge.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::{Convergence, Error, NODES, Note, Progress, Recipe, Report, Samples};
use crate::classify::{Classifier, one_hot};
use crate::fastsum::{Large, LargeFit};
use crate::file::{Contents, TrainingData};
use crate::train::Trained;
use crate::{Gp, Mean, Model, Point, Precision, Real, Solver};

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
        let (mut targets, classes) = (samples.outputs.clone(), samples.classes.len());
        if classes > 0 {
            self.check_for_classes(samples)?;
            let each_class =
                |row| (0..classes).map(move |class| f64::from(Point::input(&row, class)));
            targets = one_hot(samples.targets())?.flat_map(each_class).collect();
        }
        let (gp, rows) =
            (self.gp(classes > 0), targets.chunks_exact(classes.max(samples.target_names.len())));
        progress("training");
        let trained = self
            .training(gp)
            .map(|training| training.run::<f64, NODES>(samples.points(), rows))
            .transpose()?;
        let gp = trained.as_ref().map_or(gp, Trained::gp);
        let job = Job { recipe: self, samples, targets: &targets, gp, trained: trained.as_ref() };
        match self.precision {
            Precision::F32 => job.finish::<f32>(progress),
            Precision::F64 => job.finish::<f64>(progress),
        }
    }
}

/// A process that is ready to fit.
struct Job<'a> {
    recipe: &'a Recipe,
    samples: &'a Samples,
    /// The targets, or for a classifier each class's.
    targets: &'a [f64],
    gp: Gp<'a>,
    trained: Option<&'a Trained<'a, NODES>>,
}

impl Job<'_> {
    fn write<T: Real>(&self, model: &Model<T, Vec<T>>, report: &Report) -> Result<Vec<u8>, Error> {
        let (samples, classifier) = (self.samples, report.classifier.as_ref());
        let units: Vec<&str> = samples.units.iter().map(String::as_str).collect();
        let names = classifier.map_or(&samples.target_names, |own| &own.classes);
        let note = serde_json::to_string(report).ok();
        let contents = Contents {
            sharpness: classifier.map(|own| T::from_f64(own.sharpness)),
            label_column: classifier.map(|own| &*own.target),
            units: units.iter().any(|unit| !unit.is_empty()).then_some(&units),
            note: note.as_deref(),
            ..Contents::new(model).fitted_by(self.gp).names(&samples.input_names, names)
        };
        let data = TrainingData { inputs: &samples.inputs, targets: self.targets };
        contents.training_data(data).to_vec().map_err(Error::File)
    }

    fn finish<T: Real>(&self, progress: &Progress<'_>) -> Result<Fitted, Error> {
        let (gp, samples, mut report) = (self.gp, self.samples, self.describe());
        progress("fitting");
        let model = if samples.classes.is_empty() {
            let model = self.solve::<T>(&mut report)?;
            progress("judging");
            let slopes = if gp.mean == Mean::Linear { model.inputs() } else { 0 };
            let learned = self.trained.map_or(0, |trained| trained.kernel.parameters().count());
            let is_useful = report.judge(gp, &model, samples, learned + slopes)?;
            let is_limited = self.trained.is_some_and(|own| own.at_precision_limit || !is_useful);
            report.notes.extend(
                (is_limited && T::PRECISION == Precision::F32).then_some(Note::LimitedByF32),
            );
            model
        } else {
            let Classifier { model, sharpness } =
                gp.fit_classifier::<T>(samples.points(), &samples.outputs)?;
            progress("judging");
            report.judge_classes(gp, sharpness.to_f64(), samples, self.targets)?;
            model
        };
        report.jitter = model.jitter().to_f64();
        report.notes.extend((report.jitter > 0.0).then_some(Note::Jitter(report.jitter)));
        report.log_likelihood = model.log_likelihood().map(T::to_f64).or(report.log_likelihood);
        Ok(Fitted { file: self.write(&model, &report)?, report })
    }

    fn solve<T: Real>(&self, report: &mut Report) -> Result<Model<T, Vec<T>>, Error> {
        let (gp, samples) = (self.gp, self.samples);
        let solver = self.recipe.choose_solver(gp.kernel.noise() > Some(0.0), samples)?;
        report.notes.extend((solver != Solver::Cholesky).then_some(Note::SlowVariances));
        if solver == Solver::Cholesky || T::PRECISION == Precision::F32 {
            return Ok(gp.solver(solver).fit(samples.points(), samples.targets())?);
        }
        let large =
            Large { memory: self.recipe.memory.min(Large::default().memory), ..Large::default() };
        let LargeFit { model, iterations, residual, log_likelihood } =
            gp.fit_large(large, samples.points(), samples.targets())?;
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
        let training_points = self.trained.map(|trained| trained.rows);
        let subset = training_points.filter(|&rows| rows < samples.rows());
        Report {
            kernel: gp.kernel.to_string(),
            inputs: samples.input_names.clone(),
            mean: match gp.mean {
                Mean::Zero => "zero",
                Mean::Linear => "linear",
                Mean::Average | Mean::Constant(_) => "constant",
            },
            standardized: gp.standardize,
            points: samples.rows(),
            distinct_points: samples.distinct_points(),
            skipped_rows: samples.skipped,
            training_points,
            precision: precision.to_string(),
            fits_f32: (precision == Precision::F32).then_some(true),
            notes: Vec::from_iter(subset.map(|rows| Note::Subset(rows, samples.rows()))),
            ..Report::default()
        }
    }
}
