//! Giving the library an exact model to export, from a file in either precision.

use anyhow::{Context, Result};
use picogp::export::{Arithmetic, Export, Exported, Refusal};
use picogp::file::{Contents, Description, ModelFile, TrainingData};
use picogp::{Model, Real};

use crate::kernel_text::KernelText;
use crate::model_file::{Opened, class_of};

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
    text: KernelText,
    data: TrainingData<'a>,
}

impl<'a> Job<'a> {
    pub fn new<T: Real>(file: &ModelFile<'a, T>) -> Result<Self> {
        let data = file.training_data().with_context(|| format!("it {NO_DATA}"))?;
        let text = KernelText::parse(file.kernel_text().context("it has no kernel text")?)?;
        Ok(Self { file: **file, points: file.model().points(), text, data })
    }

    /// The export needs the exact model, so one that was saved in f32 is fitted again in f64.
    pub fn export(&self, saved: &Opened<'_>, device: Device) -> Result<Exported, Refusal> {
        let (kernel, TrainingData { inputs, targets }) = (&*self.text.kernel, self.data);
        match saved {
            Opened::F64(file) => {
                let (model, classifier) = (file.model(), file.classifier());
                let exact = classifier.as_ref().map_or(Contents::new(&model), Contents::classifier);
                self.run(exact.fitted_by(file.gp(kernel)), device, None)
            }
            Opened::F32(file) => {
                let (gp, fitted) = (file.gp(kernel), Some(file.model()));
                let (points, targets) =
                    (inputs.chunks_exact(file.inputs()), targets.chunks_exact(file.targets()));
                if file.is_classifier() {
                    let labels: Vec<f64> = targets.map(class_of).collect();
                    let exact = gp.fit_classifier::<f64>(points, &labels)?;
                    self.run(Contents::classifier(&exact).fitted_by(gp), device, fitted)
                } else {
                    let exact = gp.fit::<f64>(points, targets)?;
                    self.run(Contents::new(&exact).fitted_by(gp), device, fitted)
                }
            }
            Opened::Means(_) => Err(Refusal::NoTrainingData),
        }
    }

    fn run(
        &self,
        exact: Contents<'_, f64>,
        device: Device,
        fitted: Option<Model<f32, &[f32]>>,
    ) -> Result<Exported, Refusal> {
        let inputs: Vec<&str> = self.file.input_names().collect();
        let targets: Vec<&str> = self.file.target_names().collect();
        let units: Vec<&str> = self.file.input_units().collect();
        let mut contents = exact.training_data(self.data);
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
        if let Some(fitted) = &fitted {
            export = export.fitted_in_f32(fitted);
        }
        export.run()
    }

    /// The rest of a refusal's message, which names only options that have been tried and have worked.
    pub fn advice(&self, saved: &Opened<'_>, device: Device, refusal: Refusal) -> String {
        let works = |device| self.export(saved, device).is_ok();
        let wider = match device.arithmetic {
            Arithmetic::Fixed => &[Arithmetic::F32, Arithmetic::F64][..],
            Arithmetic::F32 => &[Arithmetic::F64],
            Arithmetic::F64 => &[],
        };
        let more_precision = || {
            let found = wider.iter().find(|&&arithmetic| works(Device { arithmetic, ..device }));
            found.map_or_default(|arithmetic| format!("; `--precision {arithmetic}` works"))
        };
        match refusal {
            Refusal::Flash(_) | Refusal::Ram(_) | Refusal::NoBetterThanALine { .. } => {
                let helps = !device.mean_only && works(Device { mean_only: true, ..device });
                format!("; raise the budget{}", if helps { ", or use `--mean-only`" } else { "" })
            }
            Refusal::Inaccurate { .. } => {
                format!(", and no cure comes near it{}", more_precision())
            }
            Refusal::NotStationary(_) | Refusal::TooMany { .. } => more_precision(),
            _ => String::new(),
        }
    }
}
