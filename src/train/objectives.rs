//! The two objectives.

use core::f64::consts::TAU;

use super::weights::Middle;
use crate::gp::{Centred, Gp, Priors};
use crate::kernel::padded;
use crate::linalg::Factor;
use crate::num::Real;

/// A solved system, from which each objective gets its value, the parts of its weights, and the
/// derivative by ln noise that the scatter of merged rows adds.
pub struct Fit<'a, T> {
    pub gp: Gp<'a>,
    pub factor: Factor<'a, T>,
    pub priors: Priors<'a, T>,
    pub centred: &'a Centred<'a, T>,
    pub alphas: &'a [T],
    /// The least scatter for each merged row, over a target's variance.
    pub least_scatter: T,
}

impl<T: Real> Fit<'_, T> {
    /// A target's scale, at its best given the kernel; `None` to leave the target out.
    fn scale(&self, target: usize, misfit: T) -> Option<T> {
        let per_row = misfit / T::from_count(self.centred.rows);
        if self.gp.own_scales { self.priors.own_scale(target, per_row) } else { Some(T::ONE) }
    }

    pub fn marginal(&self, energies: &[T], partners: &mut [T]) -> (T, Middle<'static, T>, T) {
        let (half, stride) = (T::from_f64(0.5), padded(self.factor.order));
        let log_determinant = self.factor.log_determinant();
        let merged_away = T::from_count(self.centred.rows - self.factor.order);
        let (mut value, mut multiple, mut scatter_slope) = (T::ZERO, T::ZERO, T::ZERO);
        partners.fill(T::ZERO);
        for (target, (alpha, partner)) in
            self.alphas.chunks(stride).zip(partners.chunks_mut(stride)).enumerate()
        {
            let spread = self.priors.iter().nth(target).map_or(T::ZERO, |prior| prior.spread);
            let scatter = self.centred.scatter[target]
                .at_least(merged_away * self.least_scatter * spread * spread);
            let Some(scale) = self.scale(target, energies[target] + scatter) else { continue };
            value +=
                self.centred.log_likelihood(energies[target] + scatter, log_determinant, scale);
            multiple += half;
            scatter_slope += half * (scatter / scale - merged_away);
            partner
                .iter_mut()
                .zip(alpha)
                .for_each(|(partner, &alpha)| *partner = half * alpha / scale);
        }
        (value, Middle::Multiple(multiple), scatter_slope)
    }

    pub fn leave_one_out<'d>(
        &self,
        diagonals: &'d mut [T],
        partners: &mut [T],
        scratch: &mut [T],
    ) -> (T, Middle<'d, T>, T) {
        let (half, order, simd) = (T::from_f64(0.5), self.factor.order, self.gp.simd);
        let (precisions, middle) = diagonals.split_at_mut(order);
        self.factor.inverse_diagonal(simd, precisions, scratch);
        let log_precisions = precisions.iter().fold(T::ZERO, |sum, precision| sum + precision.ln());
        let mut value = T::ZERO;
        middle.fill(T::ZERO);
        partners.fill(T::ZERO);
        for (target, (alpha, partner)) in
            self.alphas.chunks(padded(order)).zip(partners.chunks_mut(padded(order))).enumerate()
        {
            let misfit = alpha
                .iter()
                .zip(&*precisions)
                .fold(T::ZERO, |sum, (&alpha, &precision)| sum + alpha * (alpha / precision));
            let Some(scale) = self.scale(target, misfit) else { continue };
            value += half
                * (log_precisions
                    - misfit / scale
                    - T::from_count(order) * (T::from_f64(TAU) * scale).ln());
            for i in 0..order {
                let residual = alpha[i] / precisions[i];
                partner[i] = residual / scale;
                middle[i] += half * (T::ONE / precisions[i] + residual * partner[i]);
            }
            self.factor.solve(simd, partner);
        }
        (value, Middle::Sandwich(middle), T::ZERO)
    }
}
