//! A network as a program holds it.
//!
//! Its last feature is the point's own variance, which takes a pass through the network to find.

use super::layer::{Either, Kinked, Layer, Sharp};
use super::{Activation, Chain, Convolution, Rule, TABLE_LEN, Weights};
use crate::kernel::fan::Fan;
use crate::kernel::formula::{LEADING, first};
use crate::kernel::pairs::Pairs;
use crate::num::{Real, SMALL, Scalar, Spill};

#[derive(Clone, Copy)]
pub enum Wiring {
    Chain(Chain),
    Convolution(Convolution),
}

/// The whole numbers among a network's constants.
#[derive(Clone, Copy)]
pub struct Network {
    pub activation: Activation,
    pub has_tangent: bool,
    pub wiring: Wiring,
}

/// Places among the constants.
const BIAS: usize = 0;
const GAIN: usize = 1;
const KINK: usize = 2;

impl Network {
    /// The constants before any table, given the variances `b` and `w` and `leaky_relu`'s slope.
    pub fn encode<S: Scalar>(self, [b, w, slope]: [S; 3]) -> [S; LEADING] {
        let wiring = match self.wiring {
            Wiring::Chain(Chain { units, first_inputs, later_inputs, is_ragged }) => {
                [is_ragged.into(), units, first_inputs, later_inputs, 0, 0, 0]
            }
            Wiring::Convolution(Convolution { depth, sides, channels, filter, is_pooled }) => [
                2 + usize::from(is_pooled),
                depth,
                sides[0],
                sides[1],
                channels,
                filter[0],
                filter[1],
            ],
        };
        let whole = [self.activation as usize, self.has_tangent.into()].into_iter().chain(wiring);
        let mut constants = [b.root(); LEADING];
        let (power, kink) = self.activation.power_and_kink(slope);
        (constants[GAIN], constants[KINK]) = ((w * power).root(), kink);
        for (constant, whole) in constants[KINK + 1..].iter_mut().zip(whole) {
            *constant = S::count(whole);
        }
        constants
    }

    #[inline(never)]
    pub fn decode<S: Scalar>(constants: &[S]) -> Self {
        let whole = first::<S, LEADING>(constants).map(|constant| constant.real().to_count());
        let [_, _, _, activation, tangent, layout, units, a, b, channels, rows, columns] = whole;
        let wiring = match layout {
            0 | 1 => Wiring::Chain(Chain {
                units,
                first_inputs: a,
                later_inputs: b,
                is_ragged: layout == 1,
            }),
            _ => Wiring::Convolution(Convolution {
                depth: units,
                sides: [a.max(1), b.max(1)],
                channels: channels.max(1),
                filter: [rows, columns],
                is_pooled: layout > 2,
            }),
        };
        Self { activation: Activation::at(activation), has_tangent: tangent > 0, wiring }
    }

    pub fn constant_count(self) -> usize {
        LEADING + if self.activation == Activation::Custom { TABLE_LEN } else { 0 }
    }

    pub fn features(self) -> usize {
        let site_len = self.activation.rule().site_len();
        let own = match self.wiring {
            Wiring::Chain(chain) => chain.features(site_len),
            Wiring::Convolution(convolution) => convolution.features(site_len),
        };
        own.saturating_add(1)
    }

    /// The numbers of scratch for one pair.
    pub fn scratch_len(self) -> usize {
        match self.wiring {
            Wiring::Chain(_) => 0,
            Wiring::Convolution(convolution) => convolution.scratch_len(self.is_sharp()),
        }
    }

    /// The most steps that a point may use, if its first input counts them.
    pub fn most_steps(self) -> Option<usize> {
        match self.wiring {
            Wiring::Chain(Chain { units, is_ragged: true, .. }) => Some(units),
            _ => None,
        }
    }

    /// How many length scales one unit of a scaled input is, at most, if it is smooth.
    #[cfg(feature = "desktop")]
    pub fn steepness(constants: &[f64]) -> Option<f64> {
        let (network, [_, gain]) = (Self::decode(constants), first(constants));
        let layers = match network.wiring {
            Wiring::Chain(chain) => chain.units,
            Wiring::Convolution(convolution) => convolution.depth,
        };
        let is_smooth = matches!(network.activation.rule(), Rule::Smooth(_));
        // No curve is as steep as √2.
        let each = core::f64::consts::SQRT_2 * gain.max(1.0);
        (is_smooth && network.most_steps().is_none()).then(|| crate::num::powi(each, layers))
    }

    fn is_sharp(self) -> bool {
        self.has_tangent || !matches!(self.activation.rule(), Rule::Kinked)
    }

    #[inline(never)]
    pub fn embed<S: Scalar>(
        constants: &[S],
        inputs: &mut dyn Iterator<Item = S>,
        features: &mut [S],
    ) {
        let (network, [bias, gain]) = (Self::decode(constants), first(constants));
        let weights = Weights { bias, gain, table: constants.get(LEADING..).unwrap_or_default() };
        let rule = network.activation.rule();
        match network.wiring {
            Wiring::Chain(chain) => chain.embed((rule, weights), inputs, features),
            Wiring::Convolution(convolution) => {
                convolution.embed((rule, weights), inputs, features)
            }
        }
        if let (Some(constants), Some([own @ .., variance])) =
            (S::plain(constants), S::plain_mut(features))
        {
            let itself = Fan::with_itself((&*own).into(), own.len());
            *variance = network.one_value(constants, itself.pair(0..own.len()));
        }
    }

    /// The kernel on a block of pairs, given [`scratch_len`](Self::scratch_len) blocks of scratch.
    #[inline(always)]
    pub(super) fn value<T: Real, P: Pairs<T, Block: Spill>>(
        self,
        constants: &[T],
        pairs: P,
        scratch: &mut [T],
    ) -> P::Block {
        let (rule, kink) = (self.activation.rule(), pairs.constant(constants, KINK));
        let (sharp, is_sharp) =
            (Sharp { rule, kink, has_tangent: self.has_tangent }, self.is_sharp());
        if const { SMALL } {
            self.value_with(Either { sharp, is_sharp }, constants, pairs, scratch)
        } else if is_sharp {
            self.value_with(sharp, constants, pairs, scratch)
        } else {
            self.value_with(Kinked { kink }, constants, pairs, scratch)
        }
    }

    #[inline(always)]
    fn value_with<T: Real, P: Pairs<T, Block: Spill>>(
        self,
        layer: impl Layer<P::Block>,
        constants: &[T],
        pairs: P,
        scratch: &mut [T],
    ) -> P::Block {
        match self.wiring {
            Wiring::Chain(chain) => chain.value(layer, pairs),
            Wiring::Convolution(convolution) => {
                convolution.value(layer, pairs.constant(constants, BIAS), pairs, scratch)
            }
        }
    }
}
