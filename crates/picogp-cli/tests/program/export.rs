//! `picogp export`, and the other commands on what it writes.

use crate::{Desk, assert_near, generated, hash};

fn wave() -> Desk {
    let row = |i: f64| format!("{},{}", i / 20.0, (i / 20.0).sin() + 0.03 * (i * i).sin());
    let desk =
        Desk::with(&[("wave.csv", &generated("x,y", 120, row)), ("at.csv", "x\n0.3\n4.1\n")]);
    desk.text("fit wave.csv -o wave.pgp -k rbf()");
    desk
}

#[test]
fn every_kind_of_export_predicts_scores_and_describes_itself() {
    let desk = wave();
    let exact = desk.table("predict wave.pgp at.csv --mean-only").1;
    let rmse = desk.json("score wave.pgp wave.csv")["rmse"].as_f64().unwrap();
    for (options, precision, form, header) in [
        ("--ram 1M", "f32", "whole", "y_mean,y_sd,y_sd_obs"),
        ("--precision f64 --flash 2k", "f64", "basis", "y_mean,y_sd,y_sd_obs"),
        ("--mean-only", "f32", "whole", "y_mean"),
        ("--precision fixed", "fixed", "whole", "y_mean"),
        ("--mean-only --flash 400", "f32", "grid", "y_mean"),
    ] {
        let report = desk.json(&format!("export wave.pgp -o out.pgp {options}"));
        let bytes = desk.read("out.pgp");
        assert_eq!((&report["form"], &report["bytes"]), (&form.into(), &bytes.len().into()));
        desk.text(&format!("export wave.pgp -o again.pgp {options}"));
        assert_eq!(desk.read("again.pgp"), bytes);

        assert_eq!(desk.table("predict out.pgp at.csv").0, header);
        assert_near(&desk.table("predict out.pgp at.csv --mean-only").1, &exact, 5e-3);
        let score = desk.json("score out.pgp wave.csv")["rmse"].as_f64().unwrap();
        assert_near(&[score, report["train_rmse"].as_f64().unwrap()], &[rmse, rmse], 5e-4);
        let info = desk.json("info out.pgp");
        assert_eq!((&info["precision"], &info["test_vectors"]), (&precision.into(), &4.into()));
        if report["variance"] == true {
            assert!(desk.json("replay out.pgp wave.csv")["rmse"].as_f64().unwrap() < 0.05);
        } else {
            desk.assert_refuses("replay out.pgp wave.csv", "whole model");
        }
        desk.assert_refuses("export out.pgp -o twice.pgp", "the file that `fit` wrote");
    }
    desk.write("far.csv", "x\n1\n1e9\n");
    desk.assert_refuses("predict out.pgp far.csv", "line 3: \"x\" is over a tenth beyond");
    desk.text("export wave.pgp -o out.pgp --precision fixed");
    desk.assert_refuses("predict out.pgp far.csv", "line 3: in fixed point, \"x\" must be from");
}

#[test]
fn a_model_fitted_in_f32_is_shipped_as_it_is() {
    let desk = wave();
    desk.text("fit wave.csv -o small.pgp --precision f32 --mean linear --standardize");
    desk.text("export small.pgp -o out.pgp");
    assert_eq!(desk.text("predict out.pgp at.csv"), desk.text("predict small.pgp at.csv"));
}

#[test]
fn the_format_follows_the_option_or_else_the_ending() {
    let desk = wave();
    for (options, start) in [("out.h", "/* "), ("out.rs", "// "), ("out.txt --to c", "/* ")] {
        desk.text(&format!("export wave.pgp --mean-only -o {options}"));
        assert!(desk.read(options.split(' ').next().unwrap()).starts_with(start.as_bytes()));
    }
    desk.assert_refuses("export wave.pgp -o out.h --name 9lives", "must start with a letter");
    desk.assert_refuses("export wave.pgp -o wave.pgp", "would overwrite");
    desk.assert_refuses("export wave.pgp -o out.pgp --ram 16", "or use `--mean-only`");
    assert_eq!(desk.run("export wave.pgp -o out.pgp --flash 8x").status.code(), Some(2));
}

fn rmse(desk: &Desk, model: &str) -> f64 {
    desk.json(&format!("score {model} test.csv"))["rmse"].as_f64().unwrap()
}

