//! Choosing a kernel: the simplest of a few structures that holds.
//!
//! Each is trained, and scored by its log evidence less a charge for every number that it adds.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::process::Process;
use super::rows::{Rows, resolution};
use super::scores::log_losses;
use super::terms::{TREND_DOUBT, Terms};
use super::{Error, Progress};
use crate::Mean;
use crate::gp::PointList;
use crate::train::{Cycles, spacing};

/// The points that structures are compared on.
const COMPARED: usize = 512;
/// What a structure pays in log evidence for a kernel, and for each further length scale. On top of
/// a plane a kernel has only the noise to feed on, so it pays more.
const KERNEL: f64 = 0.75;
const KERNEL_ON_A_PLANE: f64 = 4.0;
const LENGTH: f64 = 0.7;
/// Classes are scored on rows that have seen the hyperparameters, so their charges are this many times as high.
const FOR_CLASSES: f64 = 2.0;
/// Cycles are sought along at most so many inputs, in at most so many rows.
const MOST_INPUTS_WITH_CYCLES: usize = 4;
const MOST_ROWS_FOR_CYCLES: usize = 4096;
const MOST_CYCLES: usize = 3;
const FEWEST_ROWS_FOR_CYCLES: usize = 36;
/// The starts for a structure that only varies another.
const FEW_STARTS: usize = 3;

#[derive(Clone)]
pub struct Candidate {
    pub name: String,
    pub process: Process,
    /// Whether it is no more than a constant or a plane.
    pub is_flat: bool,
    score: f64,
    /// For classes: each row's log loss, and what was taken from the score for the luck in those.
    losses: Vec<f64>,
    luck: f64,
}

/// The structures that were tried, with the chosen one first.
#[derive(Clone)]
pub struct Choice(pub Vec<Candidate>);

impl Choice {
    pub fn make(terms: &Terms<'_>, progress: &Progress<'_>) -> Result<Self, Error> {
        let all = terms.recipe.search.map_or(0, |search| search.points);
        let choice = Contest::run(terms, all.min(COMPARED), progress)?;
        // Fine detail looks like noise in a sample.
        let may_have_missed =
            choice.0[0].is_flat && terms.rows.distinct_points().min(all) > COMPARED;
        if may_have_missed { Contest::run(terms, all, progress) } else { Ok(choice) }
    }

    /// Why the first was chosen, in words.
    pub fn reason(&self) -> String {
        let lead =
            |other: &Candidate| format!("{} by {:.1}", other.name, self.0[0].score - other.score);
        let leads: Vec<String> = self.0[1..].iter().take(3).map(lead).collect();
        if leads.is_empty() {
            return "the rows leave nothing for another to explain".into();
        }
        format!(
            "in log evidence, with a charge for each number learned, it leads {}",
            leads.join("; ")
        )
    }
}

/// What cycles may be added to.
#[derive(Clone)]
struct Trend {
    name: &'static str,
    text: String,
    mean: Mean,
    unfair: f64,
    charge: f64,
}

struct Contest<'a> {
    terms: &'a Terms<'a>,
    /// The most points that each is trained on, and their share of all.
    points: usize,
    share: f64,
    entries: Vec<Candidate>,
    failure: Option<Error>,
}

impl<'a> Contest<'a> {
    fn run(terms: &'a Terms<'a>, points: usize, progress: &Progress<'_>) -> Result<Choice, Error> {
        let share = (points as f64 / terms.rows.distinct_points() as f64).min(1.0);
        let mut contest = Self { terms, points, share, entries: Vec::new(), failure: None };
        progress("trying a constant and a plane");
        contest.try_flat();
        if contest.leaves_more_than_rounding() {
            progress("trying length scales");
            contest.try_smooth();
        }
        let suits_cycles = terms.quantities.len() <= MOST_INPUTS_WITH_CYCLES
            && terms.rows.len() >= FEWEST_ROWS_FOR_CYCLES;
        if suits_cycles && !terms.rows.are_classes && contest.leaves_more_than_rounding() {
            progress("looking for cycles");
            contest.try_cycles();
        }
        let Self { mut entries, failure, .. } = contest;
        // A flat model must win, and not merely be all that could be trained.
        if let Some(error) = failure.filter(|_| entries.iter().all(|entry| entry.is_flat)) {
            return Err(error);
        }
        entries.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(Choice(entries))
    }

