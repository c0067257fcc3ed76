//! Chebyshev series in several inputs, summed by Clenshaw's recurrence.
//!
//! A series is a count and then its coefficients, highest degree first. Those of the last input are
//! numbers, counted in pairs. Those of any other are series in the inputs after it. So each stops
//! where its terms become negligible, which leaves out most of a full grid.

use crate::num::{Number, Real, keep_rolled};

/// The numbers not yet read. It recurses once for each input.
#[derive(Clone, Copy)]
pub struct Series<'a, T>(pub &'a [T]);

impl<'a, T: Real> Series<'a, T> {
    /// Passes over one series, if it is whole.
    pub fn skip(&mut self, inputs: usize) -> Option<()> {
        let count = self.count()?;
        if inputs > 1 {
            return (0..count).try_for_each(|_| self.skip(inputs - 1));
        }
        self.0 = self.0.get(count.checked_mul(2)?..)?;
        Some(())
    }

    /// Reads one series, and sums it at a place from −1 to 1 for the first input and for each other.
    pub fn sum<V: Number<Real = T>>(&mut self, x: V, others: &[V]) -> V {
        // A copy stays in registers.
        let mut unread = *self;
        let sum = match *others {
            [] => unread.sum_numbers(x),
            [y] => unread.sum_series(
                x,
                #[inline(always)]
                |series| series.sum_numbers(y),
            ),
            [y, ref rest @ ..] => unread.sum_deep(x, y, rest),
        };
        *self = unread;
        sum
    }

    #[inline(always)]
    fn sum_deep<V: Number<Real = T>>(&mut self, x: V, y: V, rest: &[V]) -> V {
        self.sum_series(x, |series| {
            let mut inner = *series;
            let sum = inner.sum(y, rest);
            *series = inner;
            sum
        })
    }

    #[inline(always)]
    fn count(&mut self) -> Option<usize> {
        self.0.split_off_first().map(|word| word.to_word())
    }

    #[inline(always)]
    fn sum_series<V: Number<Real = T>>(&mut self, x: V, next: impl Fn(&mut Self) -> V) -> V {
        let (mut last, mut before) = (x.constant(0.0), x.constant(0.0));
        for _ in 0..self.count().unwrap_or(0) {
            (last, before) = ((next(self) - before).plus_product(x + x, last), last);
            keep_rolled();
        }
        last.minus_product(x, before)
    }

    #[inline(always)]
    fn sum_numbers<V: Number<Real = T>>(&mut self, x: V) -> V {
        let len = self.count().unwrap_or(0).wrapping_mul(2);
        let numbers: &'a [T] = self.0.split_off(..len).unwrap_or_default();
        let [[highest, next], rest @ ..] = numbers.as_chunks().0 else { return x.constant(0.0) };
        let mut before = x.splat(*highest);
        let mut last = x.splat(*next).plus_product(x + x, before);
        for &[higher, lower] in rest {
            before = (x.splat(higher) - before).plus_product(x + x, last);
            last = (x.splat(lower) - last).plus_product(x + x, before);
            keep_rolled();
        }
        last.minus_product(x, before)
    }
}
