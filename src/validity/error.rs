//! Why a check has no verdict.

use super::MAX_ROWS;

/// Why a check has no verdict.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The kernel does not suit the inputs or the precision, or a count is wrong.
    #[error(transparent)]
    Gp(#[from] crate::Error),
    /// The effort or the roundings are not finite and above 0.
    #[error("the effort and the roundings must be finite and above 0")]
    Setting,
    /// A matrix has no rows, or more than [`MAX_ROWS`].
    #[error("a matrix needs 1 to {MAX_ROWS} rows, not {0}")]
    Rows(usize),
    /// The effort does not pay for a search, as each value takes so long.
    #[error("a search of this kernel needs an effort of at least {effort}")]
    TooCostly {
        /// An effort that does.
        effort: f64,
    },
    /// Every set of points made the values overflow.
    #[error("the values overflow on every set of points")]
    Overflow,
    /// The search for eigenvalues did not converge.
    #[error("the eigenvalues did not converge")]
    NotConverged,
}
