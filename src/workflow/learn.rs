//! Learning all that there is to learn before the final fit.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::folds::{Folds, is_slow_log};
use super::noise::NoiseStudy;
use super::process::Process;
use super::rows::{Rows, average};
use super::structure::Choice;
use super::terms::Terms;
use super::{Error, Note, Progress, Recipe, Samples, outliers};
use crate::Prediction;

/// On a slow log, a kernel must get below this share of a flat model's squared error over blocks.
const CLEARLY_BETTER: f64 = 0.7;

/// The complete rows that are worth training on, where one target has many more.
const FEWEST_COMPLETE: usize = 8;

/// A process that is ready to fit, and how it was arrived at.
pub struct Learned {
    pub process: Process,
    /// The rows to fit, and those left out for a bad reading.
    pub rows: Rows,
    pub bad_rows: Rows,
    /// The structure's name and why it was chosen, unless it was given.
    pub structure: Option<(String, String)>,
    pub folds: Folds,
    /// The folds' predictions, before any widening.
    pub crossed: Option<Vec<Prediction<f64>>>,
    /// What each target's variances were multiplied by.
    pub widenings: Vec<f64>,
    pub notes: Vec<Note>,
}

struct Learner<'a> {
    recipe: &'a Recipe,
    samples: &'a Samples,
    progress: &'a Progress<'a>,
    is_slow_log: bool,
}

impl Learned {
    pub fn new(recipe: &Recipe, samples: &Samples, progress: &Progress<'_>) -> Result<Self, Error> {
        let (mut rows, mut notes) = (Rows::new(samples, recipe.log_target)?, Vec::new());
        let can_separate = recipe.has_room_for_factors(&rows);
        if rows.lacks_readings() && !can_separate {
            rows = rows.complete();
            notes.push(Note::Incomplete(samples.rows() - rows.len()));
        }
        if recipe.is_careful() {
            let before = rows.len();
            rows = rows.without_copies();
            notes.extend((rows.len() < before).then(|| Note::Copies(before - rows.len())));
            let steady =
                (0..rows.width).filter(|&input| rows.len() > 1 && rows.input(input).spread == 0.0);
            notes.extend(steady.map(|input| Note::Steady(samples.input_names[input].clone())));
        }

        let learner = Learner { recipe, samples, progress, is_slow_log: is_slow_log(&rows) };
        let (mut process, mut structure) = learner.train(&rows)?;
        if rows.lead.is_some() && recipe.is_careful() && rows.complete().len() >= FEWEST_COMPLETE {
            // The fullest target may be much smoother than the others.
            let together = Rows { lead: None, ..rows.clone() };
            let other = learner.train(&together)?;
            if NoiseStudy::density(&other.0, &rows) > NoiseStudy::density(&process, &rows) {
                ((process, structure), rows) = (other, together);
            }
        }
        let mut bad_rows = rows.filter(|_| false);
        if recipe.is_careful() && !recipe.keep_outliers && !rows.are_classes {
            let (is_bad, have_swayed) = learner.find_bad(&process, &rows)?;
            if is_bad.contains(&true) {
                (bad_rows, rows) = (
                    rows.filter(|row| is_bad[row]),
                    rows.filter(|row| !is_bad[row]).without_copies(),
                );
                (process, structure) = if have_swayed {
                    learner.train(&rows)?
                } else {
                    (process.adjusted(recipe, &rows)?, structure)
                };
            }
        }
        if !rows.are_classes {
            progress("learning the noise");
            let inputs: Vec<usize> =
                (0..rows.width).filter(|&input| !samples.is_category(input)).collect();
            // Errors that linger make a loud stretch look like a trend in the noise.
            let inputs = (recipe.is_careful() && !learner.is_slow_log).then_some(&*inputs);
            NoiseStudy { recipe, inputs, can_separate }.run(&mut process, &mut rows)?;
        }

        progress("cross-validating");
        let folds = learner.folds(&rows);
        let crossed = folds.predict(recipe, &process);
        if structure.is_some() {
            process = Terms::new(recipe, samples, &rows.for_training())?.in_own_units(process)?;
        }
        let widenings = vec![1.0; rows.targets];
        let mut learned =
            Self { process, rows, bad_rows, structure, folds, crossed, widenings, notes };
        if recipe.is_careful() && learned.process.learns_noise() && !learned.rows.are_classes {
            learned.widen()?;
        }
        Ok(learned)
    }

