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
    pub(super) settings: Option<Settings>,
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

        let settings =
            sections.has(SETTINGS).then(|| Settings::from_words(sections.array(SETTINGS)?));
        let description = Description::read(sections, model.inputs(), model.targets())?;
        Ok(Self { model, sharpness, description, vectors, data, settings: settings.transpose()? })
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
    /// so that it can be fitted again. Noise that differed from point to point is averaged.
    ///
    /// The settings are those that [`fitted_by`](Contents::fitted_by) stored. For a file
    /// without them, they are worked out from the model and its training data.
    pub fn gp<'k, const NODES: usize>(&self, kernel: &'k Kernel<NODES>) -> Gp<'k> {
        let readings = self.data.map_or_default(|data| data.targets);
        let inferred = || Settings::inferred(&self.model, readings, kernel.noise());
        self.settings.unwrap_or_else(inferred).apply(Gp::new(kernel), &self.model)
    }

    /// The data that the model was fitted to.
    pub fn training_data(&self) -> Option<TrainingData<'a>> {
        self.data
    }
}
