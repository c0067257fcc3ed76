//! Opening a file without knowing what it holds.

use core::ops::Deref;

use super::sections::Sections;
use super::*;
use crate::{Precision, Real};

/// A validated file of any kind that can predict. It dereferences to its [`Description`].
///
/// ```
/// use picogp::file::{Aligned, AnyFile, Contents, FloatFile};
/// use picogp::{Gp, Kernel};
///
/// let model = Gp::new(&Kernel::parse("rbf() + white(v=1)")?).fit::<f32>([0], [3])?;
/// let mut flash = Aligned([0; 512]);
/// Contents::new(&model).write(&mut flash.0)?;
///
/// std::assert_matches!(AnyFile::open(&flash.0)?, AnyFile::F32(FloatFile::Model(_)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub enum AnyFile<'a> {
    /// Its numbers are `f32`.
    F32(FloatFile<'a, f32>),
    /// Its numbers are `f64`.
    F64(FloatFile<'a, f64>),
    /// It is a mean in fixed point.
    Fixed(IntegerFile<'a>),
}

/// A validated file in precision `T`. Firmware that opens this links no other precision.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "there may be no heap")]
pub enum FloatFile<'a, T: Real> {
    /// A model, a classifier or a saved window.
    Model(ModelFile<'a, T>),
    /// A grid, which gives only means.
    Grid(GridFile<'a, T>),
}

impl<'a> AnyFile<'a> {
    /// Checks all of the file at the start of `bytes`, which must be [`Aligned`].
    pub fn open(bytes: &'a [u8]) -> Result<Self, FileError> {
        match container::header(bytes)?.precision()? {
            Some(Precision::F32) => FloatFile::open(bytes).map(Self::F32),
            Some(Precision::F64) => FloatFile::open(bytes).map(Self::F64),
            None => IntegerFile::open(bytes).map(Self::Fixed),
        }
    }
}

impl<'a, T: Real> FloatFile<'a, T> {
    /// Checks all of the file at the start of `bytes`, which must be [`Aligned`].
    pub fn open(bytes: &'a [u8]) -> Result<Self, FileError> {
        let sections = Sections::find(container::verify::<T>(bytes)?)?;
        if sections.has(GRID) {
            GridFile::read(&sections).map(Self::Grid)
        } else {
            ModelFile::read(&sections).map(Self::Model)
        }
    }
}

impl<'a> Deref for AnyFile<'a> {
    type Target = Description<'a>;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::F32(FloatFile::Model(file)) => file,
            Self::F64(FloatFile::Model(file)) => file,
            Self::F32(FloatFile::Grid(file)) => file,
            Self::F64(FloatFile::Grid(file)) => file,
            Self::Fixed(file) => file,
        }
    }
}
