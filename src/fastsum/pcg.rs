//! Preconditioned conjugate gradients on several right-hand sides, which share each kernel sum.

use alloc::vec;
use alloc::vec::Vec;

use super::matrix::Matrix;
use crate::linalg::{Cg, NotConverged, add_multiple, dot, norm};
use crate::num::Random;

/// The solver aims this far below the tolerance, so that predictions are good to about that too.
const MARGIN: f64 = 1e-3;
/// It gives up on a column whose residual has not fallen for so many iterations.
const PATIENCE: u32 = 500;

/// P, a matrix that is near K + noise and easy to solve with.
pub trait Preconditioner {
    /// Multiplies columns by P⁻¹.
    fn solve(&self, vectors: &mut [f64]);
    fn log_determinant(&self) -> f64;
    /// Writes a random column whose covariance is P.
    fn sample(&self, random: &mut Random, out: &mut [f64]);
}

#[derive(Clone, Copy)]
pub struct Pcg<'a> {
    pub matrix: &'a Matrix<'a>,
    pub preconditioner: &'a dyn Preconditioner,
    pub cg: Cg,
}

pub struct Solved {
    pub x: Vec<f64>,
    /// The true `b − A·x`.
    pub residuals: Vec<f64>,
    pub iterations: u32,
}

/// One column's course: at each iteration its step, and rᵀP⁻¹r before that.
#[derive(Clone, Default)]
pub struct Course {
    pub steps: Vec<[f64; 2]>,
    /// Its least residual, and the iteration that reached it.
    best: Option<(f64, u32)>,
    is_over: bool,
}

/// The true residual that counts as converged.
pub fn tolerance(cg: Cg) -> f64 {
    cg.tolerance.unwrap_or(1e-6)
}

impl Matrix<'_> {
    /// The largest ‖residual‖/‖b‖ of any column; NaN if any is.
    pub fn relative(&self, residuals: &[f64], b: &[f64]) -> f64 {
        let columns = residuals.chunks(self.stride()).zip(b.chunks(self.stride()));
        let size = |column| norm(self.terms.simd, column);
        let shares = columns.map(|(residual, b)| size(residual) / size(b).max(f64::MIN_POSITIVE));
        shares.fold(0.0, |worst, share| if share > worst || share.is_nan() { share } else { worst })
    }
}

impl Pcg<'_> {
    /// Solves to the tolerance, and tries for residuals whose norms are below `wanted` too.
    pub fn solve(self, b: &[f64], wanted: f64) -> Result<Solved, NotConverged> {
        let (stride, simd) = (self.matrix.stride(), self.matrix.terms.simd);
        // Work at unit size, so that squares neither overflow nor vanish.
        let unit = |b: &[f64]| b.iter().fold(f64::MIN_POSITIVE, |most, x| most.max(x.abs()));
        let units: Vec<f64> = b.chunks(stride).map(unit).collect();
        let each_unit = || units.iter().flat_map(|&unit| core::iter::repeat_n(unit, stride));
        let b: Vec<f64> = b.iter().zip(each_unit()).map(|(b, unit)| b / unit).collect();
        let aims = b.chunks(stride).zip(&units).map(|(b, unit)| {
            let size = norm(simd, b);
            (MARGIN * tolerance(self.cg) * size).min(wanted / unit).max(1e-14 * size)
        });
        let aims: Vec<f64> = aims.collect();

        let mut solved = Solved { x: vec![0.0; b.len()], residuals: b.clone(), iterations: 0 };
        let mut reached = f64::MAX;
        // The running residual drifts from the true one; restart from that while it pays.
        while reached > tolerance(self.cg) {
            self.iterate(&mut solved, &aims);
            self.matrix.residuals(&b, &solved.x, &mut solved.residuals);
            let before =
                core::mem::replace(&mut reached, self.matrix.relative(&solved.residuals, &b));
            let may_go_on = reached < 0.5 * before && solved.iterations < self.cg.max_iterations;
            if !(reached <= tolerance(self.cg) || may_go_on) {
                return Err(NotConverged { iterations: solved.iterations, residual: reached });
            }
        }
        for vectors in [&mut solved.x, &mut solved.residuals] {
            vectors.iter_mut().zip(each_unit()).for_each(|(x, unit)| *x *= unit);
        }
        Ok(solved)
    }

    /// Goes on from a solution until each column's running residual is below its aim, or stalls.
    pub fn iterate(self, solved: &mut Solved, aims: &[f64]) -> Vec<Course> {
        let (stride, simd) = (self.matrix.stride(), self.matrix.terms.simd);
        let Solved { x, residuals, iterations } = solved;
        let (mut directions, mut work) = (vec![0.0; x.len()], vec![0.0; x.len()]);
        let mut courses = vec![Course::default(); aims.len()];
        let of = |column: usize| column * stride..(column + 1) * stride;
        while *iterations < self.cg.max_iterations {
            for (column, course) in courses.iter_mut().enumerate() {
                let size = norm(simd, &residuals[of(column)]);
                let best = course.best.filter(|best| best.0 <= size).unwrap_or((size, *iterations));
                course.best = Some(best);
                course.is_over |= size <= aims[column] || *iterations - best.1 > PATIENCE;
            }
            if courses.iter().all(|course| course.is_over) {
                break;
            }
            *iterations += 1;
            work.copy_from_slice(residuals);
            self.preconditioner.solve(&mut work);
            let mut squares = vec![0.0; aims.len()];
            for (column, course) in courses.iter().enumerate().filter(|(_, course)| !course.is_over)
            {
                squares[column] = dot(simd, &residuals[of(column)], &work[of(column)]);
                let keep = course.steps.last().map_or(0.0, |[_, before]| squares[column] / before);
                let entries = directions[of(column)].iter_mut().zip(&work[of(column)]);
                entries.for_each(|(direction, fresh)| *direction = fresh + keep * *direction);
            }
            self.matrix.apply(&directions, &mut work);
            for (column, course) in courses.iter_mut().enumerate() {
                let (direction, image) = (&directions[of(column)], &work[of(column)]);
                let step = squares[column] / dot(simd, direction, image);
                course.is_over |= !(step > 0.0 && step.is_finite());
                if !course.is_over {
                    add_multiple(&mut x[of(column)], step, direction);
                    add_multiple(&mut residuals[of(column)], -step, image);
                    course.steps.push([step, squares[column]]);
                }
            }
        }
        courses
    }
}
