//! Blocks of pairs of points, in the two arrangements that the solvers ask for.

use core::ops::Range;

use super::fan::Fan;
use super::pairs::Pairs;
use super::{Points, TILE, padded};
use crate::num::{CLAMPS, Lanes, Many, Number, Real, SMALL, Slices, repeat, unroll};

/// A numbered sequence of strips of pairs.
pub trait Arrangement<T: Real>: Copy {
    /// Whether a parameter moves each pair's first point too, and not just its second.
    const BOTH_MOVE: bool;

    /// How many values there are, padding included, in strips of this width.
    fn len(self, width: usize) -> usize;
    /// The same pairs, with only these features.
    fn narrow(self, features: Range<usize>) -> Self;
    /// The pairs, given one feature of zero if they have none, which spares each block a test.
    fn or_zero(self) -> Self;
    /// The weights of a [block](Self::block), given one for each point; zero past the last.
    fn weights<V: Lanes<Real = T>, const N: usize>(zero: V, all: &[T], index: usize) -> Many<V, N>;
    /// One strip of this width. Past the last, it has no lanes.
    fn fan(&self, width: usize, index: usize) -> Fan<'_, T>;
    /// The `N` strips from `index·N` on, where `N` is 1, 2 or 4.
    fn block<V: Lanes<Real = T>, const N: usize>(
        self,
        zero: V,
        index: usize,
    ) -> impl Pairs<T, Block = Many<V, N>>;
}

/// One feature of a tile; see [`Slices`].
#[inline(always)]
fn row<T: Real>(tile: &[[T; TILE]], feature: usize) -> &[T; TILE] {
    if CLAMPS && feature >= tile.len() { T::ZEROS } else { &tile[feature] }
}

/// One query against each of a list of points.
#[derive(Clone, Copy)]
pub struct Line<'a, T> {
    pub points: Points<'a, T>,
    pub query: &'a [T],
}

#[derive(Clone, Copy)]
struct LinePairs<'a, T, V, const N: usize> {
    zero: V,
    /// The tile that each strip lies in.
    tiles: [&'a [[T; TILE]]; N],
    first_strip: usize,
    query: &'a [T],
}

impl<T: Real> Arrangement<T> for Line<'_, T> {
    const BOTH_MOVE: bool = false;

    #[inline(always)]
    fn len(self, _: usize) -> usize {
        padded(self.points.len)
    }

    #[inline(always)]
    fn narrow(self, features: Range<usize>) -> Self {
        let query = self.query.part(features.clone());
        Self { points: self.points.narrow(features.start, query.len()), query }
    }

    #[inline(always)]
    fn or_zero(self) -> Self {
        let query = if self.query.is_empty() { &T::ZEROS[..1] } else { self.query };
        Self { points: self.points.or_zero(), query }
    }

    fn fan(&self, width: usize, index: usize) -> Fan<'_, T> {
        self.points.fan(index * width, self.query.into())
    }

    /// The weights are padded with zeros to whole tiles.
    #[inline(always)]
    fn weights<V: Lanes<Real = T>, const N: usize>(zero: V, all: &[T], index: usize) -> Many<V, N> {
        let mut block = Many(repeat::<_, N>(zero));
        if N * V::WIDTH <= TILE {
            return block.read(block.strips(all), index);
        }
        unroll!(strip in ..N, max 4 => {
            let weights = zero.strips(all).get(index * N + strip);
            block.0[strip] = zero.load(weights.unwrap_or(&zero.strips(T::ZEROS)[0]));
        });
        block
    }

    #[inline(always)]
    fn block<V: Lanes<Real = T>, const N: usize>(
        self,
        zero: V,
        index: usize,
    ) -> impl Pairs<T, Block = Many<V, N>> {
        let in_tile = TILE / V::WIDTH;
        let first = index * N / in_tile;
        let mut tiles = repeat::<_, N>(self.points.tile(first));
        unroll!(strip in ..N, max 4 => {
            if strip >= in_tile {
                // Strips past the end repeat the last tile, and are dropped later.
                let last = (self.points.len - 1) / TILE;
                tiles[strip] = self.points.tile(last.min(first + strip / in_tile));
            }
        });
        LinePairs { zero, tiles, first_strip: index * N % in_tile, query: self.query }
    }
}

