//! Series of products of one function for each input, up to a total degree, a strip of points at a time.

use alloc::vec;
use alloc::vec::Vec;
use core::f64::consts::LN_2;

use crate::kernel::TILE;
use crate::num::{Lanes, Smooth};

/// Functions fₙ(t), scaled to stay near 1.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// (√2·t)ⁿ/√n!.
    Powers,
    /// Those times e^−t².
    Damped,
    /// e^−t²·Hₙ(t)/√(2ⁿ·n!).
    Hermite,
}

/// A point is taken to be no further than this along an input. There e^−t² is already zero, and no
/// power has overflowed.
const FARTHEST: f64 = 40.0;

/// The terms below a total degree, in *rows* along the last input.
pub struct Expansion {
    inputs: usize,
    order: usize,
    pub terms: usize,
    /// For each row, where its factors for the other inputs are in the table, and then its length.
    rows: Vec<usize>,
    /// For each degree, what the last value times t, and the one before, go into the next by.
    recurrence: Vec<[f64; 2]>,
}

impl Expansion {
    pub fn new(inputs: usize, order: usize) -> Self {
        let mut rows = vec![order];
        for input in 0..inputs - 1 {
            let mut longer = Vec::new();
            for row in rows.chunks(input + 1) {
                for degree in 0..row[input] {
                    longer.extend(&row[..input]);
                    longer.extend([input * order + degree, row[input] - degree]);
                }
            }
            rows = longer;
        }
        // Features are in units where the kernel is 2^−r².
        let step =
            |n: usize| [2.0 * LN_2, n as f64].map(|above| libm::sqrt(above / (n + 1) as f64));
        let terms = rows.chunks(inputs).map(|row| row[inputs - 1]).sum();
        Self { inputs, order, terms, rows, recurrence: (0..order).map(step).collect() }
    }

    /// The strips in a table.
    pub fn table_len(&self) -> usize {
        self.inputs * self.order
    }

    /// Tabulates each function of each input, at one strip of a tile and about a centre.
    #[inline(always)]
    pub fn tabulate<V: Lanes>(
        &self,
        (family, mut factor): (Family, V),
        (tile, strip): (&[[V::Real; TILE]], usize),
        centre: &[f64],
        table: &mut [V::Array],
    ) {
        let (zero, limit) = (factor.constant(0.0), factor.constant(FARTHEST));
        let mut squared = zero;
        for input in (0..self.inputs).rev() {
            let offset =
                zero.load(&zero.strips(&tile[input])[strip]) - zero.constant(centre[input]);
            let offset = zero - (zero - offset.at_most(limit)).at_most(limit);
            squared = squared.plus_product(offset, offset);
            if input == 0 && family != Family::Powers {
                factor = factor * squared.exp2_neg();
            }
            let (mut value, mut before) =
                (if input == 0 { factor } else { zero.constant(1.0) }, zero);
            for (to, &[up, back]) in table[input * self.order..].iter_mut().zip(&self.recurrence) {
                value.store(to);
                let next = value * (offset * zero.constant(up));
                let is_hermite = family == Family::Hermite;
                (value, before) = (
                    if is_hermite { next.minus_product(before, zero.constant(back)) } else { next },
                    value,
                );
            }
        }
    }

    /// The product of a row's factors for all inputs but the last.
    #[inline(always)]
    fn leading<V: Lanes>(&self, zero: V, row: &[usize], table: &[V::Array]) -> V {
        let mut product = zero.constant(1.0);
        for &place in &row[..self.inputs - 1] {
            product = product * zero.load(&table[place]);
        }
        product
    }

    /// Adds each term's value to its strip of `moments`.
    #[inline(always)]
    pub fn add_terms<V: Lanes>(&self, zero: V, table: &[V::Array], moments: &mut [V::Array]) {
        let (last, mut start) = (&table[self.table_len() - self.order..], 0);
        for row in self.rows.chunks_exact(self.inputs) {
            let (leading, len) = (self.leading(zero, row, table), row[self.inputs - 1]);
            for (moment, value) in moments[start..start + len].iter_mut().zip(last) {
                zero.load(moment).plus_product(leading, zero.load(value)).store(moment);
            }
            start += len;
        }
    }

    /// The sum of the terms, each times its moment.
    #[inline(always)]
    pub fn sum<V: Lanes>(&self, zero: V, table: &[V::Array], moments: &[V::Real]) -> V {
        let (last, mut start, mut sum) = (&table[self.table_len() - self.order..], 0, zero);
        for row in self.rows.chunks_exact(self.inputs) {
            let (mut along, len) = (zero, row[self.inputs - 1]);
            for (&moment, value) in moments[start..start + len].iter().zip(last) {
                along = along.plus_product(zero.splat(moment), zero.load(value));
            }
            sum = sum.plus_product(along, self.leading(zero, row, table));
            start += len;
        }
        sum
    }
}
