//! The program, each command as a whole process from file to file.

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use criterion::Criterion;

use crate::Rows;
use crate::cases::{Case, points, target};

const FOLDER: &str = env!("CARGO_TARGET_TMPDIR");
/// What the same arithmetic would be in reading one number from text, and in writing one.
const READ: usize = 1000;
const WRITE: usize = 2000;

/// Runs the `picogp` that `cargo build --release` leaves.
fn picogp(words: &str, more: &[&str]) -> Result<(), String> {
    let program = Path::new(FOLDER).with_file_name("release").join("picogp");
    let mut command = Command::new(program);
    command.args(words.split(' ')).args(more).current_dir(FOLDER).stdout(Stdio::null());
    let ran = command.output().map_err(|error| format!("{error}; run `cargo build --release`"))?;
    ran.status.success().ok_or_else(|| String::from_utf8_lossy(&ran.stderr).into())
}

fn write_table(name: &str, points: &[f64], d: usize) {
    let mut text: String = (0..d).map(|input| format!("x{input},")).chain(["y\n".into()]).collect();
    for point in points.chunks(d) {
        point.iter().for_each(|input| write!(text, "{input:.6},").unwrap());
        writeln!(text, "{:.6}", target(point)).unwrap();
    }
    fs::write(Path::new(FOLDER).join(name), text).unwrap();
}

pub fn commands(criterion: &mut Criterion, case: Case) {
    let mut rows = Rows::new(criterion, format!("program/{}", case.name()));
    let (Case { n, d, .. }, text, [row, solve, fit]) = (case, case.text(), case.costs());
    let count = (1_000_000_000 / (row + solve + d * READ)).clamp(333, 100_000);
    write_table("train.csv", &points(n, d), d);
    write_table("later.csv", &case.later_points(count), d);

    // Its report takes leave-one-out errors, and a second fit in f32.
    let refit = || picogp("fit train.csv -o model.pgp --no-train -k", &[&text]);
    refit().unwrap();
    rows.time("fit", 5 * fit / 2 + n * (d + 1) * READ, refit);
    let line = row + d * READ + WRITE;
    rows.time("means", count * line, || picogp("predict model.pgp later.csv --mean-only", &[]));
    let with_sds = count * (line + solve + 2 * WRITE);
    rows.time("predictions", with_sds, || picogp("predict model.pgp later.csv", &[]));
    if !case.is_plain() || n != 211 {
        return;
    }

    let replay = "replay model.pgp later.csv";
    let logged = count * (2 * row + (d + 1) * READ);
    rows.time("window", logged + count * 6 * solve, || picogp(replay, &["--window", "211"]));
    rows.time("basis", logged / 2 + count * 6 * 100 * 100, || picogp(replay, &["--basis", "100"]));
    // Here an element is a row of the table.
    rows.time("train", n, || picogp("fit train.csv -o trained.pgp", &[]));
    rows.time("export", n, || picogp("export model.pgp -o exported.pgp", &[]));
    rows.time("sample", n, || picogp("sample model.pgp train.csv -n 10", &[]));
}
