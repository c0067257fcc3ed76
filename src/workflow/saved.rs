//! Means and scores from a file of any kind, as the device would find them.

use alloc::vec;
use alloc::vec::Vec;

use super::scores::exponential;
use super::{ClassScores, Error, NODES, Samples, Scores};
use crate::file::{AnyFile, FloatFile, IntegerFile, ModelFile};
use crate::grid::GridError;
use crate::{Kernel, Prediction, Real};

impl AnyFile<'_> {
    /// Each target's mean, or each class's score, at points that lie one after another.
    pub fn means(&self, points: &[f64]) -> Result<Vec<f64>, Error> {
        match self {
            Self::F32(file) => file.means(points),
            Self::F64(file) => file.means(points),
            Self::Fixed(file) => fixed_means(file, points),
        }
    }

    /// A classifier's [sharpness](crate::classify::Classifier::sharpness).
    pub fn sharpness(&self) -> Option<f64> {
        match self {
            Self::F32(FloatFile::Model(file)) => Some(file.classifier()?.sharpness().into()),
            Self::F64(FloatFile::Model(file)) => Some(file.classifier()?.sharpness()),
            Self::Fixed(file) => file.sharpness().map(f64::from),
            _ => None,
        }
    }

    /// How well it predicts each target of some samples.
    pub fn scores(&self, samples: &Samples) -> Result<Vec<Scores>, Error> {
        let (targets, readings) = (self.targets(), &samples.outputs);
        Ok(match self {
            Self::F32(FloatFile::Model(file)) if file.model().has_variance() => Scores::each(
                targets,
                &file.model().predictions(samples.points())?,
                readings,
                file.model().is_log(),
            ),
            Self::F64(FloatFile::Model(file)) if file.model().has_variance() => Scores::each(
                targets,
                &file.model().predictions(samples.points())?,
                readings,
                file.model().is_log(),
            ),
            _ => {
                let bare = |mean| Prediction { mean, ..Prediction::default() };
                let means: Vec<_> = self.means(&samples.inputs)?.into_iter().map(bare).collect();
                let without_bars = |scores| Scores { coverage95: None, nlpd: None, ..scores };
                Scores::each(targets, &means, readings, false)
                    .into_iter()
                    .map(without_bars)
                    .collect()
            }
        })
    }

    /// How well it predicts the classes of some samples; `None` unless it is a classifier.
    pub fn class_scores(&self, samples: &Samples) -> Result<Option<ClassScores>, Error> {
        let Some(sharpness) = self.sharpness() else { return Ok(None) };
        Ok(Some(ClassScores::new(sharpness, &mut self.means(&samples.inputs)?, &samples.outputs)))
    }
}

impl<T: Real> ModelFile<'_, T> {
    /// For each reading of the training data, row after row, what a fit to the other rows predicts.
    /// A classifier's means are its scores.
    pub fn left_out(&self) -> Result<Vec<Prediction<f64>>, Error> {
        let (model, stored) = (self.model(), self.kernel_text().zip(self.training_data()));
        let cannot =
            || Error::Unsuited("this model cannot be fitted again without each row".into());
        let (text, data) =
            stored.filter(|_| model.variance_method().has_factor()).ok_or_else(cannot)?;
        let kernel: Kernel<NODES> = text.parse().map_err(crate::Error::Kernel)?;
        let gp = self.gp(&kernel);
        if let Some(classifier) = self.classifier() {
            return Ok(classifier.left_out(gp, data)?);
        }
        let found = gp.leave_one_out(
            data.inputs.chunks_exact(model.inputs()),
            data.targets.chunks_exact(model.targets()),
        )?;
        Ok(if model.is_log() { found.into_iter().map(exponential).collect() } else { found })
    }
}

impl<T: Real> FloatFile<'_, T> {
    fn means(&self, points: &[f64]) -> Result<Vec<f64>, Error> {
        let means = match self {
            Self::Model(file) => file.model().means(points.chunks_exact(file.inputs()))?,
            Self::Grid(file) => {
                let mut means = vec![T::ZERO; points.len() / file.inputs() * file.targets()];
                let rows = points.chunks_exact(file.inputs()).zip(means.chunks_mut(file.targets()));
                for (row, (point, means)) in rows.enumerate() {
                    file.grid().means(point, means).map_err(|error| match error {
                        GridError::Outside { input } => {
                            Error::OutOfRange { row, input, range: None }
                        }
                        GridError::Point(cause) => crate::Error::from((row, cause)).into(),
                        other => Error::Unsuited(alloc::format!("{other}")),
                    })?;
                }
                means
            }
        };
        Ok(means.into_iter().map(T::to_f64).collect())
    }
}

fn fixed_means(file: &IntegerFile<'_>, points: &[f64]) -> Result<Vec<f64>, Error> {
    let (model, mut means) = (file.model(), Vec::new());
    for (row, point) in points.chunks_exact(file.inputs()).enumerate() {
        let encoded =
            model.input_scales().zip(point).enumerate().map(|(input, (scale, &value))| {
                let range = Some([i32::MIN, i32::MAX].map(|end| scale.decode(end)));
                scale.encode(value).ok_or(Error::OutOfRange { row, input, range })
            });
        let point = encoded.collect::<Result<Vec<_>, _>>()?;
        for (target, scale) in model.target_scales().enumerate() {
            means.push(scale.decode(model.mean_of(target, &point)?));
        }
    }
    Ok(means)
}
