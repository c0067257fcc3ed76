//! Exporting a saved model.

use alloc::vec::Vec;

use super::{Error, NODES, class_of};
use crate::export::{Arithmetic, Device, Export, Exported, Refusal};
use crate::file::{AnyFile, Contents, FloatFile, ModelFile};
use crate::{Kernel, Model, Real};

/// Makes a saved model ready for a device. The file must have its kernel's text and its training
/// data, as one from [`Recipe::fit`](super::Recipe::fit) does.
pub fn export(file: &AnyFile<'_>, device: Device) -> Result<Exported, Error> {
    match file {
        AnyFile::F32(FloatFile::Model(file)) => export_model(file, Some(file.model()), device),
        AnyFile::F64(FloatFile::Model(file)) => export_model(file, None, device),
        _ => Err(Refusal::NoTrainingData),
    }
    .map_err(Error::Export)
}

/// The nearest device that an export works for, after this `refusal`: one that needs no variance,
/// or one with more precision.
pub fn remedy(file: &AnyFile<'_>, device: Device, refusal: Refusal) -> Option<Device> {
    let others: &[Device] = match refusal {
        Refusal::Flash(_) | Refusal::Ram(_) | Refusal::NoBetterThanALine { .. } => {
            &[Device { mean_only: true, ..device }]
        }
        Refusal::Inaccurate { .. }
        | Refusal::NotStationary(_)
        | Refusal::Logarithms
        | Refusal::TooMany { .. } => {
            &[Arithmetic::F32, Arithmetic::F64].map(|arithmetic| Device { arithmetic, ..device })
        }
        _ => &[],
    };
    others.iter().copied().find(|&other| other != device && export(file, other).is_ok())
}

/// The export needs the exact model, so one that was saved in `f32` is fitted again in `f64`.
fn export_model<T: Real>(
    file: &ModelFile<'_, T>,
    in_f32: Option<Model<f32, &[f32]>>,
    device: Device,
) -> Result<Exported, Refusal> {
    let (text, data) =
        file.kernel_text().zip(file.training_data()).ok_or(Refusal::NoTrainingData)?;
    let kernel: Kernel<NODES> = text.parse().map_err(crate::Error::Kernel)?;
    let (gp, saved) = (file.gp(&kernel), file.model());
    let (points, targets) =
        (data.inputs.chunks_exact(file.inputs()), data.targets.chunks_exact(file.targets()));
    let (refitted, classifier, exact);
    let mut contents = if let Some(model) = saved.as_f64() {
        exact = model;
        Contents { sharpness: file.sharpness.map(T::to_f64), ..Contents::new(&exact) }
    } else if file.is_classifier() {
        classifier =
            gp.fit_classifier::<f64>(points, &targets.map(class_of).collect::<Vec<_>>())?;
        Contents::classifier(&classifier)
    } else {
        refitted = gp.fit::<f64>(points, targets)?;
        Contents::new(&refitted)
    };

    let names: [Vec<&str>; 3] =
        [file.input_names().collect(), file.target_names().collect(), file.input_units().collect()];
    contents.model.summary.is_log = saved.is_log();
    contents = contents.fitted_by(gp).training_data(data);
    contents.names = (!names[0].is_empty()).then_some((&names[0], &names[1]));
    contents.units = (!names[2].is_empty()).then_some(&names[2]);
    contents.label_column = file.label_column();
    let export = Export::new(contents).device(device);
    match &in_f32 {
        Some(fitted) => export.fitted_in_f32(fitted).run(),
        None => export.run(),
    }
}
