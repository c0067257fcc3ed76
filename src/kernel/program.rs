//! A compiled kernel: a flat run of floats and same-sized integers that RAM and model files hold alike.
//!
//! It is a list of steps, each a [`Header`], its constants and a [`Column`] for each input that it
//! sees. A step works out a value and sets, adds to or multiplies a slot. The result is in slot 0.

use core::ops::Range;

use super::{
    ALL_KERNELS, Coordinate, Formula, Kind, LEADING, Network, Origin, PRODUCTS, Point, with_formula,
};
use crate::num::{Real, SCRATCH_LIMIT};

/// The most inputs in a point.
pub const MAX_INPUTS: usize = 1 << 20;
/// The most slots that a program may use.
pub const MAX_SLOTS: usize = 52;

/// How a step's value goes into its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Set = 0,
    Add = 1,
    Multiply = 2,
}

/// The start of a step.
#[derive(Clone, Copy)]
pub struct Header<T> {
    /// The kernel that gives the value. `None` *folds*: the value is the next slot up, to the power
    /// of the step's one constant.
    pub kind: Option<Kind>,
    pub mode: Mode,
    pub slot: usize,
    /// Which term of the whole kernel the step belongs to.
    pub term: usize,
    /// What the value is multiplied by.
    pub scale: T,
    pub constants: usize,
    pub inputs: usize,
    pub features: usize,
}

impl<T: Real> Header<T> {
    pub fn encode(self) -> [T; 8] {
        let Self { kind, mode, slot, term, scale, constants, inputs, features } = self;
        let code = kind.map_or(0, |kind| kind as usize);
        let [code, mode, slot, term, constants, inputs, features] =
            [code, mode as usize, slot, term, constants, inputs, features].map(T::from_word);
        [code, mode, slot, term, scale, constants, inputs, features]
    }
}

/// One input as a step sees it: `(x[input] − origin)·scale`.
#[derive(Clone, Copy)]
pub struct Column<T> {
    pub input: usize,
    pub origin: Origin<T>,
    pub scale: T,
}

impl<T: Real> Column<T> {
    /// Whether each of these encoded columns reads one of so many inputs.
    pub fn all_valid(columns: &[[T; 4]], inputs: usize) -> bool {
        columns.iter().all(|written| {
            let column = Self::decode(written);
            column.input < inputs && same_bits(written, &column.encode())
        })
    }

    pub fn encode(self) -> [T; 4] {
        [T::from_word(self.input), self.origin.high, self.origin.low, self.scale]
    }

    #[inline(always)]
    pub fn read(self, point: &impl Point) -> T {
        point.input(self.input).offset_from(self.origin) * self.scale
    }

    #[inline(always)]
    pub fn decode(&[input, high, low, scale]: &[T; 4]) -> Self {
        Self { input: input.to_word(), origin: Origin { high, low }, scale }
    }
}

/// One step, read in place.
#[derive(Clone, Copy)]
pub struct Step<'a, T, const K: u32 = ALL_KERNELS> {
    header: &'a [T; 8],
    pub constants: &'a [T],
    pub(super) columns: &'a [[T; 4]],
    first_feature: usize,
}

impl<'a, T: Real, const K: u32> Step<'a, T, K> {
    /// Its kernel; `None` for a [fold](Header::kind).
    #[inline(always)]
    pub fn kind(&self) -> Option<Kind> {
        Kind::from_code::<K>(self.header[0].to_word())
    }

