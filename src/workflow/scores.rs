//! How well predictions match readings.

use alloc::vec::Vec;
use core::f64::consts::TAU;

use serde::Serialize;

use super::rows::average;
use crate::linalg::largest;
use crate::{Prediction, Real};

/// The standard deviations either side of the mean that hold 95% of a Gaussian.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// How well one target is predicted. With no variance there are no error bars to judge.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// The root mean square error.
    pub rmse: f64,
    /// The share of readings inside their 95% interval.
    pub coverage95: Option<f64>,
    /// The mean negative log predictive density.
    pub nlpd: Option<f64>,
}

impl Scores {
    /// One for each of so many targets, from predictions and readings that are row after row. A
    /// reading that is NaN is missing. `are_logs` is for a model [of logarithms](crate::Model::is_log).
    pub fn each<T: Real>(
        targets: usize,
        predictions: &[Prediction<T>],
        readings: &[f64],
        are_logs: bool,
    ) -> Vec<Self> {
        let scores = |target: usize| {
            let own = predictions.iter().zip(readings).skip(target).step_by(targets);
            let each = own.filter(|(_, reading)| !reading.is_nan()).map(|(at, &reading)| {
                let (mean, sd) = (at.mean.to_f64(), at.sd_obs().to_f64());
                let ratio = reading.max(f64::MIN_POSITIVE) / mean;
                // A reading's density is its logarithm's, over the reading.
                let (gap, width) =
                    if are_logs { (mean * ratio.ln(), sd * ratio) } else { (reading - mean, sd) };
                let loss = 0.5 * ((gap / sd).powi(2) + TAU.ln()) + width.ln();
                [(reading - mean).powi(2), (gap.abs() <= Z_95 * sd).into(), loss]
            });
            let [square, coverage, loss] =
                [0, 1, 2].map(|part| average(each.clone().map(|own| own[part])));
            Self { rmse: square.sqrt(), coverage95: Some(coverage), nlpd: Some(loss) }
        };
        (0..targets).map(scores).collect()
    }
}

/// What a model of logarithms says, given the prediction of a logarithm.
pub(super) fn exponential(log: Prediction<f64>) -> Prediction<f64> {
    let mean = log.mean.exp();
    Prediction { mean, variance: mean * mean * log.variance, noise: mean * mean * log.noise }
}

/// How well a classifier's probabilities match the true classes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassScores {
    /// The share of rows whose class is the likeliest.
    pub accuracy: f64,
    /// The mean negative log probability of the true class.
    pub log_loss: f64,
}

impl ClassScores {
    /// From predictions whose means are logits, row after row, and each row's class.
    pub(super) fn of_logits(logits: &[Prediction<f64>], classes: &[f64]) -> Self {
        Self::new(1.0, &mut logits.iter().map(|logit| logit.mean).collect::<Vec<_>>(), classes)
    }

    /// From a classifier's sharpness, its scores row after row, and each row's class.
    pub fn new(sharpness: f64, scores: &mut [f64], classes: &[f64]) -> Self {
        let (mut right, mut loss, rows) = (0.0, 0.0, classes.len());
        for (scores, &class) in scores.chunks_mut(scores.len() / rows).zip(classes) {
            right += f64::from(log_softmax(sharpness, scores) == class as usize);
            loss -= scores[class as usize];
        }
        Self { accuracy: right / rows as f64, log_loss: loss / rows as f64 }
    }
}

/// Turns a classifier's scores at one point into the logs of their probabilities, which unlike the
/// probabilities do not round to 0. Returns the likeliest class.
pub fn log_softmax(sharpness: f64, scores: &mut [f64]) -> usize {
    let (likeliest, top) = largest(scores.iter().copied());
    scores.iter_mut().for_each(|score| *score = sharpness * (*score - top));
    let log_total = scores.iter().map(|log| log.exp()).sum::<f64>().ln();
    scores.iter_mut().for_each(|log| *log -= log_total);
    likeliest
}

/// Each row's negative log probability of its class, from predictions whose means are logits.
pub(super) fn log_losses(logits: &[Prediction<f64>], classes: &[f64]) -> Vec<f64> {
    let loss = |(row, &class): (&[Prediction<f64>], &f64)| {
        let mut logs: Vec<f64> = row.iter().map(|logit| logit.mean).collect();
        log_softmax(1.0, &mut logs);
        -logs[class as usize]
    };
    logits.chunks(logits.len() / classes.len()).zip(classes).map(loss).collect()
}
