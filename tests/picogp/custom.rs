//! A covariance function of one's own, against dense algebra.

use std::assert_matches;

use picogp::custom::{CustomGp, capacity};
use picogp::{Cg, Error, Precision, Real, Solver};

use crate::oracle;
use crate::support::{Random, assert_near, kernel};

fn matches_the_oracle<T: Real>(count: usize, solver: Solver, tolerance: f64) {
    let mut random = Random(count as u64);
    let (x, z) = (random.points(count, 2), random.points(5, 2));
    let y = random.targets(&x, 0.2);
    let exact = oracle::posterior(kernel("2 * matern12()").root(), &x, &y, &vec![0.1; count], &z);

    let own =
        |x: &Vec<f64>, z: &Vec<f64>| T::from_f64(2.0 / (x[0] - z[0]).hypot(x[1] - z[1]).exp());
    let raised: Vec<T> = y.iter().map(|y| T::from_f64(y + 3.0)).collect();
    let gp = CustomGp::new(own).noise(0.1).mean(3.0).solver(solver);
    let model = gp.fit_in(vec![T::MAX; capacity(count, solver)], &x, &raised).unwrap();
    for (i, z) in z.iter().enumerate() {
        let found = model.predict(z).unwrap();
        assert_near(found.mean, exact.mean[i] + 3.0, tolerance, "mean");
        assert_near(model.mean(z).unwrap(), exact.mean[i] + 3.0, tolerance, "mean");
        assert_near(found.variance_obs(), exact.covariance[(i, i)] + 0.1, tolerance, "variance");
    }
    assert_eq!(model.log_likelihood().is_some(), solver == Solver::Cholesky);
    if let Some(found) = model.log_likelihood() {
        assert_near(found, exact.log_likelihood, tolerance, "likelihood");
    }
}

#[test]
fn both_solvers_give_the_textbook_posterior() {
    for solver in [Solver::Cholesky, Solver::Cg(Cg::default())] {
        for count in [1, 16, 37] {
            matches_the_oracle::<f64>(count, solver, 1e-9);
            matches_the_oracle::<f32>(count, solver, 1e-4);
        }
    }
}

#[test]
fn refusals_name_their_cause() {
    // A boxcar is no covariance.
    let gp = CustomGp::new(|x: &f32, z: &f32| f32::from((x - z).abs() <= 1.0)).noise(0.01);
    let fit = |gp: CustomGp<_>, x: &'static [f32], y: &[f32]| gp.fit_in([0.0; 400], x, y);
    let three = fit(gp, &[0.0, 1.0, 2.0], &[0.0; 3]).err();
    assert_matches!(three, Some(Error::NotPositiveDefinite(at)) if at.row == 2);
    let two = fit(gp, &[0.0, 2.0], &[1.0, 5.0]).unwrap();
    assert_matches!(two.predict(&1.0), Err(Error::NotPositiveDefinite(at)) if at.pivot < -0.9);
    assert_eq!(two.mean(&9.0), Ok(3.0));
    assert_eq!(two.predict_in(&mut [0.0], &9.0), Err(Error::Memory { needed: 2, available: 1 }));

    let refusal = |gp, y: &[f32]| fit(gp, &[0.0, 2.0], y).err().unwrap();
    assert_eq!(refusal(gp, &[1.0, f32::NAN]), Error::Target(1));
    assert_matches!(refusal(gp, &[1.0]), Error::Length { expected: 2, found: 1, .. });
    assert_eq!(refusal(gp.noise(-1.0), &[1.0; 2]), Error::Noise(0));
    assert_eq!(refusal(gp.mean(1e39), &[1.0; 2]), Error::Mean);
    assert_eq!(refusal(gp.noise(1e-7), &[1.0; 2]), Error::IllConditioned(Precision::F32));
    assert_eq!(fit(gp, &[], &[]).err(), Some(Error::NoPoints));
    assert_matches!(
        fit(gp, &[0.0; 99], &[0.0; 99]).err(),
        Some(Error::Memory { available: 400, .. })
    );
}
