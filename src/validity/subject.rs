//! What a search evaluates: a user's function, or a kernel of the language.

use alloc::vec;
use alloc::vec::Vec;

use super::matrix::Matrix;
use crate::kernel::{Program, Shape};
use crate::syntax::{Expr, Form, compile};
use crate::{Error, Gp, Precision, Real};

pub trait Subject {
    fn precision(&self) -> Precision;
    /// About how many multiplications a pair takes.
    fn cost(&self, inputs: usize) -> f64;
    /// Moves a point to a near one that it takes.
    fn admit(&self, _point: &mut [f64]) {}
    /// Its values, unless it refuses these points.
    fn matrix(&self, points: &[Vec<f64>], roundings: f64) -> Option<Matrix>;
}

type Covariance<'a, T> = dyn Fn(&[T], &[T]) -> T + 'a;

pub struct Function<'a, T>(pub &'a Covariance<'a, T>);

impl<T: Real> Subject for Function<'_, T> {
    fn precision(&self) -> Precision {
        T::PRECISION
    }

    fn cost(&self, inputs: usize) -> f64 {
        2.0 * inputs as f64
    }

    fn matrix(&self, points: &[Vec<f64>], roundings: f64) -> Option<Matrix> {
        let cast = |point: &Vec<f64>| point.iter().map(|&x| T::from_f64(x)).collect();
        let points: Vec<Vec<T>> = points.iter().map(cast).collect();
        let entries = points.iter().flat_map(|x| points.iter().map(|z| self.0(x, z)));
        Some(Matrix::new(&entries.collect::<Vec<_>>(), points.len(), roundings))
    }
}

pub struct Builtin<'a, T> {
    gp: Gp<'a>,
    code: Vec<T>,
    shape: Shape,
    pub amplification: f64,
}

impl<'a, T: Real> Builtin<'a, T> {
    pub fn new(gp: Gp<'a>, inputs: usize) -> Result<Self, Error> {
        let compiled = gp.check::<T>(inputs)?;
        let mut code = vec![T::ZERO; compiled.len];
        compile::<T, { crate::ALL_KERNELS }>(gp.kernel, inputs, &(), &mut code)?;
        Ok(Self { gp, code, shape: compiled.shape, amplification: amplification(gp.kernel) })
    }

    fn program(&self) -> Program<'_, T> {
        Program { code: &self.code, shape: &self.shape }
    }
}

impl<T: Real> Subject for Builtin<'_, T> {
    fn precision(&self) -> Precision {
        T::PRECISION
    }

    fn cost(&self, _: usize) -> f64 {
        let depths = self.gp.kernel.calls().filter_map(|call| call.number("depth"));
        self.program().cost(1, 1) as f64 * depths.fold(1.0, f64::max)
    }

    fn admit(&self, point: &mut [f64]) {
        for (column, most) in self.program().counts() {
            point[column.input] = point[column.input].abs().round() % (most + 1) as f64;
        }
    }

    fn matrix(&self, points: &[Vec<f64>], roundings: f64) -> Option<Matrix> {
        let mut entries = vec![T::ZERO; points.len().pow(2)];
        self.gp.cross_gram(points, points, &mut entries).ok()?;
        Some(Matrix::new(&entries, points.len(), roundings))
    }
}

/// How many times one formula's rounding the whole may have. The parser bounds the recursion.
fn amplification(expr: Expr<'_>) -> f64 {
    match expr.form() {
        Form::Constant(_) => 1.0,
        Form::Call(call) => call.number("depth").or(call.number("degree")).unwrap_or(1.0).max(1.0),
        // Each addition rounds once, and a formula is allowed 32 roundings.
        Form::Sum(terms) => {
            terms.clone().map(amplification).fold(1.0, f64::max) + terms.count() as f64 / 32.0
        }
        Form::Product(factors) => factors.map(amplification).sum(),
        Form::Power(base, power) => f64::from(power) * amplification(base),
    }
}
