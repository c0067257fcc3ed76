//! The fixed basis against the exact posterior and the textbook's sparse one.

use nalgebra::{DMatrix, DVector};
use picogp::file::{Contents, ModelFile};
use picogp::online::Gate;
use proptest::prelude::*;

use super::*;
use crate::strategies::{expression_and_points, seeded};
use crate::support::assert_near;

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_basis_of_the_data_is_exact((text, x) in expression_and_points(30), seed: u64) {
        let (kernel, mut random) = (kernel(&text), Random(seed));
        let (gp, y) = (Gp::new(&kernel).noise(0.1).mean(Mean::Zero), random.targets(&x, 0.3));
        let mut gram = vec![0.0; x.len().pow(2)];
        gp.gram(&x, &mut gram).unwrap();
        let signal = gram.into_iter().fold(1.0, f64::max);
        prop_assume!(signal < 1e3);

        let (first, settings) = (gp.fit::<f64>(&x[..1], &y[..1]).unwrap(), Basis::new(x.len()));
        let memory = || vec![0.0f64; settings.memory_len(&first)];
        let mut learner = settings.start_at(&first, &x, memory()).unwrap();
        learner.set_gate(Gate::OFF);
        x.iter().zip(&y).skip(1).for_each(|(x, y)| _ = learner.learn(x, y).unwrap());

        let (batch, plain) = (gp.fit::<f64>(&x, &y).unwrap(), learner.to_model(memory()).unwrap());
        for query in random.points(3, x[0].len()).iter().chain(&x) {
            let exact = batch.predict(query).unwrap();
            for found in [learner.predict(query).unwrap(), plain.predict(query).unwrap()] {
                // A point is left out of the basis if all but 1e-7 of its sd is explained.
                assert_near(found.mean, exact.mean, 1e-5 * signal, "mean");
                assert_near(found.variance, exact.variance, 1e-5 * signal.max(exact.variance), "variance");
            }
        }
    }
}

/// The sparse posterior of Snelson and Ghahramani, with each reading weighted.
fn sparse(
    kernel: &Kernel<512>,
    basis: &Rows,
    data: &Mirror,
    weights: &[f64],
    query: &[f64],
) -> [f64; 2] {
    let cross = |columns: &Rows| {
        let mut out = vec![0.0; basis.len() * columns.len()];
        Gp::new(kernel).cross_gram(basis, columns, &mut out).unwrap();
        DMatrix::from_row_slice(basis.len(), columns.len(), &out)
    };
    let (own, k, at) = (cross(basis), cross(&data.x), cross(&vec![query.to_vec()]));
    let inverse = own.clone().try_inverse().unwrap();
    let missed = (k.transpose() * &inverse * &k).diagonal().map(|explained| 1.0 - explained);
    let precisions = DMatrix::from_diagonal(
        &missed.map_with_location(|i, _, missed| weights[i] / (missed + data.noise[i])),
    );
    let covariance = (own + &k * &precisions * k.transpose()).try_inverse().unwrap();
    let mean = at.transpose() * &covariance * k * precisions * DVector::from_column_slice(&data.y);
    [mean[0], 1.0 - (at.transpose() * (inverse - covariance) * at)[0]]
}

#[test]
fn a_small_basis_is_the_sparse_posterior_and_forgets_geometrically() {
    // Strong forgetting restores the prior at each step. Otherwise its weight ripples by 3% here.
    for (keep, tolerance) in [(1.0, 1e-9), (0.75, 1e-9), (0.997, 2e-3)] {
        let (kernel, mut random) = (kernel("matern52(l=2)"), Random(6));
        let (points, x) = (random.points(10, 2), random.points(400, 2));
        let noise = (0..400).map(|_| 0.05 + 0.1 * random.unit()).collect();
        let data = Mirror { y: random.targets(&x, 0.3), x, noise };
        let first = Mirror {
            x: data.x[..1].to_vec(),
            y: data.y[..1].to_vec(),
            noise: data.noise[..1].to_vec(),
        };
        let (first, settings) = (first.fit(&kernel), Basis::new(10).forget(keep));
        let memory = || vec![0.0f64; settings.memory_len(&first)];
        let mut learner = settings.start_at(&first, &points, memory()).unwrap();
        for row in 1..400 {
            learner.learn_with_noise(&data.x[row], data.y[row], data.noise[row]).unwrap();
        }

        let weights: Vec<f64> = (0..400).map(|row| f64::from(keep).powi(399 - row)).collect();
        let plain = learner.to_model(memory()).unwrap();
        for query in random.points(20, 2) {
            let [mean, variance] = sparse(&kernel, &points, &data, &weights, &query);
            for found in [learner.predict(&query).unwrap(), plain.predict(&query).unwrap()] {
                assert_near(found.mean, mean, tolerance, keep);
                assert_near(found.variance, variance, tolerance, keep);
            }
        }
    }
}

