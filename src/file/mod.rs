//! Model files: written on a laptop, and read in place from flash with no copy.
//!
//! `docs/model-format.md` specifies the bytes.
//!
//! ```
//! use picogp::file::{Aligned, Contents, ModelFile};
//! use picogp::{Gp, Kernel};
//!
//! let kernel = Kernel::parse("rbf(l=20) + white(v=0.01)")?;
//! let model = Gp::new(&kernel).fit::<f32>(&[0.0, 25.0], &[0.3, 0.1])?;
//!
//! // In firmware: `static FLASH: &Aligned<[u8]> = &Aligned(*include_bytes!("drift.pgp"));`
//! let mut flash = Aligned([0; 1024]);
//! Contents::new(&model).names(&["celsius"], &["offset"]).write(&mut flash.0)?;
//!
//! let file = ModelFile::<f32>::open(&flash.0)?;
//! assert!(file.target_names().eq(["offset"]));
//! assert_eq!(file.model().predict(10.0)?, model.predict(10.0)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod any;
mod container;
mod description;
mod error;
mod grid;
mod included;
mod integer;
mod learner;
mod read;
mod sections;
mod self_test;
mod settings;
mod write;

pub use any::{AnyFile, FloatFile};
pub use container::precision_of;
pub use description::{CATEGORY, Description, labels_in};
pub use error::FileError;
pub use grid::GridFile;
pub use included::Included;
pub use integer::IntegerFile;
pub use learner::{SAVE_OVERHEAD, SavedLearner};
pub use read::ModelFile;
pub use write::Contents;

/// The format version that this release writes.
pub const VERSION: u16 = 1;

const _: () =
    assert!(cfg!(target_endian = "little"), "model files are little-endian, read in place");

/// Bytes on an 8-byte boundary, as [`ModelFile::open`] needs them.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Aligned<B: ?Sized>(pub B);

/// The training data, which a file may carry so that the model can be fitted again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrainingData<'a> {
    /// The inputs, point after point.
    pub inputs: &'a [f64],
    /// The targets, point after point.
    pub targets: &'a [f64],
}

/// Flags in the `SIZE` section.
const STANDARDIZED: u64 = 1;
const HAS_TREND: u64 = 2;
const COMPRESSED: u64 = 4;
const MEAN_ONLY: u64 = 8;
const HAS_PROFILE: u64 = 16;
const FACTOR_EACH: u64 = 32;
const LOGARITHMS: u64 = 64;

/// The name of a section. A reader skips an unknown one that starts in lower case, and refuses one
/// that starts in upper case.
type Tag = [u8; 4];

macro_rules! tags {
    ($($name:ident = $tag:literal),*) => {
        $(const $name: Tag = *$tag;)*
        const KNOWN: &[Tag] = &[$($name),*];
    };
}

tags! {
    SIZES = b"SIZE", SCALARS = b"SCAL", PRIORS = b"PRIO", PROGRAM = b"PROG",
    FEATURES = b"FEAT", WEIGHTS = b"WGHT", FACTOR = b"CHOL", CG = b"CGRD",
    NOISES = b"NOIS", SHARPNESS = b"CLAS", INTEGERS = b"INTS", GRID = b"GRID",
    BASIS = b"BASE", WINDOW = b"wind", PROGRESS = b"gate", LEARNED = b"lern",
    LIKELIHOOD = b"like", VECTORS = b"test", KERNEL = b"kern", SETTINGS = b"sett",
    NAMES = b"name", LABEL_COLUMN = b"lcol", UNITS = b"unit", NOTE = b"note",
    RAW_INPUTS = b"xraw", RAW_TARGETS = b"yraw", RAW_NOISES = b"vraw", MULTIPLES = b"mult",
    SCALES = b"size", PROFILES = b"prof", BAD_INPUTS = b"xbad", BAD_TARGETS = b"ybad"
}
