//! Where the table is in a file: its separator, its header and its first row.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::fates::second_table;
use super::reading::{Reading, Separator};
use super::sample::Sample;
use super::shape::{Line, Shape, is_word};
use super::source::Source;
use crate::output::{note, quoted};

/// Units that are spelled in letters alone, and so could pass for names.
const UNITS: &str = "s ms us ns sec min h hr d Hz kHz MHz rpm V mV uV kV A mA uA Ah mAh W mW kW Wh kWh \
    J Ohm ohm C F K degC degF deg rad m mm cm um nm km g mg kg N kN Nm Pa hPa kPa MPa bar mbar psi \
    ppm ppb dB dBm lx lux T mT uT L mL counts";

pub struct Layout {
    pub separator: Separator,
    /// The header's cells, or else the labels in the rows, if there are any.
    pub names: Option<Vec<String>>,
    /// The line that the data starts on, and that again if no header shows that it is whole.
    pub first_line: u64,
    pub headless_start: Option<u64>,
    /// How many lines of bare numbers are above the header, and the first of them.
    pub above: (usize, u64),
    pub shape: Shape,
    /// Whether the first cell counts the rows.
    pub starts_with_index: bool,
}

impl Layout {
    pub fn find(
        source: &Source,
        reading: &Reading,
        wanted: &[String],
        title: &str,
    ) -> Result<Self> {
        let separators = Separator::value_variants().iter();
        let separators = separators.filter(|&&own| reading.separator.is_none_or(|it| it == own));
        let samples = separators.filter_map(|&own| Sample::new(source, own, reading, wanted));
        let sample = samples.min_by_key(|sample| Reverse(sample.merit()));
        let sample = &sample.with_context(|| format!("{title} is empty, or all comments"))?;
        let Sample { ref lines, separator, start, .. } = *sample;
        let (header, line) = (sample.has_header.then(|| &lines[start]), lines[start].number);
        let above = lines[..start].iter().filter(|row| row.values() == row.filled().max(2));
        let could_belong = |row: &&Line| sample.names == 0 || row.filled() == sample.shape.least;
        ensure!(above.clone().filter(could_belong).count() < 2, second_table(title, line));
        let above = (above.clone().count(), above.map(|row| row.number).next().unwrap_or(0));
        if reading.header.is_none() {
            refuse_doubts(sample, reading, title)?;
        }
        if start > 0 {
            note(format_args!("note: {title}: skipped the text above line {line}"));
        }
        let end = header.map_or(Ok(start), |_| end_of_header(sample, reading, title))?;

        // Only the user can vouch for a header with fewer cells than its rows.
        let usual = if header.is_some() && reading.header.is_none() {
            0
        } else {
            sample.shape.fields.len()
        };
        let (rows, cells) = (&lines[end..], header.map_or(0, |header| header.texts.len()));
        let shape = Shape::of(rows, usual.max(cells), separator);
        let names = header.map(|header| header.texts.clone()).or_else(|| shape.labels());
        if names.is_none() && reading.header.is_none() {
            note(format_args!("note: {title} is read with no header; `--header yes` gives it one"));
        }
        let first_cells: Vec<&str> = rows.iter().map(|row| &*row.texts[0]).collect();
        let starts_with_index = matches!(even_steps(&first_cells), Some((0 | 1, 1)));
        // Blank rows under the header keep their places.
        let first_line = header.map_or(line, |_| lines[end - 1].number + 1);
        let headless_start = header.is_none().then_some(line);
        Ok(Self { separator, names, first_line, headless_start, above, shape, starts_with_index })
    }
}

/// Stops unless the table plainly starts where the sample has it.
fn refuse_doubts(sample: &Sample, reading: &Reading, title: &str) -> Result<()> {
    let (first, rest) = (&sample.lines[sample.start], &sample.lines[sample.start + 1..]);
    let (line, [values, texts]) = (first.number, sample.shape.sift(first, reading));
    let steps = even_steps(&values).filter(|_| values.len() > 1);
    let is_unlike_the_rest = |cell: usize| {
        let others: HashSet<_> = rest.iter().filter_map(|line| line.texts.get(cell)).collect();
        (steps.is_some() && values.len() > 2 || (1..=rest.len() / 4).contains(&others.len()))
            && !others.contains(&first.texts[cell])
    };
    let is_doubtful = match sample.has_header {
        true => steps.is_none() && values.len() >= texts.len().max(1),
        false => steps == Some((0, 1)) || first.words().any(is_unlike_the_rest),
    };
    ensure!(
        !is_doubtful || sample.names > 0 || sample.shape.labels().is_some(),
        "{title}, line {line}: {} could be names or data; pass `--header {line}` or `--header no`",
        quoted(&first.texts.join(","))
    );
    Ok(())
}

/// The start and the step of whole numbers that rise evenly.
fn even_steps(texts: &[&str]) -> Option<(i64, i64)> {
    let numbers = texts.iter().map(|text| text.parse::<i32>().ok().map(i64::from));
    let numbers: Vec<i64> = numbers.collect::<Option<_>>()?;
    let (&start, step) = (numbers.first()?, numbers.get(1).map_or(1, |second| second - numbers[0]));
    (step > 0 && numbers.array_windows().all(|[a, b]| b - a == step)).then_some((start, step))
}

/// The first line after the header and the lines of text under it, such as its units.
fn end_of_header(sample: &Sample, reading: &Reading, title: &str) -> Result<usize> {
    let is_unit = |text: &&&str| {
        let is_rule = text.len() > 2 && text.chars().all(|c| "-=+:_".contains(c));
        let has_sign = text.contains(['[', '(', '°', '%', '/', 'µ', 'μ', 'Ω', '²', '³']);
        let is_known = UNITS.split_whitespace().any(|unit| unit == **text);
        is_rule || is_known || has_sign && !text.starts_with(|c: char| c.is_numeric() || c == '#')
    };
    let header = sample.lines[sample.start].number;
    for (at, row) in sample.lines.iter().enumerate().skip(sample.start + 1) {
        let (line, [values, mut texts]) = (row.number, sample.shape.sift(row, reading));
        texts.retain(|&text| text != "-");
        let is_units = 2 * texts.iter().filter(is_unit).count() > texts.len();
        if !values.is_empty() || !is_units && !texts.iter().any(|text| is_word(text)) {
            return Ok(at);
        }
        // One word all along a row may be a failed reading, and several may be the true names.
        let is_settled = sample.names > 0 && texts.iter().any(|text| *text != texts[0]);
        ensure!(
            is_units || is_settled || reading.header.is_some() || row.filled() < sample.shape.least,
            "{title}, line {line}: {} is not a number; correct it or name it with `--missing`, or if \
             the header has several lines choose one: `--header {header}` or `--header {line}`",
            quoted(texts[0])
        );
        note(format_args!("note: {title}: skipped line {line}, as part of the header"));
    }
    Ok(sample.lines.len())
}
