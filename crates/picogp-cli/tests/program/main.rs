//! The program, run as a user runs it.

mod analysis;
mod check;
mod classify;
mod config;
mod export;
mod large;
mod logs;
#[cfg(unix)]
mod outputs;
mod plot;
mod released;
mod replay;
mod shell;
mod tables;
mod times;
mod trust;

use std::f64::consts::FRAC_1_SQRT_2;
use std::process::{Command, Output};

use serde_json::Value;

/// A scratch folder to run the program in.
struct Desk(tempfile::TempDir);

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| desk.write(name, text));
        desk
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    /// Arguments are separated by spaces.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_picogp"));
        command.args(line.split(' ')).current_dir(&self.0);
        command
    }

    fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    fn notes(&self, line: &str) -> String {
        String::from_utf8(self.run(line).stderr).unwrap()
    }

    fn text(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json"))).unwrap()
    }

    /// The header, and the numbers under it.
    fn table(&self, line: &str) -> (String, Vec<f64>) {
        let text = self.text(line);
        let (header, rows) = text.split_once('\n').unwrap();
        (header.into(), numbers(rows))
    }

    #[track_caller]
    fn assert_refuses(&self, line: &str, message: &str) {
        let output = self.run(line);
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{line}: {said}");
        assert!(said.contains(message), "{line}: {said}");
    }
}

fn numbers(csv: &str) -> Vec<f64> {
    csv.split_terminator([',', '\n']).map(|cell| cell.parse().unwrap()).collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let near =
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

/// A table of `header`, with a row for each of 0, 1, 2, ….
fn generated(header: &str, rows: u32, row: impl Fn(f64) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |table, i| table + &row(i.into()) + "\n")
}

/// Noise of sd about 0.29 that no smooth function explains.
fn hash(i: f64) -> f64 {
    ((i * 12.9898).sin() * 43_758.545_3).rem_euclid(1.0) - 0.5
}

#[test]
fn check_prints_canonical_text_and_sizes() {
    let desk = Desk::with(&[]);
    let found = desk.json("check 2*RBF(L=[1,2.50]) --points 64");
    assert_eq!((&found["kernel"], &found["dim"]), (&"2 * rbf(l=[1, 2.5])".into(), &2.into()));
    let (factor, per_point, program, prior) = (64 * 65 / 2, 64 * 3, 16, 4);
    assert_eq!(found["model_bytes_f32"], 4 * (factor + per_point + program + prior));
    desk.assert_refuses("check rfb(l=1)", "did you mean `rbf`?\n  rfb(l=1)\n  ^^^");
    desk.assert_refuses("check rbf(l=[1,2]) --dim 3", "3, not 2");
    desk.assert_refuses("check -1*rbf()", "negative");
    assert_eq!(desk.run("check").status.code(), Some(2));
}

#[test]
fn gram_keeps_timestamps_in_f32_and_matches_columns_by_name() {
    let desk = Desk::with(&[
        ("t.csv", "t\n1700000000\n1700000001\n"),
        ("x.csv", "a,b\n1,2\n"),
        ("z.csv", "b,a\n10,100\n"),
        ("bare.csv", "3,4\n"),
    ]);
    assert_near(
        &numbers(&desk.text("gram rbf(l=1)+white(v=2) t.csv --precision f32")),
        &[3.0, 0.60653, 0.60653, 3.0],
        1e-5,
    );
    assert_eq!(desk.text("gram linear() x.csv z.csv"), "120.0\n");
    assert_eq!(desk.text("gram linear() x.csv bare.csv"), "11.0\n");
    desk.assert_refuses("gram relu_nngp(depth=20,w=256) x.csv --precision f32", "overflows f32");
}

#[test]
fn an_untrained_fit_gives_the_worked_example() {
    let desk = Desk::with(&[("d.csv", "x,y\n1,0.5\n3,2\n"), ("q.csv", "other,x\nabc,2\n")]);
    for (options, tolerance) in
        [("--solver cholesky", 1e-9), ("--solver cg", 1e-9), ("--precision f32", 1e-6)]
    {
        let report = desk.json(&format!(
            "fit d.csv -o m -k rbf() --noise 0.01 --mean zero --no-train {options}"
        ));
        assert_near(&[report["noise"].as_f64().unwrap()], &[0.01], tolerance);
        let (header, found) = desk.table("predict m q.csv");
        assert_eq!(header, "y_mean,y_sd,y_sd_obs");
        assert_near(
            &found,
            &[1.323_915_076_6, 0.357_603_932_1f64.sqrt(), 0.367_603_932_1f64.sqrt()],
            tolerance,
        );
    }
}

