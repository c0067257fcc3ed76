//! Opening a model: validate once, then read in place.

use core::ops::Deref;

use super::sections::{Sections, require};
use super::settings::Settings;
use super::*;
use crate::classify::Classifier;
use crate::{Gp, Kernel, Model, Real};

/// A validated model file, borrowing its bytes.
#[derive(Clone, Debug)]
pub struct ModelFile<'a, T: Real> {
    pub(super) model: Model<T, &'a [T]>,
    pub(crate) sharpness: Option<T>,
    pub(super) description: Description<'a>,
    pub(super) vectors: &'a [T],
    pub(super) data: Option<TrainingData<'a>>,
    pub(super) settings: Option<Settings<'a>>,
    bad_rows: TrainingData<'a>,
}

impl<'a, T: Real> Deref for ModelFile<'a, T> {
    type Target = Description<'a>;

    fn deref(&self) -> &Self::Target {
        &self.description
    }
}

impl<'a, T: Real> ModelFile<'a, T> {
    /// Checks all of the file at the start of `bytes`, which must be [`Aligned`]. Whatever
    /// follows it, such as the rest of a flash page, is ignored.
    pub fn open(bytes: &'a [u8]) -> Result<Self, FileError> {
        Self::read(&Sections::find(container::verify::<T>(bytes)?)?)
    }

    pub(super) fn read(sections: &Sections<'a>) -> Result<Self, FileError> {
        if sections.has(BASIS) {
            return Err(FileError::Basis);
        }
        if sections.has(GRID) {
            return Err(FileError::Grid);
        }
        let model = sections.model()?;

        let mut sharpness = None;
        if sections.has(SHARPNESS) {
            let [value] = sections.array::<T, 1>(SHARPNESS)?;
            sections.floats::<T>(SHARPNESS, |_| value > T::ZERO && model.targets() > 1)?;
            sharpness = Some(value);
        }

        let mut data = None;
        if sections.has(RAW_INPUTS) || sections.has(RAW_TARGETS) {
            let (raw, targets) = (sections.items(RAW_INPUTS)?, sections.items(RAW_TARGETS)?);
            let found = data.insert(TrainingData { inputs: raw, targets });
            require(RAW_INPUTS, found.suits(&model))?;
        }
        let vectors = sections.optional(VECTORS)?;
        require(VECTORS, self_test::are_vectors(vectors, model.inputs(), model.targets()))?;

        let rows = data.map_or(0, |data| data.inputs.len() / model.inputs());
        let sizes = [rows, model.inputs(), model.targets()];
        let settings =
            sections.has(SETTINGS).then(|| Settings::read(sections, sizes)).transpose()?;
        let bad_rows = TrainingData {
            inputs: sections.optional(BAD_INPUTS)?,
            targets: sections.optional(BAD_TARGETS)?,
        };
        let description = Description::read(sections, model.inputs(), model.targets())?;
        Ok(Self { model, sharpness, description, vectors, data, settings, bad_rows })
    }

    /// The model, whose arrays stay in the file.
    pub fn model(&self) -> Model<T, &'a [T]> {
        self.model.clone()
    }

    /// The classifier, if the file holds one. Its [`model`](Self::model) then gives the scores,
    /// and its [`target_names`](Description::target_names) are the classes' labels.
    pub fn classifier(&self) -> Option<Classifier<T, &'a [T]>> {
        self.sharpness.map(|sharpness| Classifier { model: self.model(), sharpness })
    }

    /// The process that the model came from, given its parsed [kernel](Description::kernel_text),
    /// so that it can be fitted again.
    ///
    /// The settings are those that [`fitted_by`](Contents::fitted_by) stored. For a file
    /// without them, they are worked out from the model and its training data.
    pub fn gp<'k, const NODES: usize>(&self, kernel: &'k Kernel<NODES>) -> Gp<'k>
    where
        'a: 'k,
    {
        let readings = self.data.map_or_default(|data| data.targets);
        let inferred = || Settings::inferred(&self.model, readings, kernel.noise());
        self.settings.unwrap_or_else(inferred).apply(Gp::new(kernel), &self.model)
    }

    /// The rows that were taken for bad readings, and so left out of the training data.
    pub fn bad_rows(&self) -> TrainingData<'a> {
        self.bad_rows
    }

    /// Whether one of the training data's targets, counted row after row, only fills a gap. Such a
    /// number is the model's own prediction, and has no weight.
    pub fn is_missing(&self, cell: usize) -> bool {
        let tuning =
            self.settings.map(|settings| settings.tuning).filter(|tuning| tuning.stride > 1);
        tuning.is_some_and(|tuning| tuning.multiples.get(cell) == Some(&f64::INFINITY))
    }

    /// The data that the model was fitted to. A model [of logarithms](Model::is_log) has those as targets.
    pub fn training_data(&self) -> Option<TrainingData<'a>> {
        self.data
    }
}
