//! The search: a rough one from each start on a few hundred points, then a fine one from the best.

use core::fmt::Write;

use super::lbfgs::Lbfgs;
use super::plan::Plan;
use super::priors::{self, Belief};
use super::problem::{Evaluation, Problem};
use super::starts::PLANNED;
use super::{Objective, Trained, Training};
use crate::gp::{Data, Error, Gp};
use crate::kernel::{Inputs, Point};
use crate::num::{Precision, Random, Real, take, total};
use crate::syntax::Kernel;

/// The points that each start is explored on.
const EXPLORING_POINTS: usize = 512;
/// The gain in the objective, and the evaluations, at which a search ends.
const ROUGH: (f64, usize) = (1e-2, 80);
const FINE: (f64, usize) = (1e-4, 300);

#[derive(Clone, Copy)]
enum Stage {
    /// Searching from this start.
    Exploring(usize),
    /// Scoring that search's end on all the points.
    Judging(usize),
    Refining,
    Done,
}

/// Training under way, in memory that you own.
///
/// ```
/// use picogp::train::Training;
/// use picogp::{Gp, Kernel};
///
/// let (x, y) = ([0.0, 1.0, 2.0, 3.0, 4.0, 5.0], [0.1, 0.8, 0.9, 0.2, -0.7, -1.0]);
/// let kernel = Kernel::parse("matern52()")?;
/// let mut memory = [0f32; 2000];
/// let mut trainer = Training::new(Gp::new(&kernel)).start::<f32, _, _, 16>(&mut memory, x, y)?;
/// while trainer.step() {
///     // Anything more urgent goes here.
/// }
/// assert!(trainer.finish()?.kernel.noise() < Some(0.1));
/// # Ok::<(), picogp::Error>(())
/// ```
pub struct Trainer<'a, T, X, Y, const NODES: usize> {
    problem: Problem<'a, T, X, Y>,
    kernel: Kernel<NODES>,
    search: Lbfgs<'a, T>,
    /// The logarithms of the parameters as written, and of the best so far.
    written: &'a [T],
    best: &'a mut [T],
    /// For each parameter its prior, if the objective has priors, and two periods that it may be.
    beliefs: &'a mut [Belief<T>],
    periods: &'a mut [[T; 2]],
    best_found: Result<Evaluation<T>, Error>,
    random: Random,
    stage: Stage,
    starts: usize,
    /// When the last search ends.
    finish_at: (f64, usize),
    settings: Gp<'a>,
    learns_noise: bool,
    evaluations: usize,
    stage_evaluations: usize,
}

impl<'a> Training<'a> {
    /// The numbers of memory that [`start`](Self::start) needs for data of this size.
    pub fn memory_len<const NODES: usize>(
        self,
        rows: usize,
        inputs: usize,
        targets: usize,
    ) -> Result<usize, Error> {
        let (kernel, plan) = self.prepare::<f64, NODES>((rows, inputs, targets))?;
        Ok(memory_len(&kernel, plan))
    }

    /// Begins training in precision `T`, with room for `NODES` nodes in the trained kernel.
    pub fn start<T: Real, X: Inputs, Y: Inputs, const NODES: usize>(
        mut self,
        mut memory: &'a mut [T],
        points: X,
        targets: Y,
    ) -> Result<Trainer<'a, T, X::IntoIter, Y::IntoIter, NODES>, Error> {
        let data = Data::new::<T>(points, targets)?;
        let (kernel, plan) = self.prepare::<T, NODES>((data.rows(), data.inputs, data.outputs))?;
        Error::check_room(memory_len(&kernel, plan), memory.len())?;
        let count = kernel.parameters().count();
        let priors = if self.objective == Objective::Posterior { 3 * count } else { 0 };
        let [written, best, beliefs, periods, search] =
            [count, count, priors, 2 * count, Lbfgs::<T>::memory_len(count)]
                .map(|len| take(&mut memory, len));
        periods.fill(T::from_f64(f64::NAN));
        written
            .iter_mut()
            .zip(kernel.parameters())
            .for_each(|(log, number)| *log = T::from_f64(libm::log(number.value)));

        // A noise that is fixed is in the targets' own units, which leaves one scale for all.
        let learns_noise = kernel.learns_noise();
        self.gp.own_scales |= learns_noise && self.gp.noise.is_none();
        let precision =
            if T::PRECISION == Precision::F32 { Precision::F32 } else { self.precision };
        let mut problem = Problem::new(&self, (kernel.root(), plan), data, memory)?;
        let (epsilon, floor) = if precision == Precision::F32 {
            (f32::EPSILON.into(), 1e-4)
        } else {
            (f64::EPSILON, 1e-10)
        };
        problem.least_noise_ratio =
            T::from_count(problem.data.rows()) * T::from_f64(epsilon / self.rho);
        let variance = problem.target_variance();
        problem.noise_floor = variance * T::from_f64(floor);
        // The penalty must be met by raising the noise. Shrinking the signal below the data's own
        // would give a model that is sure of wrong answers.
        let given_noise = self.gp.noises::<T>(problem.data.rows())?.least;
        let spread = problem
            .priors
            .iter()
            .nth(problem.priors.reference())
            .map_or(T::ZERO, |prior| prior.spread);
        if learns_noise {
            let unexplained = if spread > T::ZERO { variance / spread / spread } else { T::ZERO };
            problem.least_scatter = problem.least_noise_ratio * T::from_f64(4.0) * unexplained;
        } else if given_noise > T::ZERO
            && given_noise < problem.least_noise_ratio * variance * T::from_f64(0.25)
        {
            return Err(Error::IllConditioned(precision));
        }
        if precision == Precision::F32 && !(1e-24..1e24).contains(&variance.to_f64()) {
            return Err(Error::TargetRange(precision));
        }

