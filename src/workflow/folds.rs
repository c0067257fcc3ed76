//! Cross-validation: predicting each part of the rows from a process that is trained on the rest.

use alloc::vec;
use alloc::vec::Vec;

use super::process::Process;
use super::rows::{Rows, average, quantile};
use super::{Recipe, Z_95};
use crate::gp::{Data, LeastSquares, Priors, prior_len};
use crate::num::Random;
use crate::train::student_widening;
use crate::{ALL_KERNELS, Error, Mean, Prediction};

/// The most rows that are used, and the most points that each fold trains on.
pub const MOST_ROWS: usize = 4096;
const MOST_TRAINED: usize = 1024;
/// Up to so many rows get ten folds and a full search, and more get five and a short one.
const FEW_ROWS: usize = 200;
/// With fewer distinct points, holding out all of a point's rows would leave too little.
const FEWEST_KEPT_TOGETHER: usize = 10;
/// The correlation between one row and the next from which an input is slow.
const SLOW: f64 = 0.7;
/// With fewer points, a fold's kernel is too unlike the whole one to say anything about its error bars.
const FEWEST_TO_WIDEN: usize = 6;
/// Error bars are left alone unless their variance must grow by more than this.
const LEAST_WIDENING: f64 = 1.1;

pub struct Folds {
    pub rows: Rows,
    pub count: usize,
    /// Whether each fold is a stretch of a [slow log](is_slow_log).
    pub are_blocks: bool,
    fold_of: Vec<usize>,
}

/// Whether the rows follow one another as the inputs wander, so that neighbours in the file give a
/// row away. A sweep or a grid was laid out, and does not wander.
pub fn is_slow_log(rows: &Rows) -> bool {
    let (mut varying, mut slow, mut wanders) = (0, 0, false);
    for input in (0..rows.width).filter(|&input| rows.input(input).spread > 0.0) {
        let (moments, count) = (rows.input(input), rows.len() as f64);
        let mut values: Vec<f64> = rows
            .points()
            .map(|point| (point[input] - moments.mean.high) / moments.spread)
            .collect();
        let is_slow = memory(&values) > SLOW;
        let trend = average((0..).zip(&values).map(|(row, value)| value * f64::from(row) / count))
            * 12f64.sqrt();
        // Settings that are held for a while and then changed at will do not wander either.
        let moves: Vec<f64> = values.chunk_by(|a, b| a == b).map(|run| run[0]).collect();
        values.sort_unstable_by(f64::total_cmp);
        let steps: Vec<f64> = values.array_windows().map(|[low, high]| high - low).collect();
        // A grid visits each of its levels about equally often.
        let runs = || steps.split(|&step| step > 0.0).map(|run| run.len() as f64 + 1.0);
        let is_grid =
            runs().count() < 12 || quantile(runs(), 0.1) >= quantile(runs(), 0.9).max(2.0) * 0.75;
        (varying, slow) = (varying + 1, slow + usize::from(is_slow));
        wanders |= memory(&moves) > SLOW && trend.abs() < 0.95 && !is_grid;
    }
    rows.len() >= 40 && wanders && 3 * slow >= 2 * varying
}

/// The correlation of each value with the next, about zero.
fn memory(values: &[f64]) -> f64 {
    let products: f64 = values.array_windows().map(|[a, b]| a * b).sum();
    products / values.iter().map(|value| value * value).sum::<f64>().max(f64::MIN_POSITIVE)
}

impl Folds {
    pub fn new(all: &Rows, are_blocks: bool, seed: u64) -> Self {
        let rows = all.sample(MOST_ROWS);
        let is_together = rows.distinct_points() >= FEWEST_KEPT_TOGETHER;
        let firsts = if is_together { rows.firsts() } else { (0..rows.len()).collect() };
        let mut leaders: Vec<usize> = (0..rows.len()).filter(|&row| firsts[row] == row).collect();
        let count = leaders.len().min(if rows.len() <= FEW_ROWS && !are_blocks { 10 } else { 5 });
        if !are_blocks {
            let mut random = Random::new(seed);
            (1..leaders.len()).for_each(|last| leaders.swap(last, random.below(last + 1)));
        }
        let mut own = vec![0; rows.len()];
        for (place, &row) in leaders.iter().enumerate() {
            own[row] = if are_blocks { place * count / leaders.len() } else { place % count };
        }
        Self { fold_of: firsts.iter().map(|&first| own[first]).collect(), rows, count, are_blocks }
    }

