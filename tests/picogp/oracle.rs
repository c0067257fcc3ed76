//! The textbook definitions, on `std`'s functions and nalgebra's dense algebra.
//! It shares only the parser with the library.

use std::f64::consts::{PI, TAU};

use nalgebra::{DMatrix, DVector};
use picogp::syntax::{Call, Expr, Form, Kind, Value};

use crate::network_oracle::{layered, recurrent};
use crate::support::Rows;

pub fn covariance(expr: Expr<'_>, x: &[f64], z: &[f64]) -> f64 {
    match expr.form() {
        Form::Constant(number) => number.value,
        Form::Sum(terms) => terms.map(|term| covariance(term, x, z)).sum(),
        Form::Product(factors) => factors.map(|factor| covariance(factor, x, z)).product(),
        Form::Power(base, power) => covariance(base, x, z).powi(power as i32),
        Form::Call(call) => named(call, x, z),
    }
}

fn named(call: Call<'_>, x: &[f64], z: &[f64]) -> f64 {
    let dims: Vec<usize> = match call.get("dims") {
        Some(Value::List(dims)) => dims.map(|dim| dim.value as usize).collect(),
        _ => (0..x.len()).collect(),
    };
    let at = |name, default, i| match call.get(name) {
        Some(Value::One(number)) => number.value,
        Some(Value::List(mut list)) => list.nth(i).unwrap().value,
        _ => default,
    };
    let get = |name, default| at(name, default, 0);
    let sum = |term: &dyn Fn(usize, f64) -> f64| -> f64 {
        dims.iter().enumerate().map(|(i, &dim)| term(i, x[dim] - z[dim])).sum()
    };
    let seen = |point: &[f64]| -> Vec<f64> { dims.iter().map(|&dim| point[dim]).collect() };
    let dot = |a: &[f64], b: &[f64]| -> f64 { dims.iter().map(|&dim| a[dim] * b[dim]).sum() };
    let r = sum(&|i, gap| (gap / at("l", 1.0, i)).powi(2)).sqrt();
    let (s3, s5) = (3f64.sqrt() * r, 5f64.sqrt() * r);

    match call.kind() {
        Kind::Rbf => (-r * r / 2.0).exp(),
        Kind::Matern12 => (-r).exp(),
        Kind::Matern32 => (1.0 + s3) * (-s3).exp(),
        Kind::Matern52 => (1.0 + s5 + s5 * s5 / 3.0) * (-s5).exp(),
        Kind::Rq => (1.0 + r * r / (2.0 * get("alpha", 1.0))).powf(-get("alpha", 1.0)),
        Kind::Periodic => {
            let term = |i, gap: f64| ((PI * gap / at("p", 1.0, i)).sin() / at("l", 1.0, i)).powi(2);
            (-2.0 * sum(&term)).exp()
        }
        Kind::Cosine => (TAU * sum(&|i, gap| gap / at("p", 1.0, i))).cos(),
        Kind::Category => (-64.0 * std::f64::consts::LN_2 * r * r).exp(),
        Kind::Linear => dot(x, z) + get("b", 0.0),
        Kind::Poly => (dot(x, z) + get("b", 1.0)).powf(get("degree", 2.0)),
        Kind::Wendland => {
            let q = get("q", 1.0);
            let j = (dims.len() / 2) as f64 + q + 1.0;
            let quadratic = ((j * j + 4.0 * j + 3.0) * r * r + (3.0 * j + 6.0) * r + 3.0) / 3.0;
            (1.0 - r).max(0.0).powf(j + q) * [1.0, (j + 1.0) * r + 1.0, quadratic][q as usize]
        }
        Kind::Nngp | Kind::Ntk | Kind::ConvNngp | Kind::ConvNtk => {
            layered(call, &seen(x), &seen(z))
        }
        Kind::RnnNngp => recurrent(call, &seen(x), &seen(z)),
        Kind::White => 0.0,
        other => panic!("the oracle has no {other:?}"),
    }
}

pub fn matrix(expr: Expr<'_>, rows: &Rows, columns: &Rows) -> DMatrix<f64> {
    DMatrix::from_fn(rows.len(), columns.len(), |i, j| covariance(expr, &rows[i], &columns[j]))
}

pub struct Posterior {
    pub mean: DVector<f64>,
    pub covariance: DMatrix<f64>,
    pub log_likelihood: f64,
}

/// With a prior mean of zero, and one noise variance for each point.
pub fn posterior(expr: Expr<'_>, x: &Rows, y: &[f64], noise: &[f64], z: &Rows) -> Posterior {
    fitted(expr, x, y, noise)(z)
}

/// The same, fitted once for many queries.
pub fn fitted<'a>(
    expr: Expr<'a>,
    x: &'a Rows,
    y: &[f64],
    noise: &[f64],
) -> impl Fn(&Rows) -> Posterior + use<'a> {
    let system = matrix(expr, x, x) + DMatrix::from_diagonal(&DVector::from_column_slice(noise));
    let (factor, y) = (system.cholesky().unwrap(), DVector::from_column_slice(y));
    let weights = factor.solve(&y);
    let log_likelihood =
        -0.5 * (y.dot(&weights) + factor.ln_determinant() + y.len() as f64 * TAU.ln());
    move |z| {
        let cross = matrix(expr, x, z);
        let covariance = matrix(expr, z, z) - cross.tr_mul(&factor.solve(&cross));
        Posterior { mean: cross.tr_mul(&weights), covariance, log_likelihood }
    }
}
