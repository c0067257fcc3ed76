//! Models that f32 cannot hold as they were fitted.

use std::assert_matches;

use picogp::export::{Arithmetic, Cure, Export, Exported, Refusal};
use picogp::file::{Contents, ModelFile, TrainingData};
use picogp::{Gp, Mean};

use crate::support::{Random, Rows, assert_near, kernel};

const NOISE_SD: f64 = 0.01;
/// About what training finds for the first target of `readings`.
const KERNEL: &str = "4e4 * matern52(l=60) + white(v=fixed(1e-4))";

/// Two nearly linear sensors, the second a hundred times as sensitive.
fn readings(points: &Rows, random: &mut Random) -> Rows {
    let mut reading = |x: &Vec<f64>| {
        let bent = [3.0 * x[0] + 0.2 * x[0] * x[1], x[1] - 0.1 * x[0] * x[0]];
        let [first, second] = bent.map(|value| value + NOISE_SD * random.normal());
        vec![first, 100.0 * second]
    };
    points.iter().map(&mut reading).collect()
}

fn export(gp: Gp<'_>, points: &Rows, targets: &Rows, to: Arithmetic) -> Result<Exported, Refusal> {
    let exact = gp.fit::<f64>(points, targets).unwrap();
    let data = TrainingData { inputs: &points.concat(), targets: &targets.concat() };
    Export::new(Contents::new(&exact).fitted_by(gp).training_data(data)).arithmetic(to).run()
}

#[test]
fn a_stand_in_predicts_new_readings_as_the_fit_does_and_reports_its_cost() {
    let (mut random, kernel) = (Random(4), kernel(KERNEL));
    let (points, fresh) = (random.points(60, 2), random.points(2000, 2));
    let (targets, truth) = (readings(&points, &mut random), readings(&fresh, &mut random).concat());
    let gp = Gp::new(&kernel).scale_each_target();
    let exported = export(gp, &points, &targets, Arithmetic::F32).unwrap();
    let file = ModelFile::<f32>::open(exported.bytes()).unwrap();
    assert_matches!(&exported.cure, Some(Cure::StandIn { kernel, .. }) if file.kernel_text() == Some(kernel));
    assert_eq!(file.self_test(), Ok(()));

    let exact = gp.fit::<f64>(&points, &targets).unwrap().means(&fresh).unwrap();
    let shipped = file.model().predictions(&fresh).unwrap();
    for (target, accuracy) in exported.accuracy.iter().enumerate() {
        let places = (target..truth.len()).step_by(2);
        let error = |at: usize| f64::from(shipped[at].mean) - truth[at];
        let squares: f64 = places.clone().map(|at| error(at).powi(2)).sum();
        let exact_squares: f64 = places.clone().map(|at| (exact[at] - truth[at]).powi(2)).sum();
        let factor = (squares / exact_squares).sqrt();
        assert!(factor < 1.1, "target {target}: {factor}");
        assert_near(accuracy.rmse_factor, factor, 0.05, "the reported cost");
        let inside = places.filter(|&at| error(at).abs() < 1.96 * f64::from(shipped[at].sd_obs()));
        assert!(inside.count() > 1840 && accuracy.sd_factor < 2.0, "{accuracy:?}");
    }

    let fixed = export(gp, &points, &targets, Arithmetic::Fixed).unwrap();
    assert!(fixed.cure.is_some() && fixed.rmse_factor() < 1.1, "{:?}", fixed.accuracy);
}

#[test]
fn a_stand_in_keeps_a_prior_mean_that_the_user_chose() {
    let (mut random, kernel) = (Random(4), kernel("1e4 * matern52(l=20) + white(v=1e-4)"));
    let points = random.points(60, 2);
    let targets = readings(&points, &mut random).into_iter().map(|row| vec![row[0]]).collect();
    let gp = Gp::new(&kernel).mean(Mean::Constant(7.0));
    let exported = export(gp, &points, &targets, Arithmetic::F32).unwrap();
    assert_matches!(exported.cure, Some(Cure::StandIn { adds_trend: false, .. }));
    assert_eq!(ModelFile::<f32>::open(exported.bytes()).unwrap().model().mean([1e6, 0.0]), Ok(7.0));
}

#[test]
fn a_model_that_no_cure_comes_near_is_refused() {
    // An f32 steps by 8 at this level, which is more than the whole signal.
    let (points, kernel): (Rows, _) = (Random(4).points(30, 1), kernel("rbf() + white(v=1e-4)"));
    let targets = points.iter().map(|x| vec![1e8 + x[0].sin()]).collect();
    let refusal = export(Gp::new(&kernel), &points, &targets, Arithmetic::F32);
    assert_matches!(refusal, Err(Refusal::Inaccurate { share: 10.0.., .. }));
}
