//! The first lines of a file, split at one separator, and which of them starts the table.

use std::cmp::Reverse;

use super::names;
use super::number::is_number;
use super::reading::{Header, Reading, Separator};
use super::records::Records;
use super::shape::{Content, Line, Shape, is_word};
use super::source::Source;

/// The rows that are looked at, and the bytes after which a few are enough.
const ROWS: usize = 400;
const BYTES: u64 = 1 << 16;
const FEW_ROWS: usize = 40;

pub struct Sample {
    pub separator: Separator,
    /// Those that are not blank, and no comment unless it is the header.
    pub lines: Vec<Line>,
    /// That of the later half, since whatever stands above a table is taken to be shorter than it.
    pub shape: Shape,
    /// The place of the header, or else of the first row.
    pub start: usize,
    pub has_header: bool,
    /// How many of the wanted names the header holds.
    pub names: usize,
}

impl Sample {
    pub fn new(
        source: &Source,
        separator: Separator,
        reading: &Reading,
        wanted: &[String],
    ) -> Option<Self> {
        let held = names::counter(if reading.header.is_none() { wanted } else { &[] });
        let mut lines = first_lines(Records::new(source.head(), separator), reading, &held);
        let named = find_named(&lines, &held);
        let body = &lines[named.unwrap_or(0).midpoint(lines.len())..];
        let widths = || body.iter().map(|row| row.texts.len());
        let width =
            widths().min_by_key(|&own| Reverse(widths().filter(|&it| it == own).count()))?;
        let (shape, widest) =
            (Shape::of(body, width, separator), body.iter().map(Line::filled).max());
        let is_data = |line: &Line| {
            let [values, texts] = shape.sift(line, reading);
            line.texts.len() >= shape.least && !values.is_empty() && !texts.into_iter().any(is_word)
        };
        let data = lines.iter().position(is_data).unwrap_or(lines.len());
        let above = named.map_or(data.max(1), |at| at + 1);
        lines[..above].iter_mut().for_each(|line| line.drop_label(width, separator));

        // Between spaces, nothing shows which of too many names have no cells.
        let fits = |&at: &usize| !separator.is_blank() || Some(lines[at].filled()) <= widest;
        let is_title = |line: &&Line| line.values() == 0 || line.words().next().is_some();
        let (start, has_header) = match reading.header {
            Some(given) => (0, given != Header::No),
            None if let Some(at) = named.filter(fits) => (at, true),
            None if shape.labels().is_some() => (0, false),
            None if let Some(at) = guess(&lines[..data], width).filter(fits) => (at, true),
            None => (lines[..data.min(lines.len() - 1)].iter().take_while(is_title).count(), false),
        };
        let names = named.filter(fits).map_or(0, |at| held(&lines[at]));
        Some(Self { separator, lines, shape, start, has_header, names })
    }

    /// How well its separator suits the file. The right one leaves little outside of values.
    pub fn merit(&self) -> impl Ord + use<> {
        let (fields, is_mark) = (&self.shape.fields, !self.separator.is_blank());
        let is_bared = |cell: usize, text: &str| {
            fields.get(cell).and_then(|field| field.affix.strip(text)).is_some_and(is_number)
        };
        let cells = self.lines.iter().flat_map(|line| (0..).zip(&line.texts).zip(&line.contents));
        let texts = cells.filter(|&((cell, text), own)| !own.is_value() && !is_bared(cell, text));
        let unread: usize =
            texts.flat_map(|((_, text), _)| text.split_whitespace()).map(str::len).sum();
        let is_split = fields.len() > 1 || self.separator == Separator::Aligned;
        let has_values = fields.iter().any(|field| field.content.is_value());
        // A header that splits at a mark as the rows do is no accident, as it can be at spaces.
        let cells = self.lines[self.start].texts.len();
        let header = (self.has_header && cells >= self.shape.least).then_some(is_mark);
        (is_split, has_values, self.names, unread == 0, header, Reverse(unread))
    }
}

fn first_lines(
    mut records: Records,
    reading: &Reading,
    held: impl Fn(&Line) -> usize,
) -> Vec<Line> {
    let (mut lines, mut comments) = (Vec::<Line>::new(), Vec::new());
    let from = if let Some(Header::Line(line)) = reading.header { line } else { 0 };
    while lines.len() < if records.position() < BYTES { ROWS } else { FEW_ROWS }
        && records.advance().is_ok_and(|has_row| has_row)
    {
        let line = records.to_line(reading);
        let is_name = line.contents[0] == Content::Nothing || !lines.is_empty();
        let is_row =
            is_name && line.values() > 0 && line.texts[0].len() > 1 && !line.texts[0].contains(' ');
        match line.number {
            number if number < from || records.is_blank() => {}
            _ if !records.is_comment() || is_row => lines.push(line),
            number if number == from => lines.push(line.uncommented()),
            _ => comments.extend(lines.is_empty().then(|| line.uncommented())),
        }
    }
    // A comment can name the columns of rows that come straight after it.
    if let Some(row) = lines.first().filter(|row| row.values() > 0 && reading.header.is_none()) {
        comments.iter_mut().for_each(|line| line.drop_label(row.filled(), records.separator));
        comments.retain(|line| [line.words().count(), line.filled()] == [row.filled(); 2]);
        let best = comments.into_iter().max_by_key(&held);
        lines.splice(..0, best.filter(|line| held(line) > 0 || row.words().next().is_none()));
    }
    lines
}

/// The line with most of the wanted names: the first, or another like it before any row.
fn find_named(lines: &[Line], held: impl Fn(&Line) -> usize) -> Option<usize> {
    let most = lines.iter().map(&held).max().filter(|&most| most > 0)?;
    let first = lines.iter().position(|line| held(line) == most)?;
    let above = (first..lines.len()).take_while(|&at| lines[at].values() < 2);
    let is_other = |&at: &usize| held(&lines[at]) == most && lines[at].texts != lines[first].texts;
    above.filter(is_other).last().or(Some(first))
}

/// Of the lines with the most words over the rows, the first in the last unbroken run.
fn guess(lines: &[Line], width: usize) -> Option<usize> {
    let rank = |at: usize| {
        let (line, words) = (&lines[at], lines[at].words().filter(|&cell| cell < width).count());
        let is_names = words > 0 && line.texts.len() >= width.min(2);
        is_names.then(|| (words, line.filled() <= width))
    };
    let last = (0..lines.len()).filter(|&at| rank(at).is_some()).max_by_key(|&at| rank(at))?;
    let continues = |at: usize| lines[at - 1].number + 1 == lines[at].number;
    (0..=last).rfind(|&at| at == 0 || !continues(at) || rank(at - 1) != rank(at))
}
