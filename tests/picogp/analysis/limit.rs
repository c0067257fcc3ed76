//! Real random networks against the kernels, with which they share no formula.

use std::assert_matches;

use picogp::analysis::{Error, Estimate, Limit, Moments};

use super::with_threads;
use crate::support::{Random, Rows, assert_near, kernel};

const ACTIVATIONS: [&str; 11] = [
    "relu",
    "leaky_relu, slope=0.3",
    "abs",
    "identity",
    "erf",
    "gelu",
    "sin",
    "tanh",
    "sigmoid",
    "softplus",
    "silu",
];

fn measure(text: &str, points: &Rows, width: usize, draws: usize) -> Vec<Moments> {
    Limit::new(&kernel(text), points).unwrap().measure(width, draws, 1).unwrap()
}

/// The two are within four standard errors, and one of those is at most `precision`.
#[track_caller]
fn assert_agrees(found: Estimate, expected: f64, precision: f64, what: &str) {
    assert!(found.error <= precision, "{what}: {found:?} is too rough to test {expected}");
    assert_near(found.value, expected, 4.0 * found.error, what);
}

/// `precision` is a share of the largest variance.
#[track_caller]
fn check(text: &str, points: &Rows, width: usize, draws: usize, precision: f64) {
    let pairs = measure(text, points, width, draws);
    assert_eq!(pairs.len(), points.len() * (points.len() + 1) / 2);
    let largest = pairs.iter().fold(0.0, |most, pair| pair.kernel.max(most));
    for pair in pairs {
        let what = format!("{text} at {:?}", pair.points);
        assert_agrees(pair.covariance, pair.kernel, precision * largest, &what);
    }
}

/// Two points that are alike and one that is not, since the kernels bend with the angle.
fn points(inputs: usize) -> Rows {
    let mut points = Random(7).points(3, inputs);
    points[1] = points[0].iter().zip(&points[1]).map(|(x, z)| 0.7 * x + 0.3 * z).collect();
    points
}

fn check_dense(kind: &str) {
    check(&format!("{kind}(depth=0, b=0.1, w_in=0.8)"), &points(3), 1, 2000, 0.006);
    for act in ACTIVATIONS {
        let text = |depth| format!("{kind}(act={act}, depth={depth}, w=1.6, b=0.1, w_in=0.8)");
        // One hidden layer has the kernel's covariance at any width.
        check(&text(1), &points(3), 32, 8000, 0.006);
        check(&text(3), &points(3), 128, 400, 0.025);
    }
}

#[test]
fn dense_networks_have_the_nngp_covariance() {
    check_dense("nngp");
    check("nngp(b=0.2, dims=[3, 1])", &points(4), 32, 8000, 0.006);
}

#[test]
fn dense_networks_have_the_tangent_kernel() {
    check_dense("ntk");
}

#[test]
fn a_custom_activation_agrees() {
    for text in ["nngp(act=custom, b=0.1)", "ntk(act=custom, b=0.1)"] {
        let kernel = kernel(text).with_activation(|x| x.atan() + 0.5);
        for pair in Limit::new(&kernel, points(3)).unwrap().measure(32, 8000, 1).unwrap() {
            assert_agrees(pair.covariance, pair.kernel, 0.02, text);
        }
    }
}

#[test]
fn convolutional_networks_agree_with_both_readouts() {
    for (layout, inputs) in [
        ("act=relu, shape=[3, 4, 2]", 24),
        ("act=erf, shape=[4, 3, 1], filter=[1, 5]", 12),
        ("act=relu, shape=[1, 7, 2], filter=5", 14),
        ("act=tanh, shape=[6, 1, 1]", 6),
    ] {
        for kind in ["conv_nngp", "conv_ntk"] {
            for readout in ["gap", "flatten"] {
                let text = |depth| {
                    format!("{kind}({layout}, depth={depth}, b=0.02, w_in=1.5, readout={readout})")
                };
                check(&text(1), &points(inputs), 8, 4000, 0.015);
                check(&text(2), &points(inputs), 48, 300, 0.03);
            }
        }
    }
}

