//! Turns one of scikit-learn's reference posteriors into constants, and fits its model file.

use std::{env, error::Error, fs, path::PathBuf};

use picogp::{Gp, Kernel, Mean, file::Contents};
use serde::Deserialize;

const KERNEL: &str = "relu_nngp(depth=5, w=2, b=0.05) + rbf(l=1)";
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
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={POSTERIORS}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let text = fs::read_to_string(POSTERIORS)?;
    let rows = text.lines().map(serde_json::from_str).collect::<Result<Vec<Row>, _>>()?;
    let row = rows.into_iter().find(|row| row.kernel == KERNEL).ok_or("no row has the kernel")?;

    let Row { kernel, noise, x, y, z, mean, sd, log_likelihood } = row;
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
        pub const LOG_LIKELIHOOD: f64 = {log_likelihood:?};"
    );
    fs::write(out.join("reference.rs"), constants)?;

    let kernel = Kernel::parse(&kernel)?;
    let model = Gp::new(&kernel).noise(noise).mean(Mean::Zero).fit::<f32>(&x, &y)?;
    Ok(fs::write(out.join("model.pgp"), Contents::new(&model).kernel(&kernel).to_vec()?)?)
}
