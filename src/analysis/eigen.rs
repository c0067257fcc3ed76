//! Eigenvalues and eigenvectors of a kernel matrix.

use alloc::vec::Vec;

use faer::{Mat, MatRef, Side};

use super::Error;

/// The most points, for a matrix of 512 MiB. Its eigenvectors take several more like it.
pub const MAX_ORDER: usize = 8192;

pub struct Eigen {
    /// Largest first. Rounding may leave the last ones a little below zero.
    pub values: Vec<f64>,
    /// A unit column for each of the first values.
    pub vectors: Mat<f64>,
}

impl Eigen {
    /// Finds all the values and vectors of a positive semi-definite matrix.
    pub fn complete(mut matrix: Vec<f64>, order: usize) -> Result<Self, Error> {
        let (matrix, unit) = normalise(&mut matrix, order);
        Self::dense(matrix, order)?.times(unit)
    }

    /// Finds the values and up to `vectors` vectors, as far as the [`rank`](Self::rank). That is
    /// far quicker for a smooth kernel of few inputs, whose rank is low.
    pub fn to_rank(mut matrix: Vec<f64>, order: usize, vectors: usize) -> Result<Self, Error> {
        let (matrix, unit) = normalise(&mut matrix, order);
        let found = match thin_root(matrix) {
            Some(root) => Self::of_root(root.as_ref())?,
            None => Self::dense(matrix, vectors)?,
        };
        let mut found = found.times(unit)?;
        let rank = found.rank();
        found.values[rank..].fill(0.0);
        found.vectors = found.vectors.subcols(0, vectors.min(rank)).to_owned();
        Ok(found)
    }

    fn dense(matrix: MatRef<'_, f64>, vectors: usize) -> Result<Self, Error> {
        if vectors == 0 {
            let mut values =
                matrix.self_adjoint_eigenvalues(Side::Lower).map_err(|_| Error::NotConverged)?;
            values.reverse();
            return Ok(Self { values, vectors: Mat::zeros(matrix.nrows(), 0) });
        }
        let found = matrix.self_adjoint_eigen(Side::Lower).map_err(|_| Error::NotConverged)?;
        let values = found.S().column_vector().iter().rev().copied().collect();
        Ok(Self { values, vectors: found.U().reverse_cols().to_owned() })
    }

    /// Of `root` times its transpose.
    fn of_root(root: MatRef<'_, f64>) -> Result<Self, Error> {
        let found = root.thin_svd().map_err(|_| Error::NotConverged)?;
        let mut values: Vec<f64> = found.S().column_vector().iter().map(|s| s * s).collect();
        values.resize(root.nrows(), 0.0);
        Ok(Self { values, vectors: found.U().to_owned() })
    }

    fn times(mut self, unit: f64) -> Result<Self, Error> {
        self.values.iter_mut().for_each(|value| *value *= unit);
        Error::check_finite(self.values.iter().copied())?;
        Ok(self)
    }

    /// About how far rounding moves each value.
    pub fn rounding(&self) -> f64 {
        f64::EPSILON * self.values[0]
    }

    /// How many values stand clear of rounding.
    pub fn rank(&self) -> usize {
        let floor = floor(self.values.len(), self.values[0]);
        self.values.partition_point(|&value| value > floor)
    }
}

/// The eigenvalue that rounding, in the entries and in the solver, could make out of 0.
fn floor(order: usize, largest: f64) -> f64 {
    16.0 * (order as f64).sqrt() * f64::EPSILON * largest
}

/// Divides by the largest entry, since the solvers square them, and gives that too.
fn normalise(matrix: &mut [f64], order: usize) -> (MatRef<'_, f64>, f64) {
    let unit = matrix.iter().step_by(order + 1).fold(f64::MIN_POSITIVE, |most, k| k.max(most));
    matrix.iter_mut().for_each(|entry| *entry /= unit);
    (MatRef::from_column_major_slice(matrix, order, order), unit)
}

/// R, if there is one of few columns with R·Rᵀ equal to the matrix up to rounding. This is
/// Cholesky with pivoting, which gives up before it costs much and leaves the matrix as it was.
fn thin_root(matrix: MatRef<'_, f64>) -> Option<Mat<f64>> {
    let order = matrix.nrows();
    let mut root = Mat::zeros(order, order / 6);
    let mut left: Vec<f64> = matrix.diagonal().column_vector().iter().copied().collect();
    // No more than the largest eigenvalue.
    let mut largest = 0.0;
    for rank in 0..root.ncols() {
        let pivot = (0..order).max_by(|&i, &j| left[i].total_cmp(&left[j]))?;
        let (before, size) = (root.subcols(0, rank), left[pivot].sqrt());
        if left[pivot] <= 0.0 {
            return None;
        }
        let column = (matrix.col(pivot) - before * before.row(pivot).transpose()) / size;
        root.col_mut(rank).copy_from(&column);
        largest = column.squared_norm_l2().max(largest);
        left.iter_mut().zip(column.iter()).for_each(|(left, r)| *left -= r * r);
        // What is left bounds the error in each eigenvalue.
        if left.iter().map(|left| left.abs()).sum::<f64>() <= floor(order, largest) / 2.0 {
            root.truncate(order, rank + 1);
            return Some(root);
        }
    }
    None
}
