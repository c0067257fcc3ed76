//! The ways to solve a large system, and the preconditioner that suits each.

use alloc::boxed::Box;

use super::band::Band;
use super::low_rank::LowRank;
use super::matrix::Matrix;
use super::pcg::Preconditioner;
use crate::num::Random;
use crate::{Cg, Error};

/// The settings of [`Gp::fit_large`](crate::Gp::fit_large).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Large {
    /// When to stop. Every scheme is judged on its true residual.
    pub cg: Cg,
    /// How to iterate.
    pub scheme: Scheme,
    /// The most bytes for the preconditioner or the blocks' factors. The default is 512 MiB.
    pub memory: usize,
    /// The random probes that estimate the likelihood. The default is 8; with under 2 there is none.
    pub probes: usize,
    /// The seed of the probes and of random pivots.
    pub seed: u64,
}

impl Default for Large {
    fn default() -> Self {
        Self { cg: Cg::default(), scheme: Scheme::Auto, memory: 512 << 20, probes: 8, seed: 0 }
    }
}

/// How a large system is solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheme {
    /// CG, preconditioned by a banded factor where the kernel's reach is short, or else as `Pivoted`.
    Auto,
    /// CG, preconditioned by a low-rank factor from Cholesky with greedy pivots.
    Pivoted,
    /// CG with a low-rank factor, whose pivots are drawn at random in proportion to their variance.
    Random,
    /// CG, scaled only by the noise.
    Plain,
    /// Block Gauss–Seidel. An iteration is a sweep over all the blocks.
    GaussSeidel,
}

impl Matrix<'_> {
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
