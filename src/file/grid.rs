//! Files that hold a grid, with texts and test vectors.

use core::ops::Deref;

use super::sections::{Sections, require};
use super::*;
use crate::gp::borrow_scratch;
use crate::grid::Grid;
use crate::{Coordinate, Error, Real};

/// A validated file in which export has put a [`Grid`] in place of the model, borrowing its bytes.
#[derive(Clone, Debug)]
pub struct GridFile<'a, T> {
    grid: Grid<T, &'a [T]>,
    description: Description<'a>,
    vectors: &'a [T],
}

impl<'a, T: Real> GridFile<'a, T> {
    /// Checks all of the file at the start of `bytes`, which must be [`Aligned`].
    pub fn open(bytes: &'a [u8]) -> Result<Self, FileError> {
        Self::read(&Sections::find(container::verify::<T>(bytes)?)?)
    }

    pub(super) fn read(sections: &Sections<'a>) -> Result<Self, FileError> {
        let grid = Grid::new(sections.items(GRID)?).or(Err(FileError::Section(GRID)))?;
        require(SHARPNESS, !sections.has(SHARPNESS))?;
        let description = Description::read(sections, grid.inputs(), grid.targets())?;
        let vectors = sections.optional(VECTORS)?;
        require(VECTORS, self_test::are_vectors(vectors, grid.inputs(), grid.targets()))?;
        Ok(Self { grid, description, vectors })
    }

    /// The grid, whose numbers stay in the file.
    pub fn grid(&self) -> Grid<T, &'a [T]> {
        self.grid.clone()
    }

    /// How many test vectors the file has.
    pub fn test_vectors(&self) -> usize {
        self.vectors.len() / self_test::vector_len(self.inputs(), self.targets())
    }
}

impl<T: Real + Coordinate> GridFile<'_, T> {
    /// As [`ModelFile::self_test`].
    pub fn self_test(&self) -> Result<(), Error> {
        borrow_scratch(self.targets(), |means| {
            self_test::run(self.vectors, (self.inputs(), self.targets()), |point, expected| {
                let is_near = |(&found, &[mean, _, tolerance]): (&T, &[T; 3])| {
                    (found - mean).abs() <= tolerance
                };
                self.grid.means(point, means).is_ok() && means.iter().zip(expected).all(is_near)
            })
        })
    }
}

impl<'a, T> Deref for GridFile<'a, T> {
    type Target = Description<'a>;

    fn deref(&self) -> &Self::Target {
        &self.description
    }
}

impl<'a, T: Real> Grid<T, &'a [T]> {
    /// Checks the grid file at the start of `bytes`, which must be [`Aligned`], and uses it in place.
    pub fn open(bytes: &'a [u8]) -> Result<Self, FileError> {
        GridFile::open(bytes).map(|file| file.grid)
    }
}

#[cfg(feature = "alloc")]
impl<T: Real, M: AsRef<[T]>> Grid<T, M> {
    /// A file of just the grid.
    pub fn to_vec(&self) -> alloc::vec::Vec<u8> {
        container::to_vec(Some(T::PRECISION), |file| file.section(GRID, self.numbers()))
    }
}

#[cfg(feature = "desktop")]
impl<S: AsRef<str>> Contents<'_, f64, S> {
    /// A file with this one's texts, and a grid in place of its model.
    pub(crate) fn to_grid<T: Real>(
        &self,
        grid: &Grid<T, impl AsRef<[T]>>,
        vectors: &[T],
    ) -> alloc::vec::Vec<u8> {
        container::to_vec(Some(T::PRECISION), |file| {
            file.section(GRID, grid.numbers());
            file.section(VECTORS, vectors);
            self.write_texts(file);
        })
    }
}
