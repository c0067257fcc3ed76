//! Observation noise.

use crate::kernel::formula::{Argument, Arguments, Formula, Takes};
use crate::kernel::pairs::Pairs;
use crate::num::Real;

pub const NOISE: Argument = Argument {
    name: "v",
    takes: Takes::NonNegative,
    default: 1.0,
    also_known_as: &["variance", "var", "noise", "noise_level"],
};

/// Noise belongs to an observation, not to a place, so between places it is zero.
/// The solvers add `v` to their diagonal.
pub struct White;

impl Formula for White {
    const NAME: &str = "white";
    const ALSO_KNOWN_AS: &[&str] = &["noise", "white_noise", "white_kernel", "nugget"];
    const ARGUMENTS: &[Argument] = &[NOISE];

    fn input_scale<T: Real>(_: &dyn Arguments, _: usize) -> T {
        T::ZERO
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(_: &[T], pairs: P) -> P::Block {
        pairs.zero()
    }

    fn variance<T: Real>(_: &[T], _: impl Iterator<Item = T>) -> T {
        T::ZERO
    }
}
