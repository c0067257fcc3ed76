//! What the default fit learns, on its way through tables, files, exports and learners.

use crate::{Desk, assert_near, generated, hash, numbers};

fn sensors() -> Desk {
    let row = |i: f64| {
        let (name, offset) = [("north", 1.0), ("=south", -2.0), ("east wing", 0.0)][i as usize % 3];
        format!("{name},{},{}", i / 10.0, offset + (i / 10.0).sin() + 0.1 * hash(i))
    };
    Desk::with(&[
        ("d.csv", &generated("unit,x,y", 60, row)),
        ("q.csv", "x,unit\n3,=south\n3,NORTH\n"),
    ])
}

#[test]
fn a_column_of_text_is_a_category_in_the_model_and_its_exports() {
    let desk = sensors();
    let report = desk.json("fit d.csv -o m");
    assert_eq!(report["units"]["unit"]["category"][1], "east wing");
    let expected = [-2.0, 1.0].map(|offset| offset + 3f64.sin());
    for options in ["", " --precision fixed", " --flash 2k"] {
        desk.text(&format!("export m -o e{options}"));
        assert_near(&desk.table("predict e q.csv --mean-only").1, &expected, 0.05);
    }
    assert!(desk.text("predict m q.csv --with-inputs").contains("\n'=south,3.0,"));
    desk.text("export m -o m.h");
    assert!(String::from_utf8(desk.read("m.h")).unwrap().contains("\"east wing\""));

    desk.write("new.csv", "unit,x\nwest,3\n");
    assert!(desk.notes("predict m new.csv").contains("has not seen \"west\""));
    assert!(desk.table("predict m new.csv").1[1] > 0.7);
    desk.text("plot m --at unit=north -o p.svg");
}

#[test]
fn text_that_is_no_category_is_refused() {
    let desk = sensors();
    desk.assert_refuses("fit d.csv -o m -k rbf", "only `category(dims=[0])` may see");
    desk.text("fit d.csv -o m -k rbf(dims=[1])+category(dims=[0])");
    for rows in [20, 200] {
        desk.write(
            "ids.csv",
            generated("id,x,y", rows, |i| format!("no {i} of {},{i},{}", i * i, hash(i))),
        );
        desk.assert_refuses("fit ids.csv -o m", "`--ignore`");
    }
}

#[test]
fn varying_noise_reaches_the_device_and_its_learner() {
    let sd = |x: f64| 0.02 * 20f64.powf(x);
    let row =
        |i: f64| format!("{},{}", i / 200.0, (i / 40.0).sin() + sd(i / 200.0) * hash(i) / 0.29);
    let desk = Desk::with(&[
        ("d.csv", &generated("x,y", 200, row)),
        ("q.csv", "x,y\n0.1,0.48\n0.9,-0.98\n"),
    ]);
    assert!(desk.json("fit d.csv -o m")["noise_follows"].is_array());
    desk.text("export m -o e");
    desk.text("export m -o small --flash 2k");
    for (line, width) in [
        ("predict m q.csv", 3),
        ("predict e q.csv", 3),
        ("predict small q.csv", 3),
        ("replay e q.csv --each-row", 4),
    ] {
        let found = desk.table(line).1;
        assert_near(&[found[2] / sd(0.1), found[width + 2] / sd(0.9)], &[1.0, 1.0], 0.35);
    }
}

#[test]
fn a_log_target_predicts_in_its_own_units() {
    let row = |i: f64| format!("{i},{}", (i / 8.0 + 0.5 * hash(i)).exp());
    let desk = Desk::with(&[
        ("d.csv", &generated("x,y", 60, row)),
        ("q.csv", "x\n8\n48\n"),
        ("zero.csv", "x,y\n1,2\n2,0\n"),
    ]);
    desk.text("fit d.csv -o m --log-target");
    desk.text("export m -o e");
    for model in ["m", "e"] {
        let (header, found) = desk.table(&format!("predict {model} q.csv"));
        assert_eq!(header, "y_mean,y_sd,y_sd_obs,y_low95,y_high95");
        // The logarithm's noise has an sd of 0.145.
        let logs = [0, 3, 4, 5, 8, 9].map(|place| found[place].ln());
        assert_near(&logs, &[1.0, 0.71, 1.29, 6.0, 5.71, 6.29], 0.1);
    }
    assert!(desk.json("replay e d.csv")["coverage95"].as_f64() > Some(0.9));
    desk.assert_refuses("fit zero.csv -o m --log-target", "line 3 has 0");
}

#[test]
fn a_column_of_known_variances_is_no_input() {
    let desk = Desk::with(&[
        ("d.csv", "x,y,v\n0,1,1\n0,5,3\n"),
        ("q.csv", "x\n0\n"),
        ("bad.csv", "x,y,v\n0,1,-1\n"),
    ]);
    desk.text("fit d.csv -o m --noise-column v --no-train --mean zero -k 1e9*rbf");
    // The precision-weighted average, and its variance of 3/4.
    assert_near(&desk.table("predict m q.csv").1[..2], &[2.0, 0.75f64.sqrt()], 1e-5);
    desk.assert_refuses(
        "fit bad.csv -o m --noise-column v",
        "line 2: a noise variance cannot be -1",
    );
}

#[test]
fn a_target_keeps_its_rows_where_another_is_missing() {
    let row = |i: f64| {
        let [a, b] = [(i / 6.0).sin() + 0.03 * hash(i), 50.0 * (i / 6.0).cos() + 20.0 * hash(-i)];
        format!("{i},{a},{}", if i < 30.0 { b.to_string() } else { String::new() })
    };
    let desk = Desk::with(&[("d.csv", &generated("x,a,b", 60, row)), ("q.csv", "x\n50\n")]);
    assert_eq!(desk.json("fit d.csv -o m --target a,b")["skipped_rows"], 0);
    desk.text("export m -o e");
    desk.text("export m -o small --flash 4k");
    for model in ["m", "e", "small"] {
        let found = desk.table(&format!("predict {model} q.csv")).1;
        assert_near(&found[..1], &[(50f64 / 6.0).sin()], 0.02);
        // The targets of a basis share a factor, so its bars are those of the less certain.
        assert!((found[2] < 0.02 || model == "small") && found[5] > 15.0, "{model}: {found:?}");
    }
    assert_eq!(desk.json("score m d.csv")["points"], 60);
    desk.text("plot m --kind observed -o p.svg");
}

#[test]
fn a_bad_reading_is_named_and_drawn_apart() {
    let row =
        |i: f64| format!("{i},{}", (i / 6.0).sin() + 0.1 * hash(i) + f64::from(i == 20.0) * 3.0);
    let desk = Desk::with(&[("d.csv", &generated("x,y", 50, row))]);
    assert!(desk.notes("fit d.csv -o m").contains("gave no weight to line 22,"));
    assert_eq!(numbers(&desk.json("info m")["bad_lines"][0].to_string()), [22.0]);
    for kind in ["fit", "residuals"] {
        assert!(desk.text(&format!("plot m --kind {kind}")).contains("bad readings"));
    }
    assert!(desk.json("fit d.csv -o m --keep-outliers")["bad_lines"].is_null());
}
