//! Training: what it finds, what it leaves alone, and that units do not matter.

use std::assert_matches;

use picogp::train::{Objective, Trained, Training};
use picogp::{Error, Gp, Precision, Prediction};

use crate::support::{Random, Rows, assert_near, kernel};

fn train<'a>(training: Training<'a>, x: &Rows, y: &[f64]) -> Trained<'a, 128> {
    training.run::<f64, 128>(x, y).unwrap()
}

/// A function of two inputs in different units, and a third that does not matter.
fn bench_test(rows: usize, seed: u64) -> (Rows, Vec<f64>) {
    let mut random = Random(seed);
    let x: Rows =
        random.points(rows, 3).iter().map(|x| vec![x[0], 40.0 * x[1], 0.01 * x[2]]).collect();
    let y = x
        .iter()
        .map(|x| (2.0 * x[0]).sin() + (x[1] / 50.0).powi(2) + 0.1 * random.normal())
        .collect();
    (x, y)
}

#[test]
fn finds_the_yearly_cycle_in_the_mauna_loa_series() {
    let rows = include_str!("../../examples/data/co2_monthly.csv").lines().skip(1).enumerate();
    let rows = rows.filter(|(i, _)| i % 10 != 0).map(|(_, line)| line.split_once(',').unwrap());
    let (x, y): (Rows, Vec<f64>) =
        rows.map(|(x, y)| (vec![x.parse().unwrap()], y.parse::<f64>().unwrap())).unzip();
    let reference = include_str!("../reference/training.jsonl")
        .lines()
        .find(|line| line.contains("co2_monthly"));
    let reference: serde_json::Value = serde_json::from_str(reference.unwrap()).unwrap();

    let kernel = kernel(reference["kernel"].as_str().unwrap());
    let trained = train(Training::new(Gp::new(&kernel)).objective(Objective::Marginal), &x, &y);
    let likelihood = trained.gp().fit::<f64>(&x, &y).unwrap().log_likelihood().unwrap();
    assert!(likelihood > reference["log_likelihood"].as_f64().unwrap() - 0.5, "{likelihood}");
    assert_near(trained.objective, likelihood, 1e-4, "objective");
}

#[test]
fn both_objectives_recover_the_noise_and_ignore_an_irrelevant_input() {
    let ((x, y), kernel) = (bench_test(300, 1), kernel("rbf(l=ard)"));
    for objective in [Objective::Marginal, Objective::LeaveOneOut] {
        let trained = train(Training::new(Gp::new(&kernel)).objective(objective), &x, &y);
        assert_near(trained.kernel.noise().unwrap(), 0.01, 0.002, "noise");
        let model = trained.gp().fit::<f64>(&x, &y).unwrap();
        let mut slopes = [0.0; 3];
        assert_near(model.mean_gradient([0.0, 50.0, 0.0], &mut slopes).unwrap(), 1.0, 0.08, "mean");
        assert_near(slopes[0], 2.0, 0.2, "slope");
        assert_near(slopes[2] * 0.01, 0.0, 0.02, "irrelevant slope");
    }
}

