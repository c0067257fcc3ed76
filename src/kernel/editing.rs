//! Changing a compiled program: rounding it to another precision, and moving its origins.

use super::program::{Step, Steps};
use super::{Blur, Column, Header, Origin, Point, Program, Tiles};
use crate::num::Real;

/// How far a point may be from an origin, in scaled units, before the origin moves towards it.
const LEASH: f64 = 16.0;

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
                scale: step.scale().to_precision(),
                constants: step.constants.len(),
                inputs: step.columns().len(),
                features: step.features().len(),
            };
            write(&header.encode());
            step.constants.iter().for_each(|constant| write(&[constant.to_precision()]));
            step.columns().for_each(|column| write(&column.to_precision().encode()));
        }
    }
}

impl<T: Real> Column<T> {
    pub fn to_precision<U: Real>(self) -> Column<U> {
        let Origin { high, low } = self.origin;
        let rounded: U = high.to_precision();
        let origin =
            Origin { high: rounded, low: (high - rounded.to_precision() + low).to_precision() };
        Column { input: self.input, origin, scale: self.scale.to_precision() }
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
    point: &impl Point,
    (tiles, len): (&mut Tiles<'_, T>, usize),
) -> Option<()> {
    let mut first_feature = 0;
    while let Some(step) = (Steps::<T, K> { code, first_feature }).next() {
        let ((stationary, shifts), (start, end)) = (step.traits(), step.extent());
        let features = step.features();
        first_feature = features.end;
        let columns = code.split_off_mut(..end)?.get_mut(start..)?.as_chunks_mut().0;
        for (feature, encoded) in (features.start..).zip(columns).filter(|_| stationary) {
            let mut column = Column::decode(encoded);
            let mut offset = column.read(point);
            while let Some(stride) = stride_towards(offset) {
                column.origin = column.origin.plus(stride * (T::ONE / column.scale));
                // Each move at least halves the offset, until the origin runs out of digits.
                let before = core::mem::replace(&mut offset, column.read(point));
                if offset.abs() < before.abs() * T::from_f64(0.75) {
                    *encoded = column.encode();
                } else {
                    break;
                }
                for index in 0..if shifts { len } else { 0 } {
                    *tiles.at(index, feature)? -= stride;
                }
            }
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