#[test]
fn one_row_and_no_noise_both_fit() {
    let desk = Desk::with(&[("one.csv", "x,y\n0,3\n"), ("line.csv", "x,y\n1e4,1\n2e4,2\n3e4,3\n")]);
    desk.text("fit one.csv -o m --noise 1 --no-train");
    assert_near(&desk.table("predict m one.csv").1, &[3.0, FRAC_1_SQRT_2, 1.5f64.sqrt()], 1e-12);
    assert!(
        desk.json("fit line.csv -o m -k linear() --mean zero --no-train")["jitter"].as_f64()
            > Some(0.0)
    );
    assert_near(&desk.table("predict m line.csv --mean-only").1, &[1.0, 2.0, 3.0], 1e-6);
}

#[test]
fn the_trained_kernel_pastes_back_and_scores_as_reported() {
    let row = |i: f64| format!("{},{}", 100.0 * i, 50.0 * (i / 20.0).sin() + hash(i));
    let desk = Desk::with(&[
        ("d.csv", &generated("x,y", 200, row)),
        ("test.csv", &generated("x,y", 199, |i| row(i + 0.5))),
    ]);
    let report = desk.json("fit d.csv -o m");
    assert_eq!(report["verdict"], "better than a constant and a straight line");
    let number = |fields: &Value, name: &str| fields[name].as_f64().unwrap();
    let score = desk.json("score m test.csv");
    assert_near(&[number(&report, "loo_rmse"), number(&score, "rmse")], &[0.29; 2], 0.04);
    assert!(number(&score, "coverage95") > 0.9 && number(&score, "nlpd") < 0.4);

    let kernel = report["kernel"].as_str().unwrap().replace(' ', "");
    assert_eq!(
        desk.json(&format!("fit d.csv -o again --no-train -k {kernel}"))["log_likelihood"],
        report["log_likelihood"]
    );
    let info = desk.json("info m");
    assert_eq!((&info["kernel"], &info["loo_rmse"]), (&report["kernel"], &report["loo_rmse"]));
}

#[test]
fn score_follows_its_definitions() {
    let desk = Desk::with(&[("d.csv", "x,y\n0,0\n"), ("t.csv", "y,x\n1,100\n-5,100\n")]);
    desk.text("fit d.csv -o m -k 3*rbf() --noise 1 --no-train");
    let score = desk.json("score m t.csv");
    let found = ["rmse", "coverage95", "nlpd"].map(|name| score[name].as_f64().unwrap());
    assert_near(
        &found,
        &[13f64.sqrt(), 0.5, 13.0 / 8.0 + 0.5 * (8.0 * std::f64::consts::PI).ln()],
        1e-12,
    );
}

#[test]
fn fit_says_when_the_model_is_no_better() {
    let desk = Desk::with(&[(
        "d.csv",
        &generated("x,noise,line", 300, |i| format!("{i},{},{}", hash(i), i + hash(i))),
    )]);
    assert!(
        desk.text("fit d.csv -o m --inputs x --target noise").contains("no better than a constant")
    );
    assert!(desk.text("fit d.csv -o m --inputs x").contains("no better than a straight line"));
}

#[test]
fn several_targets_have_their_own_columns_gradients_and_samples() {
    let row =
        |i: f64| format!("{i},{},{},{}", i % 7.0, (i / 5.0).sin(), 1000.0 * (i % 7.0).powi(2));
    let desk = Desk::with(&[("d.csv", &generated("a,b,u,=v", 60, row)), ("q.csv", "b,a\n3,10\n")]);
    let settings = "--target u,=v --mean linear --standardize";
    let report =
        desk.json(&format!("fit d.csv -o m -k rbf(l=ard) --objective marginal {settings}"));
    let kernel = report["kernel"].as_str().unwrap().replace(' ', "");
    let pasted =
        desk.json(&format!("fit d.csv -o again -k {kernel} --no-train --scale-targets {settings}"));
    assert_eq!(pasted["log_likelihood"], report["log_likelihood"]);
    let (header, found) = desk.table("predict m q.csv --mean-only --gradient --with-inputs");
    assert_eq!(header, "a,b,u_mean,'=v_mean,du_da,du_db,d=v_da,d=v_db");
    assert_near(&[found[2], found[3] / 1e3], &[2f64.sin(), 9.0], 0.01);
    desk.write("around.csv", "a,b\n10.01,3\n9.99,3\n10,3.01\n10,2.99\n");
    let around = desk.table("predict m around.csv --mean-only").1;
    let slopes = [(around[0] - around[2]) / 0.02, (around[5] - around[7]) / 0.02 / 1e3];
    assert_near(&[found[4], found[7] / 1e3], &slopes, 1e-3);

    let (header, draws) = desk.table("sample m q.csv -n 2 --seed 1");
    assert_eq!(header, "u_sample1,u_sample2,'=v_sample1,'=v_sample2");
    assert_near(&[draws[1], draws[2] / 1e3], &[2f64.sin(), 9.0], 0.01);
    assert_eq!(desk.table("sample m q.csv -n 2 --seed 1").1, draws);
    assert_ne!(desk.table("sample m q.csv -n 2 --seed 2").1, draws);
}