    /// Whether there is anything left for a kernel to explain. At even steps, rounding leaves a
    /// pattern that could be learned, and that says nothing about the places between them.
    fn leaves_more_than_rounding(&self) -> bool {
        let Terms { rows, quantities, readings, .. } = self.terms;
        let learned = self
            .leader()
            .map(|leader| &leader.process)
            .filter(|own| own.learns_noise() && rows.targets == 1);
        // Rounding to a step has a variance of a twelfth of its square. Two levels are a signal.
        let step = resolution(readings);
        let is_fine = step * step < self.terms.variance / 4.0;
        let is_rounding = |noise| is_fine && noise < step * step / 6.0;
        !quantities.is_empty()
            && !learned.and_then(|own| own.kernel.noise()).is_some_and(is_rounding)
    }

    /// The prior mean under a kernel, unless the user asked for a plane.
    fn level(&self) -> Option<Mean> {
        let is_plane =
            self.terms.recipe.mean == Some(Mean::Linear) && !self.terms.quantities.is_empty();
        (!is_plane).then(|| {
            self.terms.recipe.mean.filter(|&mean| mean != Mean::Linear).unwrap_or(Mean::Average)
        })
    }

    /// The prior mean under a plane if one may be tried, and the evidence that it got unfairly by
    /// being fitted before the kernel.
    fn plane(&self) -> Option<(Mean, f64)> {
        let Terms { recipe, rows, quantities, variance, off_plane, .. } = self.terms;
        if quantities.is_empty()
            || rows.are_classes
            || recipe.mean.is_some_and(|mean| mean != Mean::Linear)
        {
            return None;
        }
        let Some(off_plane) = off_plane else { return Some((Mean::Average, 0.0)) };
        let (slopes, targets) = (quantities.len() as f64, rows.targets as f64);
        let narrowing = (variance / slopes / (TREND_DOUBT * off_plane)).max(1.0);
        Some((Mean::Linear, 0.5 * slopes * targets * (narrowing.ln() + 1.0)))
    }

    fn try_flat(&mut self) {
        let terms = self.terms;
        // These pay in full for doubting their level, and the others about half as much.
        let rows = terms.rows.len() as f64 * self.share;
        let refund = 0.25 * terms.rows.targets as f64 * (1.0 + TREND_DOUBT * rows).ln();
        let refund = if terms.rows.are_classes { 0.0 } else { refund };
        if let Some(mean) = self.level() {
            self.enter(
                "a constant",
                terms.with_offsets(&[&terms.level(mean)], mean),
                -refund,
                0.0,
                1,
            );
        }
        if let Some((mean, unfair)) = self.plane() {
            self.enter(
                "a plane",
                terms.with_offsets(&[&terms.plane()], mean),
                unfair - refund,
                0.0,
                1,
            );
        }
        if terms.rows.are_classes && !terms.quantities.is_empty() {
            let slopes = terms.call("linear", "standardize=true", &terms.quantities);
            let mean = self.level().unwrap_or(Mean::Average);
            self.enter("a plane", terms.with_offsets(&[&slopes], mean), 0.0, KERNEL, 1);
        }
        self.entries.iter_mut().for_each(|entry| entry.is_flat = true);
    }