#[test]
fn a_change_of_units_changes_only_the_units() {
    let ((x, y), z) = (bench_test(120, 2), bench_test(20, 3).0);
    let kernel = kernel("matern52(l=ard)");
    let predict = |column: usize,
                   (factor, offset): (f64, f64),
                   y_factor: f64|
     -> Vec<(Prediction<f64>, f64)> {
        let convert = |points: &Rows| -> Rows {
            let mut points = points.clone();
            points.iter_mut().for_each(|point| point[column] = point[column] * factor + offset);
            points
        };
        let (x, y): (_, Vec<f64>) = (convert(&x), y.iter().map(|y| y * y_factor).collect());
        let model = train(Training::new(Gp::new(&kernel)), &x, &y).gp().fit::<f64>(&x, &y).unwrap();
        let at = |z: &Vec<f64>| {
            let mut slopes = [0.0; 3];
            let found = model.predict_gradients(z, &mut slopes, &mut [0.0; 3]).unwrap();
            (found, slopes[0] * if column == 0 { factor } else { 1.0 })
        };
        convert(&z).iter().map(at).collect()
    };
    let plain = predict(0, (1.0, 0.0), 1.0);
    let inputs = (0..3).flat_map(|column| [(column, (1e3, 0.0), 1.0), (column, (1.0, 1e9), 1.0)]);
    for (column, change, y_factor) in inputs.chain([(0, (1.0, 0.0), 1e3), (0, (1.0, 0.0), 1e-9)]) {
        for ((found, slope), (expected, expected_slope)) in
            predict(column, change, y_factor).iter().zip(&plain)
        {
            let what = format!("input {column} by {change:?}, target by {y_factor}");
            assert_near(found.mean / y_factor, expected.mean, 1e-4, &what);
            assert_near(found.sd() / y_factor, expected.sd(), 1e-4, &what);
            assert_near(found.sd_obs() / y_factor, expected.sd_obs(), 1e-4, &what);
            assert_near(slope / y_factor, *expected_slope, 1e-3, &what);
        }
    }
}

#[test]
fn what_is_fixed_bounded_or_zero_is_respected_and_the_rest_is_written_in() {
    let (x, y) = bench_test(60, 4);
    let written = kernel(
        "fixed(2) * rq(l=[fixed(0.7), bounded(3, 1, 5), 1]) + linear(b=0, dims=[0]) + white(v=fixed(0.3))",
    );
    let trained = train(Training::new(Gp::new(&written)), &x, &y).kernel;
    let [l2, l3, alpha, size] =
        trained.parameters().map(|number| number.value).collect::<Vec<_>>()[..]
    else {
        panic!("{trained}")
    };
    let expected = format!(
        "fixed(2) * rq(l=[fixed(0.7), bounded(5, 1, 5), {l3}], alpha={alpha}) + {size} * linear(b=0, dims=[0]) + white(v=fixed(0.3))"
    );
    assert_eq!(
        (l2, &trained),
        (5.0, &kernel(&expected).to_string().parse::<picogp::Kernel<128>>().unwrap())
    );
}

#[test]
fn each_target_gets_its_own_scale_unless_the_noise_is_fixed() {
    let (x, y) = bench_test(80, 5);
    let y: Vec<[f64; 3]> = y.iter().map(|&y| [7.0, y, 1e3 * y + 50.0]).collect();
    let kernel = kernel("rbf(l=ard)");
    let fit_by = |gp, objective| {
        let trained = Training::new(gp).objective(objective).run::<f64, 32>(&x, &y).unwrap();
        trained.gp().fit::<f64>(&x, &y).unwrap()
    };
    let fit = |gp| fit_by(gp, Objective::Marginal);
    let widened = fit_by(Gp::new(&kernel), Objective::Posterior).predictions([&x[0]]).unwrap();
    assert_near(widened[2].sd_obs() / widened[1].sd_obs(), 1e3, 10.0, "the scale with priors");

    let learned = fit(Gp::new(&kernel));
    let [flat, small, large] = learned.predictions([&x[0]]).unwrap()[..] else { panic!() };
    assert_near(small.noise, 0.01, 0.004, "noise");
    assert_near(large.sd_obs() / small.sd_obs(), 1e3, 1.0, "scale");
    assert_near(large.mean, 1e3 * small.mean + 50.0, 1e-6, "mean");
    assert!(flat.mean == 7.0 && flat.sd_obs() < 1e-6);

    assert_eq!(fit(Gp::new(&kernel).noise(0.5)).noises().collect::<Vec<_>>(), [0.5; 3]);
}

