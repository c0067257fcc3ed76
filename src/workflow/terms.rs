//! The terms that kernels are put together from, as text that suits some rows.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::error::require;
use super::process::Process;
use super::rows::{Rows, average};
use super::{Error, Recipe, Samples};
use crate::gp::PointList;
use crate::train::{Baseline, baselines, shortened};
use crate::{Gp, Mean};

/// The prior variance of a trend's numbers, over the variance of the readings about it. This is
/// wide enough to leave the data their say, and small enough beside the noise for `f32`.
pub const TREND_DOUBT: f64 = 4.0;

pub struct Terms<'a> {
    pub recipe: &'a Recipe,
    pub rows: &'a Rows,
    /// The inputs that vary: those that are quantities, and those that are categories.
    pub quantities: Vec<usize>,
    pub categories: Vec<usize>,
    /// The first target that varies, which the kernel is in the units of.
    pub readings: Vec<f64>,
    /// Their variance; and that about their plane, each from the others, if they determine one.
    pub variance: f64,
    pub off_plane: Option<f64>,
}

impl<'a> Terms<'a> {
    /// The `rows` have no missing readings.
    pub fn new(recipe: &'a Recipe, samples: &Samples, rows: &'a Rows) -> Result<Self, Error> {
        let varying = (0..rows.width).filter(|&input| rows.input(input).spread > 0.0);
        let (categories, quantities): (Vec<_>, Vec<_>) =
            varying.partition(|&input| samples.is_category(input));
        let moments = |target| rows.readings().moments::<f64>(target);
        let reference = (0..rows.targets).find(|&target| moments(target).spread > 0.0).unwrap_or(0);
        let (moments, readings) = (moments(reference), rows.target(reference).readings);
        // Readings that are all equal borrow a variance from their size.
        let spread =
            [moments.spread, 0.01 * moments.largest, 0.1].into_iter().find(|&own| own > 0.0);
        let (variance, mut off_plane) = (spread.unwrap_or_default().powi(2), None);
        if !quantities.is_empty() && !rows.are_classes {
            let columns: Vec<f64> = rows
                .points()
                .flat_map(|point| quantities.iter().map(|&input| point[input]))
                .collect();
            let Baseline { linear_rmse, .. } =
                baselines(columns.chunks_exact(quantities.len()), &readings)?[0];
            off_plane = linear_rmse.map(|rmse| (rmse * rmse).max(f64::EPSILON * variance));
        }
        Ok(Self { recipe, rows, quantities, categories, readings, variance, off_plane })
    }

    /// A kernel's call with these `arguments`, that sees these inputs.
    pub fn call(&self, name: &str, arguments: &str, inputs: &[usize]) -> String {
        let dims = (inputs.len() < self.rows.width).then(|| format!("dims={inputs:?}"));
        let all: Vec<&str> = [arguments, dims.as_deref().unwrap_or("")]
            .into_iter()
            .filter(|own| !own.is_empty())
            .collect();
        format!("{name}({})", all.join(", "))
    }

    /// A smooth function of the quantities, with this text for its length scales.
    pub fn smooth(&self, lengths: &str) -> String {
        self.call("matern52", &format!("l={lengths}"), &self.quantities)
    }

    /// The doubt about the readings' level, given this prior mean.
    pub fn level(&self, mean: Mean) -> String {
        let square =
            |about: f64| average(self.readings.iter().map(|reading| (reading - about).powi(2)));
        let variance = match mean {
            Mean::Zero => square(0.0).max(self.variance),
            Mean::Constant(value) => square(value).max(self.variance),
            _ => self.variance,
        };
        format!("fixed({:e})", shortened(TREND_DOUBT * variance))
    }

    /// The doubt about the level and the slopes of a plane.
    pub fn plane(&self) -> String {
        let variance = shortened(TREND_DOUBT * self.off_plane.unwrap_or(self.variance));
        format!(
            "fixed({variance:e}) * {}",
            self.call("linear", "b=fixed(1), standardize=true", &self.quantities)
        )
    }

    /// The sum of some terms, and of an offset for each value of each category.
    pub fn with_offsets(&self, terms: &[&str], mean: Mean) -> Result<Process, Error> {
        let offsets: Vec<String> =
            self.categories.iter().map(|&input| self.call("category", "", &[input])).collect();
        self.sum(terms.iter().copied().chain(offsets.iter().map(String::as_str)), mean)
    }

    /// The sum of some terms, and of any noise that the recipe gives.
    fn sum<'t>(&self, terms: impl Iterator<Item = &'t str>, mean: Mean) -> Result<Process, Error> {
        let noise = self.recipe.noise.map(|noise| format!("white(v=fixed({noise:e}))"));
        let terms: Vec<String> = terms.map(String::from).chain(noise).collect();
        let kernel = terms.join(" + ").parse().map_err(crate::Error::Kernel)?;
        Ok(Process::new(self.recipe, Box::new(kernel), mean))
    }

    /// The process when there is no structure to choose: the user's kernel, or a length scale for each input.
    pub fn given(&self, samples: &Samples) -> Result<Process, Error> {
        let (recipe, width) = (self.recipe, self.rows.width);
        let mean = match recipe.mean {
            _ if self.rows.are_classes && !recipe.is_careful() => Mean::Zero,
            mean => mean.unwrap_or(Mean::Average),
        };
        let Some(kernel) = &recipe.kernel else {
            let numbers: Vec<usize> =
                (0..width).filter(|&input| !samples.is_category(input)).collect();
            let term = if numbers.is_empty() {
                self.level(mean)
            } else {
                self.call("matern52", "l=ard", &numbers)
            };
            return self.with_offsets(&[&term], mean);
        };
        // An error must point into the user's own text.
        Gp::new(kernel).check::<f64>(width)?;
        for input in (0..width).filter(|&input| samples.is_category(input)) {
            let name = &samples.input_names[input];
            require(
                !kernel.root().measures(input, width),
                format!(
                    "{name:?} holds text, which only `category(dims=[{input}])` may see; give the other kernels \
                     their `dims`, leave the kernel out, or `--ignore` the column"
                ),
            )?;
        }
        let doubts_plane =
            recipe.is_careful() && mean == Mean::Linear && !self.quantities.is_empty();
        if !doubts_plane && recipe.noise.is_none() {
            return Ok(Process::new(recipe, kernel.clone(), mean));
        }
        let terms = [Some(kernel.to_string()), doubts_plane.then(|| self.plane())];
        self.sum(terms.iter().flatten().map(String::as_str), mean)
    }

    /// The same process on inputs in their own units, if one length scale spans them standardized.
    pub fn in_own_units(&self, process: Process) -> Result<Process, Error> {
        const START: &str = "matern52(l=";
        let text = process.kernel.to_string();
        let Some(((before, rest), true)) =
            text.split_once(START).zip(Some(process.standardize && !self.recipe.standardize))
        else {
            return Ok(process);
        };
        let (length, after) = rest.split_at(rest.find([',', ')']).unwrap_or(0));
        let length: f64 = length.parse().unwrap_or(f64::NAN);
        let lengths: Vec<f64> = self
            .quantities
            .iter()
            .map(|&input| shortened(length * self.rows.input(input).spread))
            .collect();
        let kernel =
            format!("{before}{START}{lengths:?}{after}").parse().map_err(crate::Error::Kernel)?;
        Ok(Process { kernel: Box::new(kernel), standardize: false, ..process })
    }
}