    /// Widens the error bars that the folds found too narrow.
    fn widen(&mut self) -> Result<(), Error> {
        let Self { process, folds, crossed: Some(crossed), widenings, .. } = self else {
            return Ok(());
        };
        *widenings =
            (0..folds.rows.targets).map(|target| folds.widening(crossed, target)).collect();
        // Several targets' scales are always written out, so that a saved model can be fitted again.
        if widenings[..] == [1.0] {
            return Ok(());
        }
        if process.scales.is_empty() {
            let rows = &folds.rows;
            process.scales = match rows.targets {
                1 => vec![1.0],
                _ => {
                    process.gp(rows).fit::<f64>(rows.points(), rows.readings())?.scales().collect()
                }
            };
        }
        process.scales.iter_mut().zip(widenings).for_each(|(scale, widening)| *scale *= *widening);
        Ok(())
    }
}

impl Learner<'_> {
    fn folds(&self, rows: &Rows) -> Folds {
        Folds::new(rows, self.is_slow_log, self.recipe.search.map_or(0, |search| search.seed))
    }

    /// Trains the kernel that was given, or chooses one and says why.
    fn train(&self, rows: &Rows) -> Result<(Process, Option<(String, String)>), Error> {
        let (recipe, rows) = (self.recipe, &*rows.for_training());
        let terms = Terms::new(recipe, self.samples, rows)?;
        (self.progress)("training");
        if recipe.kernel.is_some() || !recipe.is_careful() {
            return Ok((
                terms.given(self.samples)?.trained(recipe, rows, |training| training)?,
                None,
            ));
        }
        let choice = Choice::make(&terms, self.progress)?;
        let (mut chosen, mut reason) = (&choice.0[0], choice.reason());
        if let Some(flat) = choice
            .0
            .iter()
            .find(|own| own.is_flat && self.is_slow_log && !chosen.is_flat && !rows.are_classes)
        {
            let folds = self.folds(rows);
            let error = |process| {
                let each = folds.predict(recipe, process)?.into_iter().zip(&folds.rows.readings);
                let squares: Vec<f64> =
                    each.map(|(at, reading)| (reading - at.mean).powi(2)).collect();
                let own =
                    |target| average(squares.iter().copied().skip(target).step_by(rows.targets));
                Some(
                    average(
                        (0..rows.targets).map(|target| own(target).max(f64::MIN_POSITIVE).ln()),
                    )
                    .exp(),
                )
            };
            if error(&chosen.process)
                .zip(error(&flat.process))
                .is_some_and(|(own, flat)| own > CLEARLY_BETTER * flat)
            {
                reason = alloc::format!(
                    "the rows are a slow log, and on other stretches of it {} is not clearly better",
                    chosen.name
                );
                chosen = flat;
            }
        }
        (self.progress)("training");
        let is_done = chosen.process.training.is_some_and(|outcome| outcome.rows == rows.len());
        let process =
            if is_done { chosen.process.clone() } else { chosen.process.refined(recipe, rows)? };
        Ok((process, Some((chosen.name.clone(), reason))))
    }

    /// Which rows have a bad reading, and whether suspects had swayed the process.
    fn find_bad(&self, process: &Process, rows: &Rows) -> Result<(Vec<bool>, bool), Error> {
        let mut any_swayed = false;
        (self.progress)("looking for bad readings");
        let is_bad = outliers::find(process, rows, &mut |process, rows, have_swayed| {
            any_swayed |= have_swayed;
            Ok(if have_swayed {
                self.train(rows)?.0
            } else {
                process.adjusted(self.recipe, rows)?
            })
        })?;
        Ok((is_bad, any_swayed))
    }
}
