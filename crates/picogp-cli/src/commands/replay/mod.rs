//! `picogp replay`.

mod picture;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::{Args, value_parser};
use picogp::file::ModelFile;
use picogp::online::{Basis, Eviction, Gate, Window};
use picogp::workflow::{self, Learning, Replayed, Scores};
use picogp::{Error, Real};
use serde_json::json;

use super::{Precision, one_of};
use crate::chart::{self, Plotting};
use crate::dataset::Dataset;
use crate::model_file::{WithModel, open_table, run_on_model};
use crate::output::{Csv, add_scores, merge, note, report};
use crate::progress;
use crate::table::Reading;

/// Far more than a device holds, and 128 MB in f64.
const MOST_POINTS: i64 = 4096;

/// Run the device's learner over a log: predict each row, then learn from it
#[derive(Args)]
#[command(after_help = "Example:\n  picogp replay sensor.pgp field.csv --window 64 --every 25")]
pub struct Replay {
    /// The model to start from
    model: PathBuf,
    /// The log, oldest row first; columns are found by name, and `-` is standard input
    #[arg(value_name = "LOG.csv")]
    log: PathBuf,
    /// Learn exactly from so many recent points
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u16).range(1..=MOST_POINTS))]
    window: u16,
    /// Which point a full window gives up
    #[arg(long, default_value = "balanced", value_parser = one_of(EVICTIONS))]
    evict: Eviction,
    /// Learn through a fixed basis of so many points instead
    #[arg(long, value_name = "M", conflicts_with_all = ["window", "evict"], value_parser = value_parser!(u16).range(1..=MOST_POINTS))]
    basis: Option<u16>,
    /// What a basis multiplies the weight of the past by at each sample, such as 0.999 [default: 1]
    #[arg(long, value_name = "F", requires = "basis", conflicts_with_all = ["window", "evict"], allow_hyphen_values = true)]
    forget: Option<f32>,
    /// Learn only from complete rows 0, K, 2K, …
    #[arg(long, value_name = "K", default_value = "1")]
    every: NonZeroUsize,
    /// Learn from implausible readings too
    #[arg(long)]
    no_gate: bool,
    /// The learner's precision, whatever the model's
    #[arg(long, default_value = "f32", value_parser = super::precision())]
    precision: Precision,
    /// Print each complete row's prediction and surprise as CSV, in place of the scores
    #[arg(long, conflicts_with = "json")]
    each_row: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    plotting: Plotting,
    #[command(flatten)]
    reading: Reading,
}

const EVICTIONS: &[(&str, Eviction, &str)] = &[
    (
        "balanced",
        Eviction::Balanced,
        "The oldest, unless the sample is so near a point that it can merge",
    ),
    ("oldest", Eviction::Oldest, "The oldest"),
    ("least-informative", Eviction::LeastInformative, "The one that the others predict best"),
];

impl Replay {
    pub fn run(self) -> Result<()> {
        run_on_model(&self.model, &self)
    }

    fn settings(&self) -> workflow::Replay {
        let window = Window::new(self.window.into()).evict(self.evict);
        let basis =
            self.basis.map(|points| Basis::new(points.into()).forget(self.forget.unwrap_or(1.0)));
        let learning = basis.map_or(Learning::Window(window), Learning::Basis);
        let gate = if self.no_gate { Gate::OFF } else { Gate::default() };
        workflow::Replay { learning, gate, every: self.every }
    }

    fn replay<T: Real, S: Real>(&self, file: &ModelFile<'_, S>, data: &Dataset) -> Result<()> {
        let picture = self.plotting.destination(&[&self.model, &self.log])?;
        let bar = progress::bar("replaying", Some(data.rows() as u64));
        let run = self.settings().run::<T, S>(&file.model(), data, &|row| {
            if row % 256 == 0 {
                bar.set_position(row as u64);
            }
        });
        drop(bar);
        let run = run.map_err(|error| match error {
            Error::IllConditioned(Precision::F32) => {
                anyhow!("{error}; `fit --precision f32` finds a model that f32 can hold")
            }
            other => data.explain(other),
        })?;
        let is_glitch = |error: &Error| matches!(error, Error::Implausible { .. });
        if let Some((row, error)) = run.refusals.iter().find(|(_, error)| !is_glitch(error)) {
            note(format_args!("note: the learner refused line {}: {error}", data.lines[*row]));
        }
        if let Some(picture) = picture {
            chart::save(&picture, &picture::panels(&run, data), 1)?;
        }
        if self.each_row {
            return print_rows(&run, data);
        }
        let precision = T::PRECISION.to_string();
        let mut fields =
            json!({ "points": data.rows(), "skipped_rows": data.skipped, "precision": precision });
        merge(&mut fields, json!(run.report));
        let scores = Scores::each(
            data.target_names.len(),
            &run.predictions,
            &data.outputs,
            file.model().is_log(),
        );
        add_scores(&mut fields, &data.target_names, scores);
        report(&fields, self.json)
    }
}

impl WithModel for Replay {
    fn run_on<S: Real>(&self, file: &ModelFile<'_, S>) -> Result<()> {
        ensure!(file.classifier().is_none(), "a classifier cannot go on learning; fit it again");
        let (table, columns) = open_table(file, &self.log, &self.reading, true)?;
        let (inputs, targets) = columns.split_at(file.model().inputs());
        let data = Dataset::read(table, inputs, targets, false)?;
        match self.precision {
            Precision::F32 => self.replay::<f32, S>(file, &data),
            Precision::F64 => self.replay::<f64, S>(file, &data),
        }
    }
}

fn print_rows<T: Real>(run: &Replayed<T>, data: &Dataset) -> Result<()> {
    let names = data.target_names.iter().flat_map(|y| {
        ["mean", "sd", "sd_obs", "surprise"].map(|statistic| format!("{y}_{statistic}"))
    });
    let mut csv = Csv::new();
    csv.header(&names.collect::<Vec<_>>())?;
    for (predictions, readings) in
        run.predictions.chunks(data.target_names.len()).zip(data.targets())
    {
        for (p, &reading) in predictions.iter().zip(readings) {
            csv.cells(&[p.mean, p.sd(), p.sd_obs(), p.surprise(T::from_f64(reading))])?;
        }
        csv.end_row()?;
    }
    csv.finish()
}
