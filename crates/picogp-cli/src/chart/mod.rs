//! Pictures as SVG: a grid of panels, each with layers of marks on two axes.

mod axis;
mod draw;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
pub use axis::{Axis, Scale};
use clap::Args;

use crate::destination::Destination;

/// Okabe and Ito's colours, which most colour-blind readers can tell apart, and three more.
const COLOURS: [&str; 10] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#8c564b",
    "#999933", "#222222",
];
/// For data, and for lines to compare with.
pub const GREY: &str = "#444444";

pub fn colour(index: usize) -> &'static str {
    COLOURS[index % COLOURS.len()]
}

pub enum Marks {
    Dots(Vec<[f64; 2]>),
    Line(Vec<[f64; 2]>),
    Dashes(Vec<[f64; 2]>),
    /// At each x, a lower and an upper y.
    Band(Vec<[f64; 3]>),
}

struct Layer {
    /// Its entry in the legend, unless that is empty.
    name: String,
    colour: &'static str,
    marks: Marks,
}

pub struct Panel {
    title: String,
    x: Axis,
    y: Axis,
    layers: Vec<Layer>,
}

impl Panel {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, layers: Vec::new() }
    }

    /// Adds marks over the others. They are in the legend if they have a name.
    pub fn add(&mut self, name: impl Into<String>, colour: &'static str, marks: Marks) {
        self.layers.push(Layer { name: name.into(), colour, marks });
    }
}

impl Marks {
    /// Dots at those of some points that are finite.
    pub fn dots(points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self::Dots(
            points.into_iter().filter(|point| point.iter().all(|own| own.is_finite())).collect(),
        )
    }

    /// Its points; for a band, those of its outline.
    fn points(&self) -> Vec<[f64; 2]> {
        match self {
            Self::Dots(points) | Self::Line(points) | Self::Dashes(points) => points.clone(),
            Self::Band(spans) => {
                let upper = spans.iter().rev().map(|&[x, _, high]| [x, high]);
                spans.iter().map(|&[x, low, _]| [x, low]).chain(upper).collect()
            }
        }
    }
}

/// Both ends, and the values that part them into equal steps.
pub fn evenly([from, to]: [f64; 2], steps: usize) -> impl Iterator<Item = f64> {
    (0..=steps).map(move |step| from + (to - from) * (step as f64 / steps as f64))
}

/// The least and the greatest.
pub fn ends(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let widen = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
    values.into_iter().fold([f64::MAX, f64::MIN], widen)
}

/// The option of a command that can draw its results as well as print them.
#[derive(Args)]
pub struct Plotting {
    /// Also draw the results
    #[arg(long, value_name = "FILE.svg", value_parser = svg_path)]
    plot: Option<PathBuf>,
}

impl Plotting {
    /// Where to save the picture, if one is wanted, which is none of the files being read.
    pub fn destination(&self, inputs: &[&Path]) -> Result<Option<Destination>> {
        let Some(path) = &self.plot else { return Ok(None) };
        let destination = Destination::new(path, inputs)?;
        ensure!(
            !destination.is_standard_output(),
            "the results go to standard output, so `--plot` needs a file"
        );
        Ok(Some(destination))
    }
}

/// Draws panels, so many to a row.
pub fn save(destination: &Destination, panels: &[Panel], columns: usize) -> Result<()> {
    destination.write(format!("{}\n", draw::figure(panels, columns)).as_bytes())
}

/// Accepts the name of a picture, unless it promises another format.
pub fn svg_path(name: &str) -> Result<PathBuf, &'static str> {
    let path = Path::new(name);
    let is_svg = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("svg"));
    if is_svg { Ok(path.into()) } else { Err("pictures are SVG, so end the name with .svg") }
}
