//! The per-point stage: from inputs to features, stored in tiles.

use core::fmt;

use super::{Coordinate, Formula, Operation, Point, Program, with_formula};
use crate::num::{Precision, Real};

/// Points are stored sixteen at a time, feature by feature, so that a SIMD load takes one feature
/// of neighbouring points.
pub const TILE: usize = 16;

/// `points` rounded up to whole tiles.
pub const fn padded(points: usize) -> usize {
    points.div_ceil(TILE).saturating_mul(TILE)
}

/// The features of a list of points. The last tile is padded with zeros.
#[derive(Clone, Copy)]
pub struct Points<'a, T> {
    rows: &'a [[T; TILE]],
    features: usize,
    pub len: usize,
}

impl<'a, T: Real> Points<'a, T> {
    #[inline(always)]
    pub fn new(tiles: &'a [T], features: usize, len: usize) -> Self {
        Self { rows: tiles.as_chunks().0, features, len }
    }

    /// A row for each feature of the points `index·16..`.
    #[inline(always)]
    pub(super) fn tile(self, index: usize) -> &'a [[T; TILE]] {
        &self.rows[index * self.features..][..self.features]
    }

    /// The features of one point.
    #[inline(always)]
    pub fn features_of(self, index: usize) -> impl Iterator<Item = T> + Clone {
        self.tile(index / TILE).iter().map(move |row| row[index % TILE])
    }
}

/// Why a point cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PointError {
    /// It has the wrong number of inputs.
    Dimension {
        /// How many the model takes.
        expected: usize,
        /// How many the point has.
        found: usize,
    },
    /// An input is NaN or infinite.
    NotFinite {
        /// Which, from 0.
        input: usize,
    },
    /// The kernel's value there is too large for this precision.
    Overflow(Precision),
}

impl fmt::Display for PointError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dimension { expected, found } => {
                write!(f, "expected {expected} inputs, found {found}")
            }
            Self::NotFinite { input } => write!(f, "input {input} is NaN or infinite"),
            Self::Overflow(precision) => write!(
                f,
                "the kernel overflows {precision}; scale the inputs down, \
                 or lower its factors, powers, `w` or `depth`"
            ),
        }
    }
}

impl core::error::Error for PointError {}

/// How far rounding may have moved points, in length scales.
#[derive(Clone, Copy, Default)]
pub struct Blur<T> {
    /// The most in any term.
    pub any: T,
    /// The most in a term with a cusp, whose variance feels a shift at first order.
    pub cusped: T,
}

/// Checks that a point has the right number of inputs, all finite.
#[inline(always)]
pub fn check_point(inputs: usize, point: &impl Point) -> Result<(), PointError> {
    if point.inputs() != inputs {
        return Err(PointError::Dimension { expected: inputs, found: point.inputs() });
    }
    match (0..point.inputs()).find(|&input| !point.input(input).is_finite()) {
        Some(input) => Err(PointError::NotFinite { input }),
        None => Ok(()),
    }
}

impl<T: Real> Program<'_, T> {
    /// Works out the features of a point that has passed [`check_point`].
    #[inline]
    pub fn embed(self, point: &impl Point, features: &mut [T]) -> Result<(), PointError> {
        for step in self.steps() {
            let Operation::Kernel(kind) = step.header.operation else { continue };
            let inputs = (step.columns())
                .map(|column| point.input(column.input).offset_from(column.origin) * column.scale);
            let own = &mut features[step.features()];
            with_formula!(kind, F => F::embed(step.constants, inputs, own));
        }
        let finite = features.iter().all(|feature| feature.is_finite());
        if finite { Ok(()) } else { Err(PointError::Overflow(T::PRECISION)) }
    }

    /// Embeds checked points into `tiles`, by way of room for `one` point's features.
    /// An error comes with the point's index.
    pub fn embed_all<'t>(
        self,
        points: impl ExactSizeIterator<Item: Point>,
        tiles: &'t mut [T],
        one: &mut [T],
    ) -> Result<Points<'t, T>, (usize, PointError)> {
        let (features, len) = (self.shape.features, points.len());
        let (tiles, one) = (&mut tiles[..padded(len) * features], &mut one[..features]);
        tiles[len / TILE * TILE * features..].fill(T::ZERO);
        let rows = tiles.as_chunks_mut::<TILE>().0;
        for (index, point) in (0..len).zip(points) {
            self.embed(&point, one).map_err(|error| (index, error))?;
            for (row, &feature) in rows[index / TILE * features..].iter_mut().zip(&*one) {
                row[index % TILE] = feature;
            }
        }
        Ok(Points::new(tiles, features, len))
    }

    /// How far embedding blurs these points, which grows with their distance from the origins.
    pub fn blur(self, points: impl Iterator<Item: Point> + Clone) -> Blur<T> {
        let mut blur = Blur::<T>::default();
        for step in self.steps() {
            let Operation::Kernel(kind) = step.header.operation else { continue };
            if !with_formula!(kind, F => F::STATIONARY) {
                continue;
            }
            for (seen, column) in step.columns().enumerate() {
                let reach = points.clone().fold(T::ZERO, |reach, point| {
                    reach.at_least(point.input(column.input).offset_from(column.origin).abs())
                });
                let steepness = with_formula!(kind, F => F::steepness(step.constants, seen));
                let shift = T::EPSILON * reach * column.scale * steepness;
                blur.any = blur.any.at_least(shift);
                if with_formula!(kind, F => F::has_cusp(step.constants)) {
                    blur.cusped = blur.cusped.at_least(shift);
                }
            }
        }
        blur
    }
}
