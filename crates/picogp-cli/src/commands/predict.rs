//! `picogp predict`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use picogp::file::ModelFile;
use picogp::{Error, Model, Real};

use crate::model_file::{WithModel, find_columns, run_on_model, target_names};
use crate::output::Csv;
use crate::table::{Reading, Rows, Table, explain_at_line};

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
    /// Add the mean's derivative by each input, as `dy_dx`
    #[arg(long)]
    gradient: bool,
    /// Predict one term of the kernel alone, counted from 1 as `picogp info` lists them
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    term: Option<u32>,
    /// Start each row with its inputs
    #[arg(long)]
    with_inputs: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        run_on_model(&self.model, &self)
    }

    fn statistics(&self) -> &'static [&'static str] {
        // A term is not observed alone, so it has no noise.
        &["mean", "sd", "sd_obs"]
            [..if self.mean_only { 1 } else { 3 - usize::from(self.term.is_some()) }]
    }

    fn output_names(&self, inputs: &[String], targets: &[String]) -> Vec<String> {
        let statistics = targets
            .iter()
            .flat_map(|y| self.statistics().iter().map(move |what| format!("{y}_{what}")));
        let slopes = targets.iter().flat_map(|y| inputs.iter().map(move |x| format!("d{y}_d{x}")));
        statistics.chain(slopes.filter(|_| self.gradient)).collect()
    }

    /// The outputs, row after row.
    fn outputs<T: Real>(&self, model: &Model<T, &[T]>, rows: &Rows) -> Result<Vec<T>, Error> {
        let statistics = if self.mean_only {
            model.means(rows.points())?
        } else {
            model
                .predictions(rows.points())?
                .iter()
                .flat_map(|p| {
                    [p.mean, p.sd(), p.sd_obs()].into_iter().take(self.statistics().len())
                })
                .collect()
        };
        if !self.gradient {
            return Ok(statistics);
        }
        let (mut outputs, mut slopes) = (Vec::new(), vec![T::ZERO; model.inputs()]);
        let statistics = statistics.chunks(model.targets() * self.statistics().len());
        for (point, statistics) in rows.points().zip(statistics) {
            outputs.extend(statistics);
            for target in 0..model.targets() {
                model.target(target)?.mean_gradient(point, &mut slopes)?;
                outputs.extend(&slopes);
            }
        }
        Ok(outputs)
    }
}

impl WithModel for Predict {
    fn run_on<T: Real>(&self, file: &ModelFile<'_, T>) -> Result<()> {
        let whole = file.model();
        let model = self.term.map_or(Ok(file.model()), |term| whole.term(term as usize - 1))?;
        let mut table = Table::open(&self.points, &self.reading)?;
        table.keeps_blank_rows = true;
        let columns = find_columns(file, &table, false)?;
        let mut inputs: Vec<String> = file.input_names().map(String::from).collect();
        if inputs.is_empty() {
            inputs.clone_from(&table.names);
        }
        let outputs = self.output_names(&inputs, &target_names(file));
        let names = [if self.with_inputs { &inputs[..] } else { &[] }, &outputs].concat();
        let unique: std::collections::HashSet<_> = names.iter().collect();
        ensure!(unique.len() == names.len(), "two output columns would share a name: {names:?}");

        let mut csv = Csv::new();
        for batch in 0.. {
            let rows = table.read(&columns, BATCH.div_ceil(columns.len() + outputs.len()))?;
            let results = self
                .outputs(&model, &rows)
                .map_err(|error| explain_at_line(error, &table.title, &rows.lines))?;
            // The header waits for the first batch, so that most mistakes print nothing.
            if batch == 0 {
                csv.header(&names)?;
            }
            if rows.lines.is_empty() && rows.gaps.is_empty() {
                break;
            }
            let mut complete = rows.points().zip(results.chunks(outputs.len()));
            for is_complete in rows.completeness() {
                match is_complete.then(|| complete.next()).flatten() {
                    Some((point, results)) => {
                        csv.cells(if self.with_inputs { point } else { &[] })?;
                        csv.cells(results)?;
                        csv.end_row()?;
                    }
                    None => csv.empty_row(names.len())?,
                }
            }
        }
        csv.finish()
    }
}
