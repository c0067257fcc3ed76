//! Exports a model, and compiles the C peers. Without `CMSIS_DSP`, which `benches/compare` sets,
//! the crate can be linted but not linked.

#[allow(dead_code, reason = "the workloads use the rest")]
#[path = "src/problem.rs"]
mod problem;

use std::{env, error::Error, fs, process::Command};

use picogp::export::{Arithmetic, Export};
use picogp::file::{Contents, TrainingData};
use picogp::{Gp, Kernel, Mean};
use problem::{D, Data, Family, NOISE};

const M4F: &str = "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard";
const FLAGS: &str =
    "-mthumb -O3 -ffast-math -funroll-loops -Wall -Wextra -D__GNUC_PYTHON__ -DARM_MATH_LOOPUNROLL";
const CMSIS_SOURCES: [&str; 5] = [
    "BasicMathFunctions/arm_dot_prod_f32.c",
    "MatrixFunctions/arm_mat_cholesky_f32.c",
    "MatrixFunctions/arm_mat_solve_lower_triangular_f32.c",
    "MatrixFunctions/arm_mat_solve_upper_triangular_f32.c",
    "MatrixFunctions/arm_mat_trans_f32.c",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=c");
    println!("cargo::rerun-if-env-changed=CMSIS_DSP");
    let (out, target) = (env::var("OUT_DIR")?, env::var("TARGET")?);
    let (chip, arithmetic) = match target.as_str() {
        "thumbv6m-none-eabi" => ("-mcpu=cortex-m0", Arithmetic::Fixed),
        "thumbv8m.main-none-eabihf" => ("-mcpu=cortex-m55 -mfloat-abi=hard", Arithmetic::F32),
        _ => (M4F, Arithmetic::F32),
    };
    let path = format!("{out}/rbf.pgp");
    fs::write(&path, export(arithmetic)?)?;
    fs::write(
        format!("{out}/included.rs"),
        format!("picogp_macros::include_model!(static MODEL = {path:?});"),
    )?;
    fs::write(format!("{out}/data.rs"), format!("{:?}", Data::generate()))?;
    if let Ok(cmsis) = env::var("CMSIS_DSP") {
        compile(chip, &cmsis, &format!("{out}/peers.o"));
    }
    Ok(())
}

fn export(arithmetic: Arithmetic) -> Result<Vec<u8>, Box<dyn Error>> {
    let (data, kernel) = (Data::generate(), Kernel::parse(Family::Rbf.text())?);
    let inputs: Vec<f64> = data.x.as_flattened().iter().map(|&x| x.into()).collect();
    let targets = data.y.map(f64::from);
    let gp = Gp::new(&kernel).noise(f64::from(NOISE)).mean(Mean::Zero);
    let exact = gp.fit(inputs.as_chunks::<D>().0, targets)?;
    let contents =
        Contents::new(&exact).training_data(TrainingData { inputs: &inputs, targets: &targets });
    Ok(Export::new(contents).arithmetic(arithmetic).mean_only().run()?.bytes().to_vec())
}

/// Only the Cortex-M4F has a peer with CMSIS-DSP.
fn compile(chip: &str, cmsis: &str, object: &str) {
    let sources = CMSIS_SOURCES.iter().map(|file| format!("{cmsis}/Source/{file}"));
    // Rust's runtime has an `expf` of its own. Binding newlib's here and then hiding it keeps each
    // language on its own library.
    run(Command::new("arm-none-eabi-gcc")
        .args(chip.split(' ').chain(FLAGS.split(' ')))
        .args(["Include", "PrivateInclude"].map(|folder| format!("-isystem{cmsis}/{folder}")))
        .args(sources.chain(["c/cmsis.c".into()]).filter(|_| chip == M4F))
        .args(["c/plain.c", "-r", "-lm", "-lc", "-lgcc", "-o", object]));
    run(Command::new("arm-none-eabi-objcopy").args([
        "--wildcard",
        "--keep-global-symbol=peer_*",
        object,
    ]));
    println!("cargo::rustc-link-arg={object}");
}

fn run(command: &mut Command) {
    assert!(command.status().is_ok_and(|status| status.success()), "failed: {command:?}");
}
