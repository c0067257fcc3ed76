use std::f64::consts::TAU;

use nalgebra::{DMatrix, DVector};
use picogp::analysis::{Error, Spectrum};
use picogp::{Kernel, PointError};

use super::with_threads;
use crate::oracle;
use crate::support::{Random, Rows, assert_near, kernel};

/// A row for each point.
fn eigenfunctions(spectrum: &Spectrum, points: &Rows) -> DMatrix<f64> {
    let values = spectrum.eigenfunctions(points).unwrap();
    DMatrix::from_row_slice(points.len(), spectrum.functions(), &values)
}

#[test]
fn eigenvalues_match_nalgebra_with_or_without_functions_at_any_scale() {
    for (count, scale) in [(1, 1.0), (2, 1e-200), (37, 1.0), (37, 1e150), (300, 3.0)] {
        let points = Random(1).points(count, 3);
        let kernel = kernel(&format!("{scale:e} * matern32(l=2) + white(v={scale:e})"));
        let matrix =
            oracle::matrix(crate::support::kernel("matern32(l=2)").root(), &points, &points);
        let mut expected = Vec::from((matrix / count as f64).symmetric_eigenvalues().as_slice());
        expected.sort_by(|a, b| b.total_cmp(a));
        for functions in [0, 5] {
            let spectrum = Spectrum::new(&kernel, &points, functions).unwrap();
            assert_eq!((spectrum.rank(), spectrum.functions()), (count, functions.min(count)));
            for (found, &expected) in spectrum.eigenvalues().iter().zip(&expected) {
                assert_near(found / scale, expected, 1e-13, format!("{count} points"));
            }
        }
    }
}

/// Its rank is low enough for the short cut through a thin root.
#[test]
fn a_smooth_kernel_matches_nalgebra_down_to_rounding() {
    let (x, z, kernel) = (Random(6).points(400, 1), Random(7).points(9, 1), kernel("rbf(l=0.4)"));
    let spectrum = Spectrum::new(&kernel, &x, 12).unwrap();
    let expected = (oracle::matrix(kernel.root(), &x, &x) / 400.0).symmetric_eigen();
    let mut order: Vec<usize> = (0..400).collect();
    order.sort_by(|&i, &j| expected.eigenvalues[j].total_cmp(&expected.eigenvalues[i]));
    for (&found, &i) in spectrum.eigenvalues().iter().zip(&order) {
        assert_near(found, expected.eigenvalues[i], 2e-14, "eigenvalue");
    }
    let extended = oracle::matrix(kernel.root(), &z, &x) * &expected.eigenvectors / 20.0;
    for (found, &i) in eigenfunctions(&spectrum, &z).column_iter().zip(&order) {
        let expected = extended.column(i) / expected.eigenvalues[i];
        assert!((found.abs() - expected.abs()).amax() < 1e-9);
    }
}

/// On a circle they are exp(−1/l²)·Iₖ(1/l²), twice each after the first.
#[test]
fn a_periodic_kernel_has_bessel_eigenvalues_and_fourier_eigenfunctions() {
    let kernel = kernel("periodic(l=1, p=1)");
    let spectrum = Spectrum::new(&kernel, (0..64).map(|i| f64::from(i) / 64.0), 3).unwrap();
    let bessel = [1.266_065_877_752_008_4, 0.565_159_103_992_485, 0.135_747_669_767_038_3];
    for (i, &found) in spectrum.eigenvalues()[..5].iter().enumerate() {
        assert_near(found, bessel[i.div_ceil(2)] / 1f64.exp(), 1e-13, i);
    }
    let at = eigenfunctions(&spectrum, &vec![vec![0.123], vec![7.4]]);
    assert_near(at[(1, 0)], 1.0, 1e-12, "the constant");
    let first_harmonic = at[(0, 1)] * at[(1, 1)] + at[(0, 2)] * at[(1, 2)];
    assert_near(first_harmonic, 2.0 * (TAU * (7.4 - 0.123)).cos(), 1e-12, "the first harmonic");
}

