//! The preconditioner L·Lᵀ + D, where L has few columns and D is the noise, raised by what L misses.

use alloc::vec;
use alloc::vec::Vec;

use super::arranged::Arranged;
use super::matrix::Matrix;
use super::pcg::Preconditioner;
use super::pivots::Pivots;
use super::sum::Terms;
use crate::gp::{Error, zeros};
use crate::kernel::{Panel, padded};
use crate::linalg::{Factor, Panels, add_multiple, dot, factorize_packed, packed_len, panel_len};
use crate::num::{Random, Simd, for_each_chunk, threads_for};

/// The points whose part of L is stored together, column by column.
const BLOCK: usize = 128;
/// The most points that pivots are chosen among.
const POOL: usize = 4096;

/// With B = D^−½·L, the inverse is D^−½·(I − B·(I + BᵀB)⁻¹·Bᵀ)·D^−½.
pub struct LowRank {
    simd: Simd,
    rank: usize,
    /// D^−½.
    shrink: Vec<f64>,
    /// B.
    blocks: Vec<f64>,
    /// The factor of I + BᵀB.
    packed: Vec<f64>,
}

impl LowRank {
    /// Chooses up to `most` pivots, greedily or at `random`, and stops once the rest hardly matters.
    pub fn new(
        matrix: &Matrix<'_>,
        most: usize,
        mut random: Option<Random>,
    ) -> Result<Self, Error> {
        let (Terms { simd, program, sources, .. }, len) = (matrix.terms, matrix.noise.len());
        let pool = Arranged::new(sources, Random::new(0).indices(POOL, len));
        let mut pivots = Pivots::new(simd, program, pool.points(), most)?;
        let average = |pivots: &Pivots<'_>| {
            pivots.factor.remaining().iter().sum::<f64>() / pool.points().len as f64
        };
        let (signal, enough) = (average(&pivots), 4.0 * matrix.least_noise() / len as f64);
        while average(&pivots) > enough {
            let next =
                random.as_mut().map_or_else(|| pivots.greediest(), |random| pivots.draw(random));
            if !pivots.add(next, 0.0) {
                break;
            }
        }
        // A factor that explains little would cost more in each step than it saves in steps.
        if average(&pivots) > 0.5 * signal {
            pivots.chosen.clear();
        }
        // Woodbury's identity cancels where D is lost in the rounding of L·Lᵀ.
        let raise = average(&pivots).max(1e-13 * signal * len as f64).max(1e-300);
        let shrink: Vec<f64> =
            matrix.noise.iter().map(|noise| 1.0 / libm::sqrt(noise + raise)).collect();
        let rank = pivots.chosen.len();
        let blocks = zeros(len.next_multiple_of(BLOCK) * rank)?;
        let mut this = Self { simd, rank, shrink, blocks, packed: vec![0.0; packed_len(rank)] };
        if rank > 0 {
            this.extend(
                matrix.terms,
                &pivots,
                &Arranged::new(pool.points(), pivots.chosen.clone()),
            );
            this.factorize()?;
        }
        Ok(this)
    }

    /// A point's row of L is its covariances with the pivots, solved by the pivots' own rows.
    fn extend(&mut self, terms: Terms<'_>, pivots: &Pivots<'_>, chosen: &Arranged<'_>) {
        let (simd, rank, len) = (self.simd, self.rank, self.shrink.len());
        let mut packed = Vec::with_capacity(packed_len(rank));
        for (k, &pivot) in pivots.chosen.iter().enumerate() {
            packed.extend(&pivots.factor.row(pivot)[..k]);
            packed.push(1.0 / pivots.factor.row(pivot)[k]);
        }
        let (factor, width) = (Factor { packed: &packed, order: rank }, simd.width::<f64>());
        for_each_chunk(
            threads_for(len * rank * rank),
            &mut self.blocks,
            BLOCK * rank,
            |block, out| {
                let mut panel = vec![0.0; panel_len(rank, width)];
                for first_lane in (block * BLOCK..len).step_by(width).take(BLOCK / width) {
                    let pairs = Panel { rows: chosen.points(), lanes: terms.sources, first_lane };
                    terms.program.evaluate(simd, pairs, &mut panel[..rank * width]);
                    Panels { stride: panel.len(), numbers: &mut panel }.solve_lower(
                        simd,
                        factor,
                        0..rank,
                    );
                    for (column, strip) in out.chunks_mut(BLOCK).zip(panel.chunks(width)) {
                        let scaled = strip
                            .iter()
                            .zip(&self.shrink[first_lane..])
                            .map(|(x, shrink)| x * shrink);
                        column[first_lane % BLOCK..]
                            .iter_mut()
                            .zip(scaled)
                            .for_each(|(to, x)| *to = x);
                    }
                }
            },
        );
    }

    fn factorize(&mut self) -> Result<(), Error> {
        let Self { simd, rank, .. } = *self;
        let mut square = vec![0.0; rank * rank];
        for block in self.blocks.chunks(BLOCK * rank) {
            for_each_chunk(threads_for(BLOCK * rank * rank), &mut square, rank, |i, row| {
                for (sum, other) in row[..=i].iter_mut().zip(block.chunks(BLOCK)) {
                    *sum += dot(simd, &block[i * BLOCK..], other);
                }
            });
        }
        let lower: Vec<f64> =
            square.chunks(rank).enumerate().flat_map(|(i, row)| &row[..=i]).copied().collect();
        let mut panel = vec![0.0; panel_len(rank, simd.width::<f64>())];
        factorize_packed(simd, rank, (&lower, 1.0), &mut self.packed, &mut panel)
            .map_err(Error::NotPositiveDefinite)
    }

    fn factor(&self) -> Factor<'_, f64> {
        Factor { packed: &self.packed, order: self.rank }
    }

    /// Takes B times each run of `rank` numbers from a column of `vectors`.
    fn subtract(&self, numbers: &[f64], vectors: &mut [f64]) {
        let stride = padded(self.shrink.len());
        for (index, block) in self.blocks.chunks(BLOCK * self.rank.max(1)).enumerate() {
            for (numbers, vector) in numbers.chunks(self.rank).zip(vectors.chunks_mut(stride)) {
                for (column, number) in block.chunks(BLOCK).zip(numbers) {
                    add_multiple(&mut vector[index * BLOCK..], -number, column);
                }
            }
        }
    }

    fn scale(&self, vectors: &mut [f64]) {
        for vector in vectors.chunks_mut(padded(self.shrink.len())) {
            vector.iter_mut().zip(&self.shrink).for_each(|(x, shrink)| *x *= shrink);
        }
    }
}

