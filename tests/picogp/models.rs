//! Several targets, trends, scalings, terms, samples, repeats and leave-one-out.

use std::assert_matches;

use nalgebra::{DMatrix, DVector};
use picogp::train::baselines;
use picogp::{Belief, Error, Gp, Mean, Prediction};
use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::oracle;
use crate::support::{Random, Rows, assert_near, kernel};

#[track_caller]
fn assert_same(found: Prediction<f64>, expected: Prediction<f64>) {
    assert_near(found.mean, expected.mean, 1e-8, "mean");
    assert_near(found.variance, expected.variance, 1e-8, "variance");
    assert_near(found.noise, expected.noise, 1e-12, "noise");
}

#[test]
fn targets_on_one_factor_equal_separate_fits() {
    let mut random = Random(1);
    let (x, z) = (random.points(40, 2), random.points(21, 2));
    let y: Vec<[f64; 3]> = x.iter().map(|x| [x[0].sin(), 5.0 + x[1], random.normal()]).collect();
    let kernel = kernel("matern32() + white(v=0.1)");
    let together = Gp::new(&kernel).fit::<f64>(&x, &y).unwrap();
    let (batch, means) = (together.predictions(&z).unwrap(), together.means(&z).unwrap());
    let mut likelihood = 0.0;
    for target in 0..3 {
        let alone = Gp::new(&kernel).fit::<f64>(&x, y.iter().map(|y| y[target])).unwrap();
        likelihood += alone.log_likelihood().unwrap();
        for (i, z) in z.iter().enumerate() {
            let (expected, mut all) = (alone.predict(z).unwrap(), [Prediction::default(); 3]);
            together.predict_all(z, &mut all).unwrap();
            assert_same(all[target], expected);
            assert_same(batch[3 * i + target], expected);
            assert_same(together.target(target).unwrap().predict(z).unwrap(), expected);
            assert_near(means[3 * i + target], expected.mean, 1e-9, "means");
        }
    }
    assert_near(together.log_likelihood().unwrap(), likelihood, 1e-8, "likelihood");
    assert_eq!(together.mean(&z[0]), Err(Error::SeveralTargets(3)));
    assert_matches!(together.target(3), Err(Error::Index { count: 3, .. }));
}

/// The least-squares plane, by nalgebra's singular value decomposition.
fn plane(x: &Rows, y: &[f64]) -> impl Fn(&[f64]) -> f64 + use<> {
    let design =
        DMatrix::from_fn(x.len(), x[0].len() + 1, |i, j| x[i].get(j).copied().unwrap_or(1.0));
    let slopes = design.svd(true, true).solve(&DVector::from_column_slice(y), 1e-12).unwrap();
    move |z| z.iter().chain([&1.0]).zip(&slopes).map(|(z, slope)| z * slope).sum()
}

#[test]
fn a_linear_mean_is_the_least_squares_plane() {
    let mut random = Random(2);
    let (x, z) = (random.points(30, 3), vec![vec![0.1, 0.2, 0.3], vec![50.0, -70.0, 10.0]]);
    let y: Vec<f64> = x.iter().map(|x| 3.0 * x[0] - x[2] + 10.0 + (2.0 * x[1]).sin()).collect();
    let (kernel, plane) = (kernel("rbf()"), plane(&x, &y));
    let rest: Vec<f64> = x.iter().zip(&y).map(|(x, y)| y - plane(x)).collect();
    let expected = oracle::posterior(kernel.root(), &x, &rest, &[0.1; 30], &z);
    let model = Gp::new(&kernel).noise(0.1).mean(Mean::Linear).fit::<f64>(&x, &y).unwrap();
    for (z, mean) in z.iter().zip(&expected.mean) {
        assert_near(model.mean(z).unwrap(), plane(z) + mean, 1e-7, "mean");
    }
}

