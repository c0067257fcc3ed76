//! `picogp fit`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use picogp::file::{Contents, TrainingData};
use picogp::train::{Objective, Training};
use picogp::{Cg, Error, Gp, Mean, Real, Solver};
use serde_json::{Value, json};

use super::Precision;
use crate::dataset::{Columns, Dataset};
use crate::judge::Judgement;
use crate::kernel_text::{KernelText, NODES};
use crate::output::{note, report, write_file};
use crate::table::Reading;

/// The most points that `--solver auto` factorises, in 4 GiB.
const LARGEST_FACTOR: usize = 32_768;

/// Train a model on a table, report how far to trust it, and save it
#[derive(Args)]
#[command(
    after_help = "Example:\n  picogp fit bench.csv -o sensor.pgp --target volts --precision f32"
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
    #[command(flatten)]
    columns: Columns,
    /// The noise variance; the same as `+ white(v=fixed(V))` [default: learned]
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    noise: Option<f64>,
    /// The prior mean
    #[arg(long, default_value = "constant")]
    mean: MeanChoice,
    /// Shift and scale inputs to a mean of 0 and a variance of 1; the model keeps the scaling
    #[arg(long)]
    standardize: bool,
    /// Give each target its own multiple of the kernel, as training does when it learns the noise
    #[arg(long)]
    scale_targets: bool,
    /// The precision to fit and predict in; f32 trains a model that it can hold
    #[arg(long, default_value = "f64")]
    precision: Precision,
    /// How to solve
    #[arg(long, default_value = "auto")]
    solver: SolverChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    search: Search,
}

#[derive(Args)]
#[command(next_help_heading = "Training")]
struct Search {
    /// Use the kernel exactly as written; noise that is not given is then zero
    #[arg(long)]
    no_train: bool,
    /// What to make as large as possible
    #[arg(long, default_value = "marginal")]
    objective: ObjectiveChoice,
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

#[derive(Clone, Copy, ValueEnum)]
enum MeanChoice {
    Zero,
    Constant,
    Linear,
}

#[derive(Clone, Copy, ValueEnum)]
enum SolverChoice {
    Auto,
    Cholesky,
    Cg,
}

#[derive(Clone, Copy, ValueEnum)]
enum ObjectiveChoice {
    /// The marginal likelihood
    Marginal,
    /// The leave-one-out likelihood
    Loo,
}

impl Fit {
    pub fn run(self) -> Result<()> {
        let text = self.kernel_text()?;
        ensure!(
            self.output.as_os_str() != "-",
            "the report goes to standard output, so `-o` needs a file"
        );
        if same_file::is_same_file(&self.data, &self.output).unwrap_or(false) {
            bail!(
                "the model would overwrite its data, {}; choose another `-o`",
                self.data.display()
            );
        }
        let data = Dataset::for_fitting(&self.data, &self.columns, &self.reading)?;
        let fields = match self.precision {
            Precision::F32 => self.fit::<f32>(&text, &data),
            Precision::F64 => self.fit::<f64>(&text, &data),
        };
        report(&fields?, self.json)
    }

    fn kernel_text(&self) -> Result<KernelText> {
        let text = KernelText::parse(&self.kernel)?;
        let Some(noise) = self.noise else { return Ok(text) };
        ensure!(
            text.kernel.noise().is_none(),
            "give the noise as `--noise` or as `white`, not both"
        );
        ensure!(
            noise >= 0.0 && noise.is_finite(),
            "`--noise` is a variance: finite, and not negative"
        );
        KernelText::parse(&format!("{} + white(v=fixed({:e}))", text.kernel, noise.abs()))
    }

