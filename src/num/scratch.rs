//! Temporary numbers, in a stack frame little larger than the job needs.

use core::hint::black_box;

use bytemuck::Pod;

use super::{FEW_POINTERS, head};

/// The most numbers that are put on the stack.
const STACK_LIMIT: usize = if cfg!(feature = "std") { 4096 } else { 1024 };

/// The most numbers that [`with_scratch`] provides.
pub const SCRATCH_LIMIT: usize =
    if cfg!(feature = "alloc") { isize::MAX as usize / 16 } else { STACK_LIMIT };

/// The most that [`to_alignment`] returns.
pub const ALIGNMENT_SLACK: usize = if cfg!(feature = "std") { 15 } else { 0 };

/// How many numbers to skip to start on a cache line, where SIMD loads are fastest.
pub fn to_alignment<T>(memory: &[T]) -> usize {
    if cfg!(feature = "std") { memory.as_ptr().align_offset(64).min(15) } else { 0 }
}

#[cfg_attr(feature = "std", repr(align(64)))]
struct Frame<T, const N: usize>([T; N]);

#[inline(never)]
fn in_frame<T: Pod, const N: usize>(len: usize, job: &mut dyn FnMut(&mut [T])) {
    // `black_box` makes the zeros plain stores, which beat the `memset` of bare metal.
    let mut frame =
        Frame([if FEW_POINTERS && N > 8 { black_box(T::zeroed()) } else { T::zeroed() }; N]);
    job(head(&mut frame.0, len));
}

/// Runs `job` on `len` zeros. Past [`STACK_LIMIT`] they are on the heap; and with no heap they
/// are cut short, so the caller keeps within [`SCRATCH_LIMIT`].
#[inline(always)]
pub fn with_scratch<T: Pod>(len: usize, mut job: impl FnMut(&mut [T])) {
    in_least_frame(len, &mut job);
}

#[cfg_attr(not(small), inline(always))]
fn in_least_frame<T: Pod>(len: usize, job: &mut dyn FnMut(&mut [T])) {
    match len {
        0..=8 => in_frame::<T, 8>(len, job),
        9..=32 => in_frame::<T, 32>(len, job),
        33..=80 => in_frame::<T, 80>(len, job),
        81..=160 => in_frame::<T, 160>(len, job),
        161..=320 => in_frame::<T, 320>(len, job),
        #[cfg(feature = "alloc")]
        _ if len > STACK_LIMIT => {
            let mut heap = alloc::vec![T::zeroed(); len + ALIGNMENT_SLACK];
            let start = to_alignment(&heap);
            job(&mut heap[start..][..len]);
        }
        #[cfg(feature = "std")]
        1025.. => in_frame::<T, STACK_LIMIT>(len, job),
        _ => in_frame::<T, 1024>(len, job),
    }
}

/// The sum of some lengths, which saturates rather than wraps.
pub const fn total(mut lens: &[usize]) -> usize {
    let mut sum: usize = 0;
    while let [len, rest @ ..] = lens {
        (sum, lens) = (sum.saturating_add(*len), rest);
    }
    sum
}
