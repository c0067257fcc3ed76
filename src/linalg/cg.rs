//! Conjugate gradients over any symmetric positive definite operator.

use super::{add_multiple, copy, dot, norm};
use crate::num::{Precision, Real, Simd, Slices, keep_rolled};

/// When conjugate gradients stop. Residuals are relative to the right-hand side.
///
/// ```
/// use picogp::{Cg, Solver};
/// let impatient = Solver::Cg(Cg { max_iterations: 50, ..Cg::default() });
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cg {
    /// The largest true residual that counts as converged; `None` is 1e-6 in f64 and 1e-3 in f32.
    /// While iterations remain, the solver aims far below it, at what the precision allows.
    pub tolerance: Option<f64>,
    /// The most iterations in one solve. The default is 10,000.
    pub max_iterations: u32,
}

impl Default for Cg {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Conjugate gradients stopped above their tolerance.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("CG did not converge: relative residual {residual:.1e} after {iterations} steps")]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct NotConverged {
    /// The iterations that were run.
    pub iterations: u32,
    /// ‖b − Ax‖/‖b‖ when they stopped.
    pub residual: f64,
}

impl Cg {
    /// The vectors of scratch that [`Cg::solve`] needs.
    pub(crate) const SCRATCH_VECTORS: usize = 3;

    pub(crate) const DEFAULT: Self = Self { tolerance: None, max_iterations: 10_000 };
    /// The residual that a variance's solve aims for, over the least noise. The variance is then
    /// off by at most the residual squared over the noise.
    pub(crate) const VARIANCE_AIM: f64 = 1e-3;

    /// Its settings, as files and macros hold them.
    pub(crate) fn to_words(self) -> [u64; 2] {
        [self.tolerance.map_or(0, f64::to_bits), self.max_iterations.into()]
    }

    pub(crate) const fn from_words([bits, most]: [u64; 2]) -> Self {
        let tolerance = if bits == 0 { None } else { Some(f64::from_bits(bits)) };
        Self { tolerance, max_iterations: most as u32 }
    }

    /// kᵀA⁻¹k, which is the variance that the training points explain, and A⁻¹k. `scratch` has one
    /// vector more than for a [solve](Self::solve).
    pub(crate) fn explain<'s, T: Real>(
        self,
        simd: Simd,
        apply: &dyn Fn(&[T], &mut [T]),
        k: &[T],
        least_noise: T,
        scratch: &'s mut [T],
    ) -> Result<(T, &'s [T]), NotConverged> {
        let (solution, scratch) = scratch.cut(k.len());
        let aim = least_noise * T::from_f64(Self::VARIANCE_AIM);
        let residual = self.solve(simd, apply, (k, aim), solution, scratch)?;
        Ok((Self::explained(simd, k, solution, residual), solution))
    }

    /// kᵀA⁻¹k from an inexact solution. The second term leaves an error of the residual squared.
    pub(crate) fn explained<T: Real>(simd: Simd, k: &[T], solution: &[T], residual: &[T]) -> T {
        dot(simd, k, solution) + dot(simd, residual, solution)
    }

    pub(crate) fn is_valid(self) -> bool {
        self.tolerance.is_none_or(|tolerance| 0.0 < tolerance && tolerance < 1.0)
    }

    /// Solves A·x = b, where `apply(v, out)` writes A·v. Returns the true residual b − A·x,
    /// which lies at the start of `scratch`. It tries for a norm below `wanted`, too.
    pub(crate) fn solve<'s, T: Real>(
        self,
        simd: Simd,
        apply: &dyn Fn(&[T], &mut [T]),
        (b, wanted): (&[T], T),
        x: &mut [T],
        scratch: &'s mut [T],
    ) -> Result<&'s [T], NotConverged> {
        let (residual, scratch) = scratch.cut(b.len());
        let (direction, scratch) = scratch.cut(b.len());
        let image = scratch.part_mut(..b.len());
        x.fill(T::ZERO);
        copy(b, residual);

        // Work at unit size, so that squares neither overflow nor vanish.
        let unit = b.iter().fold(T::ZERO, |most, value| most.at_least(value.abs()));
        if unit < T::MIN_POSITIVE {
            return Ok(residual);
        }
        let shrink = T::ONE / unit;
        scale(residual, shrink);
        let size = norm(simd, residual);
        let (default, attainable) = match T::PRECISION {
            Precision::F32 => (1e-3, 1e-6),
            Precision::F64 => (1e-6, 1e-12),
        };
        let tolerance = T::from_f64(self.tolerance.unwrap_or(default));
        let aim = size * tolerance.at_most(T::from_f64(attainable));
        let aim = aim.at_most((wanted * shrink).at_least(size * T::EPSILON));

        let (mut iterations, mut reached) = (0, T::ONE);
        loop {
            copy(residual, direction);
            let mut squared = dot(simd, residual, residual);
            while squared > aim * aim && iterations < self.max_iterations {
                iterations += 1;
                apply(direction, image);
                let step = squared / dot(simd, direction, image);
                if !(step > T::ZERO && step.is_finite()) {
                    break;
                }
                add_multiple(x, step, direction);
                add_multiple(residual, -step, image);
                let before = core::mem::replace(&mut squared, dot(simd, residual, residual));
                scale(direction, squared / before);
                add_multiple(direction, T::ONE, residual);
            }

            // The running residual drifts from the true one; restart from that while it pays.
            apply(x, residual);
            scale(residual, -T::ONE);
            add_multiple(residual, shrink, b);
            let before = core::mem::replace(&mut reached, norm(simd, residual) / size);
            if reached <= tolerance {
                scale(x, unit);
                scale(residual, unit);
                return Ok(residual);
            }
            let improving = reached < before * T::from_f64(0.5);
            if !improving || iterations >= self.max_iterations {
                return Err(NotConverged { iterations, residual: reached.to_f64() });
            }
        }
    }
}

fn scale<T: Real>(x: &mut [T], factor: T) {
    for value in x {
        *value *= factor;
        keep_rolled();
    }
}
