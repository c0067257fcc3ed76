//! Problems drawn at random, and judged on new readings beside the truth that made them.

use picogp::Mean;
use picogp::file::CATEGORY;
use picogp::train::Objective;
use picogp::workflow::{Note, Recipe, Search};

use super::{Saved, samples, with_kernel};
use crate::support::{Random, Rows, assert_near};

const SEEDS: u64 = 8;

/// A function of points in the square from −2 to 2, and the sd of its readings.
type Truth<'a> = &'a dyn Fn(&[f64]) -> (f64, f64);

fn wave(x: &[f64]) -> f64 {
    (1.5 * x[0]).sin() + 0.3 * x[0]
}

fn evenly(count: u32) -> Rows {
    (0..count).map(|i| vec![4.0 * f64::from(i) / f64::from(count - 1) - 2.0]).collect()
}

fn readings(random: &mut Random, points: &Rows, truth: Truth<'_>) -> Rows {
    points.iter().map(|x| truth(x)).map(|(mean, sd)| vec![mean + sd * random.normal()]).collect()
}

/// Fits on each seed, and bounds the coverage and how far the log loss is above the truth's own.
/// `draw` gives the training rows, and the points to judge at.
#[track_caller]
fn assert_trusted(
    recipe: &Recipe,
    truth: Truth<'_>,
    most_loss: f64,
    draw: impl Fn(&mut Random) -> (Rows, Rows, Rows),
) {
    // A forecast is covered or missed as a whole, so its coverage takes many draws to measure.
    let (points, _, fresh) = draw(&mut Random(0));
    let seeds = if points.len() <= 20 || fresh[0][0] > 2.0 { 4 * SEEDS } else { SEEDS };
    let (mut loss, mut coverage) = (0.0, 0.0);
    for seed in 0..seeds {
        let random = &mut Random(seed);
        let (points, targets, fresh) = draw(random);
        let predictions = Saved::new(recipe, &samples(&points, &targets)).predictions(&fresh);
        let share = 1.0 / (seeds as f64 * fresh.len() as f64);
        for (x, at) in fresh.iter().zip(predictions) {
            let ((mean, sd), luck) = (truth(x), random.normal());
            let surprise = at.surprise(mean + sd * luck);
            loss += share * ((at.sd_obs() / sd).ln() + 0.5 * (surprise * surprise - luck * luck));
            coverage += share * f64::from(surprise.abs() < 1.96);
        }
    }
    assert!(loss < most_loss && coverage > 0.9, "loss {loss}, coverage {coverage}");
}

/// Readings at these points, judged at random ones.
fn at(random: &mut Random, points: Rows, truth: Truth<'_>) -> (Rows, Rows, Rows) {
    let (targets, fresh) = (readings(random, &points, truth), random.points(300, points[0].len()));
    (points, targets, fresh)
}

#[test]
fn few_or_even_points_do_not_hide_their_noise() {
    let (line, curve): (Truth, Truth) = (&|x| (2.0 * x[0], 0.02), &|x| (wave(x), 0.1));
    let linear = Recipe { mean: Some(Mean::Linear), ..Recipe::default() };
    assert_trusted(&linear, line, 0.3, |random| at(random, evenly(12), line));
    assert_trusted(&Recipe::default(), curve, 1.0, |random| at(random, evenly(9), curve));
}

#[test]
fn rounding_at_even_steps_is_not_learned_as_a_pattern() {
    let (points, line) = (evenly(101), |x: f64| 26.3 * x);
    let targets = points.iter().map(|x| vec![line(x[0]).round()]).collect();
    let (saved, fresh) =
        (Saved::new(&Recipe::default(), &samples(&points, &targets)), Random(0).points(200, 1));
    for (x, at) in fresh.iter().zip(saved.predictions(&fresh)) {
        assert!(at.surprise(line(x[0]).round()).abs() < 2.5, "{}", saved.report.kernel);
    }
}

#[test]
fn a_plane_grows_unsure_beyond_its_data() {
    let line: Truth = &|x| (2.0 * x[0], 0.02);
    for recipe in [Recipe::default(), with_kernel("matern52()")] {
        assert_trusted(&Recipe { mean: Some(Mean::Linear), ..recipe }, line, 1.6, |random| {
            let (points, targets, fresh) = at(random, evenly(20), line);
            (points, targets, fresh.iter().map(|x| vec![3.0 * x[0] + 12.0]).collect())
        });
    }
}

#[test]
fn noise_is_followed_where_it_grows_or_changes_level() {
    let truths: [Truth; 2] = [&|x| (wave(x), 0.1 * (0.75 * x[0]).exp()), &|x| {
        (wave(x), if x[0] < -1.0 { 0.02 } else { 0.3 })
    }];
    for truth in truths {
        assert_trusted(&Recipe::default(), truth, 0.2, |random| at(random, evenly(150), truth));
    }
}