#[test]
fn recurrent_networks_agree_on_equal_and_ragged_lengths() {
    let mut ragged = [points(8), points(8)].concat();
    for (sequence, steps) in ragged.iter_mut().zip([4.0, 4.0, 1.0, 2.0, 3.0, 3.0]) {
        sequence.insert(0, steps);
    }
    for act in ["relu", "erf", "tanh"] {
        let text = format!("rnn_nngp(act={act}, features=2, w=1.4, b=0.05, w_in=0.7");
        check(&format!("{text})"), &points(8), 192, 800, 0.015);
        check(&format!("{text}, ragged=true)"), &ragged, 192, 800, 0.015);
    }
}

/// With one ReLU layer the covariance is right at once. What converges is the shape.
#[test]
fn excess_kurtosis_falls_as_fifteen_over_the_width() {
    let points = vec![vec![1.0], vec![2.0], vec![-1.0]];
    for width in [10, 30, 100] {
        let pairs = measure("relu_nngp(w=1)", &points, width, 10_000);
        let width = width as f64;
        for (pair, covariance) in pairs.iter().zip([0.5, 1.0, 0.0, 2.0, 0.0, 0.5]) {
            assert_agrees(pair.covariance, covariance, 0.02, "covariance");
            // No unit is on at both 1 and −1, which leaves width·(width − 1) pairs of units.
            let excess = if covariance == 0.0 { -1.0 } else { 15.0 };
            assert_agrees(pair.kurtosis, excess / width, 1.5 / width, "kurtosis");
        }
    }
}

#[test]
fn a_deep_covariance_is_wrong_when_narrow() {
    let pair = measure("tanh_nngp(depth=4)", &points(3), 2, 4000)[0];
    assert!((pair.covariance.value - pair.kernel).abs() > 10.0 * pair.covariance.error);
}

#[test]
fn standard_errors_match_the_scatter_between_seeds() {
    let limit = Limit::new(&kernel("erf_nngp(depth=2)"), points(2)).unwrap();
    let runs: Vec<Moments> = (0..200).map(|seed| limit.measure(8, 250, seed).unwrap()[1]).collect();
    for pick in [|run: &Moments| run.covariance, |run: &Moments| run.kurtosis] {
        let average =
            |of: &dyn Fn(Estimate) -> f64| runs.iter().map(pick).map(of).sum::<f64>() / 200.0;
        let mean = average(&|found| found.value);
        let scatter = average(&|found| (found.value - mean).powi(2));
        // 200 runs measure a scatter to 5%.
        assert_near((scatter / average(&|found| found.error.powi(2))).sqrt(), 1.0, 0.2, "ratio");
    }
}

#[test]
fn only_the_seed_changes_the_draws() {
    let limit = Limit::new(&kernel("ntk(depth=2)"), points(3)).unwrap();
    let run = |threads, seed| with_threads(threads, || limit.measure(32, 230, seed).unwrap());
    assert_eq!(run(1, 5), run(3, 5));
    assert_ne!(run(1, 5), run(1, 6));
}

#[test]
fn outputs_that_are_zero_or_huge_give_numbers() {
    let pairs = measure("relu_nngp()", &vec![vec![0.0], vec![1e100]], 50, 1000);
    let zero = Estimate { value: 0.0, error: 0.0 };
    assert_eq!([pairs[0].covariance, pairs[0].kurtosis, pairs[1].kurtosis], [zero; 3]);
    assert_agrees(pairs[2].covariance, 1e200, 2e198, "covariance");
    assert_agrees(pairs[2].kurtosis, 0.3, 0.1, "kurtosis");
}

#[test]
fn other_kernels_and_large_jobs_are_refused() {
    for text in ["rbf()", "2 * nngp()", "nngp() + white(v=1)"] {
        assert_eq!(Limit::new(&kernel(text), [1.0]).err(), Some(Error::NotOneNetwork));
    }
    let deep = kernel("nngp(depth=2)");
    let too_many = Error::TooManyPoints { found: 129, most: 128 };
    assert_eq!(Limit::new(&deep, 0..129).err(), Some(too_many));
    let limit = Limit::new(&deep, [1.0]).unwrap();
    assert_eq!(limit.measure(0, 10, 0), Err(Error::TooFewDraws));
    assert_eq!(limit.measure(10, 1, 0), Err(Error::TooFewDraws));
    assert_eq!(limit.measure(8193, 2, 0), Err(Error::TooWide));
    assert_eq!(limit.measure(usize::MAX, usize::MAX, 0), Err(Error::TooWide));
    assert_matches!(limit.measure(8192, 10_000, 0), Err(Error::TooMuchWork { most_draws: 2000.. }));
}
