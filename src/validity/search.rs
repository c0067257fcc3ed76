//! The search: find the function's scale, try sets of points, and descend from the best of them.

use alloc::vec;
use alloc::vec::Vec;

use super::matrix::Matrix;
use super::sets::{FAMILIES, Points, Sets};
use super::subject::Subject;
use super::{Checker, Error, Margin, Verdict};
use crate::Precision;
use crate::num::Random;

/// The pairs that an effort of 1 pays for, if each takes no more than `CHEAP` multiplications.
const PAIRS: f64 = 2e6;
const CHEAP: f64 = 100.0;
/// What a set costs beside its own pairs, and the least that a search can do with.
const OVERHEAD: f64 = 200.0;
const FEWEST_PAIRS: f64 = 20.0 * OVERHEAD;
const MOST_POINTS: usize = 100;
/// The share of the pairs that is left for descents.
const DESCENT: f64 = 0.3;
/// Inputs share so many lengths, in turn.
const LENGTHS: usize = 8;
/// The moves that strengthen a witness before each time that it is shrunk.
const POLISH: [usize; 4] = [0, 60, 60, 60];

/// A set that has been judged.
#[derive(Clone)]
struct Trial {
    points: Points,
    /// Lower is more promising, and below zero it is a witness.
    score: f64,
}

pub struct Search<'a> {
    subject: &'a dyn Subject,
    roundings: f64,
    sets: Sets,
    pairs_left: f64,
    margin: Option<Margin>,
    /// The first NaN or asymmetry, which is the verdict if there is no witness.
    flaw: Option<Verdict>,
}

impl<'a> Search<'a> {
    pub fn run(settings: Checker, subject: &'a dyn Subject) -> Result<Verdict, Error> {
        let Checker { inputs, effort, roundings, seed } = settings;
        let per_effort = PAIRS / (subject.cost(inputs) / CHEAP).max(1.0);
        let pairs = effort * per_effort;
        if pairs < FEWEST_PAIRS {
            let hundredths = (100.0 * FEWEST_PAIRS / per_effort + 1.0).floor();
            return Err(Error::TooCostly { effort: hundredths / 100.0 });
        }
        let sets = Sets { random: Random::new(seed), lengths: vec![1.0; inputs] };
        let mut search =
            Self { subject, roundings, sets, pairs_left: pairs, margin: None, flaw: None };
        search.measure_lengths();

        let most = ((pairs / 100.0).sqrt() as usize).clamp(4, MOST_POINTS);
        let starts = search.survey(most, DESCENT * pairs);
        let share = DESCENT * pairs / starts.len() as f64;
        for mut trial in starts {
            let end = search.pairs_left - share;
            while trial.score >= 0.0 && search.pairs_left > end {
                search.descend(&mut trial);
            }
            if trial.score < 0.0 {
                return search.polish(trial);
            }
        }
        search.flaw.or(search.margin.map(Verdict::Passed)).ok_or(Error::Overflow)
    }

    /// Finds how far each input goes from the origin before the values change by a tenth.
    fn measure_lengths(&mut self) {
        let (inputs, subject) = (self.sets.lengths.len(), self.subject);
        for first in 0..inputs.min(LENGTHS) {
            let at = |distance: f64| {
                let mut point = vec![0.0; inputs];
                point.iter_mut().skip(first).step_by(LENGTHS).for_each(|x| *x = distance);
                subject.admit(&mut point);
                subject.matrix(&[vec![0.0; inputs], point], 0.0)
            };
            // A function that is zero at the origin has nothing to compare a change with.
            let Some(still) = at(0.0).filter(|still| still.unit > f32::MIN_POSITIVE.into()) else {
                return;
            };
            let changes = |&distance: &f64| at(distance).is_some_and(|m| still.distance(&m) > 0.1);
            let length = (-40..=40).map(|octave| f64::from(octave).exp2()).find(changes);
            let own = self.sets.lengths.iter_mut().skip(first).step_by(LENGTHS);
            own.for_each(|own| *own = length.unwrap_or(1.0));
        }
    }

