//! The preconditioner for long series: Cholesky within the band where the kernel is not negligible.

use alloc::vec;
use alloc::vec::Vec;

use super::arranged::Arranged;
use super::matrix::Matrix;
use super::near::Near;
use super::pcg::Preconditioner;
use super::sparse::Sparse;
use super::sum::Terms;
use crate::kernel::{Panel, TILE, padded};
use crate::linalg::dot;
use crate::num::{Random, Simd};

/// A row costs the square of its length, so wider bands do not pay.
const WIDEST: usize = 1024;

/// L, whose rows start at their first entry that matters, and end in the reciprocal of the diagonal.
pub struct Band<'a> {
    simd: Simd,
    order: &'a Arranged<'a>,
    entries: Vec<f64>,
    /// Where each row starts in them, and the last ends.
    starts: Vec<usize>,
}

impl<'a> Band<'a> {
    /// `None` if it would take more than `room` numbers, or not be narrow, or be singular.
    pub fn new(matrix: &Matrix<'_>, near: &'a Near<'_, Sparse>, room: usize) -> Option<Self> {
        let (Terms { simd, program, .. }, order) = (matrix.terms, &near.sources.arranged);
        let (points, width) = (order.points(), simd.width::<f64>());
        let first_near = |tile| {
            let mut first = tile * TILE;
            near.walk(tile, |node, value| {
                first = value.map_or(first.min(near.sources.nodes[node].points.start), |_| first);
            });
            first
        };
        let firsts: Vec<usize> = (0..points.len.div_ceil(TILE)).map(first_near).collect();
        let total: usize = firsts
            .iter()
            .enumerate()
            .map(|(tile, first)| (tile * TILE + TILE - first) * TILE)
            .sum();
        if total / points.len > WIDEST {
            return None;
        }
        let mut band = Self { simd, order, entries: Vec::new(), starts: vec![0] };
        band.entries.try_reserve_exact(total.min(room)).ok()?;
        // What is left out of a row then sums to far less than the noise.
        let cut = 1e-3 * matrix.least_noise() * points.len as f64 / total as f64;
        let (noise, mut panel, mut row) = (order.gather(matrix.noise), Vec::new(), Vec::new());
        for first_lane in (0..points.len).step_by(width) {
            let near = firsts[first_lane / TILE]..points.len.min(first_lane + width);
            panel.resize(near.len() * width, 0.0);
            let pairs = Panel { rows: points.within(near.clone()), lanes: points, first_lane };
            program.evaluate(simd, pairs, &mut panel);
            for (lane, index) in (first_lane..near.end).enumerate() {
                panel[(index - near.start) * width + lane] += noise[index];
                let entries = panel[lane..].iter().step_by(width).take(index + 1 - near.start);
                row.clear();
                row.extend(entries.skip_while(|entry| entry.abs() <= cut));
                (band.entries.len() + row.len() <= room).then(|| band.append(&mut row))??;
            }
        }
        Some(band)
    }

    /// Turns the next row of the matrix into that of L.
    fn append(&mut self, row: &mut [f64]) -> Option<()> {
        let (diagonal, left) = row.split_last_mut()?;
        let first = self.starts.len() - 1 - left.len();
        for column in 0..left.len() {
            let (above, reciprocal) = self.row(first + column);
            let shared = above.len().min(column);
            let known =
                dot(self.simd, &left[column - shared..column], &above[above.len() - shared..]);
            left[column] = (left[column] - known) * reciprocal;
        }
        let pivot = Some(*diagonal - dot(self.simd, left, left))
            .filter(|&pivot| pivot > 1e-14 * *diagonal)?;
        *diagonal = 1.0 / libm::sqrt(pivot);
        self.entries.extend(&*row);
        self.starts.push(self.entries.len());
        Some(())
    }

    /// A row's entries left of the diagonal, and the reciprocal of that.
    fn row(&self, index: usize) -> (&[f64], f64) {
        let last = self.starts[index + 1] - 1;
        (&self.entries[self.starts[index]..last], self.entries[last])
    }

    fn rows(&self) -> impl DoubleEndedIterator<Item = (usize, (&[f64], f64))> {
        (0..self.starts.len() - 1).map(|index| (index, self.row(index)))
    }
}

impl Preconditioner for Band<'_> {
    fn solve(&self, vectors: &mut [f64]) {
        for vector in vectors.chunks_mut(padded(self.starts.len() - 1)) {
            let mut x = self.order.gather(vector).into_owned();
            for (i, (left, reciprocal)) in self.rows() {
                x[i] = (x[i] - dot(self.simd, left, &x[i - left.len()..])) * reciprocal;
            }
            for (i, (left, reciprocal)) in self.rows().rev() {
                let found = x[i] * reciprocal;
                x[i] = found;
                x[i - left.len()..].iter_mut().zip(left).for_each(|(x, entry)| *x -= found * entry);
            }
            self.order.scatter(&x, vector);
        }
    }

    fn log_determinant(&self) -> f64 {
        -2.0 * self.rows().map(|(_, (_, reciprocal))| libm::log(reciprocal)).sum::<f64>()
    }

    fn sample(&self, random: &mut Random, out: &mut [f64]) {
        let signs: Vec<f64> = self.rows().map(|_| random.sign()).collect();
        let row_times_signs = |(i, (left, reciprocal)): (usize, (&[f64], f64))| {
            signs[i] / reciprocal + dot(self.simd, left, &signs[i - left.len()..])
        };
        self.order.scatter(&self.rows().map(row_times_signs).collect::<Vec<_>>(), out);
    }
}
