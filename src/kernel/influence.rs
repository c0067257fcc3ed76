//! The chain rule through a program's sums, products and powers.

use super::Arrangement;
use super::evaluate::combine;
use super::{Mode, Program, Shape, Step};
use crate::num::{Real, Simd, powi};

impl Shape {
    /// The scratch that [`Program::weigh_steps`] needs for so many pairs.
    pub const fn tape_len(self, pairs: usize) -> usize {
        if self.is_sum { 0 } else { (self.steps + self.slots + 1).saturating_mul(pairs) }
    }
}

impl<T: Real, const K: u32> Program<'_, T, K> {
    /// Shows `visit` each kernel step, with its number among those and its own weight on each pair:
    /// the pair's weight times the derivative of the whole kernel by that step's value.
    ///
    /// `weights` are for the pairs from `start` on, which begins a block.
    pub fn weigh_steps(
        self,
        simd: Simd,
        (pairs, start): (&impl Arrangement<T>, usize),
        weights: &[T],
        tape: &mut [T],
        mut visit: impl FnMut(usize, &Step<'_, T, K>, &[T]),
    ) {
        let kernels = self.steps().filter(|step| step.kind().is_some()).enumerate();
        if self.shape.is_sum {
            return kernels.for_each(|(index, step)| visit(index, &step, weights));
        }
        let len = weights.len();
        let (value, tape) = tape.split_at_mut(len);
        let (slots, influences) = tape.split_at_mut(self.shape.slots * len);
        slots[..len].fill(T::ZERO);

        // The kernel steps whose values have gone into a slot are a run. The walk keeps its start.
        let mut seen = 0;
        self.walk(|step, first_old, first_in_base| {
            let above = &mut slots[(step.slot() + 1) * len..];
            let mut first_new = seen;
            if step.kind().is_some() {
                Self::evaluate_step(simd, step, pairs, start, value);
                influences[seen * len..][..len].copy_from_slice(weights);
                seen += 1;
            } else {
                first_new = first_in_base;
                let power = step.power().max(1);
                for (value, operand) in value.iter_mut().zip(above) {
                    let lower_power = step.scale() * powi(*operand, power - 1);
                    (*value, *operand) =
                        (lower_power * *operand, lower_power * T::from_count(power));
                }
                let derivative = &slots[(step.slot() + 1) * len..][..len];
                multiply_each(&mut influences[first_new * len..seen * len], derivative);
            }
            let slot = &mut slots[step.slot() * len..][..len];
            if step.mode() == Mode::Multiply {
                multiply_each(&mut influences[first_old * len..first_new * len], value);
                multiply_each(&mut influences[first_new * len..seen * len], slot);
            }
            slot.iter_mut()
                .zip(&*value)
                .for_each(|(old, &new)| *old = combine(step.mode(), *old, new));
            if step.mode() == Mode::Set { first_new } else { first_old }
        });
        kernels
            .zip(influences.chunks(len))
            .for_each(|((index, step), own)| visit(index, &step, own));
    }
}

fn multiply_each<T: Real>(runs: &mut [T], factors: &[T]) {
    for run in runs.chunks_mut(factors.len()) {
        run.iter_mut().zip(factors).for_each(|(value, &factor)| *value *= factor);
    }
}
