//! How much memory a model takes, and where its parts lie. Sizes saturate rather than wrap.

use core::ops::Range;

use super::{Error, Gp, Solver};
use crate::kernel::{MAX_INPUTS, Origin, Shape, padded};
use crate::linalg::{Cg, packed_len, panel_len};
use crate::num::{ALIGNMENT_SLACK, PORTABLE_WIDTH, Real, WIDEST, threads_for};
use crate::syntax::{Compiled, compile};

/// How many numbers [`Gp::fit_in`] needs for up to `points` points, with either solver.
///
/// `features` is the number of inputs for a kernel of one classic term. In general it is the sum
/// over the terms of the inputs that each sees: twice that for `periodic`, 2 for `cosine`, and
/// 1 + 2·depth more for `relu_nngp`. [`Gp::footprint`] and `picogp check` give exact figures.
///
/// ```
/// let memory = [0.0f32; picogp::capacity(64, 4)];
/// assert!(size_of_val(&memory) < 16 * 1024);
/// ```
pub const fn capacity(points: usize, features: usize) -> usize {
    let program = features.saturating_mul(16).saturating_add(64);
    let cholesky = Sizes { points, features, program, cg: false }.memory(WIDEST, 1);
    let cg = Sizes { points, features, program, cg: true }.memory(WIDEST, 1);
    if cholesky > cg { cholesky } else { cg }
}

/// The memory that a fit takes, counted in numbers of the model's precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Footprint {
    /// The numbers kept for each point; see [`capacity`].
    pub features: usize,
    /// What the fitted model keeps.
    pub model: usize,
    /// What [`Gp::fit_in`] needs without the `std` feature: the model, and room to work.
    pub firmware: usize,
    /// What [`Gp::fit_in`] needs to run at full speed in this build.
    pub memory: usize,
}

impl Gp<'_> {
    /// The memory that a fit to this many points, with this many inputs each, takes.
    /// It also checks that the kernel suits that many inputs.
    pub fn footprint(self, points: usize, inputs: usize) -> Result<Footprint, Error> {
        let sizes = self.sizes(points, self.measure::<f64>(inputs)?);
        let large = points >= 256;
        let panels =
            if large { 2 * threads_for(points.saturating_pow(2).saturating_mul(32)) } else { 1 };
        Ok(Footprint {
            features: sizes.features,
            model: sizes.model(),
            firmware: sizes.model().saturating_add(sizes.scratch(PORTABLE_WIDTH, 1)),
            memory: sizes.memory(WIDEST, if cfg!(feature = "std") { panels } else { 1 }),
        })
    }

    /// Compiles the kernel only to learn its size.
    pub(super) fn measure<T: Real>(self, inputs: usize) -> Result<Compiled, Error> {
        if !(1..=MAX_INPUTS).contains(&inputs) {
            return Err(Error::InputCount(inputs));
        }
        Ok(compile::<T>(self.kernel, inputs, &|_| Origin::default(), &mut [])?)
    }

    pub(super) fn sizes(self, points: usize, program: Compiled) -> Sizes {
        let cg = matches!(self.solver, Solver::Cg(_));
        Sizes { points, features: program.shape.features, program: program.len, cg }
    }
}

/// The numbers that a solver keeps: each point's noise for CG, or else the factor.
pub const fn solver_len(points: usize, cg: bool) -> usize {
    if cg { points } else { packed_len(points) }
}

/// The numbers that a variance needs beside the query's features.
pub(super) const fn variance_scratch_len(points: usize, cg: bool) -> usize {
    padded(points).saturating_mul(if cg { 2 + Cg::SCRATCH_VECTORS } else { 1 })
}

#[derive(Clone, Copy)]
pub(super) struct Sizes {
    points: usize,
    features: usize,
    program: usize,
    cg: bool,
}

impl Sizes {
    const fn model(self) -> usize {
        padded(self.points)
            .saturating_mul(self.features.saturating_add(1))
            .saturating_add(solver_len(self.points, self.cg))
            .saturating_add(self.program)
    }

    /// The centred targets, one point's features, and room for the solver or for a probe.
    const fn scratch(self, width: usize, panels: usize) -> usize {
        let solver = if self.cg { 0 } else { panel_len(self.points, width).saturating_mul(panels) };
        let probe = variance_scratch_len(self.points, self.cg);
        let work = if solver > probe { solver } else { probe };
        work.saturating_add(self.points).saturating_add(self.features)
    }

    /// The least that will do with this many panels of this width.
    pub const fn memory(self, width: usize, panels: usize) -> usize {
        self.model().saturating_add(self.scratch(width, panels)).saturating_add(2 * ALIGNMENT_SLACK)
    }

    /// The parts in order from `start`, given that there is room for them.
    pub fn layout(self, start: usize, shape: Shape) -> Layout {
        let mut end = start;
        let mut next = |len: usize| {
            end += len;
            end - len..end
        };
        Layout {
            points: self.points,
            shape,
            features: next(padded(self.points) * self.features),
            weights: next(padded(self.points)),
            solver: next(solver_len(self.points, self.cg)),
            program: next(self.program),
        }
    }
}

/// Where a model's parts lie in its memory.
#[derive(Clone, Debug)]
pub struct Layout {
    pub points: usize,
    pub shape: Shape,
    pub features: Range<usize>,
    /// α = (K + noise)⁻¹(y − mean), padded with zeros to whole tiles.
    pub weights: Range<usize>,
    pub solver: Range<usize>,
    pub program: Range<usize>,
}
