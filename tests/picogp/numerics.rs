//! Small inputs with a known answer, each a kind of fault seen in Gaussian-process libraries.

use picogp::{Cg, Error, Gp, Mean, PointError, Precision, Real, Solver};

use crate::support::{assert_near, kernel};

#[test]
fn lattices_that_break_the_wrong_distance_are_psd() {
    let corners = [[0, 0], [1, 0], [0, 1], [1, 1]];
    for (text, n) in [("periodic(l=1, p=1)", 3), ("matern32(l=3)", 4)] {
        let mut entries = vec![0.0; n * n];
        Gp::new(&kernel(text)).gram(&corners[..n], &mut entries).unwrap();
        assert!(
            nalgebra::DMatrix::<f64>::from_vec(n, n, entries).symmetric_eigenvalues().min()
                > -1e-14
        );
    }
}

#[test]
fn f32_keeps_the_last_digits_of_timestamps() {
    let mut entries = [0f32; 4];
    Gp::new(&kernel("rbf(l=1)")).gram([1.7e9, 1.7e9 + 1.0], &mut entries).unwrap();
    assert_near(entries[1], (-0.5f64).exp(), 1e-6, "seconds");

    let kernel = kernel("rbf(l=10) + white(v=0.01)");
    let milliseconds = 1_700_000_012_345_u64;
    let model = Gp::new(&kernel).mean(Mean::Zero).fit::<f32>(&[milliseconds], &[1.01]).unwrap();
    assert_near(model.mean(milliseconds + 10).unwrap(), (-0.5f64).exp(), 1e-6, "milliseconds");
}

#[test]
fn an_origin_moves_only_stationary_terms() {
    let mut entries = [0f32; 4];
    Gp::new(&kernel("linear() * rbf()")).gram([1000, 1001], &mut entries).unwrap();
    assert_near(entries[1], 1_001_000.0 * (-0.5f64).exp(), 0.2, "product");
}

#[test]
fn one_outlier_does_not_blur_the_rest_and_two_far_clusters_are_refused() {
    let (kernel, mut entries) = (kernel("rbf()"), [0f32; 16]);
    Gp::new(&kernel).gram([5e4, 0.001, 0.002, 1.001], &mut entries).unwrap();
    assert_near(entries[7], (-0.5f64).exp(), 1e-6, "neighbours");
    let refusal = Gp::new(&kernel).gram([0.0, 1.0, 1.7e9, 1.7e9 + 1.0], &mut entries);
    assert_eq!(refusal, Err(Error::InputRange(Precision::F32)));
}

#[test]
fn a_network_with_no_bias_is_zero_at_zero() {
    let mut entries = [f32::NAN; 4];
    Gp::new(&kernel("relu_nngp(depth=3, b=0)")).gram([0, 2], &mut entries).unwrap();
    assert_eq!(entries, [0.0, 0.0, 0.0, 4.0]);
}

#[test]
fn overflow_is_an_error_not_a_nan() {
    fn overflow<T>(index: usize) -> Result<T, Error> {
        Err(Error::Point { index, cause: PointError::Overflow(Precision::F32) })
    }
    let deep = kernel("relu_nngp(depth=20, w=256) + white(v=1)");
    assert_eq!(Gp::new(&deep).gram([1.0], &mut [0f32]), overflow(0));
    assert_eq!(Gp::new(&deep).fit::<f32>(&[1.0], &[1.0]).map(drop), overflow(0));

    let model =
        Gp::new(&kernel("poly(degree=3) + white(v=1)")).fit::<f32>(&[0, 1], &[0, 1]).unwrap();
    assert_eq!(model.mean(1e20), overflow(0));
    assert_eq!(model.predict(1e10), overflow(0));
    assert_eq!(model.predictions([1.0, 1e10]), overflow(1));
}

#[test]
fn a_tiny_variance_keeps_its_size_and_sign() {
    let x: Vec<f64> = (0..20).map(|i| f64::from(i) / 19.0).collect();
    let model = Gp::new(&kernel("rbf(l=1)")).noise(1e-10).fit::<f64>(&x, &x).unwrap();
    assert_near(model.predict(0.5).unwrap().variance, 2.5e-11, 3e-12, "variance");
    assert_eq!(model.jitter(), 0.0);
}

#[test]
fn jitter_is_relative_and_reported() {
    let kernel = kernel("linear()");
    for unit in [1e-4, 1e4] {
        let x = [unit, 2.0 * unit, 3.0 * unit];
        let model = Gp::new(&kernel).mean(Mean::Zero).fit::<f64>(&x, &[1, 2, 3]).unwrap();
        let diagonal = 14.0 / 3.0 * unit * unit;
        assert_near(model.jitter() / diagonal, 1e-12, 1e-20, "jitter");
        assert_near(model.mean(4.0 * unit).unwrap(), 4.0, 1e-9, "mean");
    }
}