#[test]
fn idle_inputs_and_pure_noise_are_seen_for_what_they_are() {
    let truths: [Truth; 2] = [&|x| (wave(x), 0.2), &|_| (5.0, 1.0)];
    for truth in truths {
        assert_trusted(&Recipe::default(), truth, 0.3, |random| {
            let points = random.points(60, 6);
            at(random, points, truth)
        });
    }
}

#[test]
fn a_cycle_on_a_trend_is_forecast() {
    let truth: Truth =
        &|x| (0.5 * x[0] * x[0] + 0.4 * (15.0 * x[0]).sin() + (30.0 * x[0]).cos(), 0.15);
    assert_trusted(&Recipe::default(), truth, 0.5, |random| {
        let points = random.points(160, 1);
        let (points, targets, fresh) = at(random, points, truth);
        (points, targets, fresh.iter().map(|x| vec![2.2 + 0.1 * x[0]]).collect())
    });
}

#[test]
fn bad_readings_are_listed_and_a_knee_a_peak_a_step_and_a_kink_are_not() {
    for seed in 0..SEEDS {
        let (random, points) = (&mut Random(seed), evenly(100));
        let mut targets = readings(random, &points, &|x| (wave(x), 0.05));
        for (row, error) in [(0, -999.0), (40, 1.0), (41, -2.0), (70, 4.0)] {
            targets[row][0] += error;
        }
        let spoiled = samples(&points, &targets);
        let report = Saved::new(&Recipe::default(), &spoiled).report;
        assert_eq!(report.bad_lines, [0, 40, 41, 70]);
        assert_near(report.targets[0].noise.sqrt(), 0.05, 0.015, "the noise");
        assert!(
            Saved::new(&Recipe { keep_outliers: true, ..Recipe::default() }, &spoiled)
                .report
                .bad_lines
                .is_empty()
        );

        let shapes: [Truth; 4] = [
            &|x| (0.2 * x[0] - 0.6 * (-60.0 * (x[0] + 2.0)).exp(), 0.003),
            &|x| (3.0 / (1.0 + (x[0] / 0.08).powi(2)), 0.05),
            &|x| (f64::from(x[0] > 0.3), 0.02),
            &|x| ((x[0] - 0.1 * seed as f64).abs(), 0.0),
        ];
        for (shape, truth) in shapes.into_iter().enumerate() {
            let report = Saved::new(
                &Recipe::default(),
                &samples(&points, &readings(random, &points, truth)),
            )
            .report;
            assert_eq!(report.bad_lines, [0u64; 0], "shape {shape}, seed {seed}");
        }
    }
}

#[test]
fn a_short_calibration_gets_error_bars_of_a_sensible_size() {
    let points = vec![vec![0.0], vec![50.0], vec![100.0]];
    let saved = Saved::new(
        &Recipe::default(),
        &samples(&points, &vec![vec![1.02], vec![2.01], vec![3.05]]),
    );
    // The readings are 0.02 off their line, with one degree of freedom.
    assert!(saved.predictions(&points).iter().all(|at| (0.02..0.5).contains(&at.sd_obs())));

    let points: Rows = (0..50).map(|row| vec![f64::from(row / 10)]).collect();
    let mut counts: Rows = points.iter().map(|x| vec![3.0 + 250.0 * x[0]]).collect();
    counts[24][0] = 900.0;
    assert_eq!(Saved::new(&Recipe::default(), &samples(&points, &counts)).report.bad_lines, [24]);
}

#[test]
fn readings_with_no_noise_are_interpolated() {
    let (points, random) = (evenly(25), &mut Random(1));
    let saved = Saved::new(
        &Recipe::default(),
        &samples(&points, &readings(random, &points, &|x| (wave(x), 0.0))),
    );
    for (x, at) in points.iter().zip(saved.predictions(&points)) {
        assert_near(at.mean, wave(x), 1e-4, "the mean");
    }
}

#[test]
fn known_noises_weigh_the_rows() {
    let (points, random) = (evenly(80), &mut Random(2));
    let sd = |row: usize| if row.is_multiple_of(2) { 0.01 } else { 1.0 };
    let targets = points
        .iter()
        .enumerate()
        .map(|(row, x)| vec![wave(x) + sd(row) * random.normal()])
        .collect();
    let mut known = samples(&points, &targets);
    known.noises = (0..80).map(|row| sd(row).powi(2)).collect();
    for (x, at) in points.iter().zip(Saved::new(&Recipe::default(), &known).predictions(&points)) {
        assert_near(at.mean, wave(x), 0.04, "the mean");
    }
}

