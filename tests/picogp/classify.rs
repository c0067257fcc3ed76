//! Classifiers: scores against dense algebra, and probabilities against true frequencies.

use std::assert_matches;

use picogp::classify::MAX_CLASSES;
use picogp::{Cg, Error, Gp, Mean, Simd, Solver};

use crate::oracle;
use crate::support::{Random, Rows, assert_near, kernel};

const KERNEL: &str = "0.3 * rbf(l=1.5) + white(v=0.1)";

/// The true probabilities of three classes that overlap.
fn truth(x: &[f64]) -> Vec<f64> {
    softmax(&[2.0 * x[0], 2.0 * x[1], -x[0] - x[1]], 1.0)
}

fn softmax(scores: &[f64], sharpness: f64) -> Vec<f64> {
    let total: f64 = scores.iter().map(|score| (sharpness * score).exp()).sum();
    scores.iter().map(|score| (sharpness * score).exp() / total).collect()
}

fn labelled(rows: usize, seed: u64) -> (Rows, Vec<u8>) {
    let mut random = Random(seed);
    let x = random.points(rows, 2);
    let draw = |x: &Vec<f64>| {
        let (chances, drawn) = (truth(x), random.unit());
        u8::from(drawn > chances[0]) + u8::from(drawn > chances[0] + chances[1])
    };
    let labels = x.iter().map(draw).collect();
    (x, labels)
}

fn textbook_scores(x: &Rows, labels: &[u8], at: &[f64]) -> Vec<f64> {
    let score = |class| {
        let y: Vec<f64> = labels.iter().map(|&own| f64::from(own == class) - 1.0 / 3.0).collect();
        let noise = vec![0.1; y.len()];
        oracle::posterior(kernel(KERNEL).root(), x, &y, &noise, &vec![at.into()]).mean[0]
    };
    (0..3).map(score).collect()
}

#[test]
fn probabilities_are_the_softmax_that_refits_without_each_row_would_choose() {
    let (x, labels) = labelled(37, 1);
    let left_out = (0..x.len()).map(|row| {
        let (mut others, mut their_labels) = (x.clone(), labels.clone());
        let (own, label) = (others.remove(row), their_labels.remove(row));
        (textbook_scores(&others, &their_labels, &own), usize::from(label))
    });
    let left_out: Vec<_> = left_out.collect();
    let loss = |sharpness: f64| -> f64 {
        let row_loss = |(scores, label): &(Vec<f64>, usize)| -> f64 {
            let weight = |class| if class == *label { 38.0 / 39.0 } else { 0.5 / 39.0 };
            (0..).zip(softmax(scores, sharpness)).map(|(class, p)| -weight(class) * p.ln()).sum()
        };
        left_out.iter().map(row_loss).sum()
    };
    let grid = (1..10_000).map(|i| f64::from(i) / 1e3).map(|value| (loss(value), value));
    let (_, best) = grid.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();

    let kernel = kernel(KERNEL);
    let gp = Gp::new(&kernel).mean(Mean::Zero);
    let wide = gp.fit_classifier::<f64>(&x, &labels).unwrap();
    let memory = vec![f32::NAN; gp.footprint(x.len(), 2, 3).unwrap().memory];
    let narrow = gp.fit_classifier_in(memory, &x, &labels).unwrap();
    assert_near(wide.sharpness(), best, 1e-3, "sharpness");

    let expected = softmax(&textbook_scores(&x, &labels, &[-0.5, 1.0]), wide.sharpness());
    let (mut in_f64, mut in_f32) = ([0.0; 3], [0.0; 3]);
    assert_eq!(wide.classify([-0.5, 1.0], &mut in_f64), Ok(1));
    assert_eq!(narrow.classify([-0.5, 1.0], &mut in_f32), Ok(1));
    for class in 0..3 {
        assert_near(in_f64[class], expected[class], 1e-7, "f64");
        assert_near(in_f32[class], expected[class], 1e-4, "f32");
    }
}

#[test]
fn confidence_matches_how_often_it_is_right() {
    let ((x, labels), (z, answers), kernel) = (labelled(500, 2), labelled(4000, 3), kernel(KERNEL));
    let classifier = Gp::new(&kernel).fit_classifier::<f64>(&x, &labels).unwrap();
    let [mut right, mut confidence, mut excess_loss] = [0.0; 3];
    for (z, &answer) in z.iter().zip(&answers) {
        let (mut probabilities, answer) = ([0.0; 3], usize::from(answer));
        let class = classifier.classify(z, &mut probabilities).unwrap();
        right += f64::from(class == answer) / 4000.0;
        confidence += probabilities[class] / 4000.0;
        excess_loss += (truth(z)[answer] / probabilities[answer]).ln() / 4000.0;
    }
    assert_near(confidence, right, 0.04, "confidence");
    assert!(excess_loss < 0.05, "{excess_loss}");
}

