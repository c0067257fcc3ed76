//! The first rows of a file, split at one separator, and what their cells look like.

use std::cmp::Reverse;

use super::reading::{DateOrder, Header, Reading, Separator};
use super::records::Records;
use super::source::Source;
use super::{number, time};

/// The rows that are looked at, and the bytes after which a few are enough.
const ROWS: usize = 400;
const BYTES: u64 = 1 << 16;
const FEW_ROWS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    Missing,
    /// A number, a date or a time.
    Value,
    Word,
    /// Anything else with no letter in it.
    Symbols,
}

/// What a column mostly holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Nothing,
    Numbers,
    Dates,
    Clocks,
    Text,
}

impl Content {
    /// Of cells that are not missing. Of two that suit as many, the later in this list is taken.
    pub fn of(cells: &[&str]) -> Self {
        let count = |content: Self| cells.iter().filter(|cell| content.suits(cell)).count();
        if cells.is_empty() {
            Self::Nothing
        } else if count(Self::Numbers) == cells.len() {
            Self::Numbers
        } else {
            let contents = [Self::Text, Self::Clocks, Self::Dates, Self::Numbers];
            contents.into_iter().max_by_key(|&content| count(content)).unwrap_or(Self::Text)
        }
    }

    fn suits(self, cell: &str) -> bool {
        let orders = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
        match self {
            Self::Nothing => cell.is_empty(),
            Self::Numbers => number::is_number(cell),
            Self::Dates => orders.into_iter().any(|order| time::date(cell, order).is_some()),
            Self::Clocks => time::clock(cell).is_some(),
            Self::Text => ![Self::Numbers, Self::Dates, Self::Clocks].iter().any(|c| c.suits(cell)),
        }
    }
}

pub struct Line {
    pub number: u64,
    pub texts: Vec<String>,
    pub cells: Vec<Cell>,
}

impl Line {
    fn new(number: u64, texts: Vec<String>, reading: &Reading) -> Self {
        let judge = |text: &String| match text {
            _ if reading.lacks_a_value(text) => Cell::Missing,
            _ if !Content::Text.suits(text) => Cell::Value,
            _ if text.chars().any(char::is_alphabetic) => Cell::Word,
            _ => Cell::Symbols,
        };
        Self { number, cells: texts.iter().map(judge).collect(), texts }
    }

    pub fn count(&self, cell: Cell) -> usize {
        self.cells.iter().filter(|&&own| own == cell).count()
    }

    /// Its width without the empty cells at its end.
    pub fn filled(&self) -> usize {
        self.texts.iter().rposition(|text| !text.is_empty()).map_or(0, |last| last + 1)
    }
}

pub struct Sample {
    pub separator: Separator,
    /// Those that are neither blank nor comments.
    pub lines: Vec<Line>,
    /// The last comment above them, without its `#`.
    pub comment: Option<Line>,
    /// The cells in a usual row, and the most that such a row fills.
    pub width: usize,
    filled: usize,
    /// Whether each column holds values.
    has_values: Vec<bool>,
}