#[test]
fn eigenfunctions_are_orthonormal_and_make_the_process_a_linear_model() {
    let mut random = Random(2);
    let (x, z, kernel) = (random.points(40, 2), random.points(300, 2), kernel("matern52(l=0.7)"));
    let spectrum = Spectrum::new(&kernel, &x, usize::MAX).unwrap();
    let (at_x, at_z) = (eigenfunctions(&spectrum, &x), eigenfunctions(&spectrum, &z));
    assert!((at_x.tr_mul(&at_x) / 40.0).is_identity(1e-10));

    let roots =
        DMatrix::from_diagonal(&DVector::from(spectrum.eigenvalues().to_vec()).map(f64::sqrt));
    let (at_x, at_z) = (at_x * &roots, at_z * &roots);
    assert!((&at_z * at_x.transpose() - oracle::matrix(kernel.root(), &z, &x)).amax() < 1e-11);

    let y = random.targets(&x, 0.1);
    let precision = at_x.tr_mul(&at_x) + DMatrix::identity(40, 40) * 0.01;
    let means = at_z * precision.cholesky().unwrap().solve(&at_x.tr_mul(&DVector::from(y.clone())));
    let expected = oracle::posterior(kernel.root(), &x, &y, &[0.01; 40], &z);
    for (&found, &expected) in means.iter().zip(&expected.mean) {
        assert_near(found, expected, 1e-9, "regression on the features");
    }
}

#[test]
fn dimensions_count_what_the_kernel_can_express() {
    // The inputs are orthogonal, with mean squares 9 and 1.
    let corners = [[3, 1], [3, -1], [-3, 1], [-3, -1]];
    let plane = kernel("linear() + white(v=4)");
    let spectrum = Spectrum::new(&plane, corners, 4).unwrap();
    assert_eq!((spectrum.rank(), spectrum.functions()), (2, 2));
    assert_eq!(spectrum.eigenvalues()[2..], [0.0; 2]);
    assert_eq!([0.0, 0.89, 0.91, 1.0].map(|share| spectrum.dimensions_for(share)), [0, 1, 2, 2]);
    assert_near(spectrum.variance(), 10.0, 1e-13, "variance");
    assert_near(spectrum.effective_dimensions(), 100.0 / 82.0, 1e-13, "effective");
    assert_near(spectrum.degrees_of_freedom().unwrap(), 0.9 + 0.5, 1e-13, "learned");

    // Cubics in two inputs have ten terms.
    let cubic = kernel("poly(degree=3)");
    assert_eq!(Spectrum::new(&cubic, Random(3).points(400, 2), 0).unwrap().rank(), 10);

    let line = kernel("linear()");
    let nothing = Spectrum::new(&line, [0.0; 3], 2).unwrap();
    assert_eq!((nothing.rank(), nothing.effective_dimensions()), (0, 0.0));
    assert_eq!((nothing.degrees_of_freedom(), nothing.eigenfunctions([1.0])), (None, Ok(vec![])));
}

/// The identity activation, at any depth, is linear regression with a larger variance.
#[test]
fn a_deep_linear_network_has_the_spectrum_of_its_inputs() {
    let deep = kernel("identity_nngp(depth=5, w=2)");
    let spectrum = Spectrum::new(&deep, [[3, 1], [3, -1], [-3, 1], [-3, -1]], 0).unwrap();
    for (&found, expected) in spectrum.eigenvalues().iter().zip([144.0, 16.0, 0.0, 0.0]) {
        assert_near(found, expected, 1e-11, "2⁵ times the mean square, over 2 inputs");
    }
}

#[test]
fn threads_change_no_bit() {
    let (x, z, kernel) =
        (Random(4).points(200, 2), Random(5).points(1000, 2), kernel("matern12()"));
    let run = || Spectrum::new(&kernel, &x, 50).unwrap().eigenfunctions(&z).unwrap();
    assert_eq!(with_threads(1, run), with_threads(3, run));
}

#[test]
fn bad_input_is_named() {
    let kernel = Kernel::parse("poly(degree=4)").unwrap();
    let refusal = |points: &[f64]| Spectrum::new(&kernel, points, 1).err().unwrap();
    let point = |index, cause| Error::Gp(picogp::Error::Point { index, cause });
    assert_eq!(refusal(&[]), Error::Gp(picogp::Error::NoPoints));
    assert_eq!(refusal(&[1.0, f64::NAN]), point(1, PointError::NotFinite { input: 0 }));
    assert_eq!(refusal(&vec![1.0; 8193]), Error::TooManyPoints { found: 8193, most: 8192 });

    let spectrum = Spectrum::new(&kernel, [1.0, 2.0], 1).unwrap();
    let two_inputs = PointError::Dimension { expected: 1, found: 2 };
    assert_eq!(spectrum.eigenfunctions([[1.0, 2.0]]), Err(point(0, two_inputs)));
    let far = (0..400).map(|i| if i == 300 { 1e100 } else { 1.0 });
    let overflow = PointError::Overflow(picogp::Precision::F64);
    assert_eq!(spectrum.eigenfunctions(far), Err(point(300, overflow)));
}
