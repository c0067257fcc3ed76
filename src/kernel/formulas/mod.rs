//! The kernels' formulas, and the arguments that several share.

mod dot_product;
mod network;
mod periodic;
mod radial;
mod white;

pub use dot_product::{Linear, Poly};
pub use network::ReluNngp;
pub use periodic::{Cosine, Periodic};
pub use radial::{Matern12, Matern32, Matern52, Rbf, Rq, Wendland};
pub use white::{NOISE, White};

use super::formula::{Argument, Arguments, Takes};
use crate::num::Real;

const LENGTH: Argument = Argument {
    name: "l",
    takes: Takes::PerInput,
    default: 1.0,
    also_known_as: &["lengthscale", "length_scale", "length", "ell", "ls", "scale"],
};

/// `factor / l` for one input.
fn per_length<T: Real>(factor: f64, arguments: &dyn Arguments, input: usize) -> T {
    T::from_f64(factor) / T::from_f64(arguments.at(&LENGTH, input))
}

/// √(½·log₂e): with this folded into the inputs, exp(−r²/2) is 2^−r².
const GAUSSIAN_SCALE: f64 = 0.849_321_800_288_019_1;
