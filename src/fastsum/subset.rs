//! A subset of the data: the baseline that any approximation has to beat.

use alloc::vec::Vec;

use super::pivots::Pivots;
use crate::gp::{Embedded, Error, Gp, Signal};
use crate::kernel::{Inputs, Program};
use crate::num::Random;

/// How [`Gp::subset`] chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pick {
    /// At random, with this seed.
    Random(u64),
    /// Each time the point with the largest variance, given those before it.
    Greedy,
}

impl<const K: u32> Gp<'_, K> {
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
        let ((code, shape), len) = (self.compile_for::<f64>(&points)?, points.len());
        let noises = self.noises::<f64>(len)?;
        if let Pick::Random(seed) = pick {
            return Ok(Random::new(seed).indices(count, len));
        }
        let program = Program { code: &code, shape: &shape };
        let embedded = Embedded::new(program, points)?;
        Signal::new(program, embedded.points())?;

        let mut pivots = Pivots::new(self.simd, program, embedded.points(), count.min(len))?;
        let mut next = pivots.greediest();
        while pivots.add(next, noises.at(next)) {
            next = pivots.greediest();
        }
        Ok(pivots.chosen)
    }
}
