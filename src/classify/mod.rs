//! Classification, as regression on a target for each class over one Cholesky factor.
//!
//! A row's targets are [`one_hot`]. Their posterior means are the classes' *scores*, and a softmax
//! turns scores into probabilities. Its sharpness is the one that best predicts each training
//! label from all the other rows.
//!
//! ```
//! use picogp::{Gp, Kernel};
//!
//! let (amps, state) = ([0.1, 0.2, 0.3, 1.1, 1.2, 1.3, 2.8, 2.9, 3.0], [0, 0, 0, 1, 1, 1, 2, 2, 2]);
//!
//! let kernel = Kernel::parse("rbf(l=0.5) + white(v=0.01)")?;
//! let classifier = Gp::new(&kernel).fit_classifier_in([0.0f32; 600], amps, state)?;
//!
//! let mut probabilities = [0.0; 3];
//! assert_eq!(classifier.classify(1.25, &mut probabilities)?, 1);
//! assert!(probabilities[1] > 0.8);
//! # Ok::<(), picogp::Error>(())
//! ```

mod fit;
mod targets;

use core::fmt;

pub use targets::{MAX_CLASSES, one_hot};

use crate::kernel::ALL_KERNELS;
use crate::linalg::largest;
use crate::{Error, Model, Point, Real};

/// A fitted classifier, in precision `T` and memory `M`. Classes are counted from 0.
#[derive(Clone)]
pub struct Classifier<T, M, const K: u32 = ALL_KERNELS> {
    pub(crate) model: Model<T, M, K>,
    pub(crate) sharpness: T,
}

impl<T: Real, M, const K: u32> Classifier<T, M, K> {
    /// How many classes it tells apart.
    pub fn classes(&self) -> usize {
        self.model.targets()
    }

    /// The regression whose means are the scores, with a target for each class.
    pub fn model(&self) -> &Model<T, M, K> {
        &self.model
    }

    /// What scores are multiplied by before the softmax.
    pub fn sharpness(&self) -> T {
        self.sharpness
    }

    /// Turns one point's scores into probabilities, and returns the likeliest class.
    /// This finishes a batch from the [`model`](Self::model).
    pub fn decide(&self, scores: &mut [T]) -> usize {
        let (likeliest, top) = largest(scores.iter().copied());
        let mut total = T::ZERO;
        for score in scores.iter_mut() {
            *score = (self.sharpness * (*score - top)).exp();
            total += *score;
        }
        scores.iter_mut().for_each(|odds| *odds = *odds / total);
        likeliest
    }
}

impl<T: Real, M: AsRef<[T]>, const K: u32> Classifier<T, M, K> {
    /// Returns the likeliest class at a point, in O(n), and writes the probability of each.
    /// After an error, `probabilities` holds no answers.
    pub fn classify(&self, point: impl Point, probabilities: &mut [T]) -> Result<usize, Error> {
        Error::check_length("probabilities", self.classes(), probabilities.len())?;
        self.model.mean_all(point, probabilities)?;
        Ok(self.decide(probabilities))
    }
}

impl<T: Real, M, const K: u32> fmt::Debug for Classifier<T, M, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut classifier = f.debug_struct("Classifier");
        classifier.field("model", &self.model).field("sharpness", &self.sharpness).finish()
    }
}
