//! Why a model file cannot be read or written.

use super::VERSION;
use crate::num::Precision;

/// Why a model file cannot be read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FileError {
    /// It does not start as a model file does.
    #[error("not a picogp model file")]
    NotAModel,
    /// It is in a format version that this release does not know.
    #[error("the model is in format {0} and this picogp reads format {VERSION}; upgrade picogp")]
    Version(u16),
    /// It is in this precision, which is not the one asked for.
    #[error("the model is in {0}; open it as that")]
    Precision(Precision),
    /// It is in fixed point, and opens as an [`IntegerFile`](super::IntegerFile).
    #[error("the model is in fixed point; open it as that")]
    FixedPoint,
    /// It holds a grid, and opens as a [`GridFile`](super::GridFile).
    #[error("the file holds a grid; open it as that")]
    Grid,
    /// It is cut short, or the buffer to write it into is.
    #[error("the model is cut short: it takes {needed} bytes and has {available}")]
    TooShort {
        /// The bytes that it takes.
        needed: u64,
        /// The bytes that there are.
        available: usize,
    },
    /// Its bytes are not on an 8-byte boundary; see [`Aligned`](super::Aligned).
    #[error("the model's bytes must be aligned to 8; use `Aligned`")]
    Misaligned,
    /// Its checksum is wrong.
    #[error("the model is damaged: its checksum is wrong")]
    Checksum,
    /// It needs this section to be understood, and this release does not know it.
    #[error("the model needs a newer picogp, for its `{}` section", .0.escape_ascii())]
    UnknownSection([u8; 4]),
    /// This section is missing, repeated or wrong.
    #[error("the model's `{}` section is missing or invalid", .0.escape_ascii())]
    Section([u8; 4]),
    /// There is not one name for each input and target, or one unit for each input, or one holds a NUL.
    #[error("each column needs one name, each input one unit, and none may hold a NUL")]
    Names,
    /// It is one [term](crate::Model::term) of a model, which cannot be saved without the rest.
    #[error("one term cannot be saved alone; save the whole model")]
    Term,
    /// The training data is not finite, or not the model's size.
    #[error("the training data does not match the model")]
    TrainingData,
    /// It holds a [`Basis`](crate::online::Basis) learner, which predicts only once it is restored.
    #[error("this is a saved basis learner; restore it, or save its `to_model`")]
    Basis,
    /// It does not hold a learner of the method that was asked for.
    #[error("the file holds no learner of this method")]
    NotALearner,
    /// It needs a kernel, a linear mean, varying noise or several targets, outside the [set](crate::ALL_KERNELS) that was asked for.
    #[error("this program does not link the file's kernel, linear mean or several targets")]
    NotLinked,
    /// The memory to restore a learner into is too short.
    #[error("the learner needs memory for {needed} numbers")]
    Memory {
        /// The numbers needed.
        needed: usize,
    },
}