impl Sample {
    pub fn new(source: &Source, separator: Separator, reading: &Reading) -> csv::Result<Self> {
        let (mut records, mut lines, mut comment) =
            (Records::new(source.head(), separator), Vec::new(), None);
        let mut marked = Vec::new();
        let from = if let Some(Header::Line(line)) = reading.header { line } else { 0 };
        while lines.len() < if records.position() < BYTES { ROWS } else { FEW_ROWS }
            && records.advance()?
        {
            if records.line < from || records.is_blank() {
                continue;
            }
            let mut texts: Vec<String> = records.cells().map(String::from).collect();
            if records.is_comment() {
                let could_be_name = texts[0].len() > 1 && !texts[0].starts_with("# ");
                if could_be_name && !lines.is_empty() && marked.len() < ROWS {
                    marked.push(Line::new(records.line, texts.clone(), reading));
                }
                texts[0] = texts[0].trim_start_matches(['#', ' ']).into();
                texts.drain(..usize::from(texts[0].is_empty()));
            }
            if !records.is_comment() || records.line == from {
                lines.push(Line::new(records.line, texts, reading));
            } else if lines.is_empty() {
                comment = Some(Line::new(records.line, texts, reading));
            }
        }

        add_named_rows(&mut lines, marked);

        // Whatever stands above the table is taken to be shorter than it.
        let body = &lines[lines.len() / 2..];
        let as_wide = |width| body.iter().filter(move |line| line.cells.len() == width);
        let widths = body.iter().map(|line| line.cells.len());
        let width = widths.min_by_key(|&width| Reverse(as_wide(width).count())).unwrap_or(0);
        let filled = as_wide(width).map(Line::filled).max().unwrap_or(0);
        let has_values = (0..width).map(|column| {
            let count = |cell| as_wide(width).filter(|line| line.cells[column] == cell).count();
            count(Cell::Value) >= count(Cell::Word).max(1)
        });
        let has_values = has_values.collect();
        Ok(Self { separator, lines, comment, width, filled, has_values })
    }

    /// Whether a line is as wide as the table, give or take empty cells at its end.
    pub fn fits(&self, line: &Line) -> bool {
        line.filled() <= self.width && line.cells.len() >= self.filled
    }

    /// A line's cells of one sort, in the columns of values.
    pub fn among_values<'a>(&self, line: &'a Line, cell: Cell) -> Vec<&'a str> {
        let cells = line.cells.iter().zip(&self.has_values).zip(&line.texts);
        cells.filter(|&(found, _)| found == (&cell, &true)).map(|(_, text)| &**text).collect()
    }

    /// The lines above the first that is plainly data.
    pub fn preamble(&self) -> &[Line] {
        let has = |line, cell| !self.among_values(line, cell).is_empty();
        let is_data = |line| self.fits(line) && has(line, Cell::Value) && !has(line, Cell::Word);
        &self.lines[..self.lines.iter().position(is_data).unwrap_or(self.lines.len())]
    }

    /// Which line is likeliest to be the header: of those with the most words, the first in the
    /// last unbroken run.
    pub fn header(&self) -> Option<usize> {
        let lines = self.preamble();
        let words = |at: usize| if self.fits(&lines[at]) { lines[at].count(Cell::Word) } else { 0 };
        let last = (0..lines.len()).filter(|&at| words(at) > 0).max_by_key(|&at| words(at))?;
        let continues =
            |at: usize| lines[at - 1].number + 1 == lines[at].number && words(at - 1) == words(at);
        (0..=last).rev().find(|&at| at == 0 || !continues(at))
    }

    /// How well its separator suits the file. The right one leaves little outside of values.
    pub fn merit(&self) -> impl Ord + use<> {
        let cells = self.lines.iter().flat_map(|line| line.texts.iter().zip(&line.cells));
        let texts =
            cells.filter(|&(_, &cell)| cell != Cell::Value).flat_map(|(text, _)| text.bytes());
        let is_split = self.width > 1 || self.separator == Separator::Aligned;
        let unread = texts.filter(|byte| !byte.is_ascii_whitespace()).count();
        // A header that splits at a mark as the rows do is no accident, as it can be at spaces.
        let header = self.header().map(|_| self.separator.byte() != b' ');
        (is_split, self.has_values.contains(&true), unread == 0, header, Reverse(unread))
    }
}

/// Takes lines that start like `#12` for rows, if a header as wide has no other data.
fn add_named_rows(lines: &mut Vec<Line>, mut marked: Vec<Line>) {
    marked.retain(|row| {
        let mut as_wide = lines.iter().filter(|line| line.cells.len() == row.cells.len());
        row.count(Cell::Value) > 0
            && as_wide.clone().any(|line| line.number < row.number)
            && as_wide.all(|line| line.count(Cell::Value) == 0)
    });
    lines.append(&mut marked);
    lines.sort_by_key(|line| line.number);
}