    /// The same step, for a loop that knows its formula and so is compiled once for every set.
    #[inline(always)]
    pub(super) fn without_set(&self) -> Step<'a, T> {
        let Self { header, constants, columns, first_feature } = *self;
        Step { header, constants, columns, first_feature }
    }

    #[inline(always)]
    pub fn mode(&self) -> Mode {
        match self.header[1].to_word() {
            0 => Mode::Set,
            1 => Mode::Add,
            _ => Mode::Multiply,
        }
    }

    #[inline(always)]
    pub fn slot(&self) -> usize {
        self.header[2].to_word()
    }

    #[inline(always)]
    pub fn scale(&self) -> T {
        self.header[4]
    }

    /// The power of a fold.
    pub fn power(&self) -> usize {
        self.constants.first().map_or(1, |power| power.to_count())
    }

    pub fn term(&self) -> usize {
        self.header[3].to_word()
    }

    pub(super) fn network(&self) -> Option<Network> {
        self.kind().is_some_and(Kind::is_network).then(|| Network::decode(self.constants))
    }

    /// The header that it would have if it were well formed.
    fn canonical_header(&self) -> Header<T> {
        let (kind, inputs) = (self.kind(), self.columns.len());
        let (constants, features) = kind.map_or((1, 0), |kind| kind.sizes(self.constants, inputs));
        let (mode, slot, term, scale) = (self.mode(), self.slot(), self.term(), self.scale());
        Header { kind, mode, slot, term, scale, constants, inputs, features }
    }

    #[inline(always)]
    pub fn columns(&self) -> impl ExactSizeIterator<Item = Column<T>> + use<'a, T, K> {
        self.columns.iter().map(Column::decode)
    }

    /// Which of a point's features are this step's.
    #[inline(always)]
    pub fn features(&self) -> Range<usize> {
        self.first_feature..self.first_feature.wrapping_add(self.header[7].to_word())
    }
}

/// The steps not yet read.
pub struct Steps<'a, T, const K: u32 = ALL_KERNELS> {
    pub(super) code: &'a [T],
    pub(super) first_feature: usize,
}

impl<'a, T: Real, const K: u32> Iterator for Steps<'a, T, K> {
    type Item = Step<'a, T, K>;

    #[cfg_attr(not(small), inline(always))]
    fn next(&mut self) -> Option<Step<'a, T, K>> {
        let (header @ [.., constants, inputs, _], rest) = self.code.split_first_chunk::<8>()?;
        let (constants, rest) = rest.split_at_checked(constants.to_word())?;
        let (columns, code) = rest.split_at_checked(inputs.to_word().wrapping_mul(4))?;
        let columns = columns.as_chunks().0;
        let step = Step { header, constants, columns, first_feature: self.first_feature };
        *self = Self { code, first_feature: step.features().end };
        Some(step)
    }
}

/// What a program takes and needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Inputs in a point.
    pub inputs: usize,
    /// Features in a point.
    pub features: usize,
    /// The first of them that the steps use, which is above 0 in one term of a larger program.
    pub first_feature: usize,
    /// The most constants in a step.
    pub constants: usize,
    pub steps: usize,
    pub slots: usize,
    /// Whether the result is just the sum of the steps, and none is a network.
    pub is_sum: bool,
    /// Whether it is one term of a larger program, and so may add to a slot 0 that was never set.
    pub is_term: bool,
}

impl Shape {
    /// A program with no steps yet.
    pub const fn empty(inputs: usize) -> Self {
        Self {
            inputs,
            features: 0,
            first_feature: 0,
            constants: 0,
            steps: 0,
            slots: 0,
            is_sum: true,
            is_term: false,
        }
    }

    /// Takes in one more step.
    pub fn extend<T>(&mut self, step: &Header<T>) {
        self.is_sum &= step.slot == 0 && (self.steps == 0 || step.mode == Mode::Add);
        self.is_sum &= !step.kind.is_some_and(Kind::is_network);
        self.constants = self.constants.max(step.constants);
        self.features = self.features.saturating_add(step.features);
        self.slots = self.slots.max(step.slot + 1);
        self.steps += 1;
    }
}

/// A compiled kernel.
#[derive(Clone, Copy)]
pub struct Program<'a, T, const K: u32 = ALL_KERNELS> {
    pub code: &'a [T],
    pub shape: &'a Shape,
}