impl Preconditioner for LowRank {
    fn solve(&self, vectors: &mut [f64]) {
        let (stride, rank) = (padded(self.shrink.len()), self.rank.max(1));
        self.scale(vectors);
        let mut numbers = vec![0.0; vectors.len() / stride * self.rank];
        for (index, block) in self.blocks.chunks(BLOCK * rank).enumerate() {
            for (numbers, vector) in numbers.chunks_mut(rank).zip(vectors.chunks(stride)) {
                for (number, column) in numbers.iter_mut().zip(block.chunks(BLOCK)) {
                    *number += dot(self.simd, column, &vector[index * BLOCK..]);
                }
            }
        }
        for numbers in numbers.chunks_mut(rank) {
            self.factor().solve(self.simd, numbers);
        }
        self.subtract(&numbers, vectors);
        self.scale(vectors);
    }

    fn log_determinant(&self) -> f64 {
        self.factor().log_determinant()
            - 2.0 * self.shrink.iter().copied().map(libm::log).sum::<f64>()
    }

    fn sample(&self, random: &mut Random, out: &mut [f64]) {
        out[..self.shrink.len()].fill_with(|| random.sign());
        self.subtract(&(0..self.rank).map(|_| random.sign()).collect::<Vec<_>>(), out);
        out.iter_mut().zip(&self.shrink).for_each(|(x, shrink)| *x /= shrink);
    }
}
