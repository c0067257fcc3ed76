//! A compiled kernel: a flat run of floats that RAM and model files hold alike.
//!
//! It is a list of steps, each a [`Header`], its constants and a [`Column`] for each input that it
//! sees. A step works out a value and sets, adds to or multiplies a slot. The result is in slot 0.

use core::ops::Range;

use super::{Formula, Kind, Origin, with_formula};
use crate::num::Real;

/// The most inputs in a point, which keeps every count in a program exact in an f32.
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

/// Where a step's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// The next slot up, to the power of the step's one constant.
    Fold,
    Kernel(Kind),
}

/// The start of a step.
#[derive(Clone, Copy)]
pub struct Header<T> {
    pub operation: Operation,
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
        let Self { operation, mode, slot, scale, constants, inputs, features } = self;
        let code = match operation {
            Operation::Fold => 0,
            Operation::Kernel(kind) => kind as usize,
        };
        let [code, mode, slot, constants, inputs, features] =
            [code, mode as usize, slot, constants, inputs, features].map(T::from_count);
        [code, mode, slot, scale, constants, inputs, features]
    }

    #[inline(always)]
    fn decode(&[code, mode, slot, scale, constants, inputs, features]: &[T; 7]) -> Self {
        Self {
            operation: Kind::from_code(code.to_count()).map_or(Operation::Fold, Operation::Kernel),
            mode: match mode.to_count() {
                0 => Mode::Set,
                1 => Mode::Add,
                _ => Mode::Multiply,
            },
            slot: slot.to_count(),
            scale,
            constants: constants.to_count(),
            inputs: inputs.to_count(),
            features: features.to_count(),
        }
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
        [T::from_count(self.input), self.origin.high, self.origin.low, self.scale]
    }

    #[inline(always)]
    fn decode(&[input, high, low, scale]: &[T; 4]) -> Self {
        Self { input: input.to_count(), origin: Origin { high, low }, scale }
    }
}

/// One step, read in place.
#[derive(Clone, Copy)]
pub struct Step<'a, T> {
    pub header: Header<T>,
    pub constants: &'a [T],
    columns: &'a [[T; 4]],
    first_feature: usize,
}

impl<T: Real> Step<'_, T> {
    #[inline(always)]
    pub fn columns(&self) -> impl Iterator<Item = Column<T>> {
        self.columns.iter().map(Column::decode)
    }

    /// Which of a point's features are this step's.
    #[inline(always)]
    pub fn features(&self) -> Range<usize> {
        self.first_feature..self.first_feature + self.header.features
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
        let (header, rest) = self.code.split_first_chunk()?;
        let header = Header::decode(header);
        let (constants, rest) = rest.split_at_checked(header.constants)?;
        let (columns, rest) = rest.split_at_checked(header.inputs.checked_mul(4)?)?;
        let first_feature = self.first_feature;
        *self = Self { code: rest, first_feature: first_feature.wrapping_add(header.features) };
        Some(Step { header, constants, columns: columns.as_chunks().0, first_feature })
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
        self.steps().all(|step| match step.header.operation {
            Operation::Fold => true,
            Operation::Kernel(kind) => with_formula!(kind, F => F::STATIONARY),
        })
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
        while let Some(written) = steps.code.first_chunk() {
            let step = steps.next()?;
            let Header { operation, mode, slot, scale, .. } = step.header;
            if *written != step.header.encode() || slot >= MAX_SLOTS || scale < T::ZERO {
                return None;
            }
            let (constants, seen) = (step.constants, step.header.inputs);
            let (constant_count, features) = match operation {
                Operation::Fold if slots_set & (2 << slot) == 0 => return None,
                Operation::Fold => (1, 0),
                Operation::Kernel(kind) => {
                    with_formula!(kind, F => (F::constant_count(seen), F::features(constants, seen)))
                }
            };
            let well_formed = (constants.len(), step.header.features) == (constant_count, features)
                && constants.iter().all(|&constant| constant >= T::ZERO)
                && (mode == Mode::Set || slots_set & (1 << slot) != 0)
                && (step.columns().zip(step.columns))
                    .all(|(column, written)| column.input < inputs && column.encode() == *written);
            if !well_formed {
                return None;
            }
            slots_set |= 1 << slot;
            shape.extend(&step.header);
        }
        (steps.code.is_empty() && slots_set & 1 != 0).then_some(Self { code, shape })
    }
}
