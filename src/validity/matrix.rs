//! The verdict on one matrix.

use alloc::vec::Vec;

use ndarray::Array2;

use super::{Error, Margin, Verdict, Witness};
use crate::Real;
use crate::linalg::Symmetric;

/// A smaller witness must keep this share of the negative variance.
const KEPT: f64 = 0.1;

pub struct Matrix {
    /// Divided by `unit`, as the eigensolver squares them.
    entries: Array2<f64>,
    /// The size of the largest finite entry.
    pub unit: f64,
    /// How far each of `entries` may be off.
    pub error: f64,
}

impl Matrix {
    pub fn new<T: Real>(entries: &[T], order: usize, roundings: f64) -> Self {
        let sizes = entries.iter().map(|entry| entry.to_f64().abs());
        let least = T::MIN_POSITIVE.to_f64();
        let unit = sizes.filter(|size| size.is_finite()).fold(least, f64::max);
        Self {
            entries: Array2::from_shape_fn((order, order), |(i, j)| {
                entries[i * order + j].to_f64() / unit
            }),
            unit,
            error: roundings * (T::EPSILON.to_f64() + least / unit),
        }
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let order = self.entries.nrows();
        (0..order).flat_map(move |i| (0..order).map(move |j| (i, j)))
    }

    pub fn overflows(&self) -> bool {
        self.pairs().any(|at| self.entries[at].is_infinite())
    }

    /// The largest difference of an entry from the other's.
    pub fn distance(&self, other: &Self) -> f64 {
        let ratio = other.unit / self.unit;
        let differences = self.pairs().map(|at| self.entries[at] - ratio * other.entries[at]);
        differences.map(f64::abs).fold(0.0, f64::max)
    }

    /// The least variance of the difference between two rows.
    pub fn closest(&self) -> f64 {
        let k = &self.entries;
        let pairs = self.pairs().filter(|(i, j)| i < j);
        pairs.map(|(i, j)| k[(i, i)] + k[(j, j)] - 2.0 * k[(i, j)]).fold(2.0, f64::min)
    }

    pub fn judge(&self) -> Result<Verdict<usize>, Error> {
        let k = &self.entries;
        if let Some(pair) = self.pairs().find(|&at| !k[at].is_finite()) {
            return Ok(Verdict::NotFinite(pair.into()));
        }
        let differs = |&(i, j): &(usize, usize)| (k[(i, j)] - k[(j, i)]).abs() > 2.0 * self.error;
        if let Some(pair) = self.pairs().find(differs) {
            return Ok(Verdict::Asymmetric(pair.into()));
        }
        let least = self.least((0..k.nrows()).collect())?;
        Ok(if least.variance < -least.rounding {
            Verdict::Indefinite(least)
        } else {
            let [eigenvalue, rounding] = [least.variance, least.rounding].map(|v| v / self.unit);
            Verdict::Passed(Margin { eigenvalue, rounding, sets: 1 })
        })
    }

    /// The weights on these rows that have the least variance, whatever its sign.
    fn least(&self, rows: Vec<usize>) -> Result<Witness<usize>, Error> {
        let k = |i: usize, j: usize| self.entries[(rows[i], rows[j])];
        let (order, part) = (rows.len(), |i, j| 0.5 * (k(i, j) + k(j, i)));
        let vectors = Symmetric::new(order, part, true).ok_or(Error::NotConverged)?.vectors(order);
        let weights: Vec<f64> = vectors.chunks(order).map(|row| row[order - 1]).collect();
        // Summed afresh, so that a witness owes nothing to the eigensolver's accuracy.
        let weighted = |term: &dyn Fn(usize) -> f64| -> f64 {
            weights.iter().enumerate().map(|(i, weight)| weight * term(i)).sum()
        };
        let variance = self.unit * weighted(&|j| weighted(&|i| part(i, j)));
        let size: f64 = weights.iter().map(|weight| weight.abs()).sum();
        Ok(Witness {
            points: rows,
            weights,
            variance,
            rounding: self.unit * self.error * size * size,
        })
    }

    /// Drops the lightest rows, as many at a time as it can, while a clear witness is left.
    pub fn shrink(&self, mut witness: Witness<usize>) -> Result<Witness<usize>, Error> {
        let (limit, mut dropped) = (KEPT * witness.variance, witness.points.len() / 2);
        while dropped > 0 {
            let mut rows: Vec<_> = witness.weights.iter().zip(&witness.points).collect();
            rows.sort_by(|(a, _), (b, _)| a.abs().total_cmp(&b.abs()));
            let mut kept: Vec<usize> = rows[dropped..].iter().map(|&(_, &row)| row).collect();
            kept.sort_unstable();
            let smaller = self.least(kept)?;
            if smaller.variance < limit.min(-smaller.rounding) {
                witness = smaller;
            } else {
                dropped /= 2;
            }
            dropped = dropped.min(witness.points.len() / 2);
        }
        Ok(witness)
    }
}
