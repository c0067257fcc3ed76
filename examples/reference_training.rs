//! Trains on public data sets with default settings, and compares with scikit-learn's best.
//!
//! `cargo run --release --example reference_training -- FOLDER`, where the folder holds the CSV
//! files that `tests/reference/training.jsonl` names. Every tenth row is held out.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use picogp::train::{Objective, Training};
use picogp::{Gp, Kernel};
use serde::Deserialize;

#[derive(Deserialize)]
struct Reference {
    data: String,
    kernel: String,
    log_likelihood: f64,
    test_rmse: f64,
}

/// `energy.csv` has many optima, and scikit-learn stops at this one or the listed one by chance.
const ENERGY_SECOND_BEST: f64 = -647.0;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args().nth(1).ok_or("expected the data's folder")?);
    println!("data\tlog_likelihood\tscikit-learn\ttest_rmse\tscikit-learn\tevaluations\tseconds");
    let mut all_met = true;
    for line in include_str!("../tests/reference/training.jsonl").lines() {
        let Reference { data, kernel, log_likelihood, test_rmse } = serde_json::from_str(line)?;
        let (mut train, mut test) = ((Vec::new(), Vec::new()), (Vec::new(), Vec::new()));
        for (i, row) in std::fs::read_to_string(folder.join(&data))?.lines().skip(1).enumerate() {
            let mut row = row.split(',').map(str::parse).collect::<Result<Vec<f64>, _>>()?;
            let (x, y) = if i % 10 == 0 { &mut test } else { &mut train };
            y.extend(row.pop());
            x.push(row);
        }

        let (kernel, start) = (Kernel::parse(&kernel)?, Instant::now());
        let trained = Training::new(Gp::new(&kernel))
            .objective(Objective::Marginal)
            .run::<f64, 64>(&train.0, &train.1)?;
        let (seconds, evaluations) = (start.elapsed().as_secs_f64(), trained.evaluations);
        let model = trained.gp().fit::<f64>(&train.0, &train.1)?;
        let found = model.log_likelihood().ok_or("no likelihood")?;
        let squares: f64 =
            model.means(&test.0)?.iter().zip(&test.1).map(|(mean, y)| (mean - y).powi(2)).sum();
        let rmse = (squares / test.1.len() as f64).sqrt();
        println!(
            "{data}\t{found:.3}\t{log_likelihood}\t{rmse:.3e}\t{test_rmse:.3e}\t{evaluations}\t{seconds:.2}"
        );
        all_met &=
            found >= if data == "energy.csv" { ENERGY_SECOND_BEST } else { log_likelihood } - 0.5;
    }
    all_met.ok_or_else(|| "a likelihood is over 0.5 below scikit-learn's".into())
}
