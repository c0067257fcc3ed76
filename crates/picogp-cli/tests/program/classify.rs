//! `fit --classify`, and what the other commands do with a classifier.

use serde_json::json;

use crate::{Desk, assert_near, generated, hash, numbers};

/// Three classes side by side along `x`, which overlap at their borders.
fn table(labels: [&str; 3]) -> String {
    let class = |i: f64| ((i + 8.0 * hash(i)) / 30.0).clamp(0.0, 2.0) as usize;
    generated("x,state", 90, |i| format!("{i},{}", labels[class(i)]))
}

#[test]
fn text_labels_are_fitted_predicted_scored_and_described() {
    let desk = Desk::with(&[
        ("d.csv", &table(["ok", "\"worn, badly\"", "=failed"])),
        ("q.csv", "x,state\n10,OK\n,ok\n45,ok\n80,=failed\n"),
        ("new.csv", "x,state\n10,melted\n"),
    ]);
    desk.assert_refuses("fit d.csv -o m", "--classify");
    let report = desk.json("fit d.csv -o m --classify --precision f32");
    assert_eq!(report["classes"], json!(["=failed", "ok", "worn, badly"]));
    assert!(report["loo_accuracy"].as_f64() > Some(0.85));
    assert_eq!(desk.json("info m")["classes"], report["classes"]);

    let printed = desk.text("predict m q.csv");
    let lines: Vec<&str> = printed.lines().collect();
    assert_eq!(lines[0], "state_class,state_p_=failed,state_p_ok,\"state_p_worn, badly\"");
    assert_eq!(lines[2], ",,,");
    let rows = [(1, "ok,", 1), (3, "\"worn, badly\",", 1), (4, "'=failed,", 0)];
    let true_class_chances = rows.map(|(line, class, truth)| {
        let probabilities = numbers(lines[line].strip_prefix(class).unwrap());
        assert_near(&[probabilities.iter().sum()], &[1.0], 1e-6);
        probabilities[truth]
    });
    let score = desk.json("score m q.csv");
    let log_loss = -true_class_chances.iter().map(|p| p.ln()).sum::<f64>() / 3.0;
    assert_near(
        &["accuracy", "log_loss"].map(|name| score[name].as_f64().unwrap()),
        &[2.0 / 3.0, log_loss],
        1e-5,
    );

    desk.assert_refuses(
        "score m new.csv",
        "line 2, column \"state\": the model has no class \"melted\"",
    );
    desk.assert_refuses("predict m q.csv --gradient", "a classifier has no");
    desk.assert_refuses("sample m q.csv", "a classifier has no");
}

#[test]
fn numbers_are_labels_by_their_value_and_in_their_order() {
    let desk = Desk::with(&[
        ("d.csv", &(table(["10", "-1", "9"]) + "5,10.0\n6,NaN\n")),
        ("q.csv", "x,state\n45,-1.0\n"),
    ]);
    let report = desk.json("fit d.csv -o m --classify -k rbf(l=10) --noise 0.1 --no-train");
    assert_eq!(
        (&report["classes"], &report["skipped_rows"]),
        (&json!(["-1", "9", "10"]), &json!(1))
    );
    assert!(
        desk.text("predict m q.csv")
            .starts_with("state_class,state_p_-1,state_p_9,state_p_10\n-1,0.9")
    );
    assert_eq!(desk.json("score m q.csv")["accuracy"], 1.0);
}

#[test]
fn a_target_that_is_no_set_of_classes_is_refused() {
    let desk = Desk::with(&[
        ("one.csv", &table(["a"; 3])),
        ("two.csv", &table(["a", "b", "a"])),
        ("many.csv", &generated("x,y", 50, |i| format!("{i},{}", hash(i)))),
    ]);
    desk.assert_refuses("fit one.csv -o m --classify", "of one class");
    desk.assert_refuses("fit many.csv -o m --classify", "50 classes in 50 rows");
    desk.assert_refuses("fit two.csv -o m --classify --solver cg", "cannot go with");
}
