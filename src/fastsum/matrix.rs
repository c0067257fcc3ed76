//! K + noise as a kernel sum, with a preconditioner to suit.

use alloc::boxed::Box;

use super::band::Band;
use super::direct::Symmetric;
use super::low_rank::LowRank;
use super::near::{Near, cheapest};
use super::pcg::Preconditioner;
use super::pivots::Random;
use super::sparse::Sparse;
use super::sum::{KernelSum, Terms};
use super::{Large, Scheme};
use crate::gp::Error;
use crate::kernel::{Points, Program, padded};
use crate::num::Simd;

pub struct Matrix<'a> {
    pub terms: Terms<'a>,
    pub noise: &'a [f64],
    /// The sparse sum, if that is cheaper.
    near: Option<Near<'a, Sparse>>,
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

    pub fn preconditioner(&self, large: Large) -> Result<Box<dyn Preconditioner + '_>, Error> {
        let (room, len) = (large.memory / size_of::<f64>(), self.noise.len());
        let near = self.near.as_ref().filter(|_| large.scheme == Scheme::Auto);
        if let Some(band) = near.and_then(|near| Band::new(self, near, room)) {
            return Ok(Box::new(band));
        }
        let most =
            if large.scheme == Scheme::Plain { 0 } else { (len / 8).clamp(256, 1024).min(len) };
        let random = (large.scheme == Scheme::Random).then(|| Random::new(large.seed));
        Ok(Box::new(LowRank::new(self, most.min(room / len), random)?))
    }
}
