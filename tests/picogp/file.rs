//! Model files: round trips, stored files that must keep opening, and damage of every kind.

use std::assert_matches;

use picogp::file::{Contents, FileError, ModelFile, TrainingData, precision_of};
use picogp::{Cg, Gp, Mean, Precision, Real, Solver};
use proptest::prelude::*;

use crate::fuzz::files::Buffer;
use crate::fuzz::model_file::open_as_each_kind;
use crate::fuzzing::seeds;
use crate::oracle;
use crate::strategies::{expression_and_points, seeded};
use crate::support::{Rows, assert_near, kernel};

impl Buffer {
    fn open<T: Real>(&self) -> Result<ModelFile<'_, T>, FileError> {
        ModelFile::open(self.bytes())
    }
}

const EVERY_KERNEL: &str = "2 * rbf(l=[1, 2]) * (matern12(l=3) + matern32(dims=[1]))^2 + matern52() * rq(alpha=2) \
    + periodic(l=2, p=[3, 4]) * cosine(p=9) + 0.1 * linear(b=1) + 0.01 * poly(degree=3) + wendland(l=4, q=2) \
    + relu_nngp(depth=2, b=0.1) + 0.5 + white(v=0.25)";

/// The files in `tests/models` were written by this, in format 1.
fn write_example<T: Real>(solver: Solver) -> Vec<u8> {
    let inputs: Vec<f64> = (0..36).map(|i| f64::from(i * i % 23) / 8.0 - 1.0).collect();
    let targets: Vec<f64> = (0..36).map(|i| f64::from(i * 7 % 11) / 4.0).collect();
    let kernel = kernel(EVERY_KERNEL);
    let gp = Gp::new(&kernel).mean(Mean::Zero).solver(solver);
    let model = gp.fit::<T>(inputs.chunks(2), targets.chunks(2)).unwrap();
    let contents = Contents::new(&model).kernel(&kernel).names(&["t °C", "a,\"b\""], &["y", "z"]);
    contents
        .note("calibrated")
        .training_data(TrainingData { inputs: &inputs, targets: &targets })
        .to_vec()
        .unwrap()
}

/// Checks a file against dense algebra on the kernel text and the data that it carries.
fn check_example<T: Real>(bytes: &[u8], tolerance: f64) {
    let buffer = Buffer::new(bytes);
    let file = buffer.open::<T>().unwrap();
    assert!(file.input_names().eq(["t °C", "a,\"b\""]) && file.target_names().eq(["y", "z"]));
    assert_eq!((file.note(), precision_of(bytes)), (Some("calibrated"), Ok(T::PRECISION)));

    let (data, kernel) = (file.training_data().unwrap(), kernel(file.kernel_text().unwrap()));
    let x: Rows = data.inputs.chunks(2).map(Vec::from).collect();
    let z = vec![vec![0.3, -0.4], vec![1.5, 0.2]];
    for target in 0..2 {
        let y: Vec<f64> = data.targets.chunks(2).map(|row| row[target]).collect();
        let expected = oracle::posterior(kernel.root(), &x, &y, &[0.25; 18], &z);
        for (i, found) in
            file.model().target(target).unwrap().predictions(&z).unwrap().iter().enumerate()
        {
            assert_near(found.mean, expected.mean[i], tolerance, "mean");
            assert_near(
                found.variance_obs(),
                expected.covariance[(i, i)] + 0.25,
                tolerance,
                "variance",
            );
        }
    }
}

#[test]
fn files_of_format_1_still_open() {
    check_example::<f32>(include_bytes!("../models/format1-f32.pgp"), 1e-4);
    check_example::<f64>(include_bytes!("../models/format1-f64-cg.pgp"), 1e-9);
}

#[test]
fn new_files_hold_everything_and_are_the_same_each_time() {
    for solver in [Solver::Cholesky, Solver::Cg(Cg::default())] {
        check_example::<f32>(&write_example::<f32>(solver), 1e-4);
        check_example::<f64>(&write_example::<f64>(solver), 1e-9);
        assert_eq!(write_example::<f32>(solver), write_example::<f32>(solver));
    }
}

