//! Fits far too large to factorise.

use fastrand::Rng;
use picogp::fastsum::{Large, LargeFit};
use picogp::{Gp, Kernel};

use crate::{Result, normal, timed};

const NOISE: f64 = 0.01;

/// Points at random in the 4-D unit cube.
pub fn cube(count: usize) -> Result {
    let mut random = Rng::with_seed(1);
    let points: Vec<f64> = (0..4 * count).map(|_| random.f64()).collect();
    fit("rbf(l=0.4)", &points, 4, |x| (5.0 * x[0]).sin() * x[1] + (3.0 * x[2] * x[3]).cos())
}

/// Evenly spaced samples, with a kernel that reaches 50 of them on each side.
pub fn series(count: usize) -> Result {
    let points: Vec<f64> = (0..count).map(|i| i as f64).collect();
    fit("wendland(l=50)", &points, 1, |t| (t[0] / 20.0).sin() + (t[0] / 1700.0).cos())
}

fn fit(text: &str, points: &[f64], inputs: usize, function: fn(&[f64]) -> f64) -> Result {
    let (mut random, kernel, points) =
        (Rng::with_seed(2), Kernel::parse(text)?, points.chunks_exact(inputs));
    let targets: Vec<f64> =
        points.clone().map(|x| function(x) + NOISE.sqrt() * normal(&mut random)).collect();
    for probes in [0, Large::default().probes] {
        let (large, before) = (Large { probes, ..Large::default() }, processor_seconds()?);
        let (fit, seconds) =
            timed(|| Gp::new(&kernel).noise(NOISE).fit_large(large, points.clone(), &targets));
        let LargeFit { model, iterations, residual, log_likelihood, .. } = fit?;
        let busy = processor_seconds()? - before;
        let status = std::fs::read_to_string("/proc/self/status")?;
        let peak =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("?").trim();
        println!(
            "{text}, {} points, {probes} probes: {seconds:.2} s ({busy:.2} s of processor), {iterations} iterations, residual {residual:.1e}, peak {peak}, {log_likelihood:.2?}",
            model.points()
        );
    }
    Ok(())
}

/// User and system time over all threads, which Linux counts in hundredths of a second.
fn processor_seconds() -> Result<f64> {
    let stat = std::fs::read_to_string("/proc/self/stat")?;
    stat.split(' ').skip(13).take(2).map(|ticks| Ok(ticks.parse::<f64>()? / 100.0)).sum()
}
