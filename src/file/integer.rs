//! Files that hold a mean in fixed point.

use core::ops::Deref;

use super::sections::{Sections, require};
use super::*;
use crate::Error;
use crate::fixed::IntegerModel;

/// A validated file from `export --precision fixed`, borrowing its bytes. [`fixed`](crate::fixed)
/// has an example.
#[derive(Clone, Copy, Debug)]
pub struct IntegerFile<'a> {
    model: IntegerModel<'a>,
    description: Description<'a>,
    sharpness: Option<f32>,
    vectors: &'a [i32],
}

impl<'a> IntegerFile<'a> {
    /// Checks all of the file at the start of `bytes`, which must be [`Aligned`].
    pub fn open(bytes: &'a [u8]) -> Result<Self, FileError> {
        let sections = Sections::find(container::verify_as(bytes, None)?)?;
        let (sizes @ [_, inputs, targets], flags) = sections.sizes()?;
        require(SIZES, flags == 0)?;
        let model = IntegerModel::validate(sections.items(INTEGERS)?, sizes);
        let model = model.ok_or(FileError::Section(INTEGERS))?;

        let mut sharpness = None;
        if sections.has(SHARPNESS) {
            // Positive floats are in the order of their bits.
            let [bits] = sections.array::<u32, 1>(SHARPNESS)?;
            require(SHARPNESS, (1..f32::INFINITY.to_bits()).contains(&bits) && targets > 1)?;
            sharpness = Some(f32::from_bits(bits));
        }
        let vectors = sections.optional(VECTORS)?;
        require(VECTORS, vectors.len().is_multiple_of(inputs + targets))?;
        let description = Description::read(&sections, inputs, targets)?;
        Ok(Self { model, description, sharpness, vectors })
    }

    /// The model, whose arrays stay in the file.
    pub fn model(&self) -> IntegerModel<'a> {
        self.model
    }

    /// What a classifier's scores are multiplied by before a softmax gives their probabilities.
    pub fn sharpness(&self) -> Option<f32> {
        self.sharpness
    }

    /// How many test vectors the file has.
    pub fn test_vectors(&self) -> usize {
        self.vectors.len() / (self.inputs() + self.targets())
    }

    /// Checks that the means at the test vectors are exactly those that the desktop found.
    pub fn self_test(&self) -> Result<(), Error> {
        let (mut words, mut vector) = (self.vectors, 0);
        while let Some(point) = words.split_off(..self.inputs()) {
            for target in 0..self.targets() {
                if Some(&self.model.mean_of(target, point)?) != words.split_off_first() {
                    return Err(Error::SelfTest { vector });
                }
            }
            vector += 1;
        }
        if vector == 0 { Err(Error::NoTestVectors) } else { Ok(()) }
    }
}

impl<'a> Deref for IntegerFile<'a> {
    type Target = Description<'a>;

    fn deref(&self) -> &Self::Target {
        &self.description
    }
}

#[cfg(feature = "desktop")]
impl<S: AsRef<str>> Contents<'_, f64, S> {
    /// A file with this one's texts, and a model of so many points in `words`.
    pub(crate) fn to_integers(
        &self,
        points: usize,
        words: &[i32],
        vectors: &[i32],
    ) -> alloc::vec::Vec<u8> {
        container::to_vec(None, |file| {
            let sizes = [points, self.model.inputs(), self.model.targets(), 0];
            file.section(SIZES, &sizes.map(|size| size as u64));
            file.section(INTEGERS, words);
            if let Some(sharpness) = self.sharpness {
                file.section(SHARPNESS, &[sharpness as f32]);
            }
            file.section(VECTORS, vectors);
            self.write_texts(file);
        })
    }
}
