//! The eigenvalues and eigenvectors of a symmetric matrix: Householder's reduction to a tridiagonal
//! one, and then implicit QR steps with Wilkinson's shift (Golub and Van Loan, section 8.3).

use alloc::vec;
use alloc::vec::Vec;

use super::{add_multiple, dot, norm, packed_len};
#[cfg(simd)]
use crate::num::Vectors;
use crate::num::{Real, Simd, dispatch, for_each_chunk, threads_for};

/// The rows of the eigenvectors that are worked out side by side.
const LANES: usize = 32;
/// The QR steps that an eigenvalue may take on average. Two is usual.
const PATIENCE: usize = 30;

/// A matrix as its eigenvalues, and the reflections and rotations that made it diagonal.
pub struct Symmetric {
    /// Largest first.
    pub values: Vec<f64>,
    /// Where each value was on the diagonal.
    places: Vec<usize>,
    /// Left of the diagonal, each row holds the u of a reflection I − u·uᵀ.
    packed: Vec<f64>,
    /// For each QR step, its first row and the cosine and sine of each rotation from there on.
    steps: Vec<(usize, Vec<[f64; 2]>)>,
}

impl Symmetric {
    /// Of the matrix with these entries, which are at most about 1 in size, so that their squares
    /// are in range. `None` if the steps do not converge.
    pub fn new(
        order: usize,
        entry: impl Fn(usize, usize) -> f64,
        wants_vectors: bool,
    ) -> Option<Self> {
        let lower = (0..order).flat_map(|i| (0..=i).map(move |j| (i, j)));
        let mut packed: Vec<f64> = lower.map(|(i, j)| entry(i, j)).collect();
        // Entry i is to the left of the diagonal in row i.
        let mut beside: Vec<f64> = (0..order).rev().map(|row| reflect(&mut packed, row)).collect();
        beside.reverse();
        let mut diagonal: Vec<f64> = (0..order).map(|i| packed[packed_len(i) + i]).collect();

        let size = diagonal.iter().chain(&beside).fold(0.0, |most, entry| entry.abs().max(most));
        let (mut steps, mut last) = (Vec::new(), order.saturating_sub(1));
        for _ in 0..=PATIENCE * order {
            let is_split = |row: &usize| beside[*row].abs() <= 0.5 * f64::EPSILON * size;
            let Some(unfinished) = (1..=last).rfind(|row| !is_split(row)) else {
                let mut places: Vec<usize> = (0..order).collect();
                places.sort_by(|&a, &b| diagonal[b].total_cmp(&diagonal[a]));
                let values = places.iter().map(|&place| diagonal[place]).collect();
                return Some(Self { values, places, packed, steps });
            };
            last = unfinished;
            let first = (0..last).rfind(is_split).unwrap_or(0);
            let rotations = qr_step(&mut diagonal[first..=last], &mut beside[first + 1..=last]);
            steps.extend(wants_vectors.then_some((first, rotations)));
        }
        None
    }

    /// The unit eigenvectors of the first so many values, as the columns of a matrix, row by row.
    pub fn vectors(&self, count: usize) -> Vec<f64> {
        let (order, simd) = (self.values.len(), Simd::best());
        let mut vectors = vec![0.0; order * count];
        for_each_chunk(
            threads_for(order.pow(3)),
            &mut vectors,
            LANES * count.max(1),
            |task, out| {
                let mut rows = vec![[0.0; LANES]; order];
                (0..LANES)
                    .zip(&mut rows[task * LANES..])
                    .for_each(|(lane, entry)| entry[lane] = 1.0);
                dispatch!(simd, f64, |_zero| self.transform(&mut rows));
                for (lane, out) in out.chunks_mut(count).enumerate() {
                    out.iter_mut()
                        .zip(&self.places)
                        .for_each(|(to, &place)| *to = rows[place][lane]);
                }
            },
        );
        vectors
    }

    /// Multiplies row vectors, one to a lane, by each reflection and rotation in turn.
    #[inline(always)]
    fn transform(&self, rows: &mut [[f64; LANES]]) {
        for row in (0..rows.len()).rev() {
            let (u, mut along) = (&self.packed[packed_len(row)..][..row], [0.0; LANES]);
            rows.iter().zip(u).for_each(|(entry, &share)| add_multiple(&mut along, share, entry));
            rows.iter_mut().zip(u).for_each(|(entry, &share)| add_multiple(entry, -share, &along));
        }
        for (first, rotations) in &self.steps {
            let mut left = rows[*first];
            for (row, &[cos, sin]) in (*first..).zip(rotations) {
                let right = rows[row + 1];
                for lane in 0..LANES {
                    rows[row][lane] = cos * left[lane] + sin * right[lane];
                    left[lane] = cos * right[lane] - sin * left[lane];
                }
            }
            rows[first + rotations.len()] = left;
        }
    }
}

/// Reflects the rows above `row` so that it has one entry left of the diagonal, and returns that.
fn reflect(packed: &mut [f64], row: usize) -> f64 {
    let (simd, (above, rest)) = (Simd::best(), packed.split_at_mut(packed_len(row)));
    let u = &mut rest[..row];
    let (length, last) = (norm(simd, u), u.last().copied().unwrap_or(0.0));
    if length < 1e-140 {
        u.fill(0.0);
        return 0.0;
    }
    u[row - 1] += length.copysign(last);
    let shrink = 1.0 / (length * (length + last.abs())).sqrt();
    u.iter_mut().for_each(|entry| *entry *= shrink);

    // With w = A·u less half of (uᵀA·u)·u, the reflected matrix is A − u·wᵀ − w·uᵀ.
    let mut w = vec![0.0; row];
    dispatch!(simd, f64, |_zero| {
        for i in 0..row {
            let entries = &above[packed_len(i)..][..=i];
            w[i] += dot(simd, entries, u);
            add_multiple(&mut w[..i], u[i], entries);
        }
        let half = 0.5 * dot(simd, u, &w);
        add_multiple(&mut w, -half, u);
        for i in 0..row {
            let entries = &mut above[packed_len(i)..][..=i];
            add_multiple(entries, -u[i], &w);
            add_multiple(entries, -w[i], u);
        }
    });
    -length.copysign(last)
}

/// One shifted step on a tridiagonal matrix with no zero beside its diagonal. The first rotation
/// makes a bulge, which the others chase down and out.
fn qr_step(diagonal: &mut [f64], beside: &mut [f64]) -> Vec<[f64; 2]> {
    let last = beside.len();
    let (corner, gap) = (beside[last - 1], 0.5 * (diagonal[last - 1] - diagonal[last]));
    let shift = diagonal[last] - corner * corner / (gap + gap.hypot(corner).copysign(gap));
    let (mut kept, mut bulge) = (diagonal[0] - shift, beside[0]);
    let rotate = |k: usize| {
        let length = kept.hypot(bulge);
        let [cos, sin] = if length > 0.0 { [kept / length, bulge / length] } else { [1.0, 0.0] };
        if k > 0 {
            beside[k - 1] = length;
        }
        let mixed = sin * (diagonal[k + 1] - diagonal[k]) + 2.0 * cos * beside[k];
        diagonal[k] += sin * mixed;
        diagonal[k + 1] -= sin * mixed;
        beside[k] = cos * mixed - beside[k];
        kept = beside[k];
        if let Some(next) = beside.get_mut(k + 1) {
            (bulge, *next) = (sin * *next, cos * *next);
        }
        [cos, sin]
    };
    (0..last).map(rotate).collect()
}
