//! The derivative of an objective by each entry of the matrix, a panel at a time.
//!
//! For both objectives it is W = Σ ½(p·αᵀ + α·pᵀ) − M over the targets. The marginal likelihood has
//! p = α/2s² and M = ½K⁻¹ for each target. Leave-one-out has p = K⁻¹(α/κs²) and M = K⁻¹·C·K⁻¹,
//! where κ is the diagonal of K⁻¹ and C is diagonal (Rasmussen and Williams, 5.4).

use crate::kernel::padded;
use crate::linalg::{Factor, panel_len};
use crate::num::{Lanes, Number, Real, Simd, dispatch};

#[derive(Clone, Copy)]
pub enum Middle<'a, T> {
    /// M is this multiple of K⁻¹.
    Multiple(T),
    /// M is K⁻¹·C·K⁻¹, and this is C's diagonal.
    Sandwich(&'a [T]),
}

#[derive(Clone, Copy)]
pub struct Weights<'a, T> {
    pub factor: Factor<'a, T>,
    pub middle: Middle<'a, T>,
    /// For each target, α and p, padded with zeros.
    pub alphas: &'a [T],
    pub partners: &'a [T],
}

impl<T: Real> Weights<'_, T> {
    /// W's columns from `first` on, one to a lane, from row `first` down. Entries below the diagonal
    /// are doubled, to stand for those above it, which are zero.
    pub fn panel(self, simd: Simd, first: usize, scratch: &mut [T]) -> &mut [T] {
        let (factor, width) = (self.factor, simd.width::<T>());
        let (panel, multiple) = match self.middle {
            Middle::Multiple(multiple) => {
                let panel = factor.unit_columns(simd, first, first, scratch);
                factor.solve_lower_panel(simd, first, panel);
                (panel, multiple)
            }
            Middle::Sandwich(diagonal) => {
                let panel = factor.unit_columns(simd, first, 0, scratch);
                factor.solve_lower_panel(simd, first, &mut panel[first * width..]);
                factor.solve_upper_panel(simd, 0, panel);
                for (strip, &entry) in panel.chunks_mut(width).zip(diagonal) {
                    strip.iter_mut().for_each(|lane| *lane *= entry);
                }
                factor.solve_lower_panel(simd, 0, panel);
                (&mut panel[first * width..], T::ONE)
            }
        };
        factor.solve_upper_panel(simd, first, panel);

        let (stride, rows) = (padded(factor.order), panel_len(factor.order - first, width) / width);
        dispatch!(simd, T, |zero| {
            let strips = zero.strips_mut(panel);
            for strip in &mut *strips {
                (zero.load(strip) * zero.splat(T::from_f64(-2.0) * multiple)).store(strip);
            }
            for (alpha, partner) in self.alphas.chunks(stride).zip(self.partners.chunks(stride)) {
                let (alpha, partner) = (&alpha[first..][..rows], &partner[first..][..rows]);
                let (alpha_lanes, partner_lanes) =
                    (zero.load(&zero.strips(alpha)[0]), zero.load(&zero.strips(partner)[0]));
                for (strip, (&alpha, &partner)) in strips.iter_mut().zip(alpha.iter().zip(partner))
                {
                    let sum = zero.load(strip).plus_product(alpha_lanes, zero.splat(partner));
                    sum.plus_product(partner_lanes, zero.splat(alpha)).store(strip);
                }
            }
        });
        for (row, strip) in panel.chunks_mut(width).take(width).enumerate() {
            strip[row] *= T::from_f64(0.5);
            strip[row + 1..].fill(T::ZERO);
        }
        panel
    }
}
