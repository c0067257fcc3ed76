//! Why a model file cannot be read or written.

use core::fmt;

use super::VERSION;
use crate::num::Precision;

/// Why a model file cannot be read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileError {
    /// It does not start as a model file does.
    NotAModel,
    /// It is in a format version that this release does not know.
    Version(u16),
    /// It is in this precision, which is not the one asked for.
    Precision(Precision),
    /// It is in fixed point, and opens as an [`IntegerFile`](super::IntegerFile).
    FixedPoint,
    /// It holds a grid, and opens as a [`GridFile`](super::GridFile).
    Grid,
    /// It is cut short, or the buffer to write it into is.
    TooShort {
        /// The bytes that it takes.
        needed: u64,
        /// The bytes that there are.
        available: usize,
    },
    /// Its bytes are not on an 8-byte boundary; see [`Aligned`](super::Aligned).
    Misaligned,
    /// Its checksum is wrong.
    Checksum,
    /// It needs this section to be understood, and this release does not know it.
    UnknownSection([u8; 4]),
    /// This section is missing, repeated or wrong.
    Section([u8; 4]),
    /// There is not one name for each input and target, or one unit for each input, or one holds a NUL.
    Names,
    /// It is one [term](crate::Model::term) of a model, which cannot be saved without the rest.
    Term,
    /// The training data is not finite, or not the model's size.
    TrainingData,
    /// It holds a [`Basis`](crate::online::Basis) learner, which predicts only once it is restored.
    Basis,
    /// It does not hold a learner of the method that was asked for.
    NotALearner,
    /// It needs a kernel, a linear mean or several targets, outside the [set](crate::ALL_KERNELS) that was asked for.
    NotLinked,
    /// The memory to restore a learner into is too short.
    Memory {
        /// The numbers needed.
        needed: usize,
    },
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAModel => f.write_str("not a picogp model file"),
            Self::Version(found) => write!(
                f,
                "the model is in format {found} and this picogp reads format {VERSION}; upgrade picogp"
            ),
            Self::Precision(found) => write!(f, "the model is in {found}; open it as that"),
            Self::FixedPoint => f.write_str("the model is in fixed point; open it as that"),
            Self::Grid => f.write_str("the file holds a grid; open it as that"),
            Self::TooShort { needed, available } => {
                write!(f, "the model is cut short: it takes {needed} bytes and has {available}")
            }
            Self::Misaligned => {
                f.write_str("the model's bytes must be aligned to 8; use `Aligned`")
            }
            Self::Checksum => f.write_str("the model is damaged: its checksum is wrong"),
            Self::UnknownSection(tag) => {
                write!(
                    f,
                    "the model needs a newer picogp, for its `{}` section",
                    tag.escape_ascii()
                )
            }
            Self::Section(tag) => {
                write!(f, "the model's `{}` section is missing or invalid", tag.escape_ascii())
            }
            Self::Names => f.write_str(
                "each column needs one name, each input one unit, and none may hold a NUL",
            ),
            Self::Term => f.write_str("one term cannot be saved alone; save the whole model"),
            Self::Basis => {
                f.write_str("this is a saved basis learner; restore it, or save its `to_model`")
            }
            Self::NotALearner => f.write_str("the file holds no learner of this method"),
            Self::NotLinked => f.write_str(
                "this program does not link the file's kernel, linear mean or several targets",
            ),
            Self::Memory { needed } => write!(f, "the learner needs memory for {needed} numbers"),
            Self::TrainingData => f.write_str("the training data does not match the model"),
        }
    }
}

impl core::error::Error for FileError {}
