//! The mean in integers.

use std::assert_matches;

use picogp::export::{Arithmetic, Exported, Refusal};
use picogp::file::{FileError, IntegerFile, ModelFile};
use picogp::fixed::IntegerModel;
use picogp::{Error, Mean, Precision};

use super::{Fitted, aligned};
use crate::support::{Random, assert_near};

fn in_integers(fitted: &Fitted) -> Result<Exported, Refusal> {
    fitted.export(|export| export.arithmetic(Arithmetic::Fixed))
}

fn mean(model: IntegerModel<'_>, point: &[f64]) -> f64 {
    let point = model.input_scales().zip(point).map(|(scale, &x)| scale.encode(x).unwrap());
    let mean = model.mean(&point.collect::<Vec<_>>()).unwrap();
    model.target_scales().next().unwrap().decode(mean)
}

const MIXED: &str = "0.3 + rbf(l=3) * periodic(l=2, p=[3, 4]) + (cosine(p=[5, 7]) + rq())^2";

#[test]
fn every_stationary_kernel_agrees_with_f64_near_the_data_and_far_away() {
    let kernels = [
        "rbf(l=[1, 2])",
        "rbf(l=0.02)",
        "matern12(l=2)",
        "matern32()",
        "matern52(l=4, dims=[1]) + 2 * matern52()",
        "rq(alpha=3)",
        "periodic(l=0.7, p=5)",
        "cosine(p=6.3)",
        "wendland(l=3)",
        MIXED,
    ];
    for text in kernels {
        let fitted = Fitted::smooth(&format!("{text} + white(v=0.01)"), 70, 2);
        let exported = in_integers(&fitted).unwrap_or_else(|refusal| panic!("{text}: {refusal}"));
        let file = IntegerFile::open(exported.bytes()).unwrap();
        assert_eq!(file.self_test(), Ok(()));
        let mut points = Random(9).points(100, 2);
        points.extend([vec![9.0, 0.5], vec![-30.0, 50.0]]);
        for x in points {
            // A quarter of the noise's sd.
            assert_near(mean(file.model(), &x), fitted.exact.mean(&x).unwrap(), 0.025, text);
        }
    }
}

#[test]
fn timestamps_tiny_units_and_a_trend_keep_their_digits() {
    let mut random = Random(4);
    let moved = |x: &Vec<f64>| vec![1.7e9 + 10.0 * x[0], 1e-12 * x[1], 5.0];
    let near = random.points(50, 2);
    let noisy = random.targets(&near, 0.01).into_iter().zip(&near);
    let targets = noisy.map(|(y, x)| 1e6 + y + 30.0 * x[0]).collect();
    let text = "rbf(l=[15, 1.5e-12, 1]) + white(v=1e-4)";
    let fitted = Fitted::new(text, Mean::Linear, &near.iter().map(moved).collect(), &targets);
    let exported = in_integers(&fitted).unwrap();
    let model = IntegerFile::open(exported.bytes()).unwrap().model();
    for x in random.points(100, 2).iter().map(moved) {
        assert_near(mean(model, &x), fitted.exact.mean(&x).unwrap(), 0.04, "mean");
    }
}

#[test]
fn the_most_extreme_inputs_give_the_prior_mean() {
    let fitted = Fitted::smooth("rbf(l=0.01) + matern32(l=0.5) + white(v=0.01)", 30, 2);
    let exported = in_integers(&fitted).unwrap();
    let model = IntegerFile::open(exported.bytes()).unwrap().model();
    let average = fitted.targets.iter().sum::<f64>() / 30.0;
    for point in [[i32::MIN, 0], [0, i32::MAX], [i32::MAX, i32::MIN], [1 << 30, -1 << 30]] {
        let mean = model.target_scales().next().unwrap().decode(model.mean(&point).unwrap());
        assert_near(mean, average, 1e-3, format_args!("{point:?}"));
    }
    assert_matches!(model.mean(&[0]), Err(Error::Point { .. }));
}

/// Tests have overflow checks on, so any overflow here is a panic.
#[test]
fn no_words_that_open_can_overflow_and_the_self_test_can_fail() {
    let mut random = Random(6);
    let points = random.points(6, 2);
    let targets = random.targets(&points, 0.1);
    let fitted = Fitted::new(&format!("{MIXED} + white(v=0.01)"), Mean::Linear, &points, &targets);
    let good: Vec<i32> = bytemuck::cast_slice(in_integers(&fitted).unwrap().bytes()).to_vec();
    let extremes = [i32::MIN, -2, -1, 0, 1, 3, 63, 1 << 30, i32::MAX];
    let (mut opened, mut failed) = (0, 0);
    for trial in 0..6000 {
        let mut words = good.clone();
        // Every word in turn, and some others with it.
        let others = (0..trial % 4).map(|_| (random.unit() * good.len() as f64) as usize);
        for place in others.chain([trial % good.len()]).collect::<Vec<_>>() {
            words[place.max(6)] = random.pick(&extremes);
        }
        words[2] = crc32fast::hash(bytemuck::cast_slice(&words[3..])) as i32;
        let words = aligned(bytemuck::cast_slice(&words));
        let Ok(file) = IntegerFile::open(bytemuck::cast_slice(&words)) else { continue };
        _ = file.model().mean(&[random.pick(&extremes), random.pick(&extremes)]);
        (opened, failed) = (opened + 1, failed + usize::from(file.self_test().is_err()));
    }
    assert!(opened > 3000 && failed > 300, "{opened} {failed}");
}

#[test]
fn the_wrong_kernel_or_kind_of_file_is_named() {
    let linear = Fitted::smooth("rbf() * linear() + white(v=0.1)", 10, 1);
    assert_eq!(in_integers(&linear).unwrap_err(), Refusal::NotStationary("linear"));
    let floats = linear.export(|export| export).unwrap();
    assert_eq!(
        IntegerFile::open(floats.bytes()).unwrap_err(),
        FileError::Precision(Precision::F32)
    );
    let integers = in_integers(&Fitted::smooth("rbf() + white(v=0.1)", 10, 1)).unwrap();
    assert_eq!(ModelFile::<f32>::open(integers.bytes()).unwrap_err(), FileError::FixedPoint);
}