#[test]
fn a_small_file_has_exactly_the_specified_bytes() {
    let kernel = kernel("3 * linear()");
    let model = Gp::new(&kernel).noise(4.0).mean(Mean::Constant(1.0)).fit::<f32>([2], [9]).unwrap();
    let mut expected = b"\x89picogp\n\0\0\0\0\x01\0\x04\0\0\0\0\0\0\0\0\0".to_vec();
    let mut section = |tag: &[u8], words: &[u32]| {
        expected.extend([tag, &[0; 4], &(4 * words.len() as u64).to_le_bytes()].concat());
        expected.extend(
            words.iter().chain(&[0][..words.len() % 2]).flat_map(|word| word.to_le_bytes()),
        );
    };
    let float = f32::to_bits;
    let tile =
        |first| -> [u32; 16] { std::array::from_fn(|i| if i == 0 { float(first) } else { 0 }) };
    section(b"SIZE", &[1, 0, 1, 0, 1, 0, 0, 0]);
    section(b"SCAL", &[float(4.0), 0]);
    section(b"PRIO", &[float(1.0), float(1.0), 0, float(9.0)]);
    section(b"PROG", &[8, 0, 0, 0, float(3.0), 1, 1, 1, 0, 0, 0, 0, float(1.0)]);
    section(b"FEAT", &tile(2.0));
    section(b"WGHT", &tile(0.5));
    section(b"CHOL", &[float(0.25)]);
    section(b"like", &[float(model.log_likelihood().unwrap())]);
    let expected = Buffer::mended(&expected);
    assert_eq!(Contents::new(&model).to_vec().unwrap(), expected.bytes());
}

#[test]
fn a_classifier_keeps_its_labels_units_and_probabilities() {
    let kernel = kernel("rbf() + white(v=0.1)");
    let fitted = Gp::new(&kernel).fit_classifier::<f32>(0..6, [0, 0, 1, 1, 2, 2]).unwrap();
    let contents = Contents::classifier(&fitted).label_column("state").input_units(&["hours"]);
    let bytes = contents.names(&["age"], &["new", "worn", "7"]).to_vec().unwrap();
    let buffer = Buffer::new(&bytes);
    let file = buffer.open::<f32>().unwrap();
    assert!(file.target_names().eq(["new", "worn", "7"]) && file.input_units().eq(["hours"]));
    assert_eq!(file.label_column(), Some("state"));
    let (mut before, mut after) = ([0.0; 3], [0.0; 3]);
    assert_eq!(fitted.classify(2.5, &mut before), Ok(1));
    assert_eq!(file.classifier().unwrap().classify(2.5, &mut after), Ok(1));
    assert_eq!(before, after);

    let at = bytes.windows(4).position(|tag| tag == b"CLAS").unwrap() + 16;
    assert_eq!(bytes[at..at + 4], fitted.sharpness().to_le_bytes());
    for wrong in [0.0, -1.0, f32::INFINITY, f32::NAN] {
        let damaged =
            Buffer::mended(&[&bytes[..at], &wrong.to_le_bytes(), &bytes[at + 4..]].concat());
        assert_eq!(damaged.open::<f32>().err(), Some(FileError::Section(*b"CLAS")));
    }

    let plain = Contents::new(fitted.model());
    assert!(Buffer::new(&plain.to_vec().unwrap()).open::<f32>().unwrap().classifier().is_none());
    assert_eq!(plain.input_units(&["s", "m"]).to_vec(), Err(FileError::Names));
}

