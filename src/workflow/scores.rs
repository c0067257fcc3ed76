//! How well predictions match readings.

use alloc::vec::Vec;
use core::f64::consts::TAU;

use serde::Serialize;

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
    /// One for each of so many targets, from predictions and readings that are row after row.
    pub fn each<T: Real>(
        targets: usize,
        predictions: &[Prediction<T>],
        readings: &[f64],
    ) -> Vec<Self> {
        let scores = |target: usize| {
            let own = predictions.iter().zip(readings).skip(target).step_by(targets);
            let own =
                own.map(|(at, reading)| (reading - at.mean.to_f64(), at.variance_obs().to_f64()));
            let average = |of: fn(f64, f64) -> f64| {
                own.clone().map(|(error, variance)| of(error, variance)).sum::<f64>()
                    / own.len() as f64
            };
            Self {
                rmse: average(|error, _| error * error).sqrt(),
                coverage95: Some(average(|error, variance| {
                    (error.abs() <= Z_95 * variance.sqrt()).into()
                })),
                nlpd: Some(
                    0.5 * average(|error, variance| {
                        error * error / variance + (TAU * variance).ln()
                    }),
                ),
            }
        };
        (0..targets).map(scores).collect()
    }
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
