//! Derivatives of one step, from its own formula run on dual numbers.
//!
//! The per-point stage gives the slope of each feature along a direction: a hyperparameter, or one
//! of a query's inputs. The per-pair stage then sums the weighted slopes of the kernel.

use core::ops::Range;

use super::Arrangement;
use super::networks::Network;
use super::pairs::Pairs;
use super::{Formula, Point, Step, with_formula};
use crate::num::{Dual, Lanes, Many, Number, Plain, Real, SMALL, Simd, dispatch, repeat, unroll};

/// Dual numbers take twice the registers, so blocks are half the usual size.
const STRIPS: usize = if SMALL { 1 } else { 2 };

/// Works out a point's features with their slopes. `input(i, x)` gives the `i`th scaled input, whose
/// value is `x`, its slope.
pub fn embed_slopes<T: Real, const K: u32>(
    step: &Step<'_, T, K>,
    constants: &[Dual<T>],
    point: &impl Point,
    input: impl Fn(usize, T) -> Dual<T>,
    features: &mut [Dual<T>],
) {
    let scaled = step.columns().map(|column| column.read(point)).enumerate();
    let inputs = scaled.map(|(seen, value)| input(seen, value));
    if let Some(kind) = step.kind() {
        with_formula!(kind, F => F::embed(constants, inputs, features));
    }
}

/// A direction in which a step changes.
#[derive(Clone, Copy)]
pub struct Tangent<'a, T, A> {
    /// The slopes of the step's own features, arranged as the pairs are.
    pub features: A,
    /// The slopes of its constants; empty if they have none.
    pub constants: &'a [T],
    /// Whether to keep each feature's share apart, which a [separable](Formula::SEPARABLE) kernel
    /// can do in one pass.
    pub by_feature: bool,
}

impl<T: Real, const K: u32> Step<'_, T, K> {
    pub fn is_separable(&self) -> bool {
        self.kind().is_some_and(|kind| with_formula!(kind, F => F::SEPARABLE))
    }

    /// Adds to strips of `sums`: first the step's values on the pairs from `start` on, and then
    /// their slopes, all weighted. The pairs have just its features, and there is an even number of
    /// strips of weights.
    pub fn add_slopes<A: Arrangement<T>>(
        &self,
        simd: Simd,
        pairs: (A, usize),
        tangent: &Tangent<'_, T, A>,
        weights: &[T],
        sums: &mut [T],
    ) {
        let Some(kind) = self.kind() else { return };
        let step = self.without_set();
        with_formula!(kind, F => if const { F::IS_NETWORK } {
            Network::add_slopes(simd, (self.constants, self.scale()), pairs, tangent, weights, sums);
        } else if F::SEPARABLE && tangent.by_feature {
            step.sweep_slopes::<F, A, { F::SEPARABLE }>(simd, pairs, tangent, weights, sums);
        } else {
            step.sweep_slopes::<F, A, false>(simd, pairs, tangent, weights, sums);
        });
    }
}

impl<T: Real> Step<'_, T> {
    #[inline(never)]
    fn sweep_slopes<F: Formula, A: Arrangement<T>, const BY_FEATURE: bool>(
        &self,
        simd: Simd,
        (pairs, start): (A, usize),
        tangent: &Tangent<'_, T, A>,
        weights: &[T],
        sums: &mut [T],
    ) {
        dispatch!(simd, T, |zero| {
            let Some((total, slopes)) = zero.strips_mut(sums).split_first_mut() else { return };
            let (blocks, first) =
                (Many(repeat::<_, STRIPS>(zero)), start / (STRIPS * zero.width()));
            for (index, weights) in (first..).zip(blocks.strips(weights)) {
                let weights = blocks.load(weights) * blocks.splat(self.scale());
                let pairs = Moving {
                    places: pairs.block::<_, STRIPS>(zero, index),
                    slopes: tangent.features.block::<_, STRIPS>(zero, index),
                    both_move: A::BOTH_MOVE,
                    constants: tangent.constants,
                    seed_distance: BY_FEATURE,
                };
                let Dual([value, slope]) = F::value(self.constants, pairs);
                accumulate(total, weights, value);
                if BY_FEATURE {
                    let weights = weights * (slope + slope);
                    for (feature, sum) in (0..pairs.features()).zip(&mut *slopes) {
                        let (x, z) = pairs.get(feature);
                        accumulate(sum, weights * (x - z).value(), (x - z).slope());
                    }
                } else {
                    accumulate(&mut slopes[0], weights, slope);
                }
            }
        })
    }
}

#[inline(always)]
fn accumulate<V: Lanes>(sum: &mut V::Array, weights: Many<V, STRIPS>, values: Many<V, STRIPS>) {
    let mut total = weights.0[0].load(sum);
    unroll!(strip in ..STRIPS, max 2 => { total = total.plus_product(weights.0[strip], values.0[strip]) });
    total.store(sum);
}

/// Pairs whose features have slopes.
#[derive(Clone, Copy)]
pub(super) struct Moving<'a, T, P> {
    pub places: P,
    pub slopes: P,
    pub both_move: bool,
    pub constants: &'a [T],
    /// Gives the squared distance a slope of 1, so that a formula returns its derivative by that.
    pub seed_distance: bool,
}

impl<T: Real, P: Pairs<T, Block: Plain>> Pairs<T> for Moving<'_, T, P> {
    type Block = Dual<P::Block>;

    #[inline(always)]
    fn zero(self) -> Self::Block {
        Dual(repeat(self.places.zero()))
    }

    #[inline(always)]
    fn features(self) -> usize {
        self.places.features()
    }

    #[inline(always)]
    fn slice(self, range: Range<usize>) -> Self {
        Self { places: self.places.slice(range.clone()), slopes: self.slopes.slice(range), ..self }
    }

    #[inline(always)]
    fn get(self, feature: usize) -> (Self::Block, Self::Block) {
        self.across(feature, feature)
    }

    #[inline(always)]
    fn across(self, first: usize, second: usize) -> (Self::Block, Self::Block) {
        let ((x, z), (dx, dz)) =
            (self.places.across(first, second), self.slopes.across(first, second));
        (Dual([x, if self.both_move { dx } else { self.places.zero() }]), Dual([z, dz]))
    }

    #[inline(always)]
    fn constant(self, constants: &[T], index: usize) -> Self::Block {
        let slopes = if self.seed_distance { &[] } else { self.constants };
        Dual([self.places.constant(constants, index), self.places.constant(slopes, index)])
    }

    #[inline(always)]
    fn squared_distance(self) -> Self::Block {
        let value = self.places.squared_distance();
        if self.seed_distance {
            return Dual([value, value.constant(1.0)]);
        }
        let mut half_slope = self.places.zero();
        for feature in 0..self.features() {
            let (x, z) = self.get(feature);
            half_slope = half_slope.plus_product((x - z).value(), (x - z).slope());
        }
        Dual([value, half_slope + half_slope])
    }
}
