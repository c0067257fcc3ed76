//! Dual numbers: a value and its derivative, carried through the same formula.

use core::f64::consts::{LN_2, LOG2_E, TAU};
use core::ops::{Add, Div, Mul, Sub};

use super::{Number, Plain, Real, Smooth, Spill};

/// A value, and its slope along one direction.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Dual<V>(pub [V; 2]);

impl<V: Plain> Dual<V> {
    #[inline(always)]
    pub fn value(self) -> V {
        self.0[0]
    }

    #[inline(always)]
    pub fn slope(self) -> V {
        self.0[1]
    }

    /// The chain rule, given a function's value and derivative here.
    #[inline(always)]
    fn chain(self, value: V, derivative: V) -> Self {
        Self([value, derivative * self.slope()])
    }
}

impl<T: Real> Dual<T> {
    /// Memory for floats, as memory for half as many duals.
    pub fn from_pairs(memory: &mut [T]) -> &mut [Self] {
        bytemuck::cast_slice_mut(memory.as_chunks_mut::<2>().0)
    }
}

/// x ≥ 0, kept off zero so that it can divide a slope of zero.
#[inline(always)]
fn off_zero<V: Plain>(x: V) -> V {
    x + x.splat(V::Real::MIN_POSITIVE.root())
}

/// Exactly ±1, except around 0.
#[inline(always)]
fn sign<V: Plain>(x: V) -> V {
    x / off_zero(x.abs())
}

macro_rules! operators {
    ($($operator:ident::$method:ident: |$a:ident, $da:ident, $b:ident, $db:ident| $slope:expr;)*) => {$(
        impl<V: Plain> $operator for Dual<V> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let (Self([$a, $da]), Self([$b, $db])) = (self, other);
                Self([$a.$method($b), $slope])
            }
        }
    )*};
}

operators! {
    Add::add: |a, da, b, db| da + db;
    Sub::sub: |a, da, b, db| da - db;
    Mul::mul: |a, da, b, db| (da * b).plus_product(a, db);
    Div::div: |a, da, b, db| da.minus_product(a / b, db) / b;
}

impl<V: Plain> Number for Dual<V> {
    type Real = V::Real;

    #[inline(always)]
    fn splat(self, value: V::Real) -> Self {
        Self([self.value().splat(value), self.value().constant(0.0)])
    }

    #[inline(always)]
    fn plus_product(self, a: Self, b: Self) -> Self {
        let slope = self.slope().plus_product(a.slope(), b.value());
        Self([
            self.value().plus_product(a.value(), b.value()),
            slope.plus_product(a.value(), b.slope()),
        ])
    }

    #[inline(always)]
    fn minus_product(self, a: Self, b: Self) -> Self {
        self - a * b
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.chain(self.value().abs(), sign(self.value()))
    }

    #[inline(always)]
    fn root(self) -> Self {
        let root = self.value().root();
        Self([root, self.slope() / off_zero(root + root)])
    }

    #[inline(always)]
    fn at_most(self, limit: Self) -> Self {
        let half = self.value().constant(0.5);
        let lean = half * sign(limit.value() - self.value());
        let slope = ((half + lean) * self.slope()).plus_product(half - lean, limit.slope());
        Self([self.value().at_most(limit.value()), slope])
    }
}

impl<V: Plain> Smooth for Dual<V> {
    #[inline(always)]
    fn exp2_neg(self) -> Self {
        let value = self.value().exp2_neg();
        self.chain(value, value * value.constant(-LN_2))
    }

    #[inline(always)]
    fn exp2_neg_complement(self) -> Self {
        let t = self.value();
        self.chain(t.exp2_neg_complement(), t.exp2_neg() * t.constant(LN_2))
    }

    #[inline(always)]
    fn atan(self) -> Self {
        let (t, one) = (self.value(), self.value().constant(1.0));
        Self([t.atan(), self.slope() / one.plus_product(t, t)])
    }

    #[inline(always)]
    fn log2_1p(self) -> Self {
        let u = self.value();
        self.chain(u.log2_1p(), u.constant(LOG2_E) / (u.constant(1.0) + u))
    }
}

impl<V: Plain + Spill> Spill for Dual<V> {
    #[inline(always)]
    fn restore(self, memory: &[V::Real], index: usize) -> Self {
        Self([self.value().restore(memory, 2 * index), self.value().restore(memory, 2 * index + 1)])
    }

    #[inline(always)]
    fn spill(self, memory: &mut [V::Real], index: usize) {
        self.value().spill(memory, 2 * index);
        self.slope().spill(memory, 2 * index + 1);
    }
}

/// One float, with or without a slope: what the per-point stage of a kernel is written in.
pub trait Scalar: Smooth {
    /// A float with no slope.
    fn from_real(value: Self::Real) -> Self;
    /// The float without its slope.
    fn real(self) -> Self::Real;
    /// cos 2πt and sin 2πt.
    fn cos_sin_turns(self) -> (Self, Self);
    /// The numbers as plain floats, unless they have slopes.
    fn plain(numbers: &[Self]) -> Option<&[Self::Real]>;
    /// The numbers as plain floats to be written, unless they have slopes.
    fn plain_mut(numbers: &mut [Self]) -> Option<&mut [Self::Real]>;

    /// A whole number.
    #[inline(always)]
    fn count(count: usize) -> Self {
        Self::from_real(Real::from_count(count))
    }

    /// A literal.
    #[inline(always)]
    fn literal(value: f64) -> Self {
        Self::from_real(Real::from_f64(value))
    }
}

impl<T: Real> Scalar for T {
    #[inline(always)]
    fn from_real(value: T) -> T {
        value
    }

    #[inline(always)]
    fn real(self) -> T {
        self
    }

    #[inline(always)]
    fn cos_sin_turns(self) -> (T, T) {
        super::elementary::cos_sin_turns(self)
    }

    fn plain(numbers: &[T]) -> Option<&[T]> {
        Some(numbers)
    }

    fn plain_mut(numbers: &mut [T]) -> Option<&mut [T]> {
        Some(numbers)
    }
}

impl<T: Real> Scalar for Dual<T> {
    fn from_real(value: T) -> Self {
        Self([value, T::ZERO])
    }

    fn real(self) -> T {
        self.value()
    }

    fn cos_sin_turns(self) -> (Self, Self) {
        let ((cos, sin), turn) = (self.value().cos_sin_turns(), T::from_f64(TAU));
        (self.chain(cos, -sin * turn), self.chain(sin, cos * turn))
    }

    fn plain(_: &[Self]) -> Option<&[T]> {
        None
    }

    fn plain_mut(_: &mut [Self]) -> Option<&mut [T]> {
        None
    }
}
