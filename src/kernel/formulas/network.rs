//! The kernel of an infinitely wide ReLU network (Lee et al., 2018).
//!
//! A layer maps the covariance K to b + ½w·σₓσ_z·J(K/(σₓσ_z)), where J is [`relu_correlation`] and
//! σ² is a point's own variance. Dividing by the next layer's σ's, the correlation becomes
//! βₓβ_z + γₓγ_z·J(c), where (β, γ) is (√b, √(½w)·σ) at unit length. These belong to one point, so
//! they are features, and a pair costs no division. The last layer's are left at full length.

use super::dot_product::BIAS;
use crate::kernel::formula::{Argument, Arguments, Formula, Takes, Units, first};
use crate::kernel::pairs::Pairs;
use crate::num::{Number, Real, Scalar, relu_correlation};

const DEPTH: Argument = Argument::new(
    "depth",
    Takes::Whole { min: 0, max: 1000 },
    1.0,
    &["layers", "n_layers", "num_layers"],
);
const WEIGHT: Argument = Argument::new("w", Takes::NonNegative, 2.0, &["weight", "w_std", "var_w"]);
const INPUT_WEIGHT: Argument =
    Argument::new("w_in", Takes::NonNegative, 1.0, &[]).measured_in(Units::PerSquaredInput);

/// Constants: depth, √b, √(½w). Features: √b and the scaled inputs, then (β, γ) for each layer.
pub struct ReluNngp;

impl Formula for ReluNngp {
    const NAME: &str = "relu_nngp";
    const ALSO_KNOWN_AS: &[&str] = &["nngp", "relu", "arccos", "arccosine"];
    const ARGUMENTS: &[Argument] = &[DEPTH, WEIGHT, BIAS.measured_in(Units::None), INPUT_WEIGHT];
    const STATIONARY: bool = false;
    const SEPARABLE: bool = false;
    const INPUTS_ARE_FEATURES: bool = false;

    fn input_scale<S: Scalar>(arguments: &dyn Arguments<S>, _: usize) -> S {
        (arguments.get(&INPUT_WEIGHT) / S::from_real(Real::from_count(arguments.inputs()))).root()
    }

    fn constants<S: Scalar>(arguments: &dyn Arguments<S>, emit: &mut dyn FnMut(S)) {
        emit(arguments.get(&DEPTH));
        emit(arguments.get(&BIAS).root());
        emit((arguments.get(&WEIGHT) * S::literal(0.5)).root());
    }

    fn constant_count(_: usize) -> usize {
        3
    }

    fn features<T: Real>(constants: &[T], inputs: usize) -> usize {
        let [depth] = first(constants);
        (inputs + 1).saturating_add(2 * depth.to_count())
    }

    fn embed<S: Scalar>(constants: &[S], inputs: impl Iterator<Item = S>, features: &mut [S]) {
        let [depth, bias, gain] = first(constants);
        let (mut layer, later) =
            features.split_at_mut(first_layer_len(features.len(), depth.real()));
        let values = core::iter::once(bias).chain(inputs);
        layer.iter_mut().zip(values).for_each(|(feature, value)| *feature = value);
        for next in later.as_chunks_mut::<2>().0 {
            *next = [bias, gain * normalize(layer)];
            layer = next;
        }
    }

    #[inline(always)]
    fn value<T: Real, P: Pairs<T>>(constants: &[T], pairs: P) -> P::Block {
        let [depth] = first(constants);
        let (inputs, layers) = pairs.split_at(first_layer_len(pairs.features(), depth));
        let mut correlation = inputs.dot();
        for layer in 0..layers.features() / 2 {
            let (bias, gain) = (layers.product(2 * layer), layers.product(2 * layer + 1));
            correlation = bias.plus_product(gain, relu_correlation(correlation));
        }
        correlation
    }

    fn variance<T: Real>(constants: &[T], features: impl Iterator<Item = T>) -> T {
        let [depth] = first(constants);
        let (mut all, mut last_two) = (T::ZERO, [T::ZERO; 2]);
        for feature in features {
            all += feature * feature;
            last_two = [last_two[1], feature * feature];
        }
        if depth.to_count() == 0 { all } else { last_two[0] + last_two[1] }
    }
}

#[inline(always)]
fn first_layer_len<T: Real>(features: usize, depth: T) -> usize {
    features.saturating_sub(2 * depth.to_count())
}

/// Scales a vector to unit length, unless it is too short to have a direction. Returns its length.
#[inline(always)]
fn normalize<S: Scalar>(vector: &mut [S]) -> S {
    let squared = vector.iter().fold(S::literal(0.0), |sum, &value| sum + value * value);
    let length = squared.root();
    let shrink = if squared.real() >= Real::MIN_POSITIVE {
        S::literal(1.0) / length
    } else {
        S::literal(0.0)
    };
    vector.iter_mut().for_each(|value| *value = *value * shrink);
    length
}
