//! Why a step of the workflow is refused.

use alloc::string::String;

use crate::export::Refusal;
use crate::file::FileError;

/// Why a step of the workflow is refused. Rows are counted from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fit or a prediction is refused.
    #[error(transparent)]
    Model(#[from] crate::Error),
    /// A model cannot be saved.
    #[error(transparent)]
    File(FileError),
    /// An export is refused.
    #[error(transparent)]
    Export(Refusal),
    /// The request does not suit the data or the model, for this reason.
    #[error("{0}")]
    Unsuited(String),
    /// A grid or a model in fixed point gives no answer at a row.
    #[error("row {row}: input {input} is beyond the range of this export")]
    OutOfRange {
        /// Which row.
        row: usize,
        /// Which of its inputs is out of range.
        input: usize,
        /// The range of fixed point; `None` for a grid.
        range: Option<[f64; 2]>,
    },
}

/// Refuses for this reason, unless the condition `holds`.
pub fn require(holds: bool, reason: impl Into<String>) -> Result<(), Error> {
    holds.ok_or_else(|| Error::Unsuited(reason.into()))
}
