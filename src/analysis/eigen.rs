//! Eigenvalues and eigenvectors of a kernel matrix.

use alloc::vec;
use alloc::vec::Vec;

use ndarray::{Array2, ArrayView2, s};

use super::Error;
use crate::Simd;
use crate::linalg::{PivotedCholesky, Symmetric, dot, largest};

/// The most points, for a matrix of 512 MiB. Its eigenvectors take several more like it.
pub const MAX_ORDER: usize = 8192;

pub struct Eigen {
    /// Largest first. Rounding may leave the last ones a little below zero.
    pub values: Vec<f64>,
    /// A unit column for each of the first values.
    pub vectors: Array2<f64>,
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
            Some(root) => Self::of_root(&root)?,
            None => Self::dense(matrix, vectors)?,
        };
        let mut found = found.times(unit)?;
        let rank = found.rank();
        found.values[rank..].fill(0.0);
        found.vectors = found.vectors.slice(s![.., ..vectors.min(rank)]).to_owned();
        Ok(found)
    }

    fn dense(matrix: ArrayView2<'_, f64>, vectors: usize) -> Result<Self, Error> {
        let (order, count) = (matrix.nrows(), vectors.min(matrix.nrows()));
        let found =
            Symmetric::new(order, |i, j| matrix[(i, j)], count > 0).ok_or(Error::NotConverged)?;
        Ok(Self {
            vectors: view(&found.vectors(count), (order, count)).to_owned(),
            values: found.values,
        })
    }

    /// Of R·Rᵀ, which has the eigenvalues of the far smaller Rᵀ·R.
    fn of_root(root: &Array2<f64>) -> Result<Self, Error> {
        let Self { mut values, vectors } = Self::dense(root.t().dot(root).view(), usize::MAX)?;
        let mut vectors = root.dot(&vectors);
        for mut vector in vectors.columns_mut() {
            vector /= vector.dot(&vector).sqrt();
        }
        values.resize(root.nrows(), 0.0);
        Ok(Self { values, vectors })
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
fn normalise(matrix: &mut [f64], order: usize) -> (ArrayView2<'_, f64>, f64) {
    let unit = matrix.iter().step_by(order + 1).fold(f64::MIN_POSITIVE, |most, k| k.max(most));
    matrix.iter_mut().for_each(|entry| *entry /= unit);
    (view(matrix, (order, order)), unit)
}

/// R, if there is one of few columns with R·Rᵀ equal to the matrix up to rounding. This is
/// Cholesky with pivoting, which gives up before it costs much and leaves the matrix as it was.
fn thin_root(matrix: ArrayView2<'_, f64>) -> Option<Array2<f64>> {
    let (order, simd) = (matrix.nrows(), Simd::best());
    let mut root = PivotedCholesky::new(simd, matrix.diag().to_vec(), vec![0.0; order / 6 * order]);
    // No more than the largest eigenvalue.
    let mut leading = 0.0;
    while root.rank() < order / 6 {
        let (pivot, left) = largest(root.remaining().iter().copied());
        let mut column = (left > 0.0).then(|| matrix.row(pivot).to_vec())?;
        root.add(pivot, 0.0, &mut column);
        leading = dot(simd, &column, &column).max(leading);
        // What is left bounds the error in each eigenvalue.
        if root.remaining().iter().sum::<f64>() <= floor(order, leading) / 2.0 {
            return Some(Array2::from_shape_fn((order, root.rank()), |(i, k)| root.row(i)[k]));
        }
    }
    None
}

/// Numbers that lie row by row, as a matrix of this shape.
pub fn view(numbers: &[f64], shape: (usize, usize)) -> ArrayView2<'_, f64> {
    ArrayView2::from_shape(shape, numbers).expect("the shape is that of the numbers")
}
