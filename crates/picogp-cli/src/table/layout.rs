//! Where the table is in a file: its separator, its header and its first row.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::reading::{Header, Reading, Separator};
use super::records::Records;
use super::sample::{Cell, Content, Line, Sample};
use super::source::Source;
use crate::output::{note, quoted};

/// Units that are spelled in letters alone, and so could pass for names.
const UNITS: &str = "s ms us ns sec min h hr d Hz kHz MHz rpm V mV uV kV A mA uA Ah mAh W mW kW Wh kWh \
    J Ohm ohm C F K degC degF deg rad m mm cm um nm km g mg kg N kN Nm Pa hPa kPa MPa bar mbar psi \
    ppm ppb dB dBm lx lux T mT uT L mL counts";

pub struct Layout {
    pub separator: Separator,
    /// The header's cells, if there is one.
    pub names: Option<Vec<String>>,
    /// The line that the data starts on.
    pub first_line: u64,
    /// What each cell of a row holds, as far as the first rows show.
    pub contents: Vec<Content>,
    /// For each, the line and the text of the first that is no value, to show in messages.
    pub first_texts: Vec<(u64, String)>,
    /// Whether the first cell counts the rows.
    pub starts_with_index: bool,
}

impl Layout {
    pub fn find(source: &Source, reading: &Reading, title: &str) -> Result<Self> {
        let separators = reading.separator.as_slice();
        let separators =
            if separators.is_empty() { Separator::value_variants() } else { separators };
        let samples = separators.iter().map(|&separator| Sample::new(source, separator, reading));
        let samples = samples.collect::<Result<Vec<_>, _>>()?;
        let sample = samples.iter().min_by_key(|sample| Reverse(sample.merit()));
        let sample = sample.filter(|sample| !sample.lines.is_empty());
        let sample = sample.with_context(|| format!("{title} is empty, or all comments"))?;

        let (header, rows) = match reading.header {
            Some(Header::No) => (None, &sample.lines[..]),
            Some(Header::Yes | Header::Line(_)) => (sample.lines.first(), &sample.lines[1..]),
            None => find_header(sample, title)?,
        };
        let rows = match header {
            Some(header) => skip_units(sample, header, rows, reading, title)?,
            None => rows,
        };
        let last_line = sample.lines.last().map_or(0, |line| line.number);
        let first_line = match (rows.first(), header) {
            // Blank rows under the header keep their places.
            (_, Some(header)) => {
                let above = &sample.lines[..sample.lines.len() - rows.len()];
                above.last().unwrap_or(header).number + 1
            }
            (first, None) => first.map_or(last_line + 1, |row| row.number),
        };

        let width = header.map_or(0, |header| header.cells.len()).max(sample.width);
        let content = |column: usize| {
            let has_it =
                |row: &&Line| row.cells.get(column).is_some_and(|&cell| cell != Cell::Missing);
            Content::of(
                &rows.iter().filter(has_it).map(|row| &*row.texts[column]).collect::<Vec<_>>(),
            )
        };
        let first_text = |column: usize| {
            let is_text =
                |row: &&Line| matches!(row.cells.get(column), Some(Cell::Word | Cell::Symbols));
            rows.iter()
                .find(is_text)
                .map(|row| (row.number, row.texts[column].clone()))
                .unwrap_or_default()
        };
        let first_cells: Vec<&str> = rows.iter().map(|row| &*row.texts[0]).collect();
        Ok(Self {
            separator: sample.separator,
            names: header.map(|header| header.texts.clone()),
            first_line,
            contents: (0..width).map(content).collect(),
            first_texts: (0..width).map(first_text).collect(),
            starts_with_index: matches!(even_steps(&first_cells), Some((0 | 1, 1))),
        })
    }

    /// Whether a line among the rows is a comment. A column of text may hold names such as `#12`.
    pub fn is_comment(&self, line: &Records) -> bool {
        let could_be_row = self.contents[0] == Content::Text && line.width() == self.contents.len();
        line.is_comment() && !could_be_row
    }
}

