//! What becomes of each line of a table: it is used, or counted with its reason.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Error, Result, anyhow, ensure};

use super::layout::second_table;
use super::shape::{Content, Line, is_word};
use super::{Rows, Table};
use crate::output::{note, quoted};

/// From `Footer` on, a line is a row wherever it stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Blank,
    Above,
    Comment,
    Header,
    Text,
    Footer,
    Torn,
    /// Until its neighbours show whether it is torn.
    Short,
    CommentedOut,
    Summary,
    Missing,
    Used,
}

#[derive(Default)]
pub struct Ledger {
    /// For each reason to skip a line, how many were skipped and the first of them.
    pub skipped: BTreeMap<Fate, (usize, u64)>,
    /// The rows that have been settled, complete or not.
    rows: usize,
    /// Errors that stand if a row follows, or one with so many cells.
    doubts: Vec<(Option<usize>, Error)>,
    /// The whole rows so far, and the fewest bytes and decimals in their last values.
    whole: usize,
    shortest: Option<[usize; 2]>,
}

impl Ledger {
    pub fn count(&mut self, fate: Fate, line: u64) {
        self.skipped.entry(fate).or_insert((0, line)).0 += 1;
    }
}

impl Table {
    /// Adds the current line's numbers, as far as it has any.
    pub(super) fn read_line(&mut self, columns: &[usize], into: &mut Vec<f64>) -> Result<Fate> {
        ensure!(
            !self.records.runs_on(self.layout.shape.fields.len()),
            "{}: a quote opened near line {} runs on over the rows after it; close or remove it",
            self.title,
            self.records.line
        );
        if let Some(fate) = self.fate_by_looks(columns) {
            return Ok(fate);
        }
        let is_cut = self.is_cut() && self.uses(columns, self.layout.shape.least - 1);
        let read = self.read_cells(columns, into);
        let (shape, ledger) = (&self.layout.shape, &mut self.ledger);
        let is_short = self.records.width() < shape.least;
        if read.is_ok() && !is_cut && !is_short && ledger.doubts.is_empty() {
            return Ok(Fate::Used);
        }
        let line = self.records.to_line(&self.reading);
        let ([values, texts], width) = (shape.sift(&line, &self.reading), line.filled());
        let is_text =
            texts.first().is_some_and(|it| is_word(it) && !it.starts_with(char::is_numeric));
        let starts_badly = texts.first() == Some(&&*line.texts[0]);
        let is_first = self.layout.header.is_none() && line.number == self.layout.first_line;
        let is_prose = is_text && starts_badly && width > shape.fields.len();
        if is_prose || values.is_empty() && (is_short || is_text) {
            let names = line.words().map(|cell| &line.texts[cell]).filter(|it| !it.contains(':'));
            if !is_first && names.collect::<HashSet<_>>().len() == width.max(2) {
                ledger.doubts.push((Some(width), anyhow!(second_table(&self.title, line.number))));
            }
            return Ok(if width == shape.least { Fate::Footer } else { Fate::Text });
        }
        // Between spaces, nothing shows which cells a row lacks.
        let is_spaced = self.layout.separator.is_blank();
        let is_unsure = is_spaced || self.records.is_cut || !texts.is_empty();
        let read = match read {
            Err(_) if starts_badly && is_first && !values.is_empty() => Ok(Fate::Torn),
            Err(error) if starts_badly && is_text && !is_short && ledger.whole > 2 => {
                ledger.doubts.push((None, error));
                return Ok(Fate::Footer);
            }
            _ if is_cut || is_short && is_unsure => Ok(Fate::Torn),
            read => read.map(|()| if is_short { Fate::Short } else { Fate::Used }),
        };
        let doubt = ledger.doubts.drain(..).find(|(own, _)| own.is_none_or(|own| own == width));
        doubt.map_or(read, |(_, error)| Err(error))
    }

    fn uses(&self, columns: &[usize], cell: usize) -> bool {
        columns.iter().any(|&column| self.columns[column].cell == cell)
    }

    fn fate_by_looks(&self, columns: &[usize]) -> Option<Fate> {
        let (records, shape) = (&self.records, &self.layout.shape);
        let is_header = |header: &Line| records.cells().eq(header.texts.iter().map(|it| &**it));
        match records.is_blank() {
            true if records.is_damaged() => Some(Fate::Text),
            false if records.is_damaged() => Some(Fate::Torn),
            true => (shape.fields.len() > 1).then_some(Fate::Blank),
            _ if self.layout.header.as_ref().is_some_and(is_header) => Some(Fate::Header),
            _ if records.is_comment() => {
                let line = records.to_line(&self.reading);
                let ([values, texts], first) = (shape.sift(&line, &self.reading), &*line.texts[0]);
                let is_row = (shape.least..=shape.fields.len()).contains(&line.filled())
                    && (!values.is_empty() || line.contents[0] == Content::Nothing)
                    && texts.iter().all(|&text| text == first);
                // `#12` is a name, unless numbers are wanted there.
                let is_name =
                    !self.uses(columns, 0) && first[1..].bytes().all(|c| c.is_ascii_digit());
                let is_out =
                    shape.fields[0].content.is_value() && !is_name && !first.ends_with('#');
                if is_row { is_out.then_some(Fate::CommentedOut) } else { Some(Fate::Comment) }
            }
            _ => None,
        }
    }

