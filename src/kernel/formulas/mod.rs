//! The kernels' formulas, and the arguments that several share.

mod category;
mod dot_product;
mod network;
mod periodic;
mod radial;
mod relu_network;
mod white;

pub use self::{
    category::*, dot_product::*, network::*, periodic::*, radial::*, relu_network::*, white::*,
};

use super::formula::{Argument, Arguments, Takes, Units};
use crate::num::Scalar;

const LENGTH: Argument =
    Argument::new("l", Takes::PerInput, 1.0, "lengthscale length_scale length ell ls scale")
        .measured_in(Units::Length);

/// `factor / l` for one input.
fn per_length<S: Scalar>(factor: S, arguments: &dyn Arguments<S>, input: usize) -> S {
    factor / arguments.at(&LENGTH, input)
}

/// √(½·log₂e): with this folded into the inputs, exp(−r²/2) is 2^−r².
const GAUSSIAN_SCALE: f64 = 0.849_321_800_288_019_1;
