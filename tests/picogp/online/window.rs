//! The window against batch fits of what it holds.

use std::assert_matches;

use picogp::online::{Eviction, Gate};
use picogp::{Cg, Error, Precision, Simd, Solver};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::strategies::{expression_and_points, seeded};
use crate::support::assert_near;

#[derive(Clone, Debug)]
enum Operation {
    Learn(Index, f64, f64),
    Remove(Index),
    Pin(Index),
}

fn operations() -> impl Strategy<Value = Vec<Operation>> {
    let learn = (any::<Index>(), -2.0..2.0, 0.05..1.0);
    let operation = prop_oneof![
        12 => learn.prop_map(|(point, y, noise)| Operation::Learn(point, y, noise)),
        2 => any::<Index>().prop_map(Operation::Remove),
        1 => any::<Index>().prop_map(Operation::Pin),
    ];
    vec(operation, 0..100)
}

/// The variance of the difference between the function at two points.
fn distance(kernel: &Kernel<512>, x: &[f64], z: &[f64]) -> f64 {
    let mut k = [0.0f64; 4];
    Gp::new(kernel).cross_gram([x, z], [x, z], &mut k).unwrap();
    k[0] + k[3] - 2.0 * k[1]
}

/// For each point, the share of its leave-one-out variance that is its own noise.
fn noise_shares(kernel: &Kernel<512>, Mirror { x, noise, .. }: &Mirror) -> Vec<f64> {
    let mut matrix = nalgebra::DMatrix::<f64>::zeros(x.len(), x.len());
    Gp::new(kernel).cross_gram(x, x, matrix.as_mut_slice()).unwrap();
    noise.iter().enumerate().for_each(|(i, noise)| matrix[(i, i)] += noise);
    let inverse = matrix.try_inverse().unwrap();
    noise.iter().enumerate().map(|(i, noise)| noise * inverse[(i, i)]).collect()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_sequence_equals_a_batch_fit(
        (text, points) in expression_and_points(60),
        operations in operations(),
        capacity in 1..36usize,
        eviction in select(&[Eviction::Balanced, Eviction::Oldest, Eviction::LeastInformative][..]),
        simd in select(Simd::available().collect::<Vec<_>>()),
    ) {
        let kernel = kernel(&text);
        let mut gram = vec![0.0; points.len().pow(2)];
        Gp::new(&kernel).gram(&points, &mut gram).unwrap();
        let signal = gram.into_iter().fold(1.0, f64::max);
        prop_assume!(signal < 1e4);

        let mut mirror = Mirror { x: points[..1].to_vec(), y: vec![0.5], noise: vec![0.3] };
        let settings = Window::new(capacity).evict(eviction).max_weight(u16::MAX);
        let mut learner = window::<f64>(settings, &mirror.fit(&kernel).with_simd(simd));
        learner.set_gate(Gate::OFF);
        for operation in operations {
            let pinned: Vec<bool> = learner.held().map(|held| held.is_pinned).collect();
            match operation {
                Operation::Learn(point, y, noise) => match learner.learn_with_noise(point.get(&points), y, noise) {
                    Ok(update) => {
                        let oldest = pinned.iter().position(|&is_pinned| !is_pinned);
                        let is_full = pinned.len() == capacity;
                        match update.effect {
                            Effect::Added => prop_assert!(!is_full),
                            Effect::Replaced(index) if eviction == Eviction::LeastInformative => {
                                let shares = noise_shares(&kernel, &mirror);
                                let free = shares.iter().zip(&pinned).filter(|(_, is_pinned)| !**is_pinned);
                                let most = free.fold(0.0, |most, (share, _)| share.max(most));
                                prop_assert!(is_full && !pinned[index] && shares[index] > most - 1e-6);
                            }
                            Effect::Replaced(index) => prop_assert_eq!((true, oldest), (is_full, Some(index))),
                            Effect::Merged(index) => {
                                let distance = |x: &Vec<f64>| distance(&kernel, x, &point.get(&points)[..]);
                                let free = mirror.x.iter().zip(&pinned).filter(|(_, is_pinned)| !**is_pinned);
                                let least = free.map(|(x, _)| distance(x)).fold(f64::MAX, f64::min);
                                let may_be_near = is_full && eviction == Eviction::Balanced;
                                let limit = if may_be_near { least } else { 0.0 } + 1e-9 * signal;
                                prop_assert!(!pinned[index] && distance(&mirror.x[index]) <= limit);
                            }
                            other => prop_assert!(false, "{other:?}"),
                        }
                        mirror.follow(&kernel, update.effect, (point.get(&points).clone(), y, noise));
                    }
                    Err(error) => prop_assert_eq!((error, pinned), (Error::AllPinned, vec![true; capacity])),
                },
                _ if pinned.is_empty() => {}
                Operation::Remove(index) => {
                    learner.remove(index.index(pinned.len())).unwrap();
                    mirror.remove(index.index(pinned.len()));
                }
                Operation::Pin(index) => learner.pin(index.index(pinned.len())).unwrap(),
            }
        }

        prop_assert_eq!(learner.points(), mirror.x.len());
        prop_assume!(learner.points() > 0);
        let batch = mirror.fit(&kernel);
        for (held, &noise) in learner.held().zip(&mirror.noise) {
            assert_near(held.noise, noise, 1e-9, "noise");
        }
        for point in &points {
            let (found, exact) = (learner.predict(point).unwrap(), batch.predict(point).unwrap());
            assert_near(found.mean, exact.mean, 1e-9 * signal, "mean");
            assert_near(found.variance, exact.variance, 1e-9 * signal, "variance");
        }
    }
}

