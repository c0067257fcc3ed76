//! `check`'s search of a kernel, and its verdict on a matrix.

use super::*;

#[test]
fn a_kernel_is_searched_in_each_precision_that_can_hold_it() {
    let desk = Desk::with(&[]);
    let found = desk.json("check periodic() --dim 2 --effort 0.05");
    for psd in [&found["psd_f32"], &found["psd_f64"]] {
        assert!(psd["verdict"] == "passed" && psd["sets"].as_u64() > Some(100), "{psd}");
    }
    let long = desk.json(&format!("check {} --effort 0.25", ["rbf"; 1000].join("+")));
    assert_eq!(long["psd_f64"]["verdict"], "passed");
    let huge = desk.json("check 1e60*rbf() --effort 0.01");
    assert_eq!([&huge["psd_f32"]["verdict"], &huge["psd_f64"]["verdict"]], ["skipped", "passed"]);
    assert!(desk.text("check conv_ntk(shape=[32,32,3],depth=9)").contains("needs an effort of"));
    assert!(desk.json("check rbf() --effort 0")["psd_f64"].is_null());
    desk.assert_refuses("check rbf() --effort nan", "--effort");
}

#[test]
fn a_matrix_passes_or_names_its_rows() {
    let desk = Desk::with(&[
        ("x.csv", &generated("x", 30, |i| (0.1 * i).to_string())),
        ("bad.csv", "1,0,2\n0,1,0\n2,0,1\n"),
        ("exponent.csv", "1e3,2000\n2000,1\n"),
        ("skew.csv", "a,b\n1,0.5\n0.4,1\n"),
        ("rounded.csv", "1,0.667\n0.667,0.444\n"),
    ]);
    let refusal = |options: &str| {
        let output = desk.run(&format!("check --json --matrix {options}"));
        assert_eq!(output.status.code(), Some(1), "{options}");
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let bad = refusal("bad.csv");
    assert_eq!(bad["at"], serde_json::json!([1, 3]));
    assert_near(&[bad["variance"].as_f64().unwrap()], &[-1.0], 1e-14);
    assert_eq!(refusal("exponent.csv")["rows"], 2);
    assert_eq!(refusal("skew.csv")["verdict"], "asymmetric");
    assert_eq!(refusal("rounded.csv")["verdict"], "indefinite");
    assert_eq!(desk.json("check --matrix rounded.csv --tolerance 5e-4")["verdict"], "passed");

    desk.write("k.csv", desk.text("gram rbf() x.csv --precision f32"));
    assert_eq!(refusal("k.csv")["verdict"], "indefinite");
    assert_eq!(desk.json("check --matrix k.csv --precision f32")["rows"], 30);
    desk.assert_refuses("check --matrix x.csv", "30 rows of 1 numbers");
    assert_eq!(desk.run("check rbf() --matrix k.csv").status.code(), Some(2));
}