#[test]
fn a_linear_mean_survives_timestamps_and_dependent_inputs_in_f32() {
    let x: Vec<[f64; 3]> = (0..20).map(f64::from).map(|t| [1.7e9 + t, 2.0 * t, 7.0]).collect();
    let y = x.iter().map(|x| 0.25 * x[1]);
    let kernel = kernel("rbf() + white(v=0.1)");
    let model = Gp::new(&kernel).mean(Mean::Linear).fit_fixed::<f32, 1000>(&x, y).unwrap();
    assert_near(model.mean([1.7e9 + 100.0, 200.0, 7.0]).unwrap(), 50.0, 1e-4, "far along the line");
}

#[test]
fn standardizing_equals_fitting_to_standardized_inputs() {
    let mut random = Random(3);
    let x: Rows =
        random.points(25, 2).iter().map(|x| vec![1e3 * x[0] + 5e4, 0.01 * x[1]]).collect();
    let y = random.targets(&x, 0.1);
    let column = |i: usize| DVector::from_iterator(25, x.iter().map(|x| x[i]));
    let scale =
        |z: &Vec<f64>| [0, 1].map(|i| (z[i] - column(i).mean()) / column(i).variance().sqrt());
    let kernel = kernel("rbf(l=[1, 2]) + relu_nngp(depth=2, b=0.1) + white(v=0.1)");
    let kept = Gp::new(&kernel).standardize().fit::<f64>(&x, &y).unwrap();
    let by_hand = Gp::new(&kernel).fit::<f64>(x.iter().map(scale), &y).unwrap();
    let z = vec![5.1e4, 0.002];
    assert_same(kept.predict(&z).unwrap(), by_hand.predict(scale(&z)).unwrap());
}

#[test]
fn each_term_has_its_own_posterior() {
    let mut random = Random(4);
    let (x, z) = (random.points(35, 1), random.points(4, 1));
    let y = random.targets(&x, 0.1);
    let kernel = kernel(
        "linear(b=1) + white(v=0.1) + rbf(l=3) * periodic() + 2 * (matern12() + cosine()) + 0.5",
    );
    let model = Gp::new(&kernel).mean(Mean::Constant(1.0)).fit::<f64>(&x, &y).unwrap();
    let inverse = (oracle::matrix(kernel.root(), &x, &x) + DMatrix::identity(35, 35) * 0.1)
        .try_inverse()
        .unwrap();
    assert_eq!((model.terms(), kernel.terms().count()), (4, 4));
    for (index, term) in kernel.terms().enumerate() {
        let cross = oracle::matrix(term, &z, &x);
        let means = &cross * &inverse * DVector::from_column_slice(&y).add_scalar(-1.0);
        let covariance = oracle::matrix(term, &z, &z) - &cross * &inverse * cross.transpose();
        let part = model.term(index).unwrap();
        for (i, batch) in part.predictions(&z).unwrap().into_iter().enumerate() {
            let expected = Prediction { mean: means[i], variance: covariance[(i, i)], noise: 0.0 };
            assert_same(batch, expected);
            assert_same(part.predict(&z[i]).unwrap(), expected);
            let mut slope = [0.0];
            assert_near(part.mean_gradient(&z[i], &mut slope).unwrap(), means[i], 1e-8, "mean");
            let rise = part.mean(z[i][0] + 1e-6).unwrap() - part.mean(z[i][0] - 1e-6).unwrap();
            assert_near(slope[0], rise / 2e-6, 1e-6, "slope");
        }
    }
    assert_matches!(model.term(4), Err(Error::Index { count: 4, .. }));
}

