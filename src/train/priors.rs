//! Weak priors on the hyperparameters, and the doubt that is left about them afterwards.
//!
//! With few or evenly spaced rows, the likelihood cannot tell a short length scale from noise. The
//! priors settle such cases towards a smooth function with noise, and give way to any real evidence.

use super::problem::Problem;
use super::starts::units;
use crate::gp::PointList;
use crate::kernel::Units;
use crate::num::Real;
use crate::syntax::{Kernel, Kind, Role, Spot};

/// The degrees of freedom of Student's t, whose tails let the data overrule a prior.
const TAILS: f64 = 6.0;

/// A prior on a parameter's logarithm: its peak, and its widths below and above that.
pub type Belief<T> = [T; 3];

/// How far the prior's logarithm is below its peak, and the slope of that.
pub fn improbability<T: Real>(&[peak, below, above]: &Belief<T>, log: T) -> (T, T) {
    let (gap, tails) = (log - peak, T::from_f64(TAILS));
    let width = if gap < T::ZERO { below } else { above };
    let spread = tails * width * width;
    (
        (tails + T::ONE) * T::from_f64(0.5) * (T::ONE + gap * gap / spread).ln(),
        (tails + T::ONE) * gap / (spread + gap * gap),
    )
}

impl<T: Real, X: PointList, Y: PointList> Problem<'_, T, X, Y> {
    /// The prior of a parameter whose search starts at `typical`, in a kernel that `has_cycles` or not.
    pub fn belief(&self, spot: Spot<'_>, typical: T, has_cycles: bool) -> Belief<T> {
        let (peak, below, above) = match (units(spot), spot.role) {
            _ if let Some(length) = self.idle_length(spot) => (length, 1.0, 1.0),
            (Some(Units::Length), Role::Argument(call, ..)) => {
                // This is 0.6 of an even range. Distances grow with the root of the inputs (Hvarfner
                // and others, 2024). A long scale is how an input is switched off, so it costs little.
                let inputs = T::from_count(call.inputs(self.data.inputs).len());
                // Beside a cycle, a smooth term is a slow trend.
                let (spreads, below) = if has_cycles { (3.5, 0.45) } else { (2.0, 0.9) };
                (self.extent(spot).spread + (T::from_f64(spreads) * inputs.root()).ln(), below, 2.5)
            }
            (Some(Units::Noise), _) => {
                // What a plane leaves is as likely to be noise as anything else.
                let share = if self.gp.mean == crate::Mean::Linear { 0.5 } else { 0.03 };
                ((self.target_variance() * T::from_f64(share)).ln(), 2.5, 8.0)
            }
            (Some(Units::Period), _) => (typical, 1e3, 1e3),
            (Some(Units::None), Role::Argument(_, argument, _)) => {
                (T::from_f64(argument.default.max(0.1)).ln(), 1.5, 1.0)
            }
            // A smooth trend is a small part of a function with a vast variance.
            (None, Role::Size(_)) => (typical, 3.0, 8.0),
            _ => (typical, 3.0, 3.0),
        };
        [peak, T::from_f64(below), T::from_f64(above)]
    }
}

pub fn has_cycles<const NODES: usize>(kernel: &Kernel<NODES>) -> bool {
    kernel.spots().any(|spot| units(spot) == Some(Units::Period))
}

/// The logarithm of a further widening, for the size of an rbf trend beside a cycle. That size rests
/// on a few slow bends, and decides how sure a forecast is.
pub fn trend_allowance<const NODES: usize>(kernel: &Kernel<NODES>, spot: Spot<'_>) -> f64 {
    let Role::Size(term) = spot.role else { return 0.0 };
    let is_rbf = kernel
        .terms()
        .nth(term)
        .is_some_and(|term| term.calls().map(|call| call.kind()).eq([Kind::Rbf]));
    if is_rbf && has_cycles(kernel) { libm::log(4.0) } else { 0.0 }
}

/// What variances are multiplied by when so many numbers were learned from so many rows: the usual
/// allowance for fitted parameters, and Student's for a noise level that is itself an estimate.
pub fn widening(rows: usize, learned: usize) -> f64 {
    let (rows, learned) = (rows as f64, learned as f64);
    (1.0 + learned.min(rows) / rows) * student_widening(rows - learned)
}

/// The square of Student's 97.5% quantile over the normal one, by its series in the degrees of freedom.
pub fn student_widening(freedom: f64) -> f64 {
    let share = 1.0 / freedom.max(2.5);
    let ratio = 1.0 + share * (1.210 + share * (1.440 + share * 1.304));
    ratio * ratio
}