/// The header, if there is one, and the lines under it.
fn find_header<'a>(sample: &'a Sample, title: &str) -> Result<(Option<&'a Line>, &'a [Line])> {
    let (lines, found) = (&sample.lines, sample.header());
    // Rows of the wrong width are still data, and are refused when they are read.
    let is_text = |line: &&Line| line.count(Cell::Value) == 0 || line.count(Cell::Word) > 0;
    let start = found.unwrap_or_else(|| sample.preamble().iter().take_while(is_text).count());
    let (above, first) = (&lines[..start], lines.get(start));

    if let (None, Some(last)) = (found, above.last()) {
        ensure!(
            last.filled() < 2 && first.is_some(),
            "{title}, line {}: split at each {}, it has {} cells and the rows have {}; correct the \
             header, or pass `--separator` or `--header LINE`",
            last.number,
            sample.separator.noun(),
            last.filled(),
            sample.width
        );
    }
    if let Some(first) = first {
        let values = sample.among_values(first, Cell::Value);
        let is_doubtful = match found {
            Some(_) => {
                let is_series = values.len() > 1 && even_steps(&values).is_some();
                !is_series && values.len() >= sample.among_values(first, Cell::Word).len().max(1)
            }
            None => could_be_names(&values, first, &lines[start + 1..]),
        };
        ensure!(
            !is_doubtful,
            "{title}, line {0}: {1} could be names or data; pass `--header {0}` or `--header no`",
            first.number,
            quoted(&first.texts.join(","))
        );
        if !above.is_empty() {
            note(format_args!("note: {title}: skipped the text above line {}", first.number));
        }
    }
    if found.is_some() {
        return Ok((first, &lines[start + 1..]));
    }
    let is_names = |line: &&Line| {
        above.is_empty() && line.count(Cell::Word) == sample.width && sample.fits(line)
    };
    let commented = sample.comment.as_ref().filter(is_names);
    if commented.is_none() {
        note(format_args!(
            "note: {title} starts with numbers, so it is read with no header; `--header yes` overrides that"
        ));
    }
    Ok((commented, &lines[start..]))
}

/// Whether a first row with no word over a column of values is a header all the same.
fn could_be_names(values: &[&str], first: &Line, rest: &[Line]) -> bool {
    let steps = even_steps(values).filter(|_| values.len() > 1);
    let is_unlike_the_rest = |column: usize| {
        let others: HashSet<_> = rest.iter().filter_map(|line| line.texts.get(column)).collect();
        (steps.is_some() && values.len() > 2 || (1..=rest.len() / 4).contains(&others.len()))
            && !others.contains(&first.texts[column])
    };
    let mut words = (0..first.cells.len()).filter(|&column| first.cells[column] == Cell::Word);
    steps == Some((0, 1)) || words.any(is_unlike_the_rest)
}

/// The start and the step of whole numbers that rise evenly.
fn even_steps(texts: &[&str]) -> Option<(i64, i64)> {
    let numbers = texts.iter().map(|text| text.parse::<i32>().ok().map(i64::from));
    let numbers: Vec<i64> = numbers.collect::<Option<_>>()?;
    let (&start, step) = (numbers.first()?, numbers.get(1).map_or(1, |second| second - numbers[0]));
    (step > 0 && numbers.array_windows().all(|[a, b]| b - a == step)).then_some((start, step))
}

/// The rows without those under the header that hold its units or rule it off.
fn skip_units<'a>(
    sample: &Sample,
    header: &Line,
    mut rows: &'a [Line],
    reading: &Reading,
    title: &str,
) -> Result<&'a [Line]> {
    let is_unit = |text: &String| {
        let is_rule = text.len() > 2 && text.chars().all(|c| "-=+:_".contains(c));
        is_rule
            || text.starts_with(['[', '('])
            || text.contains(['°', '%', '/', 'µ', 'μ', 'Ω', '²', '³']) && !text.starts_with('#')
            || UNITS.split_whitespace().any(|unit| unit == text)
    };
    while let [row, rest @ ..] = rows
        && row.count(Cell::Value) == 0
    {
        let words = sample.among_values(row, Cell::Word);
        let cells = row.texts.iter().zip(&row.cells).filter(|&(_, &cell)| cell != Cell::Missing);
        let texts: Vec<_> = cells.map(|(text, _)| text).collect();
        let is_units = 2 * texts.iter().filter(|text| is_unit(text) || **text == "-").count()
            > texts.len()
            && texts
                .iter()
                .any(|text| is_unit(text) && !text.starts_with(|c: char| c.is_ascii_digit()));
        let is_units =
            is_units && !(words.is_empty() && sample.among_values(row, Cell::Symbols).is_empty());
        if is_units || (!words.is_empty() && matches!(reading.header, Some(Header::Line(_)))) {
            note(format_args!("note: {title}: skipped line {}, as part of the header", row.number));
            rows = rest;
        } else if let (Some(word), None) = (words.first(), reading.header) {
            bail!(
                "{title}, line {0}: {1} is not a number; correct it or name it with `--missing`, or \
                 if the header has several lines choose one: `--header {2}` or `--header {3}`",
                row.number,
                quoted(word),
                header.number,
                rows.iter()
                    .take_while(|row| row.count(Cell::Value) == 0)
                    .last()
                    .unwrap_or(row)
                    .number
            );
        } else {
            break;
        }
    }
    Ok(rows)
}
