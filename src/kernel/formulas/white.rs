//! Observation noise.

use crate::kernel::fan::Pair;
use crate::kernel::formula::{Argument, Arguments, Formula, Takes, Units};
use crate::num::{Real, Scalar};

pub const NOISE: Argument =
    Argument::new("v", Takes::NonNegative, 1.0, "variance var noise noise_level")
        .measured_in(Units::Noise);

/// Noise belongs to an observation, not to a place, so between places it is zero.
/// The solvers add `v` to their diagonal.
pub struct White;

impl Formula for White {
    const NAME: &str = "white";
    const ALSO_KNOWN_AS: &str = "noise white_noise white_kernel nugget";
    const ARGUMENTS: &[Argument] = &[NOISE];

    fn input_scale<S: Scalar>(_: &dyn Arguments<S>, _: usize) -> S {
        S::literal(0.0)
    }

    fn variance<T: Real>(_: &[T], _: Pair<'_, T>) -> T {
        T::ZERO
    }
}
