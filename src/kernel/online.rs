//! What a learner needs of a program, to change its points one at a time.

use super::program::Step;
use super::{Blur, Column, Header, Origin, Point, Program, Shape, TILE};
use crate::num::{Real, shift_down};

/// How far a point may be from an origin, in scaled units, before the origin moves towards it.
const LEASH: f64 = 16.0;

/// The features of a list of points, to be changed. Lanes past the last point are zero.
pub struct Tiles<'a, T> {
    pub rows: &'a mut [[T; TILE]],
    pub features: usize,
}

impl<T: Real> Tiles<'_, T> {
    /// The features of one point.
    pub fn point(&mut self, index: usize) -> impl Iterator<Item = &mut T> {
        let tile = self.rows.get_mut(index / TILE * self.features..).unwrap_or_default();
        tile.iter_mut().take(self.features).map(move |row| &mut row[index % TILE])
    }

    /// Sets them.
    pub fn write(&mut self, index: usize, features: &[T]) {
        self.point(index).zip(features).for_each(|(to, &feature)| *to = feature);
    }

    /// Takes out one of `len` points, and moves the later ones down.
    pub fn remove(&mut self, index: usize, len: usize) -> Option<()> {
        let (first, end) = (index / TILE * self.features, len.div_ceil(TILE) * self.features);
        let rows = self.rows.get_mut(first..end)?;
        for row in 0..rows.len() {
            let next = rows.get(row + self.features).map_or(T::ZERO, |next| next[0]);
            let (old, kept) = (rows[row], if row < self.features { index % TILE } else { 0 });
            shift_down(&mut rows[row]);
            rows[row][TILE - 1] = next;
            rows[row].iter_mut().zip(old).take(kept).for_each(|(to, old)| *to = old);
        }
        Some(())
    }
}

impl<T: Real, const K: u32> Step<'_, T, K> {
    /// Where its columns start in its code, and where that ends.
    fn extent(&self) -> (usize, usize) {
        let start = 8 + self.constants.len();
        (start, start + 4 * self.columns().len())
    }
}

impl<T: Real, const K: u32> Program<'_, T, K> {
    /// How far embedding blurs one point, and whether it is far enough out to [`move_origins`].
    #[inline]
    pub fn blur_at(&self, point: &impl Point) -> (Blur<T>, bool) {
        let (mut blur, mut is_far) = (Blur::<T>::default(), false);
        for step in self.steps().filter(|step| step.traits().0) {
            let reach = step.reach(point);
            blur.include(&step, reach);
            is_far |= reach >= T::from_f64(LEASH);
        }
        (blur, is_far)
    }

    /// Writes the same program in another precision.
    pub fn convert<U: Real>(&self, code: &mut [U]) {
        let mut code = code.iter_mut();
        let mut write = |numbers: &[U]| numbers.iter().zip(&mut code).for_each(|(&x, to)| *to = x);
        for step in self.steps() {
            let header = Header {
                kind: step.kind(),
                mode: step.mode(),
                slot: step.slot(),
                term: step.term(),
                scale: step.scale().cast(),
                constants: step.constants.len(),
                inputs: step.columns().len(),
                features: step.features().len(),
            };
            write(&header.encode());
            step.constants.iter().for_each(|constant| write(&[constant.cast()]));
            step.columns().for_each(|column| write(&column.cast().encode()));
        }
    }
}

impl<T: Real> Column<T> {
    pub fn cast<U: Real>(self) -> Column<U> {
        let Origin { high, low } = self.origin;
        let rounded: U = high.cast();
        let origin = Origin { high: rounded, low: (high - rounded.cast() + low).cast() };
        Column { input: self.input, origin, scale: self.scale.cast() }
    }
}

/// Brings each stationary step's origins within [`LEASH`] of a point, along with `len` embedded ones.
///
/// Each move is a power of two in scaled units. That is a whole number of turns to a kernel of
/// phase, whose features stay as they are. Other features take it with no rounding, unless it
/// carries them further out than they have been.
#[cold]
pub fn move_origins<T: Real, const K: u32>(
    mut code: &mut [T],
    shape: Shape,
    point: &impl Point,
    (tiles, len): (&mut Tiles<'_, T>, usize),
) -> Option<()> {
    let mut first_feature = 0;
    while let Some(step) = (Program::<T, K> { code, shape }).steps().next() {
        let ((stationary, shifts), (start, end)) = (step.traits(), step.extent());
        let features = first_feature..first_feature + step.features().len();
        first_feature = features.end;
        let columns = code.split_off_mut(..end)?.get_mut(start..)?.as_chunks_mut().0;
        for (encoded, feature) in columns.iter_mut().zip(features.start..).filter(|_| stationary) {
            let mut column = Column::decode(encoded);
            while let Some(stride) = stride_towards(column.read(point)) {
                let origin = column.origin.plus(stride * (T::ONE / column.scale));
                // Each move at least halves the offset, until the origin runs out of digits.
                let moved = Column { origin, ..column };
                if moved.read(point).abs() < column.read(point).abs() * T::from_f64(0.75) {
                    column = moved;
                } else {
                    break;
                }
                for index in 0..if shifts { len } else { 0 } {
                    *tiles.point(index).nth(feature)? -= stride;
                }
            }
            *encoded = column.encode();
        }
    }
    Some(())
}

/// The largest power of two, from [`LEASH`] up, that does not pass a finite `offset`.
fn stride_towards<T: Real>(offset: T) -> Option<T> {
    let mut stride = T::from_f64(LEASH);
    (offset.is_finite() && offset.abs() >= stride).then(|| {
        while stride + stride <= offset.abs() {
            stride += stride;
        }
        if offset < T::ZERO { -stride } else { stride }
    })
}
