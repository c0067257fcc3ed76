//! Dense, convolutional and recurrent networks, as a kernel's arguments describe them.

use alloc::vec;
use alloc::vec::Vec;

use super::activation::Activation;
use super::image::Image;
use super::layer::{Layer, Units, Weights};
use crate::analysis::rows::Rows;
use crate::syntax::{Call, Kind};

/// A network's outputs. They share its hidden layers, so each is a further sample at little cost.
pub const OUTPUTS: usize = 64;
/// The multiplications that drawing a weight, or activating a unit, counts as.
const SCALAR_COST: f64 = 64.0;

/// An architecture and the points to run it on.
pub struct Network {
    body: Body,
    /// The inputs that the kernel sees.
    points: Rows,
    activation: Activation,
    /// The variances of the biases, the first weights and the later weights.
    b: f64,
    w_in: f64,
    w: f64,
    /// Whether the outputs' derivatives are wanted in place of their values.
    is_tangent: bool,
}

#[derive(Clone, Copy)]
enum Body {
    /// A dense network is one of these on an image of one pixel.
    Convolutional {
        image: Image,
        depth: usize,
        pools: bool,
    },
    Recurrent {
        features: usize,
        is_ragged: bool,
    },
}

/// What one draw takes.
pub struct Cost {
    /// The numbers in the largest array.
    pub layer: f64,
    pub multiplications: f64,
}

impl Network {
    /// `None` if the call is not a network's. The kernel must have accepted the points.
    pub fn new(call: Call<'_>, all: &Rows) -> Option<Self> {
        let whole = |name| call.number(name).map(|number| number as usize);
        let body = match call.kind() {
            Kind::Nngp | Kind::Ntk => Body::Convolutional {
                image: Image::ONE_PIXEL,
                depth: whole("depth")?,
                pools: false,
            },
            Kind::ConvNngp | Kind::ConvNtk => {
                let pools = call.word("readout")? == "gap";
                Body::Convolutional { image: Image::new(call)?, depth: whole("depth")?, pools }
            }
            Kind::RnnNngp => {
                let is_ragged = call.word("ragged")? == "true";
                Body::Recurrent { features: whole("features")?, is_ragged }
            }
            _ => return None,
        };
        let seen: Vec<usize> = call.inputs(all.inputs).collect();
        let numbers = all.iter().flat_map(|point| seen.iter().map(|&input| point[input])).collect();
        Some(Self {
            body,
            points: Rows { numbers, inputs: seen.len() },
            activation: Activation::new(call)?,
            b: call.number("b")?,
            w_in: call.number("w_in")?,
            w: call.number("w")?,
            is_tangent: matches!(call.kind(), Kind::Ntk | Kind::ConvNtk),
        })
    }

    /// Draws a network, and gives its [`OUTPUTS`] at each point in turn.
    pub fn run(&self, width: usize, weights: &mut Weights) -> Vec<f64> {
        let last = match self.body {
            Body::Convolutional { image, depth, pools } => {
                let units = self.convolve(image, depth, width, weights);
                if pools { units.map(|units| image.averages(units, width)) } else { units }
            }
            Body::Recurrent { features, is_ragged } => {
                self.recur(features, is_ragged, width, weights)
            }
        };
        let is_first = matches!(self.body, Body::Convolutional { depth: 0, .. });
        let variance = if is_first { self.w_in } else { self.w };
        let readout = self.layer(last.values.len() / self.points.len(), OUTPUTS, variance);
        let outputs = weights.apply_new(readout, &last);
        outputs.slopes.unwrap_or(outputs.values)
    }

    fn layer(&self, inputs: usize, units: usize, variance: f64) -> Layer {
        let weight_sd = (variance / inputs as f64).sqrt();
        Layer { inputs, units, weight_sd, bias_sd: self.b.sqrt() }
    }

    fn convolve(&self, image: Image, depth: usize, width: usize, weights: &mut Weights) -> Units {
        let values = self.points.numbers.clone();
        let mut units = Units { slopes: self.is_tangent.then(|| vec![0.0; values.len()]), values };
        let (mut channels, mut variance) = (self.points.inputs / image.pixels(), self.w_in);
        for _ in 0..depth {
            let layer = self.layer(image.area() * channels, width, variance);
            units = weights.apply_new(layer, &units.map(|units| image.patches(units, channels)));
            units.activate(self.activation);
            (channels, variance) = (width, self.w);
        }
        units
    }

    /// Each sequence's state after its own last step.
    fn recur(
        &self,
        features: usize,
        is_ragged: bool,
        width: usize,
        weights: &mut Weights,
    ) -> Units {
        let sequences = self.points.iter().map(|point| match point {
            [steps, rest @ ..] if is_ragged => &rest[..rest.len().min(*steps as usize * features)],
            whole => whole,
        });
        // One layer reads the state and the step together, each scaled for its own variance.
        let layer = Layer { weight_sd: 1.0, ..self.layer(width + features, width, 1.0) };
        let state_sd = (self.w / width as f64).sqrt();
        let step_sd = (self.w_in / features as f64).sqrt();
        weights.draw(layer);

        let mut states = vec![0.0; self.points.len() * width];
        for start in (0..).step_by(features) {
            let running = states.chunks_exact_mut(width).zip(sequences.clone());
            let running: Vec<_> = running.filter(|(_, sequence)| start < sequence.len()).collect();
            if running.is_empty() {
                break;
            }
            let mut inputs = Vec::with_capacity(running.len() * layer.inputs);
            for (state, sequence) in &running {
                inputs.extend(state.iter().map(|unit| unit * state_sd));
                inputs.extend(sequence[start..][..features].iter().map(|x| x * step_sd));
            }
            let mut next = Units { values: weights.apply(layer, &inputs), slopes: None };
            next.activate(self.activation);
            for ((state, _), next) in running.into_iter().zip(next.values.chunks_exact(width)) {
                state.copy_from_slice(next);
            }
        }
        Units { values: states, slopes: None }
    }

    pub fn cost(&self, width: usize) -> Cost {
        let (width, points) = (width as f64, self.points.len() as f64);
        let mut cost = Cost { layer: 0.0, multiplications: 0.0 };
        let passes = if self.is_tangent { 3.0 } else { 1.0 };
        // A layer that is drawn `count` times, and each time applied `uses` times to some columns.
        let mut add = |count: f64, inputs: f64, units: f64, columns: f64, uses: f64| {
            let products = inputs * units * columns * uses;
            let scalars = inputs * units + (inputs + units) * columns * uses;
            cost.multiplications += passes * count * (products + SCALAR_COST * scalars);
            if count > 0.0 {
                cost.layer = cost.layer.max(inputs * units).max(inputs.max(units) * columns);
            }
        };
        let last = match self.body {
            Body::Convolutional { depth: 0, .. } => self.points.inputs as f64,
            Body::Convolutional { image, depth, pools } => {
                let (pixels, area) = (image.pixels() as f64, image.area() as f64);
                add(1.0, area * self.points.inputs as f64 / pixels, width, points * pixels, 1.0);
                add(depth as f64 - 1.0, area * width, width, points * pixels, 1.0);
                if pools { width } else { width * pixels }
            }
            Body::Recurrent { features, .. } => {
                let steps = (self.points.inputs / features) as f64;
                add(1.0, width + features as f64, width, points, steps);
                width
            }
        };
        add(1.0, last, OUTPUTS as f64, points, 1.0);
        cost
    }
}
