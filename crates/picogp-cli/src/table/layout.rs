//! Where the table is in a file: its separator, its header and its first row.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::reading::{Header, Reading, Separator};
use super::records::Records;
use super::shape::{Content, Line, Shape, commonest, is_word};
use super::source::Source;
use super::{names, number};
use crate::output::{note, quoted};

/// The rows that are looked at, and the bytes after which a few are enough.
const ROWS: usize = 400;
const BYTES: u64 = 1 << 16;
const FEW_ROWS: usize = 40;

/// Units that are spelled in letters alone, and so could pass for names.
const UNITS: &str = "s ms us ns sec min h hr d Hz kHz MHz rpm V mV uV kV A mA uA Ah mAh W mW kW Wh kWh \
    J Ohm ohm C F K degC degF deg rad m mm cm um nm km g mg kg N kN Nm Pa hPa kPa MPa bar mbar psi \
    ppm ppb dB dBm lx lux T mT uT L mL counts";

/// The first lines of a file, split at one separator. Blank lines and comments are left out.
pub struct Layout {
    pub separator: Separator,
    pub above: Vec<Line>,
    pub header: Option<Line>,
    pub rows: Vec<Line>,
    /// The line that the data starts on.
    pub first_line: u64,
    pub shape: Shape,
    /// How many of the wanted names the header holds, or else the labels in the rows.
    named: usize,
}

impl Layout {
    /// The layout that suits a file best. Of the lines above its header, just the rows are kept.
    pub fn find(source: &Source, reading: &Reading, names: &[String], title: &str) -> Result<Self> {
        let separators = Separator::value_variants().iter();
        let separators = separators.filter(|&&own| reading.separator.is_none_or(|it| it == own));
        let layouts = separators.filter_map(|&own| Self::split_at(own, source, reading, names));
        let layout = layouts.min_by_key(|layout| Reverse(layout.merit()));
        let mut layout = layout.with_context(|| match reading.header {
            Some(Header::Line(line)) => format!("{title} has no header at line {line} or below"),
            _ => format!("{title} is empty, or all comments"),
        })?;

        let (line, has_title, shape) = (layout.first_line, !layout.above.is_empty(), &layout.shape);
        let is_clean = |row: &Line| row.values() == row.filled() || shape.is_data(row, reading);
        layout.above.retain(|row| row.values() > 1 && is_clean(row));
        let could_belong = |row: &&Line| layout.named == 0 || row.filled() == shape.least;
        ensure!(layout.above.iter().filter(could_belong).count() < 2, second_table(title, line));
        if reading.header.is_none() && layout.named == 0 && shape.labels().is_none() {
            layout.refuse_doubts(reading, title)?;
        }
        if has_title {
            note(format_args!("note: {title}: skipped the text above line {line}"));
        }
        let mut width = shape.fields.len();
        if let Some(cells) = layout.header.as_ref().map(|header| header.texts.len()) {
            // Only the user can vouch for a header with fewer cells than its rows.
            width = if reading.header.is_some() { width.max(cells) } else { cells };
            layout.skip_header(reading, title)?;
        } else if reading.header.is_none() && shape.labels().is_none() {
            note(format_args!("note: {title} is read with no header; `--header yes` gives it one"));
        }
        Ok(Self { shape: Shape::of(&layout.rows, width, layout.separator, reading), ..layout })
    }

    fn split_at(
        separator: Separator,
        source: &Source,
        reading: &Reading,
        names: &[String],
    ) -> Option<Self> {
        let held = names::counter(if reading.header.is_none() { names } else { &[] });
        let mut lines = first_lines(source, separator, reading, &held)?;
        let named = find_named(&lines, &held);
        // Whatever stands above a table is taken to be shorter than it.
        let body = &lines[named.unwrap_or(0).midpoint(lines.len())..];
        let width = commonest(body.iter().map(|row| row.texts.len())).1;
        let shape = Shape::of(body, width, separator, reading);
        let widest = body.iter().map(Line::filled).max()?;
        let is_data = |line: &Line| line.texts.len() >= shape.least && shape.is_data(line, reading);
        let data = lines.iter().position(is_data).unwrap_or(lines.len());
        let above = named.map_or(data.max(1), |at| at + 1);
        lines[..above].iter_mut().for_each(|line| line.drop_label(width, separator));

        // Between spaces, nothing shows which of too many names have no cells.
        let fits = |&at: &usize| !separator.is_blank() || lines[at].filled() <= widest;
        let is_title = |line: &&Line| line.values() == 0 || line.words().next().is_some();
        let (start, has_header, named) = match reading.header {
            Some(given) => (0, given != Header::No, 0),
            None if let Some(at) = named.filter(fits) => (at, true, held(&lines[at].texts)),
            None if let Some(labels) = shape.labels() => (0, false, held(&labels)),
            None if let Some(at) = guess(&lines[..data], width).filter(fits) => (at, true, 0),
            None => {
                (lines[..data.min(lines.len() - 1)].iter().take_while(is_title).count(), false, 0)
            }
        };
        let (first_line, mut rows) = (lines[start].number, lines.split_off(start));
        let header = has_header.then(|| rows.remove(0));
        Some(Self { separator, above: lines, header, rows, first_line, shape, named })
    }

