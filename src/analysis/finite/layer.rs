//! One layer's random weights, and the numbers that pass through them.

use alloc::vec;
use alloc::vec::Vec;

use ndarray::ArrayViewMut2;
use ndarray::linalg::general_mat_mul;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::activation::Activation;
use crate::analysis::eigen::view;

/// The units of a layer: all of them for one column, which is a point or a pixel, then the next.
pub struct Units {
    pub values: Vec<f64>,
    /// Their derivatives as all the weights so far move in a random direction v, if wanted.
    /// Since v is standard normal, the average of (∇f(x)·v)(∇f(z)·v) is the tangent kernel.
    pub slopes: Option<Vec<f64>>,
}

impl Units {
    /// Applies a linear map, which acts on derivatives as it does on values.
    pub fn map(&self, linear: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        Self { values: linear(&self.values), slopes: self.slopes.as_deref().map(linear) }
    }

    pub fn activate(&mut self, activation: Activation) {
        let mut slopes = self.slopes.iter_mut().flatten();
        for value in &mut self.values {
            let slope;
            (*value, slope) = activation.at(*value);
            if let Some(before) = slopes.next() {
                *before *= slope;
            }
        }
    }
}

/// A fully connected layer's shape, and the standard deviations of its parameters.
#[derive(Clone, Copy)]
pub struct Layer {
    pub inputs: usize,
    pub units: usize,
    pub weight_sd: f64,
    pub bias_sd: f64,
}

/// Standard normal weights and biases for one layer at a time, in memory that is reused.
pub struct Weights {
    random: Xoshiro256PlusPlus,
    /// The biases, then the weights from each input.
    numbers: Vec<f64>,
}

impl Weights {
    pub fn new(random: Xoshiro256PlusPlus) -> Self {
        Self { random, numbers: Vec::new() }
    }

    pub fn draw(&mut self, layer: Layer) {
        let normals = Distribution::<f64>::sample_iter(StandardNormal, &mut self.random);
        self.numbers.clear();
        self.numbers.extend(normals.take((1 + layer.inputs) * layer.units));
    }

    /// Passes columns through the layer that was last drawn.
    pub fn apply(&self, layer: Layer, inputs: &[f64]) -> Vec<f64> {
        let biases: Vec<f64> =
            self.numbers[..layer.units].iter().map(|bias| bias * layer.bias_sd).collect();
        let mut outputs = biases.repeat(inputs.len() / layer.inputs);
        self.add_product(layer, inputs, &mut outputs);
        outputs
    }

    /// Passes units, and any derivatives, through a newly drawn layer.
    pub fn apply_new(&mut self, layer: Layer, inputs: &Units) -> Units {
        self.draw(layer);
        let values = self.apply(layer, &inputs.values);
        let slopes = inputs.slopes.as_ref().map(|before| {
            let mut carried = vec![0.0; values.len()];
            self.add_product(layer, before, &mut carried);
            // The layer is linear in its parameters, so their direction acts as a layer too.
            self.draw(layer);
            let own = self.apply(layer, &inputs.values);
            carried.iter_mut().zip(own).for_each(|(slope, own)| *slope += own);
            carried
        });
        Units { values, slopes }
    }

    fn add_product(&self, layer: Layer, inputs: &[f64], outputs: &mut [f64]) {
        let columns = inputs.len() / layer.inputs;
        let weights = view(&self.numbers[layer.units..], (layer.inputs, layer.units));
        let mut outputs = ArrayViewMut2::from_shape((columns, layer.units), outputs)
            .expect("each column has its outputs");
        general_mat_mul(
            layer.weight_sd,
            &view(inputs, (columns, layer.inputs)),
            &weights,
            1.0,
            &mut outputs,
        );
    }
}
