//! Inputs and targets, chosen from a table and held in memory.

use std::collections::HashSet;
use std::path::Path;
use std::slice::ChunksExact;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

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
    pub input_names: Vec<String>,
    pub input_kinds: Vec<Kind>,
    pub target_names: Vec<String>,
    /// Row after row.
    pub inputs: Vec<f64>,
    pub outputs: Vec<f64>,
    /// The lines that were left out, for any reason.
    pub skipped: usize,
    title: String,
    lines: Vec<u64>,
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

    /// Also returns the labels in order. The one target holds each row's place among them.
    pub fn for_classifying(
        path: &Path,
        chosen: &Columns,
        reading: &Reading,
    ) -> Result<(Self, Vec<String>)> {
        let (mut table, inputs, targets) = chosen.open(path, reading)?;
        let [target] = targets[..] else { bail!("`--classify` takes one target") };
        table.set_kind(target, Kind::Label(Labels::default()));
        let mut data = Self::read_from(&mut table, &inputs, &targets)?;
        data.refuse_markers(&chosen.keep, &[])?;
        let Kind::Label(labels) = table.kind(target) else {
            unreachable!("a kind stays as it is set")
        };
        let labels = labels.sort(&mut data.outputs);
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
        Ok((data, labels))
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
        Ok(Self {
            input_names,
            input_kinds: inputs.iter().map(|&column| table.kind(column)).collect(),
            target_names,
            inputs: rows.points().flat_map(|row| &row[..inputs.len()]).copied().collect(),
            outputs: rows.points().flat_map(|row| &row[inputs.len()..]).copied().collect(),
            skipped: table.skipped(),
            title: table.title.clone(),
            lines: rows.lines,
        })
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
                    self.line(values.position(|own| own == value).unwrap_or(0)),
                    quoted(name)
                );
            }
        }
        Ok(())
    }

    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    pub fn points(&self) -> ChunksExact<'_, f64> {
        self.inputs.chunks_exact(self.input_names.len())
    }

    pub fn targets(&self) -> ChunksExact<'_, f64> {
        self.outputs.chunks_exact(self.target_names.len())
    }

    /// Each input's unit, which is empty unless it is a time.
    pub fn units(&self) -> Vec<String> {
        let scales = self.input_kinds.iter().map(Kind::time_scale);
        scales.map(|scale| scale.map(|scale| scale.to_string()).unwrap_or_default()).collect()
    }

    /// The line of the file that a row is on.
    pub fn line(&self, row: usize) -> u64 {
        self.lines[row]
    }

    pub fn distinct_points(&self) -> usize {
        self.points().map(bytemuck::cast_slice::<f64, u64>).collect::<HashSet<_>>().len()
    }

    pub fn explain(&self, error: picogp::Error) -> anyhow::Error {
        explain_at_line(error, &self.title, &self.lines)
    }
}
