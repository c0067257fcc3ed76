//! ln det(K + noise) by stochastic Lanczos quadrature (Ubaru, Chen and Saad, 2017).
//!
//! It is ln det P plus the trace of ln(P⁻¹A), which random probes estimate. The steps that CG takes
//! on a probe are the L·D·Lᵀ factors of its Lanczos matrix.

use alloc::vec;
use alloc::vec::Vec;

use super::pcg::{Pcg, Solved};
use crate::linalg::norm;
use crate::num::Random;

/// The quadrature's error is about the square of the residual.
const RESIDUAL: f64 = 1e-4;

/// A number found from random probes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// Their average.
    pub value: f64,
    /// Their standard deviation over the root of their number.
    pub standard_error: f64,
}

/// `None` from fewer than two probes, or if one does not converge.
pub fn log_determinant(pcg: Pcg<'_>, probes: usize, seed: u64) -> Option<Estimate> {
    let (stride, simd) = (pcg.matrix.stride(), pcg.matrix.terms.simd);
    let (mut random, mut traces) = (Random::new(seed), Vec::new());
    while probes >= 2 && traces.len() < probes {
        let mut residuals = vec![0.0; stride * pcg.matrix.batch().min(probes - traces.len())];
        residuals
            .chunks_mut(stride)
            .for_each(|probe| pcg.preconditioner.sample(&mut random, probe));
        // Measured against the noise, since the signal's few large directions are soon found.
        let floor = libm::sqrt(pcg.matrix.least_noise() * stride as f64);
        let aim = |size: f64| RESIDUAL * size.min(floor.max(RESIDUAL * size));
        let aims: Vec<f64> = residuals.chunks(stride).map(|probe| aim(norm(simd, probe))).collect();
        let mut solved = Solved { x: vec![0.0; residuals.len()], residuals, iterations: 0 };
        let courses = pcg.iterate(&mut solved, &aims);
        for ((course, left), aim) in courses.iter().zip(solved.residuals.chunks(stride)).zip(aims) {
            traces.push((norm(simd, left) <= aim).then(|| quadrature(&course.steps))?);
        }
    }
    let count = traces.len() as f64;
    let average = traces.iter().sum::<f64>() / count;
    let squares: f64 = traces.iter().map(|trace| (trace - average) * (trace - average)).sum();
    let standard_error = libm::sqrt(squares / (count * (count - 1.0)));
    (probes >= 2)
        .then(|| Estimate { value: pcg.preconditioner.log_determinant() + average, standard_error })
}

/// zᵀP⁻¹z·(ln T)₁₁, where ln T = ∫ 1/(1 + s) − (T + s)⁻¹ ds over s > 0. The corner of that inverse is
/// a continued fraction, and in ln s the trapezium rule is exact to rounding.
fn quadrature(steps: &[[f64; 2]]) -> f64 {
    let Some(&[_, first_square]) = steps.first() else { return 0.0 };
    let integrand = |s: f64| {
        // Each level is s + 1/step, less a share of that for the level below, with no cancellation.
        let (mut level, mut next_square) = (1.0, 0.0);
        for &[step, square] in steps.iter().rev() {
            let link = next_square / (square * step);
            (level, next_square) = (s + level / (level + link) / step, square);
        }
        first_square * (s / (1.0 + s) - s / level)
    };
    (-100..=100).map(|node| 0.5 * integrand(libm::exp(0.5 * f64::from(node)))).sum()
}
