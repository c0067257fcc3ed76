//! Gradient flow in infinitely wide networks (Lee et al., 2019, arXiv:1902.06720).

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::slice::ChunksExact;
use std::collections::HashMap;

use faer::{Mat, MatRef};

use super::Error;
use super::eigen::{Eigen, MAX_ORDER};
use super::rows::Rows;
use crate::gp::Data;
use crate::syntax::{Expr, Form, Kind, Operands};
use crate::{Gp, Inputs, Kernel, Prediction};

/// The largest share of a result that rounding in the eigenvalues may change.
const TOLERANCE: f64 = 1e-5;
/// A matrix is taken to be exactly singular if its other eigenvalues are this far above rounding.
/// Those of a smooth kernel on close points sink into rounding with no such gap.
const GAP: f64 = 1e7;

/// Infinitely wide networks, each from its own random start, all trained on the same data by
/// gradient flow on the loss Σ(f − y)²/(2n).
///
/// The kernel is `ntk` or `conv_ntk`. A multiple scales the network's output, a sum adds networks
/// that train together, and a bare number adds a trainable offset.
///
/// ```
/// use picogp::{Kernel, analysis::Dynamics};
///
/// let kernel = Kernel::parse("relu_ntk(depth=2, b=0.1)")?;
/// let dynamics = Dynamics::new(&kernel, [-1.0, 0.5, 2.0], [0.3, -0.4, 1.0])?;
///
/// let before = dynamics.predictions(0.0, [0.5])?[0];
/// let after = dynamics.predictions(f64::INFINITY, [0.5])?[0];
/// assert!(before.mean == 0.0 && before.sd() > 0.5);
/// assert!((after.mean + 0.4).abs() < 1e-9 && after.sd() < 1e-6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Dynamics<const NODES: usize = 64> {
    tangent: Box<Kernel<NODES>>,
    /// The kernel of the same networks before training.
    prior: Box<Kernel<NODES>>,
    /// How many rows the loss averages over.
    rows: usize,
    /// The distinct points.
    points: Rows,
    /// Of R·Θ·R, where R holds the roots of the points' counts. The vectors are multiplied by R.
    modes: Eigen,
    /// The targets in terms of the modes, with a column for each.
    targets: Mat<f64>,
    /// The prior kernel on the points.
    covariance: Vec<f64>,
}

impl<const NODES: usize> Dynamics<NODES> {
    /// The most distinct training points. Time grows as their cube.
    pub const MAX_POINTS: usize = MAX_ORDER;

    /// Prepares for any training time. A point may have several targets, one for each output.
    pub fn new(
        kernel: &Kernel<NODES>,
        points: impl Inputs,
        targets: impl Inputs,
    ) -> Result<Self, Error> {
        if !has_network(kernel.root())? {
            return Err(Error::NotTangent(None));
        }
        let data = Data::new::<f64>(points, targets)?;
        Self::on(kernel, &Rows::new(data.points)?, &Rows::new(data.targets)?)
    }

    fn on(kernel: &Kernel<NODES>, all: &Rows, targets: &Rows) -> Result<Self, Error> {
        let prior = Box::new(kernel.clone().without_tangents());
        let Distinct { points, first_rows, counts, sums } = Distinct::new(all, targets);
        let order = points.len();
        Error::check_points(order, Self::MAX_POINTS)?;
        let gram = |kernel| points.gram(Gp::new(kernel)).map_err(|e| e.at(|i| first_rows[i]));

        let roots: Vec<f64> = counts.iter().map(|count| count.sqrt()).collect();
        let mut tangent = gram(kernel)?;
        for (row, own) in tangent.chunks_exact_mut(order).zip(&roots) {
            row.iter_mut().zip(&roots).for_each(|(entry, other)| *entry *= own * other);
        }
        Error::check_finite(tangent.iter().step_by(order + 1).copied())?;
        let mut modes = Eigen::complete(tangent, order)?;
        for vector in modes.vectors.col_iter_mut() {
            vector.iter_mut().zip(&roots).for_each(|(entry, root)| *entry *= root);
        }
        let outputs = targets.inputs;
        let averages = Mat::from_fn(order, outputs, |i, t| sums[i * outputs + t] / counts[i]);
        Ok(Self {
            tangent: Box::new(kernel.clone()),
            rows: all.len(),
            targets: modes.vectors.transpose() * averages,
            covariance: gram(&prior)?,
            prior,
            points,
            modes,
        })
    }

    /// The mean and variance over the networks after training for `time`, which may be infinite:
    /// each target's at the first point, then each at the second, and so on.
    pub fn predictions(
        &self,
        time: f64,
        points: impl Inputs,
    ) -> Result<Vec<Prediction<f64>>, Error> {
        let gains = self.gains(time)?;
        let queries = Rows::with_inputs(self.points.inputs, points.into_iter())?;
        let cost = 3 * self.points.len().pow(2);
        let all = queries.in_batches(cost, |batch| self.predict_batch(&gains, batch))?;
        Error::check_finite(all.iter().flat_map(|at| [at.mean, at.variance]))?;
        Ok(all)
    }

