//! Rows with known targets.

use alloc::string::String;
use alloc::vec::Vec;
use core::slice::ChunksExact;

use super::Error;
use super::error::require;
use crate::file::labels_in;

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
    /// The targets, row after row. Where there are several, NaN is a reading that is missing.
    pub outputs: Vec<f64>,
    /// Each row's noise variance if those are known, or else none.
    pub noises: Vec<f64>,
    /// Each input's [unit](crate::file::Contents::input_units), or none at all. A unit also says
    /// if its input is a [category](crate::file::CATEGORY).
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

    pub(super) fn is_category(&self, input: usize) -> bool {
        self.units.get(input).is_some_and(|unit| labels_in(unit).is_some())
    }

    /// Checks the sizes of the lists, which are public, and the numbers that a fit could not name a row for.
    pub(super) fn check(&self) -> Result<(), Error> {
        let (rows, inputs, targets) =
            (self.rows(), self.input_names.len(), self.target_names.len());
        require(rows > 0 && inputs > 0 && targets > 0, "a fit needs a row, an input and a target")?;
        crate::Error::check_length("inputs", rows * inputs, self.inputs.len())?;
        crate::Error::check_length("targets", rows * targets, self.outputs.len())?;
        if !self.noises.is_empty() {
            crate::Error::check_length("noise variances", rows, self.noises.len())?;
        }
        for (line, noise) in self.lines.iter().zip(&self.noises) {
            let is_valid = noise.is_finite() && *noise >= 0.0;
            is_valid.ok_or_else(|| {
                Error::Unsuited(alloc::format!("line {line}: a noise variance cannot be {noise}"))
            })?;
        }
        let filled = |&own: &f64| if own.is_nan() && targets > 1 { 0.0 } else { own };
        let outputs: Vec<f64> = self.outputs.iter().map(filled).collect();
        crate::gp::Data::new::<f64>(self.points(), outputs.chunks_exact(targets))?;
        Ok(())
    }
}

/// The class of one row of a classifier's [training targets](crate::classify::one_hot).
pub fn class_of(scores: &[f64]) -> f64 {
    crate::linalg::largest(scores.iter().copied()).0 as f64
}
