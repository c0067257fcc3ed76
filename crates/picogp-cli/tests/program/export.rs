//! `picogp export`, and the other commands on what it writes.

use crate::{Desk, assert_near, generated};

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

#[test]
fn a_refusal_writes_nothing_and_names_cures_that_work() {
    let row = |i: f64| format!("{i},{}", i / 20.0 - 1e-5 * i * i + 2e-4 * (i * i).sin());
    let desk = Desk::with(&[("line.csv", &generated("x,y", 40, row)), ("out.pgp", "before")]);
    desk.text("fit line.csv -o line.pgp -k rbf()");
    desk.assert_refuses("export line.pgp -o out.pgp", "f32 cannot hold this model");
    assert_eq!(desk.read("out.pgp"), b"before");

    let said = desk.notes("export line.pgp -o out.pgp");
    assert!(said.contains("`export --precision f64`"), "{said}");
    desk.text("export line.pgp -o out.pgp --precision f64");
    for cure in ["--mean linear", "--precision f32"] {
        assert!(said.contains(&format!("`fit {cure}`")), "{said}");
        desk.text(&format!("fit line.csv -o cured.pgp -k rbf() {cure}"));
        desk.text("export cured.pgp -o out.pgp");
    }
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
