//! Has the SIMD loops compiled here, once.
//!
//! They are generic, so each crate that used them would otherwise compile them again, at every edit.
//! The compiler shares those that are `#[inline(never)]`, and the linker drops any that go unused.

use crate::kernel::{Arrangement, Line, Panel, Program, Tangent};
use crate::linalg::{Factor, factorize};
use crate::num::{Real, Simd};

/// Names the loops, and so has them compiled. Nothing calls it.
#[inline(never)]
pub fn loops() -> [*const (); 6] {
    [
        kernels::<f32, Line<f32>> as _,
        kernels::<f64, Line<f64>> as _,
        kernels::<f32, Panel<f32>> as _,
        kernels::<f64, Panel<f64>> as _,
        solvers::<f32> as _,
        solvers::<f64> as _,
    ]
}

fn kernels<T: Real, A: Arrangement<T>>(
    simd: Simd,
    program: Program<'_, T>,
    tangent: &Tangent<'_, T, A>,
    (weights, out): (&[T], &mut [T]),
) {
    let pairs = tangent.features;
    program.evaluate(simd, pairs, out);
    out.copy_from_slice(&program.weighted_sums(simd, pairs, weights));
    program.steps().for_each(|step| step.add_slopes(simd, (pairs, 0), tangent, weights, out));
}

fn solvers<T: Real>(simd: Simd, factor: Factor<'_, T>, packed: &mut [T], x: &mut [T]) -> bool {
    factor.solve(simd, x);
    factor.solve_upper_panel(simd, 0, x);
    factorize(simd, factor.order, packed, x, &|_, _| ()).is_ok()
}
