//! Kernel matrices, for those who want to look at them.

use alloc::vec::Vec;

use super::accuracy::check_blur;
use super::batch::Embedded;
use super::data::PointList;
use super::memory::zeros;
use super::{Error, Gp, Signal};
use crate::kernel::{Inputs, Panel, Points, Program, Shape, TILE, padded};
use crate::linalg::{Strips, panel_len};
use crate::num::{Real, Simd, for_each_chunk, threads_for, with_scratch};
use crate::syntax::Compiled;

/// About a third of a second-level cache.
const CACHED_BYTES: usize = 384 << 10;

impl<const K: u32> Gp<'_, K> {
    /// Writes the covariance of observations at n points into `out`, an n × n matrix: the
    /// kernel, with the noise on the diagonal. It is exactly symmetric.
    ///
    /// ```
    /// use picogp::{Gp, Kernel};
    ///
    /// let mut matrix = [0.0; 4];
    /// Gp::new(&Kernel::parse("linear() + white(v=0.5)")?).gram(&[2, 3], &mut matrix)?;
    /// assert_eq!(matrix, [4.5, 6.0, 6.0, 9.5]);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn gram<T: Real>(self, points: impl Inputs, out: &mut [T]) -> Result<(), Error> {
        let points = points.into_iter();
        let count = points.len();
        Error::check_length("entries", count.saturating_pow(2), out.len())?;
        let noises = self.noises(count)?;
        let (code, shape) = self.compile_for(&points)?;
        let program = Program { code: &code, shape: &shape };
        let embedded = embed_in_range(program, points)?;

        fill_rows(self.simd, program, embedded.points(), embedded.points(), true, out);
        mirror(self.simd, out, count);
        out.iter_mut().step_by(count + 1).enumerate().for_each(|(i, own)| *own += noises.at(i));
        Ok(())
    }

    /// Writes the kernel between each of `rows` and each of `columns` into `out`, row by row.
    /// These are different observations, so there is no noise even where their inputs are equal.
    pub fn cross_gram<T: Real>(
        self,
        rows: impl Inputs,
        columns: impl Inputs,
        out: &mut [T],
    ) -> Result<(), Error> {
        let (rows, columns) = (rows.into_iter(), columns.into_iter());
        Error::check_length("entries", rows.len().saturating_mul(columns.len()), out.len())?;
        columns.inputs()?;
        let (code, shape) = self.compile_for(&rows)?;
        let program = Program { code: &code, shape: &shape };
        let (rows, columns) = (embed_in_range(program, rows)?, embed_in_range(program, columns)?);
        fill_rows(self.simd, program, rows.points(), columns.points(), false, out);
        Ok(())
    }

    /// The kernel's program for these points, which it checks.
    pub(crate) fn compile_for<T: Real>(
        self,
        points: &impl PointList,
    ) -> Result<(Vec<T>, Shape), Error> {
        let inputs = points.inputs()?;
        let Compiled { len, mut shape, .. } = self.check::<T>(inputs)?;
        points.check(inputs)?;
        let mut code = zeros(len)?;
        self.compile_on(points, &mut code, &mut shape)?;
        Ok((code, shape))
    }
}

/// Embeds points that the precision can tell apart, and whose variances it can hold.
/// No covariance is larger than those.
fn embed_in_range<T: Real>(
    program: Program<'_, T>,
    points: impl PointList,
) -> Result<Embedded<T>, Error> {
    let embedded = Embedded::new(program, points.clone())?;
    check_blur(program.blur(points, embedded.points()))?;
    Signal::new(program, embedded.points())?;
    Ok(embedded)
}

/// Fills the matrix, or with `upper_only` its upper triangle and the squares on its diagonal.
fn fill_rows<T: Real>(
    simd: Simd,
    program: Program<'_, T>,
    rows: Points<'_, T>,
    columns: Points<'_, T>,
    upper_only: bool,
    out: &mut [T],
) {
    let (width, stride) = (simd.width::<T>(), columns.len);
    let threads = threads_for(program.cost(rows.len, stride));
    const PANELS_IN_TASK: usize = 16;
    // So many columns stay in the cache while a task's panels pass over them.
    let run =
        padded((CACHED_BYTES / size_of::<T>() / program.shape.features.max(1)).clamp(1, stride));
    for_each_chunk(threads, out, PANELS_IN_TASK * width * stride, |task, out| {
        with_scratch(panel_len(run, width), |panel| {
            for start in (0..stride).step_by(run) {
                for (p, out) in out.chunks_mut(width * stride).enumerate() {
                    let first_lane = (task * PANELS_IN_TASK + p) * width;
                    let end = stride.min(start + run);
                    let start = start.max(if upper_only { first_lane / TILE * TILE } else { 0 });
                    if start >= end {
                        continue;
                    }
                    let panel = &mut panel[..(end - start) * width];
                    program.evaluate(
                        simd,
                        Panel { rows: columns.within(start..end), lanes: rows, first_lane },
                        panel,
                    );
                    Strips { rows: panel, stride: width, offset: 0 }
                        .transpose(simd, out, |lane| lane * stride + start);
                }
            }
        });
    });
}

/// Copies the upper triangle under the lower, in blocks that read and write whole runs of memory.
fn mirror<T: Real>(simd: Simd, matrix: &mut [T], order: usize) {
    const BLOCK: usize = 128;
    let width = simd.width::<T>();
    for first_top in (0..order).step_by(BLOCK) {
        for start in (0..=first_top).step_by(BLOCK) {
            for top in (first_top..order.min(first_top + BLOCK)).step_by(width) {
                let (above, band) = matrix.split_at_mut(top * order);
                let rows = &above[start * order..top.min(start + BLOCK) * order];
                Strips { rows, stride: order, offset: top }
                    .transpose(simd, band, |lane| lane * order + start);
            }
        }
    }
}
