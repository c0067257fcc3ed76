//! The desktop's side of the checks: model files for the firmware, and the answers that it must
//! give, as constants in Rust and in C. They come from scikit-learn, or from picogp in f64.

#[path = "../src/drift.rs"]
mod drift;
mod output;
mod windows;

use std::{env, fs};

use output::{Output, Result};
use picogp::file::{Aligned, Contents, IntegerFile};
use picogp::online::{Basis, Learner, Method, Window};
use picogp::{Gp, Kernel, Mean, Precision, train::Training};
use serde_json::{Value, from_value};

const KERNEL: &str = "relu_nngp(depth=5, w=2, b=0.05) + rbf(l=1)";
const TO_TRAIN: &str = "matern52(l=ard)";
const POSTERIORS: &str = "../tests/reference/posteriors.jsonl";
/// The sensor example's `bench.pgp`, after `picogp export --precision fixed`.
static FIXED: &Aligned<[u8]> = &Aligned(*include_bytes!("sensor-fixed.pgp"));

/// One type for every list of points, since each compiles the library again.
type Rows = Vec<Vec<f64>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={POSTERIORS}");
    let mut out = Output::new()?;
    out.flag("IS_CORTEX_M4F", env::var("TARGET")? == "thumbv7em-none-eabihf");
    out.flag("IS_CORTEX_M55", env::var("TARGET")? == "thumbv8m.main-none-eabihf");
    out.flag("IS_MICROBIT", env::var("TARGET")? == "thumbv6m-none-eabi");
    posterior(&mut out)?;
    kernels(&mut out)?;
    learners(&mut out)?;
    windows::write(&mut out)?;
    fixed_point(&mut out)?;
    benchmark(&mut out)?;
    out.finish()
}

/// One of scikit-learn's posteriors, its model file, and the result of training on its data.
fn posterior(out: &mut Output) -> Result<()> {
    let text = fs::read_to_string(POSTERIORS)?;
    let mut rows = text.lines().flat_map(str::parse::<Value>);
    let row = rows.find(|row| row["kernel"] == KERNEL).ok_or("no row has the kernel")?;
    let table = |name: &str| from_value::<Rows>(row[name].clone());
    let list = |name: &str| from_value::<Vec<f64>>(row[name].clone());
    let number = |name: &str| from_value::<f64>(row[name].clone());
    let (x, y, z, noise) = (table("x")?, list("y")?, table("z")?, number("noise")?);

    out.text("KERNEL", &format!("{KERNEL} + white(v={noise})"));
    out.table("X", &x).list("Y", &y).table("QUERIES", &z);
    out.list("MEAN", &list("mean")?).list("SD", &list("sd")?);
    out.list("FIRST_GRADIENT", &table("mean_gradient")?[0]);
    out.list("LOG_LIKELIHOOD", &[number("log_likelihood")?]);

    let kernel = Kernel::parse(KERNEL)?;
    let model = Gp::new(&kernel).noise(noise).mean(Mean::Zero).fit::<f32>(&x, &y)?;
    out.file("POSTERIOR_FILE", &Contents::new(&model).kernel(&kernel).to_vec()?);

    let untrained = Kernel::parse(TO_TRAIN)?;
    let training = Training::new(Gp::new(&untrained)).for_precision(Precision::F32);
    let trained = training.run::<f64, 16>(&x, &y)?;
    out.text("TO_TRAIN", TO_TRAIN).list("TRAINED_LIKELIHOOD", &[trained.objective]);
    out.list("TRAINED_MEAN", &trained.gp().fit::<f64>(&x, &y)?.means(&z)?);
    Ok(())
}

/// Other libraries' values of every kernel.
fn kernels(out: &mut Output) -> Result<()> {
    let mut kernels = Vec::new();
    for path in ["../tests/reference/kernels.jsonl", "../tests/reference/networks.jsonl"] {
        println!("cargo::rerun-if-changed={path}");
        for line in fs::read_to_string(path)?.lines() {
            let row: Value = line.parse()?;
            let table = |name: &str| from_value::<Rows>(row[name].clone());
            let points = [table("x")?, table("z")?].concat();
            kernels.push((from_value(row["kernel"].clone())?, points, table("k")?));
        }
    }
    out.kernels("KERNELS", &kernels);
    Ok(())
}

