//! Reading tables as loggers and spreadsheets save them: the one place that does.
//!
//! A `Source` decodes the file and `Records` splits it. Its first rows, as a `Sample`, show the
//! `Layout`. A [`Table`] then streams [`Rows`], by each column's [`Kind`] and `Habits`.

mod cells;
mod columns;
mod habits;
mod labels;
mod layout;
mod names;
mod number;
mod reading;
mod records;
mod rows;
mod sample;
mod source;
mod time;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
pub use cells::Kind;
use columns::Column;
use habits::Habits;
pub use labels::Labels;
use layout::Layout;
pub use names::{find_name, find_names};
use reading::Decimal;
pub use reading::Reading;
use records::Records;
pub use rows::{Rows, explain_at_line};
pub use sample::Content;
use source::Source;
pub use time::{Origin, TimeScale};

use crate::output::{note, quoted};

/// How a spreadsheet's summary starts. Among text only the first four do, since the rest are
/// ordinary words.
const SUMMARIES: [&str; 7] =
    ["total", "totals", "subtotal", "grand total", "sum", "average", "mean"];

/// A table in a file, positioned at its next row of data.
pub struct Table {
    /// What messages call the file.
    pub title: String,
    /// From the header, or else `column1`, `column2`, ….
    pub names: Vec<String>,
    pub has_header: bool,
    /// Whether a row of empty cells among the others is a gap, rather than nothing.
    pub keeps_blank_rows: bool,
    /// The file's size, if it is known.
    pub len: Option<u64>,
    reading: Reading,
    /// The `--missing` markers that are numbers.
    markers: Vec<f64>,
    layout: Layout,
    columns: Vec<Column>,
    /// Those of joined columns too.
    all_names: Vec<String>,
    /// The places in a row that belong to no column.
    blank_cells: Vec<usize>,
    habits: Habits,
    records: Records,
    /// The blank rows since the last that was not.
    blank_rows: u64,
    comments: usize,
}

impl Table {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, reading: &Reading) -> Result<Self> {
        let is_piped = path == Path::new("-");
        let title = if is_piped { "standard input".into() } else { path.display().to_string() };
        let opened = Source::open(path, reading.encoding);
        let (source, text) = opened.with_context(|| format!("cannot read {title}"))?;
        ensure!(
            !source.is_binary(),
            "{title} is not text; save it as CSV, or if it is UTF-16 pass `--encoding utf-16le`"
        );
        let layout = Layout::find(&source, reading, &title)?;
        let columns = Column::all(&layout);
        let own = || columns.iter().filter(|column| column.clock.is_none());
        let mut is_blank = vec![true; layout.contents.len()];
        own().for_each(|column| is_blank[column.cell] = false);
        let marker = |text: &String| {
            [Decimal::Point, Decimal::Comma]
                .into_iter()
                .find_map(|mark| number::parse(text.trim(), mark))
        };
        Ok(Self {
            title,
            names: own().map(|column| column.name.clone()).collect(),
            all_names: columns.iter().map(|column| column.name.clone()).collect(),
            has_header: layout.names.is_some(),
            keeps_blank_rows: false,
            len: source.len,
            reading: reading.clone(),
            markers: reading.missing.iter().filter_map(marker).collect(),
            blank_cells: (0..is_blank.len()).filter(|&cell| is_blank[cell]).collect(),
            habits: Habits::new(source, &layout, reading),
            records: Records::new(text, layout.separator),
            blank_rows: 0,
            comments: 0,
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
        while rows.read() < limit && self.advance()? {
            let (line, start) = (self.records.line, rows.numbers.len());
            let blank_rows =
                std::mem::take(&mut self.blank_rows) * u64::from(self.keeps_blank_rows);
            if self.records.is_blank() && !self.keeps_blank_rows {
                continue;
            }
            if self.is_summary() {
                note(format_args!(
                    "note: {}: skipped line {line}, which sums up the others",
                    self.title
                ));
                self.blank_rows = blank_rows + 1;
                continue;
            }
            rows.gaps.extend((line - blank_rows..line).map(|line| (rows.lines.len(), line)));
            self.check_width().with_context(|| format!("{}, line {line}", self.title))?;
            for &column in columns {
                let value = self.value(column).with_context(|| {
                    format!(
                        "{}, line {line}, column {}",
                        self.title,
                        quoted(&self.columns[column].name)
                    )
                })?;
                rows.numbers.extend(value);
                self.columns[column].missing += usize::from(value.is_none());
            }
            if rows.numbers.len() == start + columns.len() {
                rows.lines.push(line);
            } else {
                rows.numbers.truncate(start);
                rows.gaps.push((rows.lines.len(), line));
            }
        }
        Ok(rows)
    }

    /// Reads these columns of all rows, of which some must be complete.
    pub fn read_all(&mut self, columns: &[usize]) -> Result<Rows> {
        let rows = self.read(columns, usize::MAX)?;
        ensure!(rows.read() > 0, "{} has a header but no rows", self.title);
        ensure!(
            !rows.lines.is_empty(),
            "every row of {} has a missing cell, most often in {}; fill that column, or leave it out",
            self.title,
            quoted(self.most_missing())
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

    /// Moves to the next row of data, if there is one, and counts the blank rows before it.
    fn advance(&mut self) -> Result<bool> {
        let (records, layout, title) = (&mut self.records, &self.layout, &self.title);
        let width = layout.contents.len();
        while records.advance().with_context(|| format!("cannot read {title}"))? {
            let line = records.line;
            if line < layout.first_line {
                continue;
            }
            ensure!(
                !records.runs_on(width),
                "{title}: a quote opened near line {line} runs on over the rows after it; close or remove it"
            );
            // With one column, an empty line is all that shows of a missing cell.
            if width == 1 {
                self.blank_rows += records.empty_lines.min(line - layout.first_line);
            }
            let repeats_header =
                |names: &Vec<String>| records.cells().eq(names.iter().map(|name| &**name));
            if records.is_blank() && width > 1 {
                self.blank_rows += 1;
            } else if layout.is_comment(records) {
                self.comments += 1;
                if self.comments == 1 {
                    note(format_args!(
                        "note: {title}: skipped comments among the rows, from line {line}"
                    ));
                }
            } else if !layout.names.as_ref().is_some_and(repeats_header) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_summary(&self) -> bool {
        let Some(first) = self.columns.first() else { return false };
        let words = match (&first.kind, self.layout.contents[first.cell]) {
            (Some(Kind::Label(_)), Content::Text) => &[],
            (_, Content::Text) => &SUMMARIES[..4],
            _ => &SUMMARIES[..],
        };
        let cell = self.records.cell(first.cell);
        words.iter().any(|word| word.eq_ignore_ascii_case(cell.strip_suffix(':').unwrap_or(&cell)))
    }

    fn check_width(&self) -> Result<()> {
        let (found, most) = (self.records.width(), self.layout.contents.len());
        let least = self.columns[..self.names.len()].last().map_or(0, |column| column.cell + 1);
        let mut strays = self.blank_cells.iter().copied().chain(most..found);
        let stray = strays.find(|&cell| !self.reading.lacks_a_value(&self.records.cell(cell)));
        match stray {
            None if found >= least => Ok(()),
            Some(cell) if cell < most => bail!(
                "column {} is blank in the first rows and has no name, but here it holds {}; name it",
                cell + 1,
                quoted(&self.records.cell(cell))
            ),
            _ => bail!(
                "found {found} cells, split at each {}, but the table has {least}; correct the row, \
                 or pass `--separator`",
                self.layout.separator.noun()
            ),
        }
    }
}
