//! Why a grid gives no answer.

use core::fmt;

use crate::kernel::PointError;

/// Why a grid gives no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GridError {
    /// The numbers are not those of a grid.
    Malformed,
    /// The point cannot be used.
    Point(PointError),
    /// The point is outside the box.
    Outside {
        /// The first input that is, from 0.
        input: usize,
    },
    /// It has this many targets, and the call is for another number.
    Targets(usize),
}

impl fmt::Display for GridError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed => f.write_str("the numbers are not those of a grid"),
            Self::Point(cause) => cause.fmt(f),
            Self::Outside { input } => write!(f, "input {input} is outside the grid's box"),
            Self::Targets(count) => write!(f, "the grid has {count} targets; take a mean for each"),
        }
    }
}

impl core::error::Error for GridError {}
