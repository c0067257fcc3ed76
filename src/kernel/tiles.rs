//! How the features of a list of points are stored.

use core::ops::Range;

use super::fan::{Fan, Strided};
use crate::num::{Real, SMALL, Slices, shift_in};

/// Points are stored sixteen at a time, feature by feature, so that a SIMD load takes one feature
/// of neighbouring points.
pub const TILE: usize = 16;

/// `points` rounded up to whole tiles.
pub const fn padded(points: usize) -> usize {
    points.saturating_add(TILE - 1) / TILE * TILE
}

/// The features of a list of points. The last tile is padded with zeros.
#[derive(Clone, Copy)]
pub struct Points<'a, T> {
    rows: &'a [[T; TILE]],
    /// The rows from one tile to the next.
    stride: usize,
    features: usize,
    pub len: usize,
}

impl<'a, T: Real> Points<'a, T> {
    #[inline(always)]
    pub fn new(tiles: &'a [T], features: usize, len: usize) -> Self {
        Self { rows: tiles.as_chunks().0, stride: features, features, len }
    }

    /// The points in a range that starts a tile.
    pub fn within(self, range: Range<usize>) -> Self {
        Self { rows: self.rows.part(range.start / TILE * self.stride..), len: range.len(), ..self }
    }

    /// Only so many features, from `first` on, of each point.
    #[inline(always)]
    pub(super) fn narrow(self, first: usize, features: usize) -> Self {
        Self { rows: self.rows.get(first..).unwrap_or_default(), features, ..self }
    }

    /// The points, given one feature of zero if they have none.
    #[inline(always)]
    pub(super) fn or_zero(self) -> Self {
        let zero = Self { rows: core::slice::from_ref(T::ZEROS), stride: 0, ..self };
        Self { features: self.features.max(1), ..if self.features == 0 { zero } else { self } }
    }

    /// A row for each feature of the points `index·16..`.
    #[inline(always)]
    pub fn tile(self, index: usize) -> &'a [[T; TILE]] {
        self.rows.part(index * self.stride..index * self.stride + self.features)
    }

    /// The features of one point, each followed by those of the rest of its tile. Past the last
    /// point they are the first's.
    pub fn strided(&self, index: usize) -> Strided<'a, T> {
        let index = if index < self.len { index } else { 0 };
        let first = index / TILE * TILE * self.stride + index % TILE;
        Strided { numbers: self.rows.as_flattened().get(first..).unwrap_or_default(), stride: TILE }
    }

    /// The strip from point `first` on, against another point.
    pub(super) fn fan(&self, first: usize, point: Strided<'a, T>) -> Fan<'a, T> {
        let lanes = self.len.saturating_sub(first);
        Fan { strip: self.strided(first), point, features: self.features, lanes }
    }

    /// The largest size of these features in any point.
    pub(super) fn largest(self, features: Range<usize>) -> T {
        let mut lanes = [T::ZERO; if cfg!(feature = "std") { TILE } else { 1 }];
        for tile in 0..padded(self.len) / TILE {
            for row in
                features.clone().map_while(|feature| self.rows.get(tile * self.stride + feature))
            {
                for run in row.chunks_exact(lanes.len()) {
                    lanes.iter_mut().zip(run).for_each(|(most, x)| *most = most.at_least(x.abs()));
                }
            }
        }
        lanes.into_iter().reduce(T::at_least).unwrap_or_default()
    }

    /// Writes the features of one point, in any precision.
    pub fn copy<U: Real>(&self, index: usize, features: &mut [U]) {
        let point = self.strided(index);
        (0..).zip(features).for_each(|(feature, to)| *to = point.get(feature).to_precision());
    }

    /// The features of one point.
    #[inline(always)]
    pub fn features_of(self, index: usize) -> impl Iterator<Item = T> + Clone {
        self.tile(index / TILE).iter().map(move |row| row[index % TILE])
    }
}

/// The features of a list of points, to be changed. Lanes past the last point are zero.
pub struct Tiles<'a, T> {
    pub rows: &'a mut [[T; TILE]],
    pub features: usize,
}

impl<T: Real> Tiles<'_, T> {
    /// One feature of one point.
    #[inline(always)]
    pub(super) fn at(&mut self, index: usize, feature: usize) -> Option<&mut T> {
        Some(&mut self.rows.get_mut(index / TILE * self.features + feature)?[index % TILE])
    }

    /// Sets the features of one point.
    pub fn write(&mut self, index: usize, features: &[T]) -> Option<()> {
        (0..)
            .zip(features)
            .try_for_each(|(feature, &value)| self.at(index, feature).map(|to| *to = value))
    }

    /// Takes out one of `len` points, and moves the later ones down.
    pub fn remove(&mut self, index: usize, len: usize) -> Option<()> {
        let (first, end) = (index / TILE * self.features, padded(len) / TILE * self.features);
        let rows = self.rows.get_mut(first..end)?;
        for row in 0..rows.len() {
            let next = rows.get(row + self.features).map_or(T::ZERO, |next| next[0]);
            match if row < self.features { index % TILE } else { 0 } {
                // A whole row unrolls.
                0 if !SMALL => shift_in(&mut rows[row], next),
                kept => shift_in(&mut rows[row][kept..], next),
            }
        }
        Some(())
    }
}
