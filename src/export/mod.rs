//! Making a model ready for a device: rounding it, shrinking it to a budget, and checking it.
//!
//! The check opens the bytes that will be shipped, and runs the code that a device runs against the
//! `f64` model. `docs/export.md` has the details.
//!
//! ```
//! use picogp::export::Export;
//! use picogp::file::{Contents, ModelFile, TrainingData};
//! use picogp::{Gp, Kernel};
//!
//! let inputs: &Vec<f64> = &(0..200).map(f64::from).collect();
//! let targets: &Vec<f64> = &inputs.iter().map(|x| (x / 40.0).sin()).collect();
//! let kernel = Kernel::parse("rbf(l=50) + white(v=0.01)")?;
//! let gp = Gp::new(&kernel);
//! let exact = gp.fit(inputs, targets)?;
//!
//! let contents = Contents::new(&exact).fitted_by(gp).training_data(TrainingData { inputs, targets });
//! let exported = Export::new(contents).flash(1024).run()?;
//! assert!(exported.bytes().len() <= 1024 && exported.accuracy[0].lost_max < 0.01);
//! ModelFile::<f32>::open(exported.bytes())?.self_test()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod cure;
mod exported;
mod float;
mod greedy;
mod grid;
mod imitate;
mod integer;
mod probes;
mod products;
mod quantize;
mod refusal;
mod shrink;
mod source;
mod table;

use alloc::vec::Vec;
use core::fmt;

use check::Standard;
pub use exported::{Accuracy, Cure, Exported, Form};
pub use refusal::Refusal;

use crate::file::Contents;
use crate::{Error, Model, Prediction};

/// What a device computes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// [Integers](crate::fixed), for the mean of a stationary kernel.
    Fixed,
}

impl Arithmetic {
    /// Its name in a sentence.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::Fixed => "fixed point",
        }
    }
}

impl fmt::Display for Arithmetic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.in_words().trim_end_matches(" point"))
    }
}

/// What a device computes in, and what it has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device {
    /// What it computes in.
    pub arithmetic: Arithmetic,
    /// The most bytes that the file may take.
    pub flash: usize,
    /// The most bytes of scratch that a prediction may need.
    pub ram: usize,
    /// Whether to drop the variance.
    pub mean_only: bool,
}

impl Default for Device {
    /// It computes in `f32`, and has room for anything.
    fn default() -> Self {
        Self { arithmetic: Arithmetic::F32, flash: usize::MAX, ram: usize::MAX, mean_only: false }
    }
}

/// What to export, and for what device.
#[must_use]
pub struct Export<'a, S = &'a str> {
    contents: Contents<'a, f64, S>,
    fitted_in_f32: Option<Model<f32, &'a [f32]>>,
    device: Device,
    /// Whether the model is of logarithms. The contents then hold its latent model, which is checked.
    is_log: bool,
    /// For a stand-in, the exact model's answers that it is to reproduce, and how many times the
    /// usual ridge holds its weights down.
    lessons: Option<(&'a Standard<'a>, f64)>,
}

impl<'a, S: AsRef<str>> Export<'a, S> {
    /// In `f32`, whole, and with its variance unless it is a classifier, which needs none.
    ///
    /// The contents must have their [training data](Contents::training_data), which says where to
    /// check. That is left out of the export, and their texts are kept. If they also say what the
    /// model was [fitted by](Contents::fitted_by), one that the device cannot hold gets a [`Cure`].
    pub fn new(mut contents: Contents<'a, f64, S>) -> Self {
        let is_log = core::mem::take(&mut contents.model.summary.is_log);
        Self { contents, fitted_in_f32: None, device: Device::default(), is_log, lessons: None }
    }

    /// Sets the arithmetic, both budgets and whether to keep the variance.
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Sets what the device computes in.
    pub fn arithmetic(self, arithmetic: Arithmetic) -> Self {
        Self { device: Device { arithmetic, ..self.device }, ..self }
    }

    /// Shrinks the model until its file is at most so many bytes.
    pub fn flash(self, bytes: usize) -> Self {
        Self { device: Device { flash: bytes, ..self.device }, ..self }
    }

    /// Shrinks the model until a prediction needs at most so many bytes of scratch.
    pub fn ram(self, bytes: usize) -> Self {
        Self { device: Device { ram: bytes, ..self.device }, ..self }
    }

    /// Drops the variance.
    pub fn mean_only(self) -> Self {
        Self { device: Device { mean_only: true, ..self.device }, ..self }
    }

    /// Gives the same process fitted in `f32`, to ship in place of the rounded `f64` model.
    /// It is checked all the same.
    pub fn fitted_in_f32(self, model: &'a Model<f32, impl AsRef<[f32]>>) -> Self {
        Self { fitted_in_f32: Some(model.latent()), ..self }
    }

    /// Makes the file and checks it. The same contents and settings give the same bytes.
    pub fn run(&self) -> Result<Exported, Refusal> {
        self.contents.check()?;
        (!self.is_log || self.device.arithmetic != Arithmetic::Fixed).ok_or(Refusal::Logarithms)?;
        let data = self.contents.data.ok_or(Refusal::NoTrainingData)?;
        let standard = Standard::new(&self.contents.model, data, 0)?;
        if let Some(fitted) = &self.fitted_in_f32
            && !standard.is_met_by(&fitted.means(standard.probes())?)
        {
            return Err(Refusal::Mismatch);
        }
        let found = self
            .cured(&standard)
            .and_then(|exported| self.check_worth(&exported, &standard).map(|()| exported));
        // A grid comes last, since it gives no answer far from the data.
        match found {
            Ok(exported) if exported.form == Form::Whole || standard.is_kept_by(&exported) => {
                Ok(exported)
            }
            Err(refusal @ (Refusal::File(_) | Refusal::Model(_))) => Err(refusal),
            lossy => self.as_grid(&standard).map_or(lossy, Ok),
        }
    }

    fn keeps_variance(&self) -> bool {
        let Device { mean_only, arithmetic, .. } = self.device;
        !mean_only && arithmetic != Arithmetic::Fixed && self.contents.sharpness.is_none()
    }

    /// Rounds `model`, which has all the points or is a basis of them, and measures the result.
    fn convert(
        &self,
        model: &Model<f64, &[f64]>,
        form: Form,
        standard: &Standard<'_>,
    ) -> Result<Exported, Refusal> {
        let imitation = self
            .lessons
            .map(|(lessons, restraint)| {
                imitate::imitate(model, self.contents.gp, lessons, restraint)
            })
            .transpose()?;
        let model = &imitation.as_ref().map_or_else(|| model.borrowed(), Model::borrowed);
        let fitted = self.fitted_in_f32.clone().filter(|_| form == Form::Whole);
        match self.device.arithmetic {
            Arithmetic::F32 => self.in_floats::<f32>(model, fitted, form, standard),
            Arithmetic::F64 => self.in_floats::<f64>(model, None, form, standard),
            Arithmetic::Fixed => self.in_integers(model, form, standard),
        }
    }

    /// What the model that is being converted predicts at the probes, in `f64`.
    fn expected(
        &self,
        model: &Model<f64, &[f64]>,
        form: Form,
        standard: &Standard<'_>,
    ) -> Result<Vec<Prediction<f64>>, Error> {
        if form == Form::Whole && self.lessons.is_none() {
            Ok(standard.predictions.clone())
        } else {
            model.predictions(standard.probes())
        }
    }
}
