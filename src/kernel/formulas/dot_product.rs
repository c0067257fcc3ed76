//! Polynomials of the inputs' dot product.

use crate::kernel::formula::{Argument, Arguments, Formula, Takes, Units, first};
use crate::kernel::pairs::Pairs;
use crate::num::{Real, Scalar, powi};

pub const OFFSET: Argument =
    Argument::new("b", Takes::NonNegative, 0.0, "bias offset c coef0 sigma_0 b_std var_b")
        .measured_in(Units::DotProduct);
const POLY_OFFSET: Argument = Argument { default: 1.0, ..OFFSET };
const STANDARDIZE: Argument = Argument::new(
    "standardize",
    Takes::Word(&["false", "true"]),
    0.0,
    "centred centered normalize",
);
const DEGREE: Argument =
    Argument::new("degree", Takes::Whole { min: 1, max: 1000 }, 2.0, "d order power");

/// Constants: b.
pub struct Linear;

impl Formula for Linear {
    const NAME: &str = "linear";
    const ALSO_KNOWN_AS: &str = "dot_product dot lin";
    const ARGUMENTS: &[Argument] = &[OFFSET, STANDARDIZE];
    const STATIONARY: bool = false;
    const SEPARABLE: bool = false;

    fn input_scale<S: Scalar>(_: &dyn Arguments<S>, _: usize) -> S {
        S::literal(1.0)
    }

    fn constants<S: Scalar>(arguments: &dyn Arguments<S>, emit: &mut dyn FnMut(S)) {
        emit(arguments.get(&OFFSET));
    }

    fn constant_count<T: Real>(_: &[T], _: usize) -> usize {
        1
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(constants: &[T], pairs: P) -> P::Block {
        pairs.dot() + pairs.constant(constants, 0)
    }
}

/// Constants: b, degree.
pub struct Poly;

impl Formula for Poly {
    const NAME: &str = "poly";
    const ALSO_KNOWN_AS: &str = "polynomial";
    const ARGUMENTS: &[Argument] = &[DEGREE, POLY_OFFSET];
    const STATIONARY: bool = false;
    const SEPARABLE: bool = false;

    fn input_scale<S: Scalar>(_: &dyn Arguments<S>, _: usize) -> S {
        S::literal(1.0)
    }

    fn constants<S: Scalar>(arguments: &dyn Arguments<S>, emit: &mut dyn FnMut(S)) {
        emit(arguments.get(&POLY_OFFSET));
        emit(arguments.get(&DEGREE));
    }

    fn constant_count<T: Real>(_: &[T], _: usize) -> usize {
        2
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(constants: &[T], pairs: P) -> P::Block {
        let [_, degree] = first(constants);
        powi(Linear::value(constants, pairs), degree.to_count())
    }
}
