//! The kd-tree sum (Shen, Ng and Seeger, 2006): where the kernel hardly varies over a box of sources,
//! their total weight takes one value of it.

use super::decay::{Decay, Interval};
use super::near::{Rule, Verdict};

pub struct Tree<'a> {
    decay: Decay<'a>,
    cut: f64,
}

impl<'a> Tree<'a> {
    pub fn new(decay: &Decay<'a>, cut: f64) -> Option<Self> {
        Some(Self { decay: decay.clone(), cut })
    }
}

impl Rule for Tree<'_> {
    const COST: f64 = 70.0;

    fn cut(&self) -> f64 {
        self.cut
    }

    fn judge(&self, distances: Interval) -> Verdict {
        let [low, high] = self.decay.values(distances);
        let is_flat = high - low <= 2.0 * self.cut;
        if is_flat { Verdict::Constant((low + high) / 2.0) } else { Verdict::Split }
    }
}
