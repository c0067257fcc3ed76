//! `picogp fit`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use picogp::file::{Contents, TrainingData};
use picogp::{Cg, Gp, Mean, Real, Solver};
use serde_json::json;

use super::Precision;
use crate::kernel_text::KernelText;
use crate::output::{note, report, write_file};
use crate::table::{Reading, Table};

/// The most points that `--solver auto` factorises, in 4 GiB.
const LARGEST_FACTOR: usize = 32_768;

/// Fit a model to a table, report on it, and save it
#[derive(Args)]
#[command(
    after_help = "Example:\n  picogp fit bench.csv -o sensor.pgp -k 'rbf(l=20)' --noise 0.01"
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
    /// The column to predict [default: the last]
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// The columns to predict it from [default: all the others]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    inputs: Vec<String>,
    /// The noise variance; the same as `+ white(v=fixed(V))`
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    noise: Option<f64>,
    /// The prior mean
    #[arg(long, default_value = "constant")]
    mean: MeanChoice,
    /// Use the kernel exactly as written
    #[arg(long)]
    no_train: bool,
    /// The precision to fit and predict in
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
}

#[derive(Clone, Copy, ValueEnum)]
enum MeanChoice {
    Zero,
    Constant,
}

#[derive(Clone, Copy, ValueEnum)]
enum SolverChoice {
    Auto,
    Cholesky,
    Cg,
}

impl Fit {
    pub fn run(self) -> Result<()> {
        match self.precision {
            Precision::F32 => self.fit::<f32>(),
            Precision::F64 => self.fit::<f64>(),
        }
    }

    fn fit<T: Real>(&self) -> Result<()> {
        let mut text = KernelText::parse(&self.kernel)?;
        if let Some(noise) = self.noise {
            ensure!(
                text.kernel.noise().is_none(),
                "give the noise as `--noise` or as `white`, not both"
            );
            ensure!(
                noise >= 0.0 && noise.is_finite(),
                "`--noise` is a variance: finite, and not negative"
            );
            text =
                KernelText::parse(&format!("{} + white(v=fixed({:e}))", text.kernel, noise.abs()))?;
        }
        if same_file::is_same_file(&self.data, &self.output).unwrap_or(false) {
            bail!(
                "the model would overwrite its data, {}; choose another `-o`",
                self.data.display()
            );
        }
        let mut table = Table::open(&self.data, self.reading)?;
        let target =
            self.target.as_ref().map_or(Ok(table.names.len() - 1), |name| table.column(name))?;
        let mut columns: Vec<usize> = (0..table.names.len()).filter(|&c| c != target).collect();
        if !self.inputs.is_empty() {
            columns = table.columns(&self.inputs)?;
        }
        ensure!(!columns.is_empty(), "no inputs");
        let names = columns.iter().map(|&c| table.name_of(c)).collect::<Result<Vec<_>>>()?;
        let target_name = table.name_of(target)?;
        columns.push(target);
        let rows = table.read_all(&columns)?;
        let d = names.len();
        let inputs: Vec<f64> = rows.points().flat_map(|row| &row[..d]).copied().collect();
        let targets: Vec<f64> = rows.points().map(|row| row[d]).collect();
        if !self.no_train {
            note("note: the kernel is used as written");
        }
        let solver = match self.solver {
            SolverChoice::Auto if targets.len() <= LARGEST_FACTOR => Solver::Cholesky,
            SolverChoice::Cholesky => Solver::Cholesky,
            _ => Solver::Cg(Cg::default()),
        };
        let mean = match self.mean {
            MeanChoice::Zero => Mean::Zero,
            MeanChoice::Constant => Mean::Average,
        };
        let gp = Gp::new(&text.kernel).mean(mean).solver(solver);
        let model = gp.fit::<T>(inputs.chunks(d), &targets).map_err(|error| text.explain(error))?;
        let data = TrainingData { inputs: &inputs, targets: &targets };
        let contents = Contents::new(&model)
            .kernel(&text.kernel)
            .names(&names, &target_name)
            .training_data(data);
        write_file(&self.output, &contents.to_vec()?)?;
        let fields = json!({
            "kernel": text.kernel.to_string(),
            "noise": model.noise().to_f64(),
            "jitter": model.jitter().to_f64(),
            "log_likelihood": model.log_likelihood().map(T::to_f64),
            "points": model.points(),
        });
        report(&fields, self.json)
    }
}