#[test]
fn terms_add_up_to_the_mean() {
    let desk = Desk::with(&[
        ("d.csv", &generated("x,y", 20, |i| format!("{i},{}", i + i % 2.0))),
        ("q.csv", "x\n7\n"),
    ]);
    desk.text("fit d.csv -o m -k linear(b=1)+cosine(p=2) --noise 1e-6 --mean zero --no-train");
    let term = |n| desk.table(&format!("predict m q.csv --mean-only --term {n}")).1[0];
    assert_near(&[term(1), term(2)], &[7.5, 0.5], 1e-4);
    desk.assert_refuses("predict m q.csv --term 3", "no such term");
}

#[test]
fn a_row_with_a_missing_input_keeps_its_place() {
    let desk = Desk::with(&[("d.csv", "x,y\n0,4\n"), ("q.csv", "x,note\r,\r0,b\rNA,c\r0,d\r")]);
    desk.text("fit d.csv -o m --no-train");
    assert_eq!(
        desk.text("predict m q.csv --mean-only --with-inputs --missing NA"),
        "x,y_mean\n,\n0.0,4.0\n,\n0.0,4.0\n"
    );
}

#[test]
fn bad_input_is_named_and_leaves_the_old_model() {
    let desk = Desk::with(&[("d.csv", "x,y\n1,0.5\n3,2\n")]);
    desk.text("fit d.csv -o m");
    let before = desk.read("m");
    for (table, message) in [
        ("", "is empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,2\n\n3,inf\n", "line 4, column \"y\""),
        ("x,y\r\n1,2\r\nabc,4\r\n", "line 3, column \"x\""),
        ("x,y\n1,2\n3,4,5", "line 3: found 3 cells"),
        ("x:y\n1\n", "no column left for an input"),
        ("x,x,y\n1,2,3\n", "two columns named"),
        (",x,y\n7,2,3\n", "column 1 of bad.csv has no name"),
        ("0,1\n5,6\n", "--header"),
        ("1,?\n2,3\n", "--missing"),
        ("x,y\n1,2\n2,\"4\n3,9\n", "quote opened near line 3"),
        ("x,y\n1,2\n2,1e200\n", "line 3: the target is too large"),
    ] {
        desk.write("bad.csv", table);
        desk.assert_refuses("fit bad.csv -o m", message);
    }
    desk.assert_refuses("fit d.csv -o m --noise 1 -k rbf()+white()", "not both");
    desk.assert_refuses("fit d.csv -o m --noise -1", "not negative");
    desk.assert_refuses("fit d.csv -o m --target z", "no column \"z\"");
    desk.assert_refuses("fit d.csv -o m --inputs y", "used twice");
    desk.assert_refuses("fit d.csv -o ./d.csv", "overwrite its data");
    desk.assert_refuses("fit none.csv -o m", "cannot read none.csv");
    assert_eq!(desk.read("m"), before);

    desk.assert_refuses("predict d.csv d.csv", "not a picogp model");
    desk.write("cut", &before[..before.len() - 8]);
    desk.assert_refuses("predict cut d.csv", "cut short");
}

#[test]
fn f32_is_refused_as_written_and_trained_to_fit() {
    let desk =
        Desk::with(&[("d.csv", &generated("x,y", 60, |i| format!("{i},{}", (i / 10.0).sin())))]);
    desk.assert_refuses(
        "fit d.csv -o m -k 1e4*rbf(l=30) --noise 1e-8 --no-train --precision f32",
        "f32 cannot hold",
    );
    assert_eq!(desk.json("fit d.csv -o m -k rbf()")["fits_f32"], false);
    assert_eq!(desk.json("fit d.csv -o m -k rbf() --precision f32")["precision"], "f32");
    assert!(desk.json("score m d.csv")["rmse"].as_f64() < Some(0.01));
}
