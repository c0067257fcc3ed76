//! The two float types.

use core::fmt::{self, Debug, Display, LowerExp};
use core::ops::{AddAssign, MulAssign, Neg, SubAssign};

use super::{Lanes, Number, Part, Plain, sqrt};

/// Which float type a model computes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Precision {
    /// `f32`.
    F32,
    /// `f64`.
    F64,
}

impl Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
        })
    }
}

/// `f32` or `f64`.
pub trait Real:
    Lanes<Real = Self>
    + super::simd::Vectors
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + PartialOrd
    + Default
    + Debug
    + Display
    + LowerExp
    + bytemuck::Pod
    + Send
    + Sync
{
    /// Which of the two this is.
    const PRECISION: Precision;
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
    /// The gap between 1 and the next number.
    const EPSILON: Self;
    /// The smallest number that keeps all its digits.
    const MIN_POSITIVE: Self;
    /// The largest finite number.
    const MAX: Self;
    /// A strip of zeros to point at.
    #[doc(hidden)]
    const ZEROS: &'static [Self; 16];
    /// The bias of the exponent field.
    #[doc(hidden)]
    const BIAS: f64;
    /// Adding this rounds a small number to a whole one, which lands in the low bits.
    #[doc(hidden)]
    const ROUNDER: f64;
    /// Coefficients for the elementary functions.
    #[doc(hidden)]
    const POLYNOMIALS: Polynomials<Self>;

    /// The nearest value to `value`.
    fn from_f64(value: f64) -> Self;
    /// The nearest value to `value`.
    fn from_f32(value: f32) -> Self;
    /// The nearest value to `count`.
    fn from_count(count: usize) -> Self;
    /// The value as an `f64`, which is exact.
    fn to_f64(self) -> f64;
    /// The whole part, clamped to `0..=i32::MAX`.
    fn to_count(self) -> usize;
    /// The float whose bits are `word`, which is how a run of floats holds a whole number.
    #[doc(hidden)]
    fn from_word(word: usize) -> Self;
    /// The whole number that [`from_word`](Self::from_word) stored.
    #[doc(hidden)]
    fn to_word(self) -> usize;
    /// Neither infinite nor NaN.
    fn is_finite(self) -> bool;
    /// The natural logarithm.
    fn ln(self) -> Self;
    /// e to this power.
    fn exp(self) -> Self;
    /// The nearest whole number.
    fn nearest_whole(self) -> Self;

    /// The nearest value in another precision.
    #[inline(always)]
    fn to_precision<U: Real>(self) -> U {
        U::from_f64(self.to_f64())
    }

    /// The larger of the two. A NaN in `self` stays.
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        if self < floor { floor } else { self }
    }
}

/// Minimax fits from `tools/polynomials.py`, lowest power first.
pub struct Polynomials<T: 'static> {
    /// (2^−f − 1)/f for |f| ≤ ½.
    pub exp2: &'static [T],
    /// log₂((1+s)/(1−s))/s in s², for |s| ≤ 3 − √8.
    pub log2: &'static [T],
    /// (√(1−c²) − c·acos c) / (π(1−c)^1.5) for c in 0..=1.
    pub relu: &'static [T],
    /// atan(t)/t in t², for |t| ≤ 1.
    pub atan: &'static [T],
    /// sin(2πt)/t in t², for |t| ≤ ¼.
    pub sine: &'static [T],
}

