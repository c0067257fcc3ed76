//! Numbers, lanes of numbers and elementary functions: the only layer that knows the hardware.

mod dual;
mod elementary;
mod lanes;
mod random;
mod real;
mod scratch;
mod simd;
mod slices;
mod sqrt;
mod threads;
#[cfg(simd)]
mod vectors;

pub(crate) use dual::{Dual, Scalar};
pub(crate) use elementary::{Smooth, plus_relu_excess, powi, relu_correlation};
pub(crate) use lanes::{Lanes, Many, Number, Part, Plain, Spill, keep_rolled, repeat, unroll};
pub(crate) use random::Random;
pub use real::{Precision, Real};
pub(crate) use scratch::{ALIGNMENT_SLACK, SCRATCH_LIMIT, to_alignment, total, with_scratch};
pub use simd::Simd;
#[cfg(all(feature = "analysis", simd))]
pub(crate) use simd::Vectors;
pub(crate) use simd::{
    ABREAST, FEW_POINTERS, Level, PORTABLE_BLOCK, PORTABLE_WIDTH, SMALL, WIDEST, dispatch,
};
pub(crate) use slices::{CLAMPS, Slices, head, in_range, shift_in, take};
pub(crate) use threads::{among_threads, for_each_chunk, threads_for};
