//! Reading tables as loggers and spreadsheets save them: the one place that does.
//!
//! A `Source` decodes the file and `Records` splits it. Its first rows, as a `Sample`, show the
//! `Layout`. A [`Table`] then streams [`Rows`], and gives each line its `Fate`.

mod affix;
mod cells;
mod columns;
mod fates;
mod habits;
mod labels;
mod layout;
mod names;
mod number;
mod reading;
mod records;
mod rows;
mod sample;
mod shape;
mod source;
mod summary;
mod time;

use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
pub use cells::Kind;
use columns::Column;
use fates::{Fate, Ledger};
use habits::Habits;
pub use labels::Labels;
use layout::Layout;
pub use names::{find_name, find_names};
pub use number::option as number_option;
pub use reading::Reading;
use records::Records;
pub use rows::{Rows, explain_at_line};
pub use shape::Content;
use source::Source;
pub use time::{Origin, TimeScale};

use crate::output::quoted;

/// A table in a file, positioned at its next row of data.
pub struct Table {
    /// What messages call the file.
    pub title: String,
    /// From the header, or else `column1`, `column2`, ….
    pub names: Vec<String>,
    pub has_header: bool,
    /// Whether every row gets a result, so that a blank one among the others is a gap.
    pub keeps_blank_rows: bool,
    /// The file's size, if it is known.
    pub len: Option<u64>,
    reading: Reading,
    /// The `--missing` markers that are numbers.
    markers: Vec<f64>,
    layout: Rc<Layout>,
    columns: Vec<Column>,
    habits: Habits,
    records: Records,
    ledger: Ledger,
}

impl Table {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, reading: &Reading) -> Result<Self> {
        Self::open_for(path, reading, &[])
    }

    /// The same, for a header that holds these names or lists of names.
    pub fn open_for(path: &Path, reading: &Reading, names: &[String]) -> Result<Self> {
        let is_piped = path == Path::new("-");
        let title = if is_piped { "standard input".into() } else { path.display().to_string() };
        let opened = Source::open(path, reading.encoding);
        let (source, text) = opened.with_context(|| format!("cannot read {title}"))?;
        source.flaw().map_or(Ok(()), |flaw| bail!("{title} {flaw}"))?;
        let layout = Rc::new(Layout::find(&source, reading, names, &title)?);
        let columns = Column::all(&layout);
        Ok(Self {
            title,
            names: columns.iter().map(|column| column.name.clone()).collect(),
            has_header: layout.names.is_some(),
            keeps_blank_rows: false,
            len: source.len,
            reading: reading.clone(),
            markers: reading.missing.iter().filter_map(|it| number::either(it.trim())).collect(),
            habits: Habits::new(source, layout.clone(), reading),
            records: Records::new(text, layout.separator),
            ledger: Ledger::new(layout.above),
            layout,
            columns,
        })
    }

    /// About how many of the file's bytes have been read.
    pub fn position(&self) -> u64 {
        self.records.position()
    }

    /// Reads these columns of about `limit` more rows, or of none at the end.
    pub fn read(&mut self, columns: &[usize], limit: usize) -> Result<Rows> {
        let mut rows = Rows { width: columns.len(), ..Rows::default() };
        let (mut fates, mut names, first) = (Vec::new(), Vec::new(), self.layout.first_line);
        // A batch ends at a whole row, since the fate of other lines depends on what follows.
        let is_full = |fates: &[Fate]| fates.len() >= limit && fates.last() == Some(&Fate::Used);
        while !is_full(&fates) && self.advance()? {
            let line = self.records.line;
            // With one column, an empty line is all that shows of a missing cell.
            if self.keeps_blank_rows && self.layout.shape.fields.len() == 1 {
                rows.gaps.extend((line - self.records.empty_lines).max(first)..line);
            }
            fates.push(self.read_line(columns, &mut rows.numbers)?);
            rows.numbers.resize(fates.len() * columns.len(), f64::NAN);
            rows.lines.push(line);
            names.extend((!self.keeps_blank_rows).then(|| self.records.name()));
        }
        // The last row of a bare matrix may well be the sum of the others.
        if !self.keeps_blank_rows && (self.has_header || !names.iter().all(String::is_empty)) {
            let read =
                rows.points().zip(&names).enumerate().filter(|&(at, _)| fates[at] == Fate::Used);
            let (places, points, names): (Vec<_>, Vec<_>, Vec<_>) =
                read.map(|(at, (row, name))| (at, row, &**name)).collect();
            summary::find(&points, &names).iter().for_each(|&at| fates[places[at]] = Fate::Summary);
        }
        self.settle(&mut rows, fates)?;
        Ok(rows)
    }

    /// Reads these columns of all rows, of which some must be complete.
    pub fn read_all(&mut self, columns: &[usize]) -> Result<Rows> {
        let (rows, title) = (self.read(columns, usize::MAX)?, &self.title);
        self.note_skipped();
        ensure!(rows.read() > 0, "{title} has a header but no rows");
        ensure!(
            !rows.lines.is_empty(),
            "every row of {title} has a missing cell, most often in {}; fill that column, or leave it out",
            quoted(self.most_missing())
        );
        Ok(rows)
    }

    /// Reads these columns of all rows, which must all be complete.
    pub fn read_without_gaps(&mut self, columns: &[usize]) -> Result<Rows> {
        let (rows, title) = (self.read_all(columns)?, &self.title);
        if let (1.., line) = self.ledger.tally[Fate::Missing as usize] {
            bail!("{title}, line {line}: a cell is missing; fill it in or remove the row");
        }
        Ok(rows)
    }

    /// Moves to the table's next line, if there is one.
    fn advance(&mut self) -> Result<bool> {
        let (records, title) = (&mut self.records, &self.title);
        while records.advance().with_context(|| format!("cannot read {title}"))? {
            let line = records.line;
            if line >= self.layout.first_line {
                ensure!(
                    !records.runs_on(self.layout.shape.fields.len()),
                    "{title}: a quote opened near line {line} runs on over the rows after it; close or remove it"
                );
                return Ok(true);
            }
        }
        Ok(false)
    }
}
