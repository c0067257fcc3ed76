//! Results on standard output, and notes on standard error.

use std::io::{self, BufWriter, StdoutLock, Write};

use anyhow::Result;
use clap::ValueEnum;
use picogp::workflow::Scores;
use picogp::{Precision, Real};
use serde_json::{Value, json};

/// Writes a line to standard error, which may have been closed.
pub fn note(message: impl std::fmt::Display) {
    crate::progress::without_bars(|| _ = writeln!(io::stderr(), "{message}"));
}

/// A user's text in a message: in quotes, with no control characters, and not too long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first few of some names, in a message.
pub fn listed(names: &[String]) -> String {
    const SHOWN: usize = 24;
    let shown = names.iter().take(SHOWN).map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
    if names.len() > SHOWN { format!("{shown} and {} more", names.len() - SHOWN) } else { shown }
}

/// A choice as the command line spells it.
pub fn name_of(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().map_or_default(|value| value.get_name().into())
}

/// Whether the reader of our output has left, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

pub fn add_targets(fields: &mut Value, targets: Vec<Value>) {
    fields["targets"] = targets.into();
    lift_first_target(fields);
}

/// Repeats the first target's fields at the top, since that is all that most scripts want.
pub fn lift_first_target(fields: &mut Value) {
    merge(fields, fields.pointer("/targets/0").cloned().unwrap_or_default());
}

pub fn add_scores(fields: &mut Value, names: &[String], scores: Vec<Scores>) {
    let target = |(name, scores)| {
        let mut own = json!({ "target": name });
        merge(&mut own, json!(scores));
        own
    };
    add_targets(fields, names.iter().zip(scores).map(target).collect());
}

/// Adds the fields of an object, in place of any with the same names.
pub fn merge(fields: &mut Value, more: Value) {
    if let (Value::Object(fields), Value::Object(more)) = (fields, more) {
        fields.extend(more);
    }
}

/// Prints an object as JSON, or else as a line for each field, with a paragraph for each target.
pub fn report(fields: &Value, json: bool) -> Result<()> {
    report_to(&mut io::stdout().lock(), fields, json)
}

/// [`report`], to any stream.
pub fn report_to(out: &mut dyn Write, fields: &Value, json: bool) -> Result<()> {
    if json {
        return Ok(writeln!(out, "{fields:#}")?);
    }
    let targets = fields["targets"].as_array().map_or(&[][..], Vec::as_slice);
    let is_shared =
        |name: &str| name != "targets" && targets.iter().all(|own| own.get(name).is_none());
    let width =
        fields.as_object().into_iter().flatten().map(|(name, _)| name.len()).fold(15, usize::max);
    let print = |out: &mut dyn Write, fields: &Value, wanted: &dyn Fn(&str) -> bool| {
        let fields = fields.as_object().into_iter().flatten();
        let mut fields = fields.filter(|(name, value)| wanted(name) && !value.is_null());
        fields.try_for_each(|(name, value)| match (name.as_str(), value) {
            ("terms", Value::Array(terms)) => (1..).zip(terms).try_for_each(|(i, term)| {
                writeln!(out, "{:width$}  {}", format!("term {i}"), for_people(term))
            }),
            _ => writeln!(out, "{name:width$}  {}", for_people(value)),
        })
    };
    print(out, fields, &is_shared)?;
    for target in targets {
        writeln!(out)?;
        print(out, target, &|_| true)?;
    }
    Ok(())
}

fn for_people(value: &Value) -> String {
    match value {
        Value::String(text) => text.replace(char::is_control, " "),
        Value::Array(items) => items.iter().map(for_people).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            let field = |(name, value): (&String, _)| {
                format!("{}: {}", for_people(&(**name).into()), for_people(value))
            };
            fields.iter().map(field).collect::<Vec<_>>().join(", ")
        }
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
        Value::Number(number) if number.is_f64() => rounded(number.as_f64().unwrap_or_default()),
        other => other.to_string(),
    }
}

/// Six significant digits.
pub fn rounded(number: f64) -> String {
    let rounded: f64 = format!("{number:.5e}").parse().unwrap_or(number);
    format!("{rounded:?}").trim_end_matches(".0").into()
}

/// CSV on standard output, whose numbers read back exactly.
pub struct Csv {
    out: BufWriter<StdoutLock<'static>>,
    row_is_open: bool,
}

impl Csv {
    pub fn new() -> Self {
        Self { out: BufWriter::with_capacity(1 << 16, io::stdout().lock()), row_is_open: false }
    }

    pub fn header(&mut self, names: &[String]) -> Result<()> {
        names.iter().try_for_each(|name| self.text(name))?;
        self.end_row()
    }

    /// Adds text to the current row. An apostrophe keeps a spreadsheet from running it as a formula.
    pub fn text(&mut self, text: &str) -> Result<()> {
        let is_number = || text.parse().is_ok_and(f64::is_finite);
        let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number();
        let guard = if is_formula || text.starts_with(['\t', '\r']) { "'" } else { "" };
        self.start_cell()?;
        // Spreadsheets in some languages also split at semicolons and tabs.
        if text.contains([',', ';', '\t', '"', '\r', '\n']) {
            Ok(write!(self.out, "\"{guard}{}\"", text.replace('"', "\"\""))?)
        } else {
            Ok(write!(self.out, "{guard}{text}")?)
        }
    }

    /// Adds numbers to the current row.
    pub fn cells<T: Real>(&mut self, numbers: &[T]) -> Result<()> {
        let mut digits = ryu::Buffer::new();
        for number in numbers {
            self.start_cell()?;
            let text = match T::PRECISION {
                Precision::F32 => digits.format(number.to_f64() as f32),
                Precision::F64 => digits.format(number.to_f64()),
            };
            self.out.write_all(text.as_bytes())?;
        }
        Ok(())
    }

    fn start_cell(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.row_is_open, true) {
            self.out.write_all(b",")
        } else {
            Ok(())
        }
    }

    pub fn end_row(&mut self) -> Result<()> {
        self.row_is_open = false;
        Ok(self.out.write_all(b"\n")?)
    }

    /// Writes a row of so many empty cells. The quotes keep one cell from reading as a blank line.
    pub fn empty_row(&mut self, cells: usize) -> Result<()> {
        let row = if cells == 1 { "\"\"".into() } else { ",".repeat(cells - 1) };
        Ok(writeln!(self.out, "{row}")?)
    }

    pub fn finish(mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }
}
