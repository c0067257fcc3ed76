//! A learner's memory, cut into its parts, and the operations on points that both methods share.

use crate::gp::{Error, Layout, Prior, Priors, next_part, prior_len};
use crate::kernel::ALL_KERNELS;
use crate::kernel::{Line, Points, Program, Shape, TARGETS, Tiles, padded};
use crate::linalg::{Factor, Rotation, copy, dot, packed_len, row_start};
use crate::num::{ALIGNMENT_SLACK, Real, Simd, head, take, to_alignment, total};

/// What is kept for each point, at the indices below.
pub type Record<T> = [T; 6];
/// The kernel's variance there.
pub const SIGNAL: usize = 0;
/// Its noise variance.
pub const NOISE: usize = 1;
/// The least [distance](State::distances) that another point has been from it.
pub const GAP: usize = 2;
/// Its diagonal entry of (K + noise)⁻¹, kept only to evict by information.
pub const PRECISION: usize = 3;
/// How many samples near it, in a row, have been refused.
pub const STRIKES: usize = 4;
/// 1 if it is pinned, or else 0.
pub const PINNED: usize = 5;

/// The length of each part of the memory, in order. Lengths saturate rather than wrap.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub capacity: usize,
    pub outputs: usize,
    lens: [usize; 14],
}

impl Plan {
    /// `extra` is the method's own.
    pub const fn new(
        capacity: usize,
        [outputs, features, priors, program]: [usize; 4],
        extra: usize,
    ) -> Self {
        let (strip, record) = (padded(capacity), size_of::<Record<u8>>());
        let lens = [
            // The model.
            strip.saturating_mul(features),
            strip.saturating_mul(outputs),
            packed_len(capacity),
            priors,
            program,
            // The rest of what is saved.
            outputs.saturating_mul(2),
            strip.saturating_mul(outputs),
            capacity.saturating_mul(record),
            extra,
            // Scratch.
            features,
            outputs.saturating_mul(2),
            strip,
            capacity,
            capacity.saturating_mul(3),
        ];
        Self { capacity, outputs, lens }
    }

    /// For a model with this layout.
    pub fn like(layout: &Layout, capacity: usize, extra: usize) -> Self {
        let Layout { outputs, shape, priors, program, .. } = layout;
        Self::new(
            capacity,
            [*outputs, shape.features, priors.iter().len(), program.iter().len()],
            extra,
        )
    }

    /// For any model with so many features.
    pub const fn at_most(capacity: usize, features: usize, outputs: usize, extra: usize) -> Self {
        let priors = prior_len(features, true, true).saturating_mul(outputs);
        Self::new(capacity, [outputs, features, priors, crate::gp::program_bound(features)], extra)
    }

    pub const fn memory_len(&self) -> usize {
        total(&self.lens).saturating_add(ALIGNMENT_SLACK)
    }

    /// Zeroes what it needs of `memory`, and returns where its parts start.
    pub fn clear<T: Real>(&self, memory: &mut [T]) -> Result<usize, Error> {
        let (needed, available) = (self.memory_len(), memory.len());
        memory.get_mut(..needed).ok_or(Error::Memory { needed, available })?.fill(T::ZERO);
        Ok(to_alignment(memory))
    }

    /// Where the model of so many points lies, given that there is room from `start` on.
    pub fn layout(&self, start: usize, shape: Shape, len: usize) -> Layout {
        let (outputs, end) = (self.outputs, &mut { start });
        let [features, weights, solver, priors, program, ..] = self.lens;
        let mut layout = Layout {
            points: self.capacity,
            outputs,
            shape,
            features: next_part(end, features),
            weights: next_part(end, weights),
            solver: next_part(end, solver),
            priors: next_part(end, priors),
            program: next_part(end, program),
        };
        layout.resize(len);
        layout
    }

    /// The lengths of the rest of what is saved.
    fn learned_lens(&self) -> [usize; 4] {
        let [_, _, _, _, _, scatters, solved, records, extra, ..] = self.lens;
        [scatters, solved, records, extra]
    }

    /// Where that lies, after a model's program.
    pub fn saved(&self, layout: &Layout) -> core::ops::Range<usize> {
        layout.program.end..layout.program.end + total(&self.learned_lens())
    }

    /// Its parts, from the start of `numbers`.
    pub fn learned<'a, T>(&self, mut numbers: &'a [T]) -> Learned<'a, T> {
        let [scatters, _, records, extra] =
            self.learned_lens().map(|len| numbers.split_off(..len).unwrap_or_default());
        Learned { scatters: scatters.as_chunks().0, records: records.as_chunks().0, extra }
    }

    /// Checks it, from outside, for a learner of `len` points.
    pub fn is_sound<T: Real>(&self, saved: &[T], len: usize) -> bool {
        let Learned { records, extra, .. } = self.learned(saved);
        saved.len() == total(&self.learned_lens())
            && saved.iter().all(|number| number.is_finite())
            && records.iter().all(|record| record[NOISE] >= T::ZERO)
            && Factor { packed: extra, order: len }
                .reciprocal_diagonal()
                .all(|entry| entry > T::ZERO)
    }

    /// The parts of `memory`, which starts at the first.
    #[cfg_attr(not(small), inline(always))]
    pub fn cut<'a, T: Real, const K: u32>(
        &self,
        mut memory: &'a mut [T],
        (simd, shape): (Simd, &'a Shape),
        len: usize,
    ) -> State<'a, T, K> {
        let [tiles, weights, packed, priors, code, scatters, solved, records, extra, scratch @ ..] =
            self.lens.map(|len| take(&mut memory, len));
        let [query, readings, row, distances, rotations] = scratch;
        State {
            simd,
            shape,
            len,
            capacity: self.capacity,
            tiles: Tiles { rows: tiles.as_chunks_mut().0, features: shape.features },
            weights,
            packed,
            priors,
            code,
            scatters: scatters.as_chunks_mut().0,
            solved,
            records: records.as_chunks_mut().0,
            extra,
            query,
            readings: readings.as_chunks_mut().0,
            row,
            distances,
            rotations: rotations.as_chunks_mut().0,
        }
    }
}

