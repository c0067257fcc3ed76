//! `picogp score`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use picogp::workflow::Error;
use serde_json::json;

use crate::dataset::Dataset;
use crate::model_file::{Bytes, explain_range, open_table};
use crate::output::{add_scores, merge, report};
use crate::progress;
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
        let bytes = Bytes::read(&self.model)?;
        let file = bytes.open()?;
        let (table, columns) = open_table(&file, &self.data, &self.reading, true)?;
        let (inputs, targets) = columns.split_at(file.inputs());
        let data = Dataset::read(table, inputs, targets, true)?;
        data.refuse_markers(
            &self.keep,
            if file.is_classifier() { &[] } else { &data.target_names },
        )?;

        let explain = |error| match error {
            Error::Model(error) => data.explain(error),
            other => explain_range(other, &file, &data.lines),
        };
        let mut fields = json!({ "points": data.rows(), "skipped_rows": data.skipped });
        let spinner = progress::bar("scoring", None);
        match file.class_scores(&data).map_err(explain)? {
            Some(scores) => merge(&mut fields, json!(scores)),
            None => {
                add_scores(&mut fields, &data.target_names, file.scores(&data).map_err(explain)?)
            }
        }
        drop(spinner);
        report(&fields, self.json)
    }
}
