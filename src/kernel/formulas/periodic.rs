//! Kernels of phase. Each point is wrapped onto circles once, so no pair needs a sine.

use core::f64::consts::TAU;

use super::{GAUSSIAN_SCALE, LENGTH, per_length};
use crate::kernel::formula::{Argument, Arguments, Formula, Takes};
use crate::kernel::pairs::Pairs;
use crate::num::{Real, cos_sin_turns, exp2_neg};

const PERIOD: Argument = Argument {
    name: "p",
    takes: Takes::PerInput,
    default: 1.0,
    also_known_as: &["period", "periodicity", "period_length"],
};

fn frequency<T: Real>(arguments: &dyn Arguments, input: usize) -> T {
    T::ONE / T::from_f64(arguments.at(&PERIOD, input))
}

/// An rbf of the points on one circle per input (MacKay, 1998). Constants: the circles' radii.
pub struct Periodic;

impl Formula for Periodic {
    const NAME: &str = "periodic";
    const ALSO_KNOWN_AS: &[&str] = &["exp_sine_squared", "per"];
    const ARGUMENTS: &[Argument] = &[LENGTH, PERIOD];
    const INPUTS_ARE_FEATURES: bool = false;

    fn input_scale<T: Real>(arguments: &dyn Arguments, input: usize) -> T {
        frequency(arguments, input)
    }

    fn constants<T: Real>(arguments: &dyn Arguments, emit: &mut dyn FnMut(T)) {
        (0..arguments.inputs()).for_each(|i| emit(per_length(GAUSSIAN_SCALE, arguments, i)));
    }

    fn constant_count(inputs: usize) -> usize {
        inputs
    }

    fn features<T: Real>(_: &[T], inputs: usize) -> usize {
        2 * inputs
    }

    fn embed<T: Real>(radii: &[T], turns: impl Iterator<Item = T>, features: &mut [T]) {
        for ((place, turns), &radius) in features.as_chunks_mut().0.iter_mut().zip(turns).zip(radii)
        {
            let (cos, sin) = cos_sin_turns(turns);
            *place = [radius * cos, radius * sin];
        }
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(_: &[T], pairs: P) -> P::Block {
        exp2_neg(pairs.squared_distance())
    }

    fn steepness<T: Real>(radii: &[T]) -> T {
        radii.iter().copied().fold(T::ZERO, T::at_least) * T::from_f64(TAU)
    }
}

/// The dot product of two points on the unit circle.
pub struct Cosine;

impl Formula for Cosine {
    const NAME: &str = "cosine";
    const ALSO_KNOWN_AS: &[&str] = &["cos"];
    const ARGUMENTS: &[Argument] = &[PERIOD];
    const INPUTS_ARE_FEATURES: bool = false;

    fn input_scale<T: Real>(arguments: &dyn Arguments, input: usize) -> T {
        frequency(arguments, input)
    }

    fn features<T: Real>(_: &[T], _: usize) -> usize {
        2
    }

    fn embed<T: Real>(_: &[T], turns: impl Iterator<Item = T>, features: &mut [T]) {
        if let [cos, sin] = features {
            (*cos, *sin) = cos_sin_turns(turns.fold(T::ZERO, |sum, turns| sum + turns));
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
