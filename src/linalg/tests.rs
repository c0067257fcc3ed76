//! Each order of loops against nalgebra, at every size around their blocks' edges.

use std::{vec, vec::Vec};

use nalgebra::{DMatrix, DVector};

use super::rotate::{Sweep, X};
use super::{Factor, add_outer_product, delete_row};
use crate::num::{Real, Simd};

const SIZES: core::ops::RangeInclusive<usize> = 1..=50;

fn vector(order: usize) -> DVector<f64> {
    DVector::from_fn(order, |i, _| (1.0 + 2.3 * i as f64).sin())
}

fn matrix(order: usize) -> DMatrix<f64> {
    let x = vector(order);
    DMatrix::from_fn(order, order, |i, j| (-(x[i] - x[j]).abs()).exp() + f64::from(i == j))
}

/// nalgebra's factor, in our form.
fn packed<T: Real>(matrix: DMatrix<f64>) -> Vec<T> {
    let lower = matrix.cholesky().unwrap().unpack();
    let entry = |i, j| if i == j { 1.0 / lower[(i, j)] } else { lower[(i, j)] };
    let places = (0..lower.nrows()).flat_map(|i| (0..=i).map(move |j| (i, j)));
    places.map(|(i, j)| T::from_f64(entry(i, j))).collect()
}

fn assert_near<T: Real>(found: &[T], expected: impl IntoIterator<Item = T>) {
    for (index, expected) in expected.into_iter().enumerate() {
        let error = (found[index] - expected).abs();
        assert!(error < T::from_f64(100.0) * T::EPSILON, "{index}: off by {error:e}");
    }
}

#[test]
fn solves_by_columns_match_nalgebra() {
    for order in SIZES {
        let (mut x, packed) = (vector(order), packed::<f64>(matrix(order)));
        let (factor, cholesky) =
            (Factor { packed: &packed, order }, matrix(order).cholesky().unwrap());
        let energy = factor.whiten_by_columns(x.as_mut_slice()).unwrap();
        factor.solve_upper_by_columns(x.as_mut_slice()).unwrap();
        let expected = cholesky.solve(&vector(order));
        assert_near(x.as_slice(), expected.iter().copied());
        assert_near(&[energy], [expected.dot(&vector(order))]);
    }
}

#[test]
fn rotations_by_columns_match_nalgebra() {
    for (order, first) in SIZES.flat_map(|order| [(order, 0), (order, order / 3)]) {
        let (mut x, mut factor) = (vector(order), packed::<f64>(matrix(order)));
        x.rows_mut(0, first).fill(0.0);
        let mut rotations: Vec<_> = x.iter().skip(first).map(|&x| [x; 3]).collect();
        Sweep::<_, 0>::new(&mut factor, first, &mut rotations).run_by_columns().unwrap();
        assert_near(&factor, packed(matrix(order) + &x * x.transpose()));

        let (mut factor, mut rotations) = (packed::<f64>(matrix(order + 1)), vec![[0.0; 3]; order]);
        for (row, rotation) in (1..).zip(&mut rotations) {
            rotation[X] = factor[super::row_start(row)];
        }
        Sweep::<_, 1>::new(&mut factor, 0, &mut rotations).run_by_columns().unwrap();
        assert_near(&factor, packed(matrix(order + 1).remove_row(0).remove_column(0)));
    }
}

#[test]
fn rotations_match_nalgebra_on_every_instruction_set() {
    fn check<T: Real>(simd: Simd, order: usize, first: usize) {
        let (mut factor, rotations) = (packed::<T>(matrix(order)), &mut vec![[T::ZERO; 3]; order]);
        delete_row(simd, (&mut factor, order), first, rotations).unwrap();
        assert_near(&factor, packed(matrix(order).remove_row(first).remove_column(first)));

        let (mut x, mut factor) = (vector(order), packed::<T>(matrix(order)));
        x.rows_mut(0, first).fill(0.0);
        let entries = x.iter().skip(first).map(|&x| T::from_f64(x));
        add_outer_product(simd, (&mut factor, order), (first, entries), rotations).unwrap();
        assert_near(&factor, packed(matrix(order) + &x * x.transpose()));
    }
    for (simd, order) in Simd::available().flat_map(|simd| SIZES.map(move |order| (simd, order))) {
        for first in [0, order / 3, order - 1] {
            check::<f32>(simd, order, first);
            check::<f64>(simd, order, first);
        }
    }
}