#[test]
fn scores_are_the_textbook_means_at_any_size() {
    let kernel = kernel(KERNEL);
    for rows in [63, 64, 65, 150] {
        let (x, labels) = labelled(rows, 5);
        let classifier =
            Gp::new(&kernel).mean(Mean::Zero).fit_classifier::<f64>(&x, &labels).unwrap();
        let mut found = [f64::NAN; 3];
        classifier.classify([0.3, 0.1], &mut found).unwrap();
        let expected = softmax(&textbook_scores(&x, &labels, &[0.3, 0.1]), classifier.sharpness());
        (0..3).for_each(|class| assert_near(found[class], expected[class], 1e-7, rows));
    }
}

#[test]
fn it_is_never_certain_and_gives_the_base_rates_far_from_the_data() {
    let kernel = kernel("rbf(l=2) + white(v=0.01)");
    let (x, labels) = ([0, 1, 2, 3, 4, 5, 20, 21], [0, 0, 0, 0, 0, 0, 1, 1]);
    let classifier = Gp::new(&kernel).fit_classifier::<f32>(x, labels).unwrap();
    let mut probabilities = [0.0; 2];
    assert_eq!(classifier.classify(2, &mut probabilities), Ok(0));
    assert!((0.85..0.95).contains(&probabilities[0]), "Laplace gives 9/10: {probabilities:?}");
    classifier.classify(1000, &mut probabilities).unwrap();
    assert_near(probabilities[0], 6.5 / 9.0, 1e-6, "each class counts half a row more");
    let even = Gp::new(&kernel).mean(Mean::Zero).fit_classifier::<f32>(x, labels).unwrap();
    even.classify(1000, &mut probabilities).unwrap();
    assert_eq!(probabilities, [0.5; 2]);
}

#[test]
fn any_memory_is_either_enough_or_refused() {
    let kernel = kernel(KERNEL);
    for rows in [5, 16, 17] {
        let (x, labels) = (Random(4).points(rows, 2), (0..rows as u8).map(|row| row % 2));
        let fit = |len| Gp::new(&kernel).fit_classifier_in(vec![0.0f32; len], &x, labels.clone());
        let least = (0..).find(|&len| !matches!(fit(len), Err(Error::Memory { .. }))).unwrap();
        assert_eq!(fit(least).unwrap().sharpness(), fit(4000).unwrap().sharpness());
    }
}

#[test]
fn bad_labels_and_settings_are_refused() {
    let kernel = kernel(KERNEL);
    let gp = Gp::new(&kernel);
    let refusal = |labels: &[f64]| gp.fit_classifier::<f64>([0, 1], labels).unwrap_err();
    for wrong in [-1.0, 0.5, f64::NAN, MAX_CLASSES as f64] {
        assert_eq!(refusal(&[0.0, wrong]), Error::Target(1));
    }
    assert_eq!(refusal(&[1.0, 1.0]).to_string(), "expected 2 classes or more, found 1");
    assert_matches!(refusal(&[0.0, 1.0, 1.0]), Error::Length { .. });
    let with_cg = gp.solver(Solver::Cg(Cg::default())).fit_classifier::<f64>([0, 1], [0, 1]);
    assert_eq!(with_cg.unwrap_err(), Error::NeedsFactor);

    let classifier = gp.fit_classifier::<f64>([0, 1], [0, 1]).unwrap();
    assert_matches!(classifier.classify(0, &mut [0.0; 3]), Err(Error::Length { .. }));
    assert_matches!(classifier.classify(f64::NAN, &mut [0.0; 2]), Err(Error::Point { .. }));
}

#[test]
fn any_number_of_rows_classifies_on_every_instruction_set() {
    let kernel = kernel(KERNEL);
    for (rows, simd) in
        [13, 48, 65].into_iter().flat_map(|rows| Simd::available().map(move |simd| (rows, simd)))
    {
        let (x, labels) = labelled(rows, 2);
        let classifier = Gp::new(&kernel)
            .mean(Mean::Zero)
            .simd(simd)
            .fit_classifier::<f64>(&x, &labels)
            .unwrap();
        let mut found = [0.0; 3];
        classifier.classify([0.3, -0.2], &mut found).unwrap();
        let expected = softmax(&textbook_scores(&x, &labels, &[0.3, -0.2]), classifier.sharpness());
        // The targets, ⅔ and −⅓, are f32s in either precision.
        found
            .iter()
            .zip(expected)
            .for_each(|(&found, expected)| assert_near(found, expected, 1e-7, simd));
    }
}
