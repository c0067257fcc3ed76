//! Cholesky with pivoting, which evaluates only the columns of the kernel matrix that it chooses.

use alloc::vec;
use alloc::vec::Vec;

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use super::sum::largest;
use crate::gp::{Error, zeros};
use crate::kernel::{Line, Points, Program, padded};
use crate::linalg::dot;
use crate::num::{Simd, for_each_chunk, threads_for};

/// Seeded random numbers.
pub struct Random(Xoshiro128PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro128PlusPlus::seed_from_u64(seed))
    }

    /// Uniform in 0..1.
    pub fn unit(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// 1 or −1.
    pub fn sign(&mut self) -> f64 {
        if self.unit() < 0.5 { -1.0 } else { 1.0 }
    }

    /// Up to `count` distinct indices below `len`.
    pub fn indices(&mut self, count: usize, len: usize) -> Vec<usize> {
        let mut all: Vec<usize> = (0..len).collect();
        (0..count.min(len))
            .for_each(|i| all.swap(i, i + (self.unit() * (len - i) as f64) as usize));
        all.truncate(count);
        all
    }
}

/// A factor of the kernel matrix, growing a column at a time.
pub struct Pivots<'a> {
    simd: Simd,
    program: Program<'a, f64>,
    points: Points<'a, f64>,
    /// For each point, a row with room for `most` columns.
    rows: Vec<f64>,
    most: usize,
    /// A variance below this is rounding.
    floor: f64,
    pub chosen: Vec<usize>,
    /// Each point's variance, given those chosen.
    pub remaining: Vec<f64>,
}

impl<'a> Pivots<'a> {
    pub fn new(
        simd: Simd,
        program: Program<'a, f64>,
        points: Points<'a, f64>,
        most: usize,
    ) -> Result<Self, Error> {
        let remaining: Vec<f64> =
            (0..points.len).map(|i| program.variance(points.strided(i))).collect();
        let floor = 1e-12 * remaining.iter().copied().fold(0.0, f64::max);
        let rows = zeros(points.len.saturating_mul(most))?;
        Ok(Self { simd, program, points, rows, most, floor, chosen: Vec::new(), remaining })
    }

    /// The point with the most variance left.
    pub fn greediest(&self) -> usize {
        largest(self.remaining.iter().copied())
    }

    /// A point drawn in proportion to its variance left (Chen, Epperly, Tropp and Webber, 2022).
    pub fn draw(&self, random: &mut Random) -> usize {
        let mut left = random.unit() * self.remaining.iter().sum::<f64>();
        let drawn = self.remaining.iter().position(|&variance| {
            left -= variance;
            left < 0.0 && variance > self.floor
        });
        drawn.unwrap_or_else(|| self.greediest())
    }

    /// Conditions on a point observed with this noise. False if the room or the rank has run out.
    pub fn add(&mut self, pivot: usize, noise: f64) -> bool {
        let Self { simd, points, most, .. } = *self;
        let rank = self.chosen.len();
        if rank == most || self.remaining[pivot] <= self.floor {
            return false;
        }
        let (query, mut column): (Vec<f64>, _) =
            (points.features_of(pivot).collect(), vec![0.0; padded(points.len)]);
        self.program.evaluate(simd, Line { points, query: &query }, &mut column);
        let (own, shrink) =
            (self.row(pivot).to_vec(), 1.0 / libm::sqrt(self.remaining[pivot] + noise));
        for_each_chunk(
            threads_for(16 * rank * points.len),
            &mut self.rows,
            256 * most,
            |task, rows| {
                for (row, covariance) in rows.chunks_mut(most).zip(&column[256 * task..]) {
                    row[rank] = (covariance - dot(simd, row, &own)) * shrink;
                }
            },
        );
        for (variance, row) in self.remaining.iter_mut().zip(self.rows.chunks(most)) {
            *variance = (*variance - row[rank] * row[rank]).max(0.0);
        }
        self.remaining[pivot] = 0.0;
        self.chosen.push(pivot);
        true
    }

    pub fn row(&self, point: usize) -> &[f64] {
        &self.rows[point * self.most..][..self.chosen.len()]
    }
}
