//! What `spectrum`, `limit` and `dynamics` share: they take a kernel and points, with no model.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use picogp::analysis::Error;

use crate::kernel_text::KernelText;
use crate::table::{Kind, Reading, Rows, Table, explain_at_line};

/// A table of points with no targets.
#[derive(Args)]
pub struct PointsFile {
    /// The points; `-` is standard input
    #[arg(value_name = "POINTS.csv")]
    pub path: PathBuf,
    /// The columns that are inputs [default: all]
    #[arg(long, value_name = "NAMES")]
    inputs: Vec<String>,
}

pub struct Points {
    title: String,
    pub names: Vec<String>,
    pub kinds: Vec<Kind>,
    pub rows: Rows,
}

impl PointsFile {
    pub fn read(&self, reading: &Reading) -> Result<Points> {
        let mut table = Table::open_for(&self.path, reading, &self.inputs)?;
        let columns = if self.inputs.is_empty() {
            table.data_columns()
        } else {
            table.listed_columns(&self.inputs)?
        };
        let names = columns.iter().map(|&column| table.name_of(column)).collect::<Result<_>>()?;
        let rows = table.read_without_gaps(&columns)?;
        let kinds = columns.iter().map(|&column| table.kind(column)).collect();
        Ok(Points { title: table.title, names, kinds, rows })
    }
}

impl Points {
    /// The error, with the place in the kernel's text or the table that caused it.
    pub fn explain(&self, error: Error, text: &KernelText) -> anyhow::Error {
        let at_line = |error| explain_at_line(error, &self.title, &self.rows.lines);
        in_text(error, text).downcast().map_or_else(|other| other, at_line)
    }
}

/// The error, underlined if its cause is in the kernel's text. One about a point stays a
/// [`picogp::Error`], for whoever knows the point's line.
pub fn in_text(error: Error, text: &KernelText) -> anyhow::Error {
    match error {
        Error::Gp(error @ picogp::Error::Kernel(_)) => text.explain(error),
        Error::Gp(error) => error.into(),
        other => other.into(),
    }
}
