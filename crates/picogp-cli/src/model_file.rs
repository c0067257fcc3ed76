//! A model file, read into aligned memory and opened in its own precision.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use picogp::file::{ModelFile, precision_of};
use picogp::{Precision, Real};

use crate::table::Table;

/// Something to do with a model of either precision.
pub trait WithModel {
    fn run_on<T: Real>(&self, file: &ModelFile<'_, T>) -> Result<()>;
}

pub fn run_on_model(path: &Path, job: &impl WithModel) -> Result<()> {
    let title = || path.display().to_string();
    let (words, len) = read_aligned(path).with_context(|| format!("cannot read {}", title()))?;
    let bytes = &bytemuck::cast_slice(&words)[..len];
    match precision_of(bytes).with_context(title)? {
        Precision::F32 => job.run_on::<f32>(&ModelFile::open(bytes).with_context(title)?),
        Precision::F64 => job.run_on::<f64>(&ModelFile::open(bytes).with_context(title)?),
    }
}

fn read_aligned(path: &Path) -> Result<(Vec<u64>, usize)> {
    let mut file = File::open(path)?;
    let len = usize::try_from(file.metadata()?.len())?;
    let mut words = bytemuck::try_zeroed_vec(len.div_ceil(8)).ok().context("it is too large")?;
    file.read_exact(&mut bytemuck::cast_slice_mut(&mut words)[..len])?;
    Ok((words, len))
}

/// The targets' names; `y`, or `y1`, `y2`, …, if the file has none.
pub fn target_names<T: Real>(file: &ModelFile<'_, T>) -> Vec<String> {
    match (file.target_names().next(), file.model().targets()) {
        (Some(_), _) => file.target_names().map(String::from).collect(),
        (None, 1) => vec!["y".into()],
        (None, count) => (1..=count).map(|i| format!("y{i}")).collect(),
    }
}

/// The table's columns that hold the model's inputs and then, if asked, its targets.
pub fn find_columns<T: Real>(
    file: &ModelFile<'_, T>,
    table: &Table,
    with_targets: bool,
) -> Result<Vec<usize>> {
    let targets = if with_targets { file.model().targets() } else { 0 };
    let names: Vec<&str> = file.input_names().chain(file.target_names().take(targets)).collect();
    if names.is_empty() {
        let count = file.model().inputs() + targets;
        ensure!(
            table.names.len() == count,
            "the model has no names, so {} needs just its {count} columns, in order",
            table.title
        );
        return Ok((0..count).collect());
    }
    table.columns(&names)
}
