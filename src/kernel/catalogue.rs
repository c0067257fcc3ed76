//! The list of kernels. To add one, write its [`Formula`] and give it a row here.

use super::formula::{Argument, Formula};
use crate::num::Real;

/// `$d` is a dollar sign, for the macro that this one defines.
macro_rules! catalogue {
    ($d:tt $($(#[$doc:meta])* $kind:ident = $code:literal,)* ; $($case:ident = $case_code:literal,)*) => {
        /// A kernel of the language.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum Kind {
            $($(#[$doc])* $kind = $code,)*
            $(#[doc(hidden)] $case = $case_code,)*
        }

        impl Kind {
            /// Every kernel.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The kernel with this number in a compiled program, if it is in the set `K`.
            #[inline(always)]
            pub(crate) fn from_code<const K: u32>(code: usize) -> Option<Self> {
                match code {
                    $($code if const { Self::$kind.is_in(K) } => Some(Self::$kind),)*
                    $($case_code if const { Self::$case.is_in(K) } => Some(Self::$case),)*
                    _ => None,
                }
            }
        }

        /// Evaluates `$body` with `$F` as the [`Formula`] of `$kind`.
        macro_rules! with_formula {
            ($d kind:expr, $d F:ident => $d body:expr) => {
                match $d kind {
                    $($crate::kernel::Kind::$kind => {
                        type $d F = $crate::kernel::formulas::$kind;
                        $d body
                    })*
                    $($crate::kernel::Kind::$case => {
                        type $d F = $crate::kernel::formulas::$case;
                        $d body
                    })*
                }
            };
        }
        pub(crate) use with_formula;
    };
}

// The numbers are stored in model files, and never change. After the semicolon come special cases
// that only compiled programs have.
catalogue! { $
    /// `rbf(l)`: exp(−r²/2).
    Rbf = 1,
    /// `matern12(l)`: exp(−r).
    Matern12 = 2,
    /// `matern32(l)`: (1 + s)·exp(−s), with s = √3·r.
    Matern32 = 3,
    /// `matern52(l)`: (1 + s + s²/3)·exp(−s), with s = √5·r.
    Matern52 = 4,
    /// `rq(l, alpha)`: (1 + r²/(2·alpha))^−alpha.
    Rq = 5,
    /// `periodic(l, p)`: exp(−2·Σ sin²(πΔᵢ/pᵢ)/lᵢ²).
    Periodic = 6,
    /// `cosine(p)`: cos(2π·Σ Δᵢ/pᵢ).
    Cosine = 7,
    /// `linear(b)`: x·z + b.
    Linear = 8,
    /// `poly(degree, b)`: (x·z + b)^degree.
    Poly = 9,
    /// `wendland(l, q)`: a polynomial in r that is zero from r = 1 on.
    Wendland = 10,
    /// `white(v)`: observation noise.
    White = 12,
    /// `nngp(act, depth, w, b, w_in)`: an infinitely wide dense network.
    Nngp = 13,
    /// `ntk(…)`: its neural tangent kernel.
    Ntk = 14,
    /// `conv_nngp(act, shape, filter, depth, w, b, w_in, readout)`: a convolutional one.
    ConvNngp = 15,
    /// `conv_ntk(…)`: its neural tangent kernel.
    ConvNtk = 16,
    /// `rnn_nngp(act, features, w, b, w_in, ragged)`: a recurrent one.
    RnnNngp = 17,
    /// `category()`: 1 if whole-number inputs are equal, and otherwise 0.
    Category = 18,
    ;
    ReluNngp = 11,
}

/// The set of everything that a model can need.
///
/// A [`Kernel`](crate::Kernel) or a [`Model`](crate::Model) has such a set as its last parameter,
/// and a program links only what is in it. `kernel!` and `include_model!` infer a smaller one.
pub const ALL_KERNELS: u32 = u32::MAX;

// Beside a bit for each kernel's code, a set has these.

/// A program that is more than a sum of kernels.
pub const PRODUCTS: u32 = 1;
/// A linear prior mean, noise that varies, or targets that are logarithms.
pub const TRENDS: u32 = 1 << 29;
/// More than one target.
pub const TARGETS: u32 = 1 << 30;
/// Conjugate gradients.
pub const CG: u32 = 1 << 31;

pub const fn has_network(set: u32) -> bool {
    let (mut kinds, mut found) = (Kind::ALL, false);
    while let [kind, rest @ ..] = kinds {
        (found, kinds) = (found || kind.is_network() && kind.is_in(set), rest);
    }
    found
}

impl Kind {
    pub(crate) const fn is_in(self, set: u32) -> bool {
        set >> self as u32 & 1 == 1
    }

    /// The kernel, if it is in the set `K`, in a way that lets the optimiser drop all the others.
    #[inline(always)]
    pub(crate) fn linked<const K: u32>(self) -> Option<Self> {
        Self::from_code::<K>(self as usize)
    }

    /// Its name in kernel text.
    pub fn name(self) -> &'static str {
        with_formula!(self, F => F::NAME)
    }

    /// Its arguments in the order that they print, apart from `dims`, which every kernel takes.
    pub fn arguments(self) -> &'static [Argument] {
        with_formula!(self, F => F::ARGUMENTS)
    }

    #[inline(always)]
    pub(crate) const fn is_network(self) -> bool {
        with_formula!(self, F => F::IS_NETWORK)
    }

    /// How many constants a step of it has, and how many features, given its leading constants.
    #[inline(always)]
    pub(crate) fn sizes<T: Real>(self, leading: &[T], inputs: usize) -> (usize, usize) {
        with_formula!(self, F => (F::constant_count(leading, inputs), F::features(leading, inputs)))
    }

    /// What other libraries call it.
    pub(crate) fn also_known_as(self) -> &'static str {
        with_formula!(self, F => F::ALSO_KNOWN_AS)
    }
}