#[test]
fn a_category_has_an_offset_for_each_value_and_a_steady_input_no_effect() {
    let (random, offsets) = (&mut Random(3), [2.0, -1.0, 0.5, -2.0]);
    let points: Rows =
        (0..).zip(evenly(80)).map(|(row, x)| vec![x[0], f64::from(row % 4), 24.0]).collect();
    let mut known =
        samples(&points, &readings(random, &points, &|x| (wave(x) + offsets[x[1] as usize], 0.05)));
    known.units = vec![String::new(), format!("{CATEGORY}a\nb\nc\nd"), String::new()];
    let saved = Saved::new(&Recipe::default(), &known);
    assert!(saved.report.notes.contains(&Note::Steady("x2".into())));
    let found = saved.predictions(&(0..5).map(|code| vec![0.0, code.into(), 1e3]).collect());
    found
        .iter()
        .zip(offsets)
        .for_each(|(at, offset)| assert_near(at.mean, offset, 0.06, "the mean"));
    assert!(found[4].sd() > 1.0, "a new value has an offset of its own: {:?}", found[4]);
}

#[test]
fn a_slow_log_is_judged_in_blocks_and_a_sweep_is_not() {
    let (mut claimed, mut actual) = (0.0, 0.0);
    for seed in 0..SEEDS {
        let (random, mut state) = (&mut Random(seed), [0.0; 3]);
        let mut step = || {
            state = state.map(|own| 0.95 * own + 0.3 * random.normal());
            (state[..2].to_vec(), vec![state[0] - state[1] + 0.5 * state[2]])
        };
        let [known, later] =
            [300, 1500].map(|rows| (0..rows).map(|_| step()).unzip()).map(|(x, y)| samples(&x, &y));
        let saved = Saved::new(&Recipe::default(), &known);
        assert_eq!(saved.report.folds.as_deref(), Some("5 blocks"));
        claimed += saved.report.targets[0].cv_rmse.unwrap();
        actual += saved.file().scores(&later).unwrap()[0].rmse;
    }
    assert!(claimed > 0.8 * actual, "{claimed} against {actual}");
    let sweep = samples(&evenly(60), &readings(&mut Random(0), &evenly(60), &|x| (wave(x), 0.1)));
    assert_eq!(
        Saved::new(&Recipe::default(), &sweep).report.folds.as_deref(),
        Some("10 at random")
    );
}

#[test]
fn coin_flips_are_not_called_learnable() {
    for seed in 0..SEEDS {
        let random = &mut Random(seed);
        let flips = (0..80).map(|_| vec![random.unit().round()]).collect();
        let mut known = samples(&random.points(80, 8), &flips);
        known.classes = vec!["heads".into(), "tails".into()];
        let report = Saved::new(&Recipe::default(), &known).report.classifier.unwrap();
        assert!(report.verdict.starts_with("no better"), "{report:?}");
    }
}

#[test]
fn units_change_only_the_units_and_a_seed_gives_the_same_bytes() {
    let random = &mut Random(5);
    let points = random.points(90, 2);
    let (points, mut targets, fresh) =
        at(random, points, &|x| (wave(x) + x[1].cos(), 0.05 * x[0].exp()));
    targets[7][0] += 30.0;
    let saved = Saved::new(&Recipe::default(), &samples(&points, &targets));
    assert!(saved.words == Saved::new(&Recipe::default(), &samples(&points, &targets)).words);

    let moved = |rows: &Rows| {
        rows.iter().map(|x| vec![1e4 * x[0] + 3e6, 1e-3 * x[1] - 1.0]).collect::<Rows>()
    };
    let targets = targets.iter().map(|y| vec![500.0 * y[0] + 1e4]).collect();
    let other = Saved::new(&Recipe::default(), &samples(&moved(&points), &targets));
    for (own, other) in saved.predictions(&fresh).into_iter().zip(other.predictions(&moved(&fresh)))
    {
        assert_near((other.mean - 1e4) / 500.0, own.mean, 0.01 * own.sd_obs(), "the mean");
        assert_near(other.sd_obs() / 500.0, own.sd_obs(), 0.01 * own.sd_obs(), "the sd");
    }
}

#[test]
fn a_plain_objective_sets_nothing_aside() {
    let points = evenly(40);
    let mut targets = readings(&mut Random(0), &points, &|x| (wave(x), 0.05));
    targets[9][0] += 5.0;
    let search =
        Recipe::default().search.map(|search| Search { objective: Objective::Marginal, ..search });
    let report =
        Saved::new(&Recipe { search, ..Recipe::default() }, &samples(&points, &targets)).report;
    assert!(
        report.bad_lines.is_empty()
            && report.structure.is_none()
            && report.targets[0].widened.is_none()
    );
    assert!(report.targets[0].cv_rmse > Some(0.5));
}
