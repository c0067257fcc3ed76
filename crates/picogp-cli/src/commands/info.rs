//! `picogp info`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use picogp::file::ModelFile;
use picogp::{Real, Solver};
use serde_json::{Map, Value, json};

use crate::kernel_text::KernelText;
use crate::model_file::{
    WithModel, input_names, label_column, run_on_model, target_names, units_by_name,
};
use crate::output::{add_targets, report};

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
}

impl WithModel for Info {
    fn run_on<T: Real>(&self, file: &ModelFile<'_, T>) -> Result<()> {
        let model = file.model();
        let text = file.kernel_text().map(KernelText::parse).transpose()?;
        let terms =
            text.map(|text| text.kernel.terms().map(|term| term.to_string()).collect::<Vec<_>>());
        let mut fields = json!({
            "kernel": file.kernel_text(),
            "terms": terms,
            "inputs": file.input_names().collect::<Vec<_>>(),
            "units": units_by_name(&input_names(file), file.input_units()),
            "dim": model.inputs(),
            "standardized": model.is_standardized(),
            "points": model.points(),
            "precision": T::PRECISION.to_string(),
            "solver": if model.solver() == Solver::Cholesky { "cholesky" } else { "cg" },
            "bytes": std::fs::metadata(&self.model)?.len(),
            "jitter": model.jitter().to_f64(),
            "log_likelihood": model.log_likelihood().map(T::to_f64),
        });
        if let Some(classifier) = file.classifier() {
            fields["target"] = label_column(file).into();
            fields["classes"] = target_names(file).into();
            fields["sharpness"] = classifier.sharpness().to_f64().into();
        } else {
            let targets = target_names(file).into_iter().zip(model.noises());
            let targets =
                targets.map(|(name, noise)| json!({ "target": name, "noise": noise.to_f64() }));
            add_targets(&mut fields, targets.collect());
        }

        match file.note().map(serde_json::from_str::<Map<String, Value>>) {
            Some(Ok(saved_report)) => {
                saved_report.into_iter().for_each(|(name, value)| fields[name] = value)
            }
            _ => fields["note"] = json!(file.note()),
        }
        report(&fields, self.json)
    }
}
