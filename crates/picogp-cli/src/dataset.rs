//! Inputs and targets, chosen from a table and held in memory.

use std::collections::HashSet;
use std::ops::Deref;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use picogp::file::CATEGORY;
use picogp::workflow::Samples;

use crate::markers::{Marker, find_marker};
use crate::output::{listed, note, quoted};
use crate::table::{Content, Kind, Labels, Reading, Table, explain_at_line, number_option};

/// Which columns to use.
#[derive(Args)]
#[command(next_help_heading = "Columns")]
pub struct Columns {
    /// The columns to predict [default: the last]
    #[arg(long, value_name = "NAMES")]
    target: Vec<String>,
    /// The columns to predict them from; DATE+TIME joins two [default: all the others]
    #[arg(long, value_name = "NAMES")]
    inputs: Vec<String>,
    /// Columns that are not inputs, such as remarks
    #[arg(long, value_name = "NAMES")]
    ignore: Vec<String>,
    /// A value that looks like a marker for a missing cell, but is a true reading
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, value_parser = number_option)]
    keep: Vec<f64>,
}

impl Columns {
    /// The table, and its columns' roles. One may be named as holding the `noises`.
    fn open(&self, path: &Path, noises: Option<&str>, reading: &Reading) -> Result<(Table, Roles)> {
        let wanted = [&self.inputs[..], &self.target, &self.ignore].concat();
        let mut table = Table::open_for(path, reading, &wanted)?;
        let (mut inputs, mut targets) =
            (table.listed_columns(&self.inputs)?, table.listed_columns(&self.target)?);
        let (mut ignored, title) = (table.listed_columns(&self.ignore)?, table.title.clone());
        let noises = noises.map(|name| table.column(name)).transpose()?;
        ignored.extend(noises.filter(|column| !ignored.contains(column)));
        if targets.is_empty() {
            let last = (0..table.names.len()).rfind(|column| !ignored.contains(column));
            targets.push(last.with_context(|| format!("{title} has no column left for a target"))?);
        }
        if inputs.is_empty() {
            let has_rows = table.content(targets[0]) != Content::Nothing;
            let is_free = |column: &usize| !targets.contains(column) && !ignored.contains(column);
            for column in table.data_columns().into_iter().filter(is_free) {
                if has_rows && table.is_empty(column)? {
                    note(format_args!(
                        "note: {title}: left out {}, which is empty",
                        quoted(&table.names[column])
                    ));
                } else {
                    inputs.push(column);
                }
            }
        }
        ensure!(
            !inputs.is_empty(),
            "{title} has no column left for an input; its columns are {}. If they are split wrongly, \
             pass `--separator` or `--header`",
            listed(&table.names)
        );
        let mut seen = HashSet::new();
        if let Some(&twice) =
            inputs.iter().chain(&targets).chain(&ignored).find(|&&column| !seen.insert(column))
        {
            bail!(
                "column {} is used twice among `--inputs`, `--ignore` and `--target`, which defaults \
                 to the last column",
                quoted(&table.name_of(twice)?)
            );
        }
        for &input in &inputs {
            if table.content(input) == Content::Text {
                table.set_kind(input, Kind::Label(Labels::of_input()));
            }
        }
        Ok((table, Roles { inputs, targets, noises }))
    }
}

struct Roles {
    inputs: Vec<usize>,
    targets: Vec<usize>,
    noises: Option<usize>,
}

/// The rows of a table that have every input, and a target.
pub struct Dataset {
    pub samples: Samples,
    pub input_kinds: Vec<Kind>,
    pub title: String,
}

impl Deref for Dataset {
    type Target = Samples;

    fn deref(&self) -> &Samples {
        &self.samples
    }
}

impl Dataset {
    pub fn for_fitting(
        path: &Path,
        chosen: &Columns,
        noises: Option<&str>,
        reading: &Reading,
    ) -> Result<Self> {
        let (mut table, roles) = chosen.open(path, noises, reading)?;
        for &target in &roles.targets {
            table.refuse_text(target, "choose another `--target`, pass `--classify` to `fit`")?;
            table.set_kind(target, Kind::Number);
        }
        table.optional = if roles.targets.len() > 1 { roles.targets.len() } else { 0 };
        let mut data = Self::read_from(&mut table, &roles)?;
        data.settle_categories()?;
        data.refuse_markers(&chosen.keep, &data.target_names).map(|()| data)
    }

