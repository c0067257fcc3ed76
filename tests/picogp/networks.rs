//! The network kernels, with every activation.

use std::f64::consts::PI;

use picogp::file::{Contents, ModelFile};
use picogp::syntax::{Cause, Kind, Takes};
use picogp::train::Training;
use picogp::{Error, Gp, Kernel, Mean, PointError, Precision, Real, Simd};

use crate::gradients::central_difference;
use crate::oracle;
use crate::properties::{assert_symmetric_and_psd, full_matrix};
use crate::support::{Random, Rows, assert_near, kernel};

/// Each takes 6 inputs.
const WIRINGS: [&str; 7] = [
    "nngp(depth=2",
    "ntk(depth=2",
    "conv_nngp(shape=[2, 3, 1], depth=2",
    "conv_ntk(shape=[1, 3, 2], depth=2",
    "conv_ntk(shape=[3, 2, 1], filter=[3, 1], depth=2, readout=flatten",
    "rnn_nngp(features=2",
    "rnn_nngp(ragged=true",
];

fn activations() -> &'static [&'static str] {
    let Takes::Word(names) = Kind::Nngp.arguments()[0].takes else { panic!("`act` comes first") };
    names
}

/// Every wiring with every activation.
fn networks(rest: &str) -> impl Iterator<Item = String> {
    let with_each =
        move |wiring| activations().iter().map(move |act| format!("{wiring}, act={act}, {rest})"));
    WIRINGS.into_iter().flat_map(with_each)
}

/// Random points, whose first input also serves as a count of steps.
fn points(count: usize, seed: u64) -> Rows {
    let mut points = Random(seed).points(count, 6);
    points
        .iter_mut()
        .zip([2, 5, 0, 1, 3, 4].into_iter().cycle())
        .for_each(|(x, steps)| x[0] = steps.into());
    points
}

/// The inputs that have a derivative.
fn real_inputs(text: &str) -> std::ops::Range<usize> {
    usize::from(text.contains("ragged"))..6
}

fn matrix<T: Real>(text: &str, x: &Rows) -> nalgebra::DMatrix<f64> {
    full_matrix::<T>(Gp::new(&kernel(text)), x).expect(text)
}

#[test]
fn every_network_matches_its_definition() {
    let x = points(3, 1);
    for text in networks("w=1.3, b=0.1, w_in=0.2") {
        let kernel = kernel(&text);
        let found: Vec<_> = Simd::available()
            .map(|simd| Gp::new(&kernel).simd(simd))
            .map(|gp| (full_matrix::<f64>(gp, &x).unwrap(), full_matrix::<f32>(gp, &x).unwrap()))
            .collect();
        for (i, j) in [(0, 0), (0, 1), (1, 2)] {
            let expected = oracle::covariance(kernel.root(), &x[i], &x[j]);
            for (wide, narrow) in &found {
                assert_near(wide[(i, j)], expected, 1e-6 * wide.amax(), &text);
                assert_near(narrow[(i, j)], expected, 2e-5 * wide.amax(), &text);
            }
        }
    }
}

#[test]
fn every_network_is_psd_on_awkward_points_at_any_scale() {
    let mut x = points(6, 2);
    for (i, factor) in
        [1.0, 1.0 + 1e-7, 1.001, -1.0, 0.0, 2.0].into_iter().cycle().take(18).enumerate()
    {
        x.push(
            x[i / 3]
                .iter()
                .enumerate()
                .map(|(input, x)| if input == 0 { *x } else { x * factor })
                .collect(),
        );
    }
    for scale in ["b=0.1", "b=0, w_in=1e-8", "b=0, w_in=3000"] {
        for text in networks(scale) {
            assert_symmetric_and_psd(matrix::<f64>(&text, &x), f64::EPSILON);
            assert_symmetric_and_psd(matrix::<f32>(&text, &x), f32::EPSILON.into());
        }
    }
}

#[test]
fn identity_gives_the_linear_kernel_at_any_depth() {
    let x = points(5, 3);
    let linear = matrix::<f64>("linear()", &x);
    for depth in [0, 1, 7, 1000] {
        for (kind, factor) in [("nngp", 1.0), ("ntk", f64::from(depth + 1))] {
            let found = matrix::<f64>(&format!("identity_{kind}(depth={depth}, w=1, w_in=6)"), &x);
            assert!((found / factor - &linear).amax() < 1e-12 * linear.amax(), "{kind} {depth}");
        }
    }
}

