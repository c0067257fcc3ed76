//! Panels that show each reading's error, which for a sound model has no pattern.

use anyhow::{Context, Result};
use picogp::workflow::Z_95;
use picogp::{Prediction, Real};

use super::slices::Slice;
use super::{Known, Source, Subject};
use crate::chart::{Axis, Marks, Panel, Scale, colour, ends};
use crate::model_file::target_names;

/// Some rows, with each reading's error in standard deviations.
pub type Residuals<'a> = Vec<(&'a Known, Vec<f64>)>;

impl<T: Real> Subject<'_, T> {
    /// Those of the new data, or else of the model's own rows, each from the others.
    pub fn residuals(&self) -> Result<Residuals<'_>> {
        let model = self.file.model();
        let last = self.known.last().context("the model file holds no data; give DATA.csv")?;
        let shown = self
            .known
            .iter()
            .filter(|known| (known.source == Source::New) == (last.source == Source::New));
        let errors = |known: &Known| {
            let predictions = if known.source == Source::Training {
                self.left_out()?
            } else {
                model.predictions(known.inputs.chunks_exact(model.inputs()))?
            };
            let error = |(at, &reading): (&Prediction<T>, &f64)| {
                let mean = at.mean.to_f64();
                let gap =
                    if model.is_log() { mean * (reading / mean).ln() } else { reading - mean };
                gap / at.sd_obs().to_f64()
            };
            anyhow::Ok(predictions.iter().zip(&known.targets).map(error).collect())
        };
        shown.map(|known| Ok((known, errors(known)?))).collect()
    }

    pub fn residual_panel(&self, residuals: &Residuals<'_>, target: usize, slice: &Slice) -> Panel {
        let names = target_names(self.file);
        let y = Axis::new(format!("error of {} in sd", names[target]), Scale::Linear);
        let mut panel = Panel::new("", slice.axis.clone(), y);
        panel.add(
            "95% of readings",
            colour(5),
            Marks::Band(ends(slice.xs()).map(|x| [x, -Z_95, Z_95]).into()),
        );
        for (known, errors) in residuals {
            let rows = known.inputs.chunks(self.file.inputs()).zip(errors.chunks(names.len()));
            let (name, colour) = known.source.style();
            panel.add(
                name,
                colour,
                Marks::dots(rows.map(|(point, errors)| [point[slice.along], errors[target]])),
            );
        }
        panel
    }
}
