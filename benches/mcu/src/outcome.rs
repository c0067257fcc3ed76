//! What a fitted contender costs and answers.

use crate::counter::count;
use crate::problem::{Data, Input, QUERIES, TOLERANCE};

/// Instructions for the fit and for the average query, with the answers that they bought.
pub struct Outcome {
    pub fit: u32,
    pub mean: u32,
    pub variance: u32,
    answers: [[f32; 3]; QUERIES],
}

impl Outcome {
    /// `predict` gives the mean and the latent variance.
    pub fn measure(
        data: &Data,
        fit: u32,
        mean: impl Fn(&Input) -> f32,
        predict: impl Fn(&Input) -> [f32; 2],
    ) -> Self {
        let means = data.queries.each_ref().map(|x| count(|| mean(x)));
        let predictions = data.queries.each_ref().map(|x| count(|| predict(x)));
        let answers = core::array::from_fn(|i| {
            let [mean, variance] = predictions[i].0;
            [means[i].0, mean, variance]
        });
        Self { fit, mean: average(&means), variance: average(&predictions), answers }
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        let mut pairs = self.answers.as_flattened().iter().zip(other.answers.as_flattened());
        pairs.all(|(a, b)| (a - b).abs() <= TOLERANCE)
    }
}

impl Data {
    /// The average instructions to learn from one reading, which must succeed.
    pub fn count_updates(&self, mut learn: impl FnMut(&Input, f32) -> bool) -> u32 {
        let counts = self.queries.iter().zip(self.readings).map(|(x, y)| {
            let (learned, instructions) = count(|| learn(x, y));
            assert!(learned, "an update did not replace the oldest point");
            instructions
        });
        counts.sum::<u32>() / QUERIES as u32
    }
}

fn average<T>(counted: &[(T, u32); QUERIES]) -> u32 {
    counted.iter().map(|(_, instructions)| instructions).sum::<u32>() / QUERIES as u32
}
