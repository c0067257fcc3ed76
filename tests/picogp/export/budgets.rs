//! Shrinking to fit flash and RAM.

use std::assert_matches;

use picogp::Mean;
use picogp::export::{Arithmetic, Form, Refusal};
use picogp::file::{FileError, GridFile, ModelFile};

use super::Fitted;
use crate::support::{Random, assert_near};

#[test]
fn a_budget_is_used_well_and_the_loss_is_reported_truly() {
    let fitted = Fitted::smooth("matern52(l=2) + white(v=0.003)", 150, 2);
    let exported = fitted.export(|export| export.flash(2048)).unwrap();
    assert!((1700..=2048).contains(&exported.bytes().len()) && exported.form == Form::Basis);
    let file = ModelFile::<f32>::open(exported.bytes()).unwrap();
    assert_eq!((file.self_test(), file.model().has_variance()), (Ok(()), true));

    let loss = |x: &[f64]| f64::from(file.model().mean(x).unwrap()) - fitted.exact.mean(x).unwrap();
    let squares: f64 = fitted.inputs.chunks(2).map(|x| loss(x).powi(2)).sum();
    assert_near(exported.accuracy[0].lost_rms, (squares / 150.0).sqrt(), 1e-5, "the loss");
    assert!(exported.accuracy[0].lost_rms < 0.1);

    let in_ram = fitted.export(|export| export.ram(4 * (32 + 2))).unwrap();
    assert_eq!((in_ram.points, in_ram.ram()), (32, 136));
    let whole = fitted.export(|export| export.flash(4096).mean_only()).unwrap();
    assert_eq!((whole.form, whole.points), (Form::Whole, 150));
    let fixed = fitted.export(|export| export.arithmetic(Arithmetic::Fixed).flash(1500)).unwrap();
    assert!(fixed.bytes().len() <= 1500 && fixed.points > 10, "{}", fixed.points);
}

#[test]
fn a_budget_that_is_too_small_gives_the_least_that_would_do() {
    let fitted = Fitted::smooth("rbf() + white(v=0.003)", 20, 2);
    let Err(Refusal::Flash(least)) = fitted.export(|export| export.flash(100)) else { panic!() };
    assert_eq!(fitted.export(|export| export.flash(least)).unwrap().bytes().len(), least);
    assert_eq!(fitted.export(|export| export.ram(8)).unwrap_err(), Refusal::Ram(4 * (16 + 2)));
}

#[test]
fn a_grid_is_used_only_where_a_basis_would_lose_accuracy() {
    let fitted = Fitted::smooth("rbf(l=1) + white(v=0.003)", 200, 1);
    assert_eq!(fitted.export(|export| export.flash(1000).mean_only()).unwrap().form, Form::Basis);

    let exported = fitted.export(|export| export.flash(300).mean_only()).unwrap();
    assert!(exported.form == Form::Grid && exported.bytes().len() <= 300);
    assert_eq!(ModelFile::<f32>::open(exported.bytes()).unwrap_err(), FileError::Grid);
    let file = GridFile::<f32>::open(exported.bytes()).unwrap();
    assert_eq!(file.self_test(), Ok(()));
    for x in Random(2).points(50, 1) {
        assert_near(file.grid().mean(&x).unwrap(), fitted.exact.mean(&x).unwrap(), 0.013, "mean");
    }
}

#[test]
fn a_basis_no_better_than_a_line_is_refused_only_if_the_fit_was_better() {
    let mut random = Random(9);
    let points = random.points(200, 1);
    let mut export = |ripple: f64, mean| {
        let reading = |x: &Vec<f64>| x[0] + ripple * (20.0 * x[0]).sin() + 0.05 * random.normal();
        let targets = points.iter().map(reading).collect();
        let fitted = Fitted::new("0.1 * rbf(l=0.1) + white(v=0.0025)", mean, &points, &targets);
        fitted.export(|export| export.flash(700))
    };
    // A sine of height 0.3 has a root mean square of 0.21.
    let refusal = export(0.3, Mean::Average);
    assert_matches!(
        refusal,
        Err(Refusal::NoBetterThanALine { rmse: 0.22.., line_rmse: 0.2..0.24 })
    );
    assert_eq!(export(0.0, Mean::Linear).unwrap().form, Form::Basis);
}
