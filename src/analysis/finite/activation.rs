//! The activations themselves.

use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use crate::syntax::Call;

/// A function φ of one unit.
#[derive(Clone, Copy)]
pub enum Activation {
    /// With the slope that a leaky unit has below zero.
    Named(WithDerivative, f64),
    Custom(fn(f64) -> f64),
}

/// Gives φ(x) and φ′(x), from x and that slope.
type WithDerivative = fn(f64, f64) -> (f64, f64);

impl Activation {
    pub fn new(call: Call<'_>) -> Option<Self> {
        match call.function() {
            Some(function) => Some(Self::Custom(function)),
            None => Some(Self::Named(named(call.word("act")?)?, call.number("slope")?)),
        }
    }

    /// φ(x) and φ′(x).
    pub fn at(self, x: f64) -> (f64, f64) {
        match self {
            Self::Named(function, slope) => function(x, slope),
            Self::Custom(function) => {
                let step = 1e-6 * (1.0 + x.abs());
                (function(x), (function(x + step) - function(x - step)) / (2.0 * step))
            }
        }
    }
}

fn named(name: &str) -> Option<WithDerivative> {
    Some(match name {
        "relu" => |x, _| bent(x, 0.0),
        "leaky_relu" => bent,
        "abs" => |x, _| bent(x, -1.0),
        "identity" => |x, _| (x, 1.0),
        "erf" => |x, _| erf(x),
        "gelu" => |x, _| {
            let (value, slope) = erf(x * FRAC_1_SQRT_2);
            gated(x, (0.5 + 0.5 * value, 0.5 * FRAC_1_SQRT_2 * slope))
        },
        "sin" => |x, _| x.sin_cos(),
        "tanh" => |x, _| {
            let value = x.tanh();
            (value, 1.0 - value * value)
        },
        "sigmoid" => |x, _| sigmoid(x),
        "softplus" => |x, _| (x.max(0.0) + (-x.abs()).exp().ln_1p(), sigmoid(x).0),
        "silu" => |x, _| gated(x, sigmoid(x)),
        _ => return None,
    })
}

fn bent(x: f64, slope_below: f64) -> (f64, f64) {
    let slope = if x > 0.0 { 1.0 } else { slope_below };
    (slope * x, slope)
}

fn erf(x: f64) -> (f64, f64) {
    (libm::erf(x), FRAC_2_SQRT_PI * (-x * x).exp())
}

fn sigmoid(x: f64) -> (f64, f64) {
    let value = 1.0 / (1.0 + (-x).exp());
    (value, value * (1.0 - value))
}

/// x times a function of x.
fn gated(x: f64, (gate, slope): (f64, f64)) -> (f64, f64) {
    (x * gate, gate + x * slope)
}
