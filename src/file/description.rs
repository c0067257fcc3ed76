//! The text that a file may carry beside a model of any kind.

use super::sections::Sections;
use super::*;

/// What a file says about its model. Every kind of opened file dereferences to one.
#[derive(Clone, Copy, Debug)]
pub struct Description<'a> {
    pub(super) inputs: usize,
    pub(super) targets: usize,
    pub(super) kernel: Option<&'a str>,
    pub(super) names: Option<&'a str>,
    pub(super) label_column: Option<&'a str>,
    pub(super) units: Option<&'a str>,
    pub(super) note: Option<&'a str>,
    pub(super) is_classifier: bool,
}

impl<'a> Description<'a> {
    pub(super) fn read(
        sections: &Sections<'a>,
        inputs: usize,
        targets: usize,
    ) -> Result<Self, FileError> {
        Ok(Self {
            inputs,
            targets,
            kernel: sections.text(KERNEL)?,
            names: sections.list(NAMES, inputs + targets)?,
            label_column: sections.text(LABEL_COLUMN)?,
            units: sections.list(UNITS, inputs)?,
            note: sections.text(NOTE)?,
            is_classifier: sections.has(SHARPNESS),
        })
    }

    /// How many inputs a point has.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// How many targets the model predicts.
    pub fn targets(&self) -> usize {
        self.targets
    }

    /// Whether the targets are the scores of classes, and their names the labels.
    pub fn is_classifier(&self) -> bool {
        self.is_classifier
    }

    /// The kernel's text.
    pub fn kernel_text(&self) -> Option<&'a str> {
        self.kernel
    }

    /// The inputs' names, in order; none if the file has no names.
    pub fn input_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.names.unwrap_or_default().split_terminator('\0').take(self.inputs)
    }

    /// The targets' names, in order; none if the file has no names.
    pub fn target_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.names.unwrap_or_default().split_terminator('\0').skip(self.inputs)
    }

    /// The name of the column that a classifier's labels came from.
    pub fn label_column(&self) -> Option<&'a str> {
        self.label_column
    }

    /// The inputs' units, in order and empty where unknown; none if the file has no units.
    pub fn input_units(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.units.unwrap_or_default().split_terminator('\0')
    }

    /// The labels of an input that is a category, in the order of the numbers from 0 that stand for them.
    pub fn input_labels(&self, input: usize) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
        labels_in(self.input_units().nth(input)?)
    }

    /// The text that was saved with the model.
    pub fn note(&self) -> Option<&'a str> {
        self.note
    }
}

/// The unit of an input that is a category starts with this, and has a line for each label.
pub const CATEGORY: &str = "category\n";

/// The labels in an input's unit, if it is a category's.
pub fn labels_in(unit: &str) -> Option<impl Iterator<Item = &str>> {
    Some(unit.strip_prefix(CATEGORY)?.split('\n'))
}