#[test]
fn any_truncation_or_flipped_bit_is_refused() {
    // The seeds include a classifier, both learners, a grid and a model in fixed point.
    let example = ("example".into(), write_example::<f32>(Solver::Cholesky));
    for (name, mut bytes) in seeds("model_file").into_iter().chain([example]) {
        let opens = |bytes: &[u8]| open_as_each_kind(Buffer::new(bytes).bytes());
        assert!(opens(&bytes), "{name}");
        for len in 0..bytes.len() {
            assert!(!opens(&bytes[..len]), "{name}, cut at {len}");
        }
        for bit in 0..8 * bytes.len() {
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert!(!opens(&bytes), "{name}, bit {bit}");
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
    }
}

#[test]
fn damage_behind_a_mended_checksum_never_panics() {
    let bytes = write_example::<f32>(Solver::Cholesky);
    let (mut opened, mut refused) = (0, 0);
    for at in (24..bytes.len()).step_by(4) {
        let own = u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
        for word in [0, 1, 2, 11, own.wrapping_add(1), own ^ 1 << 31, 0x7f00_0000, u32::MAX] {
            let mut damaged = bytes.clone();
            damaged[at..at + 4].copy_from_slice(&word.to_le_bytes());
            let buffer = Buffer::mended(&damaged);
            let Ok(file) = buffer.open::<f32>().inspect_err(|_| refused += 1) else { continue };
            opened += 1;
            let whole = file.model();
            let model = whole.target(0).unwrap();
            for part in [model.target(0), model.term(0), model.term(model.terms() - 1)] {
                let found =
                    part.unwrap().predict_gradients([0.5, 1.0], &mut [0.0; 2], &mut [0.0; 2]);
                assert!(
                    found.is_err()
                        || found.is_ok_and(|found| found.mean.is_finite() && found.variance >= 0.0)
                );
            }
        }
    }
    assert!(opened > 1000 && refused > 1000);
}

#[test]
fn numbers_that_no_model_has_are_refused() {
    let bytes = write_example::<f32>(Solver::Cholesky);
    let (noise, scale, first_pivot, padding) = (0, 1, 0, 18);
    for (tag, place, wrong) in [
        (b"SCAL", noise, -0.25),
        (b"PRIO", scale, 0.0),
        (b"FEAT", 0, f32::NAN),
        (b"WGHT", padding, 1.0),
        (b"CHOL", first_pivot, 0.0),
        (b"CHOL", first_pivot, -1.0),
    ] {
        let at = bytes.windows(4).position(|found| found == tag).unwrap() + 16 + 4 * place;
        let damaged = [&bytes[..at], &wrong.to_le_bytes(), &bytes[at + 4..]].concat();
        assert_eq!(Buffer::mended(&damaged).open::<f32>().err(), Some(FileError::Section(*tag)));
    }
}

#[test]
fn refusals_name_their_cause() {
    let bytes = write_example::<f32>(Solver::Cholesky);
    let with_section =
        |tag: &[u8]| Buffer::mended(&[&bytes, tag, &[0; 12]].concat()).open::<f32>().err();
    assert_eq!(with_section(b"next"), None);
    assert_eq!(with_section(b"NEXT"), Some(FileError::UnknownSection(*b"NEXT")));
    assert_eq!(with_section(b"CHOL"), Some(FileError::Section(*b"CHOL")));
    assert_eq!(Buffer::new(&bytes).open::<f64>().err(), Some(FileError::Precision(Precision::F32)));
    assert_eq!(Buffer::new(b"x,y\n1,2\n").open::<f32>().err(), Some(FileError::NotAModel));
    assert_eq!(
        Buffer::mended(&[&bytes[..12], &[2], &bytes[13..]].concat()).open::<f32>().err(),
        Some(FileError::Version(2))
    );
    let shifted = Buffer::new(&[&[0; 4], &bytes[..]].concat());
    assert_eq!(ModelFile::<f32>::open(&shifted.bytes()[4..]).err(), Some(FileError::Misaligned));
    assert!(Buffer::new(&[&bytes[..], &[0xff; 99]].concat()).open::<f32>().is_ok());
}

#[test]
fn a_refused_write_leaves_the_buffer_alone() {
    let kernel = kernel("rbf() + linear()");
    let model = Gp::new(&kernel).fit::<f64>([0, 1], [1, 2]).unwrap();
    let mut buffer = [7; 2000];
    assert_matches!(
        Contents::new(&model).write(&mut buffer[..100]),
        Err(FileError::TooShort { .. })
    );
    assert_eq!(
        Contents::new(&model).names(&["a\0"], &["y"]).write(&mut buffer),
        Err(FileError::Names)
    );
    assert_eq!(
        Contents::new(&model).names(&["a", "b"], &["y"]).write(&mut buffer),
        Err(FileError::Names)
    );
    let short = TrainingData { inputs: &[0.0], targets: &[1.0] };
    assert_eq!(
        Contents::new(&model).training_data(short).write(&mut buffer),
        Err(FileError::TrainingData)
    );
    assert_eq!(Contents::new(&model.term(1).unwrap()).write(&mut buffer), Err(FileError::Term));
    assert_eq!(buffer, [7; 2000]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn an_opened_model_predicts_the_same_bits((text, x) in expression_and_points(20)) {
        let kernel = kernel(&format!("white(v=0.5) + {text} + 2 * ({text})"));
        let gp = Gp::new(&kernel).mean(Mean::Linear).standardize().merge_repeats();
        let model = gp.fit::<f64>(&x, x.iter().map(|x| x[0].cos())).unwrap();
        let buffer = Buffer::new(&Contents::new(&model).to_vec().unwrap());
        let opened = buffer.open::<f64>().unwrap().model();
        prop_assert_eq!(opened.predictions(&x), model.predictions(&x));
        prop_assert_eq!((opened.log_likelihood(), opened.is_standardized()), (model.log_likelihood(), true));
    }
}
