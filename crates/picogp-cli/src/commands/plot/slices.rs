//! Lines through the inputs' space, along which a model can be drawn as a curve.

use std::slice::ChunksExact;

use anyhow::{Context, Result, ensure};
use clap::Args;
use picogp::Real;

use super::Subject;
use crate::chart::{Axis, evenly};
use crate::model_file::{input_kinds, input_names};
use crate::output::{quoted, rounded};
use crate::table::{Kind, find_name, find_names};

/// The points on a curve that has the page's width to itself, and on one that shares it.
const STEPS: [usize; 2] = [1000, 250];

#[derive(Args)]
#[command(next_help_heading = "Slices")]
pub struct Slicing {
    /// The inputs to draw along, a panel for each [default: all]
    #[arg(long, value_name = "NAMES")]
    along: Vec<String>,
    /// Where to hold an input while another varies [default: at its median]
    #[arg(long, value_name = "NAME=VALUE")]
    at: Vec<String>,
    /// Where the curve starts, as a number or an ISO date [default: with the data]
    #[arg(long, value_name = "X", allow_hyphen_values = true)]
    from: Option<String>,
    /// Where it ends; past the data, that is a forecast
    #[arg(long, value_name = "X", allow_hyphen_values = true)]
    to: Option<String>,
}

pub struct Slice {
    /// The input that varies.
    pub along: usize,
    pub axis: Axis,
    /// Where the other inputs are held, in words.
    pub title: String,
    held: Vec<f64>,
    /// The points on the curve, one after another.
    grid: Vec<f64>,
}

impl Slice {
    pub fn points(&self) -> ChunksExact<'_, f64> {
        self.grid.chunks_exact(self.held.len())
    }

    pub fn xs(&self) -> impl Iterator<Item = f64> {
        self.points().map(|point| point[self.along])
    }

    /// The points of the slice at which its input has these values.
    pub fn at(&self, xs: impl Iterator<Item = f64>) -> Vec<f64> {
        let point = |x| {
            (0..)
                .zip(&self.held)
                .map(move |(input, &held)| if input == self.along { x } else { held })
        };
        xs.flat_map(point).collect()
    }
}

impl Slicing {
    pub(super) fn slices<T: Real>(&self, subject: &Subject<'_, T>) -> Result<Vec<Slice>> {
        let (names, kinds) = (input_names(subject.file), input_kinds(subject.file));
        let input = |name: &str| find_name(&names, name, "the model", "input");
        let value = |input: usize, text: &str| {
            kinds[input].parse(text).with_context(|| {
                format!("{} is no value for {}", quoted(text), quoted(&names[input]))
            })
        };
        let sorted = |input: usize| {
            let rows = subject.known.iter().flat_map(|known| known.inputs.chunks(names.len()));
            let mut values: Vec<f64> = rows.map(|row| row[input]).collect();
            values.sort_unstable_by(f64::total_cmp);
            values
        };
        let no_data =
            "the model file holds no data; give DATA.csv, or else `--from`, `--to` and `--at`";

        let mut along = find_names(&names, &self.along, "the model", "input")?;
        if along.is_empty() {
            // A category has no curve along it, and is held at one value instead.
            along.extend(
                (0..names.len())
                    .filter(|&own| !matches!(kinds[own], Kind::Label(_)) || names.len() == 1),
            );
        }
        ensure!(
            along.len() == 1 || self.from.is_none() && self.to.is_none(),
            "`--from` and `--to` are for one input; choose it with `--along`"
        );
        let median =
            |input| Some(sorted(input)).and_then(|values| values.get(values.len() / 2).copied());
        let mut held: Vec<Option<f64>> = (0..names.len()).map(median).collect();
        for setting in &self.at {
            let (name, text) = setting.rsplit_once('=').context("`--at` takes NAME=VALUE")?;
            held[input(name)?] = Some(value(input(name)?, text)?);
        }

        let slice = |own: usize| {
            let values = sorted(own);
            let end = |text: &Option<String>, data: Option<&f64>| match text {
                Some(text) => value(own, text),
                None => data.copied().context(no_data),
            };
            let (mut from, mut to) =
                (end(&self.from, values.first())?, end(&self.to, values.last())?);
            let margin = if from == to { (0.1 * from.abs()).max(1.0) } else { 0.02 * (to - from) };
            from -= if self.from.is_none() { margin } else { 0.0 };
            to += if self.to.is_none() { margin } else { 0.0 };
            ensure!(
                from < to && (to - from).is_finite(),
                "`--from` must be below `--to`, which default to the data's ends"
            );

            let held = (0..names.len()).map(|i| if i == own { Some(0.0) } else { held[i] });
            let held: Vec<f64> = held.collect::<Option<_>>().context(no_data)?;
            let shown = |i: usize| kinds[i].text(held[i]).unwrap_or_else(|| rounded(held[i]));
            let others: Vec<_> = (0..names.len())
                .filter(|&i| i != own)
                .map(|i| format!("{} = {}", names[i], shown(i)))
                .collect();
            let title = match others.len() {
                0 => String::new(),
                3.. if self.at.is_empty() => "the other inputs at their medians".into(),
                _ => format!("at {}", others.join(", ")),
            };
            let axis = Axis::of_input(&names[own], &kinds[own]).between([from, to]);
            let mut slice = Slice { along: own, axis, title, held, grid: Vec::new() };
            let steps = STEPS[usize::from(along.len() > 1)];
            slice.grid = slice.at(evenly([from, to], steps));
            Ok(slice)
        };
        along.iter().copied().map(slice).collect()
    }
}
