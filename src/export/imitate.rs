//! Giving a stand-in the mean of the model that it replaces, and error bars that cover what it misses.
//!
//! A mean is linear in the weights and the trend, so the best change to them is a least-squares fit
//! to the exact mean, at the training rows and at probes. A ridge on the weights stands for the
//! rounding that they would bring.

use alloc::vec;
use alloc::vec::Vec;

use super::check::{Standard, square};
use crate::gp::{Embedded, SCALE};
use crate::kernel::{Column, Line, padded};
use crate::linalg::{add_multiple, dot, norm};
use crate::{Error, Gp, Mean, Model, Simd, VarianceMethod};

/// The most weights that change. The two means differ smoothly, so a sample of the points will do.
const MOST_WEIGHTS: usize = 400;
/// A regressor with less than this share of its length left depends on the earlier ones.
const LEAST_SHARE: f64 = 1e-10;

/// `model`, which `gp` fitted, changed to predict as the exact model does at the `lessons`.
/// The ridge is multiplied by `restraint`.
pub fn imitate(
    model: &Model<f64, &[f64]>,
    gp: Option<Gp<'_>>,
    lessons: &Standard<'_>,
    restraint: f64,
) -> Result<Model<f64, Vec<f64>>, Error> {
    let moves_constant = gp.is_some_and(|gp| matches!(gp.mean, Mean::Average | Mean::Linear));
    let mut imitation = with_exact_mean(model, moves_constant, lessons, restraint)?;
    // Its weights no longer give back the training data, which a learner would otherwise start from.
    if model.variance_method() == VarianceMethod::Factor {
        imitation.summary.method = VarianceMethod::Basis;
    }

    let own = imitation.predictions(lessons.probes())?;
    let shortfall = |at: usize| {
        let exact = lessons.predictions[at];
        (exact.variance_obs() + square(own[at].mean - exact.mean)) / own[at].variance_obs()
    };
    let records = &mut imitation.memory[model.layout.priors];
    for (target, record) in records.chunks_mut(records.len() / model.targets()).enumerate() {
        record[SCALE] *= lessons.average(target, shortfall);
    }
    Ok(imitation)
}

fn with_exact_mean(
    model: &Model<f64, &[f64]>,
    moves_constant: bool,
    lessons: &Standard<'_>,
    restraint: f64,
) -> Result<Model<f64, Vec<f64>>, Error> {
    let (posterior, targets) = (model.posterior(), model.targets());
    let inputs: Vec<f64> = lessons.rows.iter().chain(lessons.probes().flatten()).copied().collect();
    let points = inputs.chunks_exact(model.inputs());
    let emphasis = emphasis(lessons);
    let moved: Vec<usize> =
        (0..model.points()).step_by(model.points().div_ceil(MOST_WEIGHTS)).collect();
    let signal = posterior.program.variance(posterior.points.strided(0));
    let ridge = restraint * f64::from(f32::EPSILON) * signal * norm(model.simd, &emphasis);
    // One side of the equations: one for each lesson, and then one for each weight's ridge.
    let side = |at_lessons: &mut dyn Iterator<Item = f64>, at_weights: &dyn Fn(usize) -> f64| {
        let at_lessons = at_lessons.zip(&emphasis).map(|(value, emphasis)| value * emphasis);
        at_lessons.chain(moved.iter().map(|&point| ridge * at_weights(point))).collect::<Vec<_>>()
    };

    // Every target's trend has the same inputs and origins, and the constant comes first.
    let trend = posterior.priors().iter().next().map_or_default(|prior| prior.trend);
    let mut regressors = vec![side(&mut points.clone().map(|_| moves_constant.into()), &|_| 0.0)];
    for column in trend.iter().map(|column| Column { scale: 1.0, ..Column::decode(column) }) {
        regressors.push(side(&mut points.clone().map(|point| column.read(&point)), &|_| 0.0));
    }
    let embedded = Embedded::new(posterior.program, points.clone())?;
    let (mut query, mut kernel) =
        (vec![0.0; model.layout.shape.features], vec![0.0; padded(points.len())]);
    for &point in &moved {
        posterior.points.copy(point, &mut query);
        let pairs = Line { points: embedded.points(), query: &query };
        posterior.program.evaluate(model.simd, pairs, &mut kernel);
        regressors.push(side(&mut kernel.iter().copied(), &|other| (other == point).into()));
    }
    let solver = LeastSquares::new(model.simd, regressors);

    let exact =
        lessons.row_means.iter().copied().chain(lessons.predictions.iter().map(|at| at.mean));
    let gaps: Vec<f64> = exact.zip(model.means(points)?).map(|(exact, own)| exact - own).collect();
    let mut memory = model.memory.to_vec();
    for (target, (_, weights)) in posterior.targets().enumerate() {
        let own_gaps = &mut gaps.iter().copied().skip(target).step_by(targets);
        let changes = solver.solve(side(own_gaps, &|point| -weights[point]));
        let (to_prior, to_weights) = changes.split_at(1 + trend.len());

        let layout = model.target(target)?.layout;
        let (record, _) = memory[layout.priors].as_chunks_mut::<4>();
        record[0][0] += to_prior[0];
        for (encoded, change) in record[1..].iter_mut().zip(&to_prior[1..]) {
            let column = Column::decode(encoded);
            *encoded = Column { scale: column.scale + change, ..column }.encode();
        }
        for (&point, change) in moved.iter().zip(to_weights) {
            memory[layout.weights][point] += change;
        }
    }
    Ok(model.clone().with_memory(memory))
}