        let mut trainer = Trainer {
            problem,
            kernel,
            search: Lbfgs::new(count, search),
            written,
            best,
            beliefs: beliefs.as_chunks_mut().0,
            periods: periods.as_chunks_mut().0,
            finish_at: self
                .resumes_for
                .map_or(FINE, |most| (if most < ROUGH.1 { ROUGH.0 } else { FINE.0 }, most)),
            settings: self.gp,
            learns_noise,
            best_found: Err(Error::NotStarted),
            random: Random::new(self.seed.wrapping_add(1)),
            stage: Stage::Done,
            starts: PLANNED.saturating_add(self.restarts),
            evaluations: 0,
            stage_evaluations: 0,
        };
        if self.objective == Objective::Posterior
            && self.resumes_for.is_none()
            && self.most_starts > 1
        {
            trainer.problem.find_periods(&trainer.kernel, trainer.periods);
        }
        trainer.set_bounds(precision)?;
        if self.resumes_for.is_some() {
            trainer.search.trial.copy_from_slice(trainer.written);
            trainer.search.restart();
            trainer.stage = Stage::Refining;
        } else {
            let anything_written = trainer.kernel.spots().any(|spot| spot.is_written);
            let first = usize::from(!anything_written);
            trainer.starts = trainer.starts.min(self.most_starts.saturating_add(first));
            trainer.explore(first);
        }
        Ok(trainer)
    }

    /// Trains to the end, in a `Vec` of the right size.
    #[cfg(feature = "alloc")]
    pub fn run<T: Real, const NODES: usize>(
        self,
        points: impl Inputs,
        targets: impl Inputs,
    ) -> Result<Trained<'a, NODES>, Error> {
        let Data { points, targets, inputs, outputs } = Data::new::<T>(points, targets)?;
        let mut memory =
            crate::gp::zeros(self.memory_len::<NODES>(points.len(), inputs, outputs)?)?;
        let mut trainer = self.start::<T, _, _, NODES>(&mut memory, points, targets)?;
        while trainer.step() {}
        let Trained {
            kernel,
            objective,
            rows,
            evaluations,
            at_precision_limit,
            widening,
            settings,
        } = trainer.finish()?;
        let settings = Gp { own_scales: settings.own_scales, ..self.gp };
        Ok(Trained { kernel, objective, rows, evaluations, at_precision_limit, widening, settings })
    }

    fn prepare<T: Real, const NODES: usize>(
        &self,
        size: (usize, usize, usize),
    ) -> Result<(Kernel<NODES>, Plan), Error> {
        self.gp.check::<f64>(size.1)?;
        let has_noise = self.gp.noise.is_some() || self.gp.kernel.noise::<f32>().is_some();
        let add_noise = self.replaces_noise || !has_noise;
        let kernel = Kernel::spelled_out(self.gp.kernel, size.1, add_noise)?;
        let plan = Plan::new::<T>(self, kernel.root(), size)?;
        Ok((kernel, plan))
    }
}

fn memory_len<const NODES: usize>(kernel: &Kernel<NODES>, plan: Plan) -> usize {
    let count = kernel.parameters().count();
    total(&[7 * count, Lbfgs::<f64>::memory_len(count), plan.memory_len()])
}