    /// The one target holds each row's place among the classes.
    pub fn for_classifying(
        path: &Path,
        chosen: &Columns,
        noises: Option<&str>,
        reading: &Reading,
    ) -> Result<Self> {
        let (mut table, roles) = chosen.open(path, noises, reading)?;
        let [target] = roles.targets[..] else { bail!("`--classify` takes one target") };
        table.set_kind(target, Kind::Label(Labels::default()));
        let mut data = Self::read_from(&mut table, &roles)?;
        data.settle_categories()?;
        data.refuse_markers(&chosen.keep, &[])?;
        let Kind::Label(labels) = table.kind(target) else {
            unreachable!("a kind stays as it is set")
        };
        let labels = labels.sort(&mut data.samples.outputs);
        ensure!(
            labels.len() > 1,
            "every row of {} is of one class, {}",
            data.title,
            listed(&labels)
        );
        ensure!(
            data.rows() < 8 || 4 * labels.len() < 3 * data.rows(),
            "{} has {} classes in {} rows; check `--target`, or leave out `--classify`",
            data.title,
            labels.len(),
            data.rows()
        );
        data.samples.classes = labels;
        Ok(data)
    }

    /// Reads the columns that a model has. With `gaps`, a row needs only one of its targets.
    pub fn read(mut table: Table, inputs: &[usize], targets: &[usize], gaps: bool) -> Result<Self> {
        table.optional = if gaps { targets.len() } else { 0 };
        Self::read_from(
            &mut table,
            &Roles { inputs: inputs.into(), targets: targets.into(), noises: None },
        )
    }

    fn read_from(table: &mut Table, Roles { inputs, targets, noises }: &Roles) -> Result<Self> {
        let names = |columns: &[usize]| {
            columns.iter().map(|&column| table.name_of(column)).collect::<Result<Vec<_>>>()
        };
        let (input_names, target_names) = (names(inputs)?, names(targets)?);
        let rows = table.read_all(&[noises.as_slice(), inputs, targets].concat())?;
        let part = |range: std::ops::Range<usize>| {
            rows.points().flat_map(|row| &row[range.clone()]).copied().collect()
        };
        let (first, middle) = (noises.iter().len(), rows.width - targets.len());
        let mut samples = Samples::new(
            &input_names,
            part(first..middle),
            &target_names,
            part(middle..rows.width),
        )?;
        samples.noises = part(0..first);
        let input_kinds: Vec<Kind> = inputs.iter().map(|&column| table.kind(column)).collect();
        let unit = |kind: &Kind| kind.time_scale().map_or_default(|scale| scale.to_string());
        samples.units = input_kinds.iter().map(unit).collect();
        (samples.lines, samples.skipped) = (rows.lines, table.skipped());
        Ok(Self { samples, input_kinds, title: table.title.clone() })
    }

    /// Numbers the values of each column of text in order, once it is clear that they are few.
    fn settle_categories(&mut self) -> Result<()> {
        let (width, rows) = (self.input_names.len(), self.rows());
        for (input, kind) in self.input_kinds.iter_mut().enumerate() {
            let Kind::Label(labels) = kind else { continue };
            let mut codes: Vec<f64> = self.samples.points().map(|point| point[input]).collect();
            let names = labels.clone().sort(&mut codes);
            let numbers = names.iter().filter(|name| name.parse::<f64>().is_ok()).count();
            ensure!(
                2 * names.len() <= rows && 2 * numbers <= names.len(),
                "{}: column {} holds text, with too many values for a category: {}; correct it, leave it out with \
                 `--ignore`, or if text marks a gap pass `--missing`",
                self.title,
                quoted(&self.samples.input_names[input]),
                listed(&names[..names.len().min(4)])
            );
            self.samples
                .inputs
                .chunks_mut(width)
                .zip(codes)
                .for_each(|(point, code)| point[input] = code);
            self.samples.units[input] = [CATEGORY, &names.join("\n")].concat();
            *kind = Kind::of_unit(&self.samples.units[input]);
        }
        Ok(())
    }

    /// Looks at the inputs that are numbers, and at the targets with these names.
    pub fn refuse_markers(&self, kept: &[f64], targets: &[String]) -> Result<()> {
        let is_number =
            |&(column, _): &(usize, _)| matches!(self.input_kinds[column], Kind::Number);
        let inputs =
            self.input_names.iter().enumerate().filter(is_number).map(|own| (own, self.points()));
        for ((column, name), rows) in
            inputs.chain(targets.iter().enumerate().map(|own| (own, self.targets())))
        {
            let mut values = rows.map(|row| row[column]);
            let doubted =
                values.clone().filter(|value| !value.is_nan() && !kept.contains(value)).collect();
            if let Some(Marker { value, count, others: [least, greatest] }) = find_marker(doubted) {
                bail!(
                    "{}, line {}, column {}: {value} occurs {count} times, far from the other values, \
                     {least} to {greatest}; pass `--missing {value}` to skip its rows, or \
                     `--keep {value}` if it is a true reading",
                    self.title,
                    self.lines[values.position(|own| own == value).unwrap_or(0)],
                    quoted(name)
                );
            }
        }
        Ok(())
    }

    pub fn explain(&self, error: picogp::Error) -> anyhow::Error {
        explain_at_line(error, &self.title, &self.lines)
    }
}