impl<T: Real, V: Lanes<Real = T>, const N: usize> Pairs<T> for LinePairs<'_, T, V, N> {
    type Block = Many<V, N>;

    #[inline(always)]
    fn zero(self) -> Self::Block {
        Many(repeat::<_, N>(self.zero))
    }

    #[inline(always)]
    fn features(self) -> usize {
        if SMALL { self.query.len().min(self.tiles[0].len()) } else { self.query.len() }
    }

    #[inline(always)]
    fn slice(mut self, range: Range<usize>) -> Self {
        unroll!(strip in ..N, max 4 => { self.tiles[strip] = self.tiles[strip].part(range.clone()) });
        Self { query: self.query.part(range), ..self }
    }

    #[inline(always)]
    fn get(self, feature: usize) -> (Self::Block, Self::Block) {
        let mut points = self.zero();
        unroll!(strip in ..N, max 4 => {
            let row = self.zero.strips(row(self.tiles[strip], feature));
            points.0[strip] = self.zero.read(row, self.first_strip + strip % row.len());
        });
        (points, points.splat(self.query.item(feature, T::ZERO)))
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
struct PanelPairs<'a, T, V, const N: usize> {
    zero: V,
    rows: &'a [[T; TILE]],
    first_row: usize,
    lanes: &'a [[T; TILE]],
    strip: usize,
}

impl<'a, T: Real> Arrangement<T> for Panel<'a, T> {
    const BOTH_MOVE: bool = true;

    #[inline(always)]
    fn len(self, width: usize) -> usize {
        self.rows.len * width
    }

    #[inline(always)]
    fn narrow(self, features: Range<usize>) -> Self {
        let narrow = |points: Points<'a, T>| points.narrow(features.start, features.len());
        Self { rows: narrow(self.rows), lanes: narrow(self.lanes), ..self }
    }

    #[inline(always)]
    fn or_zero(self) -> Self {
        Self { rows: self.rows.or_zero(), lanes: self.lanes.or_zero(), ..self }
    }

    fn fan(&self, _: usize, index: usize) -> Fan<'_, T> {
        let fan = self.lanes.fan(self.first_lane, self.rows.strided(index));
        Fan { lanes: if index < self.rows.len { fan.lanes } else { 0 }, ..fan }
    }

    #[inline(always)]
    fn weights<V: Lanes<Real = T>, const N: usize>(zero: V, all: &[T], index: usize) -> Many<V, N> {
        let mut block = Many(repeat::<_, N>(zero));
        unroll!(strip in ..N, max 4 => {
            block.0[strip] = zero.splat(*all.get(index * N + strip).unwrap_or(&T::ZEROS[0]));
        });
        block
    }

    #[inline(always)]
    fn block<V: Lanes<Real = T>, const N: usize>(
        self,
        zero: V,
        index: usize,
    ) -> impl Pairs<T, Block = Many<V, N>> {
        PanelPairs {
            zero,
            rows: self.rows.tile(index / (TILE / N)),
            first_row: index % (TILE / N) * N,
            lanes: self.lanes.tile(self.first_lane / TILE),
            strip: self.first_lane % TILE / V::WIDTH,
        }
    }
}

impl<T: Real, V: Lanes<Real = T>, const N: usize> Pairs<T> for PanelPairs<'_, T, V, N> {
    type Block = Many<V, N>;

    #[inline(always)]
    fn zero(self) -> Self::Block {
        Many(repeat::<_, N>(self.zero))
    }

    #[inline(always)]
    fn features(self) -> usize {
        if SMALL { self.lanes.len().min(self.rows.len()) } else { self.lanes.len() }
    }

    #[inline(always)]
    fn slice(self, range: Range<usize>) -> Self {
        Self { rows: self.rows.part(range.clone()), lanes: self.lanes.part(range), ..self }
    }

    #[inline(always)]
    fn get(self, feature: usize) -> (Self::Block, Self::Block) {
        let mut rows = self.zero();
        unroll!(strip in ..N, max 4 => {
            rows.0[strip] = self.zero.splat(row(self.rows, feature).item(self.first_row + strip, T::ZERO));
        });
        let lanes = self.zero.read(self.zero.strips(row(self.lanes, feature)), self.strip);
        (rows, Many(repeat::<_, N>(lanes)))
    }
}