impl<'a, T: Real, X, Y, const NODES: usize> Trainer<'a, T, X, Y, NODES>
where
    X: ExactSizeIterator<Item: Point> + Clone,
    Y: ExactSizeIterator<Item: Point> + Clone,
{
    /// Evaluates the objective once, which costs about three fits. Returns false when done.
    pub fn step(&mut self) -> bool {
        let all = self.problem.points();
        match self.stage {
            Stage::Exploring(start) => {
                if !self.search_step(self.exploring_points(), ROUGH) {
                    self.stage = Stage::Judging(start);
                }
            }
            Stage::Judging(start) => {
                if self.search.value.is_some() {
                    self.search.trial.copy_from_slice(self.search.point);
                    self.evaluate(all, false);
                }
                self.explore(start + 1);
            }
            Stage::Refining => {
                if !self.search_step(all, self.finish_at) {
                    self.stage = Stage::Done;
                }
            }
            Stage::Done => {}
        }
        !matches!(self.stage, Stage::Done)
    }

    /// The best kernel so far, which after the last step is the result.
    pub fn finish(mut self) -> Result<Trained<'a, NODES>, Error> {
        let Evaluation { objective, penalty, improbability, rows } = self.best_found?;
        let (mut widening, objective) = (1.0, (objective - improbability).to_f64());
        if self.learns_noise && !self.beliefs.is_empty() {
            widening = priors::widening(rows, self.best.len());
            let variances = self.kernel.spots().map(|spot| spot.is_variance()).zip(&mut *self.best);
            variances
                .filter(|own| own.0)
                .for_each(|(_, log)| *log += T::from_f64(libm::log(widening)));
            let spots = self.kernel.spots().zip(&mut *self.best);
            spots.for_each(|(spot, log)| {
                *log += T::from_f64(priors::trend_allowance(&self.kernel, spot))
            });
        }
        self.kernel.set_parameters(self.best.iter().map(|log| shortened(log.exp().to_f64())));
        Ok(Trained {
            kernel: self.kernel,
            at_precision_limit: penalty > T::ZERO,
            objective,
            rows,
            evaluations: self.evaluations,
            widening,
            settings: self.settings,
        })
    }

    fn exploring_points(&self) -> usize {
        self.problem.points().min(EXPLORING_POINTS)
    }

    fn set_bounds(&mut self, precision: Precision) -> Result<(), Error> {
        let which = (1, self.exploring_points());
        self.problem.start(
            &mut self.kernel,
            (self.written, self.periods),
            which,
            &mut self.random,
            self.best,
        )?;
        let has_cycles = priors::has_cycles(&self.kernel);
        for ((belief, spot), &typical) in
            self.beliefs.iter_mut().zip(self.kernel.spots()).zip(&*self.best)
        {
            *belief = self.problem.belief(spot, typical, has_cycles);
        }
        self.problem.bounds(
            &self.kernel,
            (self.written, self.best),
            precision,
            (self.search.lower, self.search.upper),
        );
        Ok(())
    }

    /// Moves on to the first usable start from `next` on, or after the last to refining.
    fn explore(&mut self, next: usize) {
        let points = self.exploring_points();
        let Self { problem, kernel, random, search, written, periods, .. } = self;
        let usable = |&start: &usize| {
            problem.start(kernel, (written, periods), (start, points), random, search.trial).is_ok()
        };
        self.stage = match (next..self.starts).find(usable) {
            Some(start) => Stage::Exploring(start),
            None if self.best_found.is_ok() => {
                self.search.trial.copy_from_slice(self.best);
                Stage::Refining
            }
            None => Stage::Done,
        };
        self.search.restart();
        self.stage_evaluations = 0;
    }

    /// Returns whether the search goes on.
    fn search_step(&mut self, points: usize, (tolerance, most): (f64, usize)) -> bool {
        let loss = self.evaluate(points, true);
        self.search.trial_gradient.iter_mut().for_each(|slope| *slope = -*slope);
        self.stage_evaluations += 1;
        // One row says nothing about a kernel, which then stays at its start.
        self.search.advance(loss, T::from_f64(tolerance))
            && self.stage_evaluations < most
            && self.problem.data.rows() > 1
    }

    /// The loss at the search's trial, which is kept if it is the best yet on all the points.
    fn evaluate(&mut self, points: usize, with_gradient: bool) -> Option<T> {
        self.kernel.set_parameters(self.search.trial.iter().map(|log| log.exp().to_f64()));
        let gradient = with_gradient.then_some(&mut *self.search.trial_gradient);
        let mut found = self.problem.evaluate(self.kernel.root(), points, gradient);
        let logs = self.search.trial.iter().zip(&mut *self.search.trial_gradient);
        for (belief, (&log, slope)) in self.beliefs.iter().zip(logs) {
            let (own, own_slope) = priors::improbability(belief, log);
            found.iter_mut().for_each(|found| found.improbability += own);
            *slope -= own_slope;
        }
        self.evaluations += 1;
        let loss = |found: Result<Evaluation<T>, Error>| {
            found.ok().map(|found| found.penalty + found.improbability - found.objective)
        };
        match (loss(found), loss(self.best_found)) {
            (None, None) => self.best_found = found,
            (Some(new), best)
                if points == self.problem.points() && best.is_none_or(|best| new < best) =>
            {
                self.best.copy_from_slice(self.search.trial);
                self.best_found = found;
            }
            _ => {}
        }
        loss(found)
    }
}

/// Rounds to seven digits, which print tidily and lose nothing that training found.
pub fn shortened(value: f64) -> f64 {
    let places = 6.0 - libm::floor(libm::log10(value));
    let half_power = libm::exp10(0.5 * places);
    let digits = libm::round(value * half_power * half_power) as u32;
    // Powers of ten are not exact, so only the parser finds the nearest float.
    let mut text = heapless::String::<24>::new();
    let written = write!(text, "{digits}e{}", -places as i32);
    written.ok().and_then(|()| crate::syntax::nearest_f64(&text)).unwrap_or(value)
}
