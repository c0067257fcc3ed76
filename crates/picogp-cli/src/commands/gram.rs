//! `picogp gram`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use picogp::{Gp, Real};

use super::Precision;
use crate::kernel_text::KernelText;
use crate::output::Csv;
use crate::table::{Reading, Rows, Table};

/// Print a kernel matrix as CSV with no header
#[derive(Args)]
#[command(after_help = "Example:\n  picogp gram 'matern32(l=2)' points.csv")]
pub struct Gram {
    /// The kernel's text
    #[arg(allow_hyphen_values = true)]
    kernel: String,
    /// The points of the rows; every column is an input
    #[arg(value_name = "X.csv")]
    rows: PathBuf,
    /// The points of the columns [default: X's own, with any `white` on the diagonal]
    #[arg(value_name = "Z.csv")]
    columns: Option<PathBuf>,
    /// The precision to compute in
    #[arg(long, default_value = "f64", value_parser = super::precision())]
    precision: Precision,
    #[command(flatten)]
    reading: Reading,
}

impl Gram {
    pub fn run(self) -> Result<()> {
        let text = KernelText::parse(&self.kernel)?;
        let mut table = Table::open(&self.rows, &self.reading)?;
        let ours = table.data_columns();
        let names = ours.iter().map(|&column| table.name_of(column)).collect::<Result<Vec<_>>>()?;
        let rows = table.read_without_gaps(&ours)?;

        let mut columns = None;
        if let Some(path) = &self.columns {
            let mut other = Table::open(path, &self.reading)?;
            let theirs = if table.has_header && names.iter().any(|name| other.column(name).is_ok())
            {
                other.columns(&names)?
            } else {
                other.data_columns()
            };
            ensure!(
                ours.len() == theirs.len(),
                "{} has {} columns, but {} has {}",
                table.title,
                ours.len(),
                other.title,
                theirs.len()
            );
            ours.iter()
                .zip(&theirs)
                .for_each(|(&ours, &theirs)| other.set_kind(theirs, table.kind(ours)));
            columns = Some(other.read_without_gaps(&theirs)?);
        }
        match self.precision {
            Precision::F32 => print::<f32>(&text, &rows, columns.as_ref()),
            Precision::F64 => print::<f64>(&text, &rows, columns.as_ref()),
        }
    }
}

fn print<T: Real>(text: &KernelText, rows: &Rows, columns: Option<&Rows>) -> Result<()> {
    let (height, width) = (rows.lines.len(), columns.unwrap_or(rows).lines.len());
    let matrix = bytemuck::try_zeroed_vec(height.saturating_mul(width)).ok();
    let mut matrix: Vec<T> =
        matrix.with_context(|| format!("there is no room for a {height} × {width} matrix"))?;
    let gp = Gp::new(&text.kernel);
    match columns {
        Some(columns) => gp.cross_gram(rows.points(), columns.points(), &mut matrix),
        None => gp.gram(rows.points(), &mut matrix),
    }
    .map_err(|error| text.explain(error))?;

    let mut csv = Csv::new();
    for row in matrix.chunks(width) {
        csv.cells(row)?;
        csv.end_row()?;
    }
    csv.finish()
}
