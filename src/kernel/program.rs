//! A compiled kernel: a flat run of floats and same-sized integers that RAM and model files hold alike.
//!
//! It is a list of steps, each a [`Header`], its constants and a [`Column`] for each input that it
//! sees. A step works out a value and sets, adds to or multiplies a slot. The result is in slot 0.

use core::ops::Range;

use super::{Coordinate, Formula, Kind, Origin, Point, with_formula};
use crate::num::Real;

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
    /// What the value is multiplied by.
    pub scale: T,
    pub constants: usize,
    pub inputs: usize,
    pub features: usize,
}

impl<T: Real> Header<T> {
    pub fn encode(self) -> [T; 7] {
        let Self { kind, mode, slot, scale, constants, inputs, features } = self;
        let code = kind.map_or(0, |kind| kind as usize);
        let [code, mode, slot, constants, inputs, features] =
            [code, mode as usize, slot, constants, inputs, features].map(T::from_word);
        [code, mode, slot, scale, constants, inputs, features]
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
    pub fn encode(self) -> [T; 4] {
        [T::from_word(self.input), self.origin.high, self.origin.low, self.scale]
    }

    #[inline(always)]
    pub fn read(self, point: &impl Point) -> T {
        point.input(self.input).offset_from(self.origin) * self.scale
    }

    #[inline(always)]
    fn decode(&[input, high, low, scale]: &[T; 4]) -> Self {
        Self { input: input.to_word(), origin: Origin { high, low }, scale }
    }
}

/// One step, read in place.
#[derive(Clone, Copy)]
pub struct Step<'a, T> {
    header: &'a [T; 7],
    pub constants: &'a [T],
    columns: &'a [[T; 4]],
    first_feature: usize,
}

impl<'a, T: Real> Step<'a, T> {
    /// Its kernel; `None` for a [fold](Header::kind).
    #[inline(always)]
    pub fn kind(&self) -> Option<Kind> {
        Kind::from_code(self.header[0].to_word())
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
        self.header[3]
    }

    #[inline(always)]
    pub fn columns(&self) -> impl ExactSizeIterator<Item = Column<T>> + use<'a, T> {
        self.columns.iter().map(Column::decode)
    }

    /// Which of a point's features are this step's.
    #[inline(always)]
    pub fn features(&self) -> Range<usize> {
        self.first_feature..self.first_feature.wrapping_add(self.header[6].to_word())
    }
}

/// The steps not yet read.
pub struct Steps<'a, T> {
    code: &'a [T],
    first_feature: usize,
}

impl<'a, T: Real> Iterator for Steps<'a, T> {
    type Item = Step<'a, T>;

    #[inline(always)]
    fn next(&mut self) -> Option<Step<'a, T>> {
        let (header @ [.., constants, inputs, _], rest) = self.code.split_first_chunk::<7>()?;
        let (constants, rest) = rest.split_at_checked(constants.to_word())?;
        let columns = rest.as_chunks().0.get(..inputs.to_word())?;
        let step = Step { header, constants, columns, first_feature: self.first_feature };
        *self = Self { code: &rest[4 * columns.len()..], first_feature: step.features().end };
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
    /// Slots in use.
    pub slots: usize,
    /// Whether the result is just the sum of the steps.
    pub is_sum: bool,
}

impl Shape {
    /// A program with no steps yet.
    pub const fn empty(inputs: usize) -> Self {
        Self { inputs, features: 0, slots: 0, is_sum: true }
    }

    /// Takes in one more step.
    pub fn extend<T>(&mut self, step: &Header<T>) {
        let first = self.slots == 0;
        self.is_sum &= step.slot == 0 && (first || step.mode == Mode::Add);
        self.features = self.features.saturating_add(step.features);
        self.slots = self.slots.max(step.slot + 1);
    }
}

/// A compiled kernel.
#[derive(Clone, Copy)]
pub struct Program<'a, T> {
    pub code: &'a [T],
    pub shape: Shape,
}

impl<'a, T: Real> Program<'a, T> {
    #[inline(always)]
    pub fn steps(self) -> Steps<'a, T> {
        Steps { code: self.code, first_feature: 0 }
    }

    /// Whether every step depends only on differences, so that k(x, x) is the same everywhere.
    pub fn is_stationary(self) -> bool {
        let mut kinds = self.steps().filter_map(|step| step.kind());
        kinds.all(|kind| with_formula!(kind, F => F::STATIONARY))
    }

    /// Roughly how many multiplications a matrix of this size costs.
    pub fn cost(self, rows: usize, columns: usize) -> usize {
        rows.saturating_mul(columns).saturating_mul(2 * self.shape.features + 20)
    }

    /// Checks code from outside: that each step is whole, and reads only what exists and is set.
    pub fn validate(code: &'a [T], inputs: usize) -> Option<Self> {
        let mut shape = Shape::empty(inputs);
        let mut steps = Self { code, shape }.steps();
        let mut slots_set = 0u64;
        for step in &mut steps {
            let (kind, mode, slot, scale) = (step.kind(), step.mode(), step.slot(), step.scale());
            let seen = step.columns.len();
            let (constants, features) = match kind {
                Some(kind) => {
                    with_formula!(kind, F => (F::constant_count(seen), F::features(step.constants, seen)))
                }
                None => (1, 0),
            };
            let header = Header { kind, mode, slot, scale, constants, inputs: seen, features };
            let is_set = |slot: usize| slots_set & (1 << slot) != 0;
            let well_formed = same_bits(step.header, &header.encode())
                && slot < MAX_SLOTS
                && (mode == Mode::Set || is_set(slot))
                && (kind.is_some() || is_set(slot + 1))
                && step.constants.iter().chain([&scale]).all(|&number| number >= T::ZERO)
                && (step.columns().zip(step.columns)).all(|(column, written)| {
                    column.input < inputs && same_bits(written, &column.encode())
                });
            if !well_formed {
                return None;
            }
            slots_set |= 1 << slot;
            shape.extend(&header);
        }
        (steps.code.is_empty() && slots_set & 1 != 0).then_some(Self { code, shape })
    }
}

fn same_bits<T: Real>(a: &[T], b: &[T]) -> bool {
    bytemuck::cast_slice::<T, u8>(a) == bytemuck::cast_slice::<T, u8>(b)
}