#[test]
fn the_default_fit_of_a_sensor_exports_with_no_options() {
    let (header, rows) =
        include_str!("../../../../firmware/examples/bench.csv").split_once('\n').unwrap();
    let table = |keep: &dyn Fn(usize) -> bool| {
        let kept = rows.lines().enumerate().filter(|&(row, _)| keep(row));
        kept.fold(format!("{header}\n"), |table, (_, line)| table + line + "\n")
    };
    for first in [0, 3, 4, 7] {
        let (train, test) = (table(&|row| row % 10 != first), table(&|row| row % 10 == first));
        let desk = Desk::with(&[("d.csv", &train), ("test.csv", &test)]);
        desk.text("fit d.csv -o m");
        let said = desk.notes("export m -o e");
        assert!(
            said.contains("a stand-in") && said.contains("times the fitted model's RMSE"),
            "{said}"
        );
        assert!(rmse(&desk, "e") < 1.25 * rmse(&desk, "m"), "rows from {first}");
        let report = desk.json("export m -o again");
        assert_eq!(desk.read("again"), desk.read("e"));
        assert_eq!(desk.json("info e")["kernel"], report["kernel"]);
    }
}

/// A drag that rises steeply with speed, on twenty hulls. Its fit is far beyond f32, for which a
/// basis is sound only when it has next to no points.
fn hulls() -> Desk {
    let row = |i: f64, between: f64| {
        let [a, b, c] = [0.0, 1.0, 2.0].map(|k| hash(3.0 * (i / 10.0).floor() + k + 1000.0));
        let speed = (i % 10.0 + between) / 10.0;
        let drag = 60.0 * speed.powi(6) * (1.0 + 0.3 * a + 0.2 * (6.0 * b).sin()) + c * speed;
        format!("{a},{b},{c},{speed},{}", drag + 0.2 * hash(i + between))
    };
    let table = |between| generated("a,b,c,speed,drag", 200, |i| row(i, between));
    let desk = Desk::with(&[("d.csv", &table(0.0)), ("test.csv", &table(-0.5))]);
    desk.text("fit d.csv -o m");
    desk
}

#[test]
fn a_budget_is_never_spent_on_much_less_than_it_allows() {
    let desk = hulls();
    for kilobytes in [4, 8] {
        let report = desk.json(&format!("export m -o e --flash {kilobytes}k"));
        // The same numbers take twice the room in f64, where rounding is no limit.
        desk.text(&format!("export m -o wide --precision f64 --flash {}k", 2 * kilobytes));
        assert!(rmse(&desk, "e") < 1.25 * rmse(&desk, "wide"), "{report}");
        assert!(report["cure"].is_string() && report["points"].as_u64() > Some(25), "{report}");
    }
}

#[test]
fn a_refusal_writes_nothing_and_names_options_that_work() {
    let rippled = generated("x,y", 200, |i| format!("{i},{}", i + 9.0 * (i / 2.0).sin() + hash(i)));
    let desk = Desk::with(&[("d.csv", &rippled), ("out", "before")]);
    desk.text("fit d.csv -o m -k 100*rbf(l=4) --noise 0.1 --no-train");
    desk.assert_refuses("export m -o out --flash 1k", "no better than a straight line");

    desk.write("high.csv", generated("x,y", 40, |i| format!("{i},{}", 1e8 + (i / 5.0).sin())));
    desk.text("fit high.csv -o high");
    desk.assert_refuses("export high -o out", "no cure comes near it; `--precision f64` works");
    assert_eq!(desk.read("out"), b"before");
    desk.text("export high -o out --precision f64");
}

#[test]
fn a_classifier_exports_in_floats_and_in_integers() {
    let row = |i: f64| format!("{i},{}", ["low", "mid", "high"][i as usize / 20]);
    let desk = Desk::with(&[("states.csv", &generated("x,state", 60, row))]);
    for fitted in ["f32", "f64"] {
        desk.text(&format!("fit states.csv -o states.pgp --classify --precision {fitted}"));
        let exact = desk.json("score states.pgp states.csv");
        let classes = |model: &str| {
            let table = desk.text(&format!("predict {model} states.csv"));
            table
                .lines()
                .map(|line| line.split(',').next().unwrap().into())
                .collect::<Vec<String>>()
        };
        for precision in ["f32", "fixed"] {
            let report =
                desk.json(&format!("export states.pgp -o out.pgp --precision {precision}"));
            assert_eq!(report["variance"], false);
            assert_eq!(classes("out.pgp"), classes("states.pgp"));
            let losses = [&desk.json("score out.pgp states.csv"), &exact]
                .map(|score| score["log_loss"].as_f64().unwrap());
            assert_near(&losses[..1], &losses[1..], 2e-3);
        }
    }
}