    fn fit<T: Real>(&self, text: &KernelText, data: &Dataset) -> Result<Value> {
        let explain = |error| self.explain(error, text, data);
        let mut gp = Gp::new(&text.kernel).merge_repeats().mean(match self.mean {
            MeanChoice::Zero => Mean::Zero,
            MeanChoice::Constant => Mean::Average,
            MeanChoice::Linear => Mean::Linear,
        });
        if self.standardize {
            gp = gp.standardize();
        }
        if self.scale_targets {
            gp = gp.scale_each_target();
        }
        let mut trained = None;
        if !self.search.no_train {
            let training = self.search.training(gp).for_precision(T::PRECISION);
            let found = Box::new(
                training.run::<f64, NODES>(data.points(), data.targets()).map_err(explain)?,
            );
            if found.rows < data.rows() {
                note(format_args!(
                    "note: trained on a random {} of the {} rows; the model uses all",
                    found.rows,
                    data.rows()
                ));
            }
            trained = Some(found);
        }
        let (gp, kernel) =
            trained.as_ref().map_or((gp, &*text.kernel), |trained| (trained.gp(), &trained.kernel));

        let solver = self.choose_solver(kernel.noise() > Some(0.0), data)?;
        let model = gp.solver(solver).fit::<T>(data.points(), data.targets()).map_err(explain)?;
        if model.jitter() > T::ZERO {
            note(format_args!(
                "note: added a jitter of {:.1e} to the diagonal; more noise would avoid it",
                model.jitter()
            ));
        }

        let slopes = if matches!(self.mean, MeanChoice::Linear) { model.inputs() } else { 0 };
        let learned = trained.as_ref().map_or(0, |_| kernel.parameters().count()) + slopes;
        let judgement = Judgement::new(gp, &model, data, learned).map_err(explain)?;
        let mut fields = json!({
            "kernel": kernel.to_string(),
            "inputs": data.input_names,
            "standardized": self.standardize,
            "points": data.rows(),
            "distinct_points": model.points(),
            "skipped_rows": data.skipped,
            "training_points": trained.as_ref().map(|trained| trained.rows),
            "precision": T::PRECISION.to_string(),
            "jitter": model.jitter().to_f64(),
            "log_likelihood": model.log_likelihood().map(T::to_f64),
        });
        let is_limited = trained
            .as_ref()
            .is_some_and(|trained| trained.at_precision_limit || !judgement.beats_a_constant);
        if is_limited && self.precision == Precision::F32 {
            note(
                "note: f32 may be holding this model back; compare f64, or `--mean linear` on a trend",
            );
        }
        judgement.add_to(&mut fields);

        let saved_report = fields.to_string();
        let contents =
            Contents::new(&model).kernel(kernel).names(&data.input_names, &data.target_names);
        let contents = contents
            .note(&saved_report)
            .training_data(TrainingData { inputs: &data.inputs, targets: &data.outputs });
        write_file(&self.output, &contents.to_vec()?)?;
        Ok(fields)
    }

    fn choose_solver(&self, has_noise: bool, data: &Dataset) -> Result<Solver> {
        match self.solver {
            SolverChoice::Cholesky => return Ok(Solver::Cholesky),
            SolverChoice::Auto if data.rows() <= LARGEST_FACTOR => return Ok(Solver::Cholesky),
            SolverChoice::Auto => {
                ensure!(
                    has_noise,
                    "over {LARGEST_FACTOR} rows need some noise; give `--noise`, or let training find it"
                );
                if data.distinct_points() <= LARGEST_FACTOR {
                    return Ok(Solver::Cholesky);
                }
            }
            SolverChoice::Cg => {}
        }
        note("note: with CG each sd takes a whole solve, so prefer `predict --mean-only`");
        Ok(Solver::Cg(Cg::default()))
    }

    fn explain(&self, error: Error, text: &KernelText, data: &Dataset) -> anyhow::Error {
        match error {
            Error::IllConditioned(picogp::Precision::F32) if self.search.no_train => {
                anyhow::anyhow!(
                    "{error}; without `--no-train`, training finds a model that f32 can hold"
                )
            }
            Error::IllConditioned(_) if !self.search.no_train && text.kernel.noise().is_some() => {
                anyhow::anyhow!("{error}; or leave the noise for training to find")
            }
            Error::Kernel(_) => text.explain(error),
            other => data.explain(other),
        }
    }
}

impl Search {
    fn training<'a>(&self, gp: Gp<'a>) -> Training<'a> {
        let objective = match self.objective {
            ObjectiveChoice::Marginal => Objective::Marginal,
            ObjectiveChoice::Loo => Objective::LeaveOneOut,
        };
        Training::new(gp)
            .objective(objective)
            .restarts(self.restarts)
            .seed(self.seed)
            .max_points(self.train_points as usize)
    }
}
