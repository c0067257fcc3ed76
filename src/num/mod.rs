//! Numbers, lanes of numbers and elementary functions: the only layer that knows the hardware.

mod elementary;
mod lanes;
mod real;
mod scratch;
mod simd;
mod sqrt;
mod threads;
#[cfg(feature = "std")]
mod vectors;

pub(crate) use elementary::{cos_sin_turns, exp2_neg, log2_1p, powi, relu_correlation};
pub(crate) use lanes::{Lanes, Many, Number, Part, unroll};
pub use real::{Precision, Real};
pub(crate) use scratch::{ALIGNMENT_SLACK, SCRATCH_LIMIT, to_alignment, with_scratch};
pub use simd::Simd;
pub(crate) use simd::{Level, PORTABLE_WIDTH, WIDEST, dispatch};
pub(crate) use threads::{for_each_chunk, threads_for};
