//! How far to trust a model that has just been fitted.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::learn::Learned;
use super::rows::{Rows, average};
use super::scores::{exponential, log_losses};
use super::spread::Spread;
use super::{ClassReport, ClassScores, Note, Report, Samples, Scores, TargetReport};
use crate::classify::Classifier;
use crate::linalg::largest;
use crate::train::{Baseline, baselines};
use crate::{Error, Mean, Model, Prediction, Real};

/// The share of a baseline's error that a model must get below to count as better.
const BETTER: f64 = 0.98;
/// With fewer rows than this for each learned number, even folds say little.
const ROWS_PER_LEARNED: usize = 4;
/// The standard deviations from its prediction at which a reading is pointed out.
const SURPRISING: f64 = 5.0;

impl Report {
    /// Judges a regression, and returns whether it beats a constant for every target.
    pub(super) fn judge<T: Real>(
        &mut self,
        learned: &Learned,
        model: &Model<T, Vec<T>>,
        samples: &Samples,
    ) -> Result<bool, Error> {
        let Learned { process, folds, crossed, .. } = learned;
        let rows = if model.variance_method().has_factor() { &learned.rows } else { &folds.rows };
        let left_out = process.left_out(rows)?;
        self.note_surprise(rows, &left_out, samples);
        let (left_out, crossed) = (
            self.scores(rows, &left_out),
            crossed.as_ref().map(|all| self.scores(&folds.rows, all)),
        );
        let (baselines, mut is_useful) = (self.baselines(learned, rows)?, true);
        let slopes = if process.mean == Mean::Linear { rows.width } else { 0 };
        let numbers = process.training.map_or(0, |_| process.kernel.parameters().count()) + slopes;

        for (target, (scale, noise)) in model.scales().zip(model.noises()).enumerate() {
            let (crossed, baseline) = (crossed.as_ref().map(|all| all[target]), baselines[target]);
            let widened = Some(learned.widenings[target].sqrt()).filter(|&own| own > 1.0);
            let count = (0..rows.len()).filter(|&row| rows.has(row, target)).count();
            let evidence =
                Evidence { scores: crossed.unwrap_or(left_out[target]), baseline, rows: count };
            is_useful &= evidence.beats(baseline.constant_rmse);
            let profile =
                process.profiles.chunks(2 * rows.width + 6).nth(target).unwrap_or_default();
            let name = |axis: usize| {
                samples.input_names.get(axis).map_or("the signal", |name| name).into()
            };
            self.targets.push(TargetReport {
                target: samples.target_names[target].clone(),
                scale: (rows.targets > 1 || widened.is_some()).then(|| scale.to_f64()),
                noise: noise.to_f64(),
                noise_follows: Spread::axes(profile).map(name).collect(),
                cv_rmse: crossed.map(|own| own.rmse),
                cv_coverage95: crossed.and_then(|own| own.coverage95),
                widened,
                loo_rmse: left_out[target].rmse,
                loo_coverage95: left_out[target].coverage95,
                constant_rmse: baseline.constant_rmse,
                linear_rmse: baseline.linear_rmse,
                verdict: evidence.verdict(widened.is_some(), numbers),
            });
        }
        Ok(is_useful)
    }

    /// The readings in the targets' own units, with NaN for those that are missing.
    fn readings(&self, rows: &Rows) -> Vec<f64> {
        let reading = |(cell, &own): (usize, &f64)| match rows
            .has(cell / rows.targets, cell % rows.targets)
        {
            true if self.log_target => own.exp(),
            true => own,
            false => f64::NAN,
        };
        rows.readings.iter().enumerate().map(reading).collect()
    }

    fn scores(&self, rows: &Rows, predictions: &[Prediction<f64>]) -> Vec<Scores> {
        let own: Vec<_> = predictions
            .iter()
            .map(|&at| if self.log_target { exponential(at) } else { at })
            .collect();
        Scores::each(rows.targets, &own, &self.readings(rows), self.log_target)
    }

    fn baselines(
        &self,
        Learned { process, folds, .. }: &Learned,
        rows: &Rows,
    ) -> Result<Vec<Baseline>, Error> {
        if folds.are_blocks {
            let by =
                |mean| Ok::<_, Error>(self.scores(&folds.rows, &folds.predict_by(mean, process)?));
            let both = by(Mean::Average)?.into_iter().zip(by(Mean::Linear)?);
            return Ok(both
                .map(|(level, plane)| Baseline {
                    constant_rmse: Some(level.rmse),
                    linear_rmse: Some(plane.rmse),
                })
                .collect());
        }
        let own = |target| {
            let mut rows = rows.target(target);
            // A category's numbers are in no order, so a plane has no slope along it.
            for input in (0..rows.width)
                .filter(|&input| process.kernel.root().is_category(input, rows.width))
            {
                rows.inputs[input..].iter_mut().step_by(rows.width).for_each(|code| *code = 0.0);
            }
            Ok(baselines(rows.points(), &self.readings(&rows))?[0])
        };
        (0..rows.targets).map(own).collect()
    }

