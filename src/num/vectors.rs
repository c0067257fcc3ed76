//! `fearless_simd`'s vectors as [`Lanes`].

use fearless_simd::{ExtractToken, Simd, SimdBase, SimdFloat, f32x16, f64x8};

use super::simd::Vectors;
use super::{Lanes, Many, Number, Part, Plain, Real};

macro_rules! vector {
    ($vector:ident, $T:ident, $width:literal) => {
        impl Vectors for $T {
            #[inline(always)]
            fn cache_line<S: Simd>(cpu: S) -> impl Lanes<Real = Self> {
                <$vector<S> as SimdBase<S>>::splat(cpu, 0.0)
            }
            #[inline(always)]
            fn sixteen<S: Simd>(cpu: S) -> impl Lanes<Real = Self> {
                Many([Self::cache_line(cpu); 16 / $width])
            }
        }

        impl<S: Simd> Number for $vector<S> {
            type Real = $T;

            #[inline(always)]
            fn splat(self, value: $T) -> Self {
                SimdBase::splat(self.token(), value)
            }
            #[inline(always)]
            fn plus_product(self, a: Self, b: Self) -> Self {
                a.mul_add(b, self)
            }
            #[inline(always)]
            fn minus_product(self, a: Self, b: Self) -> Self {
                (-a).mul_add(b, self)
            }
            #[inline(always)]
            fn abs(self) -> Self {
                SimdBase::abs(self)
            }
            #[inline(always)]
            fn root(self) -> Self {
                SimdBase::abs(self).sqrt()
            }
            #[inline(always)]
            fn at_most(self, limit: Self) -> Self {
                // x86 returns the second operand when either is NaN; Arm returns the NaN.
                SimdBase::min(limit, self)
            }
        }

        impl<S: Simd> Plain for $vector<S> {
            #[inline(always)]
            fn low_bits_to_exponent(self) -> Self {
                let limit = self.constant($T::ROUNDER + $T::BIAS);
                let exponent = limit.to_bits() - self.at_most(limit).to_bits();
                Self::from_bits(exponent << ($T::MANTISSA_DIGITS - 1))
            }
            #[inline(always)]
            fn exponent_to_low_bits(self) -> Self {
                let rounder = ($T::ROUNDER as $T).to_bits();
                Self::from_bits((self.to_bits() >> ($T::MANTISSA_DIGITS - 1)) | rounder)
            }
        }

        impl<S: Simd> Lanes for $vector<S> {
            const WIDTH: usize = $width;
            type Array = [$T; $width];

            #[inline(always)]
            fn strips(self, numbers: &[$T]) -> &[[$T; $width]] {
                numbers.as_chunks().0
            }
            #[inline(always)]
            fn strips_mut(self, numbers: &mut [$T]) -> &mut [[$T; $width]] {
                numbers.as_chunks_mut().0
            }
            #[inline(always)]
            fn load(self, from: &[$T; $width]) -> Self {
                Self::load_array_ref(self.token(), from)
            }
            #[inline(always)]
            fn store(self, to: &mut [$T; $width]) {
                self.store_array(to);
            }
            #[inline(always)]
            fn sum(self) -> $T {
                self.reduce_sum()
            }
            #[inline(always)]
            fn part(self) -> impl Part<Real = $T> {
                self
            }
        }

        impl<S: Simd> Part for $vector<S> {
            #[inline(always)]
            fn interleave(self, other: Self) -> (Self, Self) {
                SimdBase::interleave(self, other)
            }
        }
    };
}

vector!(f32x16, f32, 16);
vector!(f64x8, f64, 8);
