//! Test vectors: points with the answers that the desktop expects of the device.

use super::ModelFile;
use crate::gp::{Error, Model, Prediction, borrow_scratch};
use crate::kernel::Coordinate;
use crate::num::Real;

/// The numbers in one vector: the inputs, and for each target a mean, an sd and a tolerance.
pub fn vector_len(inputs: usize, targets: usize) -> usize {
    inputs + 3 * targets
}

/// Whether these are whole vectors.
pub fn are_vectors<T: Real>(numbers: &[T], inputs: usize, targets: usize) -> bool {
    numbers.len().is_multiple_of(vector_len(inputs, targets))
        && numbers.iter().all(|number| number.is_finite())
}

/// Asks whether each vector's point `passes`, given what is expected of each target.
pub fn run<T>(
    mut vectors: &[T],
    (inputs, targets): (usize, usize),
    mut passes: impl FnMut(&[T], &[[T; 3]]) -> bool,
) -> Result<(), Error> {
    let mut vector = 0;
    while let Some(point) = vectors.split_off(..inputs) {
        let expected = vectors.split_off(..3 * targets).unwrap_or_default();
        if !passes(point, expected.as_chunks().0) {
            return Err(Error::SelfTest { vector });
        }
        vector += 1;
    }
    if vector == 0 { Err(Error::NoTestVectors) } else { Ok(()) }
}

impl<T: Real> ModelFile<'_, T> {
    /// How many test vectors the file has.
    pub fn test_vectors(&self) -> usize {
        self.vectors.len() / vector_len(self.inputs(), self.targets())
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

    /// [`self_test`](Self::self_test), with [`scratch_len`](crate::Model::scratch_len) numbers of your own
    /// in place of the stack.
    pub fn self_test_in(&self, scratch: &mut [T]) -> Result<(), Error> {
        check_vectors(&self.model, self.vectors, scratch)
    }
}

pub fn check_vectors<T: Real + Coordinate, const K: u32>(
    model: &Model<T, &[T], K>,
    vectors: &[T],
    scratch: &mut [T],
) -> Result<(), Error> {
    Error::check_room(model.scratch_len(), scratch.len())?;
    let model = model.latent();
    run(vectors, (model.inputs(), model.targets()), |point, expected| {
        expected.iter().enumerate().all(|(target, &[mean, sd, tolerance])| {
            let is_near = |found: T, expected: T| (found - expected).abs() <= tolerance;
            let Ok(model) = model.target(target) else { return false };
            if !model.has_variance() {
                return model.mean(point).is_ok_and(|found| is_near(found, mean));
            }
            let mut found = [Prediction::default()];
            model.predict_in(scratch, point, &mut found).is_ok()
                && is_near(found[0].mean, mean)
                && is_near(found[0].sd(), sd)
        })
    })
}
