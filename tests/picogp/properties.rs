//! What holds for every kernel that compiles.

use nalgebra::DMatrix;
use picogp::{Error, Gp, Kernel, Mean, PointError, Real, Simd};
use proptest::prelude::*;

use crate::oracle;
use crate::strategies::{WITH_CUSTOM, closed_form_and_points, expression_and_points, seeded};
use crate::support::{Rows, assert_near, kernel};

/// Each entry computed apart from its mirror image; `None` if the precision cannot hold them.
pub fn full_matrix<T: Real>(gp: Gp<'_>, points: &Rows) -> Option<DMatrix<f64>> {
    let n = points.len();
    let mut entries = vec![T::ZERO; n * n];
    match gp.cross_gram(points, points, &mut entries) {
        Err(Error::Point { cause: PointError::Overflow(_), .. }) => return None,
        other => other.unwrap(),
    }
    Some(DMatrix::from_row_iterator(n, n, entries.into_iter().map(T::to_f64)))
}

pub fn assert_symmetric_and_psd(matrix: DMatrix<f64>, epsilon: f64) {
    assert_eq!(matrix, matrix.transpose());
    // A few dozen roundings in each entry move an eigenvalue by at most n times that.
    let rounding = 32.0 * epsilon * matrix.nrows() as f64;
    let unit = matrix.amax().max(f64::MIN_POSITIVE);
    let least = (matrix / unit).symmetric_eigenvalues().min();
    assert!(least >= -rounding, "eigenvalue {least:e}");
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn kernels_are_symmetric_and_psd((text, points) in expression_and_points(40)) {
        let kernel = kernel(&text);
        for simd in Simd::available() {
            let gp = Gp::new(&kernel).simd(simd);
            assert_symmetric_and_psd(full_matrix::<f64>(gp, &points).unwrap(), f64::EPSILON);
            if let Some(matrix) = full_matrix::<f32>(gp, &points) {
                assert_symmetric_and_psd(matrix, f32::EPSILON.into());
            }
        }
    }

    #[test]
    fn kernels_match_their_definitions((text, points) in closed_form_and_points(40)) {
        let kernel = kernel(&text);
        let expected = oracle::matrix(kernel.root(), &points, &points);
        for simd in Simd::available() {
            let mut found = vec![0.0f64; expected.len()];
            Gp::new(&kernel).simd(simd).gram(&points, &mut found).unwrap();
            for (&found, &entry) in found.iter().zip(&expected) {
                assert_near(found, entry, 1e-12 * expected.amax(), simd);
            }
        }
    }

    #[test]
    fn posteriors_match_dense_algebra((text, mut x) in closed_form_and_points(90)) {
        let kernel = kernel(&text);
        let z = if x.len() > 5 { x.split_off(x.len() - 5) } else { x.clone() };
        let signal = oracle::matrix(kernel.root(), &x, &x).amax().max(1e-3);
        let unit = oracle::matrix(kernel.root(), &z, &z).amax().max(signal);
        let y: Vec<f64> = x.iter().map(|x| signal.sqrt() * (3.0 * x[0]).cos()).collect();
        let noise: Vec<f64> = (0..x.len()).map(|i| signal * (0.01 + 0.1 * (i % 3) as f64)).collect();
        let expected = oracle::posterior(kernel.root(), &x, &y, &noise, &z);
        for simd in Simd::available() {
            let gp = Gp::new(&kernel).noise(&noise).mean(Mean::Zero).simd(simd);
            let model = gp.fit::<f64>(&x, &y).unwrap();
            assert_near(model.log_likelihood().unwrap(), expected.log_likelihood, 1e-7, simd);
            let (means, batch) = (model.means(&z).unwrap(), model.predictions(&z).unwrap());
            for (i, z) in z.iter().enumerate() {
                let single = model.predict(z).unwrap();
                for mean in [model.mean(z).unwrap(), single.mean, means[i], batch[i].mean] {
                    assert_near(mean, expected.mean[i], 1e-9 * unit.sqrt(), simd);
                }
                for variance in [single.variance, batch[i].variance] {
                    assert_near(variance, expected.covariance[(i, i)], 1e-10 * unit, simd);
                }
            }
        }
    }

    #[test]
    fn printing_then_parsing_changes_nothing(text in WITH_CUSTOM.expression(3), bits in 1..f64::MAX.to_bits()) {
        let parsed = kernel(&format!("{text} + white(v={:?})", f64::from_bits(bits)));
        let printed = parsed.to_string();
        prop_assert_eq!(&kernel(&printed), &parsed);
        prop_assert_eq!(kernel(&printed).noise().map(f64::to_bits), Some(bits));
        prop_assert_eq!(kernel(&printed).to_string(), printed);
    }

    #[test]
    fn mangled_text_parses_or_points_inside_itself(
        text in WITH_CUSTOM.expression(2),
        at in any::<prop::sample::Index>(),
        removed in 0..4usize,
        inserted in "[-+*^()\\[\\],=#.e0-9a-zé\n]{0,3}",
    ) {
        let at = at.index(text.len());
        let text = [&text[..at], &inserted, &text[text.len().min(at + removed)..]].concat();
        match text.parse::<Kernel<512>>() {
            Ok(parsed) => prop_assert_eq!(parsed.to_string().parse::<Kernel<512>>(), Ok(parsed)),
            Err(error) => {
                prop_assert!(text.get(error.span.range()).is_some());
                prop_assert!(error.in_text(&text).to_string().ends_with('^'));
            }
        }
    }
}
