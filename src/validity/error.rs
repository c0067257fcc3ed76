//! Why a check has no verdict.

use core::fmt;

use super::MAX_ROWS;

/// Why a check has no verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The kernel does not suit the inputs or the precision, or a count is wrong.
    Gp(crate::Error),
    /// The effort or the roundings are not finite and above 0.
    Setting,
    /// A matrix has no rows, or more than [`MAX_ROWS`].
    Rows(usize),
    /// The effort does not pay for a search, as each value takes so long.
    TooCostly {
        /// An effort that does.
        effort: f64,
    },
    /// Every set of points made the values overflow.
    Overflow,
    /// The search for eigenvalues did not converge.
    NotConverged,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Gp(error) => error.fmt(f),
            Self::Setting => f.write_str("the effort and the roundings must be finite and above 0"),
            Self::Rows(rows) => write!(f, "a matrix needs 1 to {MAX_ROWS} rows, not {rows}"),
            Self::TooCostly { effort } => {
                write!(f, "a search of this kernel needs an effort of at least {effort}")
            }
            Self::Overflow => f.write_str("the values overflow on every set of points"),
            Self::NotConverged => f.write_str("the eigenvalues did not converge"),
        }
    }
}

impl core::error::Error for Error {}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Gp(error)
    }
}
