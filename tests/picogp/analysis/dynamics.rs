use nalgebra::{DMatrix, DVector};
use picogp::Prediction;
use picogp::analysis::{Dynamics, Error};
use picogp::syntax::Kind;
use serde::Deserialize;

use super::{gram, with_threads};
use crate::support::{Random, Rows, assert_near, kernel};

const END: f64 = f64::INFINITY;

fn predict(text: &str, x: &Rows, y: &[f64], time: f64, z: &Rows) -> Vec<Prediction<f64>> {
    Dynamics::new(&kernel(text), x, y).unwrap().predictions(time, z).unwrap()
}

/// Solves df/dt = Θ·(y − f)/n at all the points together by a matrix exponential, which needs no
/// eigenvalue and no inverse. Gives the means and variances at `z`.
fn flow(text: &str, x: &Rows, y: &[f64], time: f64, z: &Rows) -> Vec<(f64, f64)> {
    let points = [&x[..], z].concat();
    let (n, all) = (x.len(), points.len());
    let pull = gram(text, &points).columns(0, n) * (time / n as f64);
    // A last state that stays at 1 carries the targets.
    let mut generator = DMatrix::zeros(all + 1, all + 1);
    generator.view_mut((0, 0), (all, n)).copy_from(&-&pull);
    generator.view_mut((0, all), (all, 1)).copy_from(&(pull * DVector::from(y.to_vec())));
    let step = generator.exp();
    let carry = step.view((0, 0), (all, all));
    let covariance = carry * gram(&text.replace("ntk", "nngp"), &points) * carry.transpose();
    (n..all).map(|i| (step[(i, all)], covariance[(i, i)])).collect()
}

#[test]
fn matches_neural_tangents() {
    #[derive(Deserialize)]
    struct Row {
        kernel: String,
        time: Option<f64>,
        x: Rows,
        y: Vec<f64>,
        z: Rows,
        mean: Vec<f64>,
        sd: Vec<f64>,
    }
    let lines = include_str!("../../reference/dynamics.jsonl").lines();
    assert_eq!(lines.clone().count(), 3);
    for row in lines.map(|line| serde_json::from_str::<Row>(line).unwrap()) {
        let found = predict(&row.kernel, &row.x, &row.y, row.time.unwrap_or(END), &row.z);
        for (i, (&mean, &sd)) in row.mean.iter().zip(&row.sd).enumerate() {
            assert_near(found[i].mean, mean, 1e-7, format!("mean at {:?}", row.time));
            assert_near(found[i].sd(), sd, 1e-7, format!("sd at {:?}", row.time));
        }
    }
}

#[test]
fn follows_the_differential_equation_even_when_singular() {
    let mut random = Random(1);
    let (mut x, z) = (random.points(12, 4), random.points(5, 4));
    x.extend([x[0].clone(), x[3].clone(), x[0].clone()]);
    let y = random.targets(&x, 0.5);
    for text in [
        "relu_ntk(depth=3, b=0.1)",
        "identity_ntk(depth=2)",
        "erf_ntk(b=0.2, dims=[1])",
        "conv_ntk(act=tanh, shape=[1, 4, 1], depth=2)",
        "0.5 * (gelu_ntk() + 2^2 * conv_ntk(shape=[2, 2, 1], readout=flatten)) + 3",
    ] {
        for time in [0.0, 0.01, 3.0, 1e4] {
            let expected = flow(text, &x, &y, time, &z);
            for (found, (mean, variance)) in predict(text, &x, &y, time, &z).iter().zip(expected) {
                assert_near(found.mean, mean, 1e-8, format!("mean of {text} at {time}"));
                assert_near(
                    found.variance,
                    variance,
                    1e-8,
                    format!("variance of {text} at {time}"),
                );
            }
        }
    }
}

#[test]
fn the_first_instant_keeps_all_its_digits() {
    let (x, y, text) = (vec![vec![1.0], vec![-2.0]], [3.0, 1.0], "erf_ntk(b=1)");
    let tangent = gram(text, &x);
    let speed = (tangent[(0, 0)] * y[0] + tangent[(0, 1)] * y[1]) / 2.0;
    assert_eq!(predict(text, &x, &y, 0.0, &x)[0].mean, 0.0);
    for time in [1e-300, 1e-20, 1e-14] {
        assert_near(predict(text, &x, &y, time, &x)[0].mean / time, speed, 1e-12, time);
    }
}