#[test]
fn readings_that_disagree_with_no_noise_are_averaged() {
    let kernel = kernel("rbf()");
    let model = Gp::new(&kernel).fit::<f64>(&[0, 0, 1, 1], &[0, 1, 5, 8]).unwrap();
    assert!(model.jitter() > 0.0);
    assert_near(model.mean(0).unwrap(), 0.5, 1e-5, "first");
    assert_near(model.mean(1).unwrap(), 6.5, 1e-5, "second");
}

fn one_point<T: Real>() {
    let model = Gp::new(&kernel("rbf()")).noise(1.0).fit::<T>(&[0], &[3]).unwrap();
    let there = model.predict(0).unwrap();
    assert_near(there.sd(), 0.5f64.sqrt(), 1e-6, "sd");
    assert_near(there.sd_obs(), 1.5f64.sqrt(), 1e-6, "sd_obs");
}

#[test]
fn latent_and_observed_sds_differ() {
    one_point::<f32>();
    one_point::<f64>();
}

fn degenerate_data<T: Real>() {
    for (noise, level, rows) in [(0.01, 5.0, 7), (0.01, 0.1, 7), (0.0, 0.1, 7), (0.0, 5.0, 1)] {
        let x: Vec<[i32; 2]> = (0..rows).map(|i| [i, 42]).collect();
        let kernel = kernel("matern52(l=ard)");
        let model = Gp::new(&kernel).noise(noise).fit::<T>(&x, &vec![level; x.len()]).unwrap();
        let between = model.predict([0.5, 42.0]).unwrap();
        assert_near(between.mean, level, 1e-7, "mean");
        assert!(between.sd() > T::ZERO && between.sd() < T::ONE);
    }
}

#[test]
fn equal_targets_a_constant_input_and_one_row_are_fine() {
    degenerate_data::<f32>();
    degenerate_data::<f64>();
}

#[test]
fn cg_that_runs_out_of_steps_says_how_far_it_got() {
    let x: Vec<f64> = (0..50).map(|i| f64::from(i) / 49.0).collect();
    let y: Vec<f64> = x.iter().map(|x| (60.0 * x.powi(4)).sin()).collect();
    let capped = Solver::Cg(Cg { max_iterations: 50, ..Cg::default() });
    match Gp::new(&kernel("rbf(l=0.1)")).noise(1e-8).solver(capped).fit::<f64>(&x, &y) {
        Err(Error::NotConverged(stop)) => assert!(stop.iterations == 50 && stop.residual > 1e-3),
        other => panic!("{other:?}"),
    }
}

#[test]
fn reused_memory_gives_a_fresh_model() {
    let mut memory = [0f64; picogp::capacity(3, 1)];
    let (x, y) = ([0, 1, 2], [1, 3, 2]);
    for text in ["rbf(l=1) + white(v=0.1)", "rbf(l=2) + white(v=0.1)"] {
        let kernel = kernel(text);
        let reused = Gp::new(&kernel).fit_in(&mut memory[..], &x, &y).unwrap().predict(0.5);
        assert_eq!(reused, Gp::new(&kernel).fit::<f64>(&x, &y).unwrap().predict(0.5));
    }
}

#[test]
fn nanoseconds_stay_apart() {
    let (kernel, now) = (kernel("rbf(l=100) + white(v=0.01)"), 1_700_000_000_000_000_001_i64);
    let model = Gp::new(&kernel)
        .mean(Mean::Zero)
        .merge_repeats()
        .fit::<f64>([now, now + 20_000], [1.01, 0.0])
        .unwrap();
    assert_near(model.mean(now - 100).unwrap(), (-0.5f64).exp(), 1e-12, "mean");
    assert_eq!(
        Gp::new(&kernel).merge_repeats().fit::<f64>([now, now + 1], [0, 0]).unwrap().points(),
        2
    );
}

#[test]
fn cg_keeps_a_small_variance_beside_a_large_signal() {
    let (kernel, x) =
        (kernel("1e4 * rbf(l=200) + white(v=4e-8)"), (0..40).map(|i| f64::from(i / 2)));
    let fit = |solver| {
        Gp::new(&kernel).solver(solver).fit::<f64>(x.clone(), x.clone().map(|x| x / 10.0)).unwrap()
    };
    let (direct, iterative) = (fit(Solver::Cholesky), fit(Solver::Cg(Cg::default())));
    for (found, expected) in
        iterative.predictions(x.clone()).unwrap().iter().zip(direct.predictions(x.clone()).unwrap())
    {
        assert_near(found.sd(), expected.sd(), 0.01 * expected.sd(), "sd");
    }
}
