//! The accuracy promise, over a sweep of fits from easy to hopeless.

use picogp::{Error, Gp, Model, Precision, Simd};

use crate::support::{Random, Rows, kernel};

struct Case {
    text: String,
    x: Rows,
    y: Vec<f64>,
    queries: Rows,
    simd: Simd,
}

fn draw(random: &mut Random) -> Case {
    let (n, inputs) = (random.pick(&[5, 20, 64, 150]), random.pick(&[1, 1, 2, 4]));
    let l = random.pick(&[0.1, 0.5, 1.0, 3.0, 20.0]);
    let shape = random.pick(&[
        "rbf(l=L)",
        "rbf(l=L)",
        "matern12(l=L)",
        "matern52(l=L)",
        "rq(l=L)",
        "wendland(l=L)",
        "rbf(l=9) * periodic(l=L, p=0.7)",
        "poly(degree=3)",
        "(relu_nngp(depth=5, b=0.05) + rbf(l=L))",
    ]);
    let noise: f64 = random.pick(&[0.0, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2]);
    let signal = random.pick(&[1.0, 1.0, 100.0]);
    let text = format!("{signal} * {} + white(v={noise})", shape.replace('L', &l.to_string()));

    let mut x = random.points(n, inputs);
    // The noise is not always declared truthfully.
    let noise_sd = random.pick(&[noise.sqrt(), noise.sqrt(), 0.1]);
    let offset = random.pick(&[0.0, 0.0, 0.0, 1e3, 1e5]);
    let y = random.targets(&x, noise_sd).iter().map(|y| y + offset).collect();
    let gap = random.pick(&[0.0, 0.0, 0.0, 0.0, 300.0, 1e5]);
    x.iter_mut().step_by(2).for_each(|point| point[0] += gap);

    let column = |i: usize| x.iter().map(move |point| point[i]);
    let ends: Vec<(f64, f64)> = (0..inputs)
        .map(|i| (column(i).fold(f64::MAX, f64::min), column(i).fold(f64::MIN, f64::max)))
        .collect();
    let mut queries = x.clone();
    for q in 0..300 {
        let coordinate = |(i, &(low, high)): (usize, &(f64, f64))| {
            let across = if q % 2 == 0 {
                low + (high - low) * (1.2 * random.unit() - 0.1)
            } else {
                x[q % n][i] + 0.2 * random.normal()
            };
            across.clamp(low - 0.1 * (high - low), high + 0.1 * (high - low))
        };
        queries.push(ends.iter().enumerate().map(coordinate).collect());
    }
    let simd = random.pick(&Simd::available().collect::<Vec<_>>());
    Case { text, x, y, queries, simd }
}

/// The worst error as a share of what the promise allows.
fn worst_share(case: &Case, single: &Model<f32, Vec<f32>>) -> f64 {
    let double = Gp::new(&kernel(&case.text)).fit::<f64>(&case.x, &case.y).unwrap();
    let spread = nalgebra::DVector::from_column_slice(&case.y).variance().sqrt();
    let share = |query: &Vec<f64>| {
        let (ours, exact) = (single.predict(query).unwrap(), double.predict(query).unwrap());
        let mean_error = (f64::from(ours.mean) - exact.mean).abs();
        let sd_error = (f64::from(ours.sd()) - exact.sd()).abs();
        mean_error.max(sd_error) / (0.25 * exact.sd_obs()).max(1e-3 * spread)
    };
    case.queries.iter().map(share).fold(0.0, f64::max)
}

/// Whether n·ε·signal is under a hundredth of the noise, which is all that the readings have, with
/// inputs and targets near zero.
fn is_easy(case: &Case) -> bool {
    let (kernel, rows) = (kernel(&case.text), case.x.len());
    let mut gram = vec![0.0f64; rows * rows];
    Gp::new(&kernel).gram(&case.x, &mut gram).unwrap();
    let rounding = rows as f64 * f64::from(f32::EPSILON) * gram.into_iter().fold(0.0, f64::max);
    let is_near_zero = case.x.iter().flatten().chain(&case.y).all(|value| value.abs() < 100.0);
    is_near_zero && kernel.noise() >= Some((100.0 * rounding).max(1e-3))
}

#[test]
fn every_f32_model_that_is_accepted_keeps_the_promise() {
    let mut random = Random(3);
    let (mut by_estimate, mut by_measurement, mut refused) = (0, 0, 0);
    for _ in 0..2500 {
        let case = draw(&mut random);
        let kernel = kernel(&case.text);
        let gp = Gp::new(&kernel).simd(case.simd);
        let memory = vec![0f32; gp.footprint(case.x.len(), case.x[0].len(), 1).unwrap().memory];
        let estimated = gp.fit_in(memory, &case.x, &case.y).inspect(|_| by_estimate += 1);
        let mut measured = || gp.fit(&case.x, &case.y).inspect(|_| by_measurement += 1);
        match estimated.or_else(|_| measured()) {
            Ok(model) => {
                let share = worst_share(&case, &model);
                assert!(
                    share <= 1.0,
                    "{share} of the tolerance: {}, n = {}",
                    case.text,
                    case.x.len()
                );
            }
            Err(Error::IllConditioned(_) | Error::InputRange(_) | Error::TargetRange(_)) => {
                assert!(!is_easy(&case), "{} was refused, n = {}", case.text, case.x.len());
                refused += 1;
            }
            Err(Error::NotPositiveDefinite(_)) if kernel.noise() < Some(1e-3) => refused += 1,
            Err(other) => panic!("{other}: {}", case.text),
        }
    }
    println!("{by_estimate} by estimate, {by_measurement} by measurement, {refused} refused");
    assert!(by_estimate > 300 && by_measurement > 100 && refused > 100);
}

#[test]
fn models_with_noise_a_thousandth_of_the_signal_are_accepted_with_no_heap() {
    let mut random = Random(4);
    for text in
        ["rbf(l=1)", "matern52(l=3)", "matern12()", "0.2 * (relu_nngp(depth=5, b=0.05) + rbf())"]
    {
        for (n, inputs) in [(16, 1), (64, 4), (256, 2), (512, 1)] {
            let x = random.points(n, inputs);
            let y = random.targets(&x, 0.03);
            let kernel = kernel(text);
            let gp = Gp::new(&kernel).noise(1e-3);
            let memory = vec![0f32; gp.footprint(n, inputs, 1).unwrap().memory];
            assert_eq!(gp.fit_in(memory, &x, &y).err(), None, "{text}, n = {n}");
        }
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let refusal = |text, x: &[f64], y: &[f64]| Gp::new(&kernel(text)).fit::<f32>(x, y).unwrap_err();
    let x: Vec<f64> = (0..60).map(|i| f64::from(i) / 20.0).collect();
    let y: Vec<f64> = x.iter().map(|x| (3.0 * x).sin()).collect();
    assert_eq!(
        refusal("1e4 * rbf() + white(v=1e-6)", &x, &y),
        Error::IllConditioned(Precision::F32)
    );

    let high: Vec<f64> = y.iter().map(|y| y + 1e7).collect();
    assert_eq!(refusal("rbf() + white(v=0.01)", &x, &high), Error::TargetRange(Precision::F32));

    let apart: Vec<f64> = x.iter().map(|&x| if x < 1.0 { x + 1e7 } else { x }).collect();
    assert_eq!(refusal("rbf() + white(v=0.01)", &apart, &y), Error::InputRange(Precision::F32));
}
