//! Kernels of the scaled distance r (Rasmussen and Williams, 2006, section 4.2).
//!
//! The Matérn kernels fold log₂e into their inputs, so that their distance is t = s·log₂e.

use core::f64::consts::{LN_2, LOG2_E};

use super::{GAUSSIAN_SCALE, LENGTH, per_length};
use crate::kernel::formula::{Argument, Arguments, Formula, Takes, first};
use crate::kernel::pairs::Pairs;
use crate::num::{Number, Real, Scalar, Smooth, powi};

pub struct Rbf;

impl Formula for Rbf {
    const NAME: &str = "rbf";
    const ALSO_KNOWN_AS: &str = "se gaussian squared_exponential expsquared";
    const ARGUMENTS: &[Argument] = &[LENGTH];

    fn input_scale<S: Scalar>(arguments: &dyn Arguments<S>, input: usize) -> S {
        per_length(S::literal(GAUSSIAN_SCALE), arguments, input)
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(_: &[T], pairs: P) -> P::Block {
        pairs.squared_distance().exp2_neg()
    }
}

pub struct Matern12;

impl Formula for Matern12 {
    const NAME: &str = "matern12";
    const ALSO_KNOWN_AS: &str = "exp exponential laplace ou";
    const ARGUMENTS: &[Argument] = &[LENGTH];

    fn input_scale<S: Scalar>(arguments: &dyn Arguments<S>, input: usize) -> S {
        per_length(S::literal(LOG2_E), arguments, input)
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(_: &[T], pairs: P) -> P::Block {
        pairs.squared_distance().root().exp2_neg()
    }

    fn has_cusp<T: Real>(_: &[T]) -> bool {
        true
    }
}

pub struct Matern32;

impl Formula for Matern32 {
    const NAME: &str = "matern32";
    const ARGUMENTS: &[Argument] = &[LENGTH];

    fn input_scale<S: Scalar>(arguments: &dyn Arguments<S>, input: usize) -> S {
        const ROOT_3: f64 = 1.732_050_807_568_877_2;
        per_length(S::literal(ROOT_3 * LOG2_E), arguments, input)
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(_: &[T], pairs: P) -> P::Block {
        let t = pairs.squared_distance().root();
        t.exp2_neg_times(t.constant(1.0).plus_product(t, t.constant(LN_2)))
    }
}

pub struct Matern52;

impl Formula for Matern52 {
    const NAME: &str = "matern52";
    const ALSO_KNOWN_AS: &str = "matern";
    const ARGUMENTS: &[Argument] = &[LENGTH];

    fn input_scale<S: Scalar>(arguments: &dyn Arguments<S>, input: usize) -> S {
        const ROOT_5: f64 = 2.236_067_977_499_79;
        per_length(S::literal(ROOT_5 * LOG2_E), arguments, input)
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(_: &[T], pairs: P) -> P::Block {
        let squared = pairs.squared_distance();
        let (t, even) = (squared.root(), squared.constant(LN_2 * LN_2 / 3.0));
        t.exp2_neg_times(
            t.constant(1.0).plus_product(squared, even).plus_product(t, t.constant(LN_2)),
        )
    }
}

const ALPHA: Argument = Argument::new("alpha", Takes::Positive, 1.0, "a");

/// Constants: alpha.
pub struct Rq;

impl Formula for Rq {
    const NAME: &str = "rq";
    const ALSO_KNOWN_AS: &str = "rational_quadratic ratquad";
    const ARGUMENTS: &[Argument] = &[LENGTH, ALPHA];

    fn input_scale<S: Scalar>(arguments: &dyn Arguments<S>, input: usize) -> S {
        let alpha = arguments.get(&ALPHA);
        per_length(S::literal(1.0), arguments, input) / (alpha + alpha).root()
    }

    fn constants<S: Scalar>(arguments: &dyn Arguments<S>, emit: &mut dyn FnMut(S)) {
        emit(arguments.get(&ALPHA));
    }

    fn constant_count<T: Real>(_: &[T], _: usize) -> usize {
        1
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(constants: &[T], pairs: P) -> P::Block {
        (pairs.squared_distance().log2_1p() * pairs.constant(constants, 0)).exp2_neg()
    }

    fn steepness<T: Real>(constants: &[T]) -> T {
        let [alpha] = first(constants);
        alpha.root()
    }
}

const SMOOTHNESS: Argument = Argument::new("q", Takes::Whole { min: 0, max: 2 }, 1.0, "smoothness");

/// (1 − r)^power·(1 + a·r + b·r²). Constants: power, a, b.
pub struct Wendland;

impl Formula for Wendland {
    const NAME: &str = "wendland";
    const ALSO_KNOWN_AS: &str = "piecewise_polynomial compact";
    const ARGUMENTS: &[Argument] = &[LENGTH, SMOOTHNESS];

    fn input_scale<S: Scalar>(arguments: &dyn Arguments<S>, input: usize) -> S {
        per_length(S::literal(1.0), arguments, input)
    }

    fn constants<S: Scalar>(arguments: &dyn Arguments<S>, emit: &mut dyn FnMut(S)) {
        let q = arguments.get(&SMOOTHNESS).real().to_count();
        let power = S::count(arguments.inputs() / 2 + 2 * q + 1);
        emit(power);
        emit(if q >= 1 { power } else { S::literal(0.0) });
        emit(if q == 2 {
            (power * power - S::literal(1.0)) / S::literal(3.0)
        } else {
            S::literal(0.0)
        });
    }

    fn constant_count<T: Real>(_: &[T], _: usize) -> usize {
        3
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(constants: &[T], pairs: P) -> P::Block {
        let [power, a, b] = first(constants);
        let r = pairs.squared_distance().root();
        let one = r.constant(1.0);
        let r = r.at_most(one);
        powi(one - r, power.to_count())
            * one.plus_product(r, r.splat(a).plus_product(r, r.splat(b)))
    }

    fn steepness<T: Real>(constants: &[T]) -> T {
        let [power] = first(constants);
        power
    }

    fn has_cusp<T: Real>(constants: &[T]) -> bool {
        let [_, a] = first(constants);
        a == T::ZERO
    }
}
