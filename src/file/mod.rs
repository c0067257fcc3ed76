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

mod container;
mod description;
mod error;
mod grid;
mod grid_file;
mod included;
mod integer;
mod learner;
mod read;
mod self_test;
mod settings;
mod write;

pub use container::{VERSION, precision_of};
pub use description::Description;
pub use error::FileError;
pub use grid_file::GridFile;
pub use included::Included;
pub use integer::IntegerFile;
pub use learner::{SAVE_OVERHEAD, SavedLearner};
pub use read::ModelFile;
pub use write::Contents;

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

/// The name of a section. A reader skips an unknown one that starts in lower case, and refuses one
/// that starts in upper case.
type Tag = [u8; 4];

const SIZES: Tag = *b"SIZE";
const SCALARS: Tag = *b"SCAL";
const PRIORS: Tag = *b"PRIO";
const PROGRAM: Tag = *b"PROG";
const FEATURES: Tag = *b"FEAT";
const WEIGHTS: Tag = *b"WGHT";
const FACTOR: Tag = *b"CHOL";
const CG: Tag = *b"CGRD";
const NOISES: Tag = *b"NOIS";
const SHARPNESS: Tag = *b"CLAS";
const INTEGERS: Tag = *b"INTS";
const GRID: Tag = *b"GRID";
const BASIS: Tag = *b"BASE";
const WINDOW: Tag = *b"wind";
const PROGRESS: Tag = *b"gate";
const LEARNED: Tag = *b"lern";
const LIKELIHOOD: Tag = *b"like";
const VECTORS: Tag = *b"test";
const KERNEL: Tag = *b"kern";
const SETTINGS: Tag = *b"sett";
const NAMES: Tag = *b"name";
const LABEL_COLUMN: Tag = *b"lcol";
const UNITS: Tag = *b"unit";
const NOTE: Tag = *b"note";
const RAW_INPUTS: Tag = *b"xraw";
const RAW_TARGETS: Tag = *b"yraw";

const KNOWN: [Tag; 26] = [
    SIZES,
    SCALARS,
    PRIORS,
    NOTE,
    PROGRAM,
    FEATURES,
    WEIGHTS,
    FACTOR,
    CG,
    NOISES,
    INTEGERS,
    GRID,
    BASIS,
    WINDOW,
    PROGRESS,
    LEARNED,
    LIKELIHOOD,
    VECTORS,
    KERNEL,
    SETTINGS,
    NAMES,
    SHARPNESS,
    LABEL_COLUMN,
    UNITS,
    RAW_INPUTS,
    RAW_TARGETS,
];