    /// How well its separator suits the file. The right one leaves little outside of values.
    fn merit(&self) -> impl Ord + use<> {
        let (fields, is_mark) = (&self.shape.fields, !self.separator.is_blank());
        let bare = |cell: usize, text| fields.get(cell)?.affix.strip(text).and_then(number::either);
        let lines = self.above.iter().chain(&self.header).chain(&self.rows);
        let cells = lines.flat_map(|line| (0..).zip(&line.texts).zip(&line.contents));
        let texts =
            cells.filter(|&((cell, text), own)| !own.is_value() && bare(cell, text).is_none());
        let words = texts.flat_map(|((_, text), _)| text.split_whitespace());
        let unread: usize = words.map(str::len).sum();
        let is_split = fields.len() > 1 || self.separator == Separator::Aligned;
        let has_values = fields.iter().any(|field| field.content.is_value());
        // A header that splits at a mark as the rows do is no accident, as it can be at spaces.
        let is_like_a_row =
            |cells| cells > 1 && self.rows.iter().any(|row| row.texts.len() == cells);
        let header = self
            .header
            .as_ref()
            .filter(|it| it.texts.len() >= self.shape.least || is_like_a_row(it.texts.len()));
        (is_split, has_values, self.named, unread == 0, header.and(Some(is_mark)), Reverse(unread))
    }

    /// Stops unless the table's first line is plainly names or plainly data.
    fn refuse_doubts(&self, reading: &Reading, title: &str) -> Result<()> {
        let first = self.header.as_ref().unwrap_or_else(|| &self.rows[0]);
        let (line, [values, texts]) = (first.number, self.shape.sift(first, reading));
        let steps = even_steps(&values).filter(|_| values.len() > 1);
        let is_unlike_the_rest = |cell: usize| {
            let others: HashSet<_> =
                self.rows[1..].iter().flat_map(|it| it.texts.get(cell)).collect();
            let is_class = (1..=(self.rows.len() - 1) / 4).contains(&others.len());
            (is_class || steps.is_some() && values.len() > 2)
                && !others.contains(&first.texts[cell])
        };
        let is_doubtful = match self.header {
            Some(_) => steps.is_none() && values.len() >= texts.len().max(1),
            None => steps == Some((0, 1)) || first.words().any(is_unlike_the_rest),
        };
        ensure!(
            !is_doubtful,
            "{title}, line {line}: {} could be names or data; pass `--header {line}` or `--header no`",
            quoted(&first.texts.join(","))
        );
        Ok(())
    }

    /// Moves the first line past the header and the text under it, such as its units.
    fn skip_header(&mut self, reading: &Reading, title: &str) -> Result<()> {
        let is_unit = |text: &&&str| {
            let is_rule = text.len() > 2 && text.chars().all(|c| "-=+:_".contains(c));
            let has_sign = text.contains(['[', '(', '°', '%', '/', 'µ', 'μ', 'Ω', '²', '³']);
            let is_known = UNITS.split_whitespace().any(|unit| unit == **text);
            is_rule
                || is_known
                || has_sign && !text.starts_with(|c: char| c.is_numeric() || c == '#')
        };
        let header = self.first_line;
        self.first_line = self.header.as_ref().map_or(header, |header| header.next);
        while let Some(row) = self.rows.first() {
            let (line, [values, mut texts]) = (row.number, self.shape.sift(row, reading));
            texts.retain(|&text| text != "-");
            let is_units = 2 * texts.iter().filter(is_unit).count() > texts.len();
            if !values.is_empty() || !is_units && !texts.iter().any(|text| is_word(text)) {
                break;
            }
            // One word all along a row may be a failed reading, and several may be the true names.
            let is_settled = self.named > 0 && texts.iter().any(|text| *text != texts[0]);
            ensure!(
                is_units
                    || is_settled
                    || reading.header.is_some()
                    || row.filled() < self.shape.least,
                "{title}, line {line}: {} is not a number; correct it or name it with `--missing`, or \
                 if the header has several lines choose one: `--header {header}` or `--header {line}`",
                quoted(texts[0])
            );
            note(format_args!("note: {title}: skipped line {line}, as part of the header"));
            self.first_line = self.rows.remove(0).next;
        }
        Ok(())
    }
}

