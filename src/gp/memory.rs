//! How much memory a model takes, and where its parts lie. Sizes saturate rather than wrap.

use core::range::Range;

use super::prior::prior_len;
use super::repeats::{Centred, Groups};
use super::trend::LeastSquares;
use super::{Error, Gp, Mean, VarianceMethod};
use crate::kernel::{Shape, padded};
use crate::linalg::{Cg, panel_len, row_start};
use crate::num::{ALIGNMENT_SLACK, PORTABLE_WIDTH, WIDEST, take, threads_for, total};
use crate::syntax::Compiled;

/// How many numbers [`Gp::fit_in`] needs for up to `points` points and one target, with either
/// solver.
///
/// For a kernel of one classic term, `features` is the number of inputs. For any other kernel, or
/// for several targets, `picogp_macros::capacity!` works the length out from the kernel's text.
///
/// ```
/// let memory = [0.0f32; picogp::capacity(64, 4)];
/// assert!(size_of_val(&memory) < 16 * 1024);
/// ```
pub const fn capacity(points: usize, features: usize) -> usize {
    capacity_all(points, features, 1)
}

/// How many numbers [`Gp::fit_in`] needs for several targets, with `features` as in [`capacity`].
pub const fn capacity_all(points: usize, features: usize, targets: usize) -> usize {
    let sizes = Sizes {
        points,
        inputs: features,
        outputs: targets,
        features,
        program: program_bound(features),
        method: VarianceMethod::Factor,
        has_trend: true,
        has_profile: false,
    };
    let iterating = Sizes { method: VarianceMethod::Iteration(Cg::DEFAULT), ..sizes };
    larger(sizes.memory(WIDEST, 1), iterating.memory(WIDEST, 1))
}

/// The most numbers in a program with so many features.
pub const fn program_bound(features: usize) -> usize {
    features.saturating_mul(16).saturating_add(64)
}

/// The memory that a fit takes, counted in numbers of the model's precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Footprint {
    /// The numbers kept for each point; see [`capacity`].
    pub features: usize,
    /// The stack that a convolutional network takes for a pair of points, without the `std` feature.
    pub scratch: usize,
    /// What the fitted model keeps.
    pub model: usize,
    /// What [`Gp::fit_in`] needs without the `std` feature: the model, and room to work.
    pub firmware: usize,
    /// What [`Gp::fit_in`] needs to run at full speed in this build.
    pub memory: usize,
}

impl<const K: u32> Gp<'_, K> {
    /// The memory that a fit to this many points takes, with so many inputs and targets each.
    /// It also checks that the kernel suits that many inputs.
    pub fn footprint(
        self,
        points: usize,
        inputs: usize,
        targets: usize,
    ) -> Result<Footprint, Error> {
        let compiled = self.check::<f64>(inputs)?;
        let sizes = Sizes::new(self, points, targets, compiled);
        let groups = if self.merge_repeats { Groups::memory_len(points) } else { 0 };
        Ok(Footprint {
            features: sizes.features,
            scratch: compiled.scratch,
            model: sizes.model(),
            firmware: sizes.unaligned(PORTABLE_WIDTH, 1).saturating_add(groups),
            memory: sizes.memory(WIDEST, panels_for(points)).saturating_add(groups),
        })
    }

    /// Zeroed memory for a fit to some data.
    #[cfg(feature = "alloc")]
    pub(crate) fn allocate<T: crate::num::Real>(
        self,
        data: &super::Data<impl super::PointList, impl super::PointList>,
    ) -> Result<alloc::vec::Vec<T>, Error> {
        let (mut points, mut reserved) = (data.rows(), 0);
        if self.merges(self.noises::<T>(points)?) {
            reserved = Groups::memory_len(points);
            points = Groups::of_equal(&data.points, &mut zeros::<f32>(reserved)?).len();
        }
        zeros(self.footprint(points, data.inputs, data.outputs)?.memory.saturating_add(reserved))
    }
}

#[cfg(feature = "alloc")]
impl<const NODES: usize> crate::Kernel<NODES> {
    /// For `capacity!` alone: the least count of features that makes [`capacity`] enough for it.
    #[doc(hidden)]
    pub fn __features(&self, inputs: usize) -> Result<usize, Error> {
        let Compiled { len, shape, .. } = Gp::new(self).check::<f64>(inputs)?;
        Ok((shape.features.max(inputs)..).find(|&count| program_bound(count) >= len).unwrap_or(len))
    }
}

/// A vector of zeros, or an error where the allocator has no room.
#[cfg(feature = "alloc")]
pub fn zeros<T: crate::num::Real>(len: usize) -> Result<alloc::vec::Vec<T>, Error> {
    bytemuck::try_zeroed_vec(len).map_err(|()| Error::Memory { needed: len, available: 0 })
}

