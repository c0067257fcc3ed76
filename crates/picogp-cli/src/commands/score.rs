//! `picogp score`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use picogp::Real;
use picogp::file::ModelFile;
use serde_json::json;

use crate::dataset::Dataset;
use crate::model_file::{WithModel, open_table, run_on_model};
use crate::output::{add_targets, report};
use crate::progress;
use crate::scores::{ClassScores, Scores};
use crate::table::Reading;

/// Measure a model's error and the honesty of its error bars or probabilities, on rows with known targets
#[derive(Args)]
#[command(after_help = "Example:\n  picogp score sensor.pgp next_week.csv")]
pub struct Score {
    /// A model file
    model: PathBuf,
    /// The test data; columns are found by name, and `-` is standard input
    #[arg(value_name = "TEST.csv")]
    data: PathBuf,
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
}

impl WithModel for Score {
    fn run_on<T: Real>(&self, file: &ModelFile<'_, T>) -> Result<()> {
        let (model, (table, columns)) =
            (file.model(), open_table(file, &self.data, &self.reading, true)?);
        let (inputs, targets) = columns.split_at(model.inputs());
        let data = Dataset::read(table, inputs, targets)?;
        let mut fields = json!({ "points": data.rows(), "skipped_rows": data.skipped });

        if let Some(classifier) = file.classifier() {
            let scores = progress::during("scoring", || model.means(data.points()));
            let mut scores = scores.map_err(|error| data.explain(error))?;
            let ClassScores { accuracy, log_loss } =
                ClassScores::new(&classifier, &mut scores, &data.outputs);
            (fields["accuracy"], fields["log_loss"]) = (accuracy.into(), log_loss.into());
            return report(&fields, self.json);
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
}
