//! The calls that fit. Each runs the three [stages](super::stages), and then judges the accuracy.

use super::data::Data;
use super::{Error, FixedModel, Gp, Model};
use crate::kernel::Inputs;
use crate::num::Real;

impl<const K: u32> Gp<'_, K> {
    /// Fits in `memory`, with no heap: an array, which the model then owns, or a `&mut [T]`,
    /// which it borrows. [`capacity`](crate::capacity) or [`footprint`](Self::footprint) gives
    /// the length. Its contents beforehand do not matter.
    ///
    /// `targets` has a number for each point, or an array of them for several targets.
    ///
    /// An `f32` model is refused unless an error estimate shows that it keeps the
    /// [accuracy promise](Model#accuracy).
    ///
    /// ```
    /// use picogp::{Gp, Kernel, capacity};
    ///
    /// let kernel = Kernel::parse("matern52(l=[1, 2]) + white(v=0.01)")?;
    /// let mut memory = [0.0f32; capacity(3, 2)];
    /// let points = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
    /// let model = Gp::new(&kernel).fit_in(&mut memory[..], points, [1.0, 2.0, 3.0])?;
    /// assert!((model.mean([1.0, 0.0])? - 2.0).abs() < 0.05);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn fit_in<T: Real, M: AsMut<[T]> + AsRef<[T]>>(
        self,
        mut memory: M,
        points: impl Inputs,
        targets: impl Inputs,
    ) -> Result<Model<T, M, K>, Error> {
        let data = Data::new::<T>(points, targets)?;
        let (model, doubt) = self.prepare(memory.as_mut(), &data)?.solve()?.judge(&data)?;
        doubt.map_or(Ok(model.with_memory(memory)), |doubt| Err(doubt.error))
    }

    /// Fits into a [`FixedModel`], whose type says how much memory it has.
    pub fn fit_fixed<T: Real, const LEN: usize>(
        self,
        points: impl Inputs,
        targets: impl Inputs,
    ) -> Result<FixedModel<T, LEN, K>, Error> {
        self.fit_in([T::ZERO; LEN], points, targets)
    }

    /// Fits in a `Vec` of the right size.
    ///
    /// Where [`fit_in`](Self::fit_in) would refuse an `f32` model on an estimate, this also fits
    /// in `f64`, measures the difference, and refuses only if that is too large.
    #[cfg(feature = "alloc")]
    pub fn fit<T: Real>(
        self,
        points: impl Inputs,
        targets: impl Inputs,
    ) -> Result<Model<T, alloc::vec::Vec<T>, K>, Error> {
        let data = Data::new::<T>(points, targets)?;
        #[cfg(feature = "desktop")]
        if self.separates(data.outputs) {
            return self.fit_separately(&data);
        }
        self.fit_data(&data)
    }

    #[cfg(feature = "alloc")]
    pub(super) fn fit_data<T: Real>(
        self,
        data: &Data<impl super::PointList, impl super::PointList>,
    ) -> Result<Model<T, alloc::vec::Vec<T>, K>, Error> {
        let mut memory = self.allocate(data)?;
        let (model, doubt) = self.prepare(&mut memory, data)?.solve()?.judge(data)?;
        let model = model.with_memory(memory);
        if let Some(doubt) = doubt {
            doubt.settle(&model, &self.fit_data::<f64>(data)?, &data.points)?;
        }
        Ok(model)
    }
}
