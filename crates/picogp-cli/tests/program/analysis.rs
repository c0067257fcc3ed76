//! `spectrum`, `dynamics` and `limit`.

use serde_json::Value;

use super::{Desk, assert_near, generated, numbers};

/// Inputs that are orthogonal, with mean squares 9 and 1.
const CORNERS: &str = "a,b,label\n3,1,p\n3,-1,q\n-3,1,r\n-3,-1,s\n";

fn list(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

#[test]
fn spectrum_reports_eigenvalues_and_dimensions() {
    let desk = Desk::with(&[("x.csv", CORNERS)]);
    let line = "spectrum linear()+white(v=4) x.csv --inputs a,b";
    let found = desk.json(line);
    assert_near(&list(&found["eigenvalues"]), &[9.0, 1.0, 0.0, 0.0], 1e-13);
    let fields = ["points", "variance", "rank", "effective_dims", "dims_99", "learned_dims"];
    let fields = fields.map(|name| found[name].as_f64().unwrap());
    assert_near(&fields, &[4.0, 10.0, 2.0, 100.0 / 82.0, 2.0, 1.4], 1e-13);
    assert!(desk.text(&format!("{line} --top 2")).ends_with("eigenvalues      9, 1\n"));
}

#[test]
fn spectrum_extends_eigenfunctions_to_new_points() {
    let desk = Desk::with(&[("x.csv", CORNERS), ("z.csv", "b,a\n5,6\n,1\n-2,0\n")]);
    let text = desk.text("spectrum linear() x.csv --inputs a,b --at z.csv");
    let lines: Vec<&str> = text.lines().collect();
    assert_eq!((lines.len(), lines[0], lines[2]), (4, "phi1,phi2", ","));
    assert_near(&[numbers(lines[1]), numbers(lines[3])].concat(), &[2.0, 5.0, 0.0, -2.0], 1e-13);
}

#[test]
fn dynamics_matches_neural_tangents() {
    for line in include_str!("../../../../tests/reference/dynamics.jsonl").lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let point = |of: &str, i: f64| row[of][i as usize].to_string().replace(['[', ']'], "");
        let data = generated("a,b,c,y", 12, |i| format!("{},{}", point("x", i), point("y", i)));
        let points = generated("a,b,c", 4, |i| point("z", i));
        let desk = Desk::with(&[("data.csv", &data), ("z.csv", &points)]);

        let kernel = row["kernel"].as_str().unwrap().replace(' ', "");
        let time = row["time"].as_f64().unwrap_or(f64::INFINITY);
        let (header, found) =
            desk.table(&format!("dynamics {kernel} data.csv z.csv --time {time}"));
        let expected = list(&row["mean"]).into_iter().zip(list(&row["sd"]));
        assert_eq!(header, "y_mean,y_sd");
        assert_near(&found, &expected.flat_map(<[f64; 2]>::from).collect::<Vec<_>>(), 1e-7);
    }
}

#[test]
fn dynamics_takes_several_targets_and_long_tables() {
    let points = generated("x", 5000, |i| i.to_string());
    let desk = Desk::with(&[("data.csv", "u,v,x\n2,-3,1\n4,-6,2\n"), ("z.csv", &points)]);
    let (header, found) =
        desk.table("dynamics identity_ntk() data.csv z.csv --time inf --target u,v");
    assert_eq!((header.as_str(), found.len()), ("u_mean,u_sd,v_mean,v_sd", 20_000));
    assert_near(&[found[19_996], found[19_998]], &[2.0 * 4999.0, -3.0 * 4999.0], 1e-8);
}

#[test]
fn limit_prints_each_pair_at_each_width() {
    let desk = Desk::with(&[("x.csv", "x\n1\n2\n")]);
    let line = "limit relu_nngp(w=1) x.csv --widths 100,10 --draws 4000";
    let (header, found) = desk.table(line);
    assert_eq!(header, "width,i,j,kernel,covariance,covariance_se,kurtosis,kurtosis_se");
    assert_eq!(found.len(), 6 * 8);
    let pairs = [[1.0, 1.0, 0.5], [1.0, 2.0, 1.0], [2.0, 2.0, 2.0]];
    let expected = [10.0, 100.0].into_iter().flat_map(|width| pairs.map(|pair| (width, pair)));
    for (row, (width, [i, j, kernel])) in found.chunks(8).zip(expected) {
        assert_near(&row[..4], &[width, i, j, kernel], 1e-12);
        assert!(row[5] < 0.02 * kernel && row[7] < 2.5 / width, "{row:?}");
        assert_near(&[row[4]], &[kernel], 4.0 * row[5]);
        assert_near(&[row[6]], &[15.0 / width], 4.0 * row[7]);
    }
    assert_ne!(desk.table(&format!("{line} --seed 1")).1, found);
}

#[test]
fn refusals_name_the_cause_and_the_cure() {
    let close = generated("x,y", 80, |i| format!("{},{}", i / 40.0, i % 2.0));
    let desk = Desk::with(&[
        ("close.csv", &close),
        ("x.csv", "x\n1\n2\n"),
        ("far.csv", "x,y\n1,1\n1,2\n1e200,3\n"),
        ("other.csv", "t\n1\n"),
        ("zero.csv", "x\n0\n"),
        ("many.csv", &generated("x", 8193, |i| i.to_string())),
    ]);
    for (line, message) in [
        ("dynamics relu_nngp() close.csv x.csv --time 1", "write `ntk`"),
        ("dynamics rbf() close.csv x.csv --time 1", "rbf is not a tangent kernel"),
        ("dynamics erf_ntk() close.csv x.csv --time inf", "use a time up to 1e"),
        ("dynamics ntk() close.csv other.csv --time 1", "no column \"x\""),
        ("dynamics ntk() far.csv x.csv --time 1", "far.csv, line 4"),
        ("dynamics ntk() close.csv far.csv --time 1", "far.csv, line 4"),
        ("spectrum rbf() many.csv", "up to 8192 points"),
        ("spectrum linear() zero.csv --at x.csv", "no eigenfunctions"),
        ("limit rbf() x.csv", "give a single `nngp`"),
        ("limit nngp(depth=2) x.csv --widths 4,100000", "lower the width"),
        ("limit nngp(depth=2) x.csv --draws 4000000000", "lower the draws"),
    ] {
        desk.assert_refuses(line, message);
    }
    for time in ["-1", "nan", "soon"] {
        let output = desk.run(&format!("dynamics ntk() close.csv x.csv --time {time}"));
        assert_eq!(output.status.code(), Some(2));
    }
}
