//! How training divides its memory.

use super::Training;
use super::directions::Room;
use crate::gp::{Centred, Error, Gp, Groups, LeastSquares, Mean, prior_len};
use crate::kernel::padded;
use crate::linalg::{packed_len, panel_len};
use crate::num::{ALIGNMENT_SLACK, Real, WIDEST, take, total};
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
            priors: prior_len(inputs, has_trend, false).saturating_mul(outputs),
            trend,
            points,
        })
    }

    pub fn memory_len(self) -> usize {
        let mut parts = ALIGNMENT_SLACK;
        self.parts(self.points, |len| parts = parts.saturating_add(len));
        total(&[self.priors, Groups::memory_len(self.rows), parts.max(self.trend)])
    }

    pub fn workers(self, points: usize) -> Workers {
        Workers {
            count: if cfg!(feature = "rayon") && points >= 256 { 8 } else { 1 },
            panel: panel_len(points, WIDEST),
            tape: self.compiled.shape.tape_len(RUN_ROWS * WIDEST),
            sums: self.room.sums * WIDEST,
        }
    }

    /// Divides up the memory for an evaluation on so many points.
    pub fn divide<T>(self, points: usize, mut memory: &mut [T]) -> Parts<&mut [T]> {
        self.parts(points, |len| take(&mut memory, len))
    }

    fn parts<P>(self, points: usize, mut part: impl FnMut(usize) -> P) -> Parts<P> {
        let (shape, workers) = (self.compiled.shape, self.workers(points));
        let vectors = padded(points).saturating_mul(self.outputs);
        Parts {
            workers: part(workers.each().saturating_mul(workers.count)),
            tiles: part(padded(points).saturating_mul(shape.features)),
            alphas: part(vectors),
            partners: part(vectors),
            slopes: part(self.room.records),
            packed: part(packed_len(points)),
            centred: part(Centred::<f32>::memory_len(points, self.outputs)),
            diagonals: part(points.saturating_mul(2)),
            code: part(self.compiled.len),
            energies: part(self.outputs),
            spare: part(total(&[shape.dual_len(), 2 * shape.inputs, self.room.sums])),
        }
    }
}

/// What an evaluation works in, with what SIMD loads first.
pub struct Parts<P> {
    /// Also the scratch of the factorisation.
    pub workers: P,
    pub tiles: P,
    pub alphas: P,
    pub partners: P,
    pub slopes: P,
    pub packed: P,
    pub centred: P,
    pub diagonals: P,
    pub code: P,
    pub energies: P,
    /// For one point's features, then one step's dual numbers, then the directions' totals.
    pub spare: P,
}

/// The gradient's panels are shared among workers whose number does not depend on the threads, so
/// that its bits do not either. These are the sizes of each one's memory.
#[derive(Clone, Copy)]
pub struct Workers {
    pub count: usize,
    panel: usize,
    tape: usize,
    sums: usize,
}

impl Workers {
    pub fn each(self) -> usize {
        total(&[self.panel, self.tape, self.sums, WIDEST])
    }

    /// One worker's panel, tape, strips of sums, and strip for the derivative by the noise.
    pub fn divide<T>(self, mut memory: &mut [T]) -> [&mut [T]; 4] {
        [self.panel, self.tape, self.sums, WIDEST].map(|len| take(&mut memory, len))
    }
}
