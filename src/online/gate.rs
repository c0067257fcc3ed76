//! Refusing glitches, and letting real changes through.

use super::state::{STRIKES, State};
use crate::num::Real;

/// Which samples a learner refuses as [`Implausible`](crate::Error::Implausible).
///
/// A glitch is brief, and a real change is not. So once `patience` samples in a row have been
/// refused, either anywhere or beside one point, more like them are learned as a lasting change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gate {
    /// The largest [surprise](crate::Prediction::surprise) that is plausible. The default is 6.
    pub limit: f32,
    /// The longest glitch, in samples. The default is 4.
    pub patience: u16,
}

impl Gate {
    /// Learns from every finite sample that the precision can hold.
    pub const OFF: Self = Self { limit: f32::INFINITY, patience: u16::MAX };
}

impl Default for Gate {
    fn default() -> Self {
        Self { limit: 6.0, patience: 4 }
    }
}

/// A gate, and the samples in a row that it has doubted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Watch {
    pub gate: Gate,
    pub strikes: u16,
}

impl Watch {
    pub fn doubts<T: Real>(self, surprise: T) -> bool {
        surprise.abs() > T::from_f32(self.gate.limit)
    }

    /// Whether one more doubtful sample, beside the point `nearest`, follows so many spells of
    /// patience. One spell shows a lasting change.
    pub fn has_waited<T: Real, const K: u32>(
        self,
        spells: usize,
        state: &State<'_, T, K>,
        nearest: Option<usize>,
    ) -> bool {
        let record = nearest.and_then(|index| state.records.get(index));
        let strikes = record.map_or(0, |record| record[STRIKES].to_count());
        self.gate != Gate::OFF
            && strikes.max(self.strikes.into()) >= spells * usize::from(self.gate.patience)
    }

    /// Extends both runs of doubtful samples, or ends them.
    pub fn count<T: Real, const K: u32>(
        &mut self,
        state: &mut State<'_, T, K>,
        nearest: Option<usize>,
        doubt: bool,
    ) {
        let doubt = doubt && self.gate != Gate::OFF;
        self.strikes = if doubt { self.strikes.saturating_add(1) } else { 0 };
        if let Some(record) = nearest.and_then(|index| state.records.get_mut(index)) {
            record[STRIKES] = if doubt { record[STRIKES] + T::ONE } else { T::ZERO };
        }
    }
}
