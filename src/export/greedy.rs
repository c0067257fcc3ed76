//! A basis chosen for what it adds to the mean.

use alloc::vec;
use alloc::vec::Vec;

use super::check::Standard;
use crate::gp::zeros;
use crate::kernel::{Line, padded};
use crate::linalg::{PivotedCholesky, add_multiple, dot};
use crate::online::Basis;
use crate::{Error, Model};

/// The rows that the points are chosen from.
pub const CANDIDATES: usize = 1024;
/// A candidate with no more than this share of its square left adds only rounding.
const LEAST_SHARE: f64 = 1e-11;

/// The model compressed onto at most so many training rows. Each in turn is the one whose kernel
/// takes most from the squared error of a least-squares fit to the exact mean.
pub fn compress<M: AsRef<[f64]>>(
    exact: &Model<f64, M>,
    standard: &Standard<'_>,
    points: usize,
) -> Result<Model<f64, Vec<f64>>, Error> {
    let (posterior, rows) = (exact.posterior(), standard.rows.chunks_exact(exact.inputs()));
    let (simd, program, features) =
        (posterior.simd, posterior.program, exact.layout.shape.features);
    let (mut tiles, mut query) = (zeros(padded(rows.len()) * features)?, vec![0.0; features]);
    let embedded = program.embed_all(rows.clone(), &mut tiles, &mut query);
    let candidates: Vec<&[f64]> = rows.clone().step_by(rows.len().div_ceil(CANDIDATES)).collect();
    let at_rows = |candidate: &&[f64]| {
        let mut values = vec![0.0; padded(embedded.len)];
        program.embed(candidate, &mut query);
        program.evaluate(simd, Line { points: embedded, query: &query }, &mut values);
        values.truncate(embedded.len);
        values
    };
    let kernels: Vec<Vec<f64>> = candidates.iter().map(at_rows).collect();
    let products =
        |with: &[f64]| kernels.iter().map(|own| dot(simd, own, with)).collect::<Vec<_>>();

    // For each target, each candidate's product with what is not yet fitted.
    let mut unfitted = Vec::new();
    for ((_, weights), tolerance) in posterior.targets().zip(&standard.tolerances) {
        let mean = |row| {
            program.embed(&row, &mut query);
            posterior.sum(&query, weights) / tolerance
        };
        unfitted.push(products(&rows.clone().map(mean).collect::<Vec<_>>()));
    }
    let squares: Vec<f64> = kernels.iter().map(|own| dot(simd, own, own)).collect();
    let mut factor = PivotedCholesky::new(simd, squares.clone(), zeros(squares.len() * points)?);
    let mut chosen = Vec::new();
    while factor.rank() < points {
        let left = factor.remaining();
        let gain = |i: usize| unfitted.iter().map(|own| own[i] * own[i]).sum::<f64>() / left[i];
        let open = (0..left.len()).filter(|&i| left[i] > LEAST_SHARE * squares[i]);
        let Some(best) = open.max_by(|&a, &b| gain(a).total_cmp(&gain(b))) else { break };
        let mut direction = products(&kernels[best]);
        factor.add(best, 0.0, &mut direction);
        for own in &mut unfitted {
            let share = own[best] / direction[best];
            add_multiple(own, -share, &direction);
        }
        chosen.extend_from_slice(candidates[best]);
    }

    let basis = Basis::new(points);
    let memory = || zeros::<f64>(basis.memory_len(exact));
    basis.start_at(exact, chosen.chunks_exact(exact.inputs()), memory()?)?.to_model(memory()?)
}