/// The lines to look at, with no comment unless it is the header.
fn first_lines(
    source: &Source,
    separator: Separator,
    reading: &Reading,
    held: impl Fn(&[String]) -> usize,
) -> Option<Vec<Line>> {
    let given = if let Some(Header::Line(line)) = reading.header { Some(line) } else { None };
    let mut records = Records::new(source.head(), separator, given.unwrap_or(1)).ok()?;
    let (mut lines, mut comments) = (Vec::<Line>::new(), Vec::new());
    while lines.len() < if records.position() < BYTES { ROWS } else { FEW_ROWS }
        && records.advance().ok()?
    {
        let line = records.to_line(reading);
        let is_name = line.contents[0] == Content::Nothing || !lines.is_empty();
        let is_row = line.values() > 0 && line.texts[0].len() > 1 && !line.texts[0].contains(' ');
        match line.number {
            _ if records.is_blank() => {}
            _ if !records.is_comment() || is_name && is_row => lines.push(line),
            number if Some(number) == given => lines.push(line.uncommented()),
            _ => comments.extend(lines.is_empty().then(|| line.uncommented())),
        }
    }
    // A comment can name the columns of rows that come straight after it.
    if let Some(row) = lines.first().filter(|row| row.values() > 0 && reading.header.is_none()) {
        comments.iter_mut().for_each(|line| line.drop_label(row.filled(), separator));
        comments.retain(|line| [line.words().count(), line.filled()] == [row.filled(); 2]);
        let best = comments.into_iter().max_by_key(|line| held(&line.texts));
        lines.splice(..0, best.filter(|it| held(&it.texts) > 0 || row.words().next().is_none()));
    }
    Some(lines)
}

/// The line with most of the wanted names: the first, or another like it before any row.
fn find_named(lines: &[Line], held: impl Fn(&[String]) -> usize) -> Option<usize> {
    let counts: Vec<usize> = lines.iter().map(|line| held(&line.texts)).collect();
    let first =
        (0..lines.len()).filter(|&at| counts[at] > 0).min_by_key(|&at| Reverse(counts[at]))?;
    let above = (first..lines.len()).take_while(|&at| lines[at].values() < 2);
    let is_other =
        |&at: &usize| counts[at] == counts[first] && lines[at].texts != lines[first].texts;
    above.filter(is_other).last().or(Some(first))
}

/// Of the lines with the most words over the rows, the first in the last unbroken run.
fn guess(lines: &[Line], width: usize) -> Option<usize> {
    let rank = |at: usize| {
        let (line, words) = (&lines[at], lines[at].words().filter(|&cell| cell < width).count());
        (words > 0 && line.texts.len() >= width.min(2)).then(|| (words, line.filled() <= width))
    };
    let last = (0..lines.len()).filter(|&at| rank(at).is_some()).max_by_key(|&at| rank(at))?;
    let continues = |at: usize| lines[at - 1].next == lines[at].number;
    (0..=last).rfind(|&at| at == 0 || !continues(at) || rank(at - 1) != rank(at))
}

/// The start and the step of whole numbers that rise evenly.
pub fn even_steps(texts: &[&str]) -> Option<(i64, i64)> {
    let numbers = texts.iter().map(|text| text.parse::<i32>().ok().map(i64::from));
    let numbers: Vec<i64> = numbers.collect::<Option<_>>()?;
    let (&start, step) = (numbers.first()?, numbers.get(1).map_or(1, |second| second - numbers[0]));
    (step > 0 && numbers.array_windows().all(|[a, b]| b - a == step)).then_some((start, step))
}

pub fn second_table(title: &str, line: u64) -> String {
    format!(
        "{title}: the table changes shape at line {line}; split the file there, pass `--header {line}` \
         for what follows, or if it is a remark start it with `#`"
    )
}
