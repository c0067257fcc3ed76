//! Choosing points by pivoted Cholesky, which evaluates only their columns of the kernel matrix.

use alloc::vec;
use alloc::vec::Vec;

use crate::gp::{Error, zeros};
use crate::kernel::{Line, Points, Program, padded};
use crate::linalg::{PivotedCholesky, largest};
use crate::num::{Random, Simd};

pub struct Pivots<'a> {
    simd: Simd,
    program: Program<'a, f64>,
    points: Points<'a, f64>,
    most: usize,
    /// A variance below this is rounding.
    floor: f64,
    pub chosen: Vec<usize>,
    pub factor: PivotedCholesky<f64, Vec<f64>>,
}

impl<'a> Pivots<'a> {
    pub fn new(
        simd: Simd,
        program: Program<'a, f64>,
        points: Points<'a, f64>,
        most: usize,
    ) -> Result<Self, Error> {
        let variances: Vec<f64> =
            (0..points.len).map(|i| program.variance(points.strided(i))).collect();
        let floor = 1e-12 * variances.iter().copied().fold(0.0, f64::max);
        let factor = PivotedCholesky::new(simd, variances, zeros(points.len.saturating_mul(most))?);
        Ok(Self { simd, program, points, most, floor, chosen: Vec::new(), factor })
    }

    /// The point with the most variance left.
    pub fn greediest(&self) -> usize {
        largest(self.factor.remaining().iter().copied()).0
    }

    /// A point drawn in proportion to its variance left (Chen, Epperly, Tropp and Webber, 2022).
    pub fn draw(&self, random: &mut Random) -> usize {
        let mut left = random.unit() * self.factor.remaining().iter().sum::<f64>();
        let drawn = self.factor.remaining().iter().position(|&variance| {
            left -= variance;
            left < 0.0 && variance > self.floor
        });
        drawn.unwrap_or_else(|| self.greediest())
    }

    /// Conditions on a point observed with this noise. False if the room or the rank has run out.
    pub fn add(&mut self, pivot: usize, noise: f64) -> bool {
        if self.chosen.len() == self.most || self.factor.remaining()[pivot] <= self.floor {
            return false;
        }
        let query: Vec<f64> = self.points.features_of(pivot).collect();
        let mut column = vec![0.0; padded(self.points.len)];
        self.program.evaluate(self.simd, Line { points: self.points, query: &query }, &mut column);
        self.factor.add(pivot, noise, &mut column);
        self.chosen.push(pivot);
        true
    }
}
