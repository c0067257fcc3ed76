//! Streaming a row of results for each row of a table, in constant memory.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Result, bail};
use indicatif::ProgressBar;

use crate::output::{Csv, quoted};
use crate::progress;
use crate::table::{Kind, Reading, Rows, Table, explain_at_line};

/// The numbers read at a time, which bounds the memory whatever the file's length.
const BATCH: usize = 1 << 17;

/// A table of points to print results at.
pub struct Queries {
    table: Table,
    columns: Vec<usize>,
    /// The names to repeat the inputs under at the start of each row, if they are repeated.
    repeated: Vec<String>,
}

impl Queries {
    pub fn new(mut table: Table, columns: Vec<usize>) -> Self {
        table.keeps_blank_rows = true;
        Self { table, columns, repeated: Vec::new() }
    }

    /// Opens a table with the same inputs as another had.
    pub fn open(path: &Path, inputs: &[String], kinds: &[Kind], reading: &Reading) -> Result<Self> {
        let mut table = Table::open_for(path, reading, inputs)?;
        let columns = table.columns(inputs)?;
        columns.iter().zip(kinds).for_each(|(&column, kind)| table.set_kind(column, kind.clone()));
        Ok(Self::new(table, columns))
    }

    /// Starts each row with its inputs, under these names.
    pub fn with_inputs(self, names: Vec<String>) -> Self {
        Self { repeated: names, ..self }
    }

    /// Has `compute` give equally many results for each point of a batch, and `write` print each
    /// point's under `names`. A row with a missing input stays empty.
    pub fn print<R>(
        mut self,
        names: &[String],
        compute: impl Fn(&Rows) -> Result<Vec<R>>,
        write: impl Fn(&mut Csv, &mut [R]) -> Result<()>,
    ) -> Result<()> {
        let (names, mut seen) = ([&self.repeated, names].concat(), HashSet::new());
        if let Some(twice) = names.iter().find(|&name| !seen.insert(name)) {
            bail!("two output columns would be named {}; rename one and fit again", quoted(twice));
        }
        // Rows that scroll by are progress enough.
        let bar = if io::stdout().is_terminal() {
            ProgressBar::hidden()
        } else {
            progress::bar("predicting", self.table.len)
        };

        let (mut csv, mut header) = (Csv::new(), Some(&names));
        loop {
            let rows =
                self.table.read(&self.columns, BATCH.div_ceil(self.columns.len() + names.len()))?;
            let mut results = compute(&rows).map_err(|error| match error.downcast() {
                Ok(error) => explain_at_line(error, &self.table.title, &rows.lines),
                Err(other) => other,
            })?;
            // The header waits for the first batch, so that most mistakes print nothing.
            header.take().map_or(Ok(()), |names| csv.header(names))?;
            if rows.read() == 0 {
                self.table.note_skipped();
                return csv.finish();
            }
            let kinds: Vec<Kind> = self.columns[..self.repeated.len()]
                .iter()
                .map(|&column| self.table.kind(column))
                .collect();
            let width = results.len().checked_div(rows.lines.len()).unwrap_or(1);
            let mut complete = rows.points().zip(results.chunks_mut(width));
            for is_complete in rows.completeness() {
                let Some((point, results)) = is_complete.then(|| complete.next()).flatten() else {
                    csv.empty_row(names.len())?;
                    continue;
                };
                for (&input, kind) in point.iter().zip(&kinds) {
                    match kind.text(input) {
                        Some(text) => csv.text(&text)?,
                        None => csv.cells(&[input])?,
                    }
                }
                write(&mut csv, results)?;
                csv.end_row()?;
            }
            bar.set_position(self.table.position());
        }
    }
}
