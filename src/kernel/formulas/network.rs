//! The arguments of the network kernels, and the [`Network`] that each describes.

use core::marker::PhantomData;

use crate::kernel::MAX_INPUTS;
use crate::kernel::fan::Pair;
use crate::kernel::formula::{Argument, Arguments, Formula, InputCounts, Takes, Units};
use crate::kernel::networks::{Activation, Chain, Convolution, Network, Wiring, tabulate};
use crate::kernel::pairs::Pairs;
use crate::num::{Real, Scalar};

pub const ACTIVATION: Argument =
    Argument::new("act", Takes::Word(Activation::NAMES), 0.0, "activation nonlinearity");
const SLOPE: Argument = Argument::new("slope", Takes::NonNegative, 0.01, "alpha negative_slope");
pub const DEPTH: Argument =
    Argument::new("depth", Takes::Whole { min: 0, max: 1000 }, 1.0, "layers n_layers num_layers");
pub const WEIGHT: Argument = Argument::new("w", Takes::NonNegative, 2.0, "weight w_std var_w");
pub const BIAS: Argument = super::dot_product::OFFSET.measured_in(Units::None);
const INPUT_WEIGHT: Argument =
    Argument::new("w_in", Takes::NonNegative, 1.0, "").measured_in(Units::PerSquaredInput);

const SHAPE: Argument = Argument::new("shape", Takes::ImageShape, 0.0, "size input_shape");
const FILTER: Argument =
    Argument::new("filter", Takes::FilterShape, 3.0, "filter_shape kernel_size");
const LAYERS: Argument = Argument { takes: Takes::Whole { min: 1, max: 1000 }, ..DEPTH };
const READOUT: Argument =
    Argument::new("readout", Takes::Word(&["gap", "flatten"]), 0.0, "pool pooling");

const FEATURES: Argument = Argument::new(
    "features",
    Takes::Whole { min: 1, max: MAX_INPUTS as u32 },
    1.0,
    "channels input_size",
);
const RAGGED: Argument = Argument::new("ragged", Takes::Word(&["false", "true"]), 0.0, "");

pub type Nngp = Wide<Dense, false>;
pub type Ntk = Wide<Dense, true>;
pub type ConvNngp = Wide<Convolutional, false>;
pub type ConvNtk = Wide<Convolutional, true>;
pub type RnnNngp = Wide<Recurrent, false>;

/// How a network's arguments wire it.
pub trait Architecture {
    /// Of its NNGP and of its tangent kernel.
    const NAMES: [&str; 2];
    const ALSO_KNOWN_AS: [&str; 2];
    const ARGUMENTS: &[Argument];

    fn wiring<S: Scalar>(arguments: &dyn Arguments<S>) -> Wiring;
}

fn whole<S: Scalar>(arguments: &dyn Arguments<S>, argument: &Argument, item: usize) -> usize {
    arguments.at(argument, item).real().to_count()
}

pub struct Dense;

impl Architecture for Dense {
    const NAMES: [&str; 2] = ["nngp", "ntk"];
    const ALSO_KNOWN_AS: [&str; 2] = ["relu arccos arccosine mlp", "tangent"];
    const ARGUMENTS: &[Argument] = &[ACTIVATION, SLOPE, DEPTH, WEIGHT, BIAS, INPUT_WEIGHT];

    fn wiring<S: Scalar>(arguments: &dyn Arguments<S>) -> Wiring {
        Wiring::Chain(Chain::dense(whole(arguments, &DEPTH, 0), arguments.inputs()))
    }
}

pub struct Convolutional;

impl Architecture for Convolutional {
    const NAMES: [&str; 2] = ["conv_nngp", "conv_ntk"];
    const ALSO_KNOWN_AS: [&str; 2] = ["conv cnn cnn_nngp", "cntk cnn_ntk"];
    const ARGUMENTS: &[Argument] =
        &[ACTIVATION, SLOPE, SHAPE, FILTER, LAYERS, WEIGHT, BIAS, INPUT_WEIGHT, READOUT];

    fn wiring<S: Scalar>(arguments: &dyn Arguments<S>) -> Wiring {
        let sides = [0, 1].map(|axis| whole(arguments, &SHAPE, axis));
        let is_flat = |axis: usize| sides[axis] == 1 && arguments.count(&FILTER) < 2;
        Wiring::Convolution(Convolution {
            depth: whole(arguments, &LAYERS, 0),
            sides,
            channels: whole(arguments, &SHAPE, 2),
            filter: [0, 1]
                .map(|axis| if is_flat(axis) { 1 } else { whole(arguments, &FILTER, axis) }),
            is_pooled: whole(arguments, &READOUT, 0) == 0,
        })
    }
}

pub struct Recurrent;

impl Architecture for Recurrent {
    const NAMES: [&str; 2] = ["rnn_nngp"; 2];
    const ALSO_KNOWN_AS: [&str; 2] = ["rnn recurrent"; 2];
    const ARGUMENTS: &[Argument] =
        &[ACTIVATION, SLOPE, FEATURES, WEIGHT, BIAS, INPUT_WEIGHT, RAGGED];

