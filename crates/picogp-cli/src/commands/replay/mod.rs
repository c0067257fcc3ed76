//! `picogp replay`.

mod picture;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::{Args, ValueEnum, value_parser};
use picogp::file::ModelFile;
use picogp::online::{Basis, Effect, Eviction, Gate, Learner, Method, Update, Window};
use picogp::{Error, Prediction, Real};
use serde_json::json;

use super::Precision;
use crate::chart::{self, Plotting};
use crate::dataset::Dataset;
use crate::model_file::{WithModel, open_table, run_on_model};
use crate::output::{Csv, add_targets, note, report};
use crate::progress;
use crate::scores::Scores;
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
    #[arg(long, default_value = "balanced")]
    evict: EvictionChoice,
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
    #[arg(long, default_value = "f32")]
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

#[derive(Clone, Copy, ValueEnum)]
enum EvictionChoice {
    /// The oldest, unless the sample is so near a point that it can merge
    Balanced,
    /// The oldest
    Oldest,
    /// The one that the others predict best
    LeastInformative,
}

/// What a learner made of a log.
struct Run<T> {
    /// Row after row, each made before its row was learned.
    predictions: Vec<Prediction<T>>,
    /// The rows that were offered to it, and what came of each.
    offers: Vec<(usize, Result<Update<T>, Error>)>,
    /// The points that it ended with.
    points: usize,
}

impl Replay {
    pub fn run(self) -> Result<()> {
        run_on_model(&self.model, &self)
    }

    fn replay<T: Real, S: Real>(&self, file: &ModelFile<'_, S>, data: &Dataset) -> Result<()> {
        let (model, picture) =
            (file.model(), self.plotting.destination(&[&self.model, &self.log])?);
        let explain = |error| match error {
            Error::IllConditioned(picogp::Precision::F32) => {
                anyhow!("{error}; `fit --precision f32` finds a model that f32 can hold")
            }
            other => other.into(),
        };
        let run = if let Some(points) = self.basis {
            let basis = Basis::new(points.into()).forget(self.forget.unwrap_or(1.0));
            let memory = vec![T::ZERO; basis.memory_len(&model)];
            self.feed(basis.start(&model, memory).map_err(explain)?, data)?
        } else {
            let window = Window::new(self.window.into()).evict(match self.evict {
                EvictionChoice::Balanced => Eviction::Balanced,
                EvictionChoice::Oldest => Eviction::Oldest,
                EvictionChoice::LeastInformative => Eviction::LeastInformative,
            });
            let memory = vec![T::ZERO; window.memory_len(&model)];
            self.feed(window.start(&model, memory).map_err(explain)?, data)?
        };
        if let Some((row, error)) = run.refusals().find(|(_, error)| !is_glitch(error)) {
            note(format_args!("note: the learner refused line {}: {error}", data.line(row)));
        }
        if let Some(picture) = picture {
            chart::save(&picture, &run.panels(data), 1)?;
        }
        if self.each_row { run.print_rows(data) } else { run.print_scores(data, self.json) }
    }

    fn feed<T: Real>(
        &self,
        mut learner: Learner<T, Vec<T>, impl Method>,
        data: &Dataset,
    ) -> Result<Run<T>> {
        if self.no_gate {
            learner.set_gate(Gate::OFF);
        }
        let mut predictions = vec![Prediction::default(); data.outputs.len()];
        let (mut offers, mut scratch) = (Vec::new(), vec![T::ZERO; learner.scratch_len()]);
        let rows = data.points().zip(data.targets()).zip(predictions.chunks_mut(learner.targets()));
        let bar = progress::bar("replaying", Some(data.rows() as u64));
        for (row, ((point, targets), out)) in rows.enumerate() {
            if row % 256 == 0 {
                bar.set_position(row as u64);
            }
            learner.predict_in(&mut scratch, point, out).map_err(|error| match error {
                Error::Point { cause, .. } => data.explain(Error::Point { index: row, cause }),
                other => other.into(),
            })?;
            if row % self.every == 0 {
                offers.push((row, learner.learn(point, targets)));
            }
        }
        Ok(Run { predictions, offers, points: learner.points() })
    }
}

impl WithModel for Replay {
    fn run_on<S: Real>(&self, file: &ModelFile<'_, S>) -> Result<()> {
        ensure!(file.classifier().is_none(), "a classifier cannot go on learning; fit it again");
        let (table, columns) = open_table(file, &self.log, &self.reading, true)?;
        let (inputs, targets) = columns.split_at(file.model().inputs());
        let data = Dataset::read(table, inputs, targets)?;
        match self.precision {
            Precision::F32 => self.replay::<f32, S>(file, &data),
            Precision::F64 => self.replay::<f64, S>(file, &data),
        }
    }
}

fn is_glitch(error: &Error) -> bool {
    matches!(error, Error::Implausible { .. })
}

impl<T: Real> Run<T> {
    fn refusals(&self) -> impl Iterator<Item = (usize, Error)> {
        self.offers.iter().filter_map(|(row, outcome)| Some((*row, outcome.err()?)))
    }

    fn print_scores(&self, data: &Dataset, json: bool) -> Result<()> {
        let updates = || self.offers.iter().filter_map(|(_, outcome)| outcome.ok());
        let restarts = updates().filter(|update| update.effect == Effect::Restarted).count();
        let mut fields = json!({
            "points": data.rows(),
            "skipped_rows": data.skipped,
            "precision": T::PRECISION.to_string(),
            "learned": updates().count() - restarts,
            "rejected": self.refusals().count(),
            "implausible": self.refusals().filter(|(_, error)| is_glitch(error)).count(),
            "lasting_changes": updates().filter(|update| update.is_lasting_change).count(),
            "restarts": restarts,
            "points_kept": self.points,
        });
        let scores = Scores::each(data.target_names.len(), &self.predictions, &data.outputs);
        let targets = data.target_names.iter().zip(scores).map(|(name, Scores { rmse, coverage95, nlpd })| {
            json!({ "target": name, "rmse": rmse, "coverage95": coverage95, "nlpd": nlpd })
        });
        add_targets(&mut fields, targets.collect());
        report(&fields, json)
    }

    fn print_rows(&self, data: &Dataset) -> Result<()> {
        let names = data.target_names.iter().flat_map(|y| {
            ["mean", "sd", "sd_obs", "surprise"].map(|statistic| format!("{y}_{statistic}"))
        });
        let mut csv = Csv::new();
        csv.header(&names.collect::<Vec<_>>())?;
        for (predictions, readings) in
            self.predictions.chunks(data.target_names.len()).zip(data.targets())
        {
            for (p, &reading) in predictions.iter().zip(readings) {
                csv.cells(&[p.mean, p.sd(), p.sd_obs(), p.surprise(T::from_f64(reading))])?;
            }
            csv.end_row()?;
        }
        csv.finish()
    }
}
