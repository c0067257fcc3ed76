//! Bad input gets a typed error, and changes nothing.

use std::assert_matches;

use picogp::{Cg, Error, Gp, Mean, PointError, Solver};

use crate::support::kernel;

const NAN: f64 = f64::NAN;

#[test]
fn a_refused_fit_leaves_its_memory_alone() {
    let kernel = kernel("rbf()");
    let gp = Gp::new(&kernel).noise(0.1);
    let refusal = |gp: Gp<'_>, x: &[&[f64]], y: &[f64]| {
        let mut memory = [7.0f32; 1000];
        let error = gp.fit_in(&mut memory[..], x, y).unwrap_err();
        assert_eq!(memory, [7.0; 1000], "{error}");
        error
    };
    let second = |cause| Error::Point { index: 1, cause };
    let (x, y): (&[&[f64]], _) = (&[&[0.0], &[1.0]], &[0.0, 1.0]);

    assert_eq!(refusal(gp, &[], &[]), Error::NoPoints);
    assert_eq!(refusal(gp, &[&[]], &[1.0]), Error::InputCount(0));
    assert_eq!(refusal(gp, &[&[0.0], &[NAN]], y), second(PointError::NotFinite { input: 0 }));
    let ragged = second(PointError::Dimension { expected: 1, found: 2 });
    assert_eq!(refusal(gp, &[&[0.0], &[1.0, 2.0]], y), ragged);
    assert_eq!(refusal(gp, x, &[1.0]), Error::Length { of: "targets", expected: 2, found: 1 });
    assert_eq!(refusal(gp, x, &[NAN, 1.0]), Error::Target(0));
    assert_eq!(refusal(gp, x, &[1.0, f64::INFINITY]), Error::Target(1));
    assert_eq!(refusal(gp, x, &[1.0, 1e300]), Error::Target(1));
    assert_eq!(refusal(gp.noise(-1.0), x, y), Error::Noise(0));
    assert_eq!(refusal(gp.noise(&[1.0, NAN]), x, y), Error::Noise(1));
    assert_matches!(refusal(gp.noise(&[1.0]), x, y), Error::Length { found: 1, .. });
    assert_eq!(refusal(gp.mean(Mean::Constant(NAN)), x, y), Error::Mean);
    let careless = Solver::Cg(Cg { tolerance: Some(NAN), ..Cg::default() });
    assert_eq!(refusal(gp.solver(careless), x, y), Error::CgTolerance);
    let full = refusal(gp, &[&[0.0][..]; 50], &[0.0; 50]);
    assert_matches!(full, Error::Memory { needed: 1275.., available: 1000 });
}

#[test]
fn the_memory_that_an_error_asks_for_is_enough() {
    let kernel = kernel("rbf() + white(v=1e-3)");
    let (gp, x) = (Gp::new(&kernel), 0..40);
    let y: Vec<f32> = x.clone().map(|i| i as f32).collect();
    let Err(Error::Memory { needed, .. }) = gp.fit_in([0f32; 1], x.clone(), &y) else { panic!() };
    let mut memory = vec![0f32; needed + 16];
    for start in 0..16 {
        gp.fit_in(&mut memory[start..][..needed], x.clone(), &y).unwrap();
    }
}

#[test]
fn a_singular_matrix_names_its_point() {
    let twice = Gp::new(&kernel("rbf()")).without_jitter().fit::<f64>(&[0, 1, 0], &[1, 2, 1]);
    assert_matches!(twice, Err(Error::NotPositiveDefinite(failure)) if failure.row == 2);
    let nothing = Gp::new(&kernel("0 * rbf()")).fit::<f64>(&[0, 1], &[1, 2]);
    assert_matches!(nothing, Err(Error::NotPositiveDefinite(failure)) if failure.row == 0);
}

#[test]
fn bad_queries_are_refused() {
    let kernel = kernel("rbf(dims=[0]) + white(v=0.1)");
    let model = Gp::new(&kernel).fit::<f64>(&[[0, 0], [1, 1]], &[1, 2]).unwrap();
    let at = |index, cause| Error::Point { index, cause };
    let (nan, short) =
        (PointError::NotFinite { input: 1 }, PointError::Dimension { expected: 2, found: 1 });
    assert_eq!(model.mean([0.0, NAN]), Err(at(0, nan)));
    assert_eq!(model.predict(0.0), Err(at(0, short)));
    assert_eq!(model.means([[0.0, 0.0], [0.0, NAN]]), Err(at(1, nan)));
    assert_eq!(model.predictions([0.0]), Err(at(0, short)));
    assert_matches!(
        model.predict_in(&mut [0.0; 3], [0, 0], &mut [Default::default()]),
        Err(Error::Memory { .. })
    );
    assert_eq!(model.predictions([[0; 2]; 0]), Ok(vec![]));

    let mut out = [7.0; 4];
    assert_eq!(model.covariance([[0.0, 0.0], [0.0, NAN]], &mut out), Err(at(1, nan)));
    assert_matches!(model.covariance([[0, 0]], &mut out), Err(Error::Length { .. }));
    assert_eq!(out, [7.0; 4]);
    assert_eq!(model.covariance([[0; 2]; 0], &mut []), Ok(()));
}
