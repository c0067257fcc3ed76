//! Fitting with no factor of the whole matrix.

use alloc::vec::Vec;

use super::matrix::Matrix;
use super::pcg::Pcg;
use super::{Estimate, Large, Scheme, gauss_seidel, lanczos};
use crate::gp::{Data, Error, Gp, Model, Outcome, Solution, Solver, System};
use crate::kernel::Inputs;
use crate::linalg::dot;

/// The result of [`Gp::fit_large`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LargeFit {
    /// A model whose solver is [`Solver::Cg`].
    pub model: Model<f64, Vec<f64>>,
    /// The most that any target took.
    pub iterations: u32,
    /// The largest true residual of any target, relative to the target less its prior mean.
    pub residual: f64,
    /// The log marginal likelihood, unless there were no probes or they did not converge.
    pub log_likelihood: Option<Estimate>,
}

impl<const K: u32> Gp<'_, K> {
    /// Fits in `f64`, in memory that grows in proportion to the points. The model is exact, to the
    /// residual that is reported. The [module](crate::fastsum) has an example.
    pub fn fit_large(
        self,
        large: Large,
        points: impl Inputs,
        targets: impl Inputs,
    ) -> Result<LargeFit, Error> {
        let gp = self.with_all_kernels().solver(Solver::Cg(large.cg));
        let data = Data::new::<f64>(points, targets)?;
        let mut memory = gp.allocate(&data)?;
        let mut prepared = gp.prepare(&mut memory, &data)?;
        let (system, mut solution, _) = prepared.equations();
        let Iterated { iterations, residual, estimate } = solve(large, &system, &mut solution)?;
        let log_determinant = estimate.map(|estimate| estimate.value);
        let solved = prepared.finish(Outcome { jitter: 0.0, residual, log_determinant })?;
        let mut model = solved.model.with_memory(()).with_memory(memory);

        // The model's own likelihood is exact or absent. Each target has half the determinant.
        let share = model.targets() as f64 / 2.0;
        let both = model.summary.log_likelihood.take().zip(estimate);
        let log_likelihood = both
            .map(|(value, found)| Estimate { value, standard_error: share * found.standard_error });
        Ok(LargeFit { model, iterations, residual, log_likelihood })
    }
}

#[derive(Default)]
struct Iterated {
    iterations: u32,
    residual: f64,
    /// Of the log determinant.
    estimate: Option<Estimate>,
}

fn solve(
    large: Large,
    system: &System<'_, f64>,
    to: &mut Solution<'_, f64>,
) -> Result<Iterated, Error> {
    let matrix = Matrix::new(system.simd, system.program, system.points, system.noise);
    let (stride, mut outcome) = (matrix.stride(), Iterated::default());
    let batches = system
        .values
        .chunks(stride * matrix.batch())
        .zip(to.weights.chunks_mut(stride * matrix.batch()));
    let mut preconditioner = None;
    for (b, weights) in batches {
        let solved = if large.scheme == Scheme::GaussSeidel {
            gauss_seidel::solve(&matrix, large, b)?
        } else {
            let ready = preconditioner.take().map_or_else(|| matrix.preconditioner(large), Ok)?;
            Pcg { matrix: &matrix, preconditioner: &**preconditioner.insert(ready), cg: large.cg }
                .solve(b, f64::MAX)?
        };
        weights.copy_from_slice(&solved.x);
        outcome.iterations = outcome.iterations.max(solved.iterations);
        outcome.residual = outcome.residual.max(matrix.relative(&solved.residuals, b));
    }
    for ((b, x), energy) in matrix.terms.columns(system.values, to.weights).zip(&mut *to.energies) {
        *energy = dot(system.simd, b, x).abs();
    }
    to.packed.copy_from_slice(system.noise);
    if large.probes >= 2 {
        let preconditioner = preconditioner.map_or_else(|| matrix.preconditioner(large), Ok)?;
        let pcg = Pcg { matrix: &matrix, preconditioner: &*preconditioner, cg: large.cg };
        outcome.estimate = lanczos::log_determinant(pcg, large.probes, large.seed);
    }
    Ok(outcome)
}
