//! Against values from other libraries. Each row's `source` says which.

use picogp::{Cg, Gp, Mean, Real, Simd, Solver};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::support::{Rows, assert_near, kernel};

fn rows<R: DeserializeOwned>(lines: &str, count: usize) -> Vec<R> {
    let rows: Vec<R> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(rows.len(), count);
    rows
}

#[derive(Deserialize)]
struct KernelRow {
    kernel: String,
    tol: f64,
    x: Rows,
    z: Rows,
    k: Rows,
}

fn check_kernel<T: Real>(row: &KernelRow, simd: Simd, tolerance: f64) {
    let expected = row.k.concat();
    let largest = expected.iter().fold(0.0, |most, k| k.abs().max(most));
    let mut found = vec![T::ZERO; expected.len()];
    Gp::new(&kernel(&row.kernel)).simd(simd).cross_gram(&row.x, &row.z, &mut found).unwrap();
    for (&found, &expected) in found.iter().zip(&expected) {
        assert_near(found, expected, tolerance * largest, format!("{} on {simd}", row.kernel));
    }
}

#[test]
fn kernels_match_in_both_precisions_on_every_instruction_set() {
    let classic = rows::<KernelRow>(include_str!("../reference/kernels.jsonl"), 34);
    for row in classic.into_iter().chain(rows(include_str!("../reference/networks.jsonl"), 37)) {
        for simd in Simd::available() {
            check_kernel::<f64>(&row, simd, row.tol);
            check_kernel::<f32>(&row, simd, 1e-4);
        }
    }
}

#[derive(Deserialize)]
struct PosteriorRow {
    kernel: String,
    noise: f64,
    x: Rows,
    y: Vec<f64>,
    z: Rows,
    mean: Vec<f64>,
    sd: Vec<f64>,
    log_likelihood: f64,
    loo_mean: Vec<f64>,
    mean_gradient: Rows,
}

fn check_posterior<T: Real>(row: &PosteriorRow, simd: Simd, solver: Solver, tolerance: f64) {
    let kernel = kernel(&row.kernel);
    let gp = Gp::new(&kernel).noise(row.noise).mean(Mean::Zero).solver(solver).simd(simd);
    let what = format!("{} in {} on {simd} by {solver:?}", row.kernel, T::PRECISION);
    let memory = vec![T::ZERO; gp.footprint(row.x.len(), row.x[0].len(), 1).unwrap().memory];
    let model = gp.fit_in(memory, &row.x, &row.y).expect(&what);

    let (means, batch) = (model.means(&row.z).unwrap(), model.predictions(&row.z).unwrap());
    for (i, z) in row.z.iter().enumerate() {
        let single = model.predict(z).unwrap();
        for mean in [model.mean(z).unwrap(), single.mean, means[i], batch[i].mean] {
            assert_near(mean, row.mean[i], tolerance, &what);
        }
        for sd in [single.sd(), batch[i].sd()] {
            assert_near(sd, row.sd[i], tolerance, &what);
        }
    }
    for (z, expected) in row.z.iter().zip(&row.mean_gradient) {
        let mut gradient = vec![T::ZERO; z.len()];
        model.mean_gradient(z, &mut gradient).unwrap();
        for (&found, &expected) in gradient.iter().zip(expected) {
            assert_near(found, expected, tolerance.max(1e-5), &what);
        }
    }
    if solver == Solver::Cholesky {
        let left_out = gp.leave_one_out::<T>(&row.x, &row.y).unwrap();
        assert_eq!(left_out.len(), row.loo_mean.len());
        for (found, &expected) in left_out.iter().zip(&row.loo_mean) {
            assert_near(found.mean, expected, tolerance, &what);
        }
        assert_near(model.log_likelihood().unwrap(), row.log_likelihood, tolerance, &what);
    }
}

#[test]
fn posteriors_match_by_both_solvers() {
    for row in rows::<PosteriorRow>(include_str!("../reference/posteriors.jsonl"), 5) {
        for simd in Simd::available() {
            for solver in [Solver::Cholesky, Solver::Cg(Cg::default())] {
                check_posterior::<f64>(&row, simd, solver, 1e-8);
                check_posterior::<f32>(&row, simd, solver, 2e-3);
            }
        }
    }
}
