//! Murray's Figure 2: merging neighbours in pairs, against dropping every other point.

use std::path::Path;

use fastrand::Rng;
use picogp::fastsum::Method;
use picogp::{Gp, Kernel, Mean};
use plotters::prelude::{IntoDrawingArea, SVGBackend, SeriesLabelPosition};

use crate::plot::{Curve, Panel};
use crate::{Result, Rows, largest_gap, normal};

const POINTS: usize = 200;
const LENGTH: f64 = 0.4;
const NOISE_SD: f64 = 0.1;

pub fn run(picture: &Path) -> Result {
    let mut random = Rng::with_seed(2009);
    let mut x: Vec<f64> = (0..POINTS).map(|_| random.f64()).collect();
    x.sort_by(f64::total_cmp);
    let y: Vec<f64> =
        x.iter().map(|x| 0.5 * (5.0 * x).sin() + NOISE_SD * normal(&mut random)).collect();
    let kernel = Kernel::parse(&format!("rbf(l={LENGTH})"))?;
    let fit = |step| {
        let (points, targets): (Rows, Vec<f64>) =
            x.iter().zip(&y).step_by(step).map(|(&x, &y)| (vec![x], y)).unzip();
        Gp::new(&kernel).noise(NOISE_SD * NOISE_SD).mean(Mean::Zero).fit::<f64>(&points, &targets)
    };
    let (model, places) = (fit(1)?, (0..=200).map(|i| f64::from(i) / 200.0).collect::<Vec<_>>());
    let (exact, half) = (model.means(places.iter())?, fit(2)?.means(places.iter())?);

    // A point's weight is its residual over the noise.
    let fitted = model.means(x.iter())?;
    let weights: Vec<f64> =
        y.iter().zip(fitted).map(|(y, mean)| (y - mean) / (NOISE_SD * NOISE_SD)).collect();
    let merged_at = |z: &f64| {
        let term = |(x, weights): (&[f64], &[f64])| {
            (weights[0] + weights[1]) * (-0.5 * (((x[0] + x[1]) / 2.0 - z) / LENGTH).powi(2)).exp()
        };
        x.chunks(2).zip(weights.chunks(2)).map(term).sum()
    };
    let merged: Vec<f64> = places.iter().map(merged_at).collect();
    let ifgt = model.means_within(places.iter(), 1e-6, Method::Ifgt)?.means;
    for (name, means) in [("half the data", &half), ("pairs merged", &merged), ("ifgt", &ifgt)] {
        println!("{name}: at most {:.1e} from the exact mean", largest_gap(means, &exact));
    }

    let curve = |name: &str, x: &[f64], y: &[f64], has_line: bool| Curve {
        name: name.into(),
        points: x.iter().copied().zip(y.iter().copied()).collect(),
        has_line,
        has_dots: !has_line,
    };
    let curves = [
        curve("data", &x, &y, false),
        curve("all, with pairs merged", &places, &merged, true),
        curve("all, exact", &places, &exact, true),
        curve("every other point", &places, &half, true),
    ];
    let size = merged.iter().fold(0.6f64, |most, mean| most.max(1.1 * mean.abs()));
    let root = SVGBackend::new(picture, (640, 400)).into_drawing_area();
    let (title, legend) =
        ("Merging pairs, against dropping half", Some(SeriesLabelPosition::LowerLeft));
    Panel { title, x: ("x", 0.0..1.0), y: ("mean", -size..size), is_logarithmic: false, legend }
        .draw(&root, &curves)?;
    Ok(root.present()?)
}