macro_rules! real {
    ($T:ident, $precision:ident, $root:path, $($name:ident: $terms:expr,)*) => {
        impl Real for $T {
            const PRECISION: Precision = Precision::$precision;
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const EPSILON: Self = $T::EPSILON;
            const MIN_POSITIVE: Self = $T::MIN_POSITIVE;
            const MAX: Self = $T::MAX;
            const ZEROS: &'static [Self; 16] = &[0.0; 16];
            const BIAS: f64 = ($T::MAX_EXP - 1) as f64;
            const ROUNDER: f64 = 1.5 / $T::EPSILON as f64;
            #[allow(clippy::approx_constant, reason = "fitted, not the constants they resemble")]
            const POLYNOMIALS: Polynomials<Self> = Polynomials { $($name: &$terms),* };

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn from_f32(value: f32) -> Self {
                value as Self
            }
            #[inline(always)]
            fn from_count(count: usize) -> Self {
                count as Self
            }
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }
            #[inline(always)]
            fn to_count(self) -> usize {
                (self as i32).max(0) as usize
            }
            #[inline(always)]
            fn from_word(word: usize) -> Self {
                Self::from_bits(word as _)
            }
            #[inline(always)]
            fn to_word(self) -> usize {
                self.to_bits() as usize
            }
            #[inline(always)]
            fn is_finite(self) -> bool {
                $T::is_finite(self)
            }
            fn ln(self) -> Self {
                libm::Libm::<Self>::log(self)
            }
            fn exp(self) -> Self {
                libm::Libm::<Self>::exp(self)
            }
            #[inline]
            fn nearest_whole(self) -> Self {
                libm::Libm::<Self>::rint(self)
            }
        }

        impl Number for $T {
            type Real = Self;

            #[inline(always)]
            fn splat(self, value: Self) -> Self {
                value
            }
            #[inline(always)]
            fn plus_product(self, a: Self, b: Self) -> Self {
                self + a * b
            }
            #[inline(always)]
            fn minus_product(self, a: Self, b: Self) -> Self {
                self - a * b
            }
            #[inline(always)]
            fn abs(self) -> Self {
                $T::abs(self)
            }
            #[inline(always)]
            fn root(self) -> Self {
                $root(self)
            }
            #[inline(always)]
            fn at_most(self, limit: Self) -> Self {
                if self > limit { limit } else { self }
            }
        }

        impl Plain for $T {
            #[inline(always)]
            fn low_bits_to_exponent(self) -> Self {
                let (least, shift) = ((Self::ROUNDER + Self::BIAS) as Self, 1.0 / Self::EPSILON);
                Self::from_bits(if cfg!(helium) {
                    least.to_bits().saturating_sub(self.to_bits()) << (Self::MANTISSA_DIGITS - 1)
                } else {
                    // A conversion stops at zero by itself, and stays in a float register. It must
                    // not follow the product: Rust 1.95 fuses those two wrongly for Helium.
                    (least * shift - self * shift) as _
                })
            }
            #[inline(always)]
            fn exponent_to_low_bits(self) -> Self {
                let rounder = (Self::ROUNDER as Self).to_bits();
                Self::from_bits((self.to_bits() >> (Self::MANTISSA_DIGITS - 1)) | rounder)
            }
        }

        impl Lanes for $T {
            const WIDTH: usize = 1;
            type Array = Self;

            #[inline(always)]
            fn strips(self, numbers: &[Self]) -> &[Self] {
                numbers
            }
            #[inline(always)]
            fn strips_mut(self, numbers: &mut [Self]) -> &mut [Self] {
                numbers
            }
            #[inline(always)]
            fn load(self, from: &Self) -> Self {
                *from
            }
            #[inline(always)]
            fn store(self, to: &mut Self) {
                *to = self;
            }
            #[inline(always)]
            fn sum(self) -> Self {
                self
            }
            #[inline(always)]
            fn part(self) -> impl Part<Real = Self> {
                self
            }
        }

        impl Part for $T {
            #[inline(always)]
            fn interleave(self, other: Self) -> (Self, Self) {
                (self, other)
            }
        }
    };
}

real! {
    f32, F32, sqrt::of_abs_f32,
    exp2: [-0.693147, 0.24022242, -0.055507337, 0.009671513, -0.0013264727],
    log2: [2.88539, 0.96179887, 0.57671224, 0.4317915],
    relu: [0.3183098, -0.02252899, 0.005904826, -0.002093984, 0.0005224418],
    atan: [1.0, -0.33333094, 0.19993055, -0.14207134, 0.10654678, -0.07533678, 0.04303939, -0.01628302, 0.0029035557],
    sine: [6.283185, -41.341655, 81.601004, -76.54978, 39.53671],
}

real! {
    f64, F64, sqrt::of_abs_f64,
    exp2: [
        -0.6931471805599492, 0.240226506959091, -0.05550410866448181, 0.009618129107983096,
        -0.0013333558225800868, 0.00015403529994294837, -1.5252659427372876e-05,
        1.3215653571182013e-06, -1.0208323054897825e-07, 7.038183603699553e-09,
    ],
    log2: [
        2.8853900817779268, 0.9617966939259901, 0.5770780163453079, 0.41219858588715186,
        0.3205985301386893, 0.26233460464627806, 0.22090650436021983, 0.21372621392490837,
    ],
    relu: [
        0.3183098861837906, -0.022535170724251066, 0.005985979680684964, -0.0024647091242971666,
        0.0012691617693032242, -0.000748089779141473, 0.00048228339542600543,
        -0.00033027632497163316, 0.00023329981101559086, -0.00016245197459137384,
        0.00010398207527345055, -5.587015703028603e-05, 2.259792896102176e-05,
        -5.924221400711558e-06, 7.401805008525651e-07,
    ],
    atan: [1.0, -0.33333333333331316, 0.19999999999720935, -0.14285714270371708, 0.11111110663983892, -0.09090901102963994, 0.07692212254409833, -0.06665859097950176, 0.0587731551248213, -0.052393073414687956, 0.046742752142781056, -0.04093574212641552, 0.03408703237928423, -0.025855832614867916, 0.017010497853309086, -0.009211154584880773, 0.0038715127572664302, -0.0011702054855288972, 0.0002244893615240262, -2.0419130131431698e-05],
    sine: [
        6.283185307179586, -41.34170224039975, 81.60524927607172, -76.70585975263461,
        42.05869391528077, -15.094641369138428, 3.819922805340843, -0.7176854414124311,
        0.10071494456617028,
    ],
}
