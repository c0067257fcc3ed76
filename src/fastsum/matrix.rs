//! K + noise as a kernel sum.

use super::direct::Symmetric;
use super::near::{Near, cheapest};
use super::sparse::Sparse;
use super::sum::{KernelSum, Terms};
use crate::kernel::{Points, Program, padded};
use crate::num::Simd;

pub struct Matrix<'a> {
    pub terms: Terms<'a>,
    pub noise: &'a [f64],
    /// The sparse sum, if that is cheaper.
    pub near: Option<Near<'a, Sparse>>,
}

impl<'a> Matrix<'a> {
    pub fn new(
        simd: Simd,
        program: Program<'a, f64>,
        points: Points<'a, f64>,
        noise: &'a [f64],
    ) -> Self {
        let terms = Terms { simd, program, sources: points, targets: points };
        // All that a row leaves out is less than the rounding of its diagonal.
        let least = (0..points.len).map(|i| program.variance(points.strided(i)) + noise[i]);
        let cut = f64::EPSILON * least.fold(f64::MAX, f64::min) / points.len as f64;
        let sparse =
            cheapest(terms, cut, Sparse::new).filter(|found| found.0 < 0.4 * terms.direct_cost());
        Self {
            terms,
            noise,
            near: sparse.map(|(_, _, decay, rule)| Near::among_sources(terms, &decay, rule)),
        }
    }

    pub fn stride(&self) -> usize {
        padded(self.noise.len())
    }

    pub fn least_noise(&self) -> f64 {
        self.noise.iter().copied().fold(f64::MAX, f64::min)
    }

    /// How many columns to solve together: sharing the kernel's values, in little memory.
    pub fn batch(&self) -> usize {
        ((1 << 20) / self.stride()).clamp(1, 16)
    }

    /// Multiplies columns, each padded with zeros to whole tiles.
    pub fn apply(&self, vectors: &[f64], out: &mut [f64]) {
        let dense = Symmetric(self.terms);
        self.near.as_ref().map_or(&dense as &dyn KernelSum, |near| near).apply(vectors, out);
        for (vector, out) in self.terms.columns(vectors, out) {
            out.iter_mut()
                .zip(vector)
                .zip(self.noise)
                .for_each(|((sum, x), noise)| *sum += noise * x);
        }
    }

    /// `b − (K + noise)·x`.
    pub fn residuals(&self, b: &[f64], x: &[f64], out: &mut [f64]) {
        self.apply(x, out);
        out.iter_mut().zip(b).for_each(|(out, b)| *out = b - *out);
    }
}
