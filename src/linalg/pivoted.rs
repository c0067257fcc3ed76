//! Cholesky with pivoting: a factor of a matrix that may be singular, which grows by a column at a
//! time and reads only the columns that are chosen.

use core::marker::PhantomData;

use super::dot;
use crate::num::{Real, Simd, for_each_chunk, threads_for};

/// L, of [`rank`](Self::rank) columns, in memory `M`. The caller chooses each pivot, and when to stop.
pub struct PivotedCholesky<T, M> {
    simd: Simd,
    remaining: M,
    /// For each row of the matrix, one of L with room for `most` columns.
    rows: M,
    most: usize,
    rank: usize,
    precision: PhantomData<T>,
}

impl<T: Real, M: AsRef<[T]> + AsMut<[T]>> PivotedCholesky<T, M> {
    /// Starts from the matrix's `diagonal`. Each column of L takes as many numbers of `rows`.
    pub fn new(simd: Simd, diagonal: M, rows: M) -> Self {
        let most = rows.as_ref().len() / diagonal.as_ref().len().max(1);
        Self { simd, remaining: diagonal, rows, most, rank: 0, precision: PhantomData }
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The diagonal of the matrix less L·Lᵀ, which is zero at each pivot.
    pub fn remaining(&self) -> &[T] {
        self.remaining.as_ref()
    }

    pub fn row(&self, index: usize) -> &[T] {
        &self.rows.as_ref()[index * self.most..][..self.rank]
    }

    /// Adds a column, given that there is room, as if the pivot were observed with this noise.
    /// `column` is the matrix's, and becomes L's.
    pub fn add(&mut self, pivot: usize, noise: T, column: &mut [T]) {
        const TASK: usize = 256;
        let (Self { simd, most, rank, .. }, remaining) = (&*self, self.remaining());
        let (rows, own, column) =
            (self.rows.as_ref(), self.row(pivot), &mut column[..remaining.len()]);
        let shrink = T::ONE / (remaining[pivot] + noise).root();
        for_each_chunk(threads_for(16 * rank * column.len()), column, TASK, |task, entries| {
            for (entry, row) in entries.iter_mut().zip(rows[task * TASK * most..].chunks(*most)) {
                *entry = (*entry - dot(*simd, row, own)) * shrink;
            }
        });
        column[pivot] = remaining[pivot] * shrink;
        let rows = self.rows.as_mut().chunks_mut(self.most).zip(self.remaining.as_mut());
        for ((row, left), entry) in rows.zip(column) {
            // Rounding must not give a row more variance than it has.
            if *entry * *entry > *left {
                let most = left.at_least(T::ZERO).root();
                *entry = entry.at_most(most).at_least(-most);
            }
            (row[self.rank], *left) = (*entry, (*left - *entry * *entry).at_least(T::ZERO));
        }
        self.remaining.as_mut()[pivot] = T::ZERO;
        self.rank += 1;
    }
}
