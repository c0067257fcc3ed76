//! Mercer's expansion of a kernel, under the distribution of some points.

use alloc::vec::Vec;

use ndarray::Array2;

use super::Error;
use super::eigen::{Eigen, MAX_ORDER, view};
use super::rows::Rows;
use crate::{Gp, Inputs, Kernel};

/// The eigenvalues λᵢ and eigenfunctions φᵢ in k(x, z) = Σ λᵢ·φᵢ(x)·φᵢ(z).
///
/// Each given point has equal weight, so the λᵢ add up to the average of k(x, x), and each φᵢ has
/// a mean square of 1 over the points. `white` is no part of the function, and is left out.
///
/// ```
/// use picogp::{Kernel, analysis::Spectrum};
///
/// // Straight lines are a space of two dimensions, however many points there are.
/// let kernel = Kernel::parse("linear(b=1)")?;
/// let spectrum = Spectrum::new(&kernel, [-3.0, -1.0, 1.0, 3.0], 1)?;
/// assert_eq!(spectrum.rank(), 2);
/// assert!((spectrum.eigenvalues()[0] - 5.0).abs() < 1e-12);
///
/// let at_ten = spectrum.eigenfunctions([10.0])?;
/// assert!((at_ten[0].abs() - 10.0 / 5f64.sqrt()).abs() < 1e-12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Spectrum<'a> {
    gp: Gp<'a>,
    points: Rows,
    eigenvalues: Vec<f64>,
    /// Each eigenfunction is a weighted sum of the kernel at the points; a column for each.
    weights: Array2<f64>,
}

impl<'a> Spectrum<'a> {
    /// The most points. Time grows as their cube.
    pub const MAX_POINTS: usize = MAX_ORDER;

    /// Finds every eigenvalue, and up to `functions` leading eigenfunctions. None is quickest.
    pub fn new<const NODES: usize, const K: u32>(
        kernel: &'a Kernel<NODES, K>,
        points: impl Inputs,
        functions: usize,
    ) -> Result<Self, Error> {
        let points = points.into_iter();
        Error::check_points(points.len(), Self::MAX_POINTS)?;
        Self::on(kernel.into(), Rows::new(points)?, functions)
    }

    fn on(gp: Gp<'a>, points: Rows, functions: usize) -> Result<Self, Error> {
        let count = points.len() as f64;
        let Eigen { values: mut eigenvalues, vectors: mut weights } =
            Eigen::to_rank(points.gram(gp)?, points.len(), functions)?;
        for (mut vector, value) in weights.columns_mut().into_iter().zip(&eigenvalues) {
            // Not the largest entry's sign: on symmetric points, rounding would choose between two.
            let large = 0.7 * vector.fold(0.0, |most, u| u.abs().max(most));
            let sign = vector.iter().find(|u| u.abs() > large).map_or(1.0, |u| u.signum());
            vector *= sign * count.sqrt() / value;
        }
        eigenvalues.iter_mut().for_each(|value| *value /= count);
        Ok(Self { gp, points, eigenvalues, weights })
    }

    /// One for each point, largest first. Those that are lost in rounding are 0.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// How many eigenvalues are above 0.
    pub fn rank(&self) -> usize {
        self.eigenvalues.partition_point(|&value| value > 0.0)
    }

    /// The sum of the eigenvalues, which is the prior variance averaged over the points.
    pub fn variance(&self) -> f64 {
        self.eigenvalues.iter().sum()
    }

    /// Each eigenvalue above 0, as a share of their sum.
    fn shares(&self) -> impl Iterator<Item = f64> {
        let variance = self.variance();
        self.eigenvalues[..self.rank()].iter().map(move |value| value / variance)
    }

    /// (Σλ)²/Σλ², which is m when m eigenvalues are equal and the rest are 0.
    pub fn effective_dimensions(&self) -> f64 {
        self.shares().map(|share| share * share).reduce(|a, b| a + b).map_or(0.0, f64::recip)
    }

    /// The fewest eigenfunctions that carry this share, from 0 to 1, of the variance.
    pub fn dimensions_for(&self, share: f64) -> usize {
        let before_each =
            self.shares().scan(0.0, |sum, own| Some(core::mem::replace(sum, *sum + own)));
        before_each.take_while(|&carried| carried < share).count()
    }

    /// Σ λ/(λ + noise/n): how many numbers a fit on these n points learns, if the kernel's
    /// `white` terms give its noise.
    pub fn degrees_of_freedom(&self) -> Option<f64> {
        let noise = self.gp.kernel.noise::<f64>()? / self.points.len() as f64;
        let learned = self.eigenvalues[..self.rank()].iter().map(|value| value / (value + noise));
        Some(learned.fold(0.0, |sum, part| sum + part))
    }

    /// How many eigenfunctions there are: as many as were asked for, or the rank if that is less.
    pub fn functions(&self) -> usize {
        self.weights.ncols()
    }

    /// The eigenfunctions at any points, by Nyström's extension: all of them at the first point,
    /// then all at the second, and so on.
    pub fn eigenfunctions(&self, points: impl Inputs) -> Result<Vec<f64>, Error> {
        let queries = Rows::with_inputs(self.points.inputs, points.into_iter())?;
        let count = self.points.len();
        let values = queries.in_batches(count * (self.functions() + queries.inputs), |batch| {
            let kernel = self.points.cross_gram(self.gp, batch.clone())?;
            Ok(view(&kernel, (batch.len(), count)).dot(&self.weights).into_iter().collect())
        })?;
        Error::check_finite(values.iter().copied())?;
        Ok(values)
    }
}