#[test]
fn degenerate_data_trains_to_a_sensible_model() {
    let kernel = kernel("matern52(l=ard)");
    for (level, rows) in [(5.0, 9), (0.1, 9), (0.0, 9), (5.0, 1), (5.0, 2)] {
        let (x, y): (Rows, _) =
            ((0..rows).map(|i| vec![f64::from(i), 42.0]).collect(), vec![level; rows as usize]);
        let trained = train(Training::new(Gp::new(&kernel)).for_precision(Precision::F32), &x, &y);
        let between = trained.gp().fit::<f32>(&x, &y).unwrap().predict([0.5, 42.0]).unwrap();
        assert_near(between.mean, level, 1e-7, "mean");
        assert!(if rows == 1 { between.sd() > 1.0 } else { between.sd_obs() < 0.1 }, "{between:?}");
    }
}

#[test]
fn models_trained_for_f32_are_never_refused() {
    let mut random = Random(6);
    for case in 0..40 {
        let (rows, inputs) = (random.pick(&[8, 40, 200]), random.pick(&[1, 2, 5]));
        let (x, noise_sd) = (random.points(rows, inputs), random.pick(&[0.0, 1e-4, 0.1]));
        let y = random.targets(&x, noise_sd);
        let kernel = kernel(random.pick(&[
            "rbf(l=ard)",
            "matern52(l=ard)",
            "poly()",
            "relu_nngp(depth=2, b=0.1) + rbf()",
        ]));
        let training = Training::new(Gp::new(&kernel)).for_precision(Precision::F32).restarts(0);
        let trained = if case % 2 == 0 {
            train(training, &x, &y)
        } else {
            training.run::<f32, 128>(&x, &y).unwrap()
        };
        let memory = vec![0f32; trained.gp().footprint(rows, inputs, 1).unwrap().memory];
        assert_eq!(trained.gp().fit_in(memory, &x, &y).err(), None, "{}", trained.kernel);
    }
}

#[test]
fn large_data_trains_on_a_subset_and_repeats_count_in_full() {
    let ((x, y), kernel) = (bench_test(500, 7), kernel("rbf(l=ard)"));
    let trained = train(Training::new(Gp::new(&kernel)).max_points(150), &x, &y);
    assert_eq!(trained.rows, 150);
    assert_near(trained.kernel.noise().unwrap(), 0.01, 0.004, "noise");

    let mut random = Random(8);
    let x: Rows = (0..5000).map(|i| vec![f64::from(i % 10)]).collect();
    let y = random.targets(&x, 0.2);
    let trained = train(Training::new(Gp::new(&kernel)), &x, &y);
    assert_eq!(trained.rows, 5000);
    assert_near(trained.kernel.noise().unwrap(), 0.04, 0.003, "noise");
}

#[test]
fn stepping_in_dirty_memory_equals_running_and_threads_change_nothing() {
    let ((x, y), kernel) = (bench_test(540, 9), kernel("rbf(l=ard)"));
    let training = Training::new(Gp::new(&kernel)).restarts(1);
    let mut memory = vec![f64::NAN; training.memory_len::<128>(540, 3, 1).unwrap()];
    assert_matches!(
        training.start::<f64, _, _, 128>(&mut memory[1..], &x, &y).err(),
        Some(Error::Memory { .. })
    );
    assert_eq!(
        training.start::<f64, _, _, 128>(&mut memory, &x, &y).unwrap().finish().err(),
        Some(Error::NotStarted)
    );

    let mut trainer = training.start::<f64, _, _, 128>(&mut memory, &x, &y).unwrap();
    while trainer.step() {}
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(trainer.finish().unwrap().kernel, alone.install(|| train(training, &x, &y)).kernel);
}

