//! Large solves, against Cholesky.

use picogp::fastsum::{Large, Pick, Scheme};
use picogp::{Cg, Error, Gp};

use crate::support::{Random, Rows, assert_near, kernel};

#[test]
fn every_scheme_agrees_with_cholesky() {
    let cases = [
        ("rbf(l=1)", 2, 0.3),
        ("matern32(l=2) + linear()", 3, 0.3),
        ("wendland(l=0.1)", 1, 0.05),
        ("1 + rbf(l=0.3)", 2, 0.3),
        ("matern52(l=0.004) * periodic(p=0.1)", 1, 0.05),
    ];
    for (text, inputs, noise) in cases {
        let mut random = Random(4);
        let (points, queries) = (random.points(701, inputs), random.points(21, inputs));
        let targets: Rows =
            random.targets(&points, 0.3).iter().map(|&y| vec![y, 3.0 * y * y]).collect();
        let noises: Vec<f64> = points.iter().map(|_| noise * (1.0 + random.unit())).collect();
        let kernel = kernel(text);
        let gp = Gp::new(&kernel).noise(&noises).scale_each_target();
        let exact = gp.fit::<f64>(&points, &targets).unwrap();
        let expected = exact.predictions(&queries).unwrap();

        for scheme in
            [Scheme::Auto, Scheme::Pivoted, Scheme::Random, Scheme::Plain, Scheme::GaussSeidel]
        {
            let what = format!("{scheme:?} for {text}");
            // Little memory leaves the probes something to estimate.
            let large = Large { scheme, memory: 200_000, probes: 16, ..Large::default() };
            if scheme == Scheme::GaussSeidel && inputs > 1 {
                continue;
            }
            let fit = gp.fit_large(large, &points, &targets).expect(&what);
            assert!(fit.residual <= 1e-6 && fit.model.log_likelihood().is_none(), "{what}");
            for (found, expected) in fit.model.predictions(&queries).unwrap().iter().zip(&expected)
            {
                assert_near(found.mean, expected.mean, 1e-4, &what);
                assert_near(
                    found.variance,
                    expected.variance,
                    1e-5 * expected.variance_obs(),
                    &what,
                );
            }
            let estimate = fit.log_likelihood.expect(&what);
            let allowed = 4.0 * estimate.standard_error + 1e-3;
            assert!(allowed < 60.0, "{what}: {estimate:?}");
            assert_near(estimate.value, exact.log_likelihood().unwrap(), allowed, &what);
        }
    }
}

#[test]
fn preconditioners_save_iterations_and_failure_carries_the_residual() {
    let mut random = Random(5);
    for (text, inputs) in [("rbf(l=3) + white(v=1e-4)", 2), ("wendland(l=0.1) + white(v=1e-4)", 1)]
    {
        let (kernel, points) = (kernel(text), random.points(1000, inputs));
        let targets = random.targets(&points, 0.01);
        let cg = Cg { max_iterations: 8, ..Cg::default() };
        let fit = |scheme| {
            Gp::new(&kernel).fit_large(Large { cg, scheme, ..Large::default() }, &points, &targets)
        };
        assert!(fit(Scheme::Auto).unwrap().residual < 1e-6);
        for scheme in [Scheme::Plain, Scheme::GaussSeidel] {
            let Err(Error::NotConverged(left)) = fit(scheme) else {
                panic!("{scheme:?} for {text}")
            };
            assert!(left.iterations == 8 && left.residual > 1e-6);
        }
    }
}

#[test]
fn large_fits_take_one_point_constant_targets_and_any_threads() {
    let (kernel, points) = (kernel("matern52() + white(v=0.01)"), Random(6).points(900, 3));
    let fit = |points: &Rows, targets: &Vec<f64>| {
        Gp::new(&kernel).fit_large(Large::default(), points, targets).unwrap()
    };
    assert_eq!(fit(&points[..1].to_vec(), &vec![2.0]).model.mean([0.0; 3]), Ok(2.0));
    assert_eq!(fit(&points, &vec![5.0; 900]).model.mean([0.0; 3]), Ok(5.0));

    let targets = Random(7).targets(&points, 0.1);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit(&points, &targets).model.means(&points).unwrap())
    });
    assert_eq!(one, three);
}

#[test]
fn a_greedy_subset_finds_what_a_random_one_misses() {
    // All but the last five points are in one clump.
    let mut points: Rows = Random(8).points(500, 1).iter().map(|x| vec![x[0] / 100.0]).collect();
    points.extend((1..=5).map(|i| vec![f64::from(5 * i)]));
    let kernel = kernel("rbf() + white(v=0.01)");
    let pick = |count, pick| {
        let mut chosen = Gp::new(&kernel).subset(&points, count, pick).unwrap();
        chosen.sort_unstable();
        chosen
    };
    assert_eq!(pick(6, Pick::Greedy)[1..], [500, 501, 502, 503, 504]);
    assert_eq!(pick(9999, Pick::Random(1)), (0..505).collect::<Vec<_>>());
    assert_ne!(pick(6, Pick::Random(1)), pick(6, Pick::Random(2)));
}
