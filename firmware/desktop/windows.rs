//! A classifier of windows from a two-axis vibration sensor, with windows that it has not seen.

use std::f64::consts::TAU;

use fastrand::Rng;
use picogp::{Gp, Kernel, file::Contents};

use crate::Rows;
use crate::output::{Output, Result};

const STEPS: usize = 16;
const CLASSES: usize = 3;

pub fn write(out: &mut Output) -> Result<()> {
    let mut random = Rng::with_seed(2);
    let (x, labels) = draw(&mut random, 24);
    let (held_out, classes) = draw(&mut random, 12);

    let kernel = format!("conv_nngp(shape=[1, {STEPS}, 2], depth=2, b=0.1) + white(v=1e-3)");
    let kernel = Kernel::parse(&kernel)?;
    let for_device = Gp::new(&kernel).fit_classifier::<f32>(&x, &labels)?;
    out.file("CLASSIFIER_FILE", &Contents::classifier(&for_device).to_vec()?);

    let exact = Gp::new(&kernel).fit_classifier::<f64>(&x, &labels)?;
    let (mut scores, mut probabilities) = (Rows::new(), Rows::new());
    for window in &held_out {
        let each = (0..CLASSES).map(|class| Ok(exact.model().target(class)?.mean(window)?));
        let mut row = each.collect::<Result<Vec<f64>>>()?;
        scores.push(row.clone());
        exact.decide(&mut row);
        probabilities.push(row);
    }
    out.table("WINDOWS", &held_out).list("CLASSES", &classes);
    out.table("SCORES", &scores).table("PROBABILITIES", &probabilities);
    Ok(())
}

/// Windows of each class in turn, at any phase and with noise: a shaft that whirls slowly, one that
/// chatters, and one that rocks along a line.
fn draw(random: &mut Rng, count: usize) -> (Rows, Vec<f64>) {
    let window = |class: usize| {
        let (period, lag) = [(10.0, 0.25), (3.0, 0.25), (10.0, 0.0)][class];
        let (phase, size) = (random.f64(), 0.8 + 0.4 * random.f64());
        let reading = |index: usize| {
            let turns = phase + (index / 2) as f64 / period + (index % 2) as f64 * lag;
            size * (TAU * turns).sin() + 0.4 * (random.f64() - 0.5)
        };
        ((0..2 * STEPS).map(reading).collect::<Vec<f64>>(), class as f64)
    };
    (0..CLASSES).cycle().take(count).map(window).unzip()
}
