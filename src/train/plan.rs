//! How training divides its memory.

use super::Training;
use super::directions::Room;
use crate::gp::{Centred, Error, Gp, Groups, LeastSquares, Mean, panels_for, prior_len};
use crate::kernel::padded;
use crate::linalg::{packed_len, panel_len};
use crate::num::{ALIGNMENT_SLACK, Real, WIDEST, total};
use crate::syntax::{Compiled, Expr};

/// The rows of a panel whose slopes are summed at once, which bounds the tape.
pub const RUN_ROWS: usize = 32;

/// How the memory is divided, for at most so many points.
#[derive(Clone, Copy)]
pub struct Plan {
    compiled: Compiled,
    pub room: Room,
    pub rows: usize,
    outputs: usize,
    pub priors: usize,
    trend: usize,
    pub points: usize,
}

impl Plan {
    pub fn new<T: Real>(
        training: &Training<'_>,
        kernel: Expr<'_>,
        (rows, inputs, outputs): (usize, usize, usize),
    ) -> Result<Self, Error> {
        let compiled = Gp { kernel, ..training.gp }.check::<T>(inputs)?;
        let (points, has_trend) = (rows.min(training.max_points), training.gp.mean == Mean::Linear);
        let room = Room::new(kernel, compiled.shape.steps, inputs, points);
        let trend = if has_trend { LeastSquares::scratch_len(inputs) } else { 0 };
        Ok(Self {
            compiled,
            room,
            rows,
            outputs,
            priors: prior_len(inputs, has_trend).saturating_mul(outputs),
            trend,
            points,
        })
    }

    pub fn memory_len(self) -> usize {
        let parts = total(&self.parts(self.points)).saturating_add(ALIGNMENT_SLACK);
        total(&[self.priors, Groups::memory_len(self.rows), parts.max(self.trend)])
    }

    /// The gradient's panels are shared out among this many workers, whatever the threads, so that
    /// its bits do not depend on them.
    pub fn workers(points: usize) -> usize {
        if cfg!(feature = "rayon") && points >= 256 { 8 } else { 1 }
    }

    /// A worker's panel, tape, strips of sums, and derivative by the noise.
    pub fn worker_parts(self, points: usize) -> [usize; 4] {
        [
            panel_len(points, WIDEST),
            self.compiled.shape.tape_len(RUN_ROWS * WIDEST),
            self.room.sums * WIDEST,
            WIDEST,
        ]
    }

    /// The parts that an evaluation names, the SIMD ones first.
    pub fn parts(self, points: usize) -> [usize; 11] {
        let shape = self.compiled.shape;
        let workers = total(&self.worker_parts(points)).saturating_mul(Self::workers(points));
        let vectors = padded(points).saturating_mul(self.outputs);
        [
            workers.max(panel_len(points, WIDEST).saturating_mul(panels_for(points))),
            padded(points).saturating_mul(shape.features),
            vectors,
            vectors,
            self.room.records,
            packed_len(points),
            Centred::<f32>::memory_len(points, self.outputs),
            points.saturating_mul(2),
            self.compiled.len,
            self.outputs,
            total(&[shape.dual_len(), 2 * shape.inputs, self.room.sums]),
        ]
    }
}
