//! `picogp spectrum`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use picogp::analysis::{self, Error};
use serde_json::json;

use crate::kernel_text::KernelText;
use crate::output::{Csv, note, report};
use crate::table::{Reading, Rows, Table, explain_at_line};

/// How many eigenvalues or eigenfunctions are shown by default.
const TOP: usize = 10;

/// Print a kernel's eigenvalues on some points and its effective dimensions, or its eigenfunctions
#[derive(Args)]
#[command(after_help = "Examples:\n  picogp spectrum 'rbf(l=2) + white(v=0.01)' points.csv\n  \
                        picogp spectrum 'rbf(l=2)' points.csv --top 4 --at grid.csv")]
pub struct Spectrum {
    /// The kernel's text
    #[arg(allow_hyphen_values = true)]
    kernel: String,
    #[command(flatten)]
    points: Points,
    /// How many eigenvalues or eigenfunctions to print [default: 10, or all with --json]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    top: Option<u32>,
    /// Print the eigenfunctions at these points, as CSV; columns are found by name
    #[arg(long, value_name = "NEW.csv", conflicts_with = "json")]
    at: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Spectrum {
    pub fn run(self) -> Result<()> {
        let text = KernelText::parse(&self.kernel)?;
        let (title, names, rows) = self.points.read(&self.reading)?;
        let top = self.top.map_or(if self.json { usize::MAX } else { TOP }, |top| top as usize);
        let queries = self.at.as_ref().map(|path| Queries::open(path, &names, &self.reading));
        let queries = queries.transpose()?;

        let functions = if queries.is_some() { top } else { 0 };
        let spectrum = analysis::Spectrum::new(&text.kernel, rows.points(), functions)
            .map_err(|error| explain(error, &text, &title, &rows.lines))?;
        let Some(queries) = queries else {
            let eigenvalues = spectrum.eigenvalues();
            let fields = json!({
                "kernel": text.kernel.to_string(),
                "points": eigenvalues.len(),
                "variance": spectrum.variance(),
                "rank": spectrum.rank(),
                "effective_dims": spectrum.effective_dimensions(),
                "dims_99": spectrum.dimensions_for(0.99),
                "learned_dims": spectrum.degrees_of_freedom(),
                "eigenvalues": eigenvalues[..top.min(eigenvalues.len())],
            });
            return report(&fields, self.json);
        };

        let found = spectrum.functions();
        ensure!(found > 0, "the kernel is 0 on these points, so it has no eigenfunctions");
        if found < top {
            note(format_args!("note: the kernel has rank {found} on these points"));
        }
        let header: Vec<String> = (1..=found).map(|i| format!("phi{i}")).collect();
        queries.print(&text, &header, |rows| spectrum.eigenfunctions(rows.points()))
    }
}

/// A table of points with no targets.
#[derive(Args)]
pub(super) struct Points {
    /// The points; `-` is standard input
    #[arg(value_name = "POINTS.csv")]
    path: PathBuf,
    /// The columns that are inputs [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    inputs: Vec<String>,
}

impl Points {
    /// The table's title, the inputs' names, and the points.
    pub fn read(&self, reading: &Reading) -> Result<(String, Vec<String>, Rows)> {
        let mut table = Table::open(&self.path, reading)?;
        let columns: Vec<usize> = if self.inputs.is_empty() {
            (0..table.names.len()).collect()
        } else {
            self.inputs.iter().map(|name| table.column(name)).collect::<Result<_>>()?
        };
        let names = columns.iter().map(|&column| table.name_of(column)).collect::<Result<_>>()?;
        let rows = table.read_without_gaps(&columns)?;
        Ok((table.title, names, rows))
    }
}

/// A table of points to print results at. It is opened early, so that a mistake in it shows
/// before the long part of the work.
pub(super) struct Queries {
    table: Table,
    columns: Vec<usize>,
}

impl Queries {
    pub fn open(path: &Path, inputs: &[String], reading: &Reading) -> Result<Self> {
        let mut table = Table::open(path, reading)?;
        table.keeps_blank_rows = true;
        Ok(Self { columns: table.columns(inputs)?, table })
    }

    /// Prints a row of results for each row, or an empty one where an input is missing.
    pub fn print(
        mut self,
        text: &KernelText,
        header: &[String],
        results: impl Fn(&Rows) -> Result<Vec<f64>, Error>,
    ) -> Result<()> {
        // Enough rows for every thread, in memory that does not grow with the file.
        const BATCH: usize = 4096;
        let (mut csv, mut header_to_print) = (Csv::new(), Some(header));
        loop {
            let rows = self.table.read(&self.columns, BATCH)?;
            let results = results(&rows)
                .map_err(|error| explain(error, text, &self.table.title, &rows.lines))?;
            header_to_print.take().map_or(Ok(()), |header| csv.header(header))?;
            if rows.completeness().next().is_none() {
                return csv.finish();
            }
            let mut results = results.chunks(header.len());
            for is_complete in rows.completeness() {
                match is_complete.then(|| results.next()).flatten() {
                    Some(cells) => csv.cells(cells).and_then(|()| csv.end_row())?,
                    None => csv.empty_row(header.len())?,
                }
            }
        }
    }
}

/// The error, with the place in the kernel's text or the table that caused it.
pub(super) fn explain(
    error: Error,
    text: &KernelText,
    title: &str,
    lines: &[u64],
) -> anyhow::Error {
    match error {
        Error::Gp(error @ picogp::Error::Kernel(_)) => text.explain(error),
        Error::Gp(error) => explain_at_line(error, title, lines),
        other => other.into(),
    }
}