/// The error of the default model at the midpoints of some inputs, over the truth's sd.
fn relative_error(text: &str, x: &[f64], truth: impl Fn(f64) -> f64) -> f64 {
    let (mut random, kernel) = (Random(10), kernel(text));
    let sd =
        nalgebra::DVector::from_iterator(x.len(), x.iter().map(|&x| truth(x))).variance().sqrt();
    let y: Vec<f64> = x.iter().map(|&x| truth(x) + 0.03 * sd * random.normal()).collect();
    let model = Training::new(Gp::new(&kernel))
        .run::<f64, 64>(x, &y)
        .unwrap()
        .gp()
        .fit::<f64>(x, &y)
        .unwrap();
    let between = x.array_windows().take(40).map(|[a, b]| 0.5 * (a + b));
    (between.map(|x| (model.mean(x).unwrap() - truth(x)).powi(2)).sum::<f64>() / 40.0).sqrt() / sd
}

fn evenly(count: u32, low: f64, high: f64) -> Vec<f64> {
    (0..count).map(|i| low + (high - low) * f64::from(i) / f64::from(count - 1)).collect()
}

#[test]
fn kernels_that_depend_on_zero_train_on_raw_inputs() {
    assert!(relative_error("poly()", &evenly(60, 0.0, 1e3), |x| (x / 1e3 - 0.3).powi(2)) < 0.03);
    assert!(
        relative_error("relu_nngp(depth=2, b=0.1)", &evenly(60, 0.0, 4095.0), |x| (x / 819.0)
            .sin())
            < 0.05
    );
    assert!(relative_error("linear(b=1)", &evenly(60, 0.0, 1e5), |x| x) < 0.03);
    assert!(relative_error("linear(b=1)", &evenly(60, 1990.0, 2020.0), |x| x) < 0.03);
}

#[test]
fn outliers_and_gaps_in_an_input_do_not_hide_the_signal() {
    let session = evenly(60, 0.0, 10.0);
    assert!(
        relative_error("matern52(l=ard)", &[&session[..], &[99_999.0]].concat(), f64::sin) < 0.05
    );
    let sessions: Vec<f64> = (0..4)
        .flat_map(|month| session.iter().map(move |t| t + 2.6e6 * f64::from(month)))
        .collect();
    assert!(relative_error("rbf()", &sessions, f64::sin) < 0.05);
}

#[test]
fn a_period_is_found_rather_than_its_alias() {
    for text in ["periodic()", "periodic(p=20)", "cosine()", "rbf() * periodic()"] {
        let error = relative_error(text, &evenly(200, 0.0, 240.0), |x| {
            (x * std::f64::consts::TAU / 24.0).sin()
        });
        assert!(error < 0.03, "{text}: {error}");
    }
}

#[test]
fn f32_is_met_by_more_noise_or_refused_but_never_by_a_crushed_signal() {
    let (mut random, free) = (Random(11), kernel("matern52()"));
    let x: Rows = (0..2000).map(|i| vec![f64::from(i % 10)]).collect();
    let y: Vec<f64> = x.iter().map(|x| 3.0 * (x[0] / 2.0).sin() + 0.01 * random.normal()).collect();
    let trained = train(Training::new(Gp::new(&free)).for_precision(Precision::F32), &x, &y);
    let beyond = trained.gp().merge_repeats().fit::<f32>(&x, &y).unwrap().predict(9.5).unwrap();
    assert_near(beyond.mean, 3.0 * 4.75f64.sin(), 2.0 * f64::from(beyond.sd()), &trained.kernel);
    assert!(trained.at_precision_limit);

    let fixed = Training::new(Gp::new(&free).noise(1e-4)).for_precision(Precision::F32);
    assert_eq!(fixed.run::<f64, 16>(&x, &y).err(), Some(Error::IllConditioned(Precision::F32)));
}

#[test]
fn trained_numbers_print_in_seven_digits_at_any_size() {
    let (x, y) = bench_test(30, 12);
    let y: Vec<f64> = y.iter().map(|y| y * 1e-40).collect();
    for number in train(Training::new(Gp::new(&kernel("rbf(l=ard)"))), &x, &y).kernel.parameters() {
        assert_eq!(format!("{:.6e}", number.value).parse(), Ok(number.value));
    }
}
