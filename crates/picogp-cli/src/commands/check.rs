//! `picogp check`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args};
use picogp::Gp;
use picogp::validity::{Checker, Error, Verdict};
use serde_json::{Value, json};

use super::Precision;
use crate::kernel_text::KernelText;
use crate::output::{note, report};
use crate::table::{Reading, Table};

/// Validate a kernel, search for points where it is not PSD, and print the memory that a model needs
#[derive(Args)]
#[command(
    group(ArgGroup::new("subject").required(true).args(["kernel", "matrix"])),
    after_help = "Examples:\n  picogp check 'relu_nngp(depth=5, w=2, b=0.05) + rbf(l=1)' --dim 4\n  \
        picogp check --matrix covariance.csv --tolerance 1e-6"
)]
pub struct Check {
    /// The kernel's text
    #[arg(allow_hyphen_values = true)]
    kernel: Option<String>,
    /// The number of inputs [default: the fewest that the kernel allows]
    #[arg(long, value_name = "D")]
    dim: Option<usize>,
    /// The number of training points
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    points: u32,
    /// How long to search; 1 is about two million pairs of points, and 0 is not at all
    #[arg(long, value_name = "E", default_value_t = 0.25)]
    effort: f64,
    /// Check that this square matrix is symmetric and PSD, in place of a kernel
    #[arg(long, value_name = "K.csv", conflicts_with_all = ["dim", "points", "effort"])]
    matrix: Option<PathBuf>,
    /// The precision that the matrix was computed in [default: f64]
    #[arg(long, conflicts_with = "kernel", value_parser = super::precision())]
    precision: Option<Precision>,
    /// Or how far its entries may be off, as a share of the largest
    #[arg(long, value_name = "E", conflicts_with_all = ["kernel", "precision"])]
    tolerance: Option<f64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Check {
    pub fn run(self) -> Result<()> {
        match &self.matrix {
            Some(path) => self.matrix(path),
            None => self.kernel(&KernelText::parse(self.kernel.as_deref().unwrap_or_default())?),
        }
    }

    fn kernel(&self, text: &KernelText) -> Result<()> {
        ensure!((0.0..f64::INFINITY).contains(&self.effort), "--effort must be 0 or more");
        let dim = self.dim.unwrap_or(text.kernel.min_inputs());
        let footprint = Gp::new(&text.kernel).footprint(self.points as usize, dim, 1);
        let footprint = footprint.map_err(|error| text.explain(error))?;
        let mut fields = json!({
            "kernel": text.kernel.to_string(),
            "dim": dim,
            "points": self.points,
            "features": footprint.features,
            "model_bytes_f32": footprint.model.saturating_mul(4),
            "model_bytes_f64": footprint.model.saturating_mul(8),
            "fit_bytes_f32": footprint.firmware.saturating_mul(4),
            "fit_bytes_f64": footprint.firmware.saturating_mul(8),
            "scratch_bytes_f32": footprint.scratch.saturating_mul(4),
            "scratch_bytes_f64": footprint.scratch.saturating_mul(8),
        });
        if self.effort == 0.0 {
            return report(&fields, self.json);
        }

        let checker = Checker::new(dim).effort(self.effort);
        let found =
            [checker.kernel::<f32, _>(&*text.kernel), checker.kernel::<f64, _>(&*text.kernel)];
        let fails = found.each_ref().map(|found| found.as_ref().is_ok_and(|v| !v.passed()));
        let skipped = |error: Error| json!({"verdict": "skipped", "reason": error.to_string()});
        [fields["psd_f32"], fields["psd_f64"]] = found.map(|v| v.map_or_else(skipped, describe));
        report(&fields, self.json)?;
        let cause = "rounding spoils this kernel; lower its powers, `w` or `depth`";
        ensure!(!fails[1], "even in f64, {cause}");
        if fails[0] {
            note(format!("in f32, {cause}"));
        }
        Ok(())
    }

    fn matrix(&self, path: &Path) -> Result<()> {
        let mut table = Table::open(path, &self.reading)?;
        let columns = table.data_columns();
        let entries = table.read_without_gaps(&columns)?;
        let (title, rows, columns) = (&table.title, entries.lines.len(), columns.len());
        ensure!(rows == columns, "{title} is not square: it has {rows} rows of {columns} numbers");

        let mut checker = Checker::new(rows);
        if let Some(tolerance) = self.tolerance {
            ensure!(tolerance > 0.0 && tolerance < 1.0, "--tolerance must be above 0 and below 1");
            checker = checker.roundings(tolerance / f64::EPSILON);
        }
        let verdict = if matches!(self.precision, Some(Precision::F32)) {
            checker.matrix(&entries.numbers.iter().map(|&entry| entry as f32).collect::<Vec<_>>())
        } else {
            checker.matrix(&entries.numbers)
        }?;
        let passed = verdict.passed();
        let mut fields = describe(verdict.map(|row| row + 1));
        fields["rows"] = rows.into();
        report(&fields, self.json)?;
        ensure!(
            passed,
            "{title} is not a covariance matrix, at the rows shown, counted from 1; if its entries \
             were rounded, give --tolerance or --precision f32"
        );
        Ok(())
    }
}

fn describe(verdict: Verdict<impl Into<Value>>) -> Value {
    match verdict.map(Into::<Value>::into) {
        Verdict::Passed(margin) => json!({
            "verdict": "passed",
            "eigenvalue": margin.eigenvalue,
            "rounding": margin.rounding,
            "sets": margin.sets,
        }),
        Verdict::Indefinite(witness) => json!({
            "verdict": "indefinite",
            "at": witness.points,
            "weights": witness.weights,
            "variance": witness.variance,
            "rounding": witness.rounding,
        }),
        Verdict::Asymmetric(pair) => json!({"verdict": "asymmetric", "at": pair}),
        Verdict::NotFinite(pair) => json!({"verdict": "not finite", "at": pair}),
    }
}
