//! Points in an order that puts neighbours in one tile.

use alloc::borrow::Cow;
use alloc::vec;
use alloc::vec::Vec;

use crate::kernel::{Points, TILE, padded};
use crate::num::{ALIGNMENT_SLACK, to_alignment};

/// A place in an order that holds no point, and has no weight.
pub const GAP: usize = usize::MAX;

pub enum Arranged<'a> {
    AsGiven(Points<'a, f64>),
    Copied { order: Vec<usize>, tiles: Vec<f64>, features: usize },
}

impl<'a> Arranged<'a> {
    /// Copies the points at these indices. A [`GAP`] repeats the point before it.
    pub fn new(points: Points<'_, f64>, order: Vec<usize>) -> Self {
        let features = points.tile(0).len();
        let mut tiles = vec![0.0; padded(order.len()) * features + ALIGNMENT_SLACK];
        let start = to_alignment(&tiles);
        let (rows, mut index) = (tiles[start..].as_chunks_mut::<TILE>().0, 0);
        for (place, &next) in order.iter().enumerate() {
            index = if next == GAP { index } else { next };
            let rows = rows[place / TILE * features..].iter_mut();
            rows.zip(points.features_of(index)).for_each(|(row, x)| row[place % TILE] = x);
        }
        Self::Copied { order, tiles, features }
    }

    pub fn points(&self) -> Points<'_, f64> {
        match self {
            Self::AsGiven(points) => *points,
            Self::Copied { order, tiles, features } => {
                Points::new(&tiles[to_alignment(tiles)..], *features, order.len())
            }
        }
    }

    /// A value for each of the original points, in this order and padded to whole tiles.
    pub fn gather<'v>(&self, values: &'v [f64]) -> Cow<'v, [f64]> {
        let Self::Copied { order, .. } = self else { return Cow::Borrowed(values) };
        let places = order.iter().chain(&[GAP; TILE]).take(padded(order.len()));
        places.map(|&index| values.get(index).copied().unwrap_or(0.0)).collect()
    }

    /// Writes values that are in this order back into the points' own order.
    pub fn scatter(&self, values: &[f64], out: &mut [f64]) {
        match self {
            Self::AsGiven(points) => out[..points.len].copy_from_slice(&values[..points.len]),
            Self::Copied { order, .. } => {
                let filled = order.iter().zip(values).filter(|&(&index, _)| index != GAP);
                filled.for_each(|(&index, &value)| out[index] = value);
            }
        }
    }
}
