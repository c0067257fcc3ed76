//! The caller's points, copied into f64, and the kernel's matrices on them.

use alloc::vec::Vec;
use core::slice::ChunksExact;

use super::{Error, run_jobs};
use crate::gp::{PointList, zeros};
use crate::kernel::{Coordinate, Origin, Point};
use crate::{Gp, MAX_INPUTS};

/// Finite points, all with the same number of inputs.
pub struct Rows {
    pub numbers: Vec<f64>,
    pub inputs: usize,
}

impl Rows {
    /// Copies points that have as many inputs as the first.
    pub fn new(points: impl PointList) -> Result<Self, crate::Error> {
        Self::with_inputs(points.inputs()?, points)
    }

    pub fn with_inputs(inputs: usize, points: impl PointList) -> Result<Self, crate::Error> {
        if !(1..=MAX_INPUTS).contains(&inputs) {
            return Err(crate::Error::InputCount(inputs));
        }
        points.check(inputs)?;
        let mut numbers = zeros(points.len().saturating_mul(inputs))?;
        for (row, point) in numbers.chunks_exact_mut(inputs).zip(points) {
            for (input, number) in row.iter_mut().enumerate() {
                *number = point.input(input).offset_from(Origin::<f64>::default());
            }
        }
        Ok(Self { numbers, inputs })
    }

    pub fn iter(&self) -> ChunksExact<'_, f64> {
        self.numbers.chunks_exact(self.inputs)
    }

    pub fn len(&self) -> usize {
        self.numbers.len() / self.inputs
    }

    /// The kernel between all pairs, without its noise.
    pub fn gram(&self, gp: Gp<'_>) -> Result<Vec<f64>, crate::Error> {
        if gp.kernel.noise::<f64>().is_some() {
            return self.cross_gram(gp, self.iter());
        }
        let mut matrix = zeros(self.len().pow(2))?;
        gp.gram(self.iter(), &mut matrix)?;
        Ok(matrix)
    }

    /// For each of `others` in turn, the kernel between it and each of these.
    pub fn cross_gram(
        &self,
        gp: Gp<'_>,
        others: ChunksExact<'_, f64>,
    ) -> Result<Vec<f64>, crate::Error> {
        let mut matrix = zeros(others.len() * self.len())?;
        gp.cross_gram(others, self.iter(), &mut matrix)?;
        Ok(matrix)
    }

    /// Joins what `job` gives for each batch of points, at `cost` multiplications a point.
    /// Batches bound the memory, and their fixed size keeps threads from changing any bit.
    pub fn in_batches<R: Send>(
        &self,
        cost: usize,
        job: impl Fn(ChunksExact<'_, f64>) -> Result<Vec<R>, crate::Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        const BATCH: usize = 256;
        let batches: Vec<&[f64]> = self.numbers.chunks(BATCH * self.inputs).collect();
        let results = run_jobs(batches.len(), cost.saturating_mul(self.len()), |batch| {
            job(batches[batch].chunks_exact(self.inputs))
                .map_err(|error| error.at(|index| batch * BATCH + index))
        });
        let mut all = Vec::new();
        for batch in results {
            all.extend(batch?);
        }
        Ok(all)
    }
}