#[test]
fn repeated_points_end_at_their_average_with_no_spread() {
    let x: Rows = [0.5, -1.0, 0.5, 2.0, 0.5].map(|x| vec![x]).into();
    for time in [1e6, 1e15, 1e300, f64::MAX, END] {
        let found = predict("relu_ntk(depth=2, b=0.3)", &x, &[1.0, 7.0, 2.0, -1.0, 6.0], time, &x);
        for (found, expected) in found.iter().zip([3.0, 7.0, 3.0, -1.0, 3.0]) {
            assert_near(found.mean, expected, 1e-11, time);
            assert_near(found.variance, 0.0, 1e-13, time);
        }
    }
}

#[test]
fn a_linear_network_ends_at_least_squares() {
    let mut random = Random(2);
    let (x, z) = (random.points(200, 3), random.points(4, 3));
    let y = random.targets(&x, 0.5);
    let matrix = |rows: &Rows| DMatrix::from_row_slice(rows.len(), 3, &rows.concat());
    let slopes = matrix(&x).svd(true, true).solve(&DVector::from(y.clone()), 0.0).unwrap();
    for time in [1e3, 1e5, 1e7, 1e10, 1e20, END] {
        let found = predict("identity_ntk(depth=3)", &x, &y, time, &z);
        for (found, &expected) in found.iter().zip(&(matrix(&z) * &slopes)) {
            assert_near(found.mean, expected, 1e-8, time);
            assert_near(found.variance, 0.0, 1e-12, time);
        }
    }
}

#[test]
fn points_that_give_no_gradient_leave_the_prior() {
    let z = vec![vec![2.0]];
    for time in [5.0, END] {
        let found = predict("relu_ntk()", &vec![vec![0.0]], &[1.0], time, &z)[0];
        assert_eq!(found.mean, 0.0);
        assert_near(found.variance, 4.0, 1e-12, time);
    }
}

#[test]
fn a_time_that_rounding_would_decide_is_refused_with_one_that_works() {
    let mut random = Random(3);
    let x = random.points(80, 1);
    let dynamics = Dynamics::new(&kernel("erf_ntk(b=0.1)"), &x, random.targets(&x, 0.1)).unwrap();
    let Err(Error::TooLate { latest }) = dynamics.predictions(END, [1.0]) else { panic!() };
    assert!(latest >= 1e9);
    assert_near(dynamics.predictions(latest, [1.0]).unwrap()[0].mean, 1f64.sin(), 0.15, "sin 1");
}

#[test]
fn several_targets_train_apart_and_threads_change_no_bit() {
    let mut random = Random(4);
    let (x, targets, z) = (random.points(60, 2), random.points(60, 2), random.points(600, 2));
    let text = "relu_ntk(b=0.1)";
    let run = || Dynamics::new(&kernel(text), &x, &targets).unwrap().predictions(9.0, &z).unwrap();
    let both = with_threads(3, run);
    assert_eq!(both, with_threads(1, run));

    let second: Vec<f64> = targets.iter().map(|row| row[1]).collect();
    let alone = predict(text, &x, &second, 9.0, &z[599..].to_vec())[0];
    assert_near(both[1199].mean, alone.mean, 1e-12, "mean");
    assert_near(both[1199].variance, alone.variance, 1e-12, "variance");
}

#[test]
fn what_is_not_gradient_flow_is_refused() {
    for (text, error) in [
        ("rbf()", Error::NotTangent(Some(Kind::Rbf))),
        ("relu_nngp()", Error::NotTangent(Some(Kind::Nngp))),
        ("ntk() + white(v=1)", Error::NotTangent(Some(Kind::White))),
        ("2 + 3", Error::NotTangent(None)),
        ("ntk() * erf_ntk()", Error::ProductOfNetworks),
        ("(1 + ntk())^2", Error::ProductOfNetworks),
    ] {
        assert_eq!(Dynamics::new(&kernel(text), [1.0], [1.0]).err(), Some(error), "{text}");
    }
    let kernel = kernel("ntk()");
    let dynamics = Dynamics::new(&kernel, [1.0], [1.0]).unwrap();
    for time in [-1.0, f64::NAN] {
        assert_eq!(dynamics.predictions(time, [1.0]), Err(Error::Time));
    }
    let too_many = Error::TooManyPoints { found: 8193, most: 8192 };
    assert_eq!(Dynamics::new(&kernel, 0..8193, 0..8193).err(), Some(too_many));
    assert!(Dynamics::new(&kernel, (0..9000).map(|i| i % 7), 0..9000).is_ok());
    let nan = Dynamics::new(&kernel, [1.0, 2.0], [1.0, f64::NAN]);
    assert_eq!(nan.err(), Some(picogp::Error::Target(1).into()));
}
