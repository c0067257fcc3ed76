//! Spreading work over threads, or not.

/// How many threads a job of about this many multiplications is worth.
#[inline]
pub fn threads_for(multiplications: usize) -> usize {
    // Below this, waking the pool costs more than it saves.
    #[cfg(feature = "rayon")]
    if multiplications >= 4_000_000 {
        return rayon::current_num_threads();
    }
    let _ = multiplications;
    1
}

/// Runs a job that forks many times on one of the threads, so that no fork waits for a wake-up.
#[inline(always)]
pub fn among_threads<R: Send>(threads: usize, job: impl FnOnce() -> R + Send) -> R {
    #[cfg(feature = "rayon")]
    if threads > 1 {
        return rayon::scope(|_| job());
    }
    let _ = threads;
    job()
}

/// Calls `job` on each chunk of `items` and its index; in any order if there are several threads.
#[inline]
pub fn for_each_chunk<I: Send>(
    threads: usize,
    items: &mut [I],
    chunk_len: usize,
    job: impl Fn(usize, &mut [I]) + Sync,
) {
    #[cfg(feature = "rayon")]
    if threads > 1 {
        use rayon::prelude::*;
        return items.par_chunks_mut(chunk_len).enumerate().for_each(|(i, chunk)| job(i, chunk));
    }
    let _ = threads;
    for (i, chunk) in items.chunks_mut(chunk_len).enumerate() {
        job(i, chunk);
    }
}