impl<'a, T: Real, const K: u32> Program<'a, T, K> {
    #[inline(always)]
    pub fn steps(&self) -> Steps<'a, T, K> {
        Steps { code: self.code, first_feature: self.shape.first_feature }
    }

    /// Runs the program on values of any kind, such as numbers, intervals or lists of terms.
    ///
    /// `apply(step, slot, base)` gives the slot's new value. `slot` is its value so far, or the
    /// default if the step sets it, and `base` is what a fold raises to its power.
    #[inline(always)]
    pub fn walk<V: Default>(&self, mut apply: impl FnMut(&Step<'a, T, K>, V, V) -> V) -> V {
        // Slots are set and folded in the order of a stack.
        let (mut top, mut below) = (V::default(), heapless::Vec::<V, MAX_SLOTS>::new());
        for step in self.steps() {
            let mut base = V::default();
            if K & PRODUCTS != 0 && step.kind().is_none() {
                base = core::mem::replace(&mut top, below.pop().unwrap_or_default());
            }
            if K & PRODUCTS != 0 && step.mode() == Mode::Set {
                _ = below.push(core::mem::take(&mut top));
            }
            top = apply(&step, top, base);
        }
        top
    }

    /// How many terms it is the sum of.
    pub fn terms(self) -> usize {
        let first = self.steps().next().map_or(0, |step| step.term());
        self.steps().last().map_or(0, |step| step.term() - first + 1)
    }

    /// Where one term's steps are in the code, and their shape, on the same features as the whole.
    pub fn term(self, index: usize) -> Option<(Range<usize>, Shape)> {
        let mut steps = self.steps();
        let wanted = self.steps().next()?.term().checked_add(index)?;
        let mut found: Option<(Range<usize>, Shape)> = None;
        let mut start = 0;
        while let Some(step) = steps.next() {
            let end = self.code.len() - steps.code.len();
            if step.term() == wanted {
                let (first_feature, empty) = (step.first_feature, Shape::empty(self.shape.inputs));
                let (code, shape) = found
                    .get_or_insert((start..end, Shape { first_feature, is_term: true, ..empty }));
                code.end = end;
                shape.extend(&step.canonical_header());
                shape.features = self.shape.features;
            }
            start = end;
        }
        found
    }

    /// Whether every step depends only on differences, so that k(x, x) is the same everywhere.
    pub fn is_stationary(&self) -> bool {
        let mut kinds = self.steps().filter_map(|step| step.kind());
        kinds.all(|kind| with_formula!(kind, F => F::STATIONARY))
    }

    /// Roughly how many multiplications a matrix of this size costs.
    pub fn cost(self, rows: usize, columns: usize) -> usize {
        let per_pair = (2 * self.shape.features + 20).saturating_mul(1 + self.scratch_len());
        rows.saturating_mul(columns).saturating_mul(per_pair)
    }

    /// The numbers of stack that one pair takes on its way through a network.
    pub fn scratch_len(self) -> usize {
        self.steps().filter_map(|step| step.network()).map(Network::scratch_len).max().unwrap_or(0)
    }

    /// Checks code from outside: that each step is whole, and reads only what exists and is set.
    pub fn validate(code: &'a [T], inputs: usize) -> Option<Shape> {
        let mut shape = Shape::empty(inputs);
        let mut steps = Steps::<T, K> { code, first_feature: 0 };
        let (mut slots_set, mut term) = (0u64, 0);
        for step in &mut steps {
            let header @ Header { kind, mode, slot, scale, .. } = step.canonical_header();
            // A term starts only when the one before is finished, and in slot 0.
            if slots_set == 1 && header.term == term + 1 {
                term += 1;
            }
            let is_set = |slot: usize| slots_set & (1 << slot) != 0;
            let well_formed = same_bits(step.header, &header.encode())
                && header.term == term
                && slot < MAX_SLOTS
                && is_set(slot) != (mode == Mode::Set)
                && slots_set >> (slot + 1) == u64::from(kind.is_none())
                && (slot > 0 || term == 0 || mode == Mode::Add)
                && step
                    .constants
                    .iter()
                    .take(LEADING)
                    .chain([&scale])
                    .all(|&number| number >= T::ZERO)
                && Column::all_valid(step.columns, inputs);
            if !well_formed {
                return None;
            }
            slots_set = (slots_set | 1 << slot) & !(2 << slot);
            shape.extend(&header);
        }
        let program = Program::<T, K> { code, shape: &shape };
        (steps.code.is_empty() && slots_set == 1 && program.scratch_len() <= SCRATCH_LIMIT)
            .then_some(shape)
    }
}

fn same_bits<T: Real>(a: &[T], b: &[T]) -> bool {
    bytemuck::cast_slice::<T, u8>(a) == bytemuck::cast_slice::<T, u8>(b)
}
