//! What defines a kernel: its names and arguments, its features, and its value on a pair.

use super::pairs::Pairs;
use crate::num::Real;

/// A named argument of a kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Argument {
    /// Its name in kernel text.
    pub name: &'static str,
    /// The values that it accepts.
    pub takes: Takes,
    /// Its value when it is not written.
    pub default: f64,
    /// What other libraries call it.
    pub(crate) also_known_as: &'static [&'static str],
}

/// The values that an [`Argument`] accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Takes {
    /// A number above zero, a list with one for each input, or `ard`.
    PerInput,
    /// A number above zero.
    Positive,
    /// A number, which may be zero.
    NonNegative,
    /// A whole number in a range, ends included.
    Whole {
        /// The least.
        min: u32,
        /// The most.
        max: u32,
    },
    /// A list of distinct inputs, counted from 0.
    Inputs,
}

/// The inputs that a kernel sees.
pub const DIMS: Argument = Argument {
    name: "dims",
    takes: Takes::Inputs,
    default: 0.0,
    also_known_as: &["active_dims", "inputs", "columns"],
};

/// The arguments written in one call of a kernel.
pub trait Arguments {
    /// How many inputs the kernel sees.
    fn inputs(&self) -> usize;
    /// The value of `argument` for the `input`th of those.
    fn at(&self, argument: &Argument, input: usize) -> f64;

    /// The value of an argument that is the same for all inputs.
    fn get(&self, argument: &Argument) -> f64 {
        self.at(argument, 0)
    }
}

/// One kernel.
///
/// Compiling calls [`input_scale`](Self::input_scale) and [`constants`](Self::constants). The rest
/// see only those constants, which may come from a file, and must not panic whatever they are.
pub trait Formula {
    /// Its name in kernel text.
    const NAME: &str;
    /// Names that suggest this one.
    const ALSO_KNOWN_AS: &[&str] = &[];
    /// Its arguments.
    const ARGUMENTS: &[Argument];
    /// Whether it depends only on differences, so that inputs may be measured from any origin.
    const STATIONARY: bool = true;
    /// Whether it leaves [`embed`](Self::embed) as it is.
    const INPUTS_ARE_FEATURES: bool = true;

    /// What an input is multiplied by before [`embed`](Self::embed) sees it.
    fn input_scale<T: Real>(arguments: &dyn Arguments, input: usize) -> T;

    /// Emits the numbers that the other functions need, none of them negative.
    fn constants<T: Real>(_arguments: &dyn Arguments, _emit: &mut dyn FnMut(T)) {}

    /// How many numbers that is.
    fn constant_count(_inputs: usize) -> usize {
        0
    }

    /// How many features a point has. It may depend on the first [`LEADING`] constants.
    fn features<T: Real>(_constants: &[T], inputs: usize) -> usize {
        inputs
    }

    /// Turns a point's scaled inputs into its features.
    #[inline(always)]
    fn embed<T: Real>(_constants: &[T], inputs: impl Iterator<Item = T>, features: &mut [T]) {
        features.iter_mut().zip(inputs).for_each(|(feature, input)| *feature = input);
    }

    /// The kernel on a block of pairs. Must be `#[inline(always)]`.
    fn value<T: Real, P: Pairs<T>>(constants: &[T], pairs: P) -> P::Block;

    /// The kernel between a point and itself.
    fn variance<T: Real>(_constants: &[T], _features: impl Iterator<Item = T>) -> T {
        T::ONE
    }

    /// About how many length scales one unit of a scaled input is, at most.
    fn steepness<T: Real>(_constants: &[T]) -> T {
        T::ONE
    }

    /// Whether it falls off linearly from distance zero, rather than quadratically.
    fn has_cusp<T: Real>(_constants: &[T]) -> bool {
        false
    }
}

/// How many of its constants a formula is shown while its program is being measured.
pub const LEADING: usize = 8;

/// The first `N` constants.
#[inline(always)]
pub fn first<T: Real, const N: usize>(constants: &[T]) -> [T; N] {
    constants.first_chunk().copied().unwrap_or([T::ZERO; N])
}
