//! `picogp fit`: its options, and the steps that regression and classification share.

mod classes;
mod judge;
mod regression;
mod search;

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use picogp::file::{Contents, TrainingData};
use picogp::{Error, Gp, Kernel, Mean, Model, Real};
use search::{Found, Search};
use serde_json::{Value, json};

use super::Precision;
use crate::config::Config;
use crate::dataset::{Columns, Dataset};
use crate::destination::Destination;
use crate::kernel_text::{KernelText, NODES};
use crate::model_file::units_by_name;
use crate::output::{name_of, note};
use crate::table::Reading;

/// Train a model on a table, report how far to trust it, and save it
#[derive(Args)]
#[command(
    after_help = "Examples:\n  picogp fit bench.csv -o sensor.pgp --target volts --precision f32\n  \
                  picogp fit motors.csv -o faults.pgp --target state --classify"
)]
pub struct Fit {
    /// The training data; `-` is standard input
    #[arg(value_name = "DATA.csv")]
    data: PathBuf,
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The kernel
    #[arg(
        short,
        long,
        value_name = "TEXT",
        default_value = "matern52(l=ard)",
        allow_hyphen_values = true
    )]
    kernel: String,
    /// Read any of these options from a TOML file; the command line overrides it
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    /// The target holds class labels, as text or numbers
    #[arg(long)]
    classify: bool,
    /// The noise variance; the same as `+ white(v=fixed(V))` [default: learned]
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    noise: Option<f64>,
    /// The prior mean
    #[arg(long, default_value = "constant", ignore_case = true)]
    mean: MeanChoice,
    /// Shift and scale inputs to a mean of 0 and a variance of 1; the model keeps the scaling
    #[arg(long)]
    standardize: bool,
    /// Give each target its own multiple of the kernel, as training does when it learns the noise
    #[arg(long)]
    scale_targets: bool,
    /// The precision to fit and predict in; f32 trains a model that it can hold
    #[arg(long, default_value = "f64", ignore_case = true)]
    precision: Precision,
    /// How to solve
    #[arg(long, default_value = "auto", ignore_case = true)]
    solver: SolverChoice,
    /// The most that `--solver auto` gives a Cholesky factor; past it, the fit is matrix-free
    #[arg(long, value_name = "GIB", default_value_t = 4.0)]
    memory: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MeanChoice {
    Zero,
    Constant,
    Linear,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum SolverChoice {
    Auto,
    Cholesky,
    Cg,
}

struct Fitted {
    file: Vec<u8>,
    report: Value,
}

impl Fit {
    /// `config` is the file that some of the options came from.
    pub fn run(self, config: Option<&Config>) -> Result<()> {
        let text = self.kernel_text(config)?;
        ensure!(self.memory > 0.0, "`--memory` is in GiB, and must be above 0");
        let inputs = [&*self.data, self.config.as_ref().unwrap_or(&self.data)];
        let output = Destination::beside_report(&self.output, &inputs)?;
        let Fitted { file, report } = match (self.classify, self.precision) {
            (false, Precision::F32) => self.fit_regression::<f32>(&text),
            (false, Precision::F64) => self.fit_regression::<f64>(&text),
            (true, Precision::F32) => self.fit_classes::<f32>(&text),
            (true, Precision::F64) => self.fit_classes::<f64>(&text),
        }?;
        output.write(&file)?;
        output.report(&report, self.json)
    }

    fn kernel_text(&self, config: Option<&Config>) -> Result<KernelText> {
        let text = KernelText::parse_from(&self.kernel, config)?;
        let Some(noise) = self.noise else { return Ok(text) };
        ensure!(
            text.kernel.noise().is_none(),
            "give the noise as `--noise` or as `white`, not both"
        );
        ensure!(
            noise >= 0.0 && noise.is_finite(),
            "`--noise` is a variance: finite, and not negative"
        );
        text.plus(&format!("white(v=fixed({:e}))", noise.abs()))
    }

    fn memory_bytes(&self) -> usize {
        (self.memory * f64::from(1 << 30)) as usize
    }

    /// The most points whose factor, half a square of `f64`, is within `--memory`.
    fn largest_factor(&self) -> usize {
        (self.memory_bytes() / 4).isqrt()
    }

    /// The process that the options describe.
    fn gp<'a>(&self, kernel: &'a Kernel<NODES>) -> Gp<'a> {
        let gp = Gp::new(kernel).merge_repeats().mean(match self.mean {
            _ if self.classify => Mean::Zero,
            MeanChoice::Zero => Mean::Zero,
            MeanChoice::Constant => Mean::Average,
            MeanChoice::Linear => Mean::Linear,
        });
        let gp = if self.standardize { gp.standardize() } else { gp };
        if self.scale_targets { gp.scale_each_target() } else { gp }
    }

    /// The start of the report.
    fn describe<T: Real>(
        &self,
        model: &Model<T, Vec<T>>,
        found: &Found<'_>,
        data: &Dataset,
    ) -> Value {
        if model.jitter() > T::ZERO {
            note(format_args!(
                "note: added a jitter of {:.1e} to the diagonal; more noise would avoid it",
                model.jitter()
            ));
        }
        json!({
            "kernel": found.kernel().to_string(),
            "inputs": data.input_names,
            "units": units_by_name(&data.input_names, data.units().iter().map(String::as_str)),
            "mean": name_of(if self.classify { &MeanChoice::Zero } else { &self.mean }),
            "standardized": self.standardize,
            "points": data.rows(),
            "distinct_points": data.distinct_points(),
            "skipped_rows": data.skipped,
            "training_points": found.trained.as_ref().map(|trained| trained.rows),
            "precision": T::PRECISION.to_string(),
            "jitter": model.jitter().to_f64(),
            "log_likelihood": model.log_likelihood().map(T::to_f64),
        })
    }

    /// Makes a model's file, with its report and with the `targets` that it was fitted to.
    fn pack<T: Real>(
        &self,
        contents: Contents<'_, T, String>,
        data: &Dataset,
        targets: &[f64],
        report: Value,
    ) -> Result<Fitted> {
        let (note, units) = (report.to_string(), data.units());
        let units: Vec<&str> = units.iter().map(String::as_str).collect();
        let mut contents =
            contents.note(&note).training_data(TrainingData { inputs: &data.inputs, targets });
        if units.iter().any(|unit| !unit.is_empty()) {
            contents = contents.input_units(&units);
        }
        Ok(Fitted { file: contents.to_vec()?, report })
    }

    fn explain(&self, error: Error, text: &KernelText, data: &Dataset) -> anyhow::Error {
        match error {
            Error::IllConditioned(picogp::Precision::F32) if self.search.no_train => {
                anyhow!("{error}; without `--no-train`, training finds a model that f32 can hold")
            }
            Error::IllConditioned(_) if !self.search.no_train && text.kernel.noise().is_some() => {
                anyhow!("{error}; or leave the noise for training to find")
            }
            Error::Kernel(_) => text.explain(error),
            other => data.explain(other),
        }
    }
}
