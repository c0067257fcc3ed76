//! The per-pair stage. Each step sweeps a whole run of pairs, so interpreting costs almost nothing.

use super::pairs::{Arrangement, Pairs, STRIPS};
use super::program::Step;
use super::{Formula, Kind, Mode, Operation, Program, with_formula};
use crate::num::{Lanes, Many, Number, Real, Simd, WIDEST, dispatch, on_stack, powi};

/// A strip of sums. Lanes beyond the strip's width stay zero.
pub type Sums<T> = [T; WIDEST];

/// What becomes of a step's values.
enum Sink<'a, T> {
    /// They go into a slot, which starts this far into the arrangement.
    Slot(Mode, usize, &'a mut [T]),
    /// They are summed with these weights, and never stored.
    Weighted(&'a [T], &'a mut Sums<T>),
}

impl<T: Real> Program<'_, T> {
    /// k(x, x), from the features of x.
    pub fn variance(self, features: impl Iterator<Item = T> + Clone) -> T {
        let mut result = [T::ZERO];
        self.run(&mut result, |step, kind, slot| {
            let own = features.clone().skip(step.features().start).take(step.header.features);
            let value = with_formula!(kind, F => F::variance(step.constants, own));
            slot[0] = combine(step.header.mode, slot[0], value * step.header.scale);
        });
        result[0]
    }

    /// Fills `out`, a whole number of strips, with the kernel on the first of `pairs`.
    pub fn evaluate(self, simd: Simd, pairs: impl Arrangement<T>, out: &mut [T]) {
        let run = if self.shape.slots > 1 { self.run_len(simd) } else { out.len().max(1) };
        for (index, out) in out.chunks_mut(run).enumerate() {
            self.evaluate_run(simd, &pairs, index * run, out);
        }
    }

    /// The kernel on all of `pairs`, summed in each lane with one weight for each point.
    #[inline]
    pub fn weighted_sums<A: Arrangement<T>>(self, simd: Simd, pairs: A, weights: &[T]) -> Sums<T> {
        let mut sums = [T::ZERO; WIDEST];
        if self.shape.is_sum {
            for step in self.steps() {
                if let Operation::Kernel(kind) = step.header.operation {
                    sweep(simd, &step, kind, &pairs, Sink::Weighted(weights, &mut sums));
                }
            }
        } else {
            self.add_stored_runs(simd, &pairs, weights, &mut sums);
        }
        sums
    }

    /// The way to sum a product, whose factors must be stored to be multiplied.
    #[inline(never)]
    fn add_stored_runs<A: Arrangement<T>>(
        self,
        simd: Simd,
        pairs: &A,
        weights: &[T],
        sums: &mut Sums<T>,
    ) {
        let len = pairs.len(simd.width::<T>());
        let run = self.run_len(simd);
        on_stack(run.min(len), &mut |values| {
            for start in (0..len).step_by(run) {
                let values = &mut values[..run.min(len - start)];
                self.evaluate_run(simd, pairs, start, values);
                dispatch!(simd, T, |zero| {
                    let mut total = zero.load(sums);
                    for (strip, values) in values.chunks_exact(zero.width()).enumerate() {
                        if let Some(weight) = A::weight(zero, weights, start / zero.width() + strip)
                        {
                            total = total.plus_product(weight, zero.load(values));
                        }
                    }
                    total.store(sums);
                });
            }
        });
    }

    /// How many values to work on at once: whole blocks, few enough that all slots fit the stack.
    fn run_len(self, simd: Simd) -> usize {
        let width = simd.width::<T>();
        STRIPS * width * if self.shape.slots <= 4 { width } else { 1 }
    }

    /// Fills `out` with the values from `start` on, which begins a block.
    fn evaluate_run(self, simd: Simd, pairs: &impl Arrangement<T>, start: usize, out: &mut [T]) {
        self.run(out, |step, kind, slot| {
            sweep(simd, step, kind, pairs, Sink::Slot(step.header.mode, start, slot));
        });
    }

    /// Runs the steps with `result` as slot 0. `kernel` carries out one kernel step on its slot.
    #[inline(always)]
    fn run(self, result: &mut [T], kernel: impl Fn(&Step<'_, T>, Kind, &mut [T])) {
        let len = result.len();
        let mut run_steps = |upper_slots: &mut [T]| {
            for step in self.steps() {
                let (below, above) = upper_slots.split_at_mut(step.header.slot * len);
                let slot = match step.header.slot {
                    0 => &mut *result,
                    slot => &mut below[(slot - 1) * len..],
                };
                match step.header.operation {
                    Operation::Kernel(kind) => kernel(&step, kind, slot),
                    Operation::Fold => fold(&step, slot, above),
                }
            }
        };
        match self.shape.slots {
            0 | 1 => run_steps(&mut []),
            slots => on_stack((slots - 1) * len, &mut run_steps),
        }
    }
}

#[inline(always)]
fn combine<V: Number>(mode: Mode, old: V, new: V) -> V {
    match mode {
        Mode::Set => new,
        Mode::Add => old + new,
        Mode::Multiply => old * new,
    }
}

fn fold<T: Real>(step: &Step<'_, T>, slot: &mut [T], operands: &[T]) {
    let power = step.constants.first().map_or(1, |power| power.to_count());
    for (value, &operand) in slot.iter_mut().zip(operands) {
        *value = combine(step.header.mode, *value, powi(operand, power) * step.header.scale);
    }
}

/// Sends one step's values to `sink`.
#[inline(always)]
fn sweep<T: Real>(
    simd: Simd,
    step: &Step<'_, T>,
    kind: Kind,
    pairs: &impl Arrangement<T>,
    mut sink: Sink<'_, T>,
) {
    with_formula!(kind, F => sweep_formula::<T, F, _>(simd, step, pairs, &mut sink));
}

#[inline(never)]
fn sweep_formula<T: Real, F: Formula, A: Arrangement<T>>(
    simd: Simd,
    step: &Step<'_, T>,
    pairs: &A,
    sink: &mut Sink<'_, T>,
) {
    dispatch!(simd, T, |zero| {
        let (pairs, features, constants) = (*pairs, step.features(), step.constants);
        let (width, scale) = (zero.width(), zero.splat(step.header.scale));
        let block_len = STRIPS * width;
        let (first, len) = match sink {
            Sink::Slot(_, start, slot) => (*start / block_len, slot.len()),
            Sink::Weighted(..) => (0, pairs.len(width)),
        };
        let mut total = zero;
        for block in 0..len.div_ceil(block_len) {
            let pairs = pairs.block(zero, first + block).slice(features.clone());
            let Many(values) = F::value(constants, pairs);
            match sink {
                Sink::Slot(mode, _, slot) => {
                    let slot = &mut slot[block * block_len..];
                    for (strip, value) in values.into_iter().enumerate() {
                        if let Some(out) = slot.get_mut(strip * width..(strip + 1) * width) {
                            combine(*mode, zero.load(out), value * scale).store(out);
                        }
                    }
                }
                Sink::Weighted(weights, _) => {
                    for (strip, value) in values.into_iter().enumerate() {
                        if let Some(weight) = A::weight(zero, weights, block * STRIPS + strip) {
                            total = total.plus_product(weight, value);
                        }
                    }
                }
            }
        }
        if let Sink::Weighted(_, sums) = sink {
            zero.load(*sums).plus_product(total, scale).store(*sums);
        }
    })
}
