//! Classifies held-out windows of a vibration sensor with a convolutional network's kernel.

use picogp::Error;

use crate::reference::{CLASSES, CLASSIFIER_FILE, PROBABILITIES, SCORES, WINDOWS};
use crate::report::Report;

/// Scores of different classes lie about 1 apart.
const TOLERANCE: f64 = 2e-3;

#[inline(never)]
pub fn check(report: &mut Report) -> Result<(), Error> {
    let classifier = crate::open(CLASSIFIER_FILE).classifier().expect("it has classes");
    let (mut scores, mut probabilities) = ([[0.0; 3]; WINDOWS.len()], [[0.0; 3]; WINDOWS.len()]);
    let mut right = 0;
    for (index, window) in WINDOWS.iter().enumerate() {
        let window = window.map(|reading| reading as f32);
        let class = classifier.classify(&window[..], &mut probabilities[index])?;
        right += usize::from(class as f64 == CLASSES[index]);
        for (class, score) in scores[index].iter_mut().enumerate() {
            *score = classifier.model().target(class)?.mean(&window[..])?;
        }
    }
    let all = WINDOWS.len();
    report.check("conv_nngp, classes", right == all, format_args!("{right} of {all} right"));
    report.close("conv_nngp, scores", scores.as_flattened(), SCORES.as_flattened(), TOLERANCE);
    let (found, expected) = (probabilities.as_flattened(), PROBABILITIES.as_flattened());
    report.close("conv_nngp, probabilities", found, expected, TOLERANCE);
    Ok(())
}
