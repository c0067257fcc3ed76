//! What defines a kernel: its names and arguments, its features, and its value on a pair.

use super::Function;
use super::fan::Pair;
use super::pairs::Pairs;
use crate::num::{Real, Scalar};

/// A named argument of a kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Argument {
    /// Its name in kernel text.
    pub name: &'static str,
    /// The values that it accepts.
    pub takes: Takes,
    /// Its value when it is not written.
    pub default: f64,
    pub(crate) units: Units,
    /// What other libraries call it, with spaces between.
    pub(crate) also_known_as: &'static str,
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
    /// One of these words. The default is the first.
    Word(&'static [&'static str]),
    /// `[rows, columns, channels]`.
    ImageShape,
    /// An odd number, or `[rows, columns]` of them.
    FilterShape,
}

/// What an argument is measured in, which tells training where to start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Units {
    None,
    /// A distance between inputs.
    Length,
    /// A distance after which the function repeats.
    Period,
    /// That of x·z.
    DotProduct,
    /// The reciprocal of an input squared.
    PerSquaredInput,
    /// The target's, squared.
    Noise,
}

impl Argument {
    pub(crate) const fn measured_in(self, units: Units) -> Self {
        Self { units, ..self }
    }

    pub(crate) const fn new(
        name: &'static str,
        takes: Takes,
        default: f64,
        also_known_as: &'static str,
    ) -> Self {
        Self { name, takes, default, units: Units::None, also_known_as }
    }

    /// Whether its values are real numbers, which training may change.
    pub fn is_real(&self) -> bool {
        matches!(self.takes, Takes::PerInput | Takes::Positive | Takes::NonNegative)
    }
}

/// The inputs that a kernel sees.
pub const DIMS: Argument = Argument::new("dims", Takes::Inputs, 0.0, "active_dims inputs columns");

/// The arguments written in one call of a kernel.
pub trait Arguments<S> {
    /// How many inputs the kernel sees.
    fn inputs(&self) -> usize;
    /// The value of `argument` for the `input`th of those; of a word, its place among the choices.
    fn at(&self, argument: &Argument, input: usize) -> S;
    /// How many numbers were written for it.
    fn count(&self, argument: &Argument) -> usize;
    /// The function of a custom activation.
    fn function(&self) -> Option<Function>;

    /// The value of an argument that is the same for all inputs.
    fn get(&self, argument: &Argument) -> S {
        self.at(argument, 0)
    }
}

/// The numbers of inputs that a kernel can see: the least, and then every `step` more, if not 0.
#[derive(Clone, Copy)]
pub struct InputCounts {
    pub least: usize,
    pub step: usize,
}

impl InputCounts {
    pub const ANY: Self = Self { least: 1, step: 1 };
}

/// One kernel.
///
/// Its derivatives come from running the same functions on dual numbers.
///
/// Compiling calls [`input_scale`](Self::input_scale) and [`constants`](Self::constants). The rest
/// see only those constants, which may come from a file, and must not panic whatever they are.
pub trait Formula {
    /// Its name in kernel text.
    const NAME: &str;
    /// Names that suggest this one, with spaces between.
    const ALSO_KNOWN_AS: &str = "";
    /// Its arguments.
    const ARGUMENTS: &[Argument];
    /// Whether it depends only on differences, so that inputs may be measured from any origin.
    const STATIONARY: bool = true;
    /// Whether it leaves [`embed`](Self::embed) as it is.
    const INPUTS_ARE_FEATURES: bool = true;

    /// Whether [`value`](Self::value) reads nothing of a pair but its squared distance, and each
    /// input makes its own run of features. Then all inputs are differentiated in one pass.
    const SEPARABLE: bool = true;

    /// Whether the `networks` module evaluates its pairs.
    const IS_NETWORK: bool = false;

    /// Why arguments that are each valid do not go together, if they do not.
    fn conflict(_arguments: &dyn Arguments<f32>) -> Option<&'static str> {
        None
    }

    /// Whether an argument has any effect, given the others.
    fn uses(_arguments: &dyn Arguments<f32>, _argument: &Argument) -> bool {
        true
    }

    /// How many inputs it can see.
    fn input_counts(_arguments: &dyn Arguments<f32>) -> InputCounts {
        InputCounts::ANY
    }

    /// Whether its first input is a count, which is never standardized.
    fn starts_with_count(_arguments: &dyn Arguments<f32>) -> bool {
        false
    }

    /// What an input is multiplied by before [`embed`](Self::embed) sees it.
    fn input_scale<S: Scalar>(arguments: &dyn Arguments<S>, input: usize) -> S;

    /// Emits the numbers that the other functions need. The first [`LEADING`] are not negative.
    fn constants<S: Scalar>(_arguments: &dyn Arguments<S>, _emit: &mut dyn FnMut(S)) {}

    /// How many numbers that is. It may depend on the first [`LEADING`] of them.
    fn constant_count<T: Real>(_constants: &[T], _inputs: usize) -> usize {
        0
    }

    /// How many features a point has. It may depend on the first [`LEADING`] constants.
    fn features<T: Real>(_constants: &[T], inputs: usize) -> usize {
        inputs
    }

    /// Turns a point's scaled inputs into its features.
    #[inline(always)]
    fn embed<S: Scalar>(_constants: &[S], inputs: impl Iterator<Item = S>, features: &mut [S]) {
        features.iter_mut().zip(inputs).for_each(|(feature, input)| *feature = input);
    }

    /// The kernel on a block of pairs, unless it is a network. Must be `#[inline(always)]`.
    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(_constants: &[T], pairs: P) -> P::Block {
        pairs.zero()
    }

    /// The kernel between a point and itself.
    #[inline(always)]
    fn variance<T: Real>(constants: &[T], itself: Pair<'_, T>) -> T {
        if Self::STATIONARY { T::ONE } else { Self::value(constants, itself) }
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
pub const LEADING: usize = 12;

/// The first `N` constants.
#[inline(always)]
pub fn first<S: Scalar, const N: usize>(constants: &[S]) -> [S; N] {
    constants.first_chunk().copied().unwrap_or([S::literal(0.0); N])
}
