//! Test vectors: points with the answers that the desktop expects of the device.

use super::ModelFile;
use crate::gp::{Error, Model, Prediction, borrow_scratch};
use crate::kernel::Coordinate;
use crate::num::Real;

/// The numbers in one vector: the inputs, and for each target a mean, an sd and a tolerance.
pub fn vector_len<T: Real, M>(model: &Model<T, M>) -> usize {
    model.inputs() + 3 * model.targets()
}

/// Whether these are whole vectors for the model.
pub fn are_vectors<T: Real, M>(numbers: &[T], model: &Model<T, M>) -> bool {
    numbers.len().is_multiple_of(vector_len(model))
        && numbers.iter().all(|number| number.is_finite())
}

impl<T: Real> ModelFile<'_, T> {
    /// How many test vectors the file has.
    pub fn test_vectors(&self) -> usize {
        self.vectors.len() / vector_len(&self.model)
    }
}

impl<T: Real + Coordinate> ModelFile<'_, T> {
    /// Predicts at each test vector, and checks the answers against those that the desktop stored.
    /// The checksum shows that the bytes are right; this shows that the code and the chip are.
    ///
    /// ```
    /// use picogp::file::{Aligned, Contents, ModelFile};
    /// use picogp::{Gp, Kernel};
    ///
    /// let model = Gp::new(&Kernel::parse("rbf() + white(v=1)")?).fit::<f32>([0], [3])?;
    /// let mut flash = Aligned([0; 512]);
    /// Contents::new(&model).test_vectors(&[0.0, 3.0, 0.7071, 1e-3]).write(&mut flash.0)?;
    ///
    /// ModelFile::<f32>::open(&flash.0)?.self_test()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn self_test(&self) -> Result<(), Error> {
        borrow_scratch(self.model.scratch_len(), |scratch| self.self_test_in(scratch))
    }

    /// [`self_test`](Self::self_test), with [`scratch_len`](Model::scratch_len) numbers of your own
    /// in place of the stack.
    pub fn self_test_in(&self, scratch: &mut [T]) -> Result<(), Error> {
        if self.vectors.is_empty() {
            return Err(Error::NoTestVectors);
        }
        Error::check_room(self.model.scratch_len(), scratch.len())?;
        for (vector, numbers) in self.vectors.chunks_exact(vector_len(&self.model)).enumerate() {
            let (point, expected) = numbers.split_at(self.model.inputs());
            for (target, &[mean, sd, tolerance]) in expected.as_chunks().0.iter().enumerate() {
                let is_near = |found: T, expected: T| (found - expected).abs() <= tolerance;
                let model = self.model.target(target)?;
                let passes = if model.has_variance() {
                    let mut found = [Prediction::default()];
                    model.predict_in(scratch, point, &mut found).is_ok()
                        && is_near(found[0].mean, mean)
                        && is_near(found[0].sd(), sd)
                } else {
                    model.mean(point).is_ok_and(|found| is_near(found, mean))
                };
                if !passes {
                    return Err(Error::SelfTest { vector });
                }
            }
        }
        Ok(())
    }
}
