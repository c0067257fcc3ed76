//! `picogp predict`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use picogp::{Error, Precision, Real};

use crate::model_file::StoredModel;
use crate::output::Csv;
use crate::table::{Reading, Table};

/// The numbers read at a time, which bounds the memory whatever the file's length.
const BATCH: usize = 1 << 17;

/// Print the mean and standard deviations at each row of a table, as CSV
#[derive(Args)]
#[command(after_help = "Example:\n  picogp predict sensor.pgp readings.csv > corrected.csv")]
pub struct Predict {
    /// A model file
    model: PathBuf,
    /// The points; columns are found by name, and `-` is standard input
    #[arg(value_name = "POINTS.csv")]
    points: PathBuf,
    /// Leave out the standard deviations, which cost far more than the mean
    #[arg(long)]
    mean_only: bool,
    /// Start each row with its inputs
    #[arg(long)]
    with_inputs: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        let stored = StoredModel::read(&self.model)?;
        match stored.precision()? {
            Precision::F32 => self.print::<f32>(&stored),
            Precision::F64 => self.print::<f64>(&stored),
        }
    }

    fn print<T: Real>(&self, stored: &StoredModel) -> Result<()> {
        let file = stored.open::<T>()?;
        let model = file.model();
        let mut table = Table::open(&self.points, self.reading)?;
        let mut inputs: Vec<String> = file.input_names().map(String::from).collect();
        if inputs.is_empty() {
            let (count, title) = (model.inputs(), &table.title);
            ensure!(
                table.names.len() == count,
                "the model has no names, so {title} needs just its {count} inputs"
            );
            inputs.clone_from(&table.names);
        }
        let columns = table.columns(&inputs)?;

        let target = file.target_name().unwrap_or("y");
        let outputs = &["mean", "sd", "sd_obs"][..if self.mean_only { 1 } else { 3 }];
        let mut names = if self.with_inputs { inputs } else { Vec::new() };
        names.extend(outputs.iter().map(|output| format!("{target}_{output}")));

        let mut csv = Csv::new();
        // The header waits for the first batch, so that most mistakes print nothing.
        let mut header = Some(names);
        loop {
            let rows = table.read(&columns, BATCH.div_ceil(columns.len()))?;
            let results = if self.mean_only {
                model.means(rows.points())
            } else {
                let predictions = model.predictions(rows.points());
                predictions
                    .map(|all| all.iter().flat_map(|p| [p.mean, p.sd(), p.sd_obs()]).collect())
            };
            let results = results.map_err(|error| match error {
                Error::Point { index, cause } => {
                    anyhow!("{}, line {}: {cause}", table.title, rows.lines[index])
                }
                other => other.into(),
            })?;
            if let Some(names) = header.take() {
                csv.header(&names)?;
            }
            if results.is_empty() {
                return csv.finish();
            }
            for (point, results) in rows.points().zip(results.chunks(outputs.len())) {
                if self.with_inputs {
                    csv.cells(point)?;
                }
                csv.cells(results)?;
                csv.end_row()?;
            }
        }
    }
}