#[test]
fn the_relu_tangent_kernel_keeps_its_digits_at_small_angles() {
    for angle in [0.0, 1e-7, 1e-5, 3e-4, 1e-2, PI - 3e-4, PI - 1e-6] {
        let x = vec![
            vec![0.6, 0.8],
            vec![0.6 * angle.cos() - 0.8 * angle.sin(), 0.6 * angle.sin() + 0.8 * angle.cos()],
        ];
        let expected = (angle.sin() + 2.0 * (PI - angle) * angle.cos()) / PI;
        for text in ["relu_ntk(w_in=2)", "conv_ntk(shape=[1, 1, 2], w_in=2)"] {
            assert_near(matrix::<f64>(text, &x)[1], expected, 2e-15, angle);
            assert_near(matrix::<f32>(text, &x)[1], expected, 1e-6, angle);
        }
    }
}

#[test]
fn a_chaotic_network_keeps_equal_points_together() {
    let x = [points(1, 4), points(1, 4)].concat();
    let (w, b) = (6.0, 0.01);
    let first = b + x[0].iter().map(|x| x * x).sum::<f64>() / 6.0;
    let variance =
        (0..300).fold(first, |v, _| b + w * 2.0 / PI * (2.0 * v / (1.0 + 2.0 * v)).asin());
    let found = matrix::<f32>(&format!("erf_nngp(depth=300, w={w}, b={b})"), &x);
    found.iter().for_each(|&entry| assert_near(entry, variance, 1e-5, "erf"));
}

#[test]
fn overflow_is_named() {
    let overflow = Err(Error::Point { index: 0, cause: PointError::Overflow(Precision::F32) });
    let fit = |text: &str, x: Vec<f64>| Gp::new(&kernel(text)).fit::<f32>([x], [1]).map(drop);
    assert_eq!(fit("rnn_nngp(w=4)", vec![1.0; 400]), overflow);
    assert_eq!(fit("relu_ntk(depth=20, w=256)", vec![1.0]), overflow);
    for text in networks("w_in=1e30") {
        assert_eq!(fit(&text, vec![5.0, 1e9, 1e9, 1e9, 1e9, 1e9]), overflow, "{text}");
    }
    // Past its samples, a custom activation is unknown.
    assert_eq!(fit("nngp(act=custom)", vec![1000.0]), overflow);
}

#[test]
fn gradients_by_the_hyperparameters_match_differences() {
    let x = points(19, 5);
    let y = Random(6).targets(&x, 0.1);
    for text in networks("w=1.3, b=0.1, w_in=0.4") {
        let text = text.replace("leaky_relu", "leaky_relu, slope=0.3");
        let kernel = kernel(&format!("2 * {text} * rbf(l=9) + white(v=0.1)"));
        let values: Vec<f64> = kernel.parameters().map(|number| number.value).collect();
        let likelihood = |i: usize, step: f64| {
            let mut moved = kernel.clone();
            moved.set_parameters(
                values
                    .iter()
                    .enumerate()
                    .map(|(j, value)| value * (step * f64::from(i == j)).exp()),
            );
            Gp::new(&moved).fit::<f64>(&x, &y).unwrap().log_likelihood().unwrap()
        };
        let expected: Vec<f64> =
            (0..values.len()).map(|i| central_difference(|step| likelihood(i, step))).collect();
        for simd in Simd::available() {
            let mut gradient = vec![0.0; values.len()];
            Training::new(Gp::new(&kernel).simd(simd)).gradient(&x, &y, &mut gradient).unwrap();
            for (&found, &expected) in gradient.iter().zip(&expected) {
                assert_near(found, expected, 1e-4, format!("{kernel} on {simd}"));
            }
        }
    }
}

