//! Branch-free elementary functions, each good to a few units in the last place.

use core::f64::consts::{LOG2_E, SQRT_2};
use core::hint::black_box;

use super::{Number, Plain, Real, keep_rolled, unroll};

/// A [`Number`] with the functions that need more than arithmetic.
pub trait Smooth: Number {
    /// 2^−t for finite t ≥ 0: exactly 1 at 0, and exactly 0 once the exponent runs out.
    fn exp2_neg(self) -> Self;
    /// That times a factor, in fewer registers than the two take apart.
    #[inline(always)]
    fn exp2_neg_times(self, factor: Self) -> Self {
        self.exp2_neg() * factor
    }
    /// 1 − 2^−t, accurate for tiny t too.
    fn exp2_neg_complement(self) -> Self;
    /// The arctangent, for |t| ≤ 1.
    fn atan(self) -> Self;
    /// log₂(1 + u) for u ≥ 0, accurate for tiny u too.
    fn log2_1p(self) -> Self;
}

impl<V: Plain> Smooth for V {
    #[inline(always)]
    fn exp2_neg(self) -> V {
        exp2_neg(self)
    }

    #[cfg(not(small))]
    #[inline(always)]
    fn exp2_neg_times(self, factor: V) -> V {
        let (power, fraction, slope) = exp2_neg_parts(self);
        (power * factor).plus_product(power * factor * fraction, slope)
    }

    #[inline(always)]
    fn exp2_neg_complement(self) -> V {
        let (power, fraction, slope) = exp2_neg_parts(self);
        (self.constant(1.0) - power).minus_product(power * fraction, slope)
    }

    #[cfg_attr(not(small), inline(always))]
    fn atan(self) -> V {
        self * horner(self * self, V::Real::POLYNOMIALS.atan)
    }

    #[cfg_attr(not(small), inline(always))]
    fn log2_1p(self) -> V {
        log2_1p(self)
    }
}

#[inline(always)]
fn horner<V: Number>(x: V, coefficients: &[V::Real]) -> V {
    let [lower @ .., highest] = coefficients else { return x };
    let mut value = x.splat(*highest);
    if lower.len() <= 4 {
        unroll!(back in ..4, max 4 => {
            if let Some(i) = lower.len().checked_sub(back + 1) {
                value = x.splat(lower[i]).plus_product(value, x);
            }
        });
        return value;
    }
    // Unrolled, a long polynomial gets evaluated one vector after another, each step waiting for
    // the last, with its coefficients filling the registers. A loop keeps the vectors side by side.
    for &coefficient in black_box(lower).iter().rev() {
        value = x.splat(coefficient).plus_product(value, x);
    }
    value
}

#[cfg_attr(not(small), inline(always))]
fn exp2_neg<V: Plain>(t: V) -> V {
    let (power, fraction, slope) = exp2_neg_parts(t);
    power.plus_product(power * fraction, slope)
}

/// 2^−t as the nearest whole power, times 1 plus the product of the other two.
#[inline(always)]
fn exp2_neg_parts<V: Plain>(t: V) -> (V, V, V) {
    let rounder = t.constant(V::Real::ROUNDER);
    let rounded = rounder + t;
    let fraction = t + (rounder - rounded);
    let power = rounded.low_bits_to_exponent();
    (power, fraction, horner(fraction, V::Real::POLYNOMIALS.exp2))
}

#[cfg_attr(not(small), inline(always))]
fn log2_1p<V: Plain>(u: V) -> V {
    let (one, two) = (u.constant(1.0), u.constant(2.0));
    let u = u.at_most(u.constant(V::Real::MAX.to_f64() / 16.0));
    let y = one + u;
    let rounder = u.constant(V::Real::ROUNDER + V::Real::BIAS);
    let exponent = (y * u.constant(SQRT_2)).exponent_to_low_bits() - rounder;
    let mantissa = y * (u.constant(V::Real::ROUNDER) + exponent).low_bits_to_exponent();
    let s = (mantissa - one) / (mantissa + one);
    // What forming y rounded away, over y. It only matters near y = 1, where 1/y ≈ 2 − y.
    let lost = (u - (y - one)) * (two - y.at_most(two));
    exponent
        .plus_product(s, horner(s * s, V::Real::POLYNOMIALS.log2))
        .plus_product(lost, u.constant(LOG2_E))
}

/// (sin θ + (π − θ)·cos θ)/π for c = cos θ: the correlation of two Gaussians after a ReLU
/// (Cho and Saul, 2009).
#[inline(always)]
pub fn relu_correlation<V: Number>(c: V) -> V {
    let size = c.abs();
    plus_relu_excess((c + size) * c.constant(0.5), size, c.constant(1.0) - size)
}