    /// Whether the file stops in a last value that is shorter than any of ten or more above it.
    fn is_cut(&mut self) -> bool {
        let (cell, ledger) = (self.records.bytes(self.layout.shape.least - 1), &mut self.ledger);
        let decimals = cell.iter().rposition(|c| b".,".contains(c)).map_or(0, |at| cell.len() - at);
        let [len, least] = ledger.shortest.unwrap_or([usize::MAX; 2]);
        if cell.iter().any(u8::is_ascii_digit) {
            ledger.shortest = Some([len.min(cell.len()), least.min(decimals)]);
            ledger.whole += 1;
        }
        let is_last = self.records.is_cut && self.records.width() == self.layout.shape.least;
        is_last && ledger.whole > 10 && !cell.is_empty() && (cell.len() < len || decimals < least)
    }

    /// Counts a batch of lines, which have `width` numbers each, and returns those that are used.
    pub(super) fn settle(
        &mut self,
        lines: &[(Fate, u64)],
        numbers: &[f64],
        width: usize,
    ) -> Result<Rows> {
        let (ledger, mut rows) = (&mut self.ledger, Rows { width, ..Rows::default() });
        let lacks_cells = |row: &[f64]| {
            let (needed, optional) = row.split_at(width - self.optional);
            needed.iter().any(|it| it.is_nan())
                || self.optional > 0 && optional.iter().all(|it| it.is_nan())
        };
        let is_break = |(fate, _): &(Fate, u64)| (Fate::Header..=Fate::Footer).contains(fate);
        let end = lines.iter().rposition(|&(fate, _)| fate >= Fate::Footer).map_or(0, |at| at + 1);
        for (at, (&(fate, line), row)) in lines.iter().zip(numbers.chunks(width)).enumerate() {
            let is_first = || lines[..at].last().map_or(ledger.rows == 0, is_break);
            let fate = match fate {
                Fate::Short if is_first() || lines.get(at + 1).is_none_or(is_break) => Fate::Torn,
                Fate::Short | Fate::Used if lacks_cells(row) => Fate::Missing,
                Fate::Short => Fate::Used,
                fate => fate,
            };
            if fate == Fate::Used {
                rows.numbers.extend_from_slice(row);
                rows.lines.push(line);
            } else if fate != Fate::Blank {
                ledger.count(fate, line);
            }
            ledger.rows += usize::from(fate >= Fate::Missing);
            let has_place = at < end && !matches!(fate, Fate::Comment | Fate::Header);
            rows.kept.extend(has_place.then_some(fate == Fate::Used));
        }
        let strays = ledger.skipped.range(Fate::Text..=Fate::Torn).map(|(_, &tally)| tally);
        let (count, line) = strays.reduce(|a, b| (a.0 + b.0, a.1.min(b.1))).unwrap_or_default();
        ensure!(
            count <= (3 + ledger.rows / 3).min(30 + ledger.rows / 50),
            "{}: {count} lines from line {line} on are no whole rows; correct them, or pass \
             `--missing`, `--separator` or `--header LINE`",
            self.title
        );
        Ok(rows)
    }

    /// How many of the lines so far were skipped, apart from blank ones.
    pub fn skipped(&self) -> usize {
        self.ledger.skipped.values().map(|(count, _)| count).sum()
    }

    pub fn note_skipped(&self) {
        for (fate, &(count, line)) in &self.ledger.skipped {
            let why = match fate {
                Fate::Above => "numbers above the header",
                Fate::Comment => "a comment",
                Fate::Header => "the header again",
                Fate::Text => "stray text",
                Fate::Footer => "text in place of numbers",
                Fate::Torn => "cut short",
                Fate::CommentedOut => "commented out",
                Fate::Summary => "a summary of the others",
                _ => &format!("a missing cell, most often in {}", quoted(self.most_missing())),
            };
            let more = if count > 1 { format!(" and {} more", count - 1) } else { "".into() };
            note(format_args!("note: {}: skipped line {line}{more}: {why}", self.title));
        }
    }
}
