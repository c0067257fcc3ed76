//! Pictures: their marks are read back through their own axes, as a reader would.

use roxmltree::{Document, Node};

use crate::{Desk, assert_near, generated};

pub fn texts(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap_or_default().trim().into()).collect()
}

/// For each panel with linear axes, each layer's points in the data's units.
pub fn panels(svg: &str) -> Vec<Vec<Vec<[f64; 2]>>> {
    let document = Document::parse(svg).unwrap();
    let windows =
        document.root_element().descendants().skip(1).filter(|node| node.has_tag_name("svg"));
    windows.map(layers).collect()
}

fn layers(window: Node<'_, '_>) -> Vec<Vec<[f64; 2]>> {
    // Labels on the y axis stand 4 pixels below their ticks.
    let [x, y] = [("middle", "x", 0.0), ("end", "y", 4.0)].map(|(anchor, place, shift)| {
        let labels = window
            .parent()
            .unwrap()
            .children()
            .filter(|node| node.attribute("text-anchor") == Some(anchor));
        let tick = |node: Node<'_, '_>| {
            Some([node.attribute(place)?.parse().ok()?, node.text()?.trim().parse().ok()?])
        };
        let ticks: Vec<[f64; 2]> = labels.filter_map(tick).collect();
        let ([from, first], [to, last]) = (ticks[0], ticks[ticks.len() - 1]);
        move |pixel: &str| {
            first + (pixel.parse::<f64>().unwrap() + shift - from) / (to - from) * (last - first)
        }
    });
    let points = |data: &str| {
        let pairs =
            data.split(['M', 'L']).filter_map(|pair| pair.trim_end_matches("h.01").split_once(' '));
        pairs.map(|(across, down)| [x(across), y(down)]).collect()
    };
    window.children().filter_map(|path| path.attribute("d")).map(points).collect()
}

#[test]
fn the_mean_the_bands_and_the_data_are_where_the_axes_say() {
    let desk = Desk::with(&[("d.csv", "x,y\n1,0.5\n3,2\n"), ("new.csv", "y,x\n1,2.5\n")]);
    desk.text("fit d.csv -o m -k rbf() --noise 0.25 --mean zero --no-train");
    let panel = panels(&desk.text("plot m new.csv --from 0 --to 4")).remove(0);
    let [readings, function, mean, training, new] = &panel[..] else { panic!("{}", panel.len()) };
    assert_near(&[&training[..], new].concat().concat(), &[1.0, 0.5, 3.0, 2.0, 2.5, 1.0], 0.01);
    // Halfway, both points have the weight k / (1 + noise + their covariance).
    let weight = (-0.5f64).exp() / (1.25 + (-2f64).exp());
    let (middle, variance) = (2.5 * weight, 1.0 - 2.0 * weight * (-0.5f64).exp());
    let expected =
        [middle, middle - 1.96 * variance.sqrt(), middle + 1.96 * (variance + 0.25).sqrt()];
    assert_near(
        &[mean[500], function[500], readings[1501]].concat(),
        &expected.map(|y| [2.0, y]).concat(),
        0.01,
    );
}

#[test]
fn slices_terms_samples_and_left_out_rows_show_a_known_plane() {
    let row = |i: f64| format!("{},{},{}", i % 5.0, i % 7.0, 2.0 * (i % 5.0) - i % 7.0);
    let desk = Desk::with(&[("d.csv", &generated("a,b,y", 35, row))]);
    desk.text(
        "fit d.csv -o m -k linear(dims=[0])+linear(dims=[1]) --noise 1e-6 --mean zero --no-train",
    );
    let assert_on = |options: &str, panel: usize, slope: f64, level: f64| {
        for [x, y] in panels(&desk.text(&format!("plot m {options}")))[panel].concat() {
            assert_near(&[y], &[slope * x + level], 0.03);
        }
    };
    assert_on("--kind fit", 0, 2.0, -3.0);
    assert_on("--kind fit", 1, -1.0, 4.0);
    assert_on("--along a --at B=1", 0, 2.0, -1.0);
    assert_on("--kind samples --along b -n 3", 0, -1.0, 4.0);
    assert_on("--kind terms", 3, -1.0, 0.0);
    assert_on("--kind observed", 0, 1.0, 0.0);
    desk.assert_refuses("plot m --from 1", "choose it with `--along`");
    desk.assert_refuses("plot m --along c", "no input \"c\"");
    desk.assert_refuses("plot m -o m", "overwrite");
    assert_eq!(desk.run("plot m -o m.png").status.code(), Some(2));
}

