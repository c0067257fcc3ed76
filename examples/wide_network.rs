//! Exact Bayesian inference in an infinitely wide ReLU network of five layers, on 15 noisy points
//! of a sine.
//!
//! `cargo run --example wide_network` prints the posterior mean and a band of two standard
//! deviations, which is narrow among the points and opens beyond them.

use picogp::{Gp, Kernel, Mean};
use rand_distr::{Distribution, StandardNormal, Uniform};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

const POINTS: usize = 15;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(42);
    let place = Uniform::new(-4.0, 4.0)?;
    let mut xs: [f64; POINTS] = std::array::from_fn(|_| place.sample(&mut random));
    xs.sort_by(f64::total_cmp);
    let ys = xs.map(|x| x.sin() + 0.1 * Distribution::<f64>::sample(&StandardNormal, &mut random));

    let kernel = Kernel::parse("relu_nngp(depth=5, w=2, b=0.05)")?;
    let model = Gp::new(&kernel).noise(0.01).mean(Mean::Zero).fit::<f64>(xs, ys)?;

    println!("     x       y");
    for (x, y) in xs.iter().zip(ys) {
        println!("{x:6.2} {y:7.3}");
    }
    println!(
        "\n     x   sin x    mean     low    high   the band, with o for the mean and * for sin x"
    );
    for x in (-12..=12).map(|step| f64::from(step) / 2.0) {
        let at = model.predict(x)?;
        let (mean, low, high) = (at.mean, at.mean - 2.0 * at.sd(), at.mean + 2.0 * at.sd());
        let sketch = sketch(x.sin(), mean, low, high);
        println!("{x:6.2} {:7.3} {mean:7.3} {low:7.3} {high:7.3}   {}", x.sin(), sketch.trim_end());
    }
    Ok(())
}

/// One line of a plot that runs from −2.5 to 2.5.
fn sketch(truth: f64, mean: f64, low: f64, high: f64) -> String {
    let column = |y: f64| (10.0 * y).round() as i32;
    let mark = |at| match at {
        _ if at == column(truth) => '*',
        _ if at == column(mean) => 'o',
        _ if (column(low)..=column(high)).contains(&at) => '-',
        _ => ' ',
    };
    (-25..=25).map(mark).collect()
}
