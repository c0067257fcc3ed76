//! The section that holds a [`Grid`], in place of a model.

use super::container;
use super::{FileError, GRID};
use crate::grid::Grid;
use crate::num::Real;

impl<'a, T: Real> Grid<T, &'a [T]> {
    /// Checks the grid file at the start of `bytes`, which must be [`Aligned`](super::Aligned),
    /// and uses it in place.
    pub fn open(bytes: &'a [u8]) -> Result<Self, FileError> {
        let (file, mut found) = (container::verify::<T>(bytes)?, None);
        container::for_each_section(file, |tag, place| {
            let is_welcome = if tag == GRID {
                found.replace(place).is_none()
            } else {
                tag[0].is_ascii_lowercase()
            };
            is_welcome.ok_or(FileError::Section(GRID))
        })?;
        let numbers = found.and_then(|place| bytemuck::try_cast_slice(&file[place]).ok());
        numbers.and_then(|numbers| Self::new(numbers).ok()).ok_or(FileError::Section(GRID))
    }
}

#[cfg(feature = "alloc")]
impl<T: Real, M: AsRef<[T]>> Grid<T, M> {
    /// A file of just the grid.
    pub fn to_vec(&self) -> alloc::vec::Vec<u8> {
        self.to_vec_with(|_| ())
    }

    /// The same, with whatever optional sections `more` writes.
    pub(crate) fn to_vec_with(
        &self,
        more: impl Fn(&mut container::Writer<'_>),
    ) -> alloc::vec::Vec<u8> {
        let write = |buffer| {
            let mut writer = container::Writer::new(buffer);
            writer.section(GRID, self.numbers());
            more(&mut writer);
            writer
        };
        let mut bytes = alloc::vec![0; write(&mut []).len];
        write(&mut bytes).seal::<T>();
        bytes
    }
}
