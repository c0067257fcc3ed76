//! Reading tables as loggers and spreadsheets save them: the one place that does.
//!
//! A `Source` decodes the file and `Records` splits it. Its first rows show the `Layout`.
//! A [`Table`] then streams [`Rows`], and gives each line its `Fate`.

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
mod shape;
mod source;
mod summary;
mod time;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
pub use cells::Kind;
use columns::Column;
use fates::{Fate, Ledger};
pub use labels::{Labels, Role};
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
    /// Of so many of the last columns that are read, a row needs only one.
    pub optional: usize,
    /// The file's size, if it is known.
    pub len: Option<u64>,
    reading: Reading,
    /// The `--missing` markers that are numbers.
    markers: Vec<f64>,
    layout: Layout,
    columns: Vec<Column>,
    records: Records,
    /// A second reader, which goes ahead when a cell could be read in two ways.
    scout: Records,
    ledger: Ledger,
}

impl Table {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, reading: &Reading) -> Result<Self> {
        Self::open_for(path, reading, &[])
    }

    /// Opens a table whose header is the line that holds these names or lists of names.
    pub fn open_for(path: &Path, reading: &Reading, names: &[String]) -> Result<Self> {
        let is_piped = path == Path::new("-");
        let title = if is_piped { "standard input".into() } else { path.display().to_string() };
        let source = Source::open(path, reading.encoding, &title)?;
        let layout = Layout::find(&source, reading, names, &title)?;
        let names = layout.header.as_ref().map(|it| it.texts.clone()).or(layout.shape.labels());
        let (columns, mut ledger) = (Column::all(&layout, names.as_deref()), Ledger::default());
        layout.above.iter().for_each(|row| ledger.count(Fate::Above, row.number));
        Ok(Self {
            title,
            names: columns.iter().map(|column| column.name.clone()).collect(),
            has_header: names.is_some(),
            keeps_blank_rows: false,
            optional: 0,
            len: source.len,
            reading: reading.clone(),
            markers: reading.missing.iter().filter_map(|it| number::either(it.trim())).collect(),
            records: Records::new(source.text, layout.separator, layout.first_line)?,
            scout: Records::new(source.again, layout.separator, layout.first_line)?,
            ledger,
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
        let (mut lines, mut numbers, width) = (Vec::new(), Vec::new(), columns.len());
        let (mut places, mut names) = (Vec::new(), Vec::new());
        // A batch ends at a whole row, since the fate of other lines depends on what follows.
        while !(lines.len() >= limit && matches!(lines.last(), Some((Fate::Used, _))))
            && self.records.advance().with_context(|| format!("cannot read {}", self.title))?
        {
            let line = self.records.line;
            // With one column, an empty line is all that shows of a missing cell.
            if self.keeps_blank_rows && self.layout.shape.fields.len() == 1 {
                lines.extend((line - self.records.empty_lines..line).map(|it| (Fate::Blank, it)));
                numbers.resize(lines.len() * width, f64::NAN);
            }
            let fate = self.read_line(columns, &mut numbers)?;
            if fate == Fate::Used && !self.keeps_blank_rows {
                places.push(lines.len());
                names.push(self.records.name());
            }
            lines.push((fate, line));
            numbers.resize(lines.len() * width, f64::NAN);
        }
        // The last row of a bare matrix may well be the sum of the others.
        if self.has_header || !names.iter().all(String::is_empty) {
            let rows: Vec<_> = places.iter().map(|at| &numbers[at * width..][..width]).collect();
            summary::find(&rows, &names).iter().for_each(|&at| lines[places[at]].0 = Fate::Summary);
        }
        self.settle(&lines, &numbers, width)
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
        if let Some((_, line)) = self.ledger.skipped.get(&Fate::Missing) {
            bail!("{title}, line {line}: a cell is missing; fill it in or remove the row");
        }
        Ok(rows)
    }
}
