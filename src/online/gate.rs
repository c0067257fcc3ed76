//! Refusing glitches, and letting real changes through.

use crate::num::Real;

/// Which samples a learner refuses as [`Implausible`](crate::Error::Implausible).
///
/// A glitch is brief, and a real change is not. So once `patience` samples in a row have been
/// refused, either anywhere or beside one point, more like them are learned as a lasting change.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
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

    /// How many spells of patience, up to two, a doubtful sample follows, beside a point with so
    /// many `strikes`. One spell shows a lasting change.
    pub fn spells_waited<T: Real>(self, strikes: T) -> u8 {
        let strikes = strikes.to_count().max(self.strikes.into());
        let has_waited = |spells| u8::from(strikes >= spells * usize::from(self.gate.patience));
        if self.gate == Gate::OFF { 0 } else { has_waited(1) + has_waited(2) }
    }

    /// Extends both runs of doubtful samples, or ends them. Returns the point's new `strikes`.
    pub fn count<T: Real>(&mut self, strikes: T, doubt: bool) -> T {
        let doubt = doubt && self.gate != Gate::OFF;
        self.strikes = if doubt { self.strikes.saturating_add(1) } else { 0 };
        if doubt { strikes + T::ONE } else { T::ZERO }
    }
}
