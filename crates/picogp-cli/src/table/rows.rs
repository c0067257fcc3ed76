//! Numbers that have been read from a table.

use std::fmt::Display;

use anyhow::anyhow;
use picogp::Error;

/// Some columns of some complete rows.
#[derive(Default)]
pub struct Rows {
    /// Row after row.
    pub numbers: Vec<f64>,
    pub width: usize,
    /// The line of the file that each row is on.
    pub lines: Vec<u64>,
    /// The rows left out for a missing cell: how many complete ones came before each, and its line.
    pub gaps: Vec<(usize, u64)>,
}

impl Rows {
    pub fn points(&self) -> std::slice::ChunksExact<'_, f64> {
        self.numbers.chunks_exact(self.width)
    }

    /// How many rows were read, complete or not.
    pub fn read(&self) -> usize {
        self.lines.len() + self.gaps.len()
    }

    /// For each row that was read, in order, whether it is here.
    pub fn completeness(&self) -> impl Iterator<Item = bool> {
        let mut gaps =
            (0..).zip(&self.gaps).map(|(earlier, (complete, _))| earlier + complete).peekable();
        (0..self.read()).map(move |row| gaps.next_if_eq(&row).is_none())
    }
}

/// The error, with the line of the row that caused it in place of the row's number.
pub fn explain_at_line(error: Error, title: &str, lines: &[u64]) -> anyhow::Error {
    let at = |row: usize, cause: &dyn Display| match lines.get(row) {
        Some(line) => anyhow!("{title}, line {line}: {cause}"),
        None => error.into(),
    };
    match error {
        Error::Point { index, cause } => at(index, &cause),
        Error::Target(row) => at(row, &"the target is too large for this precision"),
        other => other.into(),
    }
}
