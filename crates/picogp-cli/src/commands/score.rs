//! `picogp score`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use picogp::file::{Description, ModelFile};
use picogp::{Prediction, Real};
use serde_json::{Value, json};

use crate::dataset::Dataset;
use crate::mean_file::MeanFile;
use crate::model_file::{WithModel, open_table, run_on_model};
use crate::output::{add_targets, report};
use crate::progress;
use crate::scores::{ClassScores, Scores};
use crate::table::{Reading, number_option};

/// Measure a model's error and the honesty of its error bars or probabilities, on rows with known targets
#[derive(Args)]
#[command(after_help = "Example:\n  picogp score sensor.pgp next_week.csv")]
pub struct Score {
    /// A model file
    model: PathBuf,
    /// The test data; columns are found by name, and `-` is standard input
    #[arg(value_name = "TEST.csv")]
    data: PathBuf,
    /// A value that looks like a marker for a missing cell, but is a true reading
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, value_parser = number_option)]
    keep: Vec<f64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Score {
    pub fn run(self) -> Result<()> {
        run_on_model(&self.model, &self)
    }

    /// The rows, and the start of the report.
    fn read(&self, file: &Description<'_>) -> Result<(Dataset, Value)> {
        let (table, columns) = open_table(file, &self.data, &self.reading, true)?;
        let (inputs, targets) = columns.split_at(file.inputs());
        let data = Dataset::read(table, inputs, targets)?;
        data.refuse_markers(
            &self.keep,
            if file.label_column().is_some() { &[] } else { &data.target_names },
        )?;
        let fields = json!({ "points": data.rows(), "skipped_rows": data.skipped });
        Ok((data, fields))
    }

    /// With no variance there are no error bars to judge.
    fn report_means<T: Real>(&self, means: &[T], data: &Dataset, mut fields: Value) -> Result<()> {
        let predictions: Vec<_> =
            means.iter().map(|&mean| Prediction { mean, ..Prediction::default() }).collect();
        let scores = Scores::each(data.target_names.len(), &predictions, &data.outputs);
        let targets = data.target_names.iter().zip(scores).map(|(name, Scores { rmse, .. })| {
            json!({ "target": name, "rmse": rmse, "coverage95": null, "nlpd": null })
        });
        add_targets(&mut fields, targets.collect());
        report(&fields, self.json)
    }
}

impl WithModel for Score {
    fn run_on<T: Real>(&self, file: &ModelFile<'_, T>) -> Result<()> {
        let (model, (data, mut fields)) = (file.model(), self.read(file)?);
        if let Some(classifier) = file.classifier() {
            let scores = progress::during("scoring", || model.means(data.points()));
            let mut scores = scores.map_err(|error| data.explain(error))?;
            let ClassScores { accuracy, log_loss } =
                ClassScores::new(&classifier, &mut scores, &data.outputs);
            (fields["accuracy"], fields["log_loss"]) = (accuracy.into(), log_loss.into());
            return report(&fields, self.json);
        }
        if !model.has_variance() {
            let means = progress::during("scoring", || model.means(data.points()));
            let means = means.map_err(|error| data.explain(error))?;
            return self.report_means(&means, &data, fields);
        }
        let predictions = progress::during("scoring", || model.predictions(data.points()));
        let predictions = predictions.map_err(|error| data.explain(error))?;
        let scores = Scores::each(model.targets(), &predictions, &data.outputs);
        let targets = data.target_names.iter().zip(scores).map(|(name, Scores { rmse, coverage95, nlpd })| {
            json!({ "target": name, "rmse": rmse, "coverage95": coverage95, "nlpd": nlpd })
        });
        add_targets(&mut fields, targets.collect());
        report(&fields, self.json)
    }

    fn run_on_means(&self, file: &MeanFile<'_>) -> Result<()> {
        let (data, mut fields) = self.read(file)?;
        let mut means = file.means(&data.inputs, |row| format!("line {}", data.line(row)))?;
        if !file.is_classifier() {
            return self.report_means(&means, &data, fields);
        }
        let (mut right, mut loss) = (0.0, 0.0);
        for (scores, &class) in means.chunks_mut(file.targets()).zip(&data.outputs) {
            right += f64::from(file.decide(scores) == class as usize);
            loss -= scores[class as usize];
        }
        let rows = data.rows() as f64;
        (fields["accuracy"], fields["log_loss"]) = ((right / rows).into(), (loss / rows).into());
        report(&fields, self.json)
    }
}
