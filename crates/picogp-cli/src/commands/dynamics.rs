//! `picogp dynamics`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use picogp::analysis::{self, Error};

use super::spectrum::Queries;
use crate::dataset::{Columns, Dataset};
use crate::kernel_text::KernelText;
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
        let data = Dataset::for_fitting(&self.data, &self.columns, &self.reading)?;
        let queries = Queries::open(&self.points, &data.input_names, &self.reading)?;
        let dynamics = analysis::Dynamics::new(&text.kernel, data.points(), data.targets());
        let dynamics = dynamics.map_err(|error| match error {
            Error::Gp(error @ picogp::Error::Kernel(_)) => text.explain(error),
            Error::Gp(error) => data.explain(error),
            other => other.into(),
        })?;

        let names = data.target_names.iter().flat_map(|y| [format!("{y}_mean"), format!("{y}_sd")]);
        queries.print(&text, &names.collect::<Vec<_>>(), |rows| {
            let predictions = dynamics.predictions(self.time, rows.points())?;
            Ok(predictions.iter().flat_map(|at| [at.mean, at.sd()]).collect())
        })
    }
}
