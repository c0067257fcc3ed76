//! A program on one pair of points at a time. That gives a point's variance, and it is all the
//! evaluator that a [small](SMALL) build links.

use super::evaluate::combine;
use super::fan::{Fan, Pair, Strided};
use super::networks::Network;
use super::{Arrangement, Formula, Kind, Mode, PRODUCTS, Program, Step, with_formula};
use crate::num::{Real, SMALL, powi};

impl<T: Real, const K: u32> Program<'_, T, K> {
    /// k(x, x), from the features of x.
    pub fn variance(&self, point: Strided<'_, T>) -> T {
        let itself = Fan::with_itself(point, self.shape.features);
        if const { SMALL } {
            return self.value(&itself);
        }
        self.interpret(|step, kind| {
            with_formula!(kind, F => F::variance(step.constants, itself.pair(step.features())))
        })
    }

    /// The kernel on one of some pairs, or zero past the last.
    #[inline(never)]
    pub(super) fn value_at(&self, pairs: &impl Arrangement<T>, index: usize) -> T {
        let fan = pairs.fan(1, index);
        if fan.lanes == 0 { T::ZERO } else { self.value(&fan) }
    }

    #[inline(never)]
    fn value(&self, fan: &Fan<'_, T>) -> T {
        self.interpret(|step, kind| step.value(kind, fan.pair(step.features())))
    }

    /// Combines what `kernel` gives for each kernel step.
    #[inline(always)]
    fn interpret(&self, kernel: impl Fn(&Step<'_, T, K>, Kind) -> T) -> T {
        self.walk(
            #[inline(always)]
            |step, slot, base| {
                let value = match step.kind() {
                    Some(kind) => kernel(step, kind),
                    None if K & PRODUCTS == 0 => return slot,
                    None => powi(base, step.power()),
                };
                let mode = if K & PRODUCTS == 0 { Mode::Add } else { step.mode() };
                combine(mode, slot, value * step.scale())
            },
        )
    }
}

impl<T: Real, const K: u32> Step<'_, T, K> {
    /// The value of its kernel, before its scale.
    #[inline(always)]
    pub(super) fn value(&self, kind: Kind, pair: Pair<'_, T>) -> T {
        if kind.is_network() {
            return Network::decode(self.constants).one_value(self.constants, pair);
        }
        with_formula!(kind, F => F::value(self.constants, pair))
    }
}