/// The panels that factorise a matrix of this order at full speed.
fn panels_for(order: usize) -> usize {
    let is_large = cfg!(feature = "std") && order >= 256;
    if is_large { 2 * threads_for(order.saturating_pow(2).saturating_mul(2 * WIDEST)) } else { 1 }
}

const fn larger(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

#[derive(Clone, Copy)]
pub(super) struct Sizes {
    points: usize,
    inputs: usize,
    outputs: usize,
    features: usize,
    program: usize,
    method: VarianceMethod,
    has_trend: bool,
    has_profile: bool,
}

impl Sizes {
    pub fn new<const K: u32>(
        gp: Gp<'_, K>,
        points: usize,
        outputs: usize,
        program: Compiled,
    ) -> Self {
        let Shape { inputs, features, .. } = program.shape;
        let (method, has_trend) = (gp.solver.method(), gp.mean == Mean::Linear);
        Self {
            points,
            inputs,
            outputs,
            features,
            program: program.len,
            method,
            has_trend,
            has_profile: !gp.tuning.profiles.is_empty(),
        }
    }

    pub const fn priors(self) -> usize {
        prior_len(self.inputs, self.has_trend, self.has_profile).saturating_mul(self.outputs)
    }

    const fn model(self) -> usize {
        let per_point =
            padded(self.points).saturating_mul(self.features.saturating_add(self.outputs));
        total(&[
            self.priors(),
            per_point,
            self.method.data_len(self.points, self.outputs),
            self.program,
        ])
    }

    const fn unaligned(self, width: usize, panels: usize) -> usize {
        let panels = if self.method.has_factor() { panels } else { 0 };
        let solver = panel_len(self.points, width).saturating_mul(panels);
        let work = larger(solver, self.method.scratch_len(self.points));
        let centred = Centred::<f32>::memory_len(self.points, self.outputs);
        // The trend is found first, in memory that the rest then takes over.
        let trend = if self.has_trend { LeastSquares::scratch_len(self.inputs) } else { 0 };
        larger(
            total(&[self.model(), centred, self.outputs, self.features, work]),
            total(&[self.priors(), trend]),
        )
    }

    /// The least that will do with this many panels of this width.
    pub const fn memory(self, width: usize, panels: usize) -> usize {
        self.unaligned(width, panels).saturating_add(2 * ALIGNMENT_SLACK)
    }

    /// The parts in order, with a `gap` that aligns the features, given that there is room.
    pub fn layout(self, gap: usize, shape: Shape) -> Layout {
        let end = &mut (self.priors() + gap);
        Layout {
            points: self.points,
            outputs: self.outputs,
            shape,
            priors: (0..self.priors()).into(),
            features: next_part(end, padded(self.points) * self.features),
            weights: next_part(end, padded(self.points) * self.outputs),
            solver: next_part(end, self.method.data_len(self.points, self.outputs)),
            program: next_part(end, self.program),
        }
    }
}

/// The place of `len` numbers that follow `end`, which then moves past them.
pub const fn next_part(end: &mut usize, len: usize) -> Range<usize> {
    *end += len;
    Range { start: *end - len, end: *end }
}

/// Where a model's parts lie in its memory.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub points: usize,
    pub outputs: usize,
    pub shape: Shape,
    pub priors: Range<usize>,
    pub features: Range<usize>,
    /// For each target, α = (K + noise)⁻¹(y − mean), padded with zeros to whole tiles.
    pub weights: Range<usize>,
    pub solver: Range<usize>,
    pub program: Range<usize>,
}

impl Layout {
    /// Becomes that of so many points with a factor, whose arrays start where they did.
    ///
    /// A model must have a point, so one of none gets a point that explains nothing.
    pub fn resize(&mut self, points: usize) {
        self.points = points.max(1);
        self.features.end = self.features.start + padded(self.points) * self.shape.features;
        self.weights.end = self.weights.start + padded(self.points) * self.outputs;
        self.solver.end = self.solver.start + row_start(self.points);
    }

    /// Splits memory that has the parts in order, with no gap after the features.
    pub fn divide<'m, T>(&self, memory: &'m mut [T]) -> [&'m mut [T]; 5] {
        let (records, mut rest) = memory.split_at_mut(self.features.start);
        let [tiles, weights, solver, code] =
            [self.features, self.weights, self.solver, self.program]
                .map(|part| take(&mut rest, part.iter().len()));
        [&mut records[self.priors], tiles, weights, solver, code]
    }

    /// Every array.
    pub fn parts(&self) -> [Range<usize>; 5] {
        [self.priors, self.features, self.weights, self.solver, self.program]
    }
}
