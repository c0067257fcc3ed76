//! The solvers at awkward sizes, the prior mean, and the kinds of input and memory.

use micromath::vector::{F32x2, I16x3};
use picogp::{Cg, Gp, Mean, Simd, Solver, capacity};

use crate::oracle;
use crate::support::{Random, assert_near, kernel};

#[test]
fn solvers_match_dense_algebra_at_every_edge_of_a_block() {
    let kernel = kernel("matern52(l=[1, 2, 3]) + 0.5 * rbf() * linear(b=1)");
    let mut random = Random(1);
    for n in (1..=35).chain([47, 63, 64, 65, 127, 129, 257, 420]) {
        let (x, z) = (random.points(n, 3), random.points(37, 3));
        let y = random.targets(&x, 0.1);
        let expected = oracle::posterior(kernel.root(), &x, &y, &vec![0.05; n], &z);
        let solvers = [Solver::Cholesky, Solver::Cg(Cg::default())];
        for (simd, &solver) in Simd::available().flat_map(|simd| {
            solvers[..if n <= 65 { 2 } else { 1 }].iter().map(move |solver| (simd, solver))
        }) {
            let what = format!("{n} points on {simd} by {solver:?}");
            let gp = Gp::new(&kernel).noise(0.05).mean(Mean::Zero).solver(solver).simd(simd);
            // Whatever was in the memory before must not matter.
            let memory = vec![f64::NAN; gp.footprint(n, 3, 1).unwrap().memory];
            let model = gp.fit_in(memory, &x, &y).unwrap();
            for (i, found) in model.predictions(&z).unwrap().iter().enumerate() {
                assert_near(found.mean, expected.mean[i], 1e-9, &what);
                assert_near(found.variance, expected.covariance[(i, i)], 1e-9, &what);
            }
            let mut joint = vec![0.0; 37 * 37];
            let mut scratch = vec![f64::NAN; model.joint_scratch_len(37)];
            model.covariance_in(&mut scratch, &z, &mut joint).unwrap();
            for (&found, &entry) in joint.iter().zip(&expected.covariance) {
                assert_near(found, entry, 1e-9, &what);
            }
            if let Some(found) = model.log_likelihood() {
                assert_near(found, expected.log_likelihood, 1e-8, &what);
            }
        }
    }
}

#[test]
fn threads_do_not_change_a_bit() {
    let kernel = kernel("rbf(l=2) + relu_nngp(depth=2) + white(v=0.1)");
    let mut random = Random(2);
    let (x, z) = (random.points(900, 4), random.points(700, 4));
    let y = random.targets(&x, 0.3);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let model = Gp::new(&kernel).fit::<f64>(&x, &y).unwrap();
            (model.log_likelihood(), model.means(&z).unwrap(), model.predictions(&z).unwrap())
        })
    };
    assert!(on(1) == on(3));
}

#[test]
fn far_from_the_data_the_prior_returns() {
    let kernel = kernel("4 * rbf() + white(v=0.5)");
    for (mean, expected) in [(Mean::Zero, 0.0), (Mean::Average, 3.0), (Mean::Constant(-7.0), -7.0)]
    {
        let gp = Gp::new(&kernel).mean(mean).noise(&[1.0, 2.0]);
        let far = gp.fit::<f64>(&[0.0, 1.0], &[2.0, 4.0]).unwrap().predict(1e9).unwrap();
        assert_eq!((far.mean, far.variance, far.variance_obs()), (expected, 4.0, 6.0));
    }
}

#[test]
fn noise_belongs_to_an_observation_not_a_place() {
    let (mut own, mut cross) = ([0.0; 4], [0.0; 4]);
    let kernel = kernel("rbf() + white(v=0.5)");
    Gp::new(&kernel).gram([3, 3], &mut own).unwrap();
    Gp::new(&kernel).cross_gram(&[3, 3], &[3, 3], &mut cross).unwrap();
    assert_eq!((own, cross), ([1.5, 1.0, 1.0, 1.5], [1.0; 4]));
}

#[test]
fn every_kind_of_input_gives_the_same_model() {
    let kernel = kernel("rbf(l=3) + white(v=0.1)");
    let (gp, y) = (Gp::new(&kernel), [1.0, 2.0]);
    let plain = gp.fit::<f32>(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], &y).unwrap();
    let expected = plain.predict([2.0, 2.0, 2.0]);
    let sensor = [I16x3 { x: 1, y: 2, z: 3 }, I16x3 { x: 4, y: 5, z: 6 }];
    assert_eq!(gp.fit::<f32>(&sensor, &y).unwrap().predict(I16x3 { x: 2, y: 2, z: 2 }), expected);
    let flat = [1u64, 2, 3, 4, 5, 6];
    assert_eq!(gp.fit::<f32>(flat.chunks(3), &y).unwrap().predict(&[2f32; 3][..]), expected);
    let plane = gp.fit::<f32>(&[[0, 1], [1, 0]], &y).unwrap();
    assert_eq!(plane.predict(F32x2 { x: 0.5, y: 2.0 }), plane.predict([0.5, 2.0]));
}

#[test]
fn capacity_is_enough_as_its_docs_count_features() {
    let headline = "relu_nngp(depth=5, w=2, b=0.05) + rbf(l=1)";
    let seasons = "4 * rbf(l=9) + 2 * rbf() * periodic() + 0.1 + white(v=0.1)";
    for (text, inputs, features) in [("rbf()", 1, 1), (headline, 4, 19), (seasons, 1, 4)] {
        for points in 1..200 {
            for solver in [Solver::Cholesky, Solver::Cg(Cg::default())] {
                let needs =
                    Gp::new(&kernel(text)).solver(solver).footprint(points, inputs, 1).unwrap();
                assert_eq!(needs.features, features);
                assert!(needs.memory <= capacity(points, features));
            }
        }
    }
}

#[test]
fn cg_needs_memory_in_proportion_to_the_points() {
    let kernel = kernel("rbf()");
    let needs =
        Gp::new(&kernel).solver(Solver::Cg(Cg::default())).footprint(100_000, 2, 1).unwrap();
    assert!(needs.memory < 12 * 100_000);
}
