//! The per-pair stage. Each step sweeps a whole run of pairs, so interpreting costs almost nothing.

use core::hint::black_box;

use super::Arrangement;
use super::catalogue::has_network;
use super::networks::Network;
use super::program::Step;
use super::{Formula, Kind, Mode, PRODUCTS, Program, with_formula};
use crate::num::{
    Lanes, Many, Number, Real, SMALL, Simd, Slices, WIDEST, dispatch, powi, repeat, unroll,
    with_scratch,
};

/// A strip of sums. Lanes beyond the strip's width stay zero.
pub type Sums<T> = [T; WIDEST];

/// What becomes of a step's values.
trait Sink<T: Real> {
    /// Takes the values of `F` on `pairs`, in blocks of `N` strips like `zero`, times `scale`.
    fn drain<F: Formula, A: Arrangement<T>, V: Lanes<Real = T>, const N: usize>(
        &mut self,
        zero: V,
        pairs: A,
        constants: &[T],
        scale: V,
    );
}

/// The values go into a slot.
struct Slot<'a, T> {
    mode: Mode,
    /// How far into the arrangement the slot starts.
    start: usize,
    values: &'a mut [T],
}

impl<T: Real> Slot<'_, T> {
    #[inline(always)]
    fn fill<const K: u32>(self, simd: Simd, step: &Step<'_, T, K>, pairs: &impl Arrangement<T>) {
        let Some(kind) = step.kind() else { return };
        if kind.is_network() {
            self.fill_from_network(simd, &step.without_set(), pairs)
        } else {
            sweep(simd, step, kind, pairs, self)
        }
    }

    #[inline(never)]
    fn fill_from_network(self, simd: Simd, step: &Step<'_, T>, pairs: &impl Arrangement<T>) {
        let (Self { mode, start, values }, width) = (self, simd.width::<T>());
        let strips = start / width..(start + values.len()) / width;
        Network::sweep(
            simd,
            step.constants,
            (&pairs.narrow(step.features()), strips),
            |at, new| {
                for (old, &new) in values.part_mut(at..).iter_mut().zip(new) {
                    *old = combine(mode, *old, new * step.scale());
                }
            },
        );
    }
}

impl<T: Real> Sink<T> for Slot<'_, T> {
    #[inline(always)]
    fn drain<F: Formula, A: Arrangement<T>, V: Lanes<Real = T>, const N: usize>(
        &mut self,
        zero: V,
        pairs: A,
        constants: &[T],
        scale: V,
    ) {
        let (mode, first) = (self.mode, self.start / (N * V::WIDTH));
        let wide = Many(repeat::<_, N>(zero));
        let (blocks, rest) = zero.strips_mut(self.values).as_chunks_mut::<N>();
        // A branch for each strip would split up the formula and serialise it. So a last block
        // that is not whole goes by way of one that is.
        let mut spare = rest.first().map(|&strip| [strip; N]);
        spare.iter_mut().flatten().zip(&*rest).for_each(|(to, from)| *to = *from);
        let mut index = first;
        // Without `black_box` this loop would be unrolled, and the formula compiled twice.
        for places in black_box(&mut [blocks, spare.as_mut_slice()][..]) {
            for place in &mut **places {
                let values = F::value(constants, pairs.block::<V, N>(zero, index));
                combine(mode, wide.load(place), values * Many(repeat::<_, N>(scale))).store(place);
                index += 1;
            }
        }
        rest.iter_mut().zip(spare.iter().flatten()).for_each(|(to, from)| *to = *from);
    }
}

/// The values are summed with weights, and never stored.
struct Weighted<'a, T> {
    weights: &'a [T],
    sums: &'a mut Sums<T>,
}

impl<T: Real> Sink<T> for Weighted<'_, T> {
    #[inline(always)]
    fn drain<F: Formula, A: Arrangement<T>, V: Lanes<Real = T>, const N: usize>(
        &mut self,
        zero: V,
        pairs: A,
        constants: &[T],
        scale: V,
    ) {
        let (weights, mut total) = (self.weights, zero);
        for block in 0..pairs.len(V::WIDTH).div_ceil(N * V::WIDTH) {
            let values = F::value(constants, pairs.block::<V, N>(zero, block));
            let weights = A::weights::<V, N>(zero, weights, block);
            unroll!(strip in ..N, max 4 => { total = total.plus_product(weights.0[strip], values.0[strip]) });
        }
        let sums = &mut zero.strips_mut(self.sums)[0];
        zero.load(sums).plus_product(total, scale).store(sums);
    }
}

