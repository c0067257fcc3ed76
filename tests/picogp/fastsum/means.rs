//! Each method keeps its bound or declines.

use std::assert_matches;

use picogp::fastsum::{Declined, FastError, Method};
use picogp::{Error, Gp, Mean, Model, Simd};

use crate::support::{Random, Rows, assert_near, kernel};

const METHODS: [Method; 7] = [
    Method::Auto,
    Method::Direct,
    Method::Sparse,
    Method::Tree,
    Method::Fgt,
    Method::Ifgt,
    Method::Grid,
];

/// The method that answered, once it is seen to be within its bound, and that within the tolerance.
#[track_caller]
fn checked(
    (model, queries, exact): (&Model<f64, Vec<f64>>, &Rows, &[f64]),
    tolerance: f64,
    method: Method,
    what: &str,
) -> Result<Method, Declined> {
    let fast = match model.means_within(queries, tolerance, method) {
        Err(FastError::Declined(reason)) => return Err(reason),
        other => other.unwrap(),
    };
    let what = format!("{} for {what}, bound {:e}", fast.method, fast.bound);
    assert!(fast.bound <= tolerance && fast.means.len() == exact.len(), "{what}");
    fast.means
        .iter()
        .zip(exact)
        .for_each(|(&found, &exact)| assert_near(found, exact, fast.bound, &what));
    Ok(fast.method)
}

/// Even, in tight clusters, or on a few places over and over.
fn scattered(random: &mut Random, layout: usize, count: usize, inputs: usize) -> Rows {
    let centres = Random(layout as u64).points(7, inputs);
    let mut points = random.points(count, inputs);
    for (point, centre) in points.iter_mut().zip(centres.iter().cycle()) {
        let spread = [1.0, 1e-3, 0.0][layout];
        point.iter_mut().zip(centre).for_each(|(x, c)| *x = spread * *x + (1.0 - spread) * c);
    }
    points
}

#[test]
fn every_method_keeps_its_bound_or_declines() {
    let kernels = [
        "rbf(l=L)",
        "40 * rbf(l=L)",
        "0.01 * rbf(l=L, dims=[0])",
        "matern12(l=L)",
        "matern32(l=L) + 0.1 * rbf(l=0.3)",
        "matern52(l=L)",
        "rq(l=L, alpha=3)",
        "wendland(l=L)",
        "wendland(l=L, q=2) * linear(b=1)",
        "rbf(l=L, dims=[0]) * (cosine(p=0.7) + periodic(p=2))^2",
        "rbf(l=L) + relu_nngp()",
        "1 + rbf(l=L)",
    ];
    let (mut random, mut answers) = (Random(1), [0; METHODS.len()]);
    let simds: Vec<Simd> = Simd::available().collect();
    for case in 0..220 {
        let length = 10f64.powf(6.0 * random.unit() - 3.0);
        let text = kernels[case % kernels.len()].replace('L', &length.to_string());
        let (inputs, count) = (random.pick(&[1, 1, 2, 2, 3, 8]), random.pick(&[1, 17, 150, 300]));
        let (layout, offset) = (random.pick(&[0, 0, 1, 2]), random.pick(&[0.0, 0.0, 1e3]));
        let mut points = scattered(&mut random, layout, count, inputs);
        let mut queries = scattered(&mut random, layout * (case % 2), 90, inputs);
        queries.extend(points.iter().take(20).cloned());
        points.iter_mut().chain(&mut queries).for_each(|point| point[0] += offset);
        let outputs = random.pick(&[1, 1, 2]);
        let targets = random.points(count, outputs);

        let (kernel, noise) = (kernel(&text), random.pick(&[1e-4, 1e-2, 1.0]));
        let gp = Gp::new(&kernel).noise(noise).mean(random.pick(&[Mean::Average, Mean::Linear]));
        let model = gp.simd(random.pick(&simds)).fit::<f64>(&points, &targets).unwrap();
        let (exact, tolerance) =
            (model.means(&queries).unwrap(), random.pick(&[1e-1, 1e-3, 1e-6, 1e-9]));
        for (method, answers) in METHODS.into_iter().zip(&mut answers) {
            // In several inputs a grid takes long to give up.
            if method != Method::Grid || inputs == 1 || case % 3 == 0 {
                let what = format!("{text} in case {case}");
                *answers += usize::from(
                    checked((&model, &queries, &exact), tolerance, method, &what).is_ok(),
                );
            }
        }
    }
    let at_least = [220, 220, 110, 110, 15, 15, 20];
    assert!(answers.iter().zip(at_least).all(|(&found, least)| found >= least), "{answers:?}");
}

