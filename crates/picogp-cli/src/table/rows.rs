//! Numbers that have been read from a table.

use std::fmt::Display;
use std::iter::repeat_n;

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
    /// The lines of the rows that were left out.
    pub gaps: Vec<u64>,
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
        let lines = self.lines.iter().map(|&line| (line, true));
        let mut all: Vec<_> = lines.chain(self.gaps.iter().map(|&line| (line, false))).collect();
        all.sort();
        all.into_iter().map(|(_, is_here)| is_here)
    }

    pub(super) fn keep(&mut self, is_kept: impl Fn(usize) -> bool) {
        let mut kept = (0..self.lines.len()).flat_map(|row| repeat_n(is_kept(row), self.width));
        self.numbers.retain(|_| kept.next() == Some(true));
        let mut rows = 0..;
        self.lines.retain(|_| rows.next().is_some_and(&is_kept));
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
