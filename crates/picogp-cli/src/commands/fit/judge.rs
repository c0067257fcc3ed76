//! How far to trust a model that has just been fitted.

use picogp::train::{Baseline, baselines};
use picogp::{Error, Gp, Model, Precision, Real, Solver};
use serde_json::{Value, json};

use crate::dataset::Dataset;
use crate::output::{add_targets, note};
use crate::scores::Scores;

/// The most rows that are factorised to judge a model from CG.
const MOST_WITHOUT_FACTOR: usize = 4096;
/// The share of a baseline's error that a model must get below to count as better.
const BETTER: f64 = 0.98;

/// With fewer rows than this for each learned number, training fits their noise.
const ROWS_PER_LEARNED: usize = 10;
/// The standard deviations from its prediction at which a reading is pointed out.
const SURPRISING: f64 = 5.0;

pub struct Judgement {
    /// For every target.
    pub beats_a_constant: bool,
    /// Unknown for a model too large to factorise.
    fits_f32: Option<bool>,
    targets: Vec<Value>,
}

impl Judgement {
    /// `learned` is how many numbers were fitted to the same rows that judge the model.
    pub fn new<T: Real>(
        gp: Gp<'_>,
        model: &Model<T, Vec<T>>,
        data: &Dataset,
        learned: usize,
    ) -> Result<Self, Error> {
        let can_factorize =
            model.solver() == Solver::Cholesky || model.points() <= MOST_WITHOUT_FACTOR;
        let step = if can_factorize { 1 } else { data.rows().div_ceil(MOST_WITHOUT_FACTOR) };
        if step > 1 {
            note(format_args!(
                "note: the leave-one-out figures are for a model of one row in {step}"
            ));
        }
        let (points, targets) = (data.points().step_by(step), data.targets().step_by(step));
        let left_out = gp.leave_one_out::<f64>(points.clone(), targets.clone())?;
        let readings: Vec<f64> = targets.clone().flatten().copied().collect();
        let scores = Scores::each(model.targets(), &left_out, &readings);

        let surprises = left_out
            .iter()
            .zip(&readings)
            .map(|(guess, reading)| (reading - guess.mean).abs() / guess.sd_obs());
        let worst = surprises
            .enumerate()
            .filter(|(_, sds)| sds.is_finite())
            .max_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((cell, sds)) = worst.filter(|&(_, sds)| sds > SURPRISING) {
            let line = data.line(cell / model.targets() * step);
            note(format_args!(
                "note: line {line} is {sds:.0} sd from what the other rows predict; if it holds a marker, pass `--missing`"
            ));
        }

        let fits_f32 = match T::PRECISION {
            Precision::F32 => Some(true),
            Precision::F64 => {
                can_factorize.then(|| gp.fit::<f32>(data.points(), data.targets()).is_ok())
            }
        };
        let (baselines, rows) = (baselines(points, targets)?, readings.len() / model.targets());
        let described = data.target_names.iter().zip(model.scales().zip(model.noises()));
        let judged = described.zip(scores.iter().zip(&baselines));
        let targets = judged.map(|((name, (scale, noise)), (scores, baseline))| {
            json!({
                "target": name,
                "scale": (model.targets() > 1).then(|| scale.to_f64()),
                "noise": noise.to_f64(),
                "loo_rmse": scores.rmse,
                "loo_coverage95": scores.coverage95,
                "constant_rmse": baseline.constant_rmse,
                "linear_rmse": baseline.linear_rmse,
                "verdict": verdict(scores, *baseline, rows, learned),
            })
        });
        let targets: Vec<Value> = targets.collect();
        let beats_a_constant = scores
            .iter()
            .zip(&baselines)
            .all(|(scores, baseline)| beats(scores, baseline.constant_rmse, rows));
        Ok(Self { beats_a_constant, fits_f32, targets })
    }

    pub fn add_to(self, fields: &mut Value) {
        fields["fits_f32"] = json!(self.fits_f32);
        add_targets(fields, self.targets);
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
    let caution =
        if scores.coverage95 < least_coverage { "; its error bars are too narrow" } else { "" };
    let is_flattered = (2..ROWS_PER_LEARNED * learned).contains(&rows);
    let flattery = if is_flattered {
        "; but with so few rows these figures flatter it, so score it on new data"
    } else {
        ""
    };
    format!("{verdict}{caution}{flattery}")
}
