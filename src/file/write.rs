//! Saving a model.

use core::fmt::Write;

use super::container::Writer;
use super::*;
use crate::classify::Classifier;
use crate::gp::{Gp, Model, VarianceMethod};
use crate::num::Real;
use crate::syntax::{Expr, Kernel};

/// What to put in a model file. The same contents always give the same bytes.
#[must_use]
pub struct Contents<'a, T, S = &'a str> {
    pub(crate) model: Model<T, &'a [T]>,
    pub(crate) sharpness: Option<T>,
    pub(crate) gp: Option<Gp<'a>>,
    pub(crate) kernel: Option<Expr<'a>>,
    pub(crate) names: Option<(&'a [S], &'a [S])>,
    pub(crate) label_column: Option<&'a str>,
    pub(crate) units: Option<&'a [&'a str]>,
    pub(crate) note: Option<&'a str>,
    pub(crate) vectors: &'a [T],
    pub(crate) data: Option<TrainingData<'a>>,
    pub(crate) bad_rows: Option<TrainingData<'a>>,
}

impl<'a, T: Real> Contents<'a, T> {
    /// Just what prediction needs.
    pub fn new<M: AsRef<[T]>, const K: u32>(model: &'a Model<T, M, K>) -> Self {
        Self {
            model: model.borrowed().with_all_kernels(),
            sharpness: None,
            gp: None,
            kernel: None,
            names: None,
            label_column: None,
            units: None,
            note: None,
            vectors: &[],
            data: None,
            bad_rows: None,
        }
    }

    /// Just what classification needs. The targets' [`names`](Self::names) are the classes' labels.
    pub fn classifier<M: AsRef<[T]>, const K: u32>(classifier: &'a Classifier<T, M, K>) -> Self {
        Self { sharpness: Some(classifier.sharpness), ..Self::new(&classifier.model) }
    }
}

impl<'a, T: Real, S: AsRef<str>> Contents<'a, T, S> {
    /// Adds the text of the kernel that the model was fitted with.
    pub fn kernel<const NODES: usize, const K: u32>(self, kernel: &'a Kernel<NODES, K>) -> Self {
        Self { kernel: Some(kernel.root()), ..self }
    }

    /// Adds the process that the model was fitted by: its kernel's text and its settings. With
    /// the [training data](Self::training_data), the model can then be fitted again, and an export
    /// can cure one that a device cannot hold.
    pub fn fitted_by<const K: u32>(self, gp: Gp<'a, K>) -> Self {
        Self { kernel: Some(gp.kernel), gp: Some(gp.with_all_kernels()), ..self }
    }

    /// Adds the names of the columns.
    pub fn names<N: AsRef<str>>(self, inputs: &'a [N], targets: &'a [N]) -> Contents<'a, T, N> {
        let Self { model, sharpness, gp, kernel, label_column, units, note, .. } = self;
        let (names, vectors, data, bad_rows) =
            (Some((inputs, targets)), self.vectors, self.data, self.bad_rows);
        Contents {
            model,
            sharpness,
            gp,
            kernel,
            names,
            label_column,
            units,
            note,
            vectors,
            data,
            bad_rows,
        }
    }

    /// Adds the name of the column that a classifier's labels came from.
    pub fn label_column(self, name: &'a str) -> Self {
        Self { label_column: Some(name), ..self }
    }

    /// Adds a unit for each input, such as `days since 1970-01-01`; an empty one is unknown.
    pub fn input_units(self, units: &'a [&'a str]) -> Self {
        Self { units: Some(units), ..self }
    }

    /// Adds any text, such as a report on the fit.
    pub fn note(self, note: &'a str) -> Self {
        Self { note: Some(note), ..self }
    }

    /// Adds vectors for [`ModelFile::self_test`], one after another. Each is a point's inputs, and
    /// then for each target the mean, the sd, and how far either may be off.
    pub fn test_vectors(self, vectors: &'a [T]) -> Self {
        Self { vectors, ..self }
    }

    /// Adds the data that the model was fitted to.
    pub fn training_data(self, data: TrainingData<'a>) -> Self {
        Self { data: Some(data), ..self }
    }

    /// The bytes in the file.
    pub fn file_len(&self) -> usize {
        container::measure(|file| self.write_sections(file))
    }

    /// Writes the file at the start of `buffer`, and returns its length.
    /// On an error the buffer is untouched.
    pub fn write(&self, buffer: &mut [u8]) -> Result<usize, FileError> {
        self.check()?;
        container::write(Some(T::PRECISION), buffer, |file| self.write_sections(file))
    }

    pub(crate) fn check(&self) -> Result<(), FileError> {
        if self.model.layout.shape.is_term {
            return Err(FileError::Term);
        }
        let names_suit = self.names.is_none_or(|(inputs, targets)| {
            is_list(inputs, self.model.inputs()) && is_list(targets, self.model.targets())
        });
        if !names_suit || self.units.is_some_and(|units| !is_list(units, self.model.inputs())) {
            return Err(FileError::Names);
        }
        if self.data.is_some_and(|data| !data.suits(&self.model)) {
            return Err(FileError::TrainingData);
        }
        if !self_test::are_vectors(self.vectors, self.model.inputs(), self.model.targets()) {
            return Err(FileError::Section(VECTORS));
        }
        Ok(())
    }

    /// Contents with these texts about another model, and with no settings and no data.
    #[cfg(feature = "desktop")]
    pub(crate) fn with_model<'b, U: Real>(
        &'b self,
        model: Model<U, &'b [U]>,
    ) -> Contents<'b, U, S> {
        let Self { kernel, names, label_column, units, note, .. } = *self;
        let sharpness = self.sharpness.map(Real::to_precision);
        let (gp, vectors, data, bad_rows) = (None, &[][..], None, None);
        Contents {
            model,
            sharpness,
            gp,
            kernel,
            names,
            label_column,
            units,
            note,
            vectors,
            data,
            bad_rows,
        }
    }

    /// The file, in a new `Vec`.
    #[cfg(feature = "alloc")]
    pub fn to_vec(&self) -> Result<alloc::vec::Vec<u8>, FileError> {
        self.check()?;
        Ok(container::to_vec(Some(T::PRECISION), |file| self.write_sections(file)))
    }

    fn write_sections(&self, file: &mut Writer<'_>) {
        model_sections(&self.model, file);
        if let Some(sharpness) = self.sharpness {
            file.section(SHARPNESS, &[sharpness]);
        }
        if let Some(likelihood) = self.model.log_likelihood() {
            file.section(LIKELIHOOD, &[likelihood]);
        }
        if !self.vectors.is_empty() {
            file.section(VECTORS, self.vectors);
        }
        self.write_texts(file);
        if let Some(gp) = self.gp {
            settings::write(gp, file);
        }
        if let Some(data) = self.data {
            file.section(RAW_INPUTS, data.inputs);
            file.section(RAW_TARGETS, data.targets);
        }
        if let Some(rows) = self.bad_rows {
            file.section(BAD_INPUTS, rows.inputs);
            file.section(BAD_TARGETS, rows.targets);
        }
    }

    pub(super) fn write_texts(&self, file: &mut Writer<'_>) {
        if let Some(kernel) = self.kernel {
            file.section_with(KERNEL, |file| _ = write!(file, "{kernel}"));
        }
        if let Some((inputs, targets)) = self.names {
            write_list(file, NAMES, inputs.iter().chain(targets).map(S::as_ref));
        }
        if let Some(name) = self.label_column {
            file.section(LABEL_COLUMN, name.as_bytes());
        }
        if let Some(units) = self.units {
            write_list(file, UNITS, units.iter().copied());
        }
        if let Some(note) = self.note {
            file.section(NOTE, note.as_bytes());
        }
    }
}