#[test]
fn gradients_by_the_inputs_match_differences_and_at_zero_where_smooth() {
    let x = points(7, 7);
    let y = Random(8).targets(&x, 0.1);
    for text in networks("w=1.3, b=0, w_in=0.4") {
        let is_kinked = text.contains("relu") || text.contains("abs");
        let at = if is_kinked {
            points(1, 9).remove(0)
        } else {
            vec![real_inputs(&text).start as f64 * 4.0, 0.0, 0.0, 0.0, 0.0, 0.0]
        };
        let kernel = kernel(&text);
        for simd in Simd::available() {
            let model = Gp::new(&kernel).noise(0.1).simd(simd).fit::<f64>(&x, &y).unwrap();
            let (mut of_mean, mut of_variance) = ([0.0; 6], [0.0; 6]);
            model.predict_gradients(&at, &mut of_mean, &mut of_variance).unwrap();
            for i in real_inputs(&text) {
                let moved = |step: f64| {
                    let mut at = at.clone();
                    at[i] += step;
                    model.predict(at).unwrap()
                };
                assert_near(of_mean[i], central_difference(|step| moved(step).mean), 1e-4, &text);
                assert_near(
                    of_variance[i],
                    central_difference(|step| moved(step).variance),
                    1e-4,
                    &text,
                );
            }
        }
    }
}

#[test]
fn networks_train_save_and_open() {
    let x = points(24, 10);
    let y = Random(11).targets(&x, 0.1);
    for (wiring, act) in
        WIRINGS.into_iter().zip(["custom", "erf", "leaky_relu", "relu", "gelu", "sin", "relu"])
    {
        let kernel = kernel(&format!("{wiring}, act={act}, b=0.1) + white(v=0.5)"));
        let gp = Gp::new(&kernel).mean(Mean::Zero).standardize();
        let trained = Training::new(gp)
            .restarts(0)
            .for_precision(Precision::F32)
            .run::<f64, 64>(&x, &y)
            .unwrap();
        let model = trained.gp().fit::<f32>(&x, &y).unwrap();
        assert!(
            model.log_likelihood() > gp.fit::<f32>(&x, &y).unwrap().log_likelihood(),
            "{kernel}"
        );

        let bytes = Contents::new(&model).to_vec().unwrap();
        let words: Vec<u64> = bytemuck::pod_collect_to_vec(&bytes);
        let file = ModelFile::<f32>::open(bytemuck::cast_slice(&words)).unwrap();
        assert_eq!(file.model().predict(&x[0]), model.predict(&x[0]));
    }
}

#[test]
fn a_count_of_steps_must_be_one() {
    let kernel = kernel("rnn_nngp(ragged=true) + white(v=0.1)");
    let (x, y) = (points(4, 12), vec![1.0, 2.0, 0.0, 1.0]);
    let model = Gp::new(&kernel).fit::<f64>(&x, &y).unwrap();
    let refusal =
        |index| Some(Error::Point { index, cause: PointError::Steps { input: 0, most: 5 } });
    for steps in [-1.0, 2.5, 6.0, 1e30] {
        let mut x = x.clone();
        x[2][0] = steps;
        assert_eq!(model.predict(&x[2]).err(), refusal(0));
        assert_eq!(model.means(&x).err(), refusal(2));
        assert_eq!(Gp::new(&kernel).fit::<f64>(&x, &y).err(), refusal(2));
        assert_eq!(Training::new(Gp::new(&kernel)).run::<f64, 64>(&x, &y).err(), refusal(2));
    }
}

#[test]
fn a_network_that_does_not_suit_the_data_is_refused() {
    let cause = |text: &str| match Gp::new(&Kernel::parse(text).unwrap()).footprint(1, 6, 1) {
        Err(Error::Kernel(error)) => error.cause,
        other => panic!("{other:?}"),
    };
    assert_eq!(
        cause("conv_nngp(shape=[2, 2, 2])"),
        Cause::InputCount { least: 8, step: 0, inputs: 6 }
    );
    assert_eq!(
        cause("conv_nngp(shape=[2, 2, 1])"),
        Cause::InputCount { least: 4, step: 0, inputs: 6 }
    );
    assert_eq!(
        cause("rnn_nngp(features=2, ragged=true)"),
        Cause::InputCount { least: 3, step: 2, inputs: 6 }
    );
    assert_eq!(cause("ntk(act=custom)"), Cause::NoActivation);
    assert_eq!(kernel("conv_ntk(shape=[4, 5, 2])").min_inputs(), 40);
}
