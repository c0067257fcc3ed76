//! Means within a tolerance, by whichever method costs least.

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use super::error::check_tolerance;
use super::sparse::Sparse;
use super::sum::{Demand, Offer, Terms};
use super::transform::Transform;
use super::tree::Tree;
use super::{Declined, FastError, fgt, grid, ifgt, lattice, near};
use crate::gp::{Model, PointList};
use crate::kernel::{Inputs, Origin, Point, padded};
use crate::linalg::sum_of_sizes;
use crate::num::{Number, Real};

/// A way to sum a kernel over the training points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The cheapest that keeps the tolerance, set-up included. It never declines.
    Auto,
    /// Every pair, which is the exact mean.
    Direct,
    /// Only pairs within the kernel's reach.
    Sparse,
    /// A kd-tree, with one kernel value for each box that it hardly varies over.
    Tree,
    /// The fast Gauss transform, for `rbf`.
    Fgt,
    /// The improved fast Gauss transform, for `rbf`.
    Ifgt,
    /// A [`Grid`](crate::grid::Grid) over the points' box, for a smooth kernel of a few inputs.
    Grid,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["auto", "direct", "sparse", "tree", "fgt", "ifgt", "grid"][*self as usize])
    }
}

/// The result of [`Model::means_within`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FastMeans<T> {
    /// The mean of each target at each point, point by point.
    pub means: Vec<T>,
    /// The method that was used.
    pub method: Method,
    /// How far any may be from [`Model::means`], rounding included. For [`Method::Grid`] this is
    /// estimated and then checked at other points; for the rest it is proved.
    pub bound: f64,
}

/// A sum that takes fewer nanoseconds than this is not worth planning.
const TRIVIAL: f64 = 2e5;
/// A method asked for by name may take this many nanoseconds, and four times the direct sum's.
const PATIENCE: f64 = 1e8;

impl<T: Real, M: AsRef<[T]>, const K: u32> Model<T, M, K> {
    /// [`means`](Self::means), each within `tolerance` of those, in the target's units.
    /// A [`Method`] other than `Auto` or `Direct` declines what it cannot do, and says why.
    pub fn means_within(
        &self,
        points: impl Inputs,
        tolerance: f64,
        method: Method,
    ) -> Result<FastMeans<T>, FastError> {
        check_tolerance(tolerance)?;
        let points = points.into_iter();
        let mut fast = Err(Declined::Precision.into());
        if self.is_log() {
            fast = Err(Declined::Logarithm.into());
        } else if let Some(model) =
            self.as_f64().filter(|_| method != Method::Direct && points.len() > 0)
        {
            points.check(self.inputs())?;
            let (mut flat, mut is_exact) = (vec![0.0; points.len() * self.inputs()], true);
            for (point, row) in points.clone().zip(flat.chunks_exact_mut(self.inputs())) {
                for (input, to) in row.iter_mut().enumerate() {
                    let Origin { high, low } = Origin::<f64>::at(point.input(input));
                    (*to, is_exact) = (high, is_exact & (low == 0.0));
                }
            }
            if is_exact {
                fast = Job { model, points: &flat, tolerance }.run(method);
            }
        }
        let may_be_exact = matches!(method, Method::Auto | Method::Direct) || points.len() == 0;
        match fast {
            Ok(FastMeans { means, method, bound }) => {
                Ok(FastMeans { means: means.into_iter().map(T::from_f64).collect(), method, bound })
            }
            Err(FastError::Declined(_)) if may_be_exact => {
                Ok(FastMeans { means: self.means(points)?, method: Method::Direct, bound: 0.0 })
            }
            Err(error) => Err(error),
        }
    }
}

struct Job<'a> {
    model: Model<f64, &'a [f64]>,
    points: &'a [f64],
    tolerance: f64,
}

