//! What a kernel implies, beyond a posterior. Everything here is in f64, on the heap.
//!
//! - [`Spectrum`]: Mercer's eigenvalues and eigenfunctions, and the effective dimensions.
//! - [`Dynamics`]: what infinitely wide networks predict after any time of training.
//! - [`Limit`]: real networks of finite width, beside the kernel that they tend to.

mod dynamics;
mod eigen;
mod error;
mod finite;
mod limit;
mod moments;
mod rows;
mod spectrum;

use alloc::vec::Vec;

pub use dynamics::Dynamics;
pub use error::Error;
pub use limit::Limit;
pub use moments::{Estimate, Moments};
pub use spectrum::Spectrum;

use crate::num::{for_each_chunk, threads_for};

/// The results of `count` jobs, in order, which take about so many multiplications in all.
fn run_jobs<R: Send>(
    count: usize,
    multiplications: usize,
    job: impl Fn(usize) -> R + Sync,
) -> Vec<R> {
    let mut results: Vec<Option<R>> = (0..count).map(|_| None).collect();
    let threads = threads_for(multiplications).min(count);
    for_each_chunk(threads, &mut results, 1, |index, result| result[0] = Some(job(index)));
    results.into_iter().flatten().collect()
}
