//! Block Gauss–Seidel (Li, Lee and Leung, 2007): solve exactly for one block of weights at a time.

use alloc::vec;
use alloc::vec::Vec;

use super::Large;
use super::matrix::Matrix;
use super::pcg::{Solved, tolerance};
use super::sum::Terms;
use crate::gp::{Error, zeros};
use crate::kernel::{Panel, TILE};
use crate::linalg::{Factor, NotConverged, factorize, packed_len, panel_len};

/// The sweeps between looks at the true residual, which costs half a sweep.
const SWEEPS: u32 = 4;

/// Each iteration is a sweep over all the blocks.
pub fn solve(matrix: &Matrix<'_>, large: Large, b: &[f64]) -> Result<Solved, Error> {
    let (Terms { simd, program, sources, .. }, len) = (matrix.terms, matrix.noise.len());
    let size =
        (2 * large.memory / size_of::<f64>() / len).min(len / 2).clamp(TILE, 1024) / TILE * TILE;
    let blocks: Vec<_> = (0..len).step_by(size).map(|start| start..len.min(start + size)).collect();
    let (mut factors, width) = (zeros(blocks.len() * packed_len(size))?, simd.width::<f64>());
    let mut panel = vec![0.0; panel_len(size, width)];
    for (block, packed) in blocks.iter().zip(factors.chunks_mut(packed_len(size))) {
        let (points, noise) = (sources.within(block.clone()), &matrix.noise[block.clone()]);
        let fill = |first_lane: usize, panel: &mut [f64]| {
            program.evaluate(simd, Panel { rows: points, lanes: points, first_lane }, panel);
            let diagonal = panel[first_lane * width..].iter_mut().step_by(width + 1);
            diagonal.zip(&noise[first_lane..]).for_each(|(entry, noise)| *entry += noise);
        };
        factorize(simd, block.len(), packed, &mut panel, &fill)
            .map_err(Error::NotPositiveDefinite)?;
    }

    let mut solved = Solved { x: vec![0.0; b.len()], residuals: vec![0.0; b.len()], iterations: 0 };
    loop {
        matrix.residuals(b, &solved.x, &mut solved.residuals);
        let (residual, iterations) = (matrix.relative(&solved.residuals, b), solved.iterations);
        if residual <= tolerance(large.cg) {
            return Ok(solved);
        }
        if iterations >= large.cg.max_iterations || !residual.is_finite() {
            return Err(NotConverged { iterations, residual }.into());
        }
        for _ in 0..SWEEPS.min(large.cg.max_iterations - iterations) {
            solved.iterations += 1;
            for (b, x) in matrix.terms.columns(b, &mut solved.x) {
                for (block, packed) in blocks.iter().zip(factors.chunks(packed_len(size))) {
                    let mut change = vec![0.0; block.len()];
                    program.sums_at(simd, (sources, x), sources.within(block.clone()), &mut change);
                    for (i, sum) in block.clone().zip(&mut change) {
                        *sum = b[i] - *sum - matrix.noise[i] * x[i];
                    }
                    let packed = &packed[..packed_len(block.len())];
                    Factor { packed, order: block.len() }.solve(simd, &mut change);
                    x[block.clone()].iter_mut().zip(change).for_each(|(x, change)| *x += change);
                }
            }
        }
    }
}
