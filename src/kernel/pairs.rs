//! Blocks of pairs of points, in the two arrangements that the solvers ask for.

use core::ops::Range;

use super::{Points, TILE, padded};
use crate::num::{Lanes, Many, Number, Real};

/// The strips in a block: enough independent work to fill the pipelines and share the loads.
pub const STRIPS: usize = 4;

/// Some of the features of a block of pairs.
pub trait Pairs<T: Real>: Copy {
    /// One number for each pair.
    type Block: Number<Real = T>;

    /// Zero for each pair.
    fn zero(self) -> Self::Block;
    /// How many features there are.
    fn features(self) -> usize;
    /// The features in `range` alone.
    fn slice(self, range: Range<usize>) -> Self;
    /// One feature of each pair's first point, and of its second.
    fn get(self, feature: usize) -> (Self::Block, Self::Block);

    /// The features before `middle`, and the rest.
    #[inline(always)]
    fn split_at(self, middle: usize) -> (Self, Self) {
        (self.slice(0..middle), self.slice(middle..self.features()))
    }

    /// x·z for one feature.
    #[inline(always)]
    fn product(self, feature: usize) -> Self::Block {
        let (x, z) = self.get(feature);
        x * z
    }

    /// Σ x·z.
    #[inline(always)]
    fn dot(self) -> Self::Block {
        let mut sum = self.zero();
        for feature in 0..self.features() {
            let (x, z) = self.get(feature);
            sum = sum.plus_product(x, z);
        }
        sum
    }

    /// Σ (x − z)². Expanding the square would be faster, but cancels away from the origin.
    #[inline(always)]
    fn squared_distance(self) -> Self::Block {
        let mut sum = self.zero();
        for feature in 0..self.features() {
            let (x, z) = self.get(feature);
            sum = sum.plus_product(x - z, x - z);
        }
        sum
    }
}

/// A numbered sequence of blocks.
pub trait Arrangement<T: Real>: Copy {
    /// How many values there are, padding included, in strips of this width.
    fn len(self, width: usize) -> usize;
    /// The weights of strip `index`, given one for each point; `None` past the last.
    fn weight<V: Lanes<Real = T>>(zero: V, weights: &[T], index: usize) -> Option<V>;
    /// Block `index`, in strips like `zero`.
    fn block<V: Lanes<Real = T>>(
        self,
        zero: V,
        index: usize,
    ) -> impl Pairs<T, Block = Many<V, STRIPS>>;
}

/// One query against each of a list of points.
#[derive(Clone, Copy)]
pub struct Line<'a, T> {
    pub points: Points<'a, T>,
    pub query: &'a [T],
}

#[derive(Clone, Copy)]
struct LinePairs<'a, T, V> {
    zero: V,
    /// The tile that each strip lies in.
    tiles: [&'a [[T; TILE]]; STRIPS],
    query: &'a [T],
}

impl<T: Real> Arrangement<T> for Line<'_, T> {
    #[inline(always)]
    fn len(self, _: usize) -> usize {
        padded(self.points.len)
    }

    /// The weights are padded with zeros to whole tiles.
    #[inline(always)]
    fn weight<V: Lanes<Real = T>>(zero: V, weights: &[T], index: usize) -> Option<V> {
        Some(zero.load(weights.get(index * V::WIDTH..(index + 1) * V::WIDTH)?))
    }

    #[inline(always)]
    fn block<V: Lanes<Real = T>>(
        self,
        zero: V,
        index: usize,
    ) -> impl Pairs<T, Block = Many<V, STRIPS>> {
        let first = index * (STRIPS * V::WIDTH / TILE);
        let last = self.points.len.saturating_sub(1) / TILE;
        let mut tiles: [&[_]; STRIPS] = [&[]; STRIPS];
        for (strip, tile) in tiles.iter_mut().enumerate() {
            // Strips past the end repeat the last tile, and are dropped later.
            *tile = self.points.tile(last.min(first + strip * V::WIDTH / TILE));
        }
        LinePairs { zero, tiles, query: self.query }
    }
}

impl<T: Real, V: Lanes<Real = T>> Pairs<T> for LinePairs<'_, T, V> {
    type Block = Many<V, STRIPS>;

    #[inline(always)]
    fn zero(self) -> Self::Block {
        Many([self.zero; STRIPS])
    }

    #[inline(always)]
    fn features(self) -> usize {
        self.query.len()
    }

    #[inline(always)]
    fn slice(mut self, range: Range<usize>) -> Self {
        for tile in &mut self.tiles {
            *tile = &tile[range.clone()];
        }
        Self { query: &self.query[range], ..self }
    }

    #[inline(always)]
    fn get(self, feature: usize) -> (Self::Block, Self::Block) {
        let mut points = self.zero();
        for (strip, lanes) in points.0.iter_mut().enumerate() {
            *lanes = lanes.load(&self.tiles[strip][feature][strip * V::WIDTH % TILE..]);
        }
        (points, points.splat(self.query[feature]))
    }
}

/// Each of a list of points against one strip of others: the layout of a solver's panel.
#[derive(Clone, Copy)]
pub struct Panel<'a, T> {
    pub rows: Points<'a, T>,
    pub lanes: Points<'a, T>,
    /// A multiple of the strip width.
    pub first_lane: usize,
}

#[derive(Clone, Copy)]
struct PanelPairs<'a, T, V> {
    zero: V,
    rows: &'a [[T; TILE]],
    row_group: usize,
    lanes: &'a [[T; TILE]],
    lane_group: usize,
}

impl<T: Real> Arrangement<T> for Panel<'_, T> {
    #[inline(always)]
    fn len(self, width: usize) -> usize {
        self.rows.len * width
    }

    #[inline(always)]
    fn weight<V: Lanes<Real = T>>(zero: V, weights: &[T], index: usize) -> Option<V> {
        Some(zero.splat(*weights.get(index)?))
    }

    #[inline(always)]
    fn block<V: Lanes<Real = T>>(
        self,
        zero: V,
        index: usize,
    ) -> impl Pairs<T, Block = Many<V, STRIPS>> {
        PanelPairs {
            zero,
            rows: self.rows.tile(index / (TILE / STRIPS)),
            row_group: index % (TILE / STRIPS),
            lanes: self.lanes.tile(self.first_lane / TILE),
            lane_group: self.first_lane % TILE / V::WIDTH,
        }
    }
}

impl<T: Real, V: Lanes<Real = T>> Pairs<T> for PanelPairs<'_, T, V> {
    type Block = Many<V, STRIPS>;

    #[inline(always)]
    fn zero(self) -> Self::Block {
        Many([self.zero; STRIPS])
    }

    #[inline(always)]
    fn features(self) -> usize {
        self.lanes.len()
    }

    #[inline(always)]
    fn slice(self, range: Range<usize>) -> Self {
        Self { rows: &self.rows[range.clone()], lanes: &self.lanes[range], ..self }
    }

    #[inline(always)]
    fn get(self, feature: usize) -> (Self::Block, Self::Block) {
        let mut rows = self.zero();
        for (strip, lanes) in rows.0.iter_mut().enumerate() {
            *lanes = lanes.splat(self.rows[feature][self.row_group * STRIPS + strip]);
        }
        let lanes = self.zero.load(&self.lanes[feature][self.lane_group * V::WIDTH..]);
        (rows, Many([lanes; STRIPS]))
    }
}