#[test]
fn samples_have_the_right_moments_and_follow_their_seed() {
    const DRAWS: usize = 40_000;
    let (x, y) = (vec![vec![0.0], vec![1.0]], [1.0, -1.0]);
    // The repeated query makes the covariance singular.
    let z = vec![vec![0.3], vec![0.8], vec![2.0], vec![0.3]];
    let kernel = kernel("2 * rbf()");
    let model = Gp::new(&kernel).noise(0.1).mean(Mean::Zero).fit::<f64>(&x, y).unwrap();
    let draw = |belief, seed| {
        let mut draws = vec![0.0; 4 * DRAWS];
        model.sample(belief, &z, &mut Xoshiro256PlusPlus::seed_from_u64(seed), &mut draws).unwrap();
        DMatrix::from_vec(4, DRAWS, draws)
    };
    let after = oracle::posterior(kernel.root(), &x, &y, &[0.1; 2], &z);
    let before = (DVector::zeros(4), oracle::matrix(kernel.root(), &z, &z));
    for (belief, (mean, covariance)) in
        [(Belief::Prior, before), (Belief::Posterior, (after.mean, after.covariance))]
    {
        let mut draws = draw(belief, 1);
        draws.column_iter_mut().for_each(|mut draw| draw -= &mean);
        let (found, error) =
            (&draws * draws.transpose() / DRAWS as f64, 4.0 / (DRAWS as f64).sqrt());
        for (i, j) in (0..4).flat_map(|i| (0..4).map(move |j| (i, j))) {
            let sds = (covariance[(i, i)] * covariance[(j, j)]).sqrt();
            assert_near(found[(i, j)], covariance[(i, j)], 2f64.sqrt() * error * sds, "covariance");
            assert_near(draws.row(i).mean(), 0.0, error * covariance[(i, i)].sqrt(), "mean");
        }
    }
    assert!(
        draw(Belief::Prior, 1) == draw(Belief::Prior, 1)
            && draw(Belief::Prior, 1) != draw(Belief::Prior, 2)
    );
}

/// Sixty rows at about a dozen places, each with its own noise.
fn repeated_rows() -> (Rows, Vec<f64>, Vec<f64>) {
    let mut random = Random(5);
    let mut x: Rows = (0..59)
        .map(|_| vec![random.pick(&[0.0, -0.0, 0.5, 1.0, 2.0]), random.pick(&[0.0, 1.0, 3.0])])
        .collect();
    x.push(vec![0.7, 0.7]);
    let (y, noise) =
        (random.targets(&x, 0.3), (0..60).map(|_| 0.02 + 0.2 * random.unit()).collect());
    (x, y, noise)
}

#[test]
fn merged_repeats_give_the_same_posterior_and_likelihood() {
    let ((x, y, noise), kernel) = (repeated_rows(), kernel("matern52(l=[1, 2])"));
    let z = Random(6).points(5, 2);
    let expected = oracle::posterior(kernel.root(), &x, &y, &noise, &z);
    let gp = Gp::new(&kernel).noise(&noise).mean(Mean::Zero).merge_repeats();
    let memory = vec![f64::NAN; gp.footprint(13, 2, 1).unwrap().memory + 3 * 47];
    let model = gp.fit_in(memory, &x, &y).unwrap();
    assert!(model.points() <= 13);
    assert_near(model.log_likelihood().unwrap(), expected.log_likelihood, 1e-9, "likelihood");
    for (i, found) in model.predictions(&z).unwrap().iter().enumerate() {
        assert_near(found.mean, expected.mean[i], 1e-10, "mean");
        assert_near(found.variance, expected.covariance[(i, i)], 1e-10, "variance");
    }
}

#[test]
fn leave_one_out_equals_refitting_without_each_row() {
    let ((x, y, noise), kernel) = (repeated_rows(), kernel("matern52(l=[1, 2])"));
    let gp = Gp::new(&kernel).noise(&noise).mean(Mean::Zero);
    for gp in [gp, gp.merge_repeats()] {
        for (i, found) in gp.leave_one_out::<f64>(&x, &y).unwrap().into_iter().enumerate() {
            let (mut x, mut y, mut noise) = (x.clone(), y.clone(), noise.clone());
            let (z, _, own_noise) = (x.remove(i), y.remove(i), noise.remove(i));
            let rest = oracle::posterior(kernel.root(), &x, &y, &noise, &vec![z]);
            assert_same(
                found,
                Prediction { mean: rest.mean[0], variance: rest.covariance[0], noise: own_noise },
            );
        }
    }
}

