//! Parts of A⁻¹, a panel at a time, so that the whole is never stored.

use super::panel::lane_squares;
use super::{Factor, Panels, panel_len};
use crate::num::{ABREAST, Lanes, Real, Simd, dispatch, repeat, unroll};

impl<T: Real> Factor<'_, T> {
    /// Writes the diagonal of A⁻¹, by way of `scratch` for one panel.
    pub fn inverse_diagonal(self, simd: Simd, out: &mut [T], scratch: &mut [T]) {
        let width = simd.width::<T>();
        for (first, out) in (0..).step_by(width).zip(out[..self.order].chunks_mut(width)) {
            let panel = self.unit_columns(simd, first, first, scratch);
            self.solve_lower_panel(simd, first, panel);
            out.copy_from_slice(&lane_squares(simd, panel)[..out.len()]);
        }
    }

    /// A panel of the identity's columns from `first` on, without its rows above `top`.
    /// Both are multiples of the strip width.
    pub fn unit_columns(self, simd: Simd, first: usize, top: usize, scratch: &mut [T]) -> &mut [T] {
        let width = simd.width::<T>();
        let panel = &mut scratch[..panel_len(self.order - top, width)];
        panel.fill(T::ZERO);
        for (lane, row) in (first..self.order).take(width).enumerate() {
            panel[(row - top) * width + lane] = T::ONE;
        }
        panel
    }

    /// X ← L⁻¹X for a panel without its rows above `top`, which are zero.
    pub fn solve_lower_panel(self, simd: Simd, top: usize, panel: &mut [T]) {
        let panels = Panels { stride: panel.len(), numbers: panel };
        panels.solve_lower_from(simd, self, top, top..self.order);
    }

    /// X ← L⁻ᵀX for a panel without its rows above `top`, which are not wanted.
    /// Its padding is zero.
    #[inline(never)]
    pub fn solve_upper_panel(self, simd: Simd, top: usize, panel: &mut [T]) {
        dispatch!(simd, T, |zero, rows = R| {
            for block in (0..(self.order - top).div_ceil(R)).rev() {
                let rows = self.rows_from::<R>(top + block * R, top);
                solve_block_upwards(zero, rows, block * R, zero.strips_mut(panel));
            }
        })
    }
}

/// Solves for the `R` strips from `first` on, and takes their share out of those before.
#[inline(always)]
fn solve_block_upwards<T: Real, V: Lanes<Real = T>, const R: usize>(
    zero: V,
    mut rows: [&[T]; R],
    first: usize,
    panel: &mut [V::Array],
) {
    let (earlier, own) = panel.split_at_mut(first);
    let own = &mut own[..R];
    let mut strips = repeat::<_, R>(zero);
    unroll!(r in ..R, max 8 => { strips[r] = zero.load(&own[r]) });
    unroll!(back in ..R, max 8 => {
        let r = R - 1 - back;
        // A repeat of the last row is too short, and stands for padding.
        if let Some(corner) = rows[r].get(first..first + r + 1) {
            strips[r] = strips[r] * zero.splat(corner[r]);
            for k in 0..r {
                strips[k] = strips[k].minus_product(strips[r], zero.splat(corner[k]));
            }
            strips[r].store(&mut own[r]);
        }
        rows[r] = &rows[r][..first];
    });
    // Side by side, since each is a chain of dependent steps.
    for (step, two) in earlier.as_chunks_mut::<ABREAST>().0.iter_mut().enumerate() {
        let mut values = [zero.load(&two[0]), zero.load(&two[ABREAST - 1])];
        unroll!(r in ..R, max 8 => {
            let entries = rows[r].as_chunks::<ABREAST>().0[step];
            unroll!(k in ..ABREAST, max 2 => {
                values[k] = values[k].minus_product(strips[r], zero.splat(entries[k]));
            });
        });
        unroll!(k in ..ABREAST, max 2 => { values[k].store(&mut two[k]) });
    }
}
