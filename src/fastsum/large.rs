//! Fitting with no factor of the whole matrix.

use alloc::vec::Vec;

use super::matrix::Matrix;
use super::pcg::Pcg;
use super::{Estimate, gauss_seidel, lanczos};
use crate::gp::{Data, Error, Gp, Model, Solution, Solver, System};
use crate::kernel::Inputs;
use crate::linalg::{Cg, dot};

/// The settings of [`Gp::fit_large`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Large {
    /// When to stop. Every scheme is judged on its true residual.
    pub cg: Cg,
    /// How to iterate.
    pub scheme: Scheme,
    /// The most bytes for the preconditioner or the blocks' factors. The default is 512 MiB.
    pub memory: usize,
    /// The random probes that estimate the likelihood. The default is 8; with under 2 there is none.
    pub probes: usize,
    /// The seed of the probes and of random pivots.
    pub seed: u64,
}

impl Default for Large {
    fn default() -> Self {
        Self { cg: Cg::default(), scheme: Scheme::Auto, memory: 512 << 20, probes: 8, seed: 0 }
    }
}

/// How a large system is solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheme {
    /// CG, preconditioned by a banded factor where the kernel's reach is short, or else as `Pivoted`.
    Auto,
    /// CG, preconditioned by a low-rank factor from Cholesky with greedy pivots.
    Pivoted,
    /// The same, with pivots drawn at random in proportion to their variance.
    Random,
    /// CG, scaled only by the noise.
    Plain,
    /// Block Gauss–Seidel. An iteration is a sweep over all the blocks.
    GaussSeidel,
}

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

impl Gp<'_> {
    /// Fits in `f64`, in memory that grows in proportion to the points. The model is exact, to the
    /// residual that is reported. The [module](crate::fastsum) has an example.
    pub fn fit_large(
        self,
        large: Large,
        points: impl Inputs,
        targets: impl Inputs,
    ) -> Result<LargeFit, Error> {
        let (data, mut outcome) = (Data::new::<f64>(points, targets)?, Outcome::default());
        let mut model = self.solver(Solver::Cg(large.cg)).fit_by(&data, |system, solution| {
            outcome = solve(large, system, solution)?;
            Ok(outcome.log_determinant.map(|estimate| estimate.value))
        })?;
        // The model's own likelihood is exact or absent. Each target has half the determinant.
        let share = model.targets() as f64 / 2.0;
        let both = model.summary.log_likelihood.take().zip(outcome.log_determinant);
        let log_likelihood = both
            .map(|(value, found)| Estimate { value, standard_error: share * found.standard_error });
        Ok(LargeFit {
            model,
            iterations: outcome.iterations,
            residual: outcome.residual,
            log_likelihood,
        })
    }
}

#[derive(Default)]
struct Outcome {
    iterations: u32,
    residual: f64,
    log_determinant: Option<Estimate>,
}

fn solve(
    large: Large,
    system: &System<'_, f64>,
    to: &mut Solution<'_, f64>,
) -> Result<Outcome, Error> {
    let matrix = Matrix::new(system.simd, system.program, system.points, system.noise);
    let (stride, mut outcome) = (matrix.stride(), Outcome::default());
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
        outcome.log_determinant = lanczos::log_determinant(pcg, large.probes, large.seed);
    }
    Ok(outcome)
}