/// A sensor's calibration, its grid, and what each learner makes of its drift.
fn learners(out: &mut Output) -> Result<()> {
    fn follow(mut learner: Learner<f64, Vec<f64>, impl Method>) -> Result<Vec<f64>> {
        for (point, reading, is_glitch) in drift::samples() {
            assert_eq!(learner.learn(point, reading).is_err(), is_glitch);
        }
        drift::PROBES.iter().map(|&point| Ok(learner.mean(point)?)).collect()
    }

    let kernel = Kernel::parse("0.3 * rbf(l=[1, 4]) + white(v=4e-4)")?;
    let grid = (0..24u8).map(|i| [f32::from(i % 8) * 4.0 / 7.0 - 2.0, f32::from(i / 8) - 1.0]);
    let y: Vec<f64> = grid.clone().map(|point| drift::sensor(point, 0).into()).collect();
    let x: Rows = grid.map(|point| point.map(f64::from).to_vec()).collect();
    out.file("FACTORY_FILE", &Contents::new(&Gp::new(&kernel).fit::<f32>(&x, &y)?).to_vec()?);

    let factory = Gp::new(&kernel).fit::<f64>(&x, &y)?;
    out.file("GRID_FILE", &factory.grid::<f32>(&[[-2.0, 2.0], [-1.0, 1.0]], 1e-4)?.to_vec());
    out.list("GRID_MEAN", &[factory.mean(drift::PROBES[0])?]);

    let (window, basis) =
        (Window::new(drift::WINDOW), Basis::new(drift::BASIS).forget(drift::FORGET));
    let memory = vec![0.0; window.memory_len(&factory).max(basis.memory_len(&factory))];
    out.list("WINDOW_MEAN", &follow(window.start(&factory, memory.clone())?)?);
    out.list("BASIS_MEAN", &follow(basis.start(&factory, memory)?)?);

    let samples = drift::samples().map(|([a, b], reading, is_glitch)| {
        vec![a.into(), b.into(), reading.into(), is_glitch.into()]
    });
    out.c_table("DRIFT", &samples.collect());
    out.c_table("PROBES", &drift::PROBES.map(|point| point.map(f64::from).to_vec()).to_vec());
    Ok(())
}

/// A reading of the example's sensor as integers, and the very bits of its mean.
fn fixed_point(out: &mut Output) -> Result<()> {
    let model = IntegerFile::open(&FIXED.0)?.model();
    let point = model.input_scales().zip([2000.0, 31.5]).flat_map(|(scale, x)| scale.encode(x));
    let point: Vec<i32> = point.collect();
    out.integers("FIXED_POINT", &point).integers("FIXED_MEAN", &[model.mean(&point)?]);
    out.file("FIXED_FILE", &FIXED.0);
    Ok(())
}

/// The model that Rust and C count their instructions on: rbf, with 64 points of 4 inputs.
fn benchmark(out: &mut Output) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut x: Rows = (0..65).map(|_| (0..4).map(|_| 4.0 * random.f64() - 2.0).collect()).collect();
    let query = x.remove(64);
    let y: Vec<f64> = x.iter().map(|point| point.iter().sum::<f64>().sin()).collect();
    let kernel = Kernel::parse("rbf(l=[1, 1.5, 2, 2.5]) + white(v=0.01)")?;
    let exact = Gp::new(&kernel).fit::<f64>(&x, &y)?.predict(&query)?;
    out.file("BENCHMARK_FILE", &Contents::new(&Gp::new(&kernel).fit::<f32>(&x, &y)?).to_vec()?);
    out.list("BENCHMARK_QUERY", &query).list("BENCHMARK_ANSWER", &[exact.mean, exact.sd()]);
    Ok(())
}
