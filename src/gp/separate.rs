//! Targets that each have a noise of their own in each row, and so a factor of their own.

use alloc::vec::Vec;

use super::data::{Data, PointList};
use super::{Error, Gp, Layout, Model, Prediction, Summary, Tuning, VarianceMethod};
use crate::kernel::{Origin, Point};
use crate::num::Real;

impl<const K: u32> Gp<'_, K> {
    /// Whether its targets are fitted one by one.
    pub(crate) fn separates(self, targets: usize) -> bool {
        targets > 1 && self.tuning.stride == targets
    }

    /// Runs a job on each target's own process and readings.
    fn for_each_target<R>(
        self,
        data: &Data<impl PointList, impl PointList>,
        job: impl Fn(Self, &[f64]) -> Result<R, Error>,
    ) -> Result<Vec<R>, Error> {
        let Tuning { multiples, stride, scales, profiles, widening } = self.tuning;
        let own = |target: usize| {
            let readings =
                data.targets.clone().map(|row| Origin::<f64>::at(row.input(target)).high);
            let tuning = Tuning {
                multiples: multiples.get(target..).unwrap_or_default(),
                stride,
                widening,
                scales: scales.get(target..=target).unwrap_or_default(),
                profiles: profiles.chunks(2 * data.inputs + 6).nth(target).unwrap_or_default(),
            };
            job(Self { tuning, ..self }, &readings.collect::<Vec<_>>())
        };
        (0..data.outputs).map(own).collect()
    }

    pub(super) fn fit_separately<T: Real>(
        self,
        data: &Data<impl PointList, impl PointList>,
    ) -> Result<Model<T, Vec<T>, K>, Error> {
        let models = self.for_each_target(data, |gp, readings| {
            gp.fit_data::<T>(&Data::new::<T>(data.points.clone(), readings)?)
        })?;
        let (first, mut memory) = (&models[0], Vec::new());
        if first.variance_method() != VarianceMethod::Factor
            || models.iter().any(|own| own.points() != first.points())
        {
            return Err(Error::NeedsFactor);
        }
        let mut append = |models: &[Model<T, Vec<T>, K>],
                          part: fn(&Layout) -> core::range::Range<usize>| {
            let start = memory.len();
            models.iter().for_each(|own| memory.extend(&own.memory[part(&own.layout)]));
            (start..memory.len()).into()
        };
        let layout = Layout {
            features: append(&models[..1], |layout| layout.features),
            weights: append(&models, |layout| layout.weights),
            solver: append(&models, |layout| layout.solver),
            priors: append(&models, |layout| layout.priors),
            program: append(&models[..1], |layout| layout.program),
            outputs: models.len(),
            ..first.layout
        };
        let jitter = models.iter().map(Model::jitter).fold(T::ZERO, T::at_least);
        let log_likelihood =
            models.iter().try_fold(T::ZERO, |sum, own| Some(sum + own.log_likelihood()?));
        let summary = Summary {
            method: VarianceMethod::FactorEach,
            jitter,
            log_likelihood: log_likelihood
                .filter(|_| !self.tuning.multiples.contains(&f64::INFINITY)),
            ..first.summary
        };
        Ok(Model { memory, layout, summary, simd: first.simd })
    }

    pub(super) fn leave_one_out_separately<T: Real>(
        self,
        data: &Data<impl PointList, impl PointList>,
    ) -> Result<Vec<Prediction<T>>, Error> {
        let each = self.for_each_target(data, |gp, readings| {
            gp.leave_out(Data::new::<T>(data.points.clone(), readings)?)
        })?;
        Ok(super::batch::interleave(&each))
    }
}
