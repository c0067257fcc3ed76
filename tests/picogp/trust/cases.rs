//! The made-up tables in `tests/training/`. Each right answer is from a fit that was told the cause.

use picogp::train::Training;
use picogp::workflow::{Recipe, Samples, Scores};
use picogp::{Gp, Kernel};

use super::{Saved, samples, with_kernel};
use crate::support::Rows;

/// The inputs and the last so many columns of a table. An empty cell is NaN.
fn table(name: &str, targets: usize) -> (Rows, Rows) {
    let text = std::fs::read_to_string(format!(
        "{}/tests/training/{name}.csv",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap();
    let row = |line: &str| {
        let mut cells: Vec<f64> =
            line.split(',').map(|cell| cell.parse().unwrap_or(f64::NAN)).collect();
        let targets = cells.split_off(cells.len() - targets);
        (cells, targets)
    };
    text.lines().skip(1).map(row).unzip()
}

fn both(name: &str, targets: usize) -> [Samples; 2] {
    [name.into(), format!("{name}.test")]
        .map(|name: String| table(&name, targets))
        .map(|(x, y)| samples(&x, &y))
}

#[track_caller]
fn assert_holds(scores: Scores, most_rmse: f64) {
    assert!(scores.rmse <= most_rmse && scores.coverage95 >= Some(0.88), "{scores:?}");
}

#[test]
fn a_copied_row_and_hard_periods_hold_in_the_core_and_in_the_workflow() {
    for (name, text, most_rmse) in [
        ("copied-row", "matern52(l=ard)", 1.1 * 0.202),
        ("period-harmonic", "periodic", 1.2 * 0.109),
        ("period-trend", "rbf + periodic", 1.2 * 0.21),
        ("two-periods", "periodic + periodic", 1.2 * 0.101),
    ] {
        let [known, new] = both(name, 1);
        assert_holds(
            Saved::new(&with_kernel(text), &known).file().scores(&new).unwrap()[0],
            most_rmse,
        );

        let kernel = Kernel::parse(text).unwrap();
        let trained = Training::new(Gp::new(&kernel))
            .run::<f64, 64>(known.points(), known.targets())
            .unwrap();
        let model = trained.gp().fit::<f64>(known.points(), known.targets()).unwrap();
        assert_holds(
            Scores::each(1, &model.predictions(new.points()).unwrap(), &new.outputs, false)[0],
            most_rmse,
        );
    }
}

#[test]
fn a_day_and_a_week_are_found_with_no_kernel() {
    let [mut known, mut new] = both("day-and-week", 1);
    // The readings are hourly.
    for (hour, time) in (0..).zip(known.inputs.iter_mut().chain(&mut new.inputs)) {
        *time = f64::from(hour) / 24.0;
    }
    let saved = Saved::new(&Recipe::default(), &known);
    assert_holds(saved.file().scores(&new).unwrap()[0], 1.2 * 1.46);
    let periods = saved
        .report
        .kernel
        .split("p=")
        .skip(1)
        .map(|rest| rest.split(')').next().unwrap().parse::<f64>().unwrap());
    assert_eq!(periods.map(|period| (10.0 * period).round()).collect::<Vec<_>>(), [10.0, 70.0]);
}

#[test]
fn noise_in_proportion_to_the_signal_is_covered_at_every_size() {
    let ([known, _], (x, y)) = (both("positive", 1), table("positive.test", 1));
    for log_target in [false, true] {
        let predictions =
            Saved::new(&Recipe { log_target, ..Recipe::default() }, &known).predictions(&x);
        let mut rows: Vec<_> = predictions.into_iter().zip(y.concat()).collect();
        rows.sort_by(|a, b| a.0.mean.total_cmp(&b.0.mean));
        for tenth in rows.chunks(rows.len() / 10) {
            let (predictions, readings): (Vec<_>, Vec<_>) = tenth.iter().copied().unzip();
            let coverage = Scores::each(1, &predictions, &readings, log_target)[0].coverage95;
            assert!(
                coverage >= Some(0.88),
                "{coverage:?} near {} with logs {log_target}",
                readings[0]
            );
        }
        assert!(!log_target || rows.iter().all(|(at, _)| at.log_interval(4.0)[0] > 0.0));
    }
}

#[test]
fn each_target_keeps_its_own_noise_and_its_own_rows() {
    let scores = |name, targets| {
        let [known, new] = both(name, targets);
        Saved::new(&Recipe::default(), &known).file().scores(&new).unwrap()
    };
    let (noisy, gappy) = (scores("target-noise", 2), scores("missing-targets", 3));
    assert_holds(noisy[1], 1.1 * 3070.0);
    assert_holds(gappy[0], 1.1 * 0.020);
    assert!(noisy.iter().chain(&gappy).all(|own| own.coverage95 >= Some(0.88)));
}

#[test]
fn a_rare_class_gets_better_probabilities_than_its_base_rate() {
    let [mut known, new] = both("imbalance", 1);
    known.classes = vec!["0".into(), "1".into()];
    let scores = Saved::new(&Recipe::default(), &known).file().class_scores(&new).unwrap().unwrap();
    assert!(scores.log_loss < 1.1 * 0.222, "{scores:?}");
}
