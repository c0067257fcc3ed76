//! Compiles the C peers. Without `CMSIS_DSP`, which `benches/compare` sets, the crate can be
//! linted but not linked.

use std::{env, process::Command};

const FLAGS: &str = "-mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard \
    -O3 -ffast-math -funroll-loops -Wall -Wextra -D__GNUC_PYTHON__ -DARM_MATH_LOOPUNROLL";
const CMSIS_SOURCES: [&str; 5] = [
    "BasicMathFunctions/arm_dot_prod_f32.c",
    "MatrixFunctions/arm_mat_cholesky_f32.c",
    "MatrixFunctions/arm_mat_solve_lower_triangular_f32.c",
    "MatrixFunctions/arm_mat_solve_upper_triangular_f32.c",
    "MatrixFunctions/arm_mat_trans_f32.c",
];

fn main() {
    println!("cargo::rerun-if-changed=c");
    println!("cargo::rerun-if-env-changed=CMSIS_DSP");
    let Ok(cmsis) = env::var("CMSIS_DSP") else { return };
    let object = format!("{}/peers.o", env::var("OUT_DIR").unwrap());

    // Rust's runtime has an `expf` of its own. Binding newlib's here and then hiding it keeps each
    // language on its own library.
    run(Command::new("arm-none-eabi-gcc")
        .args(FLAGS.split(' '))
        .args(["Include", "PrivateInclude"].map(|folder| format!("-isystem{cmsis}/{folder}")))
        .args(CMSIS_SOURCES.map(|file| format!("{cmsis}/Source/{file}")))
        .args(["c/plain.c", "c/cmsis.c", "-r", "-lm", "-lc", "-lgcc", "-o", &object]));
    run(Command::new("arm-none-eabi-objcopy").args([
        "--wildcard",
        "--keep-global-symbol=peer_*",
        &object,
    ]));
    println!("cargo::rustc-link-arg={object}");
}

fn run(command: &mut Command) {
    assert!(command.status().is_ok_and(|status| status.success()), "failed: {command:?}");
}
