//! A replay as a picture.

use picogp::Real;
use picogp::workflow::{Replayed, Z_95};

use crate::chart::{Axis, GREY, Marks, Panel, Scale, colour};
use crate::dataset::Dataset;

/// The most points on a line or a band. A longer log is averaged down to them.
const MOST_STEPS: usize = 1000;

/// For each target, its readings with their predictions, and under that the errors.
pub fn panels<T: Real>(run: &Replayed<T>, data: &Dataset) -> Vec<Panel> {
    let (targets, x) = (data.target_names.len(), Axis::new("line of the log", Scale::Count));
    let mut panels = Vec::new();
    for (target, name) in data.target_names.iter().enumerate() {
        let row = |row: usize| {
            let (cell, line) = (row * targets + target, data.lines[row] as f64);
            let (mean, sd) =
                (run.predictions[cell].mean.to_f64(), run.predictions[cell].sd_obs().to_f64());
            [line, data.outputs[cell], mean, data.outputs[cell] - mean, Z_95 * sd]
        };
        let rows: Vec<[f64; 5]> = (0..data.rows()).map(row).collect();
        let average = |run: &[[f64; 5]]| {
            std::array::from_fn(|i| run.iter().map(|row| row[i]).sum::<f64>() / run.len() as f64)
        };
        let steps: Vec<[f64; 5]> =
            rows.chunks(rows.len().div_ceil(MOST_STEPS)).map(average).collect();
        let rejected: Vec<[f64; 5]> = run.refusals.iter().map(|&(row, _)| rows[row]).collect();

        let [mut values, mut errors] = [name.clone(), format!("{name} less its prediction")]
            .map(|name| Panel::new("", x.clone(), Axis::new(name, Scale::Linear)));
        let band = steps.iter().map(|&[line, .., reach]| [line, -reach, reach]);
        errors.add("95% of errors, as predicted", colour(0), Marks::Band(band.collect()));
        for (label, colour, rows) in [("readings", GREY, &rows), ("rejected", colour(1), &rejected)]
        {
            if !rows.is_empty() {
                values.add(
                    label,
                    colour,
                    Marks::Dots(rows.iter().map(|&[line, reading, ..]| [line, reading]).collect()),
                );
                errors.add(
                    label,
                    colour,
                    Marks::Dots(rows.iter().map(|&[line, .., error, _]| [line, error]).collect()),
                );
            }
        }
        let means = steps.iter().map(|&[line, _, mean, ..]| [line, mean]);
        values.add("prediction", colour(0), Marks::Line(means.collect()));
        panels.extend([values, errors]);
    }
    panels
}
