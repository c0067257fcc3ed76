//! Derivatives, against finite differences of the oracle's dense algebra.

use picogp::train::{Objective, Training};
use picogp::{Cg, Gp, Kernel, Mean, Real, Simd, Solver};
use proptest::prelude::*;

use crate::oracle;
use crate::properties::full_matrix;
use crate::strategies::{CLOSED_FORMS, closed_form_and_points, expression_and_points, seeded};
use crate::support::{Random, Rows, assert_near, kernel};

const STEP: f64 = 1e-5;

pub fn central_difference(at: impl Fn(f64) -> f64) -> f64 {
    (at(STEP) - at(-STEP)) / (2.0 * STEP)
}

fn largest_variance(text: &str, x: &Rows) -> f64 {
    full_matrix::<f64>(Gp::new(&kernel(text)), x).unwrap().amax()
}

/// Targets and a noise that suit the kernel's size.
fn problem(text: &str, x: &Rows) -> (Kernel<512>, Vec<f64>) {
    let signal = largest_variance(text, x).max(1e-3);
    let y = x
        .iter()
        .zip(0..)
        .map(|(x, i)| signal.sqrt() * ((3.0 * x[0]).cos() + f64::from(i % 3) / 4.0));
    (kernel(&format!("{text} + white(v={})", 0.1 * signal)), y.collect())
}

fn oracle_objective(kernel: &Kernel<512>, x: &Rows, y: &[f64], objective: Objective) -> f64 {
    let noise = vec![kernel.noise().unwrap(); x.len()];
    let likelihood = |x: &Rows, y: &[f64]| {
        oracle::posterior(kernel.root(), x, y, &noise[..x.len()], &vec![]).log_likelihood
    };
    match objective {
        Objective::Marginal | Objective::Posterior => likelihood(x, y),
        // p(yᵢ | the rest) = p(all)/p(the rest).
        Objective::LeaveOneOut => {
            let without = |i: usize| match x.len() {
                1 => 0.0,
                _ => likelihood(&[&x[..i], &x[i + 1..]].concat(), &[&y[..i], &y[i + 1..]].concat()),
            };
            x.len() as f64 * likelihood(x, y) - (0..x.len()).map(without).sum::<f64>()
        }
    }
}

fn check_hyperparameters(text: &str, x: &Rows, objective: Objective) {
    let (kernel, y) = problem(text, x);
    let values: Vec<f64> = kernel.parameters().map(|number| number.value).collect();
    let moved = |i: usize, step: f64| {
        let mut moved = kernel.clone();
        moved.set_parameters(
            values.iter().enumerate().map(|(j, value)| value * (step * f64::from(i == j)).exp()),
        );
        oracle_objective(&moved, x, &y, objective)
    };
    let expected: Vec<f64> =
        (0..values.len()).map(|i| central_difference(|step| moved(i, step))).collect();
    let size = expected.iter().fold(1.0, |most, slope| slope.abs().max(most));
    for simd in Simd::available() {
        let training =
            Training::new(Gp::new(&kernel).mean(Mean::Zero).simd(simd)).objective(objective);
        let mut gradient = vec![0.0; values.len()];
        let mut memory =
            vec![f64::NAN; training.gradient_memory_len(x.len(), x[0].len(), 1).unwrap()];
        let value = training.gradient_in(&mut memory, x, &y, &mut gradient).unwrap();
        assert_near(value, moved(0, 0.0), 1e-7, simd);
        for (i, (&found, &expected)) in gradient.iter().zip(&expected).enumerate() {
            assert_near(
                found,
                expected,
                1e-5 * size,
                format!("parameter {i} of {kernel} on {simd}"),
            );
        }
    }
}

