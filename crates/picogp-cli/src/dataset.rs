//! Inputs and targets, chosen from a table and held in memory.

use std::collections::HashSet;
use std::ops::Deref;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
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
    /// The table, its inputs and its targets.
    fn open(&self, path: &Path, reading: &Reading) -> Result<(Table, Vec<usize>, Vec<usize>)> {
        let wanted = [&self.inputs[..], &self.target, &self.ignore].concat();
        let mut table = Table::open_for(path, reading, &wanted)?;
        let (mut inputs, mut targets) =
            (table.listed_columns(&self.inputs)?, table.listed_columns(&self.target)?);
        let (ignored, title) = (table.listed_columns(&self.ignore)?, table.title.clone());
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
        let cure = "correct it, leave it out with `--ignore`";
        inputs.iter().try_for_each(|&input| table.refuse_text(input, cure))?;
        Ok((table, inputs, targets))
    }
}

/// The complete rows of a table.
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
    pub fn for_fitting(path: &Path, chosen: &Columns, reading: &Reading) -> Result<Self> {
        let (mut table, inputs, targets) = chosen.open(path, reading)?;
        for &target in &targets {
            table.refuse_text(target, "choose another `--target`, pass `--classify` to `fit`")?;
            table.set_kind(target, Kind::Number);
        }
        let data = Self::read_from(&mut table, &inputs, &targets)?;
        data.refuse_markers(&chosen.keep, &data.target_names).map(|()| data)
    }

    /// The one target holds each row's place among the classes.
    pub fn for_classifying(path: &Path, chosen: &Columns, reading: &Reading) -> Result<Self> {
        let (mut table, inputs, targets) = chosen.open(path, reading)?;
        let [target] = targets[..] else { bail!("`--classify` takes one target") };
        table.set_kind(target, Kind::Label(Labels::default()));
        let mut data = Self::read_from(&mut table, &inputs, &targets)?;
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

    pub fn read(mut table: Table, inputs: &[usize], targets: &[usize]) -> Result<Self> {
        Self::read_from(&mut table, inputs, targets)
    }

    fn read_from(table: &mut Table, inputs: &[usize], targets: &[usize]) -> Result<Self> {
        let names = |columns: &[usize]| {
            columns.iter().map(|&column| table.name_of(column)).collect::<Result<Vec<_>>>()
        };
        let (input_names, target_names) = (names(inputs)?, names(targets)?);
        let rows = table.read_all(&[inputs, targets].concat())?;
        let part = |range: std::ops::Range<usize>| {
            rows.points().flat_map(|row| &row[range.clone()]).copied().collect()
        };
        let (points, outputs) =
            (part(0..inputs.len()), part(inputs.len()..inputs.len() + targets.len()));
        let mut samples = Samples::new(&input_names, points, &target_names, outputs)?;
        let input_kinds: Vec<Kind> = inputs.iter().map(|&column| table.kind(column)).collect();
        let unit = |kind: &Kind| kind.time_scale().map_or_default(|scale| scale.to_string());
        samples.units = input_kinds.iter().map(unit).collect();
        (samples.lines, samples.skipped) = (rows.lines, table.skipped());
        Ok(Self { samples, input_kinds, title: table.title.clone() })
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
            let doubted = values.clone().filter(|value| !kept.contains(value)).collect();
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