/// Starts a file with the sections that prediction needs.
pub(super) fn model_sections<T: Real>(model: &Model<T, &[T]>, file: &mut Writer<'_>) {
    let Model { memory, layout, summary, .. } = model;
    let first = model.posterior().priors().iter().next();
    let flags = u64::from(summary.standardized) * STANDARDIZED
        + u64::from(summary.is_log) * LOGARITHMS
        + u64::from(first.is_some_and(|prior| !prior.trend.is_empty())) * HAS_TREND
        + u64::from(first.is_some_and(|prior| !prior.profile.0.is_empty())) * HAS_PROFILE
        + match summary.method {
            VarianceMethod::MeanOnly => COMPRESSED + MEAN_ONLY,
            VarianceMethod::Basis => COMPRESSED,
            VarianceMethod::FactorEach => FACTOR_EACH,
            VarianceMethod::Factor | VarianceMethod::Iteration(_) => 0,
        };
    let [points, inputs, targets] =
        [layout.points, layout.shape.inputs, layout.outputs].map(|count| count as u64);
    file.section(SIZES, &[points, inputs, targets, flags]);
    file.section(SCALARS, &[summary.noise, summary.jitter]);
    file.section(PRIORS, &memory[layout.priors]);
    file.section(PROGRAM, &memory[layout.program]);
    file.section(FEATURES, &memory[layout.features]);
    file.section(WEIGHTS, &memory[layout.weights]);
    match summary.method {
        VarianceMethod::MeanOnly => {}
        VarianceMethod::Factor | VarianceMethod::FactorEach | VarianceMethod::Basis => {
            file.section(FACTOR, &memory[layout.solver])
        }
        VarianceMethod::Iteration(cg) => {
            file.section(CG, &cg.to_words());
            file.section(NOISES, &memory[layout.solver]);
        }
    }
}

fn is_list(texts: &[impl AsRef<str>], count: usize) -> bool {
    texts.len() == count && !texts.iter().any(|text| text.as_ref().contains('\0'))
}

fn write_list<'t>(file: &mut Writer<'_>, tag: Tag, mut texts: impl Iterator<Item = &'t str>) {
    file.section_with(tag, |file| _ = texts.try_for_each(|text| write!(file, "{text}\0")));
}

impl TrainingData<'_> {
    pub(super) fn suits<T: Real, M>(self, model: &Model<T, M>) -> bool {
        let rows = self.inputs.len() / model.inputs();
        rows >= model.points()
            && self.inputs.len() == rows * model.inputs()
            && Some(self.targets.len()) == rows.checked_mul(model.targets())
            && self.inputs.iter().chain(self.targets).all(|value| value.is_finite())
    }
}