    /// (1 − exp(−λt/n))/λ for each mode that moves the prediction.
    fn gains(&self, time: f64) -> Result<Vec<f64>, Error> {
        if time.is_nan() || time < 0.0 {
            return Err(Error::Time);
        }
        let (values, rounding, rank) =
            (&self.modes.values, self.modes.rounding(), self.modes.rank());
        let rate = time / self.rows as f64;
        // A mode of eigenvalue 0 changes no prediction, but its rounding would grow with time.
        // Early on that is harmless, and keeping it is right even if the value is not quite 0.
        let is_singular = values[..rank].last().is_none_or(|&least| least >= GAP * rounding);
        let is_early = rate * rounding < 0.01 / GAP;
        let moving = if is_singular && !is_early { &values[..rank] } else { values };

        let gain = |&value: &f64| match value * rate {
            decay if decay > f64::EPSILON => -(-decay).exp_m1() / value,
            _ => rate,
        };
        let gains: Vec<f64> = moving.iter().map(gain).collect();
        if gains.iter().any(|gain| gain * rounding > TOLERANCE) {
            let latest = TOLERANCE / rounding * self.rows as f64;
            return Err(Error::TooLate { latest: 10f64.powf(latest.log10().floor()) });
        }
        Ok(gains)
    }

    fn predict_batch(
        &self,
        gains: &[f64],
        batch: ChunksExact<'_, f64>,
    ) -> Result<Vec<Prediction<f64>>, crate::Error> {
        let (order, prior) = (self.points.len(), Gp::new(&self.prior));
        let view = |matrix, columns| MatRef::from_column_major_slice(matrix, order, columns);
        let tangent = self.points.cross_gram(Gp::new(&self.tangent), batch.clone())?;
        let modes = self.modes.vectors.subcols(0, gains.len());
        let mut reach = modes.transpose() * view(&tangent, batch.len());
        for at_point in reach.col_iter_mut() {
            at_point.iter_mut().zip(gains).for_each(|(entry, gain)| *entry *= gain);
        }
        let means = self.targets.subrows(0, gains.len()).transpose() * &reach;

        // A network that starts as f predicts f(z) + m·(y − f(X)), with m a column of these.
        let weights = modes * reach;
        let spread = view(&self.covariance, order) * &weights;
        let cross = self.points.cross_gram(prior, batch.clone())?;
        let cross = view(&cross, batch.len());

        let mut predictions = Vec::with_capacity(batch.len() * means.nrows());
        for (i, point) in batch.enumerate() {
            let mut own = [0.0];
            prior.gram([point], &mut own).map_err(|error| error.at(|_| i))?;
            let weighted = |of: MatRef<'_, f64>| weights.col(i).transpose() * of.col(i);
            let variance = own[0] - 2.0 * weighted(cross) + weighted(spread.as_ref());
            // Unlike `max`, this keeps a NaN for the caller to find.
            let variance = variance.clamp(0.0, f64::INFINITY);
            let with_mean = |&mean| Prediction { mean, variance, noise: 0.0 };
            predictions.extend(means.col(i).iter().map(with_mean));
        }
        Ok(predictions)
    }
}

/// Whether this holds a tangent kernel, if it is a sum of multiples of them and of numbers.
fn has_network(expr: Expr<'_>) -> Result<bool, Error> {
    let networks = match expr.form() {
        Form::Constant(_) => 0,
        Form::Call(call) if matches!(call.kind(), Kind::Ntk | Kind::ConvNtk) => 1,
        Form::Call(call) => return Err(Error::NotTangent(Some(call.kind()))),
        Form::Sum(terms) => count_networks(terms)?.min(1),
        Form::Product(factors) => count_networks(factors)?,
        Form::Power(base, power) => u32::from(has_network(base)?) * power,
    };
    if networks > 1 { Err(Error::ProductOfNetworks) } else { Ok(networks == 1) }
}

fn count_networks(parts: Operands<'_>) -> Result<u32, Error> {
    parts.map(|part| has_network(part).map(u32::from)).sum()
}

/// Rows with equal inputs as one point, which pulls as hard as they do together.
struct Distinct {
    points: Rows,
    first_rows: Vec<usize>,
    counts: Vec<f64>,
    /// Of each point's targets.
    sums: Vec<f64>,
}

impl Distinct {
    fn new(all: &Rows, targets: &Rows) -> Self {
        let mut points = Rows { numbers: Vec::new(), inputs: all.inputs };
        let (mut first_rows, mut counts, mut sums) = (Vec::new(), Vec::new(), Vec::new());
        let mut places = HashMap::<&[u64], usize>::new();
        for (row, (point, targets)) in all.iter().zip(targets.iter()).enumerate() {
            let place = *places.entry(bytemuck::cast_slice(point)).or_insert(counts.len());
            if place == counts.len() {
                points.numbers.extend(point);
                first_rows.push(row);
                counts.push(0.0);
                sums.resize(sums.len() + targets.len(), 0.0);
            }
            counts[place] += 1.0;
            sums[place * targets.len()..].iter_mut().zip(targets).for_each(|(sum, y)| *sum += y);
        }
        Self { points, first_rows, counts, sums }
    }
}
