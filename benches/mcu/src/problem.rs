//! The inputs that every contender gets. `c/kernels.h` repeats the constants.

use core::array::from_fn;

use fastrand::Rng;

pub const N: usize = 64;
pub const D: usize = 4;
pub const QUERIES: usize = 16;
pub const NOISE: f32 = 0.01;
/// How far two contenders' answers may differ.
pub const TOLERANCE: f32 = 1e-3;

pub const SIGNAL: f32 = 1.5;
pub const LENGTHS: [f32; D] = [0.8, 1.0, 1.3, 1.7];
pub const DEPTH: usize = 5;
pub const W: f32 = 2.0;
pub const B: f32 = 0.05;

pub type Input = [f32; D];

/// One byte, as gcc makes C's `enum kernel` on this target.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Family {
    Rbf,
    Matern,
    Nngp,
}

impl Family {
    pub fn text(self) -> &'static str {
        match self {
            Self::Rbf => "1.5 * rbf(l=[0.8, 1, 1.3, 1.7])",
            Self::Matern => "1.5 * matern52(l=[0.8, 1, 1.3, 1.7])",
            Self::Nngp => "relu_nngp(depth=5, w=2, b=0.05) + 1.5 * rbf(l=[0.8, 1, 1.3, 1.7])",
        }
    }
}

#[derive(Debug)]
pub struct Data {
    pub x: [Input; N],
    pub y: [f32; N],
    pub queries: [Input; QUERIES],
    /// Readings at the queries, to learn from.
    pub readings: [f32; QUERIES],
}

impl Data {
    /// A smooth function, plus noise of the variance that the models are told.
    pub fn generate() -> Self {
        let mut rng = Rng::with_seed(1);
        let mut point = |_| from_fn(|_| 4.0 * rng.f32() - 2.0);
        let (x, queries): ([Input; N], _) = (from_fn(&mut point), from_fn(&mut point));
        // Twelve uniform draws sum to a variance of one, and are close enough to Gaussian.
        let mut noise = || libm::sqrtf(NOISE) * (0..12).map(|_| rng.f32() - 0.5).sum::<f32>();
        let mut read =
            |[a, b, c, d]: Input| libm::sinf(a) + 0.5 * libm::cosf(b + 0.5 * c) + 0.2 * d + noise();
        Self { x, y: x.map(&mut read), queries, readings: queries.map(read) }
    }
}
