//! A model file, read into aligned memory and opened in its own precision.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use picogp::file::{
    AnyFile, Description, FileError, FloatFile, ModelFile, labels_in, precision_of,
};
use picogp::fixed::Scale;
use picogp::{Real, workflow};
use serde_json::{Map, Value, json};

use crate::output::{quoted, rounded};
use crate::table::{Kind, Labels, Reading, Role, Table};

/// The size of a model of about 90,000 points, with their factor in f64.
const MOST_GIB: u64 = 32;

/// Something to do with a whole model, in either precision.
pub trait WithModel {
    fn run_on<T: Real>(&self, file: &ModelFile<'_, T>) -> Result<()>;

    /// For a grid, or a model in fixed point.
    fn run_on_means(&self, _: &AnyFile<'_>) -> Result<()> {
        bail!(
            "this needs a whole model, and the file gives only a mean; use the one that `fit` wrote"
        )
    }
}

pub fn run_on_model(path: &Path, job: &impl WithModel) -> Result<()> {
    match Bytes::read(path)?.open()? {
        AnyFile::F32(FloatFile::Model(file)) => job.run_on(&file),
        AnyFile::F64(FloatFile::Model(file)) => job.run_on(&file),
        other => job.run_on_means(&other),
    }
}

pub struct Bytes {
    title: String,
    words: Vec<u64>,
    len: usize,
}

impl Bytes {
    pub fn read(path: &Path) -> Result<Self> {
        let title = path.display().to_string();
        let (words, len) = read_aligned(path).with_context(|| format!("cannot read {title}"))?;
        Ok(Self { title, words, len })
    }

    pub fn open(&self) -> Result<AnyFile<'_>> {
        AnyFile::open(&bytemuck::cast_slice(&self.words)[..self.len])
            .with_context(|| self.title.clone())
    }
}

/// Reads no further than the header of a file that is not a model.
fn read_aligned(path: &Path) -> Result<(Vec<u64>, usize)> {
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    let metadata = file.metadata()?;
    ensure!(metadata.is_file(), "a model must be a regular file, not a pipe or a folder");
    let len = metadata.len();
    ensure!(len <= MOST_GIB << 30, "a model file is limited to {MOST_GIB} GiB");
    file.by_ref().take(64).read_to_end(&mut start)?;
    let is_foreign = precision_of(&start) == Err(FileError::NotAModel);
    let len = if is_foreign { start.len() } else { usize::try_from(len)? };
    let mut words = bytemuck::try_zeroed_vec(len.div_ceil(8)).ok().context("it is too large")?;
    start.as_slice().chain(file).read_exact(&mut bytemuck::cast_slice_mut(&mut words)[..len])?;
    Ok((words, len))
}

/// The targets' names; `y`, or `y1`, `y2`, …, if the file has none. A classifier's are its labels,
/// or else 0, 1, ….
pub fn target_names(file: &Description<'_>) -> Vec<String> {
    if file.is_classifier() && file.target_names().next().is_none() {
        return (0..file.targets()).map(|class| class.to_string()).collect();
    }
    or_numbered(file.target_names(), "y", file.targets())
}

/// The inputs' names; `x`, or `x1`, `x2`, …, if the file has none.
pub fn input_names(file: &Description<'_>) -> Vec<String> {
    or_numbered(file.input_names(), "x", file.inputs())
}

/// The name of the column that a classifier predicts.
pub fn label_column<'a>(file: &Description<'a>) -> &'a str {
    file.label_column().unwrap_or("y")
}

fn or_numbered<'a>(names: impl Iterator<Item = &'a str>, stem: &str, count: usize) -> Vec<String> {
    match names.map(String::from).collect::<Vec<_>>() {
        names if !names.is_empty() => names,
        _ if count == 1 => vec![stem.into()],
        _ => (1..=count).map(|i| format!("{stem}{i}")).collect(),
    }
}

/// What each input is read as.
pub fn input_kinds(file: &Description<'_>) -> Vec<Kind> {
    let units = file.input_units().chain(std::iter::repeat(""));
    units.take(file.inputs()).map(Kind::of_unit).collect()
}

/// The units of the inputs that have one, by name, for a report.
pub fn units_by_name<'a>(names: &[String], units: impl Iterator<Item = &'a str>) -> Option<Value> {
    let units = names.iter().zip(units).filter(|(_, unit)| !unit.is_empty());
    let value = |unit| {
        labels_in(unit)
            .map_or_else(|| json!(unit), |labels| json!({ "category": Vec::from_iter(labels) }))
    };
    let units: Map<_, _> = units.map(|(name, unit)| (name.clone(), value(unit))).collect();
    (!units.is_empty()).then(|| units.into())
}

/// The inputs' scales and then the targets', for a report.
pub fn scales_by_name(file: &Description<'_>, scales: &[Scale]) -> Option<Value> {
    let describe = |(name, scale): (String, &Scale)| {
        (name, json!({ "offset": scale.offset, "fraction_bits": scale.fraction_bits }))
    };
    let names = input_names(file).into_iter().chain(target_names(file));
    (!scales.is_empty()).then(|| names.zip(scales).map(describe).collect::<Map<_, _>>().into())
}

/// An error in predicting rows from these lines, with the line and the input that it is about.
pub fn explain_range(
    error: workflow::Error,
    file: &Description<'_>,
    lines: &[u64],
) -> anyhow::Error {
    let workflow::Error::OutOfRange { row, input, range } = error else { return error.into() };
    let (line, name) = (lines[row], quoted(&input_names(file)[input]));
    match range.map(|ends| ends.map(rounded)) {
        Some([low, high]) => {
            anyhow!("line {line}: in fixed point, {name} must be from {low} to {high}")
        }
        None => anyhow!(
            "line {line}: {name} is over a tenth beyond its range in the training data, where a grid ends"
        ),
    }
}

/// Opens a table to be read as the model's own was. Also returns the columns that hold its inputs
/// and then, if asked, its targets or a classifier's labels.
pub fn open_table(
    file: &Description<'_>,
    path: &Path,
    reading: &Reading,
    with_targets: bool,
) -> Result<(Table, Vec<usize>)> {
    let (mut names, mut kinds) = (input_names(file), input_kinds(file));
    if with_targets && file.is_classifier() {
        names.push(label_column(file).into());
        kinds.push(Kind::Label(Labels::of_model(target_names(file), Role::Target)));
    } else if with_targets {
        names.extend(target_names(file));
        kinds.resize(names.len(), Kind::Number);
    }
    let is_named = file.input_names().next().is_some();
    let mut table = Table::open_for(path, reading, if is_named { &names } else { &[] })?;
    let columns = if is_named {
        table.columns(&names)?
    } else {
        ensure!(
            table.names.len() == names.len(),
            "the model has no names, so {} needs just its {} columns, in order",
            table.title,
            names.len()
        );
        (0..names.len()).collect()
    };
    columns.iter().zip(kinds).for_each(|(&column, kind)| table.set_kind(column, kind));
    Ok((table, columns))
}
