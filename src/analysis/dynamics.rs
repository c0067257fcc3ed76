//! Gradient flow in infinitely wide networks (Lee et al., 2019, arXiv:1902.06720).

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::slice::ChunksExact;

use ndarray::{Array2, ArrayView1, s};

use super::Error;
use super::eigen::{Eigen, MAX_ORDER, view};
use super::rows::Rows;
use crate::gp::{Data, Groups, zeros};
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
    targets: Array2<f64>,
    /// The prior kernel on the points.
    covariance: Vec<f64>,
}

impl<const NODES: usize> Dynamics<NODES> {
    /// The most distinct training points. Time grows as their cube.
    pub const MAX_POINTS: usize = MAX_ORDER;

    /// Prepares for any training time. A point may have several targets, one for each output.
    pub fn new<const K: u32>(
        kernel: &Kernel<NODES, K>,
        points: impl Inputs,
        targets: impl Inputs,
    ) -> Result<Self, Error> {
        if !has_network(kernel.root())? {
            return Err(Error::NotTangent(None));
        }
        let data = Data::new::<f64>(points, targets)?;
        Self::on(&kernel.widen(), &Rows::new(data.points)?, &Rows::new(data.targets)?)
    }

    fn on(kernel: &Kernel<NODES>, all: &Rows, targets: &Rows) -> Result<Self, Error> {
        let prior = Box::new(kernel.clone().without_tangents());
        // Rows with equal inputs are one point, which pulls as hard as they do together.
        let mut memory = zeros::<f32>(Groups::memory_len(all.len()))?;
        let groups = Groups::of_equal(&all.iter(), &mut memory);
        let (order, distinct) = (groups.len(), groups.first(groups.len()));
        let points = Rows::new(distinct.points(&all.iter()))?;
        let (mut counts, mut sums) =
            (alloc::vec![0.0f64; order], Array2::<f64>::zeros((order, targets.inputs)));
        for (point, targets) in
            (0..all.len()).filter_map(|row| distinct.point_of(row)).zip(targets.iter())
        {
            counts[point] += 1.0;
            sums.row_mut(point).scaled_add(1.0, &ArrayView1::from(targets));
        }
        Error::check_points(order, Self::MAX_POINTS)?;
        let gram = |kernel| points.gram(Gp::new(kernel)).map_err(|e| e.at(|i| distinct.row_of(i)));

        let roots: Vec<f64> = counts.iter().map(|count| count.sqrt()).collect();
        let mut tangent = gram(kernel)?;
        for (row, own) in tangent.chunks_exact_mut(order).zip(&roots) {
            row.iter_mut().zip(&roots).for_each(|(entry, other)| *entry *= own * other);
        }
        Error::check_finite(tangent.iter().step_by(order + 1).copied())?;
        let mut modes = Eigen::complete(tangent, order)?;
        for (mut row, root) in modes.vectors.rows_mut().into_iter().zip(roots) {
            row *= root;
        }
        let averages = sums / view(&counts, (order, 1));
        Ok(Self {
            tangent: Box::new(kernel.clone()),
            rows: all.len(),
            targets: modes.vectors.t().dot(&averages),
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
        // Each of these matrices has a row for each point of the batch.
        let tangent = self.points.cross_gram(Gp::new(&self.tangent), batch.clone())?;
        let modes = self.modes.vectors.slice(s![.., ..gains.len()]);
        let reach = view(&tangent, (batch.len(), order)).dot(&modes) * ArrayView1::from(gains);
        let means = reach.dot(&self.targets.slice(s![..gains.len(), ..]));

        // A network that starts as f predicts f(z) + m·(y − f(X)), with m a row of these.
        let weights = reach.dot(&modes.t());
        let spread = weights.dot(&view(&self.covariance, (order, order)));
        let cross = self.points.cross_gram(prior, batch.clone())?;
        let cross = view(&cross, (batch.len(), order));

        let mut predictions = Vec::with_capacity(means.len());
        for (i, point) in batch.enumerate() {
            let mut own = [0.0];
            prior.gram([point], &mut own).map_err(|error| error.at(|_| i))?;
            let weights = weights.row(i);
            let variance = own[0] - 2.0 * weights.dot(&cross.row(i)) + weights.dot(&spread.row(i));
            // Unlike `max`, this keeps a NaN for the caller to find.
            let variance = variance.clamp(0.0, f64::INFINITY);
            let with_mean = |&mean| Prediction { mean, variance, noise: 0.0 };
            predictions.extend(means.row(i).iter().map(with_mean));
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
