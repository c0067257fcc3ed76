//! What the field does to a learner, under default settings.

use picogp::{Error, PointError};

use super::*;
use crate::support::assert_near;

/// Runs a check on each learner, started full from a calibration.
macro_rules! on_both {
    ($check:ident) => {
        for points in [16, 64] {
            let model = calibration(points);
            $check(window::<f32>(Window::new(points as usize), &model));
            $check(basis::<f32>(Basis::new(16), &model));
        }
    };
}

#[track_caller]
fn assert_follows(learner: &Learning<f32, impl Method>, offset: f64) {
    for x in (-9..=9).map(|step| 0.2 * f64::from(step)) {
        assert_near(
            learner.mean(x).unwrap(),
            response(x) + offset,
            3.0 * SENSOR_SD,
            format!("{learner:?} at {x}"),
        );
    }
}

fn read(random: &mut Random, x: f64) -> f64 {
    response(x) + SENSOR_SD * random.normal()
}

#[test]
fn a_sample_that_is_not_finite_changes_no_bit() {
    fn check(mut learner: Learning<f32, impl Method>) {
        let before = saved(&learner);
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].repeat(5) {
            let cause = PointError::NotFinite { input: 0 };
            assert_eq!(learner.learn(bad, 2.0), Err(Error::Point { index: 0, cause }));
            assert_eq!(learner.learn(0.5, bad), Err(Error::Target(0)));
            assert_eq!(learner.learn_with_noise(0.5, 2.3, bad), Err(Error::Noise(0)));
        }
        assert!(saved(&learner) == before);
    }
    on_both!(check);
}

#[test]
fn extreme_samples_leave_it_sound() {
    fn check(mut learner: Learning<f32, impl Method>) {
        for huge in [f64::MAX, 1e38, -1e20] {
            (0..20).for_each(|_| assert!(learner.learn(0.5, huge).is_err()));
            assert!(learner.learn(0.5, response(0.5)).is_ok());
            assert!(learner.learn(huge, 2.0).is_err());
        }
        assert_follows(&learner, 0.0);
    }
    on_both!(check);
}

#[test]
fn glitches_are_refused() {
    fn check(mut learner: Learning<f32, impl Method>) {
        let mut random = Random(8);
        for step in 0..2000 {
            let x = 4.0 * random.unit() - 2.0;
            if step % 100 < 3 || step % 100 == 50 {
                let refusal = learner.learn(x, -200);
                assert!(
                    matches!(refusal, Err(Error::Implausible { surprise }) if surprise < -100.0)
                );
            } else {
                learner.learn(x, read(&mut random, x)).unwrap();
            }
        }
        assert_near(learner.mean(0.1).unwrap(), response(0.1), 3.0 * SENSOR_SD, "mean");
    }
    on_both!(check);
}

#[test]
fn an_idle_spell_leaves_the_calibration() {
    fn check(learner: Learning<f32, impl Method>) {
        for (readings, jitter) in [(64, 0.0), (5000, 0.0), (5000, 0.005)] {
            let (mut learner, mut random) = (learner.clone(), Random(9));
            for _ in 0..readings {
                let x = 0.37 + jitter * random.normal();
                learner
                    .learn(x, if readings == 64 { response(x) } else { read(&mut random, x) })
                    .unwrap();
            }
            assert_follows(&learner, 0.0);
        }
    }
    on_both!(check);
}

#[test]
fn an_idle_spell_that_fills_a_window_leaves_the_calibration() {
    let (mut learner, mut random) = (window::<f32>(Window::new(64), &calibration(16)), Random(13));
    for _ in 0..2000 {
        let x = 0.37 + 0.15 * (random.unit() - 0.5);
        learner.learn(x, read(&mut random, x)).unwrap();
    }
    assert_follows(&learner, 0.0);
}

#[test]
fn a_burst_that_the_precision_cannot_hold_leaves_the_calibration() {
    let mut learner = window::<f32>(Window::new(16), &calibration(16));
    (0..8).for_each(|_| assert!(learner.learn(0.5, -2000).is_err()));
    assert_follows(&learner, 0.0);
}

#[test]
fn a_step_after_a_million_repeats_is_followed() {
    fn check(mut learner: Learning<f32, impl Method>) {
        let mut random = Random(10);
        for _ in 0..1_000_000 {
            learner.learn(0.37, read(&mut random, 0.37)).unwrap();
        }
        // The gate notices a large step. A small one is followed more slowly.
        for (step, readings) in [(1.0, 200), (0.2, 200), (0.06, 3000)] {
            let mut learner = learner.clone();
            let outcomes =
                (0..readings).map(|_| learner.learn(0.37, read(&mut random, 0.37) + step));
            let refusals: Vec<Error> = outcomes.filter_map(Result::err).collect();
            assert!(
                refusals.len() <= 12
                    && refusals.iter().all(|error| matches!(error, Error::Implausible { .. })),
                "{refusals:?}"
            );
            assert_near(
                learner.mean(0.37).unwrap(),
                response(0.37) + step,
                0.2 * step.min(0.2),
                format!("{learner:?}"),
            );
        }
    }
    let model = calibration(16);
    check(window::<f32>(Window::new(16), &model));
    check(basis::<f32>(Basis::new(16), &model));
}

#[test]
fn a_step_in_the_function_is_followed() {
    fn check(learner: Learning<f32, impl Method>) {
        for step in [0.2, -1.0, 10.0] {
            let (mut learner, mut random) = (learner.clone(), Random(11));
            for (offset, readings) in [(0.0, 1000), (step, 400)] {
                let mut refused = 0;
                for _ in 0..readings {
                    let x = 4.0 * random.unit() - 2.0;
                    refused += learner.learn(x, read(&mut random, x) + offset).is_err() as u32;
                }
                assert!(
                    refused < readings / 2,
                    "{learner:?} refused {refused} after a step of {step}"
                );
            }
            for x in [-1.0, 0.0, 1.0] {
                assert_near(
                    learner.mean(x).unwrap(),
                    response(x) + step,
                    3.0 * SENSOR_SD,
                    format!("{learner:?}"),
                );
            }
        }
    }
    on_both!(check);
}

#[test]
fn a_change_in_a_place_that_is_seldom_visited_gets_through() {
    fn check(mut learner: Learning<f32, impl Method>) {
        let mut random = Random(12);
        for step in 0..=2000 {
            let (x, change) = if step % 20 == 0 { (1.9, 0.5) } else { (-2.0 * random.unit(), 0.0) };
            _ = learner.learn(x, read(&mut random, x) + change);
        }
        assert_near(
            learner.mean(1.9).unwrap(),
            response(1.9) + 0.5,
            3.0 * SENSOR_SD,
            format!("{learner:?}"),
        );
    }
    on_both!(check);
    // With its neighbours never evicted, only the count beside them lets the change through.
    check(window(
        Window::new(32).evict(picogp::online::Eviction::LeastInformative),
        &calibration(32),
    ));
}
