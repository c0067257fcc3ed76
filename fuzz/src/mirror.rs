//! The batch fit that a learner must equal.

use picogp::online::Effect;
use picogp::{Gp, Kernel, Mean, Model};

/// A point, its reading and its noise variance.
pub type Sample = (Vec<f64>, f64, f64);

/// What a window should hold, kept by following its effects, with no cap on merging.
#[derive(Default)]
pub struct Mirror {
    pub x: Vec<Vec<f64>>,
    pub y: Vec<f64>,
    pub noise: Vec<f64>,
}

impl Mirror {
    pub fn fit(&self, kernel: &Kernel<512>) -> Model<f64, Vec<f64>> {
        Gp::new(kernel).mean(Mean::Zero).noise(&self.noise).fit(&self.x, &self.y).unwrap()
    }

    pub fn remove(&mut self, index: usize) -> Sample {
        (self.x.remove(index), self.y.remove(index), self.noise.remove(index))
    }

    /// A sample's reading, moved along the mean to a point that it merges into.
    pub fn carried(&self, kernel: &Kernel<512>, sample: &Sample, index: usize) -> f64 {
        let model = self.fit(kernel);
        sample.1 + model.mean(&self.x[index]).unwrap() - model.mean(&sample.0).unwrap()
    }

    pub fn follow(&mut self, kernel: &Kernel<512>, effect: Effect, mut new: Sample) {
        match effect {
            Effect::Added | Effect::Absorbed => {}
            Effect::Replaced(index) => drop(self.remove(index)),
            Effect::Merged(index) => {
                let carried = self.carried(kernel, &new, index);
                let (x, y, noise) = self.remove(index);
                let merged = 1.0 / (1.0 / noise + 1.0 / new.2);
                new = (x, merged * (y / noise + carried / new.2), merged);
            }
            other => panic!("{other:?}"),
        }
        self.x.push(new.0);
        self.y.push(new.1);
        self.noise.push(new.2);
    }
}
