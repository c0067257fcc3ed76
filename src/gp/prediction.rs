//! What a model says about one point.

use crate::num::Real;

/// The posterior at one point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Prediction<T> {
    /// The expected value.
    pub mean: T,
    /// The variance of the function itself. It is never negative.
    pub variance: T,
    /// The variance that noise adds to a new observation.
    pub noise: T,
}

impl<T: Real> Prediction<T> {
    /// The standard deviation of the function itself.
    pub fn sd(self) -> T {
        self.variance.root()
    }

    /// The variance of a new observation.
    pub fn variance_obs(self) -> T {
        self.variance + self.noise
    }

    /// The standard deviation of a new observation.
    pub fn sd_obs(self) -> T {
        self.variance_obs().root()
    }

    /// The range within so many standard deviations of a new observation, for a model
    /// [of logarithms](crate::Model::is_log).
    pub fn log_interval(self, sds: T) -> [T; 2] {
        let ratio = (sds * self.sd_obs() / self.mean).exp();
        [self.mean / ratio, self.mean * ratio]
    }

    /// How many [`sd_obs`](Self::sd_obs) a reading is above the mean: standard normal if the model
    /// is right, and so a score for anomalies.
    pub fn surprise(self, reading: T) -> T {
        (reading - self.mean) / self.sd_obs()
    }
}
