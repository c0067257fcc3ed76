//! The values that pass between a network's wiring, its layers and its activations.

use crate::kernel::pairs::Pairs;
use crate::num::{Number, Real};

/// The real numbers among a network's constants.
#[derive(Clone, Copy)]
pub struct Weights<'a, S> {
    /// √b.
    pub bias: S,
    /// √w, times the root mean square of a kinked activation on a unit Gaussian.
    pub gain: S,
    /// A custom activation's samples.
    pub table: &'a [S],
}

/// What a unit passes on, for a block of pairs.
#[derive(Clone, Copy)]
pub struct Signal<V> {
    /// ρ.
    pub correlation: V,
    /// 1 − ρ, with all its digits.
    pub lack: V,
    /// From an activation, dρ/dc; from a layer, that times θ.
    pub tangent: V,
}

impl<V: Number> Signal<V> {
    /// One that has nothing but a correlation.
    #[inline(always)]
    pub fn direct(correlation: V) -> Self {
        let zero = correlation.constant(0.0);
        Self { correlation, lack: zero, tangent: zero }
    }

    #[inline(always)]
    pub fn times(self, gain: V) -> Self {
        let Self { correlation, lack, tangent } = self;
        Self { correlation: correlation * gain, lack: lack * gain, tangent: tangent * gain }
    }
}

/// A correlation c as 1 − c and 1 + c. Near ±1, c itself has lost the digits that its angle needs.
#[derive(Clone, Copy)]
pub struct Gaussians<V> {
    pub near: V,
    pub far: V,
}

impl<V: Number> Gaussians<V> {
    #[inline(always)]
    pub fn correlation(self) -> V {
        (self.far - self.near) * self.near.constant(0.5)
    }

    /// 1 − c².
    #[inline(always)]
    pub fn sine_squared(self) -> V {
        self.near * self.far
    }

    /// ½·E[(u − v)²], given their sds.
    #[inline(always)]
    pub fn half_squared_difference(self, (u, v): (V, V)) -> V {
        ((u - v) * (u - v) * u.constant(0.5)).plus_product(u * v, self.near)
    }
}

/// Where the features of a unit start in a pair's first point, and in its second.
#[derive(Clone, Copy)]
pub struct Site<P> {
    pub pairs: P,
    pub starts: (usize, usize),
}

impl<P> Site<P> {
    #[inline(always)]
    pub fn get<T: Real>(self, feature: usize) -> (P::Block, P::Block)
    where
        P: Pairs<T>,
    {
        self.pairs.across(self.starts.0 + feature, self.starts.1 + feature)
    }
}