    /// The first witness; or else, when only `reserve` pairs are left, the best set of each family.
    fn survey(&mut self, most: usize, reserve: f64) -> Vec<Trial> {
        let mut best: [Option<Trial>; FAMILIES.len()] = Default::default();
        for family in (0..FAMILIES.len()).cycle() {
            if self.pairs_left <= reserve {
                break;
            }
            let points = self.sets.draw(family, most);
            match self.try_set(points) {
                Some(trial) if trial.score < 0.0 => return vec![trial],
                Some(trial) if best[family].as_ref().is_none_or(|b| trial.score < b.score) => {
                    best[family] = Some(trial);
                }
                _ => {}
            }
        }
        best.into_iter().flatten().collect()
    }

    fn descend(&mut self, trial: &mut Trial) {
        let points = self.sets.neighbour(&trial.points);
        if let Some(better) = self.try_set(points).filter(|moved| moved.score < trial.score) {
            *trial = better;
        }
    }

    fn polish(&mut self, mut trial: Trial) -> Result<Verdict, Error> {
        let mut best = None;
        for moves in POLISH {
            (0..moves).for_each(|_| self.descend(&mut trial));
            let Some((matrix, Verdict::Indefinite(witness))) = self.judge(&trial.points) else {
                break;
            };
            let witness = matrix.shrink(witness)?;
            let all = core::mem::take(&mut trial.points);
            trial.points = witness.points.iter().map(|&row| all[row].clone()).collect();
            trial.score = witness.variance / matrix.unit;
            best = Some(Verdict::Indefinite(witness).map(|row| all[row].clone()));
        }
        best.ok_or(Error::NotConverged)
    }

    fn try_set(&mut self, mut points: Points) -> Option<Trial> {
        self.pairs_left -= points.len().pow(2) as f64 + OVERHEAD;
        points.iter_mut().for_each(|point| self.admit(point));
        let (matrix, verdict) = self.judge(&points)?;
        let score = match verdict {
            Verdict::Indefinite(witness) => witness.variance / matrix.unit,
            Verdict::Passed(found) => {
                let share = |margin: &Margin| margin.eigenvalue / margin.rounding;
                let worst = self.margin.filter(|old| share(old) < share(&found)).unwrap_or(found);
                let sets = self.margin.map_or(1, |old| old.sets + 1);
                self.margin = Some(Margin { sets, ..worst });
                // Two points that meet give any function an eigenvalue of zero, which leads nowhere.
                (found.eigenvalue + found.rounding) / (matrix.closest().max(0.0) + found.rounding)
            }
            flaw => {
                self.flaw.get_or_insert_with(|| flaw.map(|row| points[row].clone()));
                return None;
            }
        };
        Some(Trial { points, score })
    }

    fn admit(&self, point: &mut [f64]) {
        self.subject.admit(point);
        if self.subject.precision() == Precision::F32 {
            point.iter_mut().for_each(|x| *x = f64::from(*x as f32));
        }
    }

    /// `None` if the points are refused or overflow.
    fn judge(&self, points: &Points) -> Option<(Matrix, Verdict<usize>)> {
        let mut matrix = self.subject.matrix(points, self.roundings).filter(|m| !m.overflows())?;
        let mut verdict = matrix.judge().ok()?;
        if !verdict.passed() {
            matrix.error += self.sensitivity(points, &matrix);
            verdict = matrix.judge().ok()?;
        }
        Some((matrix, verdict))
    }

    /// What rounding the inputs can do to the values. cos(x − z) is not wrong for losing digits at
    /// x = 10⁶, so this moves each input by a few roundings, and sees.
    fn sensitivity(&self, points: &Points, matrix: &Matrix) -> f64 {
        let is_f32 = self.subject.precision() == Precision::F32;
        let reach = 8.0 * if is_f32 { f32::EPSILON.into() } else { f64::EPSILON };
        let mut random = Random::new(0);
        let change = |_| {
            let mut moved = points.clone();
            moved.iter_mut().flatten().for_each(|x| *x += *x * random.between(-reach, reach));
            moved.iter_mut().for_each(|point| self.admit(point));
            self.subject.matrix(&moved, 0.0).map_or(0.0, |moved| matrix.distance(&moved))
        };
        2.0 * (0..3).map(change).fold(0.0, f64::max)
    }
}
