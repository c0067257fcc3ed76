//! Why a grid gives no answer.

use crate::kernel::PointError;

/// Why a grid gives no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum GridError {
    /// The numbers are not those of a grid.
    #[error("the numbers are not those of a grid")]
    Malformed,
    /// The point cannot be used.
    #[error(transparent)]
    Point(PointError),
    /// The point is outside the box.
    #[error("input {input} is outside the grid's box")]
    Outside {
        /// The first input that is, from 0.
        input: usize,
    },
    /// It has this many targets, and the call is for another number.
    #[error("the grid has {0} targets; take a mean for each")]
    Targets(usize),
}
