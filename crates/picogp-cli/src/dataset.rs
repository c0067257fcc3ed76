//! Inputs and targets, chosen from a table and held in memory.

use std::collections::HashSet;
use std::path::Path;
use std::slice::ChunksExact;

use anyhow::{Result, ensure};
use clap::Args;

use crate::output::note;
use crate::table::{Reading, Table, explain_at_line};

/// Which columns to use.
#[derive(Args)]
pub struct Columns {
    /// The columns to predict [default: the last]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    target: Vec<String>,
    /// The columns to predict them from [default: all the others]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    inputs: Vec<String>,
}

/// The complete rows of a table.
pub struct Dataset {
    pub input_names: Vec<String>,
    pub target_names: Vec<String>,
    /// Row after row.
    pub inputs: Vec<f64>,
    pub outputs: Vec<f64>,
    /// The rows left out for a missing cell.
    pub skipped: usize,
    title: String,
    lines: Vec<u64>,
}

impl Dataset {
    pub fn for_fitting(path: &Path, chosen: &Columns, reading: &Reading) -> Result<Self> {
        let table = Table::open(path, reading)?;
        let named = |names: &[String]| {
            names.iter().map(|name| table.column(name)).collect::<Result<Vec<_>>>()
        };
        let (mut inputs, mut targets) = (named(&chosen.inputs)?, named(&chosen.target)?);
        if targets.is_empty() {
            targets.push(table.names.len() - 1);
        }
        if inputs.is_empty() {
            inputs = (0..table.names.len()).filter(|column| !targets.contains(column)).collect();
        }
        ensure!(
            !inputs.is_empty(),
            "{} has no column left for an input; its columns are {:?}, split at commas",
            table.title,
            table.names
        );
        let mut seen = HashSet::new();
        if let Some(&twice) = inputs.iter().chain(&targets).find(|&&column| !seen.insert(column)) {
            anyhow::bail!(
                "column {:?} is used twice among `--inputs` and `--target`, which defaults to the last column",
                table.names[twice]
            );
        }
        Self::read(table, &inputs, &targets)
    }

    pub fn read(mut table: Table, inputs: &[usize], targets: &[usize]) -> Result<Self> {
        let names = |columns: &[usize]| {
            columns.iter().map(|&column| table.name_of(column)).collect::<Result<Vec<_>>>()
        };
        let (input_names, target_names) = (names(inputs)?, names(targets)?);
        let rows = table.read_all(&[inputs, targets].concat())?;
        let skipped = rows.gaps.len();
        if skipped > 0 {
            let counts = table.missing_counts.iter().zip(&table.names);
            let worst = counts.max_by_key(|(count, _)| **count).map_or("", |(_, name)| name);
            let all = skipped + rows.lines.len();
            note(format_args!(
                "note: skipped {skipped} of {all} rows for a missing cell, most often in {worst:?}"
            ));
        }
        Ok(Self {
            input_names,
            target_names,
            inputs: rows.points().flat_map(|row| &row[..inputs.len()]).copied().collect(),
            outputs: rows.points().flat_map(|row| &row[inputs.len()..]).copied().collect(),
            skipped,
            title: table.title,
            lines: rows.lines,
        })
    }

    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    pub fn points(&self) -> ChunksExact<'_, f64> {
        self.inputs.chunks_exact(self.input_names.len())
    }

    pub fn targets(&self) -> ChunksExact<'_, f64> {
        self.outputs.chunks_exact(self.target_names.len())
    }

    /// The line of the file that a row is on.
    pub fn line(&self, row: usize) -> u64 {
        self.lines[row]
    }

    pub fn distinct_points(&self) -> usize {
        self.points().map(bytemuck::cast_slice::<f64, u64>).collect::<HashSet<_>>().len()
    }

    pub fn explain(&self, error: picogp::Error) -> anyhow::Error {
        explain_at_line(error, &self.title, &self.lines)
    }
}
