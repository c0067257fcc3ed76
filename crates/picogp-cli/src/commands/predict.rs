//! `picogp predict`.

mod tolerance;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use picogp::file::{AnyFile, Description, ModelFile};
use picogp::workflow::{Z_95, log_softmax};
use picogp::{Model, Real};
use tolerance::Tolerance;

use crate::model_file::{
    WithModel, explain_range, input_names, label_column, open_table, run_on_model, target_names,
};
use crate::queries::Queries;
use crate::table::{Reading, Rows};

/// Print the mean and standard deviations, or the class and probabilities, at each row of a table, as CSV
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
    tolerance: Tolerance,
    #[command(flatten)]
    reading: Reading,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        run_on_model(&self.model, &self).map(|()| self.tolerance.report())
    }

    fn statistics<T: Real>(&self, model: &Model<T, &[T]>) -> &'static [&'static str] {
        let count = match self.term {
            _ if self.mean_only || !model.has_variance() => 1,
            // A term is not observed alone, so it has no noise.
            Some(_) => 2,
            None if model.is_log() => 5,
            None => 3,
        };
        &["mean", "sd", "sd_obs", "low95", "high95"][..count]
    }

    fn output_names<T: Real>(
        &self,
        inputs: &[String],
        targets: &[String],
        model: &Model<T, &[T]>,
    ) -> Vec<String> {
        let statistics = targets
            .iter()
            .flat_map(|y| self.statistics(model).iter().map(move |what| format!("{y}_{what}")));
        let slopes = targets.iter().flat_map(|y| inputs.iter().map(move |x| format!("d{y}_d{x}")));
        statistics.chain(slopes.filter(|_| self.gradient)).collect()
    }

    /// The outputs, row after row.
    fn outputs<T: Real>(&self, model: &Model<T, &[T]>, rows: &Rows) -> Result<Vec<T>> {
        let count = self.statistics(model).len();
        let statistics = if count == 1 {
            self.tolerance.means(model, rows)?
        } else {
            self.tolerance
                .predictions(model, rows)?
                .iter()
                .flat_map(|p| {
                    let interval = (count > 3).then(|| p.log_interval(T::from_f64(Z_95)));
                    [p.mean, p.sd(), p.sd_obs()]
                        .into_iter()
                        .chain(interval.into_iter().flatten())
                        .take(count)
                })
                .collect()
        };
        if !self.gradient {
            return Ok(statistics);
        }
        let (mut outputs, mut slopes) = (Vec::new(), vec![T::ZERO; model.inputs()]);
        let statistics = statistics.chunks(model.targets() * count);
        for (point, statistics) in rows.points().zip(statistics) {
            outputs.extend(statistics);
            for target in 0..model.targets() {
                model.target(target)?.mean_gradient(point, &mut slopes)?;
                outputs.extend(&slopes);
            }
        }
        Ok(outputs)
    }

    /// The table of points, and the inputs' names.
    fn queries(&self, file: &Description<'_>) -> Result<(Queries, Vec<String>)> {
        let (table, columns) = open_table(file, &self.points, &self.reading, false)?;
        let inputs = if file.input_names().next().is_some() {
            input_names(file)
        } else {
            table.names.clone()
        };
        let queries = Queries::new(table, columns);
        Ok((if self.with_inputs { queries.with_inputs(inputs.clone()) } else { queries }, inputs))
    }
}

/// A classifier's columns.
fn class_names(file: &Description<'_>) -> Vec<String> {
    let y = label_column(file);
    let probabilities = target_names(file).into_iter().map(|label| format!("{y}_p_{label}"));
    [format!("{y}_class")].into_iter().chain(probabilities).collect()
}

impl WithModel for Predict {
    fn run_on<T: Real>(&self, file: &ModelFile<'_, T>) -> Result<()> {
        let (whole, targets) = (file.model(), target_names(file));
        let (queries, inputs) = self.queries(file)?;
        if let Some(classifier) = file.classifier() {
            ensure!(
                !self.gradient && self.term.is_none() && !self.tolerance.is_given(),
                "a classifier has no `--gradient` or `--term`, and no `--tolerance`"
            );
            return queries.print(
                &class_names(file),
                |rows| Ok(whole.means(rows.points())?),
                |csv, scores| {
                    csv.text(&targets[classifier.decide(scores)])?;
                    csv.cells(scores)
                },
            );
        }
        let model = self.term.map_or(Ok(file.model()), |term| whole.term(term as usize - 1))?;
        let names = self.output_names(&inputs, &targets, &model);
        queries.print(&names, |rows| self.outputs(&model, rows), |csv, outputs| csv.cells(outputs))
    }

    fn run_on_means(&self, file: &AnyFile<'_>) -> Result<()> {
        ensure!(
            !self.gradient && self.term.is_none() && !self.tolerance.is_given(),
            "a grid or a model in fixed point has no `--gradient`, `--term` or `--tolerance`"
        );
        let (queries, targets) = (self.queries(file)?.0, target_names(file));
        let means = |rows: &Rows| {
            file.means(&rows.numbers).map_err(|error| explain_range(error, file, &rows.lines))
        };
        let Some(sharpness) = file.sharpness() else {
            let names: Vec<String> = targets.iter().map(|y| format!("{y}_mean")).collect();
            return queries.print(&names, means, |csv, means| csv.cells(means));
        };
        queries.print(&class_names(file), means, |csv, scores| {
            csv.text(&targets[log_softmax(sharpness, scores)])?;
            scores.iter_mut().for_each(|log| *log = log.exp());
            csv.cells(scores)
        })
    }
}