    /// What `predict` makes of each fold given the other rows, row after row.
    fn each<P: Copy>(
        &self,
        predict: impl Fn(&Rows, &Rows) -> Result<Vec<P>, Error>,
    ) -> Result<Vec<P>, Error> {
        let part = |fold, is_in| self.rows.filter(|row| (self.fold_of[row] == fold) == is_in);
        let found = (0..self.count)
            .map(|fold| predict(&part(fold, false), &part(fold, true)).map(Vec::into_iter));
        let mut found: Vec<_> = found.collect::<Result<_, _>>()?;
        let cells =
            self.fold_of.iter().flat_map(|&fold| core::iter::repeat_n(fold, self.rows.targets));
        Ok(cells.filter_map(|fold| found[fold].next()).collect())
    }

    /// Each reading's prediction, unless the rows are too few to split.
    pub fn predict(&self, recipe: &Recipe, process: &Process) -> Option<Vec<Prediction<f64>>> {
        let evaluations = if self.rows.len() <= FEW_ROWS { 60 } else { 15 };
        let points = recipe.search.map_or(0, |search| search.points.min(MOST_TRAINED));
        let predict = |known: &Rows, others: &Rows| {
            let trained = process
                .trained(recipe, known, |training| training.max_points(points).resume(evaluations));
            trained?.predictions(known, others)
        };
        self.each(predict).ok()
    }

    /// Each reading's prediction by a prior mean alone.
    pub fn predict_by(&self, mean: Mean, process: &Process) -> Result<Vec<Prediction<f64>>, Error> {
        self.each(|known, others| {
            let mut records =
                vec![0.0; known.targets * prior_len(known.width, mean == Mean::Linear, false)];
            let data = Data::new::<f64>(known.points(), known.readings())?;
            mean.write_priors(
                process.kernel.root(),
                &data,
                &mut records,
                &mut vec![0.0; LeastSquares::scratch_len(known.width)],
            )?;
            let priors = Priors::<f64>::new::<ALL_KERNELS>(&records, known.targets);
            let means = others.points().flat_map(|point| {
                priors.iter().map(move |prior| prior.constant + prior.trend_at(&point))
            });
            Ok(means.map(|mean| Prediction { mean, ..Prediction::default() }).collect())
        })
    }

    /// What a target's variances must be multiplied by, given the folds' `predictions`.
    pub fn widening(&self, predictions: &[Prediction<f64>], target: usize) -> f64 {
        let cells = (0..self.rows.len())
            .filter(|&row| self.rows.has(row, target))
            .map(|row| row * self.rows.targets + target);
        let sds: Vec<f64> =
            cells.map(|cell| predictions[cell].surprise(self.rows.readings[cell])).collect();
        let count = sds.len() as f64;
        if self.rows.target(target).distinct_points() < FEWEST_TO_WIDEN {
            return 1.0;
        }
        // The 95% point, less its own standard error so that chance alone widens little.
        let reach = quantile(sds.iter().map(|sds| sds.abs()), 0.95 - (0.95 * 0.05 / count).sqrt());
        let mut needed = average(sds.iter().map(|sds| sds * sds)).max((reach / Z_95).powi(2));
        if self.are_blocks {
            // Errors that linger are few independent ones, so their size is itself in doubt.
            let memory = memory(&sds).max(0.0);
            needed *= student_widening(count * (1.0 - memory) / (1.0 + memory));
        }
        if needed > LEAST_WIDENING && needed.is_finite() { needed } else { 1.0 }
    }
}
