//! What callers may pass as numbers, points and sets of points.

use micromath::vector::{Component, Vector2d, Vector3d};

use crate::num::{Real, Slices};

/// Where an input is measured from: `high + low`, which has twice the digits of one `T`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin<T> {
    pub high: T,
    pub low: T,
}

impl<T: Real> Origin<T> {
    /// The origin at `value`.
    pub fn at(value: impl Coordinate) -> Self {
        let high = value.offset_from(Self::default());
        Self { high, low: value.offset_from(Self { high, low: T::ZERO }) }
    }

    pub fn plus(self, step: T) -> Self {
        let Self { high, low } = two_sum(self.high, step);
        two_sum(high, low + self.low)
    }
}

/// The sum, and exactly what rounding took from it (Knuth).
fn two_sum<T: Real>(a: T, b: T) -> Origin<T> {
    let high = a + b;
    let from_b = high - a;
    Origin { high, low: (a - (high - from_b)) + (b - from_b) }
}

impl<U: Real> Coordinate for Origin<U> {
    #[inline(always)]
    fn offset_from<T: Real>(self, origin: Origin<T>) -> T {
        ((self.high - origin.high.to_precision()) + (self.low - origin.low.to_precision()))
            .to_precision()
    }

    fn is_finite(self) -> bool {
        (self.high + self.low).is_finite()
    }
}

/// A float or an integer.
///
/// A model of either precision takes any of these, and subtracts its origin *before* rounding.
/// So give an `f32` model its timestamps as `f64` or integers, and it keeps their last digits.
pub trait Coordinate: Copy + Default {
    /// `self − origin`, rounded only afterwards.
    #[doc(hidden)]
    fn offset_from<T: Real>(self, origin: Origin<T>) -> T;

    /// Neither infinite nor NaN.
    #[doc(hidden)]
    fn is_finite(self) -> bool;
}

macro_rules! coordinates {
    ($($wide:ty: $($T:ty),* => |$value:ident, $origin:ident| $offset:expr;)*) => {$($(
        impl Coordinate for $T {
            #[inline(always)]
            #[allow(clippy::unnecessary_cast, reason = "one of each group is already wide")]
            fn offset_from<T: Real>(self, $origin: Origin<T>) -> T {
                let $value = self;
                ($offset) - $origin.low
            }
            #[inline(always)]
            fn is_finite(self) -> bool {
                (self as $wide).is_finite()
            }
        }

        impl Point for $T {
            type Coordinate = Self;

            #[inline(always)]
            fn inputs(&self) -> usize {
                1
            }
            #[inline(always)]
            fn input(&self, _: usize) -> Self {
                *self
            }
        }
    )*)*};
}

// Types that fit an f32 stay out of f64, which most chips do in software.
coordinates! {
    f32: f32, i8, u8, i16, u16 => |value, origin| T::from_f32(value as f32) - origin.high;
    f64: f64, i32, u32 => |value, origin| T::from_f64(value as f64 - origin.high.to_f64());
    f64: i64, u64 => |value, origin| {
        // Each half is exact in an f64, which a count of nanoseconds is not.
        let (upper, lower) = ((value >> 32 << 32) as f64, f64::from(value as u32));
        T::from_f64((upper - origin.high.to_f64()) + lower)
    };
}

/// One place in the input space: a slice or array of [`Coordinate`]s, a `micromath` vector, or a
/// bare number for a single input. Implement it to pass a driver's own struct.
///
/// ```
/// use micromath::vector::I16x3;
/// use picogp::Point;
///
/// assert_eq!(I16x3 { x: 4, y: -2, z: 981 }.input(2), 981);
/// assert_eq!([0.5, 1.5].inputs(), 2);
/// ```
pub trait Point {
    /// The type of each input.
    type Coordinate: Coordinate;

    /// How many inputs there are.
    fn inputs(&self) -> usize;
    /// The input at `index`, which is below [`inputs`](Self::inputs).
    fn input(&self, index: usize) -> Self::Coordinate;
}

macro_rules! points {
    ($([$($generics:tt)*] $T:ty => |$point:ident| $coordinates:expr;)*) => {$(
        impl<$($generics)*> Point for $T {
            type Coordinate = C;

            #[inline(always)]
            fn inputs(&self) -> usize {
                let $point = self;
                $coordinates.len()
            }
            #[inline(always)]
            fn input(&self, index: usize) -> C {
                let $point = self;
                $coordinates.item(index, C::default())
            }
        }
    )*};
}

points! {
    [C: Coordinate] [C] => |slice| slice;
    [C: Coordinate, const D: usize] [C; D] => |array| array;
    [C: Coordinate + Component] Vector2d<C> => |v| [v.x, v.y];
    [C: Coordinate + Component] Vector3d<C> => |v| [v.x, v.y, v.z];
}

#[cfg(feature = "alloc")]
points! {
    [C: Coordinate] alloc::vec::Vec<C> => |vec| vec;
}

impl<P: Point + ?Sized> Point for &P {
    type Coordinate = P::Coordinate;

    #[inline(always)]
    fn inputs(&self) -> usize {
        (**self).inputs()
    }
    #[inline(always)]
    fn input(&self, index: usize) -> P::Coordinate {
        (**self).input(index)
    }
}

/// A list of [`Point`]s that can be read more than once: `&[[f32; 3]]`, `&Vec<F32x3>`, or
/// `table.chunks(inputs)` for rows in one flat slice.
pub trait Inputs: IntoIterator<Item: Point, IntoIter: ExactSizeIterator + Clone> {}

impl<I: IntoIterator<Item: Point, IntoIter: ExactSizeIterator + Clone>> Inputs for I {}
