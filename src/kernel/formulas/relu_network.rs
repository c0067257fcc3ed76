//! The dense NNGP of `relu`. It is small enough to compile into every loop like a classic kernel,
//! which makes it faster than the other networks and lets firmware leave them out.

use super::network::{BIAS, DEPTH, Nngp, WEIGHT};
use crate::kernel::fan::Pair;
use crate::kernel::formula::{Argument, Arguments, Formula, first};
use crate::kernel::networks::{Chain, Relu, Rule, Weights};
use crate::kernel::pairs::Pairs;
use crate::num::{Real, Scalar};

/// Constants: depth, √b, √(½w).
pub struct ReluNngp;

/// The chain that makes so many features.
#[inline(always)]
fn chain<T: Real>(depth: T, features: usize) -> Chain {
    Chain::dense(depth.to_count(), features.saturating_sub(2 * depth.to_count() + 1))
}

impl Formula for ReluNngp {
    const NAME: &str = Nngp::NAME;
    const ARGUMENTS: &[Argument] = Nngp::ARGUMENTS;
    const STATIONARY: bool = false;
    const SEPARABLE: bool = false;
    const INPUTS_ARE_FEATURES: bool = false;

    fn input_scale<S: Scalar>(arguments: &dyn Arguments<S>, input: usize) -> S {
        Nngp::input_scale(arguments, input)
    }

    fn constants<S: Scalar>(arguments: &dyn Arguments<S>, emit: &mut dyn FnMut(S)) {
        emit(arguments.get(&DEPTH));
        emit(arguments.get(&BIAS).root());
        emit((arguments.get(&WEIGHT) * S::literal(0.5)).root());
    }

    fn constant_count<T: Real>(_: &[T], _: usize) -> usize {
        3
    }

    fn features<T: Real>(constants: &[T], inputs: usize) -> usize {
        let [depth] = first(constants);
        Chain::dense(depth.to_count(), inputs).features(0)
    }

    fn embed<S: Scalar>(constants: &[S], inputs: impl Iterator<Item = S>, features: &mut [S]) {
        let [depth, bias, gain] = first(constants);
        let weights = Weights { bias, gain, table: &[] };
        chain(depth.real(), features.len()).embed((Rule::Kinked, weights), inputs, features);
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(constants: &[T], pairs: P) -> P::Block {
        let [depth] = first(constants);
        chain(depth, pairs.features()).value(Relu, pairs)
    }

    fn variance<T: Real>(constants: &[T], itself: Pair<'_, T>) -> T {
        let [depth] = first(constants);
        let before_read_out =
            if depth.to_count() == 0 { 0 } else { itself.features().saturating_sub(2) };
        itself.split_at(before_read_out).1.dot()
    }
}