impl<T: Real, const K: u32> Program<'_, T, K> {
    /// Fills `out`, a whole number of strips, with the kernel on the first of `pairs`.
    pub fn evaluate(&self, simd: Simd, pairs: impl Arrangement<T>, out: &mut [T]) {
        if const { SMALL } {
            return (0..).zip(out).for_each(|(index, out)| *out = self.value_at(&pairs, index));
        }
        if self.slots() <= 1 {
            return self.run_steps(simd, (&pairs, 0), out, &mut []);
        }
        let run = self.run_len(simd);
        for (index, out) in out.chunks_mut(run).enumerate() {
            self.evaluate_run(simd, &pairs, index * run, out);
        }
    }

    /// The kernel on all of `pairs`, summed in each lane with one weight for each point.
    #[inline]
    pub fn weighted_sums<A: Arrangement<T>>(&self, simd: Simd, pairs: A, weights: &[T]) -> Sums<T> {
        let mut sums = [T::ZERO; WIDEST];
        if const { SMALL } {
            for (index, &weight) in weights.iter().enumerate() {
                sums[0] += weight * self.value_at(&pairs, index);
            }
            return sums;
        }
        // Firmware sums panels only in CG, which is not worth another copy of every formula.
        let is_sum = self.shape.is_sum || const { K & PRODUCTS == 0 && !has_network(K) };
        if is_sum && (cfg!(feature = "std") || !A::BOTH_MOVE) {
            for step in self.steps() {
                if let Some(kind) = step.kind() {
                    sweep(simd, &step, kind, &pairs, Weighted { weights, sums: &mut sums });
                }
            }
        } else {
            // A copy, or whatever holds the program could not stay in registers.
            { *self }.add_stored_runs(simd, &{ pairs }, weights, &mut sums);
        }
        sums
    }

    /// The way to sum a product, whose factors must be stored to be multiplied.
    #[inline(never)]
    fn add_stored_runs<A: Arrangement<T>>(
        &self,
        simd: Simd,
        pairs: &A,
        weights: &[T],
        sums: &mut Sums<T>,
    ) {
        let len = pairs.len(simd.width::<T>());
        let run = self.run_len(simd);
        with_scratch(run.min(len), |values| {
            for start in (0..len).step_by(run.max(1)) {
                let values = values.part_mut(..run.min(len - start));
                self.evaluate_run(simd, pairs, start, values);
                dispatch!(simd, T, |zero| {
                    let sums = &mut zero.strips_mut(sums)[0];
                    let mut total = zero.load(sums);
                    for (strip, values) in (start / zero.width()..).zip(zero.strips(values)) {
                        let Many([weight]) = A::weights(zero, weights, strip);
                        total = total.plus_product(weight, zero.load(values));
                    }
                    total.store(sums);
                });
            }
        });
    }

    #[inline(always)]
    fn slots(&self) -> usize {
        if K & PRODUCTS == 0 { 1 } else { self.shape.slots }
    }

    /// How many values to work on at once: whole blocks, few enough that all slots fit the stack.
    fn run_len(&self, simd: Simd) -> usize {
        let width = simd.width::<T>().max(4);
        4 * width * if self.shape.slots <= 4 { width } else { 1 }
    }

    /// Fills `out` with the values from `start` on, which begins a block.
    fn evaluate_run(&self, simd: Simd, pairs: &impl Arrangement<T>, start: usize, out: &mut [T]) {
        let upper_len = self.slots().saturating_sub(1) * out.len();
        with_scratch(upper_len, |upper| self.run_steps(simd, (pairs, start), out, upper));
    }

    /// Runs each step over a run of pairs, with `out` as slot 0. Unlike [`walk`](Self::walk), it fills
    /// the slots in place.
    #[inline(always)]
    fn run_steps(
        &self,
        simd: Simd,
        (pairs, start): (&impl Arrangement<T>, usize),
        out: &mut [T],
        upper_slots: &mut [T],
    ) {
        let len = out.len();
        if self.shape.is_term {
            out.fill(T::ZERO);
        }
        for step in self.steps() {
            let number = if upper_slots.is_empty() { 0 } else { step.slot() };
            let (below, above) = upper_slots.cut(number * len);
            let values = if number == 0 { &mut *out } else { below.part_mut((number - 1) * len..) };
            match step.kind() {
                None if K & PRODUCTS != 0 => fold(&step, values, above),
                _ => Slot { mode: step.mode(), start, values }.fill(simd, &step, pairs),
            }
        }
    }

    /// Sets `out` to one kernel step's values from `start` on, which begins a block.
    pub fn evaluate_step(
        simd: Simd,
        step: &Step<'_, T, K>,
        pairs: &impl Arrangement<T>,
        start: usize,
        out: &mut [T],
    ) {
        if let (true, Some(kind)) = (SMALL, step.kind()) {
            for (index, out) in (start..).zip(out) {
                *out = step.scale() * step.value(kind, pairs.fan(1, index).pair(step.features()));
            }
            return;
        }
        Slot { mode: Mode::Set, start, values: out }.fill(simd, step, pairs);
    }
}

#[inline(always)]
pub(super) fn combine<V: Number>(mode: Mode, old: V, new: V) -> V {
    match mode {
        Mode::Set => new,
        Mode::Add => old + new,
        Mode::Multiply => old * new,
    }
}

fn fold<T: Real, const K: u32>(step: &Step<'_, T, K>, slot: &mut [T], operands: &[T]) {
    let power = step.power();
    for (value, &operand) in slot.iter_mut().zip(operands) {
        *value = combine(step.mode(), *value, powi(operand, power) * step.scale());
    }
}

/// Sends one step's values to `sink`, unless it is a network.
#[inline(always)]
fn sweep<T: Real, const K: u32>(
    simd: Simd,
    step: &Step<'_, T, K>,
    kind: Kind,
    pairs: &impl Arrangement<T>,
    mut sink: impl Sink<T>,
) {
    with_formula!(kind, F => if const { !F::IS_NETWORK } {
        sweep_formula::<T, F>(simd, &step.without_set(), pairs, &mut sink);
    });
}

// With Helium a sweep is so short that the call would be 2% of it.
#[cfg_attr(not(helium), inline(never))]
fn sweep_formula<T: Real, F: Formula>(
    simd: Simd,
    step: &Step<'_, T>,
    pairs: &impl Arrangement<T>,
    sink: &mut impl Sink<T>,
) {
    dispatch!(simd, T, |zero, block = N| {
        let scale = zero.splat(step.scale());
        sink.drain::<F, _, _, N>(zero, pairs.narrow(step.features()).or_zero(), step.constants, scale);
    })
}