#[test]
fn forgetting_returns_to_the_prior_and_no_further() {
    let model = calibration(20);
    let mut learner = basis::<f32>(Basis::new(12).forget(0.98), &model);
    for _ in 0..5000 {
        learner.learn(100, 2.0).unwrap();
    }
    let (faded, prior) = (learner.predict(1).unwrap(), model.predict(100).unwrap());
    assert_near(faded.mean, prior.mean.into(), 1e-4, "mean");
    assert!(
        (0.75 * prior.variance..=1.001 * prior.variance).contains(&faded.variance),
        "{faded:?}"
    );
}

#[test]
fn forgetting_widens_the_noise_to_what_is_seen() {
    for (keep, times, expected) in [(0.999, 2.0, 4.0), (0.999, 0.1, 1.0), (1.0, 2.0, 1.0)] {
        let (mut learner, mut random) =
            (basis::<f32>(Basis::new(12).forget(keep), &calibration(20)), Random(13));
        for x in random.points(3000, 1) {
            _ = learner.learn(&x, response(x[0]) + times * SENSOR_SD * random.normal());
        }
        let predicted = learner.predict(0).unwrap();
        assert_near(f64::from(predicted.noise) / SENSOR_SD.powi(2), expected, 0.1 * expected, keep);
        assert_near(
            learner.learn(0, 2.05).unwrap().surprise,
            predicted.surprise(2.05).into(),
            1e-3,
            "surprise",
        );
    }
}

#[test]
fn f32_keeps_the_promise_over_a_long_run() {
    for keep in [1.0, 0.999] {
        let (kernel, noise, mut random) = (kernel("rbf(l=1.5)"), 1e-3f64, Random(7));
        let (x, points) = (random.points(64, 2), random.points(16, 2));
        let model =
            Gp::new(&kernel).noise(noise).fit::<f64>(&x, random.targets(&x, noise.sqrt())).unwrap();
        let (settings, len) = (Basis::new(16).forget(keep), Basis::capacity(16, 2, 1));
        let mut single = settings.start_at(&model, &points, vec![0.0f32; len]).unwrap();
        let mut exact = settings.start_at(&model, &points, vec![0.0f64; len]).unwrap();
        for x in random.points(100_000, 2) {
            let y = (x[0] + x[1]).sin() + noise.sqrt() * random.normal();
            single.learn(&x, y).and(Ok(exact.learn(&x, y).unwrap())).unwrap();
        }
        assert_eq!(single.points(), exact.points());
        let plain = single.to_model(vec![0.0; len]).unwrap();
        for query in random.points(100, 2) {
            for found in [single.predict(&query).unwrap(), plain.predict(&query).unwrap()] {
                let exact = exact.predict(&query).unwrap();
                assert!(
                    share_of_promise(found, exact, noise) <= 1.0,
                    "{keep}: {found:?} {exact:?}"
                );
            }
        }
    }
}

#[test]
fn a_compressed_model_is_a_file_that_predicts_and_starts_learners() {
    let large = calibration(600);
    let small = large.compress::<f32>(12).unwrap();
    let bytes = Contents::new(&small).to_vec().unwrap();
    assert!(small.points() <= 12 && bytes.len() < 1000);
    let opened = ModelFile::<f32>::open(&bytes).unwrap().model();
    let learner = Window::new(16).start(&opened, [0.0f32; Window::capacity(16, 1, 1)]).unwrap();
    for x in [-2.0, -1.1, 0.3, 1.9] {
        let (found, exact) = (opened.predict(x).unwrap(), large.predict(x).unwrap());
        assert_near(found.mean, exact.mean.into(), 0.05 * SENSOR_SD, "mean");
        assert_near(found.sd(), exact.sd().into(), 0.05 * SENSOR_SD, "sd");
        assert_near(learner.mean(x).unwrap(), exact.mean.into(), 0.25 * SENSOR_SD, "learner");
    }
}
