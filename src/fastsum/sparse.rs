//! The sparse sum: sources beyond the kernel's reach are left out.

use super::decay::{Decay, Interval};
use super::near::{Rule, Verdict};

pub struct Sparse {
    reach: f64,
    cut: f64,
}

impl Sparse {
    /// Leaves out values up to `cut`, or only zeros if the kernel ends soon after that.
    pub fn new(decay: &Decay<'_>, cut: f64) -> Option<Self> {
        let reach = decay.reach(cut)?;
        let reach = decay.reach(0.0).filter(|&end| end <= 2.0 * reach).unwrap_or(reach);
        Some(Self { reach, cut: decay.beyond(reach) })
    }
}

impl Rule for Sparse {
    const COST: f64 = 10.0;

    fn cut(&self) -> f64 {
        self.cut
    }

    fn judge(&self, [near, far]: Interval) -> Verdict {
        match (near >= self.reach, far <= self.reach) {
            (true, _) => Verdict::Constant(0.0),
            (_, true) => Verdict::Exact,
            _ => Verdict::Split,
        }
    }
}
