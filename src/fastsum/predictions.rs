//! Many predictions from a large model with no factor, which solves for its variances together.

use alloc::vec;
use alloc::vec::Vec;

use super::Large;
use super::matrix::Matrix;
use super::pcg::Pcg;
use crate::gp::{Error, Model, PointList, Posterior, Prediction, VarianceMethod, zeros};
use crate::kernel::{Line, Points};
use crate::linalg::Cg;
use crate::num::Real;

/// With fewer points, CG solves for a variance sooner than it could prepare a preconditioner.
const FEW_POINTS: usize = 128;

impl<T: Real, M: AsRef<[T]>, const K: u32> Model<T, M, K> {
    /// `None` unless the model is large, is in `f64`, and iterates for its variances.
    pub(crate) fn preconditioned_predictions(
        &self,
        points: impl PointList,
    ) -> Option<Result<Vec<Prediction<T>>, Error>> {
        let VarianceMethod::Iteration(cg) = self.variance_method() else { return None };
        let wide = self.as_f64().filter(|_| self.points() >= FEW_POINTS && points.len() > 0)?;
        Some(self.predictions_by(points, |posterior, queries, predictions| {
            let Posterior { simd, program, points, outputs, .. } = posterior;
            let explained = explained_variances(wide.posterior(), cg, queries.points_as())?;
            let mut sums = zeros(explained.len())?;
            for (target, (_, weights)) in posterior.targets().enumerate() {
                program.sums_at(simd, (points, weights), queries.points(), &mut sums);
                let outs = predictions[target..].iter_mut().step_by(outputs);
                for ((out, &sum), &explained) in outs.zip(&sums).zip(&explained) {
                    (out.mean, out.variance) = (sum, T::from_f64(explained));
                }
            }
            Ok(())
        }))
    }
}

/// kᵀ(K + noise)⁻¹k at each query, for a model that keeps no factor.
fn explained_variances(
    posterior: Posterior<'_, f64>,
    cg: Cg,
    queries: Points<'_, f64>,
) -> Result<Vec<f64>, Error> {
    let Posterior { simd, program, points, solver_data: noise, .. } = posterior;
    let matrix = Matrix::new(simd, program, points, noise);
    let preconditioner = matrix.preconditioner(Large::default())?;
    let pcg = Pcg { matrix: &matrix, preconditioner: &*preconditioner, cg };
    let (stride, mut explained) = (matrix.stride(), Vec::with_capacity(queries.len));
    for first in (0..queries.len).step_by(matrix.batch()) {
        let mut ks = vec![0.0; stride * matrix.batch().min(queries.len - first)];
        for (index, k) in (first..).zip(ks.chunks_mut(stride)) {
            let query: Vec<f64> = queries.features_of(index).collect();
            program.evaluate(simd, Line { points, query: &query }, k);
            k[points.len..].fill(0.0);
        }
        let solved = pcg.solve(&ks, Cg::VARIANCE_AIM * matrix.least_noise())?;
        let columns =
            ks.chunks(stride).zip(solved.x.chunks(stride).zip(solved.residuals.chunks(stride)));
        explained.extend(columns.map(|(k, (x, residual))| Cg::explained(simd, k, x, residual)));
    }
    Ok(explained)
}
