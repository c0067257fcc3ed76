//! What the macros make, against what the library makes of the same text or file at run time.

use picogp::file::{Aligned, Contents, FileError, ModelFile, SavedLearner};
use picogp::online::{Learner, Window};
use picogp::syntax::Kind::{self, *};
use picogp::{Error, Gp, Kernel};
use picogp_macros::{include_model, kernel};

const PRODUCTS: u32 = 1;
const TARGETS: u32 = 1 << 30;
/// What a kernel may meet in any fit: conjugate gradients, several targets and a trend.
const ANY_FIT: u32 = 0b111 << 29;

fn set(kinds: &[Kind]) -> u32 {
    kinds.iter().map(|&kind| 1 << kind as u32).sum()
}

/// A file in `tests/models`, opened at run time.
macro_rules! opened {
    ($float:ty, $path:literal) => {{
        static BYTES: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!("../", $path)));
        ModelFile::<$float>::open(&BYTES.0).unwrap()
    }};
}

// `0.05 * rbf(l=30) + white(v=1e-4)` on four points, with names and a test vector.
include_model!(static DRIFT = "tests/models/drift.pgp");

#[test]
fn a_kernel_is_the_parsed_one_and_links_what_it_needs() {
    macro_rules! check {
        ($text:literal, $set:expr) => {
            let (made, parsed) = (kernel!($text), Kernel::parse($text).unwrap());
            assert_eq!(made, parsed);
            assert_eq!(made.widen::<64>().to_string(), parsed.to_string());
            assert!(made.terms().map(|t| t.span()).eq(parsed.terms().map(|t| t.span())));
            assert_eq!(made.kernels(), $set | ANY_FIT, $text);
        };
    }
    check!("0.1 * rbf(l=[1e-300, fixed(2)], dims=[3, 1]) + white(v=0.1)", set(&[Rbf]));
    check!("rq(alpha=bounded(1, 0.5, 7), l=ard) * 2 * 3", set(&[Rq]));
    check!("2 * (matern32() + 3 * linear())", set(&[Matern32, Linear]));
    check!("matern12() + 2", set(&[Matern12, Rbf]));
    check!("cosine() + 2 * 3", set(&[Cosine, Rbf]));
    check!("white()", set(&[Rbf]));
    check!("periodic() * wendland(q=2)", set(&[Periodic, Wendland]) | PRODUCTS);
    check!("(2 * 3) * poly(degree=3)", set(&[Rbf, Poly]) | PRODUCTS);
    check!("matern52()^2", set(&[Matern52]) | PRODUCTS);
    check!("nngp(depth=2) + relu_nngp()", set(&[ReluNngp]));
    check!("erf_nngp() + ntk(act=custom)", set(&[Nngp, Ntk]));
    check!("conv_ntk(shape=[3, 3, 1], filter=[1, 3]) + rnn_nngp()", set(&[ConvNtk, RnnNngp]));
}

#[test]
fn a_smaller_set_changes_no_bit() {
    const POINTS: &[[f32; 2]] = &[[0.1, 0.9], [0.5, -0.3], [1.2, 0.4]];
    macro_rules! check {
        ($text:literal) => {
            let (mut found, mut expected) = ([0.0f32; 9], [0.0f32; 9]);
            Gp::new(&kernel!($text)).gram(POINTS, &mut found).unwrap();
            Gp::new(&Kernel::parse($text).unwrap()).gram(POINTS, &mut expected).unwrap();
            assert_eq!(found, expected, $text);
        };
    }
    check!("relu_nngp(depth=2) + 2 * (erf_ntk() + 1)");
    check!("linear() + (cosine() + 2)^2 * matern32()");
}

#[test]
fn an_included_model_is_the_opened_one() {
    macro_rules! check {
        ($float:ty, $path:literal) => {
            let (made, file) = (include_model!($path), opened!($float, $path));
            let saved = |contents: Contents<'_, $float>| contents.to_vec().unwrap();
            assert_eq!(saved(Contents::new(&made)), saved(Contents::new(&file.model())), $path);
            assert!(file.input_names().eq(made.input_names().iter().copied()));
            assert!(file.target_names().eq(made.target_names().iter().copied()));

            let (point, model) = (vec![0.3; made.inputs()], file.model());
            let found = made.target(0).unwrap().with_simd(picogp::Simd::best());
            assert_eq!(found.mean(&point), model.target(0).unwrap().mean(&point));
            assert_eq!(found.predict(&point), model.target(0).unwrap().predict(&point));
        };
    }
    check!(f32, "tests/models/drift.pgp");
    check!(f32, "tests/models/mean-only.pgp");
    check!(f32, "../../tests/models/format1-f32.pgp");
    check!(f64, "../../tests/models/format1-f64-cg.pgp");
    assert_eq!(DRIFT.kernels(), set(&[Rbf]));
}

#[test]
fn the_self_test_can_pass_and_fail() {
    assert_eq!(DRIFT.self_test(), Ok(()));
    // The same model, with a second vector whose mean is wrong.
    let mean_only = include_model!("tests/models/mean-only.pgp");
    assert_eq!(mean_only.self_test(), Err(Error::SelfTest { vector: 1 }));
    assert_eq!(include_model!("tests/models/states.pgp").self_test(), Err(Error::NoTestVectors));
}

#[test]
fn a_mean_only_model_refuses_every_variance() {
    include_model!(const MODEL = "tests/models/mean-only.pgp");
    assert_eq!(MODEL.kernels(), set(&[Rbf]));
    assert_eq!(MODEL.predict(1.0), Err(Error::MeanOnly));
    assert_eq!(MODEL.covariance([1.0], &mut [0.0]), Err(Error::MeanOnly));
    assert_eq!(MODEL.predict_gradients(1.0, &mut [0.0], &mut [0.0]).err(), Some(Error::MeanOnly));
}

#[test]
fn a_classifiers_file_gives_a_classifier() {
    // `matern32(l=0.5) * linear(b=1) + white(v=0.01)`, near 0.2, 1.2 and 2.9 amps.
    include_model!(static STATES = "tests/models/states.pgp");
    let mut odds = [0.0; 3];
    assert_eq!(STATES.target_names()[STATES.classify(1.25, &mut odds).unwrap()], "running");
    let opened = opened!(f32, "tests/models/states.pgp").classifier().unwrap();
    assert_eq!(STATES.sharpness(), opened.sharpness());
    assert_eq!(STATES.kernels(), set(&[Matern32, Linear]) | PRODUCTS | TARGETS);
}

#[test]
fn a_saved_learner_restores_as_the_type_that_started() {
    const MEMORY: usize = Window::capacity(8, 1, 1);
    const SET: u32 = DRIFT.kernels();
    type Tracker = Learner<f32, [f32; MEMORY], Window, SET>;

    let mut tracker: Tracker = Window::new(8).start(&DRIFT, [0.0; MEMORY]).unwrap();
    tracker.learn(70, -0.07).unwrap();
    let mut flash = Aligned([0; 2048]);
    tracker.save(&mut flash.0).unwrap();

    let restored: Tracker = SavedLearner::open(&flash.0).unwrap().restore([0.0; MEMORY]).unwrap();
    assert!((restored.mean(70).unwrap() - tracker.mean(70).unwrap()).abs() < 1e-6);
    let without_rbf = SavedLearner::<f32, Window, { !SET }>::open(&flash.0);
    assert_eq!(without_rbf.err(), Some(FileError::NotLinked));
}
