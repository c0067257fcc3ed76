//! `picogp plot`.

mod curves;
mod observed;
mod residuals;
mod slices;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use picogp::Real;
use picogp::file::{ModelFile, TrainingData};
use picogp::workflow::{Samples, class_of};
use slices::Slicing;

use crate::chart::{self, Panel};
use crate::dataset::Dataset;
use crate::destination::Destination;
use crate::model_file::{WithModel, open_table, run_on_model, target_names};
use crate::output::note;
use crate::progress;
use crate::table::{Reading, find_name};

/// More would be too small a part of the page to read.
const MOST_PANELS: usize = 24;

/// Draw a model and its data, as SVG
#[derive(Args)]
#[command(after_help = "Examples:\n  picogp plot sensor.pgp -o sensor.svg\n  \
                        picogp plot sensor.pgp next_week.csv --kind observed -o check.svg")]
pub struct Plot {
    /// A model file
    model: PathBuf,
    /// More rows with known targets, to show beside the model's own
    #[arg(value_name = "DATA.csv")]
    data: Option<PathBuf>,
    /// Where to save the picture; `-` is standard output
    #[arg(short, long, value_name = "FILE.svg", default_value = "-", value_parser = chart::svg_path)]
    output: PathBuf,
    /// What to draw
    #[arg(long, default_value = "fit")]
    kind: Picture,
    /// The one target to draw [default: all]
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    #[command(flatten)]
    slicing: Slicing,
    #[command(flatten)]
    draws: curves::Draws,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Picture {
    /// The data, the mean and its 95% bands, along each input; or each class's probability
    Fit,
    /// Predicted against observed: for DATA.csv, or else for each training row from the others
    Observed,
    /// Each reading's error in standard deviations, along each input: for DATA.csv, or else from the other rows
    Residuals,
    /// A panel for each term of the kernel
    Terms,
    /// Random draws of the function
    Samples,
}

/// Rows with known targets, to draw as dots. A classifier's one target is the class.
struct Known {
    source: Source,
    inputs: Vec<f64>,
    /// NaN where a reading is missing.
    targets: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    BadReadings,
    Training,
    New,
}

impl Source {
    /// The name and the colour of its dots.
    fn style(self) -> (&'static str, &'static str) {
        match self {
            Self::BadReadings => ("bad readings, given no weight", chart::colour(3)),
            Self::Training => ("training data", chart::GREY),
            Self::New => ("new data", chart::colour(1)),
        }
    }
}

/// A model with all that there is to draw beside it.
struct Subject<'a, T: Real> {
    file: &'a ModelFile<'a, T>,
    known: Vec<Known>,
    /// The targets to draw.
    targets: Vec<usize>,
}

impl Plot {
    pub fn run(self) -> Result<()> {
        run_on_model(&self.model, &self)
    }

    fn known<T: Real>(&self, file: &ModelFile<'_, T>) -> Result<Vec<Known>> {
        let stored = |source, data: TrainingData<'_>| {
            let reading = |(cell, &own): (usize, &f64)| match file.model().is_log() {
                _ if source == Source::Training && file.is_missing(cell) => f64::NAN,
                true => own.exp(),
                false => own,
            };
            let targets = match file.classifier() {
                Some(classifier) => {
                    data.targets.chunks(classifier.classes()).map(class_of).collect()
                }
                None => data.targets.iter().enumerate().map(reading).collect(),
            };
            Known { source, inputs: data.inputs.into(), targets }
        };
        let bad = Some(file.bad_rows()).filter(|rows| !rows.inputs.is_empty());
        let mut known = Vec::from_iter(bad.map(|rows| stored(Source::BadReadings, rows)));
        known.extend(file.training_data().map(|data| stored(Source::Training, data)));
        if let Some(path) = &self.data {
            let (table, columns) = open_table(file, path, &self.reading, true)?;
            let (inputs, targets) = columns.split_at(file.model().inputs());
            let Samples { inputs, outputs: targets, .. } =
                Dataset::read(table, inputs, targets, true)?.samples;
            known.push(Known { source: Source::New, inputs, targets });
        }
        Ok(known)
    }

    /// The panels, and how many go in a row.
    fn panels<T: Real>(&self, subject: &Subject<'_, T>) -> Result<(Vec<Panel>, usize)> {
        if self.kind == Picture::Observed {
            return Ok((subject.observed()?, 2));
        }
        let slices = self.slicing.slices(subject)?;
        let residuals =
            (self.kind == Picture::Residuals).then(|| subject.residuals()).transpose()?;
        let terms = if self.kind == Picture::Terms { subject.file.model().terms() } else { 1 };
        let mut views = Vec::new();
        for &target in &subject.targets {
            views.extend(
                (0..terms).flat_map(|term| slices.iter().map(move |slice| (target, term, slice))),
            );
        }
        if views.len() > MOST_PANELS {
            note(format_args!(
                "note: drew the first {MOST_PANELS} of {} panels; choose with `--along` or `--target`",
                views.len()
            ));
        }
        let panels =
            views.into_iter().take(MOST_PANELS).map(|(target, term, slice)| match self.kind {
                _ if subject.file.classifier().is_some() => subject.probabilities(slice),
                _ if let Some(residuals) = &residuals => {
                    Ok(subject.residual_panel(residuals, target, slice))
                }
                Picture::Terms => subject.term(target, term, slice),
                Picture::Samples => subject.samples(target, slice, &self.draws),
                _ => subject.fit(target, slice),
            });
        Ok((
            panels.collect::<Result<_>>()?,
            if slices.len() == 4 { 2 } else { slices.len().min(3) },
        ))
    }
}

impl WithModel for Plot {
    fn run_on<T: Real>(&self, file: &ModelFile<'_, T>) -> Result<()> {
        let inputs = [&*self.model, self.data.as_ref().unwrap_or(&self.model)];
        let output = Destination::new(&self.output, &inputs)?;
        let targets = match (&self.target, file.classifier()) {
            (target, Some(_)) => {
                let is_drawable =
                    matches!(self.kind, Picture::Fit | Picture::Observed) && target.is_none();
                ensure!(
                    is_drawable,
                    "a classifier has only `--kind fit` or `observed`, and no `--target`"
                );
                vec![0]
            }
            (Some(name), None) => {
                vec![find_name(&target_names(file), name, "the model", "target")?]
            }
            (None, None) => (0..file.model().targets()).collect(),
        };
        let subject = Subject { file, known: self.known(file)?, targets };
        let (panels, columns) = progress::during("drawing", || self.panels(&subject))?;
        chart::save(&output, &panels, columns)
    }
}
