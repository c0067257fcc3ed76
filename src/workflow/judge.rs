//! How far to trust a model that has just been fitted.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::{ClassReport, ClassScores, Note, Report, Samples, Scores, TargetReport};
use crate::linalg::largest;
use crate::train::{Baseline, baselines};
use crate::{Error, Gp, Model, Real};

/// The most rows that are factorised to judge a model from CG.
const MOST_WITHOUT_FACTOR: usize = 4096;
/// The share of a baseline's error that a model must get below to count as better.
const BETTER: f64 = 0.98;

/// With fewer rows than this for each learned number, training fits their noise.
const ROWS_PER_LEARNED: usize = 10;
/// The standard deviations from its prediction at which a reading is pointed out.
const SURPRISING: f64 = 5.0;

impl Report {
    /// Judges a regression, and returns whether it beats a constant for every target. `learned` is
    /// how many numbers were fitted to the same rows that judge it.
    pub(super) fn judge<T: Real>(
        &mut self,
        gp: Gp<'_>,
        model: &Model<T, Vec<T>>,
        samples: &Samples,
        learned: usize,
    ) -> Result<bool, Error> {
        let can_factorize =
            model.variance_method().has_factor() || model.points() <= MOST_WITHOUT_FACTOR;
        let step = if can_factorize { 1 } else { samples.rows().div_ceil(MOST_WITHOUT_FACTOR) };
        self.notes.extend((step > 1).then_some(Note::JudgedOnFewer(step)));
        let kept = |all: core::slice::ChunksExact<'_, f64>| {
            all.step_by(step).flatten().copied().collect::<Vec<_>>()
        };
        let (inputs, readings) = (kept(samples.points()), kept(samples.targets()));
        let (points, targets) =
            (inputs.chunks_exact(model.inputs()), readings.chunks_exact(model.targets()));
        let left_out = gp.leave_one_out::<f64>(points.clone(), targets.clone())?;
        let scores = Scores::each(model.targets(), &left_out, &readings);

        let surprises =
            left_out.iter().zip(&readings).map(|(at, &reading)| at.surprise(reading).abs());
        let (cell, sds) = largest(surprises.map(|sds| if sds.is_finite() { sds } else { 0.0 }));
        let line = samples.lines[cell / model.targets() * step];
        self.notes.extend((sds > SURPRISING).then_some(Note::Surprise(line, sds)));
        if can_factorize && self.fits_f32.is_none() {
            self.fits_f32 = Some(gp.fit::<f32>(samples.points(), samples.targets()).is_ok());
        }

        let (rows, baselines) = (points.len(), baselines(points, targets)?);
        let described = samples.target_names.iter().zip(model.scales().zip(model.noises()));
        let judged = described.zip(scores.iter().zip(&baselines));
        self.targets.extend(judged.map(|((name, (scale, noise)), (scores, baseline))| {
            TargetReport {
                target: name.clone(),
                scale: (model.targets() > 1).then(|| scale.to_f64()),
                noise: noise.to_f64(),
                loo_rmse: scores.rmse,
                loo_coverage95: scores.coverage95,
                constant_rmse: baseline.constant_rmse,
                linear_rmse: baseline.linear_rmse,
                verdict: verdict(scores, *baseline, rows, learned),
            }
        }));
        Ok(scores
            .iter()
            .zip(baselines)
            .all(|(scores, line)| beats(scores, line.constant_rmse, rows)))
    }

    /// Judges a classifier with this sharpness, which was fitted to these `targets`.
    pub(super) fn judge_classes(
        &mut self,
        gp: Gp<'_>,
        sharpness: f64,
        samples: &Samples,
        targets: &[f64],
    ) -> Result<(), Error> {
        let (classes, labels) = (samples.classes.len(), &samples.outputs);
        let left_out = gp.leave_one_out::<f64>(samples.points(), targets.chunks_exact(classes))?;
        self.fits_f32
            .get_or_insert_with(|| gp.fit_classifier::<f32>(samples.points(), labels).is_ok());
        let mut scores: Vec<f64> = left_out.iter().map(|score| score.mean).collect();
        let ClassScores { accuracy, log_loss } = ClassScores::new(sharpness, &mut scores, labels);
        let mut class_rows = vec![0; classes];
        labels.iter().for_each(|&class| class_rows[class as usize] += 1);
        let constant_accuracy = *class_rows.iter().max().unwrap_or(&0) as f64 / labels.len() as f64;
        let verdict = if accuracy > constant_accuracy { "better" } else { "no better" };
        self.classifier = Some(ClassReport {
            target: samples.target_names[0].clone(),
            classes: samples.classes.clone(),
            class_rows,
            noise: gp.kernel.noise().unwrap_or(0.0),
            sharpness,
            loo_rmse: Scores::each(1, &left_out, targets)[0].rmse,
            loo_accuracy: accuracy,
            loo_log_loss: log_loss,
            constant_accuracy,
            verdict: format!("{verdict} than always naming the commonest class"),
        });
        Ok(())
    }
}

fn beats(scores: &Scores, baseline: Option<f64>, rows: usize) -> bool {
    // The model's prior mean has seen the row that is left out, which flatters it this much.
    let fair_rmse = scores.rmse * rows as f64 / (rows as f64 - 1.0);
    baseline.is_none_or(|rmse| fair_rmse < BETTER * rmse)
}

fn verdict(scores: &Scores, baseline: Baseline, rows: usize, learned: usize) -> String {
    let beats = |baseline| beats(scores, baseline, rows);
    let verdict = match baseline {
        Baseline { constant_rmse: None, .. } => "one row is too few to judge",
        _ if !beats(baseline.constant_rmse) => "no better than a constant",
        _ if !beats(baseline.linear_rmse) => "no better than a straight line",
        Baseline { linear_rmse: None, .. } => "better than a constant",
        _ => "better than a constant and a straight line",
    };
    // Three standard errors below 95%, and enough to matter.
    let least_coverage = (0.95 - 3.0 * (0.95 * 0.05 / rows as f64).sqrt()).min(0.9);
    let caution = if scores.coverage95 < Some(least_coverage) {
        "; its error bars are too narrow"
    } else {
        ""
    };
    let is_flattered = (2..ROWS_PER_LEARNED * learned).contains(&rows);
    let flattery = if is_flattered {
        "; but with so few rows these figures flatter it, so score it on new data"
    } else {
        ""
    };
    format!("{verdict}{caution}{flattery}")
}
