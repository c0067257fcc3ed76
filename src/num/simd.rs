//! Choosing an instruction set at run time.

use core::fmt;

use super::Real;

/// Whether this is a build for size, with the `small` feature. Its loops take one number at a time.
pub const SMALL: bool = cfg!(small);
/// Whether this is a build for speed on a processor with many more float registers than it has
/// for pointers.
pub const FEW_POINTERS: bool = cfg!(target_arch = "arm") && !SMALL;
/// The lanes in a strip on the portable path: sixteen sums then fit a Cortex-M's registers.
pub const PORTABLE_WIDTH: usize = if SMALL { 1 } else { 4 };
/// The strips in a block on the portable path. Helium holds each in one register.
pub const PORTABLE_BLOCK: usize = if cfg!(helium) { PORTABLE_WIDTH } else { ABREAST };
/// The strips that loops take side by side, to hide latency. A panel has a whole number of these.
pub const ABREAST: usize = if SMALL { 1 } else { 2 };
/// The most lanes in a strip that this build can choose.
pub const WIDEST: usize = if cfg!(simd) { 16 } else { PORTABLE_WIDTH };

/// An instruction set that this CPU has. Without the `std` feature, or with `small`, there is only the portable one.
///
/// ```
/// for simd in picogp::Simd::available() {
///     println!("{simd}");
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Simd(pub(crate) Level);

#[derive(Clone, Copy, Debug)]
pub enum Level {
    Portable,
    #[cfg(avx)]
    Avx2(fearless_simd::Avx2),
    #[cfg(avx)]
    Avx512(fearless_simd::Avx512),
    #[cfg(neon)]
    Neon(fearless_simd::Neon),
}

impl Simd {
    pub(crate) const PORTABLE: Self = Self(Level::Portable);

    /// Every choice, slowest first.
    #[inline]
    pub fn available() -> impl Iterator<Item = Self> {
        [
            Some(Level::Portable),
            #[cfg(avx)]
            fearless_simd::Level::new().as_avx2().map(Level::Avx2),
            #[cfg(avx)]
            fearless_simd::Level::new().as_avx512().map(Level::Avx512),
            #[cfg(neon)]
            fearless_simd::Level::new().as_neon().map(Level::Neon),
        ]
        .into_iter()
        .flatten()
        .map(Self)
    }

    /// The fastest choice, which is the default everywhere.
    #[inline]
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::PORTABLE)
    }

    /// The lanes in the strips that [`dispatch`] uses: 1, 4, 8 or 16.
    #[inline(always)]
    pub(crate) fn width<T: Real>(self) -> usize {
        dispatch!(self, T, |zero| super::Lanes::width(zero))
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Level::Portable => "portable",
            #[cfg(avx)]
            Level::Avx2(_) => "avx2",
            #[cfg(avx)]
            Level::Avx512(_) => "avx512",
            #[cfg(neon)]
            Level::Neon(_) => "neon",
        })
    }
}

/// Compiles `$body` once per instruction set and runs the one that `$simd` names.
///
/// `$zero` is a strip of zeros. The registers hold `$rows` strips of plain sums, or `$block`
/// strips on their way through a formula.
/// Whatever the body calls on strips must be `#[inline(always)]`.
macro_rules! dispatch {
    ($simd:expr, $T:ty, |$zero:ident $(, rows = $rows:ident)? $(, block = $block:ident)?| $body:expr) => {
        match $simd.0 {
            $crate::num::Level::Portable => {
                $(const $rows: usize = $crate::num::PORTABLE_WIDTH;)?
                $(const $block: usize = $crate::num::PORTABLE_BLOCK;)?
                let $zero = $crate::num::Many($crate::num::repeat::<_, { $crate::num::PORTABLE_WIDTH }>(<$T>::ZERO));
                $body
            }
            #[cfg(avx)]
            $crate::num::Level::Avx2(cpu) => {
                $(const $rows: usize = 4;)?
                $(const $block: usize = 4;)?
                dispatch!(@on cpu, $zero = <$T>::cache_line(cpu), $body)
            }
            #[cfg(avx)]
            $crate::num::Level::Avx512(cpu) => {
                $(const $rows: usize = 8;)?
                $(const $block: usize = 4;)?
                dispatch!(@on cpu, $zero = <$T>::sixteen(cpu), $body)
            }
            #[cfg(neon)]
            $crate::num::Level::Neon(cpu) => {
                $(const $rows: usize = 4;)?
                $(const $block: usize = 4;)?
                dispatch!(@on cpu, $zero = <$T>::cache_line(cpu), $body)
            }
        }
    };
    (@on $cpu:ident, $zero:ident = $zeros:expr, $body:expr) => {
        fearless_simd::Simd::vectorize($cpu, #[inline(always)] || {
            let $zero = $zeros;
            $body
        })
    };
}
pub(crate) use dispatch;

/// The SIMD types that hold a float.
pub trait Vectors: Sized {
    /// 64 bytes of zeros.
    #[cfg(simd)]
    fn cache_line<S: fearless_simd::Simd>(cpu: S) -> impl super::Lanes<Real = Self>;
    /// Sixteen zeros.
    #[cfg(simd)]
    fn sixteen<S: fearless_simd::Simd>(cpu: S) -> impl super::Lanes<Real = Self>;
}

#[cfg(not(simd))]
impl Vectors for f32 {}
#[cfg(not(simd))]
impl Vectors for f64 {}
