//! What fast sums need to know of a program.

use core::f64::consts::TAU;

use super::{Formula, Kind, Program, with_formula};

impl Program<'_, f64> {
    /// About how many length scales one unit of an input is, in the step where that is most.
    /// `None` if the kernel has a cusp.
    pub fn sharpness(self, input: usize) -> Option<f64> {
        let mut most = 0.0f64;
        for step in self.steps() {
            let Some(kind) = step.kind() else { continue };
            let (is_stationary, has_cusp, steepness) = with_formula!(kind, F => {
                (F::STATIONARY, F::has_cusp(step.constants), F::steepness(step.constants))
            });
            if has_cusp {
                return None;
            }
            let steepness = steepness.max(if kind == Kind::Periodic { TAU } else { 1.0 });
            let own = step.columns().filter(|column| is_stationary && column.input == input);
            most = own.fold(most, |most, column| most.max(column.scale.abs() * steepness));
        }
        Some(most)
    }
}
