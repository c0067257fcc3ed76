//! Saving and restoring.

use std::assert_matches;

use picogp::file::{FileError, ModelFile, SAVE_OVERHEAD, SavedLearner};
use picogp::online::{Eviction, Gate};

use super::*;

fn feed(learner: &mut Learning<f32, impl Method>, seed: u64, samples: usize) {
    let mut random = Random(seed);
    for _ in 0..samples {
        let x = 4.0 * random.unit() - 2.0;
        _ = learner.learn(x, response(x) + 2.0 * SENSOR_SD * random.normal());
    }
}

fn restored<A: Method>(bytes: &[u8]) -> Result<Learning<f32, A>, FileError> {
    let file = SavedLearner::<f32, A>::open(bytes)?;
    file.restore(vec![f32::NAN; file.memory_len().min(1 << 16)])
}

fn learners() -> (Learning<f32, Window>, Learning<f32, Basis>) {
    let (model, settings) = (calibration(7), Window::new(19).evict(Eviction::LeastInformative));
    (window(settings.max_weight(5), &model), basis(Basis::new(9).forget(0.99), &model))
}

#[test]
fn a_restored_learner_goes_on_bit_for_bit() {
    fn check<A: Method>(mut learner: Learning<f32, A>) {
        learner.set_gate(Gate { limit: 2.5, patience: 2 });
        for round in 0..20 {
            let bytes = saved(&learner);
            let file = SavedLearner::<f32, A>::open(&bytes).unwrap();
            assert_eq!(file.revision(), learner.revision());
            assert!(bytes.len() <= 4 * (file.memory_len() - 15) + SAVE_OVERHEAD);
            let mut copy = restored::<A>(&bytes).unwrap();
            feed(&mut learner, round, 7);
            feed(&mut copy, round, 7);
            assert!(saved(&copy) == saved(&learner) && saved(&copy) != bytes);
        }
    }
    let (mut window, basis) = learners();
    window.pin(2).unwrap();
    check(window.clone());
    (0..7).for_each(|_| window.remove(0).unwrap());
    check(window);
    check(basis);
}

#[test]
fn a_write_torn_at_any_byte_is_detected() {
    fn check<A: Method>(mut learner: Learning<f32, A>) {
        feed(&mut learner, 1, 30);
        let old = saved(&learner);
        feed(&mut learner, 2, 3);
        let new = saved(&learner);
        for under in [old, vec![0xff; new.len()], vec![0; new.len()]] {
            for cut in 0..new.len() {
                for torn in [[&new[..cut], &under[cut..]], [&under[..cut], &new[cut..]]]
                    .map(|halves| halves.concat())
                {
                    assert!(torn == new || torn == under || restored::<A>(&torn).is_err(), "{cut}");
                }
            }
        }
    }
    let (window, basis) = learners();
    check(window);
    check(basis);
}

#[test]
fn a_file_with_a_mended_checksum_never_panics() {
    fn check<A: Method>(learner: Learning<f32, A>) {
        let bytes = saved(&learner);
        let mut refused = 0;
        for (at, word) in (24..bytes.len())
            .step_by(4)
            .flat_map(|at| [0, 1, 40, 0x7f00_0000, 0xbf80_0000, u32::MAX].map(|word| (at, word)))
        {
            let mut bytes = bytes.clone();
            bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
            let checksum = crc32fast::hash(&bytes[12..]);
            bytes[8..12].copy_from_slice(&checksum.to_le_bytes());
            match restored::<A>(&bytes) {
                Ok(mut learner) => {
                    feed(&mut learner, 3, 15);
                    assert!(learner.predict(0.3).ok().is_none_or(|p| p.mean.is_finite()));
                }
                Err(_) => refused += 1,
            }
        }
        assert!(refused >= bytes.len() / 4 - 16);
    }
    let (window, basis) = learners();
    check(window);
    check(basis);
}

#[test]
fn each_kind_of_file_says_what_it_is() {
    let (window, basis) = learners();
    let (window_bytes, basis_bytes) = (saved(&window), saved(&basis));
    assert_eq!(
        ModelFile::<f32>::open(&window_bytes).unwrap().model().predict(0.3),
        window.predict(0.3)
    );
    assert_eq!(ModelFile::<f32>::open(&basis_bytes).unwrap_err(), FileError::Basis);
    assert_eq!(restored::<Basis>(&window_bytes).unwrap_err(), FileError::NotALearner);
    assert_matches!(window.save(&mut [0; 100]), Err(FileError::TooShort { .. }));
    let file = SavedLearner::<f32, Window>::open(&window_bytes).unwrap();
    assert_eq!(
        file.restore([0.0; 100]).unwrap_err(),
        FileError::Memory { needed: file.memory_len() }
    );
}
