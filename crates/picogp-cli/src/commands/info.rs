//! `picogp info`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use picogp::file::{AnyFile, Description, FloatFile, GridFile, ModelFile};
use picogp::{Real, Solver};
use serde_json::{Map, Value, json};

use crate::kernel_text::KernelText;
use crate::model_file::{
    WithModel, input_names, label_column, run_on_model, scales_by_name, target_names, units_by_name,
};
use crate::output::{add_targets, lift_first_target, merge, report};

/// Describe a model file, with the report from when it was fitted
#[derive(Args)]
#[command(after_help = "Example:\n  picogp info sensor.pgp")]
pub struct Info {
    /// A model file
    model: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(self) -> Result<()> {
        run_on_model(&self.model, &self)
    }

    /// Reports what every file has, along with the fields of its `own` kind and each target's noise.
    fn report(&self, file: &Description<'_>, own: Value, noises: &[f64]) -> Result<()> {
        let text = file.kernel_text().map(KernelText::parse).transpose()?;
        let terms =
            text.map(|text| text.kernel.terms().map(|term| term.to_string()).collect::<Vec<_>>());
        let mut fields = json!({
            "kernel": file.kernel_text(),
            "terms": terms,
            "inputs": file.input_names().collect::<Vec<_>>(),
            "units": units_by_name(&input_names(file), file.input_units()),
            "dim": file.inputs(),
            "bytes": std::fs::metadata(&self.model)?.len(),
        });
        merge(&mut fields, own);
        if file.is_classifier() {
            fields["target"] = label_column(file).into();
            fields["classes"] = target_names(file).into();
        } else {
            let targets = target_names(file).into_iter().enumerate();
            let targets =
                targets.map(|(i, name)| json!({ "target": name, "noise": noises.get(i) }));
            add_targets(&mut fields, targets.collect());
        }

        match file.note().map(serde_json::from_str::<Map<String, Value>>) {
            Some(Ok(saved_report)) => merge(&mut fields, saved_report.into()),
            _ => fields["note"] = json!(file.note()),
        }
        lift_first_target(&mut fields);
        report(&fields, self.json)
    }
}

impl WithModel for Info {
    fn run_on<T: Real>(&self, file: &ModelFile<'_, T>) -> Result<()> {
        let model = file.model();
        let solver = if model.solver() == Solver::Cholesky { "cholesky" } else { "cg" };
        let own = json!({
            "standardized": model.is_standardized(),
            "points": model.points(),
            "precision": T::PRECISION.to_string(),
            "solver": model.has_variance().then_some(solver),
            "variance": model.has_variance(),
            "test_vectors": file.test_vectors(),
            "jitter": model.jitter().to_f64(),
            "log_likelihood": model.log_likelihood().map(T::to_f64),
            "sharpness": file.classifier().map(|classifier| classifier.sharpness().to_f64()),
        });
        self.report(file, own, &model.noises().map(T::to_f64).collect::<Vec<_>>())
    }

    fn run_on_means(&self, file: &AnyFile<'_>) -> Result<()> {
        let own = match file {
            AnyFile::Fixed(file) => {
                let model = file.model();
                let scales: Vec<_> = model.input_scales().chain(model.target_scales()).collect();
                json!({
                    "points": model.points(),
                    "precision": "fixed",
                    "variance": false,
                    "test_vectors": file.test_vectors(),
                    "scales": scales_by_name(file, &scales),
                    "sharpness": file.sharpness(),
                })
            }
            AnyFile::F32(FloatFile::Grid(file)) => grid_fields(file),
            AnyFile::F64(FloatFile::Grid(file)) => grid_fields(file),
            _ => Value::Null,
        };
        self.report(file, own, &[])
    }
}

fn grid_fields<T: Real>(file: &GridFile<'_, T>) -> Value {
    json!({
        "form": "grid",
        "precision": T::PRECISION.to_string(),
        "variance": false,
        "test_vectors": file.test_vectors(),
        "grid_error": file.grid().error().to_f64(),
    })
}