/// How much each row and then each probe counts: less where the exact model is itself unsure.
/// The targets share their error bars' shape, so the first speaks for all.
fn emphasis(lessons: &Standard<'_>) -> Vec<f64> {
    let at_probes = lessons.predictions.iter().zip(&lessons.tolerances).step_by(lessons.targets);
    let at_probes = at_probes.map(|(exact, tolerance)| 1.0 / exact.sd_obs().max(*tolerance));
    let (rows, most) =
        (lessons.row_means.len() / lessons.targets, at_probes.clone().fold(0.0, f64::max));
    core::iter::repeat_n(most, rows).chain(at_probes).collect()
}

/// A QR factorisation by modified Gram–Schmidt. The normal equations would square a condition
/// number that is already near 1e8.
struct LeastSquares {
    simd: Simd,
    /// The columns of Q. One is zero where its regressor adds nothing.
    directions: Vec<Vec<f64>>,
    /// The columns of R, down to the diagonal.
    triangle: Vec<Vec<f64>>,
}

impl LeastSquares {
    fn new(simd: Simd, regressors: Vec<Vec<f64>>) -> Self {
        let mut solver = Self { simd, directions: Vec::new(), triangle: Vec::new() };
        for mut regressor in regressors {
            let least = LEAST_SHARE * norm(simd, &regressor);
            let mut shares = solver.take_out_directions(&mut regressor);
            let left = Some(norm(simd, &regressor)).filter(|&left| left > least);
            regressor.iter_mut().for_each(|entry| *entry = left.map_or(0.0, |left| *entry / left));
            shares.push(left.unwrap_or(1.0));
            solver.directions.push(regressor);
            solver.triangle.push(shares);
        }
        solver
    }

    /// Returns how much of each direction the vector had.
    fn take_out_directions(&self, vector: &mut [f64]) -> Vec<f64> {
        let take_out = |direction: &Vec<f64>| {
            let share = dot(self.simd, direction, vector);
            add_multiple(vector, -share, direction);
            share
        };
        self.directions.iter().map(take_out).collect()
    }

    /// The multiples of the regressors whose sum is nearest to `wanted`.
    fn solve(&self, mut wanted: Vec<f64>) -> Vec<f64> {
        let mut solution = self.take_out_directions(&mut wanted);
        for (last, column) in self.triangle.iter().enumerate().rev() {
            let found = solution[last] / column[last];
            add_multiple(&mut solution[..last], -found, column);
            solution[last] = found;
        }
        solution
    }
}
