//! The checker: known invalid functions, valid ones in any units, and the library's own kernels.

use std::assert_matches;
use std::f64::consts::PI;

use micromath::F32Ext;
use picogp::Real;
use picogp::syntax::{Kind, Takes};
use picogp::validity::{Checker, Error, Verdict, Witness};

use crate::strategies::{WITH_CUSTOM, draws};
use crate::support::{assert_near, kernel};

type Function = fn(&[f64], &[f64]) -> f64;

fn dot(x: &[f64], z: &[f64]) -> f64 {
    x.iter().zip(z).map(|(x, z)| x * z).sum()
}

fn distance(x: &[f64], z: &[f64]) -> f64 {
    x.iter().zip(z).map(|(x, z)| (x - z).powi(2)).sum::<f64>().sqrt()
}

fn triangle(x: &[f64], z: &[f64]) -> f64 {
    (1.0 - distance(x, z)).max(0.0)
}

fn periodic(x: &[f64], z: &[f64]) -> f64 {
    (-2.0 * (PI * distance(x, z)).sin().powi(2)).exp()
}

/// The ReLU kernel, with these as its square root and its arccosine.
fn relu(x: &[f32], z: &[f32], sqrt: fn(f32) -> f32, acos: fn(f32) -> f32) -> f32 {
    let dot = |x: &[f32], z: &[f32]| 0.1 + x.iter().zip(z).map(|(x, z)| x * z).sum::<f32>();
    let norms = sqrt(dot(x, x)) * sqrt(dot(z, z));
    let cosine = (dot(x, z) / norms).clamp(-1.0, 1.0);
    norms * (sqrt(1.0 - cosine * cosine) + (std::f32::consts::PI - acos(cosine)) * cosine)
}

/// Finds a witness, and does its sum again.
#[track_caller]
fn witness<T: Real>(checker: Checker, k: impl Fn(&[T], &[T]) -> T) -> Witness {
    let verdict = checker.function(&k).unwrap();
    let Verdict::Indefinite(witness) = verdict else { panic!("{verdict:?}") };
    let cast = |x: &Vec<f64>| x.iter().map(|&x| T::from_f64(x)).collect::<Vec<T>>();
    let terms = || witness.points.iter().map(cast).zip(&witness.weights);
    let row =
        |(x, a): (Vec<T>, &f64)| terms().map(|(z, b)| a * b * k(&x, &z).to_f64()).sum::<f64>();
    let variance: f64 = terms().map(row).sum();
    assert!(variance < -witness.rounding, "{witness:?}");
    assert_near(variance, witness.variance, -1e-6 * variance, "the variance");
    witness
}

fn in_f32(k: Function) -> impl Fn(&[f32], &[f32]) -> f32 {
    let widen = |x: &[f32]| x.iter().map(|&x| f64::from(x)).collect::<Vec<_>>();
    move |x, z| k(&widen(x), &widen(z)) as f32
}

fn find_the_known_witnesses(seed: u64) {
    let matern32_on_l1: Function = |x, z| {
        let s = 3f64.sqrt() * x.iter().zip(z).map(|(x, z)| (x - z).abs()).sum::<f64>();
        (1.0 + s) * (-s).exp()
    };
    let cut_rbf: Function =
        |x, z| if distance(x, z) < 3.0 { (-0.5 * distance(x, z).powi(2)).exp() } else { 0.0 };
    let cases: [(&str, usize, Function, usize); 6] = [
        ("periodic", 2, periodic, 8),
        ("matern32 on L1", 2, matern32_on_l1, 8),
        ("tanh", 1, |x, z| (1.0 + dot(x, z)).tanh(), 8),
        ("power 2.1", 1, |x, z| (-distance(x, z).powf(2.1)).exp(), 8),
        ("cut rbf", 1, cut_rbf, 8),
        ("triangle", 2, triangle, 32),
    ];
    for (name, inputs, k, most) in cases {
        let checker = Checker::new(inputs).seed(seed);
        for found in [witness(checker, k), witness(checker, in_f32(k))] {
            println!("{name}: {} points, variance {:.1e}", found.points.len(), found.variance);
            assert!(found.points.len() <= most && found.variance < -1e-4, "{name}: {found:?}");
        }
    }
    let found = witness(Checker::new(2).seed(seed), |x, z| relu(x, z, F32Ext::sqrt, F32Ext::acos));
    println!("relu: {} points, variance {:.1e}", found.points.len(), found.variance);
    assert!(found.points.len() <= 8, "{found:?}");
}

#[test]
fn invalid_functions_have_small_witnesses() {
    find_the_known_witnesses(0);
}

#[test]
#[ignore = "takes minutes"]
fn invalid_functions_have_small_witnesses_whatever_the_seed() {
    (0..20).for_each(find_the_known_witnesses);
}

#[test]
fn the_search_finds_the_scale_of_each_input() {
    let rescale = |x: &[f64]| [1e-7 * x[0], 1e5 * x[1]];
    witness(Checker::new(2), |x, z| triangle(&rescale(x), &rescale(z)));
}

