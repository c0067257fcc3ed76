//! Numbers that have been read from a table.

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
    /// For each row that was read, whether it is here.
    pub(super) kept: Vec<bool>,
}

impl Rows {
    pub fn points(&self) -> std::slice::ChunksExact<'_, f64> {
        self.numbers.chunks_exact(self.width)
    }

    /// How many rows were read, complete or not.
    pub fn read(&self) -> usize {
        self.kept.len()
    }

    /// For each row that was read, in order, whether it is here.
    pub fn completeness(&self) -> impl Iterator<Item = bool> {
        self.kept.iter().copied()
    }
}

/// The error, with the line of the row that caused it in place of the row's number.
pub fn explain_at_line(error: Error, title: &str, lines: &[u64]) -> anyhow::Error {
    let (row, cause) = match error {
        Error::Point { index, cause } => (index, cause.to_string()),
        Error::Target(row) => (row, "the target is too large for this precision".into()),
        _ => return error.into(),
    };
    lines.get(row).map_or_else(|| error.into(), |line| anyhow!("{title}, line {line}: {cause}"))
}
