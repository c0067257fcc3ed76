//! Turns one of scikit-learn's reference posteriors into constants, fits its model file, and
//! trains on its data in f64 for the device to compare with.

use std::{env, error::Error, fs, path::PathBuf};

use picogp::{Gp, Kernel, Mean, Precision, file::Contents, train::Training};
use serde::Deserialize;

const KERNEL: &str = "relu_nngp(depth=5, w=2, b=0.05) + rbf(l=1)";
const TO_TRAIN: &str = "matern52(l=ard)";
const POSTERIORS: &str = "../tests/reference/posteriors.jsonl";

#[derive(Deserialize)]
struct Row {
    kernel: String,
    noise: f64,
    x: Vec<Vec<f64>>,
    y: Vec<f64>,
    z: Vec<Vec<f64>>,
    mean: Vec<f64>,
    sd: Vec<f64>,
    log_likelihood: f64,
    mean_gradient: Vec<Vec<f64>>,
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={POSTERIORS}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let text = fs::read_to_string(POSTERIORS)?;
    let rows = text.lines().map(serde_json::from_str).collect::<Result<Vec<Row>, _>>()?;
    let row = rows.into_iter().find(|row| row.kernel == KERNEL).ok_or("no row has the kernel")?;

    let Row { kernel, noise, x, y, z, mean, sd, log_likelihood, mean_gradient } = row;
    let first_gradient = &mean_gradient[0];

    let untrained = Kernel::parse(TO_TRAIN)?;
    let trained =
        Training::new(Gp::new(&untrained)).for_precision(Precision::F32).run::<f64, 16>(&x, &y)?;
    let (trained_likelihood, trained_mean) =
        (trained.objective, trained.gp().fit::<f64>(&x, &y)?.means(&z)?);

    let (points, inputs, queries) = (x.len(), x[0].len(), z.len());
    let constants = format!(
        "pub const KERNEL: &str = {kernel:?};
        pub const NOISE: f64 = {noise:?};
        pub const INPUTS: usize = {inputs};
        pub const X: [[f64; INPUTS]; {points}] = {x:?};
        pub const Y: [f64; {points}] = {y:?};
        pub const QUERIES: [[f64; INPUTS]; {queries}] = {z:?};
        pub const MEAN: [f64; {queries}] = {mean:?};
        pub const SD: [f64; {queries}] = {sd:?};
        pub const FIRST_GRADIENT: [f64; INPUTS] = {first_gradient:?};
        pub const TO_TRAIN: &str = {TO_TRAIN:?};
        pub const TRAINED_LIKELIHOOD: f64 = {trained_likelihood:?};
        pub const TRAINED_MEAN: [f64; {queries}] = {trained_mean:?};
        pub const LOG_LIKELIHOOD: f64 = {log_likelihood:?};"
    );
    fs::write(out.join("reference.rs"), constants)?;

    // A sensor's calibration, for the learners to start from.
    let sensor = Kernel::parse("0.3 * rbf(l=[1, 4]) + white(v=4e-4)")?;
    let grid = (0..24).map(|i| [f64::from(i % 8) * 4.0 / 7.0 - 2.0, f64::from(i / 8) - 1.0]);
    let readings = grid.clone().map(|[a, b]| 2.0 + 0.3 * a - 0.1 * a * a + 0.05 * b);
    let sensor = Gp::new(&sensor).fit::<f32>(grid, readings)?;
    fs::write(out.join("sensor.pgp"), Contents::new(&sensor).to_vec()?)?;

    let kernel = Kernel::parse(&kernel)?;
    let model = Gp::new(&kernel).noise(noise).mean(Mean::Zero).fit::<f32>(&x, &y)?;
    Ok(fs::write(out.join("model.pgp"), Contents::new(&model).kernel(&kernel).to_vec()?)?)
}
