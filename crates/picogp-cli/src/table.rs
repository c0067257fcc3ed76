//! Reading numbers from CSV files: the one place that does.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Args, ValueEnum};
use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytes;
use picogp::Error;

use crate::output::note;

/// How to read a table.
#[derive(Args)]
pub struct Reading {
    /// Whether the first row names the columns [default: yes, unless it is all numbers]
    #[arg(long, value_name = "YES|NO", hide_possible_values = true)]
    header: Option<Answer>,
    /// A marker for a missing cell, such as -200 or NaN; an empty cell always is one
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    missing: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Answer {
    Yes,
    No,
}

/// A CSV file, positioned at its next row of data.
pub struct Table {
    /// What messages call the file.
    pub title: String,
    /// From the header, or else `column1`, `column2`, ….
    pub names: Vec<String>,
    pub has_header: bool,
    /// Whether a row of empty cells is a gap, rather than nothing.
    pub keeps_blank_rows: bool,
    /// The missing cells found so far in each column.
    pub missing_counts: Vec<usize>,
    /// The markers for a missing cell, each with its value if it is a number.
    markers: Vec<(String, Option<f64>)>,
    ends_in_line_feed: bool,
    reader: csv::Reader<Box<dyn Read>>,
    /// The next row; empty at the end.
    row: ByteRecord,
}

/// Some columns of some complete rows.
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

    /// For each row that was read, in order, whether it is here.
    pub fn completeness(&self) -> impl Iterator<Item = bool> {
        let mut gaps =
            (0..).zip(&self.gaps).map(|(earlier, (complete, _))| earlier + complete).peekable();
        (0..self.lines.len() + self.gaps.len()).map(move |row| gaps.next_if_eq(&row).is_none())
    }
}

