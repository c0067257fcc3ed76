//! How well predictions match readings.

use picogp::classify::Classifier;
use picogp::{Prediction, Real};

/// The standard deviations either side of the mean that hold 95% of a Gaussian.
pub const Z_95: f64 = 1.959_963_984_540_054;

pub struct Scores {
    pub rmse: f64,
    /// The share of readings inside their 95% interval.
    pub coverage95: f64,
    /// The mean negative log predictive density.
    pub nlpd: f64,
}

impl Scores {
    /// One for each of so many targets, from predictions and readings that are row after row.
    pub fn each<T: Real>(
        targets: usize,
        predictions: &[Prediction<T>],
        readings: &[f64],
    ) -> Vec<Self> {
        let mut all: Vec<Self> =
            (0..targets).map(|_| Self { rmse: 0.0, coverage95: 0.0, nlpd: 0.0 }).collect();
        for ((prediction, reading), target) in
            predictions.iter().zip(readings).zip((0..targets).cycle())
        {
            let (error, variance) =
                (reading - prediction.mean.to_f64(), prediction.variance_obs().to_f64());
            all[target].rmse += error * error;
            all[target].coverage95 += f64::from(error.abs() <= Z_95 * variance.sqrt());
            all[target].nlpd +=
                0.5 * (error * error / variance + (std::f64::consts::TAU * variance).ln());
        }
        let rows = (readings.len() / targets) as f64;
        let average = |sums: Self| Self {
            rmse: (sums.rmse / rows).sqrt(),
            coverage95: sums.coverage95 / rows,
            nlpd: sums.nlpd / rows,
        };
        all.into_iter().map(average).collect()
    }
}

/// How well a classifier's probabilities match the true classes.
pub struct ClassScores {
    pub accuracy: f64,
    /// The mean negative log probability of the true class.
    pub log_loss: f64,
}

impl ClassScores {
    /// From the classifier's scores, row after row, and each row's class.
    pub fn new<T: Real, M>(
        classifier: &Classifier<T, M>,
        scores: &mut [T],
        classes: &[f64],
    ) -> Self {
        let (mut right, mut loss) = (0.0, 0.0);
        for (scores, &class) in scores.chunks_mut(classifier.classes()).zip(classes) {
            let own_score = scores[class as usize].to_f64();
            let top_score = scores.iter().fold(f64::MIN, |top, score| top.max(score.to_f64()));
            let chosen = classifier.decide(scores);
            right += f64::from(chosen == class as usize);
            // By way of the likeliest class, since the true one's probability may round to 0.
            loss += classifier.sharpness().to_f64() * (top_score - own_score)
                - scores[chosen].to_f64().ln();
        }
        let rows = classes.len() as f64;
        Self { accuracy: right / rows, log_loss: loss / rows }
    }
}
