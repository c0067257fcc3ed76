//! Kernels of phase. Each point is wrapped onto circles once, so no pair needs a sine.

use core::f64::consts::TAU;

use super::{GAUSSIAN_SCALE, LENGTH, per_length};
use crate::kernel::formula::{Argument, Arguments, Formula, Takes, Units};
use crate::kernel::pairs::Pairs;
use crate::num::{Real, Scalar, Smooth};

const PERIOD: Argument =
    Argument::new("p", Takes::PerInput, 1.0, "period periodicity period_length")
        .measured_in(Units::Period);

fn frequency<S: Scalar>(arguments: &dyn Arguments<S>, input: usize) -> S {
    S::literal(1.0) / arguments.at(&PERIOD, input)
}

/// An rbf of the points on one circle per input (MacKay, 1998). Constants: the circles' radii.
pub struct Periodic;

impl Formula for Periodic {
    const NAME: &str = "periodic";
    const ALSO_KNOWN_AS: &str = "exp_sine_squared per";
    const ARGUMENTS: &[Argument] = &[LENGTH.measured_in(Units::None), PERIOD];
    const INPUTS_ARE_FEATURES: bool = false;

    fn input_scale<S: Scalar>(arguments: &dyn Arguments<S>, input: usize) -> S {
        frequency(arguments, input)
    }

    fn constants<S: Scalar>(arguments: &dyn Arguments<S>, emit: &mut dyn FnMut(S)) {
        (0..arguments.inputs())
            .for_each(|i| emit(per_length(S::literal(GAUSSIAN_SCALE), arguments, i)));
    }

    fn constant_count<T: Real>(_: &[T], inputs: usize) -> usize {
        inputs
    }

    fn features<T: Real>(_: &[T], inputs: usize) -> usize {
        2 * inputs
    }

    fn embed<S: Scalar>(radii: &[S], turns: impl Iterator<Item = S>, features: &mut [S]) {
        for ((place, turns), &radius) in features.as_chunks_mut().0.iter_mut().zip(turns).zip(radii)
        {
            let (cos, sin) = turns.cos_sin_turns();
            *place = [radius * cos, radius * sin];
        }
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(_: &[T], pairs: P) -> P::Block {
        pairs.squared_distance().exp2_neg()
    }

    fn steepness<T: Real>(radii: &[T]) -> T {
        radii.iter().copied().fold(T::ZERO, T::at_least) * T::from_f64(TAU)
    }
}

/// The dot product of two points on the unit circle.
pub struct Cosine;

impl Formula for Cosine {
    const NAME: &str = "cosine";
    const ALSO_KNOWN_AS: &str = "cos";
    const ARGUMENTS: &[Argument] = &[PERIOD];
    const SEPARABLE: bool = false;
    const INPUTS_ARE_FEATURES: bool = false;

    fn input_scale<S: Scalar>(arguments: &dyn Arguments<S>, input: usize) -> S {
        frequency(arguments, input)
    }

    fn features<T: Real>(_: &[T], _: usize) -> usize {
        2
    }

    fn embed<S: Scalar>(_: &[S], turns: impl Iterator<Item = S>, features: &mut [S]) {
        if let [cos, sin] = features {
            (*cos, *sin) = turns.fold(S::literal(0.0), |sum, turns| sum + turns).cos_sin_turns();
        }
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(_: &[T], pairs: P) -> P::Block {
        pairs.dot()
    }

    fn steepness<T: Real>(_: &[T]) -> T {
        T::from_f64(TAU)
    }
}