/// Adds what [`relu_correlation`] has beyond max(c, 0), given |c| and its gap to 1.
#[cfg_attr(not(small), inline(always))]
pub fn plus_relu_excess<V: Number>(sum: V, size: V, gap: V) -> V {
    let (mut root, coefficients) = (gap.root(), V::Real::POLYNOMIALS.relu);
    if coefficients.len() > 5 {
        // The optimiser would start the root after the polynomial's loop, rather than beside it.
        root = black_box(root);
    }
    sum.plus_product(gap * root, horner(size, coefficients))
}

/// cos 2πt and sin 2πt.
#[inline]
pub fn cos_sin_turns<T: Real>(t: T) -> (T, T) {
    let sine = |t: T| t * horner(t * t, T::POLYNOMIALS.sine);
    let turn = t - t.nearest_whole();
    let size = turn.abs();
    let upper = sine(size.at_most(T::from_f64(0.5) - size));
    (sine(T::from_f64(0.25) - size), if turn < T::ZERO { -upper } else { upper })
}

/// `base` to a whole power, by squaring.
#[cfg_attr(not(small), inline(always))]
pub fn powi<V: Number>(base: V, power: usize) -> V {
    let Some(highest_bit) = power.checked_ilog2() else { return base.constant(1.0) };
    let mut value = base;
    for bit in (0..highest_bit).rev() {
        keep_rolled();
        value = value * value;
        if (power >> bit) & 1 == 1 {
            value = value * base;
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use core::f64::consts::{LN_2, PI, TAU};

    use super::*;

    /// The worst error over `low..=high`, in units of ε times `scale` of the true value.
    fn worst<T: Real>(
        (low, high): (f64, f64),
        ours: impl Fn(T) -> T,
        truth: impl Fn(f64) -> f64,
        scale: impl Fn(f64) -> f64,
    ) -> f64 {
        let error_at = |step: u32| {
            let x = T::from_f64(low + (high - low) * f64::from(step) / 100_000.0);
            let expected = truth(x.to_f64());
            let error = (ours(x).to_f64() - expected).abs() / scale(expected);
            assert!(error.is_finite(), "at {x}");
            error / T::EPSILON.to_f64()
        };
        (0..=100_000).map(error_at).fold(0.0, f64::max)
    }

    fn agree_with_libm<T: Real>() {
        let (relative, absolute) = (|value: f64| value, |_| 1.0);
        assert!(worst::<T>((0.0, 120.0), exp2_neg, |t| libm::exp2(-t), relative) < 2.5);
        for range in [(1e-20, 1e-6), (1e-6, 3.0), (3.0, 1e30)] {
            assert!(worst::<T>(range, log2_1p, |u| libm::log1p(u) / LN_2, relative) < 4.0);
        }
        for range in [(1e-20, 1e-6), (1e-6, 1.0)] {
            assert!(worst::<T>(range, Smooth::atan, libm::atan, relative) < 2.5);
            let complement = |t: f64| -libm::expm1(-t * LN_2);
            assert!(worst::<T>(range, T::exp2_neg_complement, complement, relative) < 32.0);
        }
        let relu = |c: f64| (libm::sqrt((1.0 - c) * (1.0 + c)) + libm::acos(-c) * c) / PI;
        assert!(worst::<T>((-1.0, 1.0), relu_correlation, relu, absolute) < 2.5);
        let angle = |t: f64| TAU * (t - libm::round(t));
        let (cos, sin) = (|t| cos_sin_turns::<T>(t).0, |t| cos_sin_turns::<T>(t).1);
        assert!(worst((-40.0, 40.0), cos, |t| libm::cos(angle(t)), absolute) < 3.0);
        assert!(worst((-40.0, 40.0), sin, |t| libm::sin(angle(t)), absolute) < 3.0);
    }

    #[test]
    fn functions_agree_with_libm() {
        agree_with_libm::<f32>();
        agree_with_libm::<f64>();
    }

    #[test]
    fn ends_of_the_ranges_are_exact() {
        assert_eq!([exp2_neg(0.0f32), exp2_neg(127.0), exp2_neg(f32::MAX)], [1.0, 0.0, 0.0]);
        assert_eq!([exp2_neg(0.0f64), exp2_neg(1e300)], [1.0, 0.0]);
        for step in 0..100_000 {
            let huge = |most: f64| 1100.0 * (most / 1100.0).powf(f64::from(step) / 1e5);
            assert_eq!((exp2_neg(huge(3e38) as f32), exp2_neg(huge(1e308))), (0.0, 0.0));
        }
        assert_eq!([relu_correlation(-1.0f32), relu_correlation(1.0)], [0.0, 1.0]);
        assert_eq!([powi(3.0f64, 0), powi(3.0, 1), powi(3.0, 13)], [1.0, 3.0, 1_594_323.0]);
    }
}
