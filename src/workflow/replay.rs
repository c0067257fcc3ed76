//! Running a device's learner over a log.

use alloc::vec;
use alloc::vec::Vec;
use core::num::NonZeroUsize;

use serde::Serialize;

use super::Samples;
use crate::online::{Basis, Effect, Gate, Learner, Method, Update, Window};
use crate::{Error, Model, Prediction, Real};

/// How to replay a log: each row is predicted, and then perhaps learned.
#[derive(Clone, Copy, Debug)]
pub struct Replay {
    /// The learner's method.
    pub learning: Learning,
    /// The learner's gate.
    pub gate: Gate,
    /// Rows 0, `every`, 2·`every` and so on are offered to the learner.
    pub every: NonZeroUsize,
}

/// A learner's [`Method`], chosen at run time.
#[derive(Clone, Copy, Debug)]
pub enum Learning {
    /// An exact window.
    Window(Window),
    /// A fixed basis.
    Basis(Basis),
}

/// What a learner in precision `T` made of a log.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replayed<T> {
    /// Row after row, each made before its row was learned.
    pub predictions: Vec<Prediction<T>>,
    /// Each row that the learner refused, and why.
    pub refusals: Vec<(usize, Error)>,
    /// What came of the rows that it was offered.
    pub report: ReplayReport,
}

/// What came of the rows that a learner was offered.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ReplayReport {
    /// The rows that it learned from.
    pub learned: usize,
    /// The rows that it refused.
    pub rejected: usize,
    /// Those of them that the gate took for glitches.
    pub implausible: usize,
    /// The rows that got through because the gate had run out of patience.
    pub lasting_changes: usize,
    /// How often it [restarted](Effect::Restarted).
    pub restarts: usize,
    /// The points that it ended with.
    pub points_kept: usize,
}

impl Replay {
    /// Starts a learner from the model, and runs it over the log. `progress` is told of each row.
    pub fn run<T: Real, S: Real>(
        &self,
        model: &Model<S, &[S]>,
        log: &Samples,
        progress: &dyn Fn(usize),
    ) -> Result<Replayed<T>, Error> {
        match self.learning {
            Learning::Window(window) => self.feed(
                window.start(model, vec![T::ZERO; window.memory_len(model)])?,
                log,
                progress,
            ),
            Learning::Basis(basis) => self.feed(
                basis.start(model, vec![T::ZERO; basis.memory_len(model)])?,
                log,
                progress,
            ),
        }
    }

    fn feed<T: Real>(
        &self,
        mut learner: Learner<T, Vec<T>, impl Method>,
        log: &Samples,
        progress: &dyn Fn(usize),
    ) -> Result<Replayed<T>, Error> {
        learner.set_gate(self.gate);
        let mut predictions = vec![Prediction::default(); log.outputs.len()];
        let mut scratch = vec![T::ZERO; learner.scratch_len()];
        let (mut refusals, mut report) = (Vec::new(), ReplayReport::default());
        let rows = log.points().zip(log.targets()).zip(predictions.chunks_mut(learner.targets()));
        for (row, ((point, targets), out)) in rows.enumerate() {
            progress(row);
            learner.predict_in(&mut scratch, point, out).map_err(|error| error.at(|_| row))?;
            match (row % self.every == 0).then(|| learner.learn(point, targets)) {
                Some(Ok(Update { effect, is_lasting_change, .. })) => {
                    let has_restarted = effect == Effect::Restarted;
                    *(if has_restarted { &mut report.restarts } else { &mut report.learned }) += 1;
                    report.lasting_changes += usize::from(is_lasting_change);
                }
                Some(Err(error)) => {
                    report.implausible += usize::from(matches!(error, Error::Implausible { .. }));
                    refusals.push((row, error));
                }
                None => {}
            }
        }
        (report.rejected, report.points_kept) = (refusals.len(), learner.points());
        Ok(Replayed { predictions, refusals, report })
    }
}
