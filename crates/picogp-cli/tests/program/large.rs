//! Fast means, and fits with no factor.

use crate::{Desk, assert_near, generated, hash};

fn desk() -> Desk {
    let data = generated("x,y", 600, |i| format!("{i},{}", (i / 40.0).sin() + 0.1 * hash(i)));
    let queries = generated("x", 2000, |i| (0.3 * i).to_string());
    Desk::with(&[("d.csv", &data), ("q.csv", &queries), ("few.csv", "x\n3.5\n400\n900\n")])
}

#[test]
fn each_method_keeps_the_tolerance_and_is_named() {
    let desk = desk();
    desk.text("fit d.csv -o m -k rbf(l=30) --noise 0.001 --no-train");
    let exact = desk.table("predict m q.csv --mean-only");
    for method in ["direct", "sparse", "tree", "fgt", "ifgt", "grid"] {
        let line = format!("predict m q.csv --mean-only --tolerance 1e-5 --method {method}");
        assert_near(&desk.table(&line).1, &exact.1, 1e-5);
        assert!(desk.notes(&line).contains(&format!("method {method}")));
    }
    assert!(desk.notes("predict m q.csv --mean-only --tolerance 1e-5").contains("within"));
    assert_eq!(desk.table("predict m q.csv --mean-only --method grid"), exact);
    let (with_sds, fast) = ("predict m few.csv", "predict m few.csv --tolerance 1e-5 --method fgt");
    assert_near(&desk.table(fast).1, &desk.table(with_sds).1, 1e-5);

    desk.assert_refuses("predict m q.csv --tolerance -1", "not negative");
    desk.text("fit d.csv -o m -k matern12(l=30) --noise 0.001 --no-train");
    desk.assert_refuses("predict m q.csv --tolerance 1e-3 --method ifgt", "one `rbf`");
}

#[test]
fn past_the_memory_limit_a_fit_is_matrix_free_and_the_same() {
    let desk = desk();
    let fit = "fit d.csv -k matern52(l=30) --noise 0.001 --no-train";
    let (exact, large) =
        (desk.json(&format!("{fit} -o a")), desk.json(&format!("{fit} -o b --memory 0.001")));
    assert_eq!(
        (&desk.json("info a")["solver"], &desk.json("info b")["solver"]),
        (&"cholesky".into(), &"cg".into())
    );
    let [found, error, residual] = ["log_likelihood", "log_likelihood_se", "residual"]
        .map(|name| large[name].as_f64().unwrap());
    assert!(residual < 1e-6 && error < 2.0);
    assert_near(&[found], &[exact["log_likelihood"].as_f64().unwrap()], 4.0 * error);
    assert_near(&desk.table("predict b few.csv").1, &desk.table("predict a few.csv").1, 1e-6);
    desk.assert_refuses(&format!("{fit} -o b --memory 0.001 --precision f32"), "need f64");
}
