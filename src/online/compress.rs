//! A basis as an ordinary model, with one triangle where the learner has two.
//!
//! The basis explains φᵀ(I − (RRᵀ)⁻¹)φ of a query's variance. With that matrix as UᵀU for a lower
//! triangular U, this is ‖(L·U⁻¹)⁻¹k‖², so L·U⁻¹ serves as the model's factor.

use super::{Basis, Learner};
use crate::gp::{Error, Model, Summary, VarianceMethod};
use crate::linalg::{Factor, packed_len};
use crate::num::{Real, Simd};

impl<T: Real, M: AsRef<[T]>, const K: u32> Learner<T, M, Basis, K> {
    /// An ordinary model with the same means and variances, made in O(M³). `memory` needs as much
    /// room as the learner's.
    pub fn to_model<N: AsMut<[T]>>(&self, mut memory: N) -> Result<Model<T, N, K>, Error> {
        let Model { layout, summary, simd, .. } = &self.model;
        let (numbers, end) = (memory.as_mut(), layout.program.end);
        Error::check_room(end + self.len, numbers.len())?;
        let (kept, scratch) = numbers.split_at_mut(end);
        kept.copy_from_slice(&self.model.memory.as_ref()[..end]);

        let (packed, vector) = (&mut kept[layout.solver], &mut scratch[..self.len]);
        write_explained(
            *simd,
            Factor { packed: self.learned().extra, order: self.len },
            packed,
            vector,
        );
        factorize_backwards(packed, self.len);
        divide(*simd, self.model.posterior().factor(), packed, vector);
        if !packed.iter().all(|entry| entry.is_finite()) {
            return Err(Error::IllConditioned(T::PRECISION));
        }
        let summary = Summary { method: VarianceMethod::Basis, ..*summary };
        Ok(Model { memory, layout: *layout, summary, simd: *simd })
    }
}

#[cfg(feature = "alloc")]
impl<S: Real, M: AsRef<[S]>, const K: u32> Model<S, M, K> {
    /// A model of at most so many points, in precision `T`, that has learned from all of this one's
    /// data through a [`Basis`].
    ///
    /// ```
    /// use picogp::{Gp, Kernel};
    ///
    /// let kernel = Kernel::parse("rbf(l=100) + white(v=0.01)")?;
    /// let large = Gp::new(&kernel).fit::<f64>(0..500, (0..500).map(|x| (f64::from(x) / 90.0).sin()))?;
    /// let small = large.compress::<f32>(12)?;
    /// assert!((f64::from(small.mean(123)?) - large.mean(123)?).abs() < 1e-3);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn compress<T: Real>(
        &self,
        points: usize,
    ) -> Result<Model<T, alloc::vec::Vec<T>, K>, Error> {
        let basis = Basis::new(points.min(self.points()));
        let memory = || crate::gp::zeros(basis.memory_len(self));
        basis.start::<T, _, S, _>(self, memory()?)?.to_model(memory()?)
    }
}

/// Writes the lower triangle of I − (RRᵀ)⁻¹.
fn write_explained<T: Real>(
    simd: Simd,
    precision: Factor<'_, T>,
    packed: &mut [T],
    column: &mut [T],
) {
    for row in 0..column.len() {
        column.fill(T::ZERO);
        column[row] = -T::ONE;
        precision.solve(simd, column);
        column[row] += T::ONE;
        packed[packed_len(row)..][..=row].copy_from_slice(&column[..=row]);
    }
}

/// Replaces a matrix with U, in the form of a [`Factor`]. Its entries are at most 1, and its
/// diagonal is raised just past their rounding, as data may say nothing of some direction.
fn factorize_backwards<T: Real>(packed: &mut [T], order: usize) {
    let jitter = T::from_f64(4.0) * T::from_count(order).root() * T::EPSILON;
    for last in (0..order).rev() {
        let (above, rest) = packed.split_at_mut(packed_len(last));
        let (row, diagonal) = rest.split_at_mut(last);
        diagonal[0] = T::ONE / (diagonal[0].at_least(T::ZERO) + jitter).root();
        row.iter_mut().for_each(|entry| *entry *= diagonal[0]);
        for (i, &share) in row.iter().enumerate() {
            let entries = above[packed_len(i)..][..=i].iter_mut();
            entries.zip(&*row).for_each(|(entry, &other)| *entry -= share * other);
        }
    }
}

/// Replaces U with L·U⁻¹, from the last row up, since a row needs none below it.
fn divide<T: Real>(simd: Simd, lower: Factor<'_, T>, packed: &mut [T], vector: &mut [T]) {
    for last in (0..vector.len()).rev() {
        let row = &mut vector[..=last];
        row.copy_from_slice(lower.row(last));
        row[last] = T::ONE / row[last];
        Factor { packed, order: last + 1 }.solve_upper(simd, row);
        row[last] = T::ONE / row[last];
        packed[packed_len(last)..][..=last].copy_from_slice(row);
    }
}
