//! A square root of a covariance that may be singular, by Cholesky with pivoting.
//!
//! It stops where only rounding is left, so it adds no jitter, and costs less the smoother the
//! covariance is.

use super::{dot, packed_len};
use crate::num::{Real, Simd, take};

/// R, of `rank` columns, with R·Rᵀ equal to a matrix up to rounding.
pub struct Semidefinite<'a, T> {
    /// R's rows, in the order that they were chosen, as a packed triangle.
    packed: &'a [T],
    /// As words, which row of the matrix each is.
    rows: &'a [T],
    pub rank: usize,
}

impl<'a, T: Real> Semidefinite<'a, T> {
    /// Factorises a packed lower triangle in place. Its rounding is relative to `sizes`, one for each
    /// row. `rows` and `remaining` are as long.
    pub fn new(
        simd: Simd,
        packed: &'a mut [T],
        sizes: &mut [T],
        rows: &'a mut [T],
        remaining: &mut [T],
    ) -> Self {
        let order = sizes.len();
        for i in 0..order {
            (rows[i], remaining[i]) = (T::from_word(i), packed[packed_len(i) + i]);
        }
        let mut rank = 0;
        while rank < order {
            let shares =
                (rank..order).map(|i| (i, remaining[i] / sizes[i].at_least(T::MIN_POSITIVE)));
            let (chosen, share) = shares
                .fold((rank, T::ZERO), |best, next| if next.1 > best.1 { next } else { best });
            if share <= T::EPSILON {
                break;
            }
            swap_rows_and_columns(packed, order, rank, chosen);
            [&mut *sizes, &mut *rows, &mut *remaining]
                .into_iter()
                .for_each(|list| list.swap(rank, chosen));

            let root = remaining[rank].root();
            let (above, below) = packed.split_at_mut(packed_len(rank + 1));
            let pivot_row = &mut above[packed_len(rank)..];
            pivot_row[rank] = root;
            let (reciprocal, mut below) = (T::ONE / root, below);
            for (i, remaining) in (rank + 1..order).zip(&mut remaining[rank + 1..]) {
                let row = take(&mut below, i + 1);
                let mut entry = (row[rank] - dot(simd, &row[..rank], pivot_row)) * reciprocal;
                // Rounding must not give a row more variance than it has.
                if entry * entry > *remaining {
                    let most = remaining.at_least(T::ZERO).root();
                    entry = entry.at_most(most).at_least(-most);
                }
                row[rank] = entry;
                *remaining -= entry * entry;
            }
            rank += 1;
        }
        Self { packed, rows, rank }
    }

    /// Adds R·x to `out`.
    pub fn add_product(&self, simd: Simd, x: &[T], out: &mut [T]) {
        for (i, row) in self.rows.iter().enumerate() {
            out[row.to_word()] +=
                dot(simd, &self.packed[packed_len(i)..][..self.rank.min(i + 1)], x);
        }
    }
}

/// Exchanges two indices, `a ≤ b`, of a packed symmetric matrix, apart from its diagonal.
fn swap_rows_and_columns<T>(packed: &mut [T], order: usize, a: usize, b: usize) {
    let at = |i: usize, j: usize| packed_len(i.max(j)) + i.min(j);
    (0..order).filter(|&k| k != a && k != b).for_each(|k| packed.swap(at(a, k), at(b, k)));
}
