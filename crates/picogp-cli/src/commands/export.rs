//! `picogp export`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};
use picogp::export::{Arithmetic, Cure, Device, Exported, Form, Refusal};
use picogp::file::{AnyFile, FloatFile};
use picogp::workflow::{self, Error};
use serde_json::{Value, json};

use super::one_of;
use crate::destination::Destination;
use crate::model_file::{Bytes, input_names, label_column, scales_by_name, target_names};
use crate::output::{add_targets, name_of, note};
use crate::progress;

/// Check a model in the device's own arithmetic, fit it into a budget, and write it for firmware
#[derive(Args)]
#[command(
    after_help = "Examples:\n  picogp export sensor.pgp -o src/sensor.rs --to rust --flash 8k\n  \
                        picogp export sensor.pgp -o sensor.h --to c --precision fixed"
)]
pub struct Export {
    /// A model file from `fit`
    model: PathBuf,
    /// Where to write it
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// What to write [default: rust for `.rs`, c for `.c` and `.h`, and otherwise bin]
    #[arg(long, ignore_case = true)]
    to: Option<Format>,
    /// What the device computes in
    #[arg(long, default_value = "f32", ignore_case = true, value_parser = one_of(PRECISIONS))]
    precision: Arithmetic,
    /// The most bytes that the model may take, such as 6000 or 8k; it is shrunk to fit
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    flash: Option<usize>,
    /// The most bytes of scratch that a prediction may need; the model is shrunk to fit
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    ram: Option<usize>,
    /// Leave out the variance, which takes most of the bytes
    #[arg(long)]
    mean_only: bool,
    /// What the names in C source start with
    #[arg(long, value_name = "PREFIX", default_value = "model")]
    name: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A model file
    Bin,
    /// A Rust module
    Rust,
    /// A C header
    C,
}

const PRECISIONS: &[(&str, Arithmetic, &str)] = &[
    ("f32", Arithmetic::F32, ""),
    ("f64", Arithmetic::F64, ""),
    (
        "fixed",
        Arithmetic::Fixed,
        "Integers, for the mean of a stationary kernel on a chip with no FPU",
    ),
];

fn parse_size(text: &str) -> Result<usize, &'static str> {
    let text = text.to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = match unit {
        "" | "b" => Some(1.0),
        "k" | "kb" | "kib" => Some(1024.0),
        "m" | "mb" | "mib" => Some(1024.0 * 1024.0),
        _ => None,
    };
    let bytes = number.trim().parse::<f64>().ok().zip(unit).map(|(number, unit)| number * unit);
    let bytes = bytes.filter(|&bytes| bytes >= 0.0).map(|bytes| bytes as usize);
    bytes.ok_or("expected bytes, such as 6000, 8k or 1.5M")
}

impl Export {
    pub fn run(self) -> Result<()> {
        let output = Destination::beside_report(&self.output, &[&self.model])?;
        let bytes = Bytes::read(&self.model)?;
        let (file, device) = (bytes.open()?, self.device());
        let exported = progress::during("checking", || workflow::export(&file, device));
        let exported = exported.map_err(|error| match error {
            Error::Export(Refusal::NoTrainingData) => anyhow!("{}: {error}", self.model.display()),
            Error::Export(refusal) => anyhow!("{refusal}{}", advice(&file, device, refusal)),
            other => other.into(),
        })?;
        match self.format() {
            Format::Bin => output.write(exported.bytes())?,
            Format::Rust => output.write(exported.to_rust().as_bytes())?,
            Format::C => output.write(exported.to_c(&self.name)?.as_bytes())?,
        }
        if exported.form == Form::Grid {
            note(
                "note: only a grid keeps the accuracy in this budget, and it answers only near the data",
            );
        }
        if let Some(cure) = &exported.cure {
            let device = device.arithmetic.in_words();
            note(format_args!(
                "note: {device} cannot hold the model as it was fitted, so the export is {cure}; expect {:.2} times the fitted model's RMSE",
                exported.rmse_factor()
            ));
        }
        output.report(&self.describe(&file, &exported), self.json)
    }

    fn device(&self) -> Device {
        Device {
            arithmetic: self.precision,
            flash: self.flash.unwrap_or(usize::MAX),
            ram: self.ram.unwrap_or(usize::MAX),
            mean_only: self.mean_only,
        }
    }

    fn format(&self) -> Format {
        self.to.unwrap_or(match self.output.extension().and_then(|ending| ending.to_str()) {
            Some("rs") => Format::Rust,
            Some("c" | "h") => Format::C,
            _ => Format::Bin,
        })
    }

    fn describe(&self, file: &AnyFile<'_>, exported: &Exported) -> Value {
        let mut fields = json!({
                   "format": name_of(&self.format()),
                   "precision": exported.arithmetic.to_string(),
                   "form": match exported.form {
                       Form::Whole => "whole",
                       Form::Basis => "basis",
                       _ => "grid",
                   },
                   "cure": exported.cure.as_ref().map(Cure::to_string),
                   "kernel": match &exported.cure {
                       Some(Cure::StandIn { kernel, .. }) => Some(kernel),
                       _ => None,
                   },
                   "points": (exported.form != Form::Grid).then_some(exported.points),
                   "fitted_points": match file {
        AnyFile::F32(FloatFile::Model(file)) => file.model().points(),
        AnyFile::F64(FloatFile::Model(file)) => file.model().points(),
        _ => 0,
        },
                   "variance": exported.has_variance,
                   "bytes": exported.bytes().len(),
                   "ram_bytes": exported.ram(),
                   "inputs": input_names(file),
                   "scales": scales_by_name(file, &exported.scales),
                   "label": file.is_classifier().then(|| label_column(file)),
               });
        let targets = target_names(file).into_iter().zip(&exported.accuracy).map(|(name, own)| {
            json!({
                "target": name,
                "max_error": own.max_error,
                "share_of_bound": own.share,
                "lost_rms": own.lost_rms,
                "lost_max": own.lost_max,
                "train_rmse": own.training_rmse,
                "exact_train_rmse": own.exact_training_rmse,
                "rmse_factor": own.rmse_factor,
                "sd_factor": exported.has_variance.then_some(own.sd_factor),
            })
        });
        add_targets(&mut fields, targets.collect());
        fields
    }
}

/// The rest of a refusal's message, which names only options that have been tried and have worked.
fn advice(file: &AnyFile<'_>, device: Device, refusal: Refusal) -> String {
    let remedy = progress::during("trying options", || workflow::remedy(file, device, refusal));
    let precision =
        remedy.map_or_default(|works| format!("; `--precision {}` works", works.arithmetic));
    match refusal {
        Refusal::Flash(_) | Refusal::Ram(_) | Refusal::NoBetterThanALine { .. } => {
            format!("; raise the budget{}", remedy.map_or("", |_| ", or use `--mean-only`"))
        }
        Refusal::Inaccurate { .. } => format!(", and no cure comes near it{precision}"),
        _ => precision,
    }
}
