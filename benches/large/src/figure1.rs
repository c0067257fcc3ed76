//! Murray's Figure 1: error and time against the length scale, for every method.

use std::path::Path;

use fastrand::Rng;
use picogp::fastsum::{FastError, Method, Pick};
use picogp::{Gp, Kernel, Mean, Model};
use plotters::prelude::{IntoDrawingArea, SVGBackend, SeriesLabelPosition};

use crate::plot::{Curve, Panel};
use crate::{Result, Rows, largest_gap, normal, timed};

const POINTS: usize = 4096;
const NOISE_SD: f64 = 1e-3;
const TOLERANCE: f64 = 1e-6;
const LENGTHS: [f64; 13] = [0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0];
const METHODS: [Method; 7] = [
    Method::Direct,
    Method::Auto,
    Method::Sparse,
    Method::Tree,
    Method::Fgt,
    Method::Ifgt,
    Method::Grid,
];
const SUBSET: usize = 256;
const RUNS: usize = 25;

/// Noisy readings in the unit square of one draw from `rbf(l=1)`, whose features are e^(−x²/2)·xⁿ/√n!.
fn draw(count: usize) -> (Rows, Vec<f64>) {
    let mut random = Rng::with_seed(2009);
    let weights: Rows = (0..25).map(|_| (0..25).map(|_| normal(&mut random)).collect()).collect();
    let features = |x: f64| {
        (1..).scan((-x * x / 2.0).exp(), move |next, n| {
            Some(std::mem::replace(next, *next * x / f64::from(n).sqrt()))
        })
    };
    let points: Rows = (0..count).map(|_| vec![random.f64(), random.f64()]).collect();
    let along =
        |row: &Vec<f64>, x| row.iter().zip(features(x)).map(|(weight, f)| weight * f).sum::<f64>();
    let value = |x: &Vec<f64>| {
        weights.iter().zip(features(x[0])).map(|(row, f)| f * along(row, x[1])).sum::<f64>()
    };
    let targets = points.iter().map(|x| value(x) + NOISE_SD * normal(&mut random)).collect();
    (points, targets)
}

pub fn run(picture: &Path, grid: &Path) -> Result {
    let (mut points, mut targets) = draw(2 * POINTS);
    let (queries, readings) = (points.split_off(POINTS), targets.split_off(POINTS));
    let flat = queries.concat();
    let test_error = |means: &[f64]| {
        means.iter().zip(&readings).map(|(mean, y)| (mean - y).abs()).sum::<f64>() / POINTS as f64
    };
    let curve = |name: String| Curve { name, points: Vec::new(), has_line: true, has_dots: true };
    let [mut errors, mut times, mut gaps] =
        [(); 3].map(|()| Vec::from(METHODS.map(|method| curve(method.to_string()))));
    errors.extend(["greedy", "random"].map(|pick| curve(format!("{pick} {SUBSET}"))));

    println!("l\tmethod\tused\tms\tspeed-up\tgap\tbound\ttest error");
    for length in LENGTHS {
        let (kernel, x) = (Kernel::parse(&format!("rbf(l={length})"))?, length.log10());
        let gp = Gp::new(&kernel).noise(NOISE_SD * NOISE_SD).mean(Mean::Zero);
        let model = gp.fit::<f64>(&points, &targets)?;
        let exact = model.means(flat.as_chunks::<2>().0)?;
        let predict = |method| model.means_within(flat.as_chunks::<2>().0, TOLERANCE, method);
        let answers = METHODS.map(predict);
        // Methods take turns, so that a busy moment slows all alike.
        let mut seconds = [f64::MAX; METHODS.len()];
        for run in 0..RUNS {
            for (index, least) in seconds.iter_mut().enumerate() {
                if answers[index].is_ok() && (run < 3 || *least < 0.02 || index < 2) {
                    *least = least.min(timed(|| predict(METHODS[index])).1);
                }
            }
        }
        for (index, (method, answer)) in METHODS.into_iter().zip(answers).enumerate() {
            let fast = match answer {
                Err(FastError::Declined(reason)) => {
                    println!("{length}\t{method}\tdeclines: {reason}");
                    [&mut errors, &mut times, &mut gaps]
                        .into_iter()
                        .for_each(|curves| curves[index].points.push((x, f64::NAN)));
                    continue;
                }
                other => other?,
            };
            let (gap, error, ms) =
                (largest_gap(&fast.means, &exact), test_error(&fast.means), 1e3 * seconds[index]);
            assert!(gap <= fast.bound && fast.bound <= TOLERANCE, "{method} broke its bound");
            let (used, speed_up, bound) = (fast.method, seconds[0] / seconds[index], fast.bound);
            println!(
                "{length}\t{method}\t{used}\t{ms:.3}\t{speed_up:.2}\t{gap:.1e}\t{bound:.1e}\t{error:.2e}"
            );
            errors[index].points.push((x, error.log10()));
            times[index].points.push((x, ms.log10()));
            gaps[index].points.push((x, gap.log10()));
        }
        for (pick, curve) in
            [Pick::Greedy, Pick::Random(0)].into_iter().zip(&mut errors[METHODS.len()..])
        {
            let kept = gp.subset(&points, SUBSET, pick)?.into_iter();
            let (points, targets): (Rows, Vec<f64>) =
                kept.map(|i| (points[i].clone(), targets[i])).unzip();
            let error =
                test_error(&gp.fit::<f64>(&points, &targets)?.means(flat.as_chunks::<2>().0)?);
            println!("{length}\t{}\t\t\t\t\t\t{error:.2e}", curve.name);
            curve.points.push((x, error.log10()));
        }
        if length == 1.0 {
            export(&model, &flat, grid)?;
        }
    }

    let root = SVGBackend::new(picture, (1260, 430)).into_drawing_area();
    let areas = root.split_evenly((1, 3));
    let panel = |title, y, legend| Panel {
        title,
        x: ("length scale", -2.1..1.1),
        y,
        is_logarithmic: true,
        legend,
    };
    let legend = Some(SeriesLabelPosition::Coordinate(165, 0));
    panel("(a) Error on test data", ("average error", -3.3..1.3), legend)
        .draw(&areas[0], &errors)?;
    panel("(b) Time, with set-up", ("milliseconds", -1.4..2.7), None).draw(&areas[1], &times)?;
    panel("(c) Distance from the exact mean", ("largest, at tolerance 1e-6", -11.5..-5.5), None)
        .draw(&areas[2], &gaps)?;
    Ok(root.present()?)
}

/// Writes, as f32, for the Cortex-M4F: 256 times a point and its exact mean in two parts, then the grid.
fn export(model: &Model<f64, Vec<f64>>, queries: &[f64], path: &Path) -> Result {
    let corners = [0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0];
    let points: Vec<f64> =
        corners.iter().chain(queries).take(2 * 256).map(|&x| f64::from(x as f32)).collect();
    let checks = points.chunks(2).zip(model.means(points.as_chunks::<2>().0)?);
    let checks = checks
        .flat_map(|(x, mean)| [x[0], x[1], mean, mean - f64::from(mean as f32)].map(|x| x as f32));
    let grid = model.grid::<f32>(&[[0.0, 1.0]; 2], 1e-5)?;
    let numbers = checks.chain(grid.numbers().iter().copied());
    Ok(std::fs::write(path, numbers.flat_map(f32::to_le_bytes).collect::<Vec<u8>>())?)
}
