//! Giving the library an exact model to export, from a file in either precision.

use std::slice::ChunksExact;

use anyhow::{Context, Result};
use picogp::export::{Arithmetic, Export, Exported, Refusal};
use picogp::file::{Contents, Description, ModelFile, TrainingData};
use picogp::{Gp, Kernel, Model, Real};

use crate::kernel_text::{KernelText, NODES};
use crate::model_file::Opened;

pub const NO_DATA: &str = "has no training data to check it with; export the file that `fit` wrote";

#[derive(Clone, Copy)]
pub struct Device {
    pub arithmetic: Arithmetic,
    pub flash: usize,
    pub ram: usize,
    pub mean_only: bool,
}

/// What a saved model was made from.
pub struct Job<'a> {
    pub file: Description<'a>,
    pub points: usize,
    pub text: KernelText,
    data: TrainingData<'a>,
}

impl<'a> Job<'a> {
    pub fn new<T: Real>(file: &ModelFile<'a, T>) -> Result<Self> {
        let data = file.training_data().with_context(|| format!("it {NO_DATA}"))?;
        let text = KernelText::parse(file.kernel_text().context("it has no kernel text")?)?;
        Ok(Self { file: **file, points: file.model().points(), text, data })
    }

    pub fn rows(&self) -> (ChunksExact<'a, f64>, ChunksExact<'a, f64>) {
        let TrainingData { inputs, targets } = self.data;
        (inputs.chunks_exact(self.file.inputs()), targets.chunks_exact(self.file.targets()))
    }

    /// The process that the saved model came from.
    pub fn gp(&self, saved: &Opened<'_>) -> Gp<'_> {
        match saved {
            Opened::F32(file) => file.gp(&self.text.kernel),
            Opened::F64(file) => file.gp(&self.text.kernel),
            Opened::Means(_) => Gp::new(&self.text.kernel),
        }
    }

    pub fn export_saved(&self, saved: &Opened<'_>, device: Device) -> Result<Exported, Refusal> {
        let (gp, kernel) = (self.gp(saved), &*self.text.kernel);
        match saved {
            Opened::F64(file) => {
                let (model, classifier) = (file.model(), file.classifier());
                let exact =
                    || classifier.as_ref().map_or(Contents::new(&model), Contents::classifier);
                self.export_either(&exact, (gp, kernel), device)
            }
            Opened::F32(file) => {
                self.fit(gp, &|exact| self.export(exact(), kernel, device, Some(&file.model())))
            }
            Opened::Means(_) => Err(Refusal::NoTrainingData),
        }
    }

    /// Fits a process, and exports that.
    pub fn export_new(
        &self,
        process: (Gp<'_>, &Kernel<NODES>),
        device: Device,
    ) -> Result<Exported, Refusal> {
        self.fit(process.0, &|exact| self.export_either(exact, process, device))
    }

    /// Fits in f64, and gives `then` the contents.
    fn fit(
        &self,
        gp: Gp<'_>,
        then: &dyn for<'m> Fn(&Exact<'_, 'm>) -> Result<Exported, Refusal>,
    ) -> Result<Exported, Refusal> {
        let (points, targets) = self.rows();
        if !self.file.is_classifier() {
            let model = gp.fit::<f64>(points, targets)?;
            return then(&|| Contents::new(&model));
        }
        let class =
            |scores: &[f64]| scores.iter().position(|&score| score > 0.0).unwrap_or(0) as f64;
        let labels: Vec<f64> = targets.map(class).collect();
        let classifier = gp.fit_classifier::<f64>(points, labels.chunks_exact(1))?;
        then(&|| Contents::classifier(&classifier))
    }

    /// Where the rounded model fails, one fitted in f32 may not, as its weights suit its own rounding.
    fn export_either(
        &self,
        exact: &Exact<'_, '_>,
        (gp, kernel): (Gp<'_>, &Kernel<NODES>),
        device: Device,
    ) -> Result<Exported, Refusal> {
        self.export(exact(), kernel, device, None::<&Model<f32, Vec<f32>>>).or_else(|refusal| {
            let Refusal::Inaccurate { arithmetic: Arithmetic::F32, .. } = refusal else {
                return Err(refusal);
            };
            let (points, targets) = self.rows();
            let fitted = gp.fit::<f32>(points, targets).or(Err(refusal))?;
            self.export(exact(), kernel, device, Some(&fitted)).or(Err(refusal))
        })
    }

    fn export(
        &self,
        exact: Contents<'_, f64>,
        kernel: &Kernel<NODES>,
        device: Device,
        fitted: Option<&Model<f32, impl AsRef<[f32]>>>,
    ) -> Result<Exported, Refusal> {
        let inputs: Vec<&str> = self.file.input_names().collect();
        let targets: Vec<&str> = self.file.target_names().collect();
        let units: Vec<&str> = self.file.input_units().collect();
        let mut contents = exact.kernel(kernel).training_data(self.data);
        if !inputs.is_empty() {
            contents = contents.names(&inputs, &targets);
        }
        if !units.is_empty() {
            contents = contents.input_units(&units);
        }
        if let Some(name) = self.file.label_column() {
            contents = contents.label_column(name);
        }

        let mut export =
            Export::new(contents).arithmetic(device.arithmetic).flash(device.flash).ram(device.ram);
        if device.mean_only {
            export = export.mean_only();
        }
        if let Some(fitted) = fitted {
            export = export.fitted_in_f32(fitted);
        }
        export.run()
    }
}

/// Gives the contents of an exact model, as often as they are needed.
type Exact<'f, 'm> = dyn Fn() -> Contents<'m, f64> + 'f;
