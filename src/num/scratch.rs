//! Temporary numbers, in a stack frame little larger than the job needs.

use super::Real;

/// The most numbers that are put on the stack.
const STACK_LIMIT: usize = if cfg!(feature = "std") { 4096 } else { 1024 };

/// The most that [`to_alignment`] returns.
pub const ALIGNMENT_SLACK: usize = if cfg!(feature = "std") { 15 } else { 0 };

/// How many numbers to skip to start on a cache line, where SIMD loads are fastest.
pub fn to_alignment<T>(memory: &[T]) -> usize {
    if cfg!(feature = "std") { memory.as_ptr().align_offset(64).min(15) } else { 0 }
}

#[cfg_attr(feature = "std", repr(align(64)))]
struct Frame<T, const N: usize>([T; N]);

#[inline(never)]
fn in_frame<T: Real, const N: usize>(len: usize, job: &mut dyn FnMut(&mut [T])) {
    let mut frame = Frame([T::ZERO; N]);
    job(&mut frame.0[..len.min(N)]);
}

/// Runs `job` on `len` zeros. The caller keeps `len` within the limit above.
#[inline(always)]
pub fn on_stack<T: Real>(len: usize, job: &mut dyn FnMut(&mut [T])) {
    match len {
        0..=16 => in_frame::<T, 16>(len, job),
        17..=80 => in_frame::<T, 80>(len, job),
        81..=160 => in_frame::<T, 160>(len, job),
        161..=320 => in_frame::<T, 320>(len, job),
        321..=1024 => in_frame::<T, 1024>(len, job),
        _ => in_frame::<T, STACK_LIMIT>(len, job),
    }
}

/// Runs `job` on `len` zeros, which are on the heap if they are many.
/// With no heap to put them on, returns the most that there is room for.
#[inline(always)]
pub fn with_scratch<T: Real, R>(
    len: usize,
    mut job: impl FnMut(&mut [T]) -> R,
) -> Result<R, usize> {
    let mut result = Err(STACK_LIMIT);
    let job: &mut dyn FnMut(&mut [T]) = &mut |scratch| result = Ok(job(scratch));
    if len <= STACK_LIMIT {
        on_stack(len, job);
    } else {
        #[cfg(feature = "alloc")]
        {
            let mut heap = alloc::vec![T::ZERO; len + ALIGNMENT_SLACK];
            let start = to_alignment(&heap);
            job(&mut heap[start..][..len]);
        }
    }
    result
}