    fn try_smooth(&mut self) {
        let (terms, inputs) = (self.terms, self.terms.quantities.len());
        let (each, plane) = (terms.smooth("ard"), terms.plane());
        let further = LENGTH * (inputs - 1) as f64;
        let bases = [
            self.level().map(|mean| ("", None, (mean, 0.0))),
            self.plane().map(|own| (" on a plane", Some(&*plane), own)),
        ];
        for (suffix, trend, (mean, unfair)) in bases.into_iter().flatten() {
            let (kernel, starts) = if trend.is_some() {
                (KERNEL_ON_A_PLANE, FEW_STARTS)
            } else {
                (KERNEL, usize::MAX)
            };
            let kernel = if terms.rows.are_classes { 3.0 * kernel } else { kernel };
            let sum =
                |smooth: &[&str]| terms.with_offsets(&[smooth, trend.as_slice()].concat(), mean);
            // If one length scale has lost to several, it is not tried again on a plane.
            let is_shared = self
                .leader()
                .filter(|leader| !leader.is_flat)
                .map(|leader| leader.process.standardize != terms.recipe.standardize);
            if inputs > 1 && is_shared != Some(false) {
                let shared = sum(&[&terms.smooth("2")])
                    .map(|process| Process { standardize: true, ..process });
                self.enter(
                    &format!("one length scale{suffix}"),
                    shared,
                    unfair,
                    kernel,
                    FEW_STARTS,
                );
            }
            let name =
                if inputs > 1 { "a length scale for each input" } else { "one length scale" };
            self.enter(&format!("{name}{suffix}"), sum(&[&each]), unfair, kernel + further, starts);
            if !terms.categories.is_empty() {
                let own = format!("{each} * {}", terms.call("category", "", &terms.categories));
                let name = format!("a curve for each category{suffix}");
                self.enter(
                    &name,
                    sum(&[&each, &own]),
                    unfair,
                    2.0 * (kernel + further + LENGTH),
                    FEW_STARTS,
                );
            }
        }
    }

    fn try_cycles(&mut self) {
        let (terms, rows) = (self.terms, self.terms.rows.sample(MOST_ROWS_FOR_CYCLES));
        let (each, plane) = (terms.smooth("ard"), terms.plane());
        let curved = KERNEL + LENGTH * (terms.quantities.len() - 1) as f64;
        let mut trends = Vec::new();
        if let Some(mean) = self.level() {
            // Where a trend is very smooth, rbf follows it further beyond the data.
            let smoothest = terms.call("rbf", "l=ard", &terms.quantities);
            trends.push(Trend {
                name: "a trend",
                text: each.clone(),
                mean,
                unfair: 0.0,
                charge: curved,
            });
            trends.push(Trend {
                name: "a smooth trend",
                text: smoothest,
                mean,
                unfair: 0.0,
                charge: curved,
            });
        }
        if let Some((mean, unfair)) = self.plane() {
            if trends.is_empty() {
                trends.push(Trend {
                    name: "a trend",
                    text: format!("{each} + {plane}"),
                    mean,
                    unfair,
                    charge: curved,
                });
            }
            trends.push(Trend { name: "a plane", text: plane, mean, unfair, charge: 0.0 });
        }

        let mut kept: Vec<String> = Vec::new();
        for &input in &terms.quantities {
            // The strongest peak may be a cycle of its own, or a harmonic of a longer one.
            let mut readings = [true, false]
                .map(|is_harmonic| clear_periods(terms, &rows, input, is_harmonic))
                .to_vec();
            readings.dedup();
            let earlier = kept.clone();
            for periods in readings {
                let mut cycles = earlier.clone();
                for period in periods {
                    cycles.push(terms.call("periodic", &format!("p={period:e}"), &[input]));
                    // One that does not take the lead alone may do so with the next.
                    if let Some(best) = self.try_on_trends(&cycles, &trends) {
                        (trends, kept) = (vec![best], cycles.clone());
                    }
                }
            }
        }
    }

    /// Enters some cycles on each trend, and returns the trend that they take the lead on, if any.
    fn try_on_trends(&mut self, cycles: &[String], trends: &[Trend]) -> Option<Trend> {
        // A period is the best of about as many as there are rows.
        let per_cycle = KERNEL + 2.0 * LENGTH + (self.terms.rows.len() as f64).ln();
        let (name, mut best) =
            (["a cycle", "two cycles", "several cycles"][cycles.len().min(3) - 1], None);
        for trend in trends {
            let (before, charge) = (self.best(), trend.charge + per_cycle * cycles.len() as f64);
            let process = self.terms.with_offsets(&[&trend.text, &cycles.join(" + ")], trend.mean);
            self.enter(&format!("{name} on {}", trend.name), process, trend.unfair, charge, 1);
            best = (self.best() > before).then(|| trend.clone()).or(best);
        }
        best
    }

