//! Learning on the device, in fixed memory, for ever.
//!
//! A [`Learner`] starts from a fitted model, and takes one sample at a time through a [`Gate`].
//! Its [`Method`] is an exact [`Window`] of recent points, or a fixed [`Basis`] that sums up any
//! amount of data. `docs/learning.md` helps to choose.
//!
//! ```
//! use picogp::online::Window;
//! use picogp::{Error, Gp, Kernel};
//!
//! let kernel = Kernel::parse("rbf(l=20) + white(v=1e-3)")?;
//! let factory = Gp::new(&kernel).fit::<f32>([0, 25, 50], [2.3, 2.1, 1.8])?;
//! let mut learner = Window::new(32).start(&factory, [0.0f32; Window::capacity(32, 1, 1)])?;
//!
//! assert!(learner.learn(30, 2.05)?.surprise.abs() < 1.0);
//! std::assert_matches!(learner.learn(31, -200), Err(Error::Implausible { .. }));
//! std::assert_matches!(learner.learn(32, f32::NAN), Err(Error::Target(_)));
//! # Ok::<(), Error>(())
//! ```

mod accuracy;
mod algorithm;
mod basis;
mod compress;
mod eviction;
mod gate;
mod learner;
mod sample;
mod start;
mod state;
mod window;

pub use basis::Basis;
pub use eviction::Eviction;
pub use gate::Gate;
pub(crate) use gate::Watch;
pub use learner::Learner;
pub(crate) use state::Plan;
pub use window::{Held, Window};

/// How a [`Learner`] learns: [`Window`] or [`Basis`].
pub trait Method: algorithm::Algorithm {}

/// What came of a sample that was not refused.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Update<T> {
    /// Its [surprise](crate::Prediction::surprise) beforehand; of several targets, the largest.
    pub surprise: T,
    /// Whether it got through only because the [`Gate`] had run out of patience.
    pub is_lasting_change: bool,
    /// What the learner did with it.
    pub effect: Effect,
}

/// What a learner did with a sample. An index is into the points [held](Learner::held) beforehand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Effect {
    /// It is a window's newest point.
    Added,
    /// It is the newest point, and this one has gone.
    Replaced(usize),
    /// It merged into this point, which is now the newest.
    Merged(usize),
    /// A basis took it in.
    Absorbed,
    /// It was not learned. The precision could not hold a lasting change beside the past, so the
    /// learner has forgotten all but its pinned points, and will take the next.
    Restarted,
}