#[test]
fn names_stay_text_and_dates_are_dates() {
    let name = "</text><script>&\"'";
    let table = format!(
        "\"{}\",y\u{1}z\n2020-01-01,a\n2022-01-01,a\n2024-01-01,<b>\n",
        name.replace('"', "\"\"")
    );
    let desk = Desk::with(&[("d.csv", &table)]);
    desk.text("fit d.csv -o m --classify -k rbf(l=500) --noise 0.1 --no-train");
    desk.text("plot m -o m.svg --to 2026-06-01");
    let found = texts(&String::from_utf8(desk.read("m.svg")).unwrap());
    for expected in [name, "probability of y z", "<b>", "2021", "2026"] {
        assert!(found.iter().any(|text| text == expected), "{expected} is not in {found:?}");
    }
    assert!(
        texts(&desk.text("plot m --kind observed")).iter().any(|text| text.contains("accuracy"))
    );
}

#[test]
fn the_analyses_draw_what_they_print() {
    let desk = Desk::with(&[("d.csv", "x,y\n-1,0\n0.5,2\n2,1\n"), ("x.csv", "x\n-1\n1\n")]);
    let drawn = |line: &str| {
        assert_eq!(desk.text(&format!("{line} --plot p.svg")), desk.text(line));
        panels(&String::from_utf8(desk.read("p.svg")).unwrap())
    };
    // The one eigenfunction of x·z on ±1 is ±x.
    let functions = drawn("spectrum linear() x.csv").remove(1);
    assert_eq!(functions.len(), 1);
    functions[0].iter().for_each(|[x, y]| assert_near(&[y.abs()], &[x.abs()], 0.01));

    // Fully trained networks pass through their data, and -1 is a seventh of the way along.
    let mean = drawn("dynamics relu_ntk(b=1) d.csv x.csv --time inf").remove(0).remove(1);
    assert_near(&[mean[57], mean[200]].concat(), &[-1.0, 0.0, 0.5, 2.0], 0.01);

    let limit = "limit relu_nngp() x.csv --widths 2,20 --draws 200";
    let (printed, covariances) = (desk.table(limit).1, drawn(limit).remove(0));
    assert_near(&[covariances[1][0][1], covariances[3][0][1]], &printed[3..5], 0.01);
    desk.assert_refuses(&format!("{limit} --plot -"), "needs a file");
}

#[test]
fn replay_draws_its_errors_and_counts_dates_as_the_model_does() {
    let row = |i: f64| {
        format!("2024-01-{:02},{}", i + 1.0, if i == 25.0 { 9.0 } else { (i / 5.0).sin() })
    };
    let desk = Desk::with(&[
        ("d.csv", &generated("day,y", 20, row)),
        ("log.csv", &generated("day,y", 11, |i| row(i + 20.0))),
    ]);
    desk.text("fit d.csv -o m -k rbf(l=200) --noise 1e-3 --no-train --time-unit hours");
    let printed = desk.table("replay m log.csv --each-row --plot p.svg").1;
    assert_near(&[printed[0]], &[4f64.sin()], 0.1);
    let errors = panels(&String::from_utf8(desk.read("p.svg")).unwrap()).remove(1);
    assert_near(&errors[2].concat(), &[7.0, 9.0 - printed[5 * 4]], 0.02);
}
