//! `picogp dynamics`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use picogp::analysis::{self, Error};
use picogp::workflow::Z_95;

use super::points::in_text;
use crate::chart::{self, Axis, GREY, Marks, Panel, Plotting, Scale, colour, ends, evenly};
use crate::dataset::{Columns, Dataset};
use crate::kernel_text::{KernelText, NODES};
use crate::progress;
use crate::queries::Queries;
use crate::table::Reading;

/// Print the mean and sd of infinitely wide networks after training by gradient flow, as CSV
#[derive(Args)]
#[command(
    after_help = "Example:\n  picogp dynamics 'relu_ntk(depth=3, b=0.1)' data.csv grid.csv --time 100"
)]
pub struct Dynamics {
    /// The network's tangent kernel: `ntk` or `conv_ntk`, which may be scaled and summed
    #[arg(allow_hyphen_values = true)]
    kernel: String,
    /// The training data, whose targets are used as they are
    #[arg(value_name = "DATA.csv")]
    data: PathBuf,
    /// The points; columns are found by name, and `-` is standard input
    #[arg(value_name = "POINTS.csv")]
    points: PathBuf,
    /// The learning rate times the steps, on half the mean squared error; `inf` is the end
    #[arg(long, value_name = "T", allow_hyphen_values = true, value_parser = time)]
    time: f64,
    #[command(flatten)]
    plotting: Plotting,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    reading: Reading,
}

fn time(text: &str) -> Result<f64, Error> {
    text.parse().ok().filter(|&time| time >= 0.0).ok_or(Error::Time)
}

impl Dynamics {
    pub fn run(self) -> Result<()> {
        let text = KernelText::parse(&self.kernel)?;
        let picture = self.plotting.destination(&[&self.data, &self.points])?;
        let data = Dataset::for_fitting(&self.data, &self.columns, None, &self.reading)?;
        ensure!(
            !data.outputs.iter().any(|reading| reading.is_nan()),
            "{} has rows that lack a target; choose one with `--target`",
            data.title
        );
        ensure!(
            picture.is_none() || data.input_names.len() == 1,
            "`--plot` needs data with one input"
        );
        let queries =
            Queries::open(&self.points, &data.input_names, &data.input_kinds, &self.reading)?;
        let dynamics = progress::during("decomposing", || {
            analysis::Dynamics::new(&text.kernel, data.points(), data.targets())
        });
        let dynamics = dynamics.map_err(|error| {
            in_text(error, &text).downcast().map_or_else(|other| other, |error| data.explain(error))
        })?;
        if let Some(picture) = picture {
            chart::save(&picture, &self.panels(&dynamics, &data)?, 1)?;
        }

        let names = data.target_names.iter().flat_map(|y| [format!("{y}_mean"), format!("{y}_sd")]);
        queries.print(
            &names.collect::<Vec<_>>(),
            |rows| {
                dynamics
                    .predictions(self.time, rows.points())
                    .map_err(|error| in_text(error, &text))
            },
            |csv, targets| targets.iter().try_for_each(|at| csv.cells(&[at.mean, at.sd()])),
        )
    }

    /// For each target, the networks' mean and spread across the data and a little beyond.
    fn panels(&self, dynamics: &analysis::Dynamics<NODES>, data: &Dataset) -> Result<Vec<Panel>> {
        let [low, high] = ends(data.inputs.iter().copied());
        let margin = if low < high { 0.2 * (high - low) } else { 1.0 };
        let grid: Vec<f64> = evenly([low - margin, high + margin], 400).collect();
        let predictions = dynamics.predictions(self.time, &grid)?;
        let panel = |(target, name): (usize, &String)| {
            let x = Axis::of_input(&data.input_names[0], &data.input_kinds[0])
                .between([low - margin, high + margin]);
            let mut panel =
                Panel::new(format!("at time {}", self.time), x, Axis::new(name, Scale::Linear));
            let curve = || {
                grid.iter()
                    .zip(predictions.chunks(data.target_names.len()))
                    .map(|(&x, all)| (x, all[target]))
            };
            let band =
                curve().map(|(x, at)| [x, at.mean - Z_95 * at.sd(), at.mean + Z_95 * at.sd()]);
            let dots = data.inputs.iter().zip(data.targets()).map(|(&x, row)| [x, row[target]]);
            panel.add("95% of networks", colour(0), Marks::Band(band.collect()));
            panel.add(
                "mean",
                colour(0),
                Marks::Line(curve().map(|(x, at)| [x, at.mean]).collect()),
            );
            panel.add("training data", GREY, Marks::Dots(dots.collect()));
            panel
        };
        Ok(data.target_names.iter().enumerate().map(panel).collect())
    }
}