#[test]
fn a_narrow_bump_does_not_hide_from_a_grid() {
    let points: Rows = (0..100).map(|i| vec![300.0 + f64::from(i) / 10.0]).collect();
    let targets: Vec<f64> = points.iter().map(|x| x[0].sin()).collect();
    let queries: Rows = (0..2000).map(|i| vec![5.0 * f64::from(i)]).collect();
    for text in ["sin_nngp()", "sin_ntk()", "(rbf(l=1000)^1000)^1000", "relu_nngp(b=1)"] {
        let model = Gp::new(&kernel(text)).noise(0.01).fit::<f64>(&points, &targets).unwrap();
        let exact = model.means(&queries).unwrap();
        assert!(checked((&model, &queries, &exact), 1e-6, Method::Auto, text).is_ok());
        assert!(checked((&model, &queries, &exact), 1e-6, Method::Grid, text).is_err());
        let nearby = model.grid::<f64>(&[[300.0, 310.0]], 1e-6);
        assert_eq!(nearby.is_ok(), text.starts_with("sin"), "{text}");
    }
}

/// Murray's Figure 1: 4,096 points in the unit square, and noise of sd 1e-3.
#[test]
fn methods_answer_where_the_weights_are_huge() {
    let mut random = Random(2);
    let mut square =
        |count| (0..count).map(|_| vec![random.unit(), random.unit()]).collect::<Rows>();
    let (points, queries) = (square(4096), square(1024));
    let targets = random.targets(&points, 1e-3);
    let smooth = [Method::Tree, Method::Fgt, Method::Ifgt, Method::Grid];
    let cases = [
        (1.0, &smooth[..], &[Method::Ifgt][..]),
        (0.3, &smooth, &[Method::Ifgt, Method::Grid]),
        // So few queries barely pay for sorting the points.
        (0.01, &[Method::Sparse, Method::Tree], &[Method::Sparse, Method::Direct]),
    ];
    for (length, methods, best) in cases {
        let text = format!("rbf(l={length})");
        let model = Gp::new(&kernel(&text)).noise(1e-6).fit::<f64>(&points, &targets).unwrap();
        let problem = (&model, &queries, &model.means(&queries).unwrap()[..]);
        methods
            .iter()
            .for_each(|&method| assert_eq!(checked(problem, 1e-6, method, &text), Ok(method)));
        let chosen = checked(problem, 1e-6, Method::Auto, &text).unwrap();
        assert!(best.contains(&chosen), "{text}: {chosen}");
    }
}

#[test]
fn far_queries_and_bad_requests() {
    let mut random = Random(3);
    let (points, mut queries) = (random.points(200, 2), random.points(40, 2));
    let targets = random.targets(&points, 0.1);
    let fit = |text| Gp::new(&kernel(text)).noise(0.01).fit::<f64>(&points, &targets).unwrap();
    let model = fit("rbf(l=[1, 3])");
    queries.extend([vec![30.0, 0.0], vec![-1e9, 1e12]]);
    let exact = model.means(&queries).unwrap();
    let (none, with_nan) = (Rows::new(), vec![vec![0.0, 0.0], vec![f64::NAN, 0.0]]);
    for method in METHODS {
        let expected = if method == Method::Grid { Some(Declined::TooCostly) } else { None };
        assert_eq!(checked((&model, &queries, &exact), 1e-6, method, "far").err(), expected);
        assert_eq!(model.means_within(&none, 1e-6, method).unwrap().means, [0.0; 0]);
        let bad = model.means_within(&with_nan, 1e-6, method);
        assert_matches!(bad, Err(FastError::Model(Error::Point { index: 1, .. })));
        assert_eq!(model.means_within(&queries, -1.0, method), Err(FastError::Tolerance));
    }
    assert_eq!(model.means_within(&queries, 0.0, Method::Auto).unwrap().means, exact);

    let declines =
        |text, tolerance, method| fit(text).means_within(&points, tolerance, method).unwrap_err();
    assert_eq!(declines("rbf()", 1e-15, Method::Ifgt), Declined::Rounding.into());
    assert_eq!(declines("rbf(l=1e-4)", 1e-6, Method::Fgt), Declined::TooCostly.into());
    assert_eq!(declines("matern52()", 1e-6, Method::Fgt), Declined::NotGaussian.into());
    assert_eq!(declines("rbf() + linear()", 1e-6, Method::Sparse), Declined::NoDecay.into());

    let single = Gp::new(&kernel("rbf()")).noise(0.1).fit::<f32>(&points, &targets).unwrap();
    assert_eq!(single.means_within(&points, 1e-3, Method::Ifgt), Err(Declined::Precision.into()));
    assert_eq!(
        single.means_within(&points, 1e-3, Method::Auto).unwrap().means,
        single.means(&points).unwrap()
    );
}