#[test]
fn f32_keeps_the_promise_for_200_000_steps() {
    let (kernel, noise, mut random) = (kernel("rbf(l=1.5)"), 1e-3f64, Random(2));
    let x = random.points(64, 2);
    let mut mirror = Mirror { y: random.targets(&x, noise.sqrt()), x, noise: vec![noise; 64] };
    let mut learner = window::<f32>(Window::new(64).max_weight(u16::MAX), &mirror.fit(&kernel));
    (0..4).for_each(|index| learner.pin(index).unwrap());
    let mut worst: f64 = 0.0;
    for step in 1..=200_000 {
        let x = random.points(1, 2);
        let y = random.targets(&x, noise.sqrt())[0];
        let effect = learner.learn(&x[0], y).unwrap().effect;
        mirror.follow(&kernel, effect, (x[0].clone(), y, noise));
        if step % 5000 == 0 {
            let batch = mirror.fit(&kernel);
            for query in random.points(50, 2).iter().map(|x| [1.1 * x[0], 1.1 * x[1]]) {
                let (found, exact) =
                    (learner.predict(query).unwrap(), batch.predict(query).unwrap());
                worst = worst.max(share_of_promise(found, exact, noise));
            }
        }
    }
    println!("the worst error is {worst:.4} of the promise");
    assert!(worst <= 1.0, "{worst}");
}

#[test]
fn f32_updates_keep_the_promise_or_are_refused() {
    let (mut random, mut refused, mut learned, mut worst) = (Random(3), 0, 0, 0.0f64);
    for _ in 0..4000 {
        let name = random.pick(&["rbf", "matern12", "matern52", "rq"]);
        let kernel = kernel(&format!("{name}(l={})", random.pick(&[0.3, 2.0, 20.0])));
        let (noise, inputs) = (10f64.powf(-2.0 - 4.0 * random.unit()), random.pick(&[1, 2, 4]));
        // Some readings are far noisier than they are said to be.
        let sd = noise.sqrt() * random.pick(&[1.0, 1.0, 10.0, 100.0]);
        let mut mirror = Mirror { x: random.points(1, inputs), y: vec![0.0], noise: vec![noise] };
        let settings = Window::new(random.pick(&[8, 40, 100])).evict(Eviction::Oldest);
        let model = mirror.fit(&kernel);
        let Ok(mut learner) = settings.start(&model, vec![0.0f32; settings.memory_len(&model)])
        else {
            continue;
        };
        learner.set_gate(Gate::OFF);
        for x in random.points(150, inputs) {
            // The mirror does not know how far f32 caps the weight of a repeat.
            if mirror.x.iter().any(|held| held.iter().zip(&x).all(|(a, b)| (a - b).abs() < 0.04)) {
                continue;
            }
            let (y, before) = (x[0].sin() + sd * random.normal(), saved(&learner));
            match learner.learn(&x, y) {
                Ok(update) => {
                    (mirror.follow(&kernel, update.effect, (x, y, noise)), learned += 1).1
                }
                Err(error) => {
                    assert_eq!(error, Error::IllConditioned(Precision::F32));
                    assert!(saved(&learner) == before);
                    refused += 1;
                }
            }
        }
        let batch = mirror.fit(&kernel);
        for query in random.points(30, inputs).iter().chain(&mirror.x) {
            let (found, exact) = (learner.predict(query).unwrap(), batch.predict(query).unwrap());
            // With one target to start from, the promise's other limit is 1e-3 of the kernel's sd.
            worst = worst.max(share_of_promise(found, exact, noise.max(16e-6 - exact.variance)));
        }
    }
    println!("{learned} learned, {refused} refused; the worst error is {worst:.3} of the promise");
    assert!(worst <= 1.0 && refused > 1000 && learned > refused, "{worst}");
}

