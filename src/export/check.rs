//! Measuring a device's answers against `f64`.

use alloc::vec;
use alloc::vec::Vec;
use core::slice::ChunksExact;

use super::probes::{probes, widened_box};
use super::{Accuracy, Exported};
use crate::file::TrainingData;
use crate::{Error, Model, Prediction, VarianceMethod};

/// How many probes become a file's test vectors.
pub const TEST_VECTORS: usize = 4;
/// The most training rows that the loss is measured at.
const MOST_ROWS: usize = 4096;

/// A device's mean for one target, and its sd if it has one.
pub type Answer = (f64, Option<f64>);

/// Writes the device's answers at a point, with sds if they are wanted. `None` is a failure.
pub type Answers<'f> = dyn FnMut(&[f64], bool, &mut [Answer]) -> Option<()> + 'f;

/// What the exact model says, which every candidate is held to.
pub struct Standard<'a> {
    pub data: TrainingData<'a>,
    pub bounds: Vec<[f64; 2]>,
    pub targets: usize,
    probes: Vec<f64>,
    /// These two are for each probe and target.
    pub predictions: Vec<Prediction<f64>>,
    pub tolerances: Vec<f64>,
    /// One training row in so many measures the loss, and is here with its means.
    stride: usize,
    pub rows: Vec<f64>,
    pub row_means: Vec<f64>,
}

impl<'a> Standard<'a> {
    /// Each `seed` gives other probes.
    pub fn new<M: AsRef<[f64]>>(
        exact: &Model<f64, M>,
        data: TrainingData<'a>,
        seed: u64,
    ) -> Result<Self, Error> {
        // A variance costs n², or with CG a whole solve.
        let count = match exact.variance_method() {
            VarianceMethod::Iteration(_) => 64,
            _ => ((1u64 << 35) / (exact.points() as u64).pow(2)).clamp(256, 4096),
        };
        let (inputs, bounds) = (exact.inputs(), widened_box(data.inputs, exact.inputs()));
        let is_whole: Vec<bool> =
            (0..inputs).map(|input| exact.posterior().program.is_whole(input)).collect();
        let probes = probes(data.inputs, &bounds, &is_whole, count as usize, seed);
        let predictions = exact.predictions(probes.chunks_exact(inputs))?;

        let posterior = exact.posterior();
        let signal = posterior.program.variance(posterior.points.strided(0));
        let tolerances = predictions.iter().zip(posterior.priors().iter().cycle());
        let tolerances = tolerances
            .map(|(exact, prior)| prior.tolerance(exact.variance_obs(), prior.scale * signal))
            .collect();

        let stride = (data.inputs.len() / inputs).div_ceil(MOST_ROWS);
        let rows: Vec<f64> =
            data.inputs.chunks(inputs).step_by(stride).flatten().copied().collect();
        let (targets, row_means) = (exact.targets(), exact.means(rows.chunks_exact(inputs))?);
        Ok(Self { data, bounds, targets, probes, predictions, tolerances, stride, rows, row_means })
    }

