//! What becomes of each line of a table: it is used, or counted with its reason.

use std::collections::HashSet;

use anyhow::{Error, Result, anyhow, ensure};

use super::shape::{Content, is_word};
use super::{Rows, Table};
use crate::output::{note, quoted};

/// From `Footer` on, a line is a row wherever it stands.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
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
    /// For each fate, the lines that met it and the first of them.
    pub tally: [(usize, u64); Fate::Used as usize + 1],
    /// Errors that stand if a row follows, or one with so many cells.
    doubts: Vec<(Option<usize>, Error)>,
    /// The whole rows so far, and the fewest bytes and decimals in their last values.
    whole: usize,
    shortest: Option<[usize; 2]>,
}

impl Ledger {
    pub fn new(above: (usize, u64)) -> Self {
        let mut ledger = Self::default();
        ledger.tally[Fate::Above as usize] = above;
        ledger
    }
}

impl Table {
    /// Adds the current line's numbers, as far as it has any.
    pub(super) fn read_line(&mut self, columns: &[usize], into: &mut Vec<f64>) -> Result<Fate> {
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
        let is_prose = is_text && starts_badly && width > shape.fields.len();
        if is_prose || values.is_empty() && (is_short || is_text) {
            let names = line.words().map(|cell| &line.texts[cell]).filter(|it| !it.contains(':'));
            if names.collect::<HashSet<_>>().len() == width.max(2) {
                ledger.doubts.push((Some(width), second_table(&self.title, line.number)));
            }
            return Ok(if width == shape.least { Fate::Footer } else { Fate::Text });
        }
        // Between spaces, nothing shows which cells a row lacks.
        let is_unsure =
            self.layout.separator.is_blank() || self.records.is_cut || !texts.is_empty();
        let is_first = self.layout.headless_start == Some(line.number);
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
        let is_header = |names: &Vec<String>| records.cells().eq(names.iter().map(|name| &**name));
        match records.is_blank() {
            is_blank if records.is_damaged() => {
                Some(if is_blank { Fate::Text } else { Fate::Torn })
            }
            true => (shape.fields.len() > 1).then_some(Fate::Blank),
            _ if self.layout.names.as_ref().is_some_and(is_header) => Some(Fate::Header),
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

    /// Counts a batch of lines, and leaves just the used ones in `rows`.
    pub(super) fn settle(&mut self, rows: &mut Rows, mut fates: Vec<Fate>) -> Result<()> {
        let tally = &mut self.ledger.tally;
        let is_start = tally[Fate::Used as usize].0 + tally[Fate::Missing as usize].0 == 0;
        let is_break = |fate: &Fate| (Fate::Header..=Fate::Footer).contains(fate);
        for (at, row) in rows.points().enumerate() {
            let is_edge = fates[..at].last().map_or(is_start, is_break)
                || fates.get(at + 1).is_none_or(is_break);
            fates[at] = match fates[at] {
                Fate::Short if is_edge => Fate::Torn,
                Fate::Short | Fate::Used if row.iter().any(|it| it.is_nan()) => Fate::Missing,
                Fate::Short => Fate::Used,
                fate => fate,
            };
            let (count, first) = &mut tally[fates[at] as usize];
            (*count, *first) = (*count + 1, if *count == 0 { rows.lines[at] } else { *first });
        }
        let end = fates.iter().rposition(|&fate| fate >= Fate::Footer).map_or(0, |last| last + 1);
        let is_gap = |at: &usize| !matches!(fates[*at], Fate::Comment | Fate::Header | Fate::Used);
        rows.gaps.extend((0..end).filter(is_gap).map(|at| rows.lines[at]));
        rows.keep(|at| fates[at] == Fate::Used);

        let strays = tally[Fate::Text as usize..=Fate::Torn as usize].iter().filter(|it| it.0 > 0);
        let (count, line) =
            strays.fold((0, u64::MAX), |all, own| (all.0 + own.0, all.1.min(own.1)));
        let (whole, title) =
            (tally[Fate::Missing as usize].0 + tally[Fate::Used as usize].0, &self.title);
        ensure!(
            count <= (3 + whole / 3).min(30 + whole / 50),
            "{title}: {count} lines from line {line} on are no whole rows; correct them, or pass \
             `--missing`, `--separator` or `--header LINE`"
        );
        Ok(())
    }

    /// How many of the lines so far were skipped, apart from blank ones.
    pub fn skipped(&self) -> usize {
        self.ledger.tally[1..Fate::Used as usize].iter().map(|(count, _)| count).sum()
    }

    pub fn note_skipped(&self) {
        let missing = format!("a missing cell, most often in {}", quoted(self.most_missing()));
        for (fate, why) in [
            (Fate::Above, "numbers above the header"),
            (Fate::Comment, "a comment"),
            (Fate::Header, "the header again"),
            (Fate::Text, "stray text"),
            (Fate::Footer, "text in place of numbers"),
            (Fate::Torn, "cut short"),
            (Fate::CommentedOut, "commented out"),
            (Fate::Summary, "a summary of the others"),
            (Fate::Missing, &missing),
        ] {
            if let (count @ 1.., line) = self.ledger.tally[fate as usize] {
                let more = if count > 1 { format!(" and {} more", count - 1) } else { "".into() };
                note(format_args!("note: {}: skipped line {line}{more}: {why}", self.title));
            }
        }
    }
}

pub fn second_table(title: &str, line: u64) -> Error {
    anyhow!(
        "{title}: the table changes shape at line {line}; split the file there, pass `--header {line}` \
         for what follows, or if it is a remark start it with `#`"
    )
}
