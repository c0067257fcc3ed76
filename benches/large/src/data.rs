//! Real data with trained kernels: each scheme against Cholesky, and whether near-sparsity pays.

use std::path::Path;

use picogp::fastsum::{Large, Method, Scheme};
use picogp::train::Training;
use picogp::{Cg, Gp, Kernel, Model};

use crate::{Result, Rows, largest_gap, timed};

/// The rows that the kernel is trained on.
const TRAINING_POINTS: usize = 768;

/// Takes training points, their targets and test points.
type Study = fn(&Rows, &Vec<f64>, &Rows) -> Result;

pub fn run(folder: &Path, study: Study) -> Result {
    for (name, inputs) in [("kin8nm.csv", 8), ("sarcos_test.csv", 21)] {
        let text = std::fs::read_to_string(folder.join(name))?;
        let parse = |line: &str| {
            line.split(',').map(str::parse).collect::<std::result::Result<Vec<f64>, _>>()
        };
        let rows = text.lines().skip(1).map(parse).collect::<std::result::Result<Rows, _>>()?;
        // Every tenth row is held out. The target is the first column after the inputs.
        let part =
            |is_test: bool| rows.iter().enumerate().filter(move |(i, _)| (i % 10 == 0) == is_test);
        let [points, queries] = [false, true]
            .map(|is_test| part(is_test).map(|(_, row)| row[..inputs].to_vec()).collect::<Rows>());
        let targets: Vec<f64> = part(false).map(|(_, row)| row[inputs]).collect();
        println!("{name}, {} points", points.len());
        study(&points, &targets, &queries)?;
    }
    Ok(())
}

fn spread(targets: &[f64]) -> f64 {
    let average = targets.iter().sum::<f64>() / targets.len() as f64;
    (targets.iter().map(|y| (y - average).powi(2)).sum::<f64>() / targets.len() as f64).sqrt()
}

/// With length scales of one standard deviation, which make the matrix nearly sparse.
pub fn short(points: &Rows, targets: &Vec<f64>, queries: &Rows) -> Result {
    let kernel = Kernel::parse("rbf(l=1) + white(v=0.01)")?;
    let gp = Gp::new(&kernel).standardize();
    sparsity(gp, &gp.fit(points, targets)?, points, queries, spread(targets))
}

pub fn trained(points: &Rows, targets: &Vec<f64>, queries: &Rows) -> Result {
    let sd = spread(targets);
    let kernel = Kernel::parse("rbf(l=ard)")?;
    let training =
        Training::new(Gp::new(&kernel).standardize()).restarts(0).max_points(TRAINING_POINTS);
    let trained = training.run::<f64, 64>(points, targets)?;
    let gp = trained.gp();
    let (model, seconds) = timed(|| gp.fit::<f64>(points, targets));
    let model = model?;
    let exact = model.means(queries)?;
    println!(
        "  {}\n  Cholesky: {seconds:.2} s, log likelihood {:.1?}",
        trained.kernel,
        model.log_likelihood()
    );

    for scheme in [Scheme::Pivoted, Scheme::Random, Scheme::Plain, Scheme::GaussSeidel] {
        let cg = Cg {
            max_iterations: if scheme == Scheme::GaussSeidel { 40 } else { 2000 },
            ..Cg::default()
        };
        let large = Large { cg, scheme, probes: 0, ..Large::default() };
        match timed(|| gp.fit_large(large, points, targets)) {
            (Ok(fit), seconds) => {
                let gap = largest_gap(&fit.model.means(queries)?, &exact) / sd;
                println!(
                    "  {scheme:?}: {seconds:.2} s, {} iterations, means within {gap:.1e} sd",
                    fit.iterations
                );
            }
            (Err(error), seconds) => println!("  {scheme:?}: {seconds:.2} s, {error}"),
        }
    }
    println!("  Lanczos: {:.1?}", gp.fit_large(Large::default(), points, targets)?.log_likelihood);

    sparsity(gp, &model, points, queries, sd)
}

fn sparsity(
    gp: Gp<'_>,
    model: &Model<f64, Vec<f64>>,
    points: &Rows,
    queries: &Rows,
    sd: f64,
) -> Result {
    let mut matrix = vec![0.0; queries.len() * points.len()];
    gp.cross_gram(queries, points, &mut matrix)?;
    let peak = matrix.iter().copied().fold(0.0, f64::max);
    for share in [1e-2, 1e-3, 1e-6] {
        let count = matrix.iter().filter(|&&entry| entry < share * peak).count();
        println!(
            "  kernel values below {share:e} of the largest: {:.2}%",
            100.0 * count as f64 / matrix.len() as f64
        );
    }
    for method in [Method::Direct, Method::Auto, Method::Sparse, Method::Tree, Method::Ifgt] {
        let runs = (0..5).map(|_| timed(|| model.means_within(points, 1e-3 * sd, method)));
        match runs.min_by(|a, b| a.1.total_cmp(&b.1)).ok_or("no runs")? {
            (Ok(fast), seconds) => {
                println!("  {method} at 1e-3 sd: {:.1} ms by {}", 1e3 * seconds, fast.method)
            }
            (Err(error), _) => println!("  {method} at 1e-3 sd: {error}"),
        }
    }
    Ok(())
}