#[test]
fn a_repeat_is_as_in_a_batch_fit() {
    let model =
        Gp::new(&kernel("rbf()")).noise(0.01).mean(Mean::Zero).fit::<f32>([0], [0]).unwrap();
    let mut learner = window::<f32>(Window::new(4), &model);
    assert_matches!(learner.learn(0, 1), Err(Error::Implausible { .. }));
    learner.set_gate(Gate::OFF);
    assert_eq!(learner.learn(0, 1).unwrap().effect, Effect::Merged(0));
    assert_eq!(learner.points(), 1);
    assert_near(learner.mean(0).unwrap(), 0.4975, 1e-4, "mean");
    assert_near(learner.predict(0).unwrap().sd(), 0.0705, 1e-4, "sd");
}

#[test]
fn a_merged_point_is_the_newest_and_its_weight_is_capped() {
    let model = Gp::new(&kernel("rbf()")).noise(0.5).fit::<f64>([0, 5, 10], [0, 0, 0]).unwrap();
    let mut learner = window::<f64>(Window::new(3).max_weight(8), &model);
    assert_eq!(learner.learn(0, 0).unwrap().effect, Effect::Merged(0));
    (0..50).for_each(|_| assert_eq!(learner.learn(0, 0).unwrap().effect, Effect::Merged(2)));
    assert!(learner.held().map(|held| held.noise).eq([0.5, 0.5, 0.5 / 8.0]));
    assert_eq!(learner.learn(20, 0).unwrap().effect, Effect::Replaced(0));
    assert!(learner.predict(5).unwrap().variance > 0.99);
}

#[test]
fn the_least_informative_point_is_the_one_that_the_others_predict_best() {
    let (kernel, mut random) = (kernel("matern32(l=1)"), Random(4));
    let x = random.points(12, 2);
    let mut mirror = Mirror { y: random.targets(&x, 0.1), x, noise: vec![0.01; 12] };
    let settings = Window::new(12).evict(Eviction::LeastInformative);
    let mut learner = window::<f64>(settings, &mirror.fit(&kernel));
    learner.set_gate(Gate::OFF);
    for x in random.points(300, 2) {
        let share_left = |index: usize| {
            let mut rest =
                Mirror { x: mirror.x.clone(), y: mirror.y.clone(), noise: mirror.noise.clone() };
            let (x, _, noise) = rest.remove(index);
            rest.fit(&kernel).predict(x).unwrap().variance / noise
        };
        let least = (0..12).min_by(|&a, &b| share_left(a).total_cmp(&share_left(b))).unwrap();
        let noise = 0.01 + 0.02 * random.unit();
        assert_eq!(
            learner.learn_with_noise(&x, 0.0, noise).unwrap().effect,
            Effect::Replaced(least)
        );
        mirror.follow(&kernel, Effect::Replaced(least), (x, 0.0, noise));
    }
}