impl Table {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, reading: &Reading) -> Result<Self> {
        let (title, source): (_, Box<dyn Read>) = if path == Path::new("-") {
            ("standard input".into(), Box::new(io::stdin()))
        } else {
            let title = path.display().to_string();
            let file = File::open(path).with_context(|| format!("cannot read {title}"))?;
            (title, Box::new(file))
        };
        let text: Box<dyn Read> = Box::new(DecodeReaderBytes::new(source));
        let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text);
        let row = ByteRecord::new();
        let markers = reading
            .missing
            .iter()
            .map(|text| (text.trim().into(), text.trim().parse().ok()))
            .collect();
        let mut table = Self {
            title,
            names: Vec::new(),
            has_header: false,
            keeps_blank_rows: false,
            missing_counts: Vec::new(),
            ends_in_line_feed: false,
            markers,
            reader,
            row,
        };
        while table.advance()? && table.is_blank() {}
        ensure!(!table.row.is_empty(), "{} is empty", table.title);
        table.ends_in_line_feed = table.reader.position().line() > table.reader.position().record();
        table.missing_counts = vec![0; table.row.len()];
        table.read_names(reading)?;
        Ok(table)
    }

    fn read_names(&mut self, reading: &Reading) -> Result<()> {
        let cells: Vec<String> =
            self.row.iter().map(|cell| unwrapped(&String::from_utf8_lossy(cell)).into()).collect();
        let counts_up = |from: usize| (from..).zip(&cells).all(|(i, cell)| *cell == i.to_string());
        self.has_header = match reading.header {
            Some(answer) => answer == Answer::Yes,
            None if cells.len() > 1 && counts_up(0) => bail!(
                "{} starts with the row {}, which could be names or data; \
                 pass `--header yes` or `--header no`",
                self.title,
                cells.join(",")
            ),
            None => cells.iter().any(|cell| {
                let is_marker =
                    ["", "na", "n/a", "null", "none", "?", "-"].contains(&&*cell.to_lowercase());
                !(is_marker || self.is_missing(cell, None) || cell.parse::<f64>().is_ok())
            }),
        };
        if self.has_header {
            self.names = cells;
            self.advance().map(drop)
        } else {
            if reading.header.is_none() {
                note(format_args!(
                    "note: {} starts with numbers, so it is read with no header; `--header yes` overrides that",
                    self.title
                ));
            }
            self.names = (1..=cells.len()).map(|i| format!("column{i}")).collect();
            Ok(())
        }
    }

    /// Moves to the next row, if there is one.
    fn advance(&mut self) -> Result<bool> {
        let read = self.reader.read_byte_record(&mut self.row);
        let found = read.with_context(|| format!("cannot read {}", self.title))?;
        if !found {
            self.row.clear();
        }
        // The reader lets a stray quote run on over later rows, to the end of the file if need be.
        let is_row = |line: &[u8]| {
            line.iter().filter(|&&c| c == b',').count() + 1 >= self.names.len().max(2)
        };
        let has_rows = |cell: &[u8]| cell.split(|c| b"\n\r".contains(c)).skip(1).any(is_row);
        if self.row.as_slice().iter().any(|c| b"\n\r".contains(c)) && self.row.iter().any(has_rows)
        {
            let line = self.row.position().map_or(0, csv::Position::line);
            bail!(
                "{}: a quote opened near line {line} runs on over the rows after it; close or remove it",
                self.title
            );
        }
        Ok(found)
    }

    fn is_blank(&self) -> bool {
        self.row.as_slice().trim_ascii().is_empty()
    }

    /// The one column with this name.
    pub fn column(&self, name: &str) -> Result<usize> {
        let mut found = (0..self.names.len()).filter(|&i| self.names[i] == name.trim());
        let (title, names) = (&self.title, &self.names);
        match (found.next(), found.next()) {
            (Some(column), None) => Ok(column),
            (Some(_), Some(_)) => bail!("{title} has two columns named {name:?}; rename one"),
            (None, _) => bail!("{title} has no column {name:?}; its columns are {names:?}"),
        }
    }

    /// The columns with these names; or all, if the table has no names and just as many columns.
    pub fn columns(&self, names: &[impl AsRef<str>]) -> Result<Vec<usize>> {
        let by_name: Result<_> = names.iter().map(|name| self.column(name.as_ref())).collect();
        match by_name {
            Err(_) if !self.has_header && names.len() == self.names.len() => {
                Ok((0..names.len()).collect())
            }
            by_name => by_name,
        }
    }

    /// The name of a column that is to be used, which must have one of its own.
    pub fn name_of(&self, column: usize) -> Result<String> {
        let name = &self.names[column];
        ensure!(
            !name.is_empty(),
            "column {} of {} has no name; name or remove it, or remove any title above the header",
            column + 1,
            self.title
        );
        self.column(name).map(|_| name.clone())
    }

    /// Reads these columns of up to `limit` more rows.
    pub fn read(&mut self, columns: &[usize], limit: usize) -> Result<Rows> {
        let mut rows =
            Rows { numbers: Vec::new(), width: columns.len(), lines: Vec::new(), gaps: Vec::new() };
        while !self.row.is_empty() && rows.lines.len() + rows.gaps.len() < limit {
            let (line, start) = (self.line(), rows.numbers.len());
            let place = || format!("{}, line {line}", self.title);
            if self.is_blank() {
                rows.gaps.extend(self.keeps_blank_rows.then_some((rows.lines.len(), line)));
                self.advance()?;
                continue;
            }
            self.check_width().with_context(place)?;
            for &column in columns {
                let place = || format!("{}, column {:?}", place(), self.names[column]);
                let number = self.number(&self.row[column]).with_context(place)?;
                rows.numbers.extend(number);
                self.missing_counts[column] += usize::from(number.is_none());
            }
            if rows.numbers.len() == start + columns.len() {
                rows.lines.push(line);
            } else {
                rows.numbers.truncate(start);
                rows.gaps.push((rows.lines.len(), line));
            }
            self.advance()?;
        }
        Ok(rows)
    }

    /// Reads these columns of all rows, of which some must be complete.
    pub fn read_all(&mut self, columns: &[usize]) -> Result<Rows> {
        let rows = self.read(columns, usize::MAX)?;
        ensure!(rows.lines.len() + rows.gaps.len() > 0, "{} has a header but no rows", self.title);
        ensure!(
            !rows.lines.is_empty(),
            "every row of {} has a missing cell; use fewer columns",
            self.title
        );
        Ok(rows)
    }

    /// Reads these columns of all rows, which must all be complete.
    pub fn read_without_gaps(&mut self, columns: &[usize]) -> Result<Rows> {
        let rows = self.read_all(columns)?;
        match rows.gaps.first() {
            Some((_, line)) => bail!(
                "{}, line {line}: a cell is missing; fill it in or remove the row",
                self.title
            ),
            None => Ok(rows),
        }
    }

    /// The current row's line. The reader counts line feeds, and has passed this row's own unless
    /// rows end in a carriage return.
    fn line(&self) -> u64 {
        let after = self.reader.position();
        (after.line() - u64::from(self.ends_in_line_feed)).max(after.record())
    }

    fn is_missing(&self, text: &str, value: Option<f64>) -> bool {
        let matches = |(marker, number): &(String, _)| {
            marker.eq_ignore_ascii_case(text) || (value.is_some() && *number == value)
        };
        text.is_empty() || self.markers.iter().any(matches)
    }

    /// A cell's number, or `None` if it is missing.
    fn number(&self, cell: &[u8]) -> Result<Option<f64>> {
        let text = String::from_utf8_lossy(cell);
        let text = unwrapped(&text);
        let value = text.parse::<f64>().ok();
        match value {
            _ if self.is_missing(text, value) => Ok(None),
            Some(value) if value.is_finite() => Ok(Some(value)),
            _ => {
                let shown: String = text.chars().take(40).collect();
                bail!(
                    "{shown:?} is not a finite number such as -1.5 or 2e-3; correct it, leave the column out, or name it with `--missing`"
                )
            }
        }
    }

    fn check_width(&self) -> Result<()> {
        let (found, expected) = (self.row.len(), self.names.len());
        ensure!(
            found == expected,
            "found {found} cells, but the first row has {expected}; \
             cells are separated by commas, and decimals written with a point"
        );
        Ok(())
    }
}

/// A cell without the spaces around it, or the quotes that the reader leaves after a space.
fn unwrapped(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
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
