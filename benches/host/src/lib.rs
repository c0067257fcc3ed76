//! What `race` and its contenders say to each other.
//!
//! Each contender is a program, so that it can have its own language and compiler flags. It reads
//! a [`Problem`] and writes its answer, then reads counts and writes the seconds that so many
//! repetitions took. Every message is one line of JSON.

use std::time::{Duration, Instant};
use std::{hint::black_box, io::stdin};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// A Gram matrix is compared at every so-manyth entry. A prime visits all rows and columns.
pub const GRAM_STRIDE: usize = 101;

/// The work to time, and the answer to give.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// Kernel matrix, factor and weights. Answers as `Mean` does.
    Fit,
    /// The mean at each query.
    Mean,
    /// The mean and the latent variance at each query, interleaved.
    Variance,
    /// A fit, the log likelihood, and its derivatives by the logarithms of `l` and of the noise.
    Gradient,
    /// Adding the last point to a fit of the others, and solving the weights. Answers as `Mean` does.
    Add,
    /// The matrix of `relu_nngp(depth, w, b)`, with the noise on its diagonal.
    Gram,
    /// The same for `conv_nngp(depth, w, b)` on square images of one channel.
    ConvGram,
    /// Learning `rbf(l=ard)`, its scale and the noise. Answers with the log likelihood.
    Train,
}

/// One workload's inputs. Every task but the Gram matrices and `Train` uses `rbf(l)` and a zero prior mean.
#[derive(Serialize, Deserialize)]
pub struct Problem {
    pub task: Task,
    pub d: usize,
    /// The training points, row by row.
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    /// The queries, row by row.
    pub z: Vec<f64>,
    pub noise: f64,
    pub l: f64,
    pub depth: usize,
    pub w: f64,
    pub b: f64,
}

impl Problem {
    /// Reads the problem that `race` sends.
    pub fn receive() -> Result<Self> {
        Ok(serde_json::from_str(&stdin().lines().next().context("no problem was sent")??)?)
    }
}

/// Gives `answer`, then times `work` until `race` has had enough.
pub fn serve<T>(answer: &[f64], mut work: impl FnMut() -> Result<T>) -> Result<()> {
    serve_batches(answer, |repetitions| {
        let start = Instant::now();
        for _ in 0..repetitions {
            black_box(black_box(&mut work)()?);
        }
        Ok(start.elapsed())
    })
}

/// The same, where `undo` runs before each repetition, off the clock.
pub fn serve_with_undo<S>(
    answer: &[f64],
    mut state: S,
    undo: impl Fn(&mut S) -> Result<()>,
    work: impl Fn(&mut S) -> Result<()>,
) -> Result<()> {
    let mut once = || {
        undo(&mut state)?;
        let start = Instant::now();
        work(black_box(&mut state)).map(|()| start.elapsed())
    };
    serve_batches(answer, |repetitions| (0..repetitions).map(|_| once()).sum())
}

fn serve_batches(answer: &[f64], mut batch: impl FnMut(u32) -> Result<Duration>) -> Result<()> {
    println!("{}", serde_json::to_string(answer)?);
    for line in stdin().lines() {
        println!("{}", batch(line?.parse()?)?.as_secs_f64());
    }
    Ok(())
}