impl Job<'_> {
    /// `Auto` declines where the direct sum is best.
    fn run(&self, method: Method) -> Result<FastMeans<f64>, FastError> {
        let (posterior, points) =
            (self.model.posterior(), self.points.chunks_exact(self.model.inputs()));
        let (simd, program, sources) = (posterior.simd, posterior.program, posterior.points);
        let direct = program.cost(sources.len, points.len()) as f64 / Terms::PER_NANOSECOND;
        if sources.len == 0 || (method == Method::Auto && direct < TRIVIAL) {
            return Err(Declined::TooCostly.into());
        }
        let embedded = crate::gp::Embedded::new(posterior.program, points.clone())?;
        let terms = Terms { simd, program, sources, targets: embedded.points() };
        let masses = posterior.weights.chunks(padded(sources.len)).map(sum_of_sizes);
        let demand = Demand { tolerance: 0.95 * self.tolerance, mass: masses.fold(0.0, f64::max) };
        let transform = |series, limit| {
            lattice::cheapest(terms, demand, series, limit)
                .map(|design| Transform::offer(terms, design))
        };
        let offer = |method, limit| match method {
            Method::Sparse => near::offer(terms, demand, Sparse::new),
            Method::Tree => near::offer(terms, demand, Tree::new),
            Method::Fgt => transform(fgt::FGT, limit),
            _ => transform(ifgt::IFGT, limit),
        };

        let (method, offer) = match method {
            Method::Grid => return self.by_grid(4.0 * direct + PATIENCE),
            Method::Auto => {
                // The direct sum serves all targets at once, and the others one at a time.
                let (mut best, mut limit) = (None, 0.7 * direct / posterior.outputs as f64);
                for method in [Method::Ifgt, Method::Fgt, Method::Sparse, Method::Tree] {
                    let is_worth_asking =
                        limit > 40.0 * (sources.len + points.len()) as f64 || best.is_none();
                    let found = is_worth_asking.then(|| offer(method, limit).ok()).flatten();
                    if let Some(found) = found.filter(|found| found.cost < limit) {
                        (limit, best) = (found.cost, Some((method, found)));
                    }
                }
                // A grid's cost shows only as it is built, so it may stake just a share.
                if let Ok(means) = self.by_grid(limit * posterior.outputs as f64 / 6.0) {
                    return Ok(means);
                }
                best.ok_or(Declined::TooCostly)?
            }
            named => (named, offer(named, 4.0 * direct + PATIENCE)?),
        };
        self.by_sum(method, offer)
    }

    fn by_sum(&self, method: Method, offer: Offer<'_>) -> Result<FastMeans<f64>, FastError> {
        let (posterior, points) =
            (self.model.posterior(), self.points.chunks_exact(self.model.inputs()));
        let (stride, outputs) = (padded(points.len()), posterior.outputs);
        let mut sums = vec![0.0; stride * outputs];
        let bound = (offer.prepare)().apply(posterior.weights, &mut sums);
        let (mut means, mut size) = (vec![0.0; points.len() * outputs], 0.0);
        for (target, (prior, sums)) in
            posterior.priors().iter().zip(sums.chunks(stride)).enumerate()
        {
            let rows = means.chunks_exact_mut(outputs);
            for ((point, &sum), row) in points.clone().zip(sums).zip(rows) {
                row[target] =
                    posterior.finish_mean(prior, &point, sum).map_err(|_| Declined::Rounding)?;
                size = (row[target].abs() + prior.constant.abs()).at_least(size);
            }
        }
        // Adding the prior mean rounds twice, here and in the exact mean.
        let bound = bound + 2.1 * f64::EPSILON * size;
        if bound <= self.tolerance {
            Ok(FastMeans { means, method, bound })
        } else {
            Err(Declined::Rounding.into())
        }
    }

    /// Spends at most `budget` nanoseconds on building it.
    fn by_grid(&self, budget: f64) -> Result<FastMeans<f64>, FastError> {
        let (inputs, outputs) = (self.model.inputs(), self.model.targets());
        let budget = budget * Terms::PER_NANOSECOND;
        if budget < self.model.posterior().program.cost(self.model.points(), grid::CHECKS) as f64 {
            return Err(Declined::TooCostly.into());
        }
        let range = |input| {
            let values = self.points[input..].iter().step_by(inputs);
            values.fold([f64::MAX, f64::MIN], |[low, high], &x| [x.at_most(low), x.at_least(high)])
        };
        let ranges: Vec<[f64; 2]> = (0..inputs).map(range).collect();
        let built = grid::build::<f64>(&self.model, &ranges, self.tolerance, budget)?;
        let mut means = vec![0.0; self.points.len() / inputs * outputs];
        grid::evaluate(&built, self.points, &mut means);
        Ok(FastMeans { means, method: Method::Grid, bound: built.error() })
    }
}
