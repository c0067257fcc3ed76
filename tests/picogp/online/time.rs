//! Timestamps as an input, in f32.

use picogp::online::Eviction;
use picogp::{Error, Precision};

use super::*;
use crate::support::assert_near;

const START: i64 = 1_700_000_000;
const NOISE: f64 = 1e-3;

fn tide(seconds: i64) -> f64 {
    let seconds = (seconds - START) as f64;
    (seconds / 900.0).sin() + 0.5 * (std::f64::consts::TAU * seconds / 3600.0).cos()
}

fn first_hours(kernel: &Kernel<512>) -> (Learning<f32, Window>, Mirror) {
    let times = (0..24).map(|step| START + 307 * step);
    let x = times.clone().map(|time| vec![time as f64]).collect();
    let mirror = Mirror { x, y: times.map(tide).collect(), noise: vec![NOISE; 24] };
    (window(Window::new(24).evict(Eviction::Oldest), &mirror.fit(kernel)), mirror)
}

#[test]
fn five_years_keep_the_promise() {
    for text in ["matern52(l=1200)", "rbf(l=1200) + rbf(l=1e5) * periodic(l=2, p=3600)"] {
        let kernel = kernel(text);
        let (mut learner, mut mirror) = first_hours(&kernel);
        let mut now = START + 307 * 23;
        while now < START + 5 * 365 * 86400 {
            now += 307;
            let effect = learner.learn(now, tide(now)).unwrap().effect;
            mirror.follow(&kernel, effect, (vec![now as f64], tide(now), NOISE));
        }
        let batch = mirror.fit(&kernel);
        for time in (-7000..700).step_by(101).map(|offset| now + offset) {
            let share = share_of_promise(
                learner.predict(time).unwrap(),
                batch.predict(time).unwrap(),
                NOISE,
            );
            assert!(share < 0.05, "{text}: {share}");
        }
    }
}

#[test]
fn a_wild_timestamp_is_refused_and_a_long_pause_is_not() {
    let (mut learner, _) = first_hours(&kernel("matern52(l=1200)"));
    let (before, later) = (learner.predict(START + 100), START + 1_000_000_000);
    assert_eq!(learner.learn(0, 0.5), Err(Error::InputRange(Precision::F32)));
    assert_eq!(learner.predict(START + 100), before);

    let mut pinned = learner.clone();
    pinned.pin(0).unwrap();
    for time in (0..30).map(|step| later + 307 * step) {
        assert!(learner.learn(time, tide(time)).is_ok() || time < later + 1000);
        assert_eq!(pinned.learn(time, tide(time)), Err(Error::InputRange(Precision::F32)));
    }
    assert_near(learner.mean(later + 5000).unwrap(), tide(later + 5000), 0.05, "mean");

    pinned.skip_to(later).unwrap();
    for time in (0..30).map(|step| later + 307 * step) {
        pinned.learn(time, tide(time)).unwrap();
    }
    assert_near(pinned.mean(later + 5000).unwrap(), tide(later + 5000), 0.05, "pinned");
}

#[test]
fn a_basis_follows_a_daily_cycle_for_years() {
    let cycle = |time: i64| (std::f64::consts::TAU * (time % 86400) as f64 / 86400.0).sin();
    let times = (0..24).map(|hour| START + 3600 * i64::from(hour));
    let kernel = kernel("periodic(l=1, p=86400) + white(v=1e-3)");
    let model = Gp::new(&kernel).fit::<f32>(times.clone(), times.map(cycle)).unwrap();
    let mut learner = basis::<f32>(Basis::new(12).forget(0.999), &model);
    let end = START + 10 * 365 * 86400;
    (START..end).step_by(7001).for_each(|time| _ = learner.learn(time, cycle(time)).unwrap());
    assert_near(learner.mean(end + 1234).unwrap(), cycle(end + 1234), 1e-3, "mean");
}
