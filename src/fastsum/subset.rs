//! A subset of the data: the baseline that any approximation has to beat.

use alloc::vec;
use alloc::vec::Vec;

use super::pivots::{Pivots, Random};
use crate::gp::{Axes, Error, Gp, Noises, PointList, zeros};
use crate::kernel::{ALL_KERNELS, Inputs, Program, padded};
use crate::syntax::compile;

/// How [`Gp::subset`] chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pick {
    /// At random, with this seed.
    Random(u64),
    /// Each time the point with the largest variance, given those before it.
    Greedy,
}

impl Gp<'_> {
    /// The indices of `count` points to fit in place of all, in the order chosen. There are fewer if
    /// the points run out, or if a greedy pick finds that the rest add nothing.
    ///
    /// ```
    /// use picogp::fastsum::Pick;
    /// use picogp::{Gp, Kernel};
    ///
    /// let kernel = Kernel::parse("rbf(l=4) + white(v=0.01)")?;
    /// assert_eq!(Gp::new(&kernel).subset(0..11, 3, Pick::Greedy)?, [0, 10, 5]);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn subset(
        self,
        points: impl Inputs,
        count: usize,
        pick: Pick,
    ) -> Result<Vec<usize>, Error> {
        let points = points.into_iter();
        let (inputs, len) = (points.inputs()?, points.len());
        let (compiled, noises) = (self.check::<f64>(inputs)?, Noises::<f64>::new(self, len)?);
        points.check(inputs)?;
        if let Pick::Random(seed) = pick {
            return Ok(Random::new(seed).indices(count, len));
        }
        let (mut code, features) = (zeros(compiled.len)?, compiled.shape.features);
        let axes = Axes { points: &points, standardize: self.standardize };
        compile::<f64, ALL_KERNELS>(self.kernel, inputs, &axes, &mut code)?;
        let program = Program::<f64> { code: &code, shape: &compiled.shape };
        points.check_counts(program)?;
        let mut tiles = zeros(padded(len).saturating_mul(features))?;
        let embedded = program.embed_all(points, &mut tiles, &mut vec![0.0; features]);
        crate::gp::Signal::new(program, embedded)?;

        let mut pivots = Pivots::new(self.simd, program, embedded, count.min(len))?;
        let mut next = pivots.greediest();
        while pivots.add(next, noises.at(next)) {
            next = pivots.greediest();
        }
        Ok(pivots.chosen)
    }
}