fn assert_finite_gradients<T: Real>(text: &str, x: &Rows) {
    let (kernel, y) = problem(text, x);
    let mut gradient = vec![T::ZERO; kernel.parameters().count()];
    Training::new(Gp::new(&kernel)).gradient(x, &y, &mut gradient).unwrap();
    let model = Gp::new(&kernel).fit::<T>(x, &y).unwrap();
    for point in x.iter().chain([&vec![0.0; x[0].len()]]) {
        let (mut of_mean, mut of_variance) =
            (vec![T::ZERO; point.len()], vec![T::ZERO; point.len()]);
        model.predict_gradients(point, &mut of_mean, &mut of_variance).unwrap();
        gradient.extend(of_mean.iter().chain(&of_variance));
    }
    assert!(gradient.iter().all(|slope| slope.is_finite()));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_likelihoods_gradient_matches((text, x) in closed_form_and_points(40)) {
        check_hyperparameters(&text, &x, Objective::Marginal);
    }

    #[test]
    fn the_leave_one_out_gradient_matches((text, x) in closed_form_and_points(18)) {
        check_hyperparameters(&text, &x, Objective::LeaveOneOut);
    }

    #[test]
    fn gradients_by_the_inputs_match(text in CLOSED_FORMS.expression(3), n in 1..70usize, seed: u64) {
        let mut random = Random(seed);
        let (x, z) = (random.points(n, 3), random.points(1, 3).remove(0));
        let (kernel, y) = problem(&text, &x);
        let noise = vec![kernel.noise().unwrap(); n];
        let exact = oracle::fitted(kernel.root(), &x, &y, &noise);
        let moved = |input: usize, step: f64| {
            let mut z = z.clone();
            z[input] += step;
            exact(&vec![z])
        };
        let size = oracle::covariance(kernel.root(), &z, &z).max(10.0 * noise[0]);
        for simd in Simd::available() {
            let model = Gp::new(&kernel).mean(Mean::Zero).simd(simd).fit::<f64>(&x, &y).unwrap();
            let (mut of_mean, mut of_variance) = ([0.0; 3], [0.0; 3]);
            let mut scratch = vec![f64::NAN; model.gradients_scratch_len()];
            let found = model.predict_gradients_in(&mut scratch, &z, &mut of_mean, &mut of_variance).unwrap();
            assert_near(found.variance, moved(0, 0.0).covariance[0], 1e-9 * size, simd);
            for i in 0..3 {
                assert_near(of_mean[i], central_difference(|step| moved(i, step).mean[0]), 1e-5 * size.sqrt(), simd);
                assert_near(of_variance[i], central_difference(|step| moved(i, step).covariance[0]), 1e-5 * size, simd);
            }
        }
    }

    #[test]
    fn gradients_are_finite_at_coincident_and_zero_inputs((text, mut x) in expression_and_points(12)) {
        x.extend([x[0].clone(), vec![0.0; x[0].len()], vec![0.0; x[0].len()]]);
        assert_finite_gradients::<f64>(&text, &x);
        if largest_variance(&text, &x) < 1e20 {
            assert_finite_gradients::<f32>(&text, &x);
        }
    }
}

#[test]
fn a_gradient_shared_among_workers_matches() {
    check_hyperparameters(
        "2 * matern32(l=[1, 2]) * linear(b=1)",
        &Random(1).points(300, 2),
        Objective::Marginal,
    );
}

#[test]
fn the_matern_and_network_diagonals_have_slopes() {
    for text in ["matern12()", "matern32()", "relu_nngp(depth=3, b=0)"] {
        assert_finite_gradients::<f32>(text, &vec![vec![0.0], vec![1.0], vec![1.0]]);
    }
    let model = Gp::new(&kernel("matern32() + white(v=0.1)"))
        .mean(Mean::Zero)
        .fit::<f64>([2], [1])
        .unwrap();
    let mut slope = [1.0];
    model.mean_gradient(2, &mut slope).unwrap();
    assert_eq!(slope, [0.0]);
}

#[test]
fn input_gradients_follow_trends_scalings_targets_and_cg() {
    let mut random = Random(2);
    let x: Rows = random.points(30, 2).iter().map(|x| vec![100.0 * x[0] + 500.0, x[1]]).collect();
    let y: Vec<[f64; 2]> = x.iter().map(|x| [x[1].sin(), 0.3 * x[0] + 20.0 * x[1].cos()]).collect();
    let kernel = kernel("rbf() + relu_nngp(b=0.1) + white(v=0.01)");
    for solver in [Solver::Cholesky, Solver::Cg(Cg::default())] {
        let gp =
            Gp::new(&kernel).standardize().mean(Mean::Linear).scale_each_target().solver(solver);
        let both = gp.fit::<f64>(&x, &y).unwrap();
        let model = both.target(1).unwrap();
        let (mut of_mean, mut of_variance) = ([0.0; 2], [0.0; 2]);
        model.predict_gradients([450.0, 0.3], &mut of_mean, &mut of_variance).unwrap();
        for (i, [a, b]) in [[1.0, 0.0], [0.0, 1.0]].into_iter().enumerate() {
            let at = |step: f64| model.predict([450.0 + a * step, 0.3 + b * step]).unwrap();
            assert_near(of_mean[i], central_difference(|step| at(step).mean), 1e-4, "mean");
            assert_near(
                of_variance[i],
                central_difference(|step| at(step).variance),
                1e-5,
                "variance",
            );
        }
    }
}
