//! Noise that is not the same everywhere: it varies from place to place, or from target to target.

use alloc::vec;
use alloc::vec::Vec;

use super::Recipe;
use super::process::Process;
use super::rows::{Rows, average, resolution};
use super::spread::{GAIN, Spread};
use crate::train::student_widening;
use crate::{Error, Precision, Prediction};

/// The rows that the noise is learned from.
const MOST_ROWS: usize = 2048;
/// How often the spread and the fit are each found from the other.
const ROUNDS: usize = 3;
/// Weighing the rows anew must not raise the squared errors by more than this factor, unless it gains
/// this much log density for each row. Squared errors then say little, since a few loud rows decide them.
const MOST_HARM: f64 = 1.1;
const DECISIVE: f64 = 0.5;

/// The log likelihood that a target gives up for e times as much noise, and small steps in its logarithm.
const CAUTION: f64 = 1.0;
const NEAR: [f64; 4] = [-1.4, -0.7, 0.7, 1.4];

/// Learns the noise of a process that has been trained as if it were even.
pub struct NoiseStudy<'a> {
    pub recipe: &'a Recipe,
    /// The inputs that it may vary along, unless it may not vary at all.
    pub inputs: Option<&'a [usize]>,
    /// Whether there is room for a factor for each target.
    pub can_separate: bool,
}

/// One target's process and noise, judged by predicting each reading from the others.
#[derive(Clone)]
struct Trial {
    process: Process,
    spread: Spread,
    rows: Rows,
    left_out: Vec<Prediction<f64>>,
    /// The multiple of all the variances that suits best, and the log density with it.
    scale: f64,
    density: f64,
}

impl Trial {
    fn new(process: Process, spread: Spread, rows: Rows) -> Result<Self, Error> {
        let left_out = process.left_out(&rows)?;
        let scale =
            average(left_out.iter().zip(&rows.readings).map(|(at, &own)| at.surprise(own).powi(2)));
        let density =
            -0.5 * left_out.iter().map(|at| (scale * at.variance_obs()).ln()).sum::<f64>();
        Ok(Self { process, spread, rows, left_out, scale, density })
    }

    fn means(&self) -> Vec<f64> {
        self.left_out.iter().map(|at| at.mean).collect()
    }

    fn squared_error(&self) -> f64 {
        self.left_out.iter().zip(&self.rows.readings).map(|(at, own)| (own - at.mean).powi(2)).sum()
    }

    /// Its rows, with the noise of another spread.
    fn weighed(&self, spread: &Spread) -> Rows {
        let mut rows = self.rows.clone();
        rows.multiples = spread.at(&rows, &self.means());
        rows
    }

    /// With the likeliest level of noise whose least multiple has a logarithm of `floor` or more.
    /// Few rows can often be explained with any little noise, so of nearly equal levels the highest is taken.
    fn levelled(self, floor: f64, steps: impl Iterator<Item = f64>) -> Self {
        let spreads =
            steps.map(|step| self.spread.raised(step)).filter(|spread| spread.least() >= floor);
        let trials = spreads.filter_map(|spread| {
            Self::new(self.process.clone(), spread.clone(), self.weighed(&spread)).ok()
        });
        let merits = trials.map(|trial| (trial.merit(), trial));
        let best = merits.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > self.merit());
        best.map_or(self, |best| best.1)
    }

    /// The log likelihood, which tells noise from signal in fewer rows than the density does, and a bonus for more noise.
    fn merit(&self) -> f64 {
        let scaled = Process { scales: vec![self.scale], ..self.process.clone() };
        let model = scaled.gp(&self.rows).fit::<f64>(self.rows.points(), self.rows.readings());
        model
            .ok()
            .and_then(|model| model.log_likelihood())
            .map_or(f64::MIN, |own| own + CAUTION * self.spread.least())
    }

    /// Searches every level, and then those near the best.
    fn best_level(self, floor: f64) -> Self {
        self.levelled(floor, (-6..=10).map(|step| 2.0 * f64::from(step)))
            .levelled(floor, NEAR.into_iter())
    }

    /// The multiple of the noise at each of some rows, and the function's mean there.
    fn at(&self, rows: &Rows) -> Result<(Vec<f64>, Vec<f64>), Error> {
        let model =
            self.process.gp(&self.rows).fit::<f64>(self.rows.points(), self.rows.readings())?;
        let means = model.means(rows.points())?;
        Ok((self.spread.at(rows, &means), means))
    }
}

