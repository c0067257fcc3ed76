//! `picogp replay`.

use crate::{Desk, assert_near, generated};

/// A model of sin x, and a log in which it drifts by 1 and has one glitch and one gap.
fn desk() -> Desk {
    let x = |i: f64| 6.0 * (i * 0.618_034).fract();
    let bench = generated("x,y", 40, |i| format!("{},{}", x(i), x(i).sin()));
    let log = generated("y,unused,x", 600, |i| match i {
        100.0 => format!("-200,0,{}", x(i)),
        501.0 => format!(",0,{}", x(i)),
        _ => format!("{},0,{}", x(i).sin() + i / 600.0, x(i)),
    });
    let desk = Desk::with(&[("bench.csv", &bench), ("log.csv", &log)]);
    desk.text("fit bench.csv -o m.pgp -k rbf(l=1.5) --noise 0.01 --no-train");
    desk
}

#[test]
fn learners_follow_drift_and_refuse_a_glitch() {
    let desk = desk();
    for learner in ["--window 24", "--basis 10 --forget 0.95", "--window 24 --precision f64"] {
        let line = format!("replay m.pgp log.csv --every 2 {learner}");
        let report = desk.json(&line);
        let counts =
            ["points", "skipped_rows", "learned", "rejected"].map(|name| report[name].as_u64());
        assert_eq!(counts, [599, 1, 299, 1].map(Some), "{report}");
        assert!(report["coverage95"].as_f64() > Some(0.95), "{report}");
        let clean = desk.json(&format!("{line} --missing=-200"));
        assert!(clean["rmse"].as_f64().unwrap() < 0.12, "{clean}");
        assert_eq!(desk.json(&format!("{line} --no-gate"))["implausible"], 0);
    }
    let rmse =
        |gate| desk.json(&format!("replay m.pgp log.csv --window 24{gate}"))["rmse"].as_f64();
    assert!(rmse(" --no-gate") > rmse(""));
    assert!(desk.json("score m.pgp log.csv --missing=-200")["rmse"].as_f64() > Some(0.5));
}

#[test]
fn each_row_is_predicted_before_it_is_learned() {
    let desk = Desk::with(&[("one.csv", "x,y\n0,0\n"), ("log.csv", "x,y\n0,1\n0,1\n")]);
    desk.text("fit one.csv -o m.pgp -k rbf() --noise 0.01 --no-train --mean zero");
    let (header, cells) = desk.table("replay m.pgp log.csv --each-row --no-gate");
    assert_eq!(header, "y_mean,y_sd,y_sd_obs,y_surprise");
    assert_near(&cells, &[0.0, 0.0995, 0.1411, 7.0886, 0.4975, 0.0705, 0.1224, 4.1062], 1e-3);
}

#[test]
fn mistakes_are_named() {
    let desk = desk();
    desk.assert_refuses("replay m.pgp log.csv --basis 8 --forget 2", "forgetting factor");
    desk.text("fit bench.csv -o sharp.pgp -k rbf(l=1.5) --noise 1e-10 --no-train");
    desk.assert_refuses("replay sharp.pgp log.csv", "fit --precision f32");
    for usage in [
        "--window 0",
        "--every 0",
        "--window 8 --basis 8",
        "--forget 0.9",
        "--window 8 --forget 0.9",
    ] {
        assert_eq!(
            desk.run(&format!("replay m.pgp log.csv {usage}")).status.code(),
            Some(2),
            "{usage}"
        );
    }
}