    fn wiring<S: Scalar>(arguments: &dyn Arguments<S>) -> Wiring {
        let (each, is_ragged) = (whole(arguments, &FEATURES, 0), whole(arguments, &RAGGED, 0) == 1);
        let units = arguments.inputs().saturating_sub(is_ragged.into()) / each.max(1);
        Wiring::Chain(Chain { units, first_inputs: each, later_inputs: each, is_ragged })
    }
}

/// An infinitely wide network: its NNGP, or its tangent kernel.
pub struct Wide<A, const TANGENT: bool>(PhantomData<A>);

fn activation<S: Scalar>(arguments: &dyn Arguments<S>) -> Activation {
    Activation::at(whole(arguments, &ACTIVATION, 0))
}

impl<A: Architecture, const TANGENT: bool> Formula for Wide<A, TANGENT> {
    const NAME: &str = A::NAMES[TANGENT as usize];
    const ALSO_KNOWN_AS: &str = A::ALSO_KNOWN_AS[TANGENT as usize];
    const ARGUMENTS: &[Argument] = A::ARGUMENTS;
    const STATIONARY: bool = false;
    const SEPARABLE: bool = false;
    const INPUTS_ARE_FEATURES: bool = false;
    const IS_NETWORK: bool = true;

    fn conflict(arguments: &dyn Arguments<f32>) -> Option<&'static str> {
        conflict(A::wiring(arguments), arguments)
    }

    fn uses(arguments: &dyn Arguments<f32>, argument: &Argument) -> bool {
        argument.name != SLOPE.name || activation(arguments) == Activation::LeakyRelu
    }

    fn input_counts(arguments: &dyn Arguments<f32>) -> InputCounts {
        input_counts(A::wiring(arguments))
    }

    fn starts_with_count(arguments: &dyn Arguments<f32>) -> bool {
        matches!(A::wiring(arguments), Wiring::Chain(chain) if chain.is_ragged)
    }

    fn input_scale<S: Scalar>(arguments: &dyn Arguments<S>, input: usize) -> S {
        input_scale(A::wiring(arguments), arguments, input)
    }

    fn constants<S: Scalar>(arguments: &dyn Arguments<S>, emit: &mut dyn FnMut(S)) {
        constants(A::wiring(arguments), TANGENT, arguments, emit);
    }

    fn constant_count<T: Real>(constants: &[T], _: usize) -> usize {
        Network::decode(constants).constant_count()
    }

    fn features<T: Real>(constants: &[T], _: usize) -> usize {
        Network::decode(constants).features()
    }

    fn embed<S: Scalar>(constants: &[S], mut inputs: impl Iterator<Item = S>, features: &mut [S]) {
        Network::embed(constants, &mut inputs, features);
    }

    fn variance<T: Real>(_: &[T], itself: Pair<'_, T>) -> T {
        itself.get(itself.features().wrapping_sub(1)).0
    }
}

// The rest is the same for every architecture, and so is compiled once.

fn conflict(wiring: Wiring, arguments: &dyn Arguments<f32>) -> Option<&'static str> {
    match input_counts(wiring).least {
        0 => Some("give the input's `shape=[rows, columns, channels]`"),
        inputs if inputs > MAX_INPUTS => Some("a point is limited to 1,048,576 inputs"),
        _ if arguments.count(&SLOPE) > 0 && activation(arguments) != Activation::LeakyRelu => {
            Some("only `leaky_relu` takes a `slope`")
        }
        _ => None,
    }
}

fn input_counts(wiring: Wiring) -> InputCounts {
    match wiring {
        Wiring::Chain(Chain { later_inputs, is_ragged, .. }) => {
            let step = later_inputs.max(1);
            InputCounts { least: step + usize::from(is_ragged), step }
        }
        Wiring::Convolution(image) => {
            InputCounts { least: image.pixels().saturating_mul(image.channels), step: 0 }
        }
    }
}

fn input_scale<S: Scalar>(wiring: Wiring, arguments: &dyn Arguments<S>, input: usize) -> S {
    let fan_in = match wiring {
        Wiring::Chain(chain) if chain.is_ragged && input == 0 => return S::literal(1.0),
        Wiring::Chain(chain) => S::count(chain.first_inputs),
        Wiring::Convolution(Convolution { channels, filter, .. }) => {
            S::count(channels) * S::count(filter[0]) * S::count(filter[1])
        }
    };
    (arguments.get(&INPUT_WEIGHT) / fan_in).root()
}

fn constants<S: Scalar>(
    wiring: Wiring,
    has_tangent: bool,
    arguments: &dyn Arguments<S>,
    emit: &mut dyn FnMut(S),
) {
    let network = Network { activation: activation(arguments), has_tangent, wiring };
    let reals = [&BIAS, &WEIGHT, &SLOPE].map(|real| arguments.get(real));
    network.encode(reals).iter().for_each(|&constant| emit(constant));
    if let Some(function) = arguments.function() {
        tabulate(function, emit);
    }
}
