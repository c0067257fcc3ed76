//! Rows with known targets.

use alloc::string::String;
use alloc::vec::Vec;
use core::slice::ChunksExact;
use std::collections::HashSet;

/// Rows of inputs and targets, with what a model file and a report say about them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Samples {
    /// The name of each input.
    pub input_names: Vec<String>,
    /// The name of each target.
    pub target_names: Vec<String>,
    /// The inputs, row after row.
    pub inputs: Vec<f64>,
    /// The targets, row after row.
    pub outputs: Vec<f64>,
    /// Each input's [unit](crate::file::Contents::input_units), or none at all.
    pub units: Vec<String>,
    /// The labels of the classes, if the one target is each row's place among them.
    pub classes: Vec<String>,
    /// The number by which a report names each row, such as its line in a file.
    pub lines: Vec<u64>,
    /// How many rows of the source were left out.
    pub skipped: usize,
}

impl Samples {
    /// From the columns' names and their numbers, row after row. Rows are numbered from 0.
    pub fn new(
        input_names: &[impl AsRef<str>],
        inputs: Vec<f64>,
        target_names: &[impl AsRef<str>],
        outputs: Vec<f64>,
    ) -> Result<Self, crate::Error> {
        let rows =
            inputs.len().checked_div(input_names.len()).ok_or(crate::Error::InputCount(0))?;
        crate::Error::check_length("inputs", rows * input_names.len(), inputs.len())?;
        crate::Error::check_length(
            "names of targets",
            target_names.len().max(1),
            target_names.len(),
        )?;
        crate::Error::check_length("targets", rows * target_names.len(), outputs.len())?;
        Ok(Self {
            input_names: input_names.iter().map(|name| name.as_ref().into()).collect(),
            target_names: target_names.iter().map(|name| name.as_ref().into()).collect(),
            inputs,
            outputs,
            lines: (0..rows as u64).collect(),
            ..Self::default()
        })
    }

    /// How many rows there are.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// Each row's inputs.
    pub fn points(&self) -> ChunksExact<'_, f64> {
        self.inputs.chunks_exact(self.input_names.len())
    }

    /// Each row's targets.
    pub fn targets(&self) -> ChunksExact<'_, f64> {
        self.outputs.chunks_exact(self.target_names.len())
    }

    pub(super) fn distinct_points(&self) -> usize {
        self.points().map(bytemuck::cast_slice::<f64, u64>).collect::<HashSet<_>>().len()
    }
}

/// The class of one row of a classifier's [training targets](crate::classify::one_hot).
pub fn class_of(scores: &[f64]) -> f64 {
    crate::linalg::largest(scores.iter().copied()).0 as f64
}