    pub fn probes(&self) -> ChunksExact<'_, f64> {
        self.probes.chunks_exact(self.bounds.len())
    }

    /// The inputs and the targets of every training row.
    pub fn all_rows(&self) -> (ChunksExact<'a, f64>, ChunksExact<'a, f64>) {
        let TrainingData { inputs, targets } = self.data;
        (inputs.chunks_exact(self.bounds.len()), targets.chunks_exact(self.targets))
    }

    /// The sum of a model's squared distances from the exact means at the rows, in tolerances.
    pub fn loss<M: AsRef<[f64]>>(&self, model: &Model<f64, M>) -> Result<f64, Error> {
        let means = model.means(self.rows.chunks_exact(self.bounds.len()))?;
        let units = self.tolerances[..self.targets].iter().cycle();
        let pairs = means.iter().zip(&self.row_means).zip(units);
        Ok(pairs.map(|((mean, exact), unit)| (mean - exact) / unit).map(|loss| loss * loss).sum())
    }

    /// Whether these means at the probes are within the promise.
    pub fn is_met_by(&self, means: &[f32]) -> bool {
        let errors =
            means.iter().zip(&self.predictions).map(|(&mean, exact)| f64::from(mean) - exact.mean);
        means.len() == self.tolerances.len()
            && errors.zip(&self.tolerances).all(|(error, &tolerance)| error.abs() <= tolerance)
    }

    /// Whether what a shrunken model has lost is within the promise at its strictest.
    pub fn is_kept_by(&self, exported: &Exported) -> bool {
        let losses = exported.accuracy.iter().cycle();
        self.tolerances.iter().zip(losses).all(|(&tolerance, own)| own.lost_max <= tolerance)
    }

    /// `None` if the device fails anywhere, or gives a NaN.
    pub fn measure(
        &self,
        expected: &[Prediction<f64>],
        device: &mut Answers<'_>,
    ) -> Option<Vec<Accuracy>> {
        let (mut all, targets) = (vec![Accuracy::default(); self.targets], self.targets);
        let mut answers = vec![(0.0, None); targets];
        let mut means = Vec::with_capacity(expected.len());
        let standards = expected.chunks(targets).zip(self.tolerances.chunks(targets));
        for (probe, (expected, tolerances)) in self.probes().zip(standards) {
            // A mean alone is summed in another order.
            for wants_sd in [false, true] {
                device(probe, wants_sd, &mut answers)?;
                for (target, (own, &(mean, sd))) in all.iter_mut().zip(&answers).enumerate() {
                    let sd_error = sd.map_or(0.0, |sd| sd - expected[target].sd());
                    for error in [mean - expected[target].mean, sd_error].map(f64::abs) {
                        own.max_error = own.max_error.max(error.is_finite().then_some(error)?);
                        own.share = own.share.max(error / tolerances[target]);
                    }
                }
            }
            means.extend(answers.iter().map(|&(mean, _)| mean));
        }
        for (target, own) in all.iter_mut().enumerate() {
            let gap = |at: usize| means[at] - self.predictions[at].mean;
            let unrounded_gap = |at: usize| expected[at].mean - self.predictions[at].mean;
            let widening =
                |at: usize| libm::log(expected[at].variance_obs() / self.variance_obs(at));
            own.rmse_factor = self.rmse_factor(target, gap);
            own.unrounded_rmse_factor = self.rmse_factor(target, unrounded_gap);
            own.sd_factor = libm::exp(0.5 * self.average(target, |at| widening(at).max(0.0)));
            own.is_within_promise =
                self.average(target, |at| square(gap(at) / self.tolerances[at])) <= 1.0;
        }
        self.measure_loss(device, &mut all).map(|()| all)
    }

    /// The average over the probes of a function of a place in `predictions`.
    pub fn average(&self, target: usize, of: impl Fn(usize) -> f64) -> f64 {
        let places = (target..self.predictions.len()).step_by(self.targets);
        places.clone().map(of).sum::<f64>() / places.len() as f64
    }

    /// The squared error that the exact model expects of itself. With no noise that may be zero, so
    /// it is kept above what an `f32` can resolve.
    fn variance_obs(&self, at: usize) -> f64 {
        self.predictions[at].variance_obs() + square(1e-4 * self.tolerances[at]) + f64::MIN_POSITIVE
    }

    fn rmse_factor(&self, target: usize, gap: impl Fn(usize) -> f64) -> f64 {
        libm::sqrt(1.0 + self.average(target, |at| square(gap(at)) / self.variance_obs(at)))
    }

    fn measure_loss(&self, device: &mut Answers<'_>, all: &mut [Accuracy]) -> Option<()> {
        let rows =
            self.data.inputs.chunks(self.bounds.len()).zip(self.data.targets.chunks(all.len()));
        let mut answers = vec![(0.0, None); all.len()];
        for ((point, readings), means) in
            rows.step_by(self.stride).zip(self.row_means.chunks(all.len()))
        {
            device(point, false, &mut answers)?;
            for (target, (own, &(mean, _))) in all.iter_mut().zip(&answers).enumerate() {
                let (exact, reading) = (means[target], readings[target]);
                own.lost_max = own.lost_max.max((mean - exact).abs());
                own.lost_rms = libm::hypot(own.lost_rms, mean - exact);
                own.training_rmse = libm::hypot(own.training_rmse, mean - reading);
                own.exact_training_rmse = libm::hypot(own.exact_training_rmse, exact - reading);
            }
        }
        let root_count = libm::sqrt((self.row_means.len() / all.len()) as f64);
        for own in all {
            for norm in [&mut own.lost_rms, &mut own.training_rmse, &mut own.exact_training_rmse] {
                *norm /= root_count;
            }
        }
        Some(())
    }
}

pub fn square(value: f64) -> f64 {
    value * value
}
