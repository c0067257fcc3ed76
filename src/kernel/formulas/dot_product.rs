//! Polynomials of the inputs' dot product.

use crate::kernel::formula::{Argument, Arguments, Formula, Takes, first};
use crate::kernel::pairs::Pairs;
use crate::num::{Number, Real, powi};

pub const BIAS: Argument = Argument {
    name: "b",
    takes: Takes::NonNegative,
    default: 0.0,
    also_known_as: &["bias", "offset", "c", "coef0", "sigma_0", "b_std", "var_b"],
};
const POLY_BIAS: Argument = Argument { default: 1.0, ..BIAS };
const DEGREE: Argument = Argument {
    name: "degree",
    takes: Takes::Whole { min: 1, max: 1000 },
    default: 2.0,
    also_known_as: &["d", "order", "power"],
};

/// Constants: b.
pub struct Linear;

impl Formula for Linear {
    const NAME: &str = "linear";
    const ALSO_KNOWN_AS: &[&str] = &["dot_product", "dot", "lin"];
    const ARGUMENTS: &[Argument] = &[BIAS];
    const STATIONARY: bool = false;

    fn input_scale<T: Real>(_: &dyn Arguments, _: usize) -> T {
        T::ONE
    }

    fn constants<T: Real>(arguments: &dyn Arguments, emit: &mut dyn FnMut(T)) {
        emit(T::from_f64(arguments.get(&BIAS)));
    }

    fn constant_count(_: usize) -> usize {
        1
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(constants: &[T], pairs: P) -> P::Block {
        let [bias] = first(constants);
        let dot = pairs.dot();
        dot + dot.splat(bias)
    }

    fn variance<T: Real>(constants: &[T], features: impl Iterator<Item = T>) -> T {
        let [bias] = first(constants);
        features.fold(bias, |sum, feature| sum + feature * feature)
    }
}

/// Constants: b, degree.
pub struct Poly;

impl Formula for Poly {
    const NAME: &str = "poly";
    const ALSO_KNOWN_AS: &[&str] = &["polynomial"];
    const ARGUMENTS: &[Argument] = &[DEGREE, POLY_BIAS];
    const STATIONARY: bool = false;

    fn input_scale<T: Real>(_: &dyn Arguments, _: usize) -> T {
        T::ONE
    }

    fn constants<T: Real>(arguments: &dyn Arguments, emit: &mut dyn FnMut(T)) {
        emit(T::from_f64(arguments.get(&POLY_BIAS)));
        emit(T::from_f64(arguments.get(&DEGREE)));
    }

    fn constant_count(_: usize) -> usize {
        2
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(constants: &[T], pairs: P) -> P::Block {
        let [_, degree] = first(constants);
        powi(Linear::value(constants, pairs), degree.to_count())
    }

    fn variance<T: Real>(constants: &[T], features: impl Iterator<Item = T>) -> T {
        let [_, degree] = first(constants);
        powi(Linear::variance(constants, features), degree.to_count())
    }
}