    fn note_surprise(&mut self, rows: &Rows, left_out: &[Prediction<f64>], samples: &Samples) {
        let surprises =
            left_out.iter().zip(&rows.readings).map(|(at, &reading)| at.surprise(reading).abs());
        let (cell, sds) = largest(surprises.map(|sds| if sds.is_finite() { sds } else { 0.0 }));
        let line = samples.lines[rows.places[cell / rows.targets]];
        self.notes.extend((sds > SURPRISING).then_some(Note::Surprise(line, sds)));
    }

    pub(super) fn judge_classes<T: Real>(
        &mut self,
        learned: &Learned,
        classifier: &Classifier<T, Vec<T>>,
        samples: &Samples,
    ) -> Result<(), Error> {
        let Learned { process, rows, folds, crossed, .. } = learned;
        let (left_out, sharpness) =
            (classifier.left_out(process.gp(rows), rows.data())?, classifier.sharpness.to_f64());
        let mut scores: Vec<f64> = left_out.iter().map(|score| score.mean).collect();
        let ClassScores { accuracy, log_loss } =
            ClassScores::new(sharpness, &mut scores, &rows.labels());
        let mut class_rows = vec![0; rows.targets];
        samples.outputs.iter().for_each(|&class| class_rows[class as usize] += 1);
        let rates: Vec<f64> =
            class_rows.iter().map(|&count| count as f64 / samples.rows() as f64).collect();

        let labels = folds.rows.labels();
        let cv = crossed.as_ref().map(|logits| ClassScores::of_logits(logits, &labels));
        let is_better = crossed.as_ref().is_some_and(|logits| beats_rates(logits, &labels, &rates));
        let plain = process.gp(rows).leave_one_out::<f64>(rows.points(), rows.readings())?;
        self.classifier = Some(ClassReport {
            target: samples.target_names[0].clone(),
            classes: samples.classes.clone(),
            class_rows,
            noise: process.kernel.noise().unwrap_or(0.0),
            sharpness,
            cv_accuracy: cv.map(|own| own.accuracy),
            cv_log_loss: cv.map(|own| own.log_loss),
            loo_rmse: Scores::each(1, &plain, &rows.readings, false)[0].rmse,
            loo_accuracy: accuracy,
            loo_log_loss: log_loss,
            constant_accuracy: largest(rates.into_iter()).1,
            verdict: format!(
                "{} than always naming the commonest class",
                if is_better { "better" } else { "no better" }
            ),
        });
        Ok(())
    }
}

/// Whether some logits give the true classes more probability than their base rates do, by two standard errors.
fn beats_rates(logits: &[Prediction<f64>], labels: &[f64], rates: &[f64]) -> bool {
    let each = log_losses(logits, labels).into_iter().zip(labels);
    let gains: Vec<f64> = each.map(|(loss, &class)| -rates[class as usize].ln() - loss).collect();
    let mean = average(gains.iter().copied());
    mean > 2.0 * (average(gains.iter().map(|own| (own - mean).powi(2))) / gains.len() as f64).sqrt()
}

/// What a target's verdict rests on.
struct Evidence {
    scores: Scores,
    baseline: Baseline,
    rows: usize,
}

impl Evidence {
    fn beats(&self, baseline: Option<f64>) -> bool {
        // Choosing the model by the same rows flatters it by about one row's worth.
        let fair_rmse = self.scores.rmse * self.rows as f64 / (self.rows as f64 - 1.0);
        baseline.is_none_or(|rmse| fair_rmse < BETTER * rmse)
    }

    /// `learned` is how many numbers were fitted to the rows.
    fn verdict(&self, is_widened: bool, learned: usize) -> String {
        let verdict = match self.baseline {
            Baseline { constant_rmse: None, .. } => "one row is too few to judge",
            _ if !self.beats(self.baseline.constant_rmse) => "no better than a constant",
            _ if !self.beats(self.baseline.linear_rmse) => "no better than a straight line",
            Baseline { linear_rmse: None, .. } => "better than a constant",
            _ => "better than a constant and a straight line",
        };
        // Three standard errors below 95%, and enough to matter.
        let least_coverage = (0.95 - 3.0 * (0.95 * 0.05 / self.rows as f64).sqrt()).min(0.9);
        let is_narrow = !is_widened && self.scores.coverage95 < Some(least_coverage);
        let caution = if is_narrow { "; its error bars are too narrow" } else { "" };
        let is_flattered = (2..ROWS_PER_LEARNED * learned).contains(&self.rows);
        let flattery = if is_flattered {
            "; but with so few rows these figures flatter it, so score it on new data"
        } else {
            ""
        };
        format!("{verdict}{caution}{flattery}")
    }
}
