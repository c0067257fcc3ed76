//! The measurements of `docs/large-data.md`. `benches/large/run` explains the arguments.

mod data;
mod figure1;
mod figure2;
mod fits;
mod plot;

use std::path::Path;
use std::time::Instant;

use fastrand::Rng;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Rows = Vec<Vec<f64>>;

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["figures", docs, grid] => {
            figure1::run(&Path::new(docs).join("fast-means.svg"), Path::new(grid))?;
            figure2::run(&Path::new(docs).join("merging.svg"))
        }
        ["cube", points] => fits::cube(points.parse()?),
        ["series", points] => fits::series(points.parse()?),
        ["trained", folder] => data::run(Path::new(folder), data::trained),
        ["short", folder] => data::run(Path::new(folder), data::short),
        _ => Err("expected `figures`, `fits`, `trained FOLDER` or `short FOLDER`".into()),
    }
}

/// The result of some work, and its seconds.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}

fn largest_gap(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}
