//! One unit of one layer: the recursion that every wiring shares.
//!
//! With gains γ and γ′ for two points, a unit's input has the correlation c = Σ γγ′·ρ, where ρ is 1
//! for the bias and inputs, and the correlation of the outputs for a unit below. The activation
//! turns c into this unit's ρ. The tangent kernel, over the sds, is θ = c + Σ γγ′·(dρ/dc)·θ below.

use super::activation::Rule;
use super::signal::{Gaussians, Signal, Site};
use crate::kernel::pairs::Pairs;
use crate::num::{Number, Real, Smooth, relu_correlation};

/// The gains into a unit. A [`Layer`] reads only some of this, and the rest compiles to nothing.
#[derive(Clone, Copy)]
pub struct Feed<V> {
    /// Σ γγ′ over the bias and inputs. A wiring may move terms of c between this and the signal.
    pub direct: V,
    /// Σ (γ − γ′)² and Σ (γ + γ′)² over everything.
    differences: V,
    sums: V,
}

impl<V: Number> Feed<V> {
    #[inline(always)]
    pub fn bias((x, z): (V, V)) -> Self {
        Self { direct: x * z, differences: (x - z) * (x - z), sums: (x + z) * (x + z) }
    }

    #[inline(always)]
    pub fn with_input(self, (x, z): (V, V)) -> Self {
        Self { direct: self.direct.plus_product(x, z), ..self.with_unit((x, z)) }
    }

    #[inline(always)]
    pub fn with_unit(self, (x, z): (V, V)) -> Self {
        let differences = self.differences.plus_product(x - z, x - z);
        Self { differences, sums: self.sums.plus_product(x + z, x + z), ..self }
    }
}

/// A way to work out a unit.
pub trait Layer<V: Number>: Copy {
    /// Whether it reads the lack and the tangent of the units below, rather than their correlation.
    #[inline(always)]
    fn is_sharp(self) -> bool {
        false
    }

    /// The features that each unit has beside its gains.
    #[inline(always)]
    fn site_len(self) -> usize {
        0
    }

    /// What the unit passes on, given the gain-weighted sum of the signals from `below`.
    fn unit<T: Real, P: Pairs<T, Block = V>>(
        self,
        feed: Feed<V>,
        below: Signal<V>,
        site: Site<P>,
    ) -> Signal<V>;

    /// What a signal adds to the kernel when it is read out.
    #[inline(always)]
    fn read_out(self, signal: Signal<V>) -> V {
        if self.is_sharp() { signal.correlation + signal.tangent } else { signal.correlation }
    }
}

/// The NNGP of `relu`, whose map is gentle enough to work on c itself.
#[derive(Clone, Copy)]
pub struct Relu;

impl<V: Number> Layer<V> for Relu {
    #[inline(always)]
    fn unit<T: Real, P: Pairs<T>>(self, feed: Feed<V>, below: Signal<V>, _: Site<P>) -> Signal<V> {
        Signal::direct(relu_correlation(feed.direct + below.correlation))
    }
}

/// The NNGP of any kinked activation: a blend of `relu` and a straight line.
#[derive(Clone, Copy)]
pub struct Kinked<V> {
    pub kink: V,
}

impl<V: Number> Layer<V> for Kinked<V> {
    #[inline(always)]
    fn unit<T: Real, P: Pairs<T>>(self, feed: Feed<V>, below: Signal<V>, _: Site<P>) -> Signal<V> {
        let c = feed.direct + below.correlation;
        Signal::direct(c.plus_product(self.kink, relu_correlation(c) - c))
    }
}

/// Any network.
#[derive(Clone, Copy)]
pub struct Sharp<V> {
    pub rule: Rule,
    pub kink: V,
    pub has_tangent: bool,
}

impl<V: Smooth> Layer<V> for Sharp<V> {
    #[inline(always)]
    fn is_sharp(self) -> bool {
        true
    }

    #[inline(always)]
    fn site_len(self) -> usize {
        self.rule.site_len()
    }

    #[inline(always)]
    fn unit<T: Real, P: Pairs<T, Block = V>>(
        self,
        feed: Feed<V>,
        below: Signal<V>,
        site: Site<P>,
    ) -> Signal<V> {
        let half = self.kink.constant(0.5);
        let near = below.lack.plus_product(half, feed.differences);
        let input = Gaussians { near, far: half * feed.sums - below.lack };
        let output = self.rule.activate(self.kink, input, site);
        let tangent = output.tangent * (input.correlation() + below.tangent);
        Signal { tangent: if self.has_tangent { tangent } else { half.constant(0.0) }, ..output }
    }
}

/// A [`Sharp`] or a [`Kinked`] layer, chosen at each unit, so that a wiring is compiled once.
#[derive(Clone, Copy)]
pub struct Either<V> {
    pub sharp: Sharp<V>,
    pub is_sharp: bool,
}

impl<V: Smooth> Layer<V> for Either<V> {
    fn is_sharp(self) -> bool {
        self.is_sharp
    }

    fn site_len(self) -> usize {
        self.sharp.site_len()
    }

    fn unit<T: Real, P: Pairs<T, Block = V>>(
        self,
        feed: Feed<V>,
        below: Signal<V>,
        site: Site<P>,
    ) -> Signal<V> {
        if self.is_sharp {
            self.sharp.unit(feed, below, site)
        } else {
            Kinked { kink: self.sharp.kink }.unit(feed, below, site)
        }
    }
}
