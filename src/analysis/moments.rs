//! The second and fourth moments of networks' outputs, with standard errors.

use alloc::vec::Vec;

use ndarray::Array2;
use ndarray::linalg::general_mat_mul;

use super::Error;
use super::finite::OUTPUTS;

/// A number measured by random draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The measurement.
    pub value: f64,
    /// Its standard error.
    pub error: f64,
}

/// How the outputs f and g of finite networks at two points vary together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moments {
    /// The two points, counted from 0. The first is not after the second.
    pub points: [usize; 2],
    /// The kernel there, which the covariance tends to.
    pub kernel: f64,
    /// The average of f·g. The outputs' mean is 0 by symmetry.
    pub covariance: Estimate,
    /// (E f²g² − 2·(E fg)²)/(E f² · E g²) − 1, which at one point is the excess kurtosis.
    /// It is 0 for a Gaussian process, and is given as 0 if an output never varies.
    pub kurtosis: Estimate,
}

/// Sums over a group of networks, for each pair of points.
pub struct Sums {
    count: f64,
    products: Array2<f64>,
    squared_products: Array2<f64>,
}

impl Sums {
    pub fn new(points: usize) -> Self {
        let zeros = Array2::zeros((points, points));
        Self { count: 0.0, products: zeros.clone(), squared_products: zeros }
    }

    /// Adds one network's outputs, measured in a unit for each point so that their fourth powers
    /// stay in range.
    pub fn add(&mut self, outputs: &[f64], units: &[f64]) {
        let scaled = |(point, output)| outputs[point * OUTPUTS + output] / units[point];
        let first = Array2::from_shape_fn((units.len(), OUTPUTS), scaled);
        for (sums, powers) in
            [(&mut self.squared_products, &first * &first), (&mut self.products, first)]
        {
            general_mat_mul(1.0, &powers, &powers.t(), 1.0, sums);
        }
        self.count += OUTPUTS as f64;
    }

    /// The multiplications in [`add`](Self::add).
    pub fn cost(points: usize) -> f64 {
        (2 * OUTPUTS * points * points) as f64
    }

    /// The count, and the sums of fg, f², g² and f²g².
    fn of_pair(&self, [i, j]: [usize; 2]) -> [f64; 5] {
        let second = &self.products;
        [self.count, second[(i, j)], second[(i, i)], second[(j, j)], self.squared_products[(i, j)]]
    }
}

impl Moments {
    /// From two or more independent groups, whose outputs were measured in `units`.
    pub(super) fn new(
        points: [usize; 2],
        kernel: f64,
        groups: &[Sums],
        units: &[f64],
    ) -> Result<Self, Error> {
        let groups: Vec<[f64; 5]> = groups.iter().map(|sums| sums.of_pair(points)).collect();
        let Estimate { value, error } = jackknife(&groups, |[count, fg, ..]| fg / count);
        let unit = units[points[0]] * units[points[1]];
        let covariance = Estimate { value: value * unit, error: error * unit };
        let kurtosis = jackknife(&groups, |[count, fg, ff, gg, ffgg]| {
            if ff * gg == 0.0 { 0.0 } else { (count * ffgg - 2.0 * fg * fg) / (ff * gg) - 1.0 }
        });
        Error::check_finite([covariance, kurtosis].iter().flat_map(|e| [e.value, e.error]))?;
        Ok(Self { points, kernel, covariance, kurtosis })
    }
}

/// A statistic of the groups' totals, with an error from how it moves as each group is left out.
fn jackknife(groups: &[[f64; 5]], statistic: impl Fn([f64; 5]) -> f64) -> Estimate {
    let total: [f64; 5] = core::array::from_fn(|k| groups.iter().map(|group| group[k]).sum());
    let without = |group: &[f64; 5]| statistic(core::array::from_fn(|k| total[k] - group[k]));
    let count = groups.len() as f64;
    let centre = groups.iter().map(without).sum::<f64>() / count;
    let squares: f64 = groups.iter().map(|group| (without(group) - centre).powi(2)).sum();
    Estimate { value: statistic(total), error: (squares * (count - 1.0) / count).sqrt() }
}
