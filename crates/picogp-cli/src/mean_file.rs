//! Exported files that give a mean in some other way than a model does.

use std::ops::Deref;

use anyhow::{Result, anyhow};
use picogp::Real;
use picogp::file::{Description, GridFile, IntegerFile};
use picogp::fixed::Scale;
use picogp::grid::GridError;
use serde_json::{Map, Value, json};

use crate::model_file::{input_names, target_names};
use crate::output::{quoted, rounded};

pub enum MeanFile<'a> {
    Fixed(IntegerFile<'a>),
    Grid32(GridFile<'a, f32>),
    Grid64(GridFile<'a, f64>),
}

impl<'a> Deref for MeanFile<'a> {
    type Target = Description<'a>;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Fixed(file) => file,
            Self::Grid32(file) => file,
            Self::Grid64(file) => file,
        }
    }
}

impl MeanFile<'_> {
    /// Each target's mean, point after point, as the device finds it. An error starts with the
    /// `place` of its row.
    pub fn means(&self, points: &[f64], place: impl Fn(usize) -> String) -> Result<Vec<f64>> {
        let mut means = Vec::new();
        for (row, point) in points.chunks_exact(self.inputs()).enumerate() {
            let added = match self {
                Self::Fixed(file) => add_fixed(file, point, &mut means),
                Self::Grid32(file) => add_from_grid(file, point, &mut means),
                Self::Grid64(file) => add_from_grid(file, point, &mut means),
            };
            added.map_err(|error| error.context(place(row)))?;
        }
        Ok(means)
    }

    /// Turns a classifier's scores at a point into the logs of their probabilities, and returns the
    /// likeliest class.
    pub fn decide(&self, scores: &mut [f64]) -> usize {
        let sharpness = if let Self::Fixed(file) = self { file.sharpness() } else { None };
        let top = scores.iter().copied().fold(f64::MIN, f64::max);
        let likeliest = scores.iter().position(|&score| score == top).unwrap_or(0);
        scores
            .iter_mut()
            .for_each(|score| *score = f64::from(sharpness.unwrap_or(1.0)) * (*score - top));
        let log_total = scores.iter().map(|&log| f64::exp(log)).sum::<f64>().ln();
        scores.iter_mut().for_each(|log| *log -= log_total);
        likeliest
    }
}

fn add_fixed(file: &IntegerFile<'_>, point: &[f64], means: &mut Vec<f64>) -> Result<()> {
    let model = file.model();
    let encode = |(input, (scale, &value)): (usize, (Scale, &f64))| {
        scale.encode(value).ok_or_else(|| {
            let [low, high] = [i32::MIN, i32::MAX].map(|end| rounded(scale.decode(end)));
            anyhow!(
                "in fixed point, {} must be from {low} to {high}",
                quoted(&input_names(file)[input])
            )
        })
    };
    let point =
        model.input_scales().zip(point).enumerate().map(encode).collect::<Result<Vec<_>>>()?;
    for (target, scale) in model.target_scales().enumerate() {
        means.push(scale.decode(model.mean_of(target, &point)?));
    }
    Ok(())
}

fn add_from_grid<T: Real>(
    file: &GridFile<'_, T>,
    point: &[f64],
    means: &mut Vec<f64>,
) -> Result<()> {
    let mut own = vec![T::ZERO; file.targets()];
    file.grid().means(point, &mut own).map_err(|error| match error {
        GridError::Outside { input } => anyhow!(
            "{} is over a tenth beyond its range in the training data, where a grid ends",
            quoted(&input_names(file)[input])
        ),
        other => other.into(),
    })?;
    means.extend(own.into_iter().map(T::to_f64));
    Ok(())
}

/// The inputs' scales and then the targets', for a report.
pub fn scales_by_name(file: &Description<'_>, scales: &[Scale]) -> Option<Value> {
    let describe = |(name, scale): (String, &Scale)| {
        (name, json!({ "offset": scale.offset, "fraction_bits": scale.fraction_bits }))
    };
    let names = input_names(file).into_iter().chain(target_names(file));
    (!scales.is_empty()).then(|| names.zip(scales).map(describe).collect::<Map<_, _>>().into())
}
