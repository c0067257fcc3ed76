//! Setting a sample beside what a learner knows, before anything is changed.

use super::state::{PINNED, SIGNAL, STRIKES, State, each_prior, each_target, widening};
use crate::kernel::Blur;
use crate::linalg::dot;
use crate::num::{Precision, Real, head};

/// A sample, whose features, readings and L⁻¹k are in the [`State`].
#[derive(Clone, Copy)]
pub struct Sample<T> {
    /// The kernel's variance there.
    pub signal: T,
    /// The largest of that and the kernel's variance at any point.
    pub largest_signal: T,
    pub noise: T,
    /// ‖L⁻¹k‖².
    pub explained: T,
    /// The function's posterior variance.
    pub variance: T,
    /// The nearest point that is not pinned, its distance and its [`STRIKES`]. If there is none,
    /// they are `usize::MAX`, `T::MAX` and zero.
    pub nearest: usize,
    pub distance: T,
    pub strikes: T,
    pub blur: Blur<T>,
    /// Whether it follows so many refusals that it shows a lasting change.
    pub is_lasting: bool,
}

impl<T: Real> Sample<T> {
    /// The error in an entry of the kernel's matrix.
    pub fn rounding(&self) -> T {
        T::EPSILON * self.largest_signal + T::MIN_POSITIVE
    }

    /// Whether the kernel can tell it from a point at this distance.
    pub fn differs_by(&self, distance: T) -> bool {
        distance > T::from_f64(8.0) * T::EPSILON * self.signal
    }

    pub fn variance_obs(&self) -> T {
        self.variance + self.noise
    }
}

impl<T: Real, const K: u32> State<'_, T, K> {
    /// Measures the query and its centred readings against the points.
    pub fn observe(&mut self, noise: T, blur: Blur<T>) -> Sample<T> {
        let signal = self.evaluate();
        let row = &*head(self.row, self.len);
        let weights = each_target::<T, K>(self.weights, self.len);
        for (weights, [centred, residual]) in weights.zip(&mut *self.readings) {
            *residual = *centred - dot(self.simd, row, weights);
        }

        let (mut largest_signal, mut nearest, mut least) = (signal, usize::MAX, T::MAX);
        let points = self.records.iter().zip(row).zip(&mut *self.distances);
        for (index, ((record, &covariance), distance)) in points.enumerate() {
            *distance = (signal - covariance) + (record[SIGNAL] - covariance);
            largest_signal = largest_signal.at_least(record[SIGNAL]);
            if *distance < least && record[PINNED] == T::ZERO {
                (nearest, least) = (index, *distance);
            }
        }

        let explained = self.explain();
        // Noise of nothing would leave a repeat undefined. This much is lost in rounding.
        let roundings = T::from_f64(if T::PRECISION == Precision::F64 { 1024.0 } else { 1.0 });
        Sample {
            signal,
            largest_signal,
            noise: noise.at_least(roundings * (T::EPSILON * largest_signal + T::MIN_POSITIVE)),
            explained,
            variance: (signal - explained).at_least(T::ZERO),
            nearest,
            distance: least,
            strikes: self.records.get(nearest).map_or(T::ZERO, |record| record[STRIKES]),
            blur,
            is_lasting: false,
        }
    }

    /// The residual that is most standard deviations from zero, in those.
    #[inline]
    pub fn surprise(&self, sample: &Sample<T>, is_exact: bool) -> T {
        let targets = each_prior::<T, K>(self.priors, self.readings.len()).zip(&*self.readings);
        targets.zip(&*self.scatters).fold(T::ZERO, |most, ((prior, &[_, residual]), scatter)| {
            let variance =
                sample.variance + sample.noise * if is_exact { T::ONE } else { widening(scatter) };
            let surprise = residual / (prior.scale * variance).root();
            if surprise.abs() <= most.abs() { most } else { surprise }
        })
    }
}
