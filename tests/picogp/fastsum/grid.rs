//! Grids, as firmware uses them.

use std::assert_matches;

use picogp::fastsum::{Declined, FastError};
use picogp::grid::{Grid, GridError};
use picogp::{Gp, Mean, Model, PointError};

use crate::support::{Random, Rows, assert_near, kernel};

fn fitted(text: &str, inputs: usize) -> Model<f64, Vec<f64>> {
    let mut random = Random(5);
    let points = random.points(120, inputs);
    let targets = random.targets(&points, 0.05);
    Gp::new(&kernel(text)).noise(0.01).mean(Mean::Linear).fit(&points, &targets).unwrap()
}

#[test]
fn an_f32_grid_keeps_its_error_over_the_whole_box() {
    let cases = [
        ("rbf(l=0.3)", 1, 1e-3),
        ("matern52(l=2)", 1, 1e-3),
        ("periodic(l=2, p=3) + linear()", 2, 1e-3),
        ("rq(l=[2, 5], alpha=0.5)", 2, 1e-4),
        ("rbf(l=3)", 3, 1e-4),
    ];
    for (text, inputs, tolerance) in cases {
        let model = fitted(text, inputs);
        let grid = model.grid::<f32>(&vec![[-2.0, 2.0]; inputs], tolerance).unwrap();
        assert!(f64::from(grid.error()) <= tolerance);
        let mut points = Random(6).points(2000, inputs);
        points.extend([vec![-2.0; inputs], vec![2.0; inputs]]);
        for (point, exact) in points.iter().zip(model.means(&points).unwrap()) {
            assert_near(grid.mean(point).unwrap(), exact, grid.error().into(), text);
        }
    }
}

#[test]
fn a_grid_takes_timestamps_several_targets_and_an_input_held_still() {
    let points: Rows = (0..50).map(|i| vec![1.7e9 + f64::from(i), 3.0]).collect();
    let targets: Rows =
        (0..50).map(|i| vec![(f64::from(i) / 9.0).sin(), 0.1 * f64::from(i)]).collect();
    let model = Gp::new(&kernel("rbf(l=15)")).noise(1e-4).fit::<f64>(&points, &targets).unwrap();
    let grid = model.grid::<f32>(&[[1.7e9, 1.7e9 + 49.0], [3.0, 3.0]], 1e-4).unwrap();
    let mut means = [0.0; 2];
    for (point, exact) in points.iter().zip(model.means(&points).unwrap().chunks(2)) {
        grid.means(point, &mut means).unwrap();
        (0..2).for_each(|target| assert_near(means[target], exact[target], 1e-4, target));
    }
    assert_eq!(grid.means([1.7e9, 3.001], &mut means), Err(GridError::Outside { input: 1 }));
    assert_eq!(grid.mean([1.7e9, 3.0]), Err(GridError::Targets(2)));
}

#[test]
fn a_grid_refuses_what_it_cannot_do() {
    let (model, square) = (fitted("rbf(l=2)", 2), [[-2.0, 2.0]; 2]);
    let refusal = |model: &Model<f64, Vec<f64>>, ranges: &[[f64; 2]], tolerance| {
        model.grid::<f32>(ranges, tolerance).unwrap_err()
    };
    assert_eq!(refusal(&model, &square, 1e-9), Declined::Rounding.into());
    assert_eq!(refusal(&model, &square, f64::NAN), FastError::Tolerance);
    assert_eq!(refusal(&model, &[[0.0, 1.0], [1.0, 0.0]], 0.1), FastError::Ranges);
    assert_eq!(refusal(&fitted("matern12()", 2), &square, 0.1), Declined::NotSmooth.into());
    assert_eq!(refusal(&fitted("rbf(l=1e-4)", 2), &square, 0.1), Declined::TooCostly.into());

    let grid = model.grid::<f32>(&square, 1e-3).unwrap();
    assert_eq!(grid.mean([0.0, 2.001]), Err(GridError::Outside { input: 1 }));
    assert_eq!(
        grid.mean([f32::NAN, 0.0]),
        Err(GridError::Point(PointError::NotFinite { input: 0 }))
    );
    assert_matches!(grid.mean(0.0), Err(GridError::Point(PointError::Dimension { .. })));

    let numbers = grid.numbers();
    assert!((0..numbers.len()).all(|len| Grid::new(&numbers[..len]).is_err()));
    for place in [0, 1, 9, 10] {
        let mut damaged = numbers.to_vec();
        damaged[place] = f32::from_bits(0x7000_0000);
        assert_eq!(Grid::new(damaged).unwrap_err(), GridError::Malformed);
    }
}