    fn leader(&self) -> Option<&Candidate> {
        self.entries.iter().max_by(|a, b| a.score.total_cmp(&b.score))
    }

    fn best(&self) -> f64 {
        self.leader().map_or(f64::MIN, |leader| leader.score)
    }

    /// Trains a structure from at most so many `starts`, and scores it. Evidence grows with the
    /// rows, so a sample pays its share of the `charge`.
    fn enter(
        &mut self,
        name: &str,
        process: Result<Process, Error>,
        unfair: f64,
        charge: f64,
        starts: usize,
    ) {
        let Terms { recipe, rows, .. } = self.terms;
        let candidate = process.and_then(|process| {
            let process = process.trained(recipe, rows, |training| {
                training.max_points(self.points).most_starts(starts)
            })?;
            let score = process.training.map_or(0.0, |outcome| outcome.objective)
                - unfair
                - charge * self.share;
            let own = Candidate {
                name: name.into(),
                process,
                is_flat: false,
                score,
                losses: Vec::new(),
                luck: 0.0,
            };
            if rows.are_classes { self.scored_by_probabilities(own, charge) } else { Ok(own) }
        });
        match candidate {
            Ok(candidate) => self.entries.push(candidate),
            Err(error) => self.failure = Some(error),
        }
    }

    /// Labels are not Gaussian, so classes are scored by each row's probability given the others. To
    /// take the lead from a simpler structure, one must be better by a standard error.
    fn scored_by_probabilities(&self, own: Candidate, charge: f64) -> Result<Candidate, Error> {
        let sample = self.terms.rows.sample(2 * self.points);
        let losses = log_losses(&own.process.left_out(&sample)?, &sample.labels());
        let luck = self.leader().map_or(0.0, |leader| {
            let gains: Vec<f64> =
                leader.losses.iter().zip(&losses).map(|(old, new)| old - new).collect();
            leader.luck + gains.iter().moments::<f64>(0).spread * (gains.len() as f64).sqrt()
        });
        let score = -losses.iter().sum::<f64>() - luck - FOR_CLASSES * charge;
        Ok(Candidate { score, losses, luck, ..own })
    }
}

/// The periods along an input that stand clear of the noise, in the kernel's units, strongest first.
fn clear_periods(
    terms: &Terms<'_>,
    sample: &Rows,
    input: usize,
    first_may_be_harmonic: bool,
) -> Vec<f64> {
    let (all, moments) = (terms.rows, terms.rows.input(input));
    let Some(gap) = spacing::<f64>(&all.points(), input) else { return Vec::new() };
    let places: Vec<f64> =
        sample.points().map(|point| (point[input] - moments.mean.high) / moments.spread).collect();
    let sampled = terms.readings.iter().zip(all.sampled(sample.len())).filter(|own| own.1);
    let mut readings: Vec<f64> = sampled.map(|own| *own.0).collect();
    let mut scratch = vec![0.0; 2 * all.len()];
    let mut cycles =
        Cycles::new(&places, &mut readings, gap / moments.spread, all.len(), &mut scratch);
    let unit = if terms.recipe.standardize { 1.0 } else { moments.spread };
    // Three turns make a cycle, and an even input spans about 3.5 of its standard deviations.
    let found = (0..MOST_CYCLES).map_while(|count| {
        cycles.next(first_may_be_harmonic || count > 0).filter(|cycle| cycle.is_clear)
    });
    let mut periods: Vec<f64> = Vec::new();
    for period in found.filter(|cycle| cycle.period < 1.2).map(|cycle| cycle.period * unit) {
        let is_harmonic =
            |earlier: &f64| (earlier / period - (earlier / period).round()).abs() < 0.02;
        if !periods.iter().any(is_harmonic) {
            periods.push(period);
        }
    }
    periods
}