#[test]
fn rounding_is_no_witness() {
    let checker = Checker::new(1).effort(0.2);
    let verdicts = [
        checker.function(triangle),
        checker.function(periodic),
        checker.function(|x, z| relu(x, z, f32::sqrt, f32::acos)),
        checker.function(|x: &[f32], z: &[f32]| (3.0 * (x[0] - z[0])).cos()),
        checker.function(|x: &[f32], z: &[f32]| (x[0] * z[0]).exp()),
        checker.function(|x: &[f32], z: &[f32]| x[0].abs().min(z[0].abs())),
    ];
    for verdict in verdicts {
        let Ok(Verdict::Passed(margin)) = verdict else { panic!("{verdict:?}") };
        assert!(margin.eigenvalue >= -margin.rounding && margin.sets > 100, "{margin:?}");
    }
    // An error that f32 would excuse is a flaw in f64.
    let coarse = |x: &[f64], z: &[f64]| f64::from((-distance(x, z).powi(2)).exp() as f32);
    witness(checker, coarse);
    assert!(checker.roundings(1e9).function(coarse).unwrap().passed());
}

/// A costly kernel gets the effort that it asks for.
fn assert_passes(text: &str, inputs: usize, least_effort: f64) {
    let (kernel, mut checker) = (kernel(text), Checker::new(inputs).effort(1e-9));
    if let Err(Error::TooCostly { effort }) = checker.kernel::<f64, _>(&kernel) {
        checker = checker.effort(effort.max(least_effort));
    }
    for verdict in [checker.kernel::<f32, _>(&kernel), checker.kernel::<f64, _>(&kernel)] {
        assert!(verdict.as_ref().is_ok_and(Verdict::passed), "{text}: {verdict:?}");
    }
}

/// Each kernel with each of its words, and then with arguments at random.
fn check_the_catalogue(effort: f64, draws_each: usize) {
    for &kind in Kind::ALL {
        let shape = kind.arguments().iter().find(|argument| argument.takes == Takes::ImageShape);
        let shape = shape.map_or("", |_| "shape=[2, 2, 1], ");
        assert_passes(&format!("{}({shape})", kind.name()), 4, effort);
        for argument in kind.arguments() {
            let words = if let Takes::Word(words) = argument.takes { words } else { &[] };
            for word in words.iter().skip(1) {
                assert_passes(
                    &format!("{}({shape}{}={word})", kind.name(), argument.name),
                    4,
                    effort,
                );
            }
        }
        for inputs in 1..=2 {
            for text in draws(WITH_CUSTOM.call(kind, inputs), draws_each) {
                assert_passes(&text, inputs, effort);
            }
        }
    }
    for text in ["rbf()^1000", "poly(degree=40)", "erf_nngp(depth=30, w=20)", "relu_ntk(depth=50)"]
    {
        assert_passes(text, 2, 4.0 * effort);
    }
}

#[test]
fn every_kernel_passes_in_both_precisions() {
    check_the_catalogue(0.01, 0);
}

#[test]
#[ignore = "takes minutes"]
fn every_kernel_passes_at_full_effort() {
    check_the_catalogue(1.0, 1);
}

#[test]
fn other_flaws_and_refusals_are_named() {
    let checker = Checker::new(1).effort(0.02);
    let skew = checker.function(|x: &[f64], z: &[f64]| (-(x[0] - z[0]).max(0.0)).exp());
    assert_matches!(skew, Ok(Verdict::Asymmetric([x, z])) if x != z);
    let sinc = checker.function(|x: &[f64], z: &[f64]| distance(x, z).sin() / distance(x, z));
    assert_matches!(sinc, Ok(Verdict::NotFinite([x, z])) if x == z);
    assert_eq!(checker.function(|_: &[f64], _| f64::INFINITY), Err(Error::Overflow));
    assert_eq!(checker.effort(f64::NAN).function(dot), Err(Error::Setting));
    assert_eq!(Checker::new(0).function(dot), Err(picogp::Error::InputCount(0).into()));
    let image = Checker::new(784).kernel::<f32, _>(&kernel("conv_ntk(shape=[28, 28, 1], depth=9)"));
    assert_matches!(image, Err(Error::TooCostly { effort: 2.0.. }), "{image:?}");
}

#[test]
fn a_matrix_has_a_margin_or_the_rows_at_fault() {
    let Ok(Verdict::Passed(margin)) = Checker::new(2).matrix(&[4.0, 1.0, 1.0, 4.0]) else {
        panic!()
    };
    assert_near(margin.eigenvalue, 0.75, 1e-15, "the least of 3 and 5, over 4");

    // Three correlations of −0.6 give their sum the variance 1 − 2·0.6.
    let entry = |at: usize| match [at / 30, at % 30] {
        [i, j] if i == j => 1.0,
        [3 | 7 | 20, 3 | 7 | 20] => -0.6,
        _ => 0.01,
    };
    let mut entries: Vec<f64> = (0..900).map(entry).collect();
    let Ok(Verdict::Indefinite(found)) = Checker::new(30).matrix(&entries) else { panic!() };
    assert_eq!(found.points, [3, 7, 20]);
    assert_near(found.variance, -0.2, 1e-14, "the variance");

    entries[35] = 0.02;
    assert_eq!(Checker::new(30).matrix(&entries), Ok(Verdict::Asymmetric([1, 5])));
    entries[62] = f64::INFINITY;
    assert_eq!(Checker::new(30).matrix(&entries), Ok(Verdict::NotFinite([2, 2])));
    assert!(Checker::new(29).matrix(&entries).is_err());
    assert_eq!(Checker::new(0).matrix::<f64>(&[]), Err(Error::Rows(0)));
}
