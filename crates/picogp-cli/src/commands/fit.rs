//! `picogp fit`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use picogp::train::Objective;
use picogp::workflow::{self, Recipe, Search, SolverChoice};
use picogp::{Error, Mean};
use serde_json::json;

use super::{Precision, one_of};
use crate::config::Config;
use crate::dataset::{Columns, Dataset};
use crate::destination::Destination;
use crate::kernel_text::KernelText;
use crate::model_file::units_by_name;
use crate::output::{lift_first_target, note};
use crate::progress;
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
    /// The kernel [default: the simplest of a few structures that holds]
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    kernel: Option<String>,
    /// Read any of these options from a TOML file; the command line overrides it
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    /// The target holds class labels, as text or numbers
    #[arg(long)]
    classify: bool,
    /// The noise variance; the same as `+ white(v=fixed(V))` [default: learned]
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    noise: Option<f64>,
    /// The column that holds each row's noise variance
    #[arg(long, value_name = "NAME")]
    noise_column: Option<String>,
    /// Model the logarithm of a positive target, whose errors are in proportion to it
    #[arg(long)]
    log_target: bool,
    /// Fit every reading, however far it is from the others
    #[arg(long)]
    keep_outliers: bool,
    /// The prior mean [default: constant, unless a plane is chosen]
    #[arg(long, ignore_case = true, value_parser = one_of(MEANS))]
    mean: Option<Mean>,
    /// Shift and scale inputs to a mean of 0 and a variance of 1; the model keeps the scaling
    #[arg(long)]
    standardize: bool,
    /// Give each target its own multiple of the kernel, as training does when it learns the noise
    #[arg(long)]
    scale_targets: bool,
    /// The precision to fit and predict in; f32 trains a model that it can hold
    #[arg(long, default_value = "f64", ignore_case = true, value_parser = super::precision())]
    precision: Precision,
    /// How to solve
    #[arg(long, default_value = "auto", ignore_case = true, value_parser = one_of(SOLVERS))]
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
    training: Training,
    #[command(flatten)]
    reading: Reading,
}

const MEANS: &[(&str, Mean, &str)] =
    &[("zero", Mean::Zero, ""), ("constant", Mean::Average, ""), ("linear", Mean::Linear, "")];

const SOLVERS: &[(&str, SolverChoice, &str)] = &[
    ("auto", SolverChoice::Auto, ""),
    ("cholesky", SolverChoice::Cholesky, ""),
    ("cg", SolverChoice::Cg, ""),
];

#[derive(Args)]
#[command(next_help_heading = "Training")]
struct Training {
    /// Use the kernel exactly as written; noise that is not given is then zero
    #[arg(long)]
    no_train: bool,
    /// What to make as large as possible
    #[arg(long, default_value = "posterior", ignore_case = true, value_parser = one_of(OBJECTIVES))]
    objective: Objective,
    /// Random starts, after those from the kernel's text and the data's scales
    #[arg(long, value_name = "N", default_value_t = 3)]
    restarts: usize,
    /// The seed of the restarts and of the subset
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Train on a random subset of this many points; the model still uses all
    #[arg(long, value_name = "N", default_value_t = 2048, value_parser = clap::value_parser!(u32).range(2..))]
    train_points: u32,
}

const OBJECTIVES: &[(&str, Objective, &str)] = &[
    (
        "posterior",
        Objective::Posterior,
        "The marginal likelihood with weak priors, and care for copies, bad readings and uneven noise",
    ),
    ("marginal", Objective::Marginal, "The plain marginal likelihood"),
    ("loo", Objective::LeaveOneOut, "The plain leave-one-out likelihood"),
];

impl Fit {
    /// `config` is the file that some of the options came from.
    pub fn run(self, config: Option<&Config>) -> Result<()> {
        let text =
            self.kernel.as_ref().map(|text| KernelText::parse_from(text, config)).transpose()?;
        ensure!(self.memory > 0.0, "`--memory` is in GiB, and must be above 0");
        let inputs = [&*self.data, self.config.as_ref().unwrap_or(&self.data)];
        let output = Destination::beside_report(&self.output, &inputs)?;
        let noises = self.noise_column.as_deref();
        let read = if self.classify { Dataset::for_classifying } else { Dataset::for_fitting };
        let (data, recipe) =
            (read(&self.data, &self.columns, noises, &self.reading)?, self.recipe(text.as_ref()));
        let spinner = progress::bar("", None);
        let fitted = recipe.fit(&data, &|stage| spinner.set_prefix(stage));
        drop(spinner);
        let fitted = fitted.map_err(|error| self.explain(error, text.as_ref(), &data))?;
        fitted.report.notes.iter().for_each(|said| note(format_args!("note: {said}")));

        let mut report = json!(fitted.report);
        report["units"] =
            units_by_name(&data.input_names, data.units.iter().map(String::as_str)).into();
        lift_first_target(&mut report);
        output.write(&fitted.file)?;
        output.report(&report, self.json)
    }

    fn recipe(&self, text: Option<&KernelText>) -> Recipe {
        let Training { no_train, objective, restarts, seed, train_points } = self.training;
        Recipe {
            kernel: text.map(|text| text.kernel.clone()),
            noise: self.noise.map(|noise| noise + 0.0),
            log_target: self.log_target,
            keep_outliers: self.keep_outliers,
            mean: self.mean,
            standardize: self.standardize,
            scale_targets: self.scale_targets,
            precision: self.precision,
            solver: self.solver,
            memory: (self.memory * f64::from(1 << 30)) as usize,
            search: (!no_train).then_some(Search {
                objective,
                restarts,
                seed,
                points: train_points as usize,
            }),
        }
    }

    fn explain(
        &self,
        error: workflow::Error,
        text: Option<&KernelText>,
        data: &Dataset,
    ) -> anyhow::Error {
        let workflow::Error::Model(error) = error else { return error.into() };
        match error {
            Error::IllConditioned(Precision::F32) if self.training.no_train => {
                anyhow!("{error}; without `--no-train`, training finds a model that f32 can hold")
            }
            Error::IllConditioned(_)
                if !self.training.no_train
                    && (self.noise.is_some()
                        || text.is_some_and(|text| text.kernel.noise().is_some())) =>
            {
                anyhow!("{error}; or leave the noise for training to find")
            }
            Error::Kernel(_) if let Some(text) = text => text.explain(error),
            other => data.explain(other),
        }
    }
}
