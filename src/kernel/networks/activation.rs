//! The activations, and the features that each needs of a point.

use super::custom;
use super::signal::{Gaussians, Signal, Site};
use super::smooth::{Curve, Mixture, Step};
use crate::kernel::pairs::Pairs;
use crate::num::{Real, Scalar, Smooth, plus_relu_excess};

/// A network's nonlinearity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    Relu,
    LeakyRelu,
    Abs,
    Identity,
    Erf,
    Gelu,
    Sin,
    Tanh,
    Sigmoid,
    Softplus,
    Silu,
    Custom,
}

/// How an activation is worked out.
#[derive(Clone, Copy)]
pub enum Rule {
    /// x above zero, and a multiple of x below it. Scale does not matter to these.
    Kinked,
    Smooth(Curve),
    /// By its Hermite series.
    Series,
}

impl Activation {
    /// In kernel text. Their places are stored in model files, and never change.
    pub const NAMES: &[&str] = &[
        "relu",
        "leaky_relu",
        "abs",
        "identity",
        "erf",
        "gelu",
        "sin",
        "tanh",
        "sigmoid",
        "softplus",
        "silu",
        "custom",
    ];

    /// The one at this place in [`NAMES`](Self::NAMES).
    pub fn at(place: usize) -> Self {
        use Activation::*;
        let all = [Relu, LeakyRelu, Abs, Identity, Erf, Gelu, Sin, Tanh, Sigmoid, Softplus, Silu];
        all.get(place).copied().unwrap_or(Custom)
    }

    #[cfg_attr(not(small), inline(always))]
    pub(super) fn rule(self) -> Rule {
        let of = |mixture, step| Rule::Smooth(Curve::Steps(mixture, step));
        match self {
            Self::Relu | Self::LeakyRelu | Self::Abs | Self::Identity => Rule::Kinked,
            Self::Sin => Rule::Smooth(Curve::Sine),
            Self::Erf => of(Mixture::Normal(0.5), Step::Centred),
            Self::Gelu => of(Mixture::Normal(1.0), Step::Gating),
            Self::Tanh => of(Mixture::Logistic(0.25), Step::Centred),
            Self::Sigmoid => of(Mixture::Logistic(1.0), Step::Plain),
            Self::Softplus => of(Mixture::Logistic(1.0), Step::Integrated),
            Self::Silu => of(Mixture::Logistic(1.0), Step::Gating),
            Self::Custom => Rule::Series,
        }
    }

    /// For a kinked activation: its mean square over that of its argument, and its kink, which is
    /// 0 for a straight line, 1 for `relu` and 2 for `abs`.
    pub fn power_and_kink<S: Scalar>(self, slope: S) -> (S, S) {
        let one = S::literal(1.0);
        let below = match self {
            Self::Relu => S::literal(0.0),
            Self::LeakyRelu => slope,
            Self::Abs => S::literal(-1.0),
            _ => one,
        };
        let both_sides = one + below * below;
        (both_sides * S::literal(0.5), (one - below) * (one - below) / both_sides)
    }
}

impl Rule {
    /// The features that it keeps for each unit.
    #[inline(always)]
    pub fn site_len(self) -> usize {
        match self {
            Self::Kinked => 0,
            Self::Smooth(_) => 2,
            Self::Series => custom::TERMS,
        }
    }

    /// Writes those features for a unit whose input has this sd, and returns the root mean square
    /// of its output. A kinked one's constant factor is left to the weights.
    #[cfg_attr(not(small), inline(always))]
    pub fn prepare<S: Scalar>(self, table: &[S], sd: S, site: &mut [S]) -> S {
        match self {
            Self::Kinked => sd,
            Self::Smooth(curve) => prepare_smooth(curve, sd, site),
            Self::Series => custom::prepare(table, sd, site),
        }
    }

    #[cfg_attr(not(small), inline(always))]
    pub fn activate<T: Real, P: Pairs<T>>(
        self,
        kink: P::Block,
        input: Gaussians<P::Block>,
        site: Site<P>,
    ) -> Signal<P::Block> {
        match self {
            Self::Kinked => kinked(kink, input),
            Self::Smooth(curve) => smooth(curve, input, site.get(0), site.get(1)),
            Self::Series => custom::activate(input, site),
        }
    }
}

#[inline(never)]
fn prepare_smooth<S: Scalar>(curve: Curve, sd: S, site: &mut [S]) -> S {
    let itself = Gaussians { near: S::literal(0.0), far: S::literal(2.0) };
    let (size, per_size) = root_and_reciprocal(curve.moments((sd, sd), itself).values);
    if let [first, second] = site {
        (*first, *second) = (sd, per_size);
    }
    size
}

/// √x and 1/√x, or 0 for that if x is too small to have one.
#[cfg_attr(not(small), inline(always))]
pub fn root_and_reciprocal<S: Scalar>(squared: S) -> (S, S) {
    let root = squared.root();
    let is_large = squared.real() >= Real::MIN_POSITIVE;
    (root, if is_large { S::literal(1.0) / root } else { S::literal(0.0) })
}

/// The correlation becomes c + kink·J(−c), where J is ReLU's map (Cho and Saul, 2009).
#[inline(always)]
fn kinked<V: Smooth>(kink: V, input: Gaussians<V>) -> Signal<V> {
    let (one, half) = (kink.constant(1.0), kink.constant(0.5));
    let gap = input.near.at_most(input.far);
    let excess = plus_relu_excess(kink.constant(0.0), one - gap, gap);
    let lack = ((one - half * kink) * input.near).plus_product(kink, half * gap - excess);
    let half_arcsine = (input.correlation() / (one + input.sine_squared().root())).atan();
    let angle = half.minus_product(half_arcsine, kink.constant(core::f64::consts::FRAC_2_PI));
    Signal { correlation: one - lack, lack, tangent: one.minus_product(kink, angle) }
}

#[inline(always)]
fn smooth<V: Smooth>(
    curve: Curve,
    input: Gaussians<V>,
    sds: (V, V),
    per_sizes: (V, V),
) -> Signal<V> {
    let (moments, per_size) = (curve.moments(sds, input), per_sizes.0 * per_sizes.1);
    let correlation = moments.values * per_size;
    // No curve is as steep as √2, which bounds the lack. That makes it exactly zero for equal
    // points, where a deep network would otherwise blow up its rounding.
    let apart = input.half_squared_difference(sds);
    let lack = (apart.constant(1.0) - correlation).abs().at_most((apart + apart) * per_size);
    Signal { correlation, lack, tangent: moments.slopes * (sds.0 * sds.1) * per_size }
}