#[test]
fn baselines_equal_refitting_without_each_row() {
    let mut random = Random(7);
    let x = random.points(12, 2);
    let y = random.targets(&x, 0.2);
    let (mut constant, mut linear) = (0.0, 0.0);
    for i in 0..12 {
        let (mut x, mut y) = (x.clone(), y.clone());
        let (z, truth) = (x.remove(i), y.remove(i));
        constant += (truth - y.iter().sum::<f64>() / 11.0).powi(2) / 12.0;
        linear += (truth - plane(&x, &y)(&z)).powi(2) / 12.0;
    }
    let found = baselines(&x, &y).unwrap()[0];
    assert_near(found.constant_rmse.unwrap(), constant.sqrt(), 1e-10, "constant");
    assert_near(found.linear_rmse.unwrap(), linear.sqrt(), 1e-9, "linear");
    assert_eq!(baselines(&x[..3], &y[..3]).unwrap()[0].linear_rmse, None);
}

#[test]
fn leave_one_out_refits_a_linear_mean_too() {
    let ((x, y, _), kernel) = (repeated_rows(), kernel("matern52(l=[1, 2]) + white(v=0.1)"));
    let gp = Gp::new(&kernel).mean(Mean::Linear);
    for gp in [gp, gp.merge_repeats()] {
        let mut found = vec![Prediction::default(); 60];
        let mut memory = vec![f64::NAN; gp.leave_one_out_memory_len(60, 2, 1).unwrap()];
        gp.leave_one_out_in(&mut memory, &x, &y, &mut found).unwrap();
        for (i, found) in found.into_iter().enumerate() {
            let (mut x, mut y) = (x.clone(), y.clone());
            let (z, _) = (x.remove(i), y.remove(i));
            assert_same(found, gp.fit::<f64>(&x, &y).unwrap().predict(z).unwrap());
        }
    }
}

#[test]
fn many_close_samples_in_f32_keep_each_points_variance() {
    let x: Vec<f64> = (0..50).map(|i| f64::from(i) / 10.0).collect();
    for (text, step) in [("rbf(l=3) + white(v=1e-3)", 0.01), ("poly(degree=3) + white(v=10)", 0.1)]
    {
        let model = Gp::new(&kernel(text)).fit::<f32>(&x, x.iter().map(|x| x.sin())).unwrap();
        let (z, mut draws) = ((0..500).map(|i| 2.5 + step * f64::from(i)), vec![0.0; 500 * 2000]);
        model
            .sample(Belief::Posterior, z, &mut Xoshiro256PlusPlus::seed_from_u64(1), &mut draws)
            .unwrap();
        let sd = DVector::from_iterator(2000, draws.iter().step_by(500).map(|&y| f64::from(y)))
            .variance()
            .sqrt();
        assert_near(model.predict(2.5).unwrap().sd(), sd, 0.07 * sd, text);
    }
}

#[test]
fn merging_a_million_rows_keeps_the_likelihood_in_f32() {
    let (mut random, kernel) = (Random(8), kernel("rbf() + white(v=0.01)"));
    let y: Vec<f64> = (0..1_000_000).map(|_| 0.1 * random.normal()).collect();
    let (gp, x) = (Gp::new(&kernel).merge_repeats(), std::iter::repeat_n(0, y.len()));
    let expected = gp.fit::<f64>(x.clone(), &y).unwrap().log_likelihood().unwrap();
    assert_near(
        gp.fit::<f32>(x, &y).unwrap().log_likelihood().unwrap(),
        expected,
        1e-5 * expected,
        "likelihood",
    );
}

#[test]
fn standardizing_works_at_the_ends_of_f32() {
    let kernel = kernel("rbf() + white(v=0.01)");
    let at_scale = |unit: f64| {
        let (x, y) =
            ((0..20).map(|i| unit * f64::from(i)), (0..20).map(|i| (f64::from(i) / 4.0).sin()));
        Gp::new(&kernel).standardize().fit::<f32>(x, y).unwrap().mean(6.5 * unit).unwrap()
    };
    for unit in [1e-30, 1e30] {
        assert_near(at_scale(unit), at_scale(1.0).into(), 1e-5, unit);
    }
}