impl NoiseStudy<'_> {
    /// Writes what it finds into the process and the rows.
    pub fn run(&self, process: &mut Process, rows: &mut Rows) -> Result<(), Error> {
        let is_learned = self.recipe.is_careful() && process.learns_noise();
        if rows.targets > 1 {
            let may_differ = is_learned && self.can_separate;
            return if may_differ || rows.lacks_readings() {
                self.separate(process, rows, may_differ)
            } else {
                Ok(())
            };
        }
        if let (Some(inputs), false) = (self.inputs, rows.known_noises.is_empty()) {
            let sample = rows.sample(MOST_ROWS);
            let means: Vec<f64> = process.left_out(&sample)?.iter().map(|at| at.mean).collect();
            if let Some(spread) = Spread::find(&sample, inputs, &means, &sample.known_noises) {
                // A model keeps the average of known noises, which the multiples must then average to.
                process.profiles = spread.raised(-average(spread.at(&sample, &means)).ln()).0;
            }
        } else if is_learned && self.inputs.is_some() {
            let even =
                Trial::new(process.clone(), Spread::even(rows.width), rows.sample(MOST_ROWS))?;
            let retrained = |last: &Trial, spread: Spread| {
                let rows = last.weighed(&spread);
                Trial::new(last.process.adjusted(self.recipe, &rows)?, spread, rows)
            };
            // Training sets the scale here, so a trial that wants a larger one has readings that it cannot explain.
            if let Some(varied) = self.varied(&even, retrained).filter(|varied| varied.scale < 2.0)
            {
                if varied.rows.len() == rows.len() {
                    (*process, *rows) = (varied.process, varied.rows);
                } else {
                    rows.multiples = varied.at(rows)?.0;
                    // The limit of a precision depends on the number of rows.
                    *process = varied.process.adjusted(self.recipe, rows)?;
                }
                process.profiles = varied.spread.0;
            }
        }
        Ok(())
    }

    /// How well a process predicts several targets, once each has its own level of noise.
    pub fn density(process: &Process, rows: &Rows) -> f64 {
        let own = |target| {
            Trial::new(
                process.clone(),
                Spread::even(rows.width),
                rows.target(target).sample(MOST_ROWS / 4),
            )
        };
        (0..rows.targets)
            .map(|target| own(target).map_or(f64::NAN, |own| own.best_level(f64::MIN).density))
            .sum()
    }

    /// A trial whose noise varies, if that is clearly better than the `even` one.
    fn varied(
        &self,
        even: &Trial,
        refit: impl Fn(&Trial, Spread) -> Result<Trial, Error>,
    ) -> Option<Trial> {
        // Equal readings on a plateau hide their rounding, and are no sign of less noise there.
        let rounding = resolution(&even.rows.readings).powi(2) / 12.0;
        let mut best: Option<Trial> = None;
        for _ in 0..ROUNDS {
            let last = best.as_ref().unwrap_or(even);
            let multiples = last.spread.at(&last.rows, &last.means());
            let each = last.left_out.iter().zip(&last.rows.readings).zip(multiples);
            let squares: Vec<f64> = each
                .map(|((at, &own), multiple)| {
                    (own - at.mean).powi(2).max(rounding) / at.variance_obs() * multiple
                })
                .collect();
            let spread = Spread::find(&last.rows, self.inputs?, &last.means(), &squares);
            let next = spread.and_then(|spread| refit(last, spread).ok());
            let is_harmless = |next: &Trial| {
                next.squared_error() < MOST_HARM * even.squared_error()
                    || next.density > even.density + DECISIVE * even.rows.len() as f64
            };
            let is_better = |next: &Trial| next.density > last.density && is_harmless(next);
            let Some(next) = next.filter(is_better) else { break };
            best = Some(next);
        }
        best.filter(|best| best.density > even.density + GAIN)
    }

    /// Gives each target its own factor, if readings are missing or their noise `may_differ` and does.
    fn separate(
        &self,
        process: &mut Process,
        rows: &mut Rows,
        may_differ: bool,
    ) -> Result<(), Error> {
        // Training left as little noise as `f32` can hold.
        let floor = if self.recipe.precision == Precision::F32 { 0.0 } else { f64::MIN };
        let (mut trials, mut differs) = (Vec::new(), false);
        for target in 0..rows.targets {
            let mut trial = Trial::new(
                process.clone(),
                Spread::even(rows.width),
                rows.target(target).sample(MOST_ROWS / 2),
            )?;
            if may_differ && trial.scale > 0.0 {
                let (shared, even) = (trial.density, trial.best_level(floor));
                let levelled = |last: &Trial, spread: Spread| {
                    let spread = spread.raised(even.spread.least().max(floor - spread.least()));
                    Ok(Trial::new(last.process.clone(), spread.clone(), last.weighed(&spread))?
                        .levelled(floor, NEAR.into_iter()))
                };
                trial = self.varied(&even, levelled).unwrap_or_else(|| even.clone());
                differs |= trial.density > shared + GAIN;
            }
            trials.push(trial);
        }
        if !differs && !rows.lacks_readings() {
            return Ok(());
        }
        let mut multiples = vec![f64::INFINITY; rows.readings.len()];
        for (target, trial) in trials.iter().enumerate() {
            let (own, means) = trial.at(rows)?;
            for row in 0..rows.len() {
                // A missing reading has no weight. Its stand-in keeps the target's statistics sensible.
                match (rows.has(row, target), row * rows.targets + target) {
                    (true, cell) => multiples[cell] = own[row],
                    (false, cell) => rows.readings[cell] = means[row],
                }
            }
        }
        rows.multiples = multiples;
        let widening = process.training.map_or(1.0, |outcome| outcome.widening);
        process.scales = trials
            .iter()
            .map(|trial| {
                if process.own_scales {
                    widening.max(student_widening(trial.rows.len() as f64 - 2.0)) * trial.scale
                } else {
                    1.0
                }
            })
            .collect();
        process.profiles = trials.into_iter().flat_map(|trial| trial.spread.0).collect();
        Ok(())
    }
}