/// One target of a sample: less the prior mean, and less the prediction.
pub type Reading<T> = [T; 2];

/// For one target, the weight of its past surprises, and their mean square less 1.
pub type Scatter<T> = [T; 2];

/// What a new reading's noise variance is multiplied by.
pub fn widening<T: Real>(&[_, excess]: &Scatter<T>) -> T {
    T::ONE + excess.at_least(T::ZERO)
}

/// Some parts of a [`State`], to be read.
pub struct Learned<'a, T> {
    pub scatters: &'a [Scatter<T>],
    pub records: &'a [Record<T>],
    pub extra: &'a [T],
}

/// The parts of a learner with `len` points, and the sample that it is working on.
pub struct State<'a, T, const K: u32 = ALL_KERNELS> {
    pub simd: Simd,
    pub shape: &'a Shape,
    pub len: usize,
    pub capacity: usize,
    pub tiles: Tiles<'a, T>,
    /// For each target α, padded as a model of `len` points has it.
    pub weights: &'a mut [T],
    /// L, the factor of K + noise.
    pub packed: &'a mut [T],
    pub priors: &'a mut [T],
    pub code: &'a mut [T],
    pub scatters: &'a mut [Scatter<T>],
    /// For each target its right-hand side after forward substitution, padded to the capacity.
    pub solved: &'a mut [T],
    pub records: &'a mut [Record<T>],
    pub extra: &'a mut [T],
    /// The sample's features.
    pub query: &'a mut [T],
    pub readings: &'a mut [Reading<T>],
    /// Its covariances k, and then L⁻¹k.
    pub row: &'a mut [T],
    /// For each point, the prior variance of the function's change from there to the sample.
    pub distances: &'a mut [T],
    pub rotations: &'a mut [Rotation<T>],
}

/// Each of so many targets' priors.
#[inline(always)]
pub fn each_prior<T: Real, const K: u32>(
    records: &[T],
    outputs: usize,
) -> impl Iterator<Item = Prior<'_, T>> {
    Priors::new::<K>(records, outputs).iter()
}

/// Each target's vector, padded to hold `room`. A lone target's runs on to the end.
#[inline(always)]
pub fn each_target<T, const K: u32>(all: &mut [T], room: usize) -> impl Iterator<Item = &mut [T]> {
    let mut rest = Some(all);
    core::iter::from_fn(move || match K & TARGETS {
        0 => rest.take(),
        _ => rest.as_mut()?.split_off_mut(..padded(room.max(1))),
    })
}

impl<T: Real, const K: u32> State<'_, T, K> {
    pub fn program(&self) -> Program<'_, T, K> {
        Program { code: self.code, shape: self.shape }
    }

    pub fn factor(&self) -> Factor<'_, T> {
        Factor { packed: self.packed, order: self.len }
    }

    pub fn points(&self) -> Points<'_, T> {
        Points::new(self.tiles.rows.as_flattened(), self.shape.features, self.len)
    }

    pub fn held(&self) -> &[Record<T>] {
        self.records.get(..self.len).unwrap_or(self.records)
    }

    /// Makes one of the points the query.
    pub fn recall(&mut self, index: usize) {
        Points::new(self.tiles.rows.as_flattened(), self.shape.features, self.len)
            .copy(index, self.query);
    }

    /// Writes the query's covariances into `row`, and returns its own variance.
    pub fn evaluate(&mut self) -> T {
        let program = Program::<T, K> { code: self.code, shape: self.shape };
        let points = Points::new(self.tiles.rows.as_flattened(), self.shape.features, self.len);
        let pairs = Line { points, query: self.query };
        program.evaluate(self.simd, pairs, head(self.row, padded(self.len)));
        program.variance(self.query[..].into())
    }

    /// Takes `row` from k to L⁻¹k, and returns the variance that the points explain.
    pub fn explain(&mut self) -> T {
        Factor { packed: self.packed, order: self.len }.whiten(self.simd, self.row)
    }

    /// Adds the query as the last point, once it is explained. Returns 1/Lᵢᵢ.
    pub fn append(&mut self, record: &Record<T>) -> Option<T> {
        let len = self.len;
        let (row, rest) = self.packed.get_mut(row_start(len)..)?.split_at_mut_checked(len)?;
        let reciprocal = rest.first_mut()?;
        copy(self.row, row);
        let left = (record[SIGNAL] - dot(self.simd, row, row)).at_least(T::ZERO);
        *reciprocal = T::ONE / (left + record[NOISE]).root();
        self.tiles.write(len, self.query);
        *self.records.get_mut(len)? = *record;
        self.len += 1;
        Some(*reciprocal)
    }

    /// α ← L⁻ᵀ·`solved`, after the `inner` factor's own back substitution if there is one.
    pub fn solve_weights(&mut self, inner: bool) {
        let (simd, order) = (self.simd, self.len);
        self.weights.fill(T::ZERO);
        let solved = each_target::<T, K>(self.solved, self.capacity);
        for (weights, solved) in each_target::<T, K>(self.weights, order).zip(solved) {
            copy(head(solved, order), weights);
            if inner {
                Factor { packed: self.extra, order }.solve_upper(simd, weights);
            }
            Factor { packed: self.packed, order }.solve_upper(simd, weights);
        }
        if let (0, Some(reciprocal)) = (order, self.packed.first_mut()) {
            *reciprocal = T::MIN_POSITIVE;
        }
    }
}