#[test]
fn both_learners_start_as_any_model_and_take_several_targets() {
    let (kernel, mut random) =
        (kernel("matern52(l=1) + 0.1 * linear() + white(v=0.01)"), Random(5));
    let mut x = random.points(20, 2);
    x[7] = x[3].clone();
    let y: Vec<[f64; 2]> =
        x.iter().map(|x| [x[0].sin(), 100.0 * x[1].cos() + 7.0 * x[0]]).collect();
    let noises: Vec<f64> = (0..20).map(|_| 0.1 * random.unit()).collect();
    let gp = Gp::new(&kernel).noise(&noises).scale_each_target().standardize();
    let cg = gp.solver(Solver::Cg(Cg::default()));
    for gp in [gp, gp.mean(Mean::Linear), gp.merge_repeats(), cg] {
        let model = gp.fit::<f64>(&x, &y).unwrap();
        let mut exact = window::<f64>(Window::new(30), &model);
        let (mut single, mut fixed) =
            (window::<f32>(Window::new(30), &model), basis::<f64>(Basis::new(30), &model));
        let mut expected = [Prediction::default(); 2];
        for query in random.points(5, 2) {
            model.predict_all(&query, &mut expected).unwrap();
            let ([mut a, mut b], mut c) = ([expected; 2], [Prediction::default(); 2]);
            exact.predict_all(&query, &mut a).unwrap();
            fixed.predict_all(&query, &mut b).unwrap();
            single.predict_all(&query, &mut c).unwrap();
            for (target, expected) in expected.into_iter().enumerate() {
                let found = [a[target], b[target]].map(|p| [p.mean, p.sd(), p.sd_obs()]);
                for (found, expected) in found
                    .as_flattened()
                    .iter()
                    .zip([expected.mean, expected.sd(), expected.sd_obs()].repeat(2))
                {
                    assert_near(*found, expected, 1e-5, "f64");
                }
                assert!(share_of_promise(c[target], expected, expected.noise) < 0.01);
            }
        }

        // One reading moves each mean by the share of the variance that is the function's.
        model.predict_all(&x[0], &mut expected).unwrap();
        let reading = [
            expected[0].mean + expected[0].sd_obs(),
            expected[1].mean - 2.0 * expected[1].sd_obs(),
        ];
        assert_near(exact.learn(&x[0], reading).unwrap().surprise, -2.0, 1e-5, "surprise");
        assert_near(fixed.learn(&x[0], reading).unwrap().surprise, -2.0, 1e-5, "surprise");
        assert_matches!(single.learn(&x[0], 1.0), Err(Error::Length { expected: 2, found: 1, .. }));
        let [mut a, mut b] = [expected; 2];
        exact.predict_all(&x[0], &mut a).unwrap();
        fixed.predict_all(&x[0], &mut b).unwrap();
        for (target, p) in expected.into_iter().enumerate() {
            let moved = p.mean + (reading[target] - p.mean) * p.variance / p.variance_obs();
            [a, b].iter().for_each(|found| assert_near(found[target].mean, moved, 1e-5, "moved"));
        }
    }
}

#[test]
fn a_model_too_large_for_the_window_keeps_its_range() {
    let learner = window::<f32>(Window::new(16), &calibration(200));
    assert_eq!(learner.points(), 16);
    for x in [-2.0, -0.7, 0.4, 2.0] {
        assert_near(learner.mean(x).unwrap(), response(x), 0.05, x);
    }
}

#[test]
fn an_empty_window_is_the_prior() {
    let model = Gp::new(&kernel("4 * rbf()")).noise(1.0).fit::<f32>([0], [3]).unwrap();
    let mut learner = window::<f32>(Window::new(2), &model);
    learner.remove(0).unwrap();
    assert_eq!(learner.remove(0), Err(Error::Index { of: "point", count: 0 }));
    assert_eq!(learner.predict(0), Ok(Prediction { mean: 3.0, variance: 4.0, noise: 1.0 }));
    learner.learn(1, 8).unwrap();
    assert_near(learner.mean(1).unwrap(), 7.0, 1e-5, "mean");
}

#[test]
fn bad_settings_are_refused() {
    let model = calibration(8);
    let memory = || vec![0.0f32; 4096];
    assert_eq!(Window::new(0).start(&model, memory()).unwrap_err(), Error::NoPoints);
    assert_eq!(Window::new(8).start(&model.term(0).unwrap(), memory()).unwrap_err(), Error::Term);
    for points in [500, usize::MAX] {
        assert_matches!(Window::new(points).start(&model, memory()), Err(Error::Memory { .. }));
        assert_matches!(Basis::new(points).start(&model, memory()), Err(Error::Memory { .. }));
    }
    for factor in [0.0, 1.5, f32::NAN] {
        assert_eq!(
            Basis::new(8).forget(factor).start(&model, memory()).unwrap_err(),
            Error::Forgetting
        );
    }
    assert!(Window::capacity(8, 1, 1) >= Window::new(8).memory_len(&model));
    assert!(Basis::capacity(8, 1, 1) >= Basis::new(8).memory_len(&model));
}
