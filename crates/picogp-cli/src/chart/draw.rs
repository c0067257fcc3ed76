//! Laying panels out, and writing their marks as SVG.

use std::collections::HashSet;
use std::fmt::Write;

use svg::node::element::{Group, Path, Rectangle, SVG, Text};
use svg::{Document, Node};

use super::{Layer, Marks, Panel};

const WIDTH: f64 = 900.0;
/// About how wide a character is, which the viewer's font decides.
const CHARACTER: f64 = 7.2;
const LINE: f64 = 20.0;
/// The room to the right of a panel's marks, above them and below them.
const RIGHT: f64 = 24.0;
const ABOVE: f64 = 30.0;
const BELOW: f64 = 46.0;

pub fn figure(panels: &[Panel], columns: usize) -> Document {
    let columns = columns.min(panels.len()).max(1);
    let rows = panels.len().div_ceil(columns);
    let (width, height) = (
        WIDTH / columns as f64,
        if rows > 1 {
            250.0
        } else if columns > 1 {
            340.0
        } else {
            400.0
        },
    );
    let (legend, top) = legend(panels);
    let size = (WIDTH, top + rows as f64 * height);
    let mut figure = Document::new()
        .set("width", size.0)
        .set("height", size.1)
        .set("viewBox", (0, 0, size.0, size.1))
        .set("font-family", "Helvetica, Arial, sans-serif")
        .set("font-size", 12)
        .add(Rectangle::new().set("width", size.0).set("height", size.1).set("fill", "white"))
        .add(legend);
    for (i, own) in panels.iter().enumerate() {
        let corner = [(i % columns) as f64 * width, top + (i / columns) as f64 * height];
        figure.append(panel(own, [width, height]).set("transform", moved(corner)));
    }
    figure
}

/// One entry for each name in any panel, and the height that they take.
fn legend(panels: &[Panel]) -> (Group, f64) {
    let (mut legend, mut names, mut at) = (Group::new(), HashSet::new(), [RIGHT, LINE]);
    let layers = panels.iter().flat_map(|panel| &panel.layers);
    for layer in layers.filter(|layer| !layer.name.is_empty() && names.insert(&layer.name)) {
        let name = shortened(&layer.name, 320.0);
        let width = 46.0 + CHARACTER * name.chars().count() as f64;
        if at[0] + width > WIDTH {
            at = [RIGHT, at[1] + LINE];
        }
        let sample: &[[f64; 2]] = match layer.marks {
            Marks::Dots(_) => &[[14.0, -4.0]],
            Marks::Line(_) | Marks::Dashes(_) => &[[0.0, -4.0], [20.0, -4.0]],
            Marks::Band(_) => &[[0.0, -10.0], [20.0, -10.0], [20.0, 2.0], [0.0, 2.0]],
        };
        let entry = Group::new().add(marks(layer, sample)).add(text(&name, [26.0, 0.0], "start"));
        legend.append(entry.set("transform", moved(at)));
        at[0] += width;
    }
    (legend, if names.is_empty() { 0.0 } else { at[1] + 4.0 })
}

fn panel(panel: &Panel, size: [f64; 2]) -> Group {
    let layers: Vec<_> = panel.layers.iter().map(|layer| (layer, layer.marks.points())).collect();
    let points = || layers.iter().flat_map(|(_, points)| points);
    let x = panel.x.showing(points().map(|point| point[0]));
    let is_shown = |point: &&[f64; 2]| (-1e-9..=1.0 + 1e-9).contains(&x.place(point[0]));
    let y = panel.y.showing(points().filter(is_shown).map(|point| point[1]));

    let height = size[1] - ABOVE - BELOW;
    let y_ticks = y.ticks(height / 36.0);
    let longest = y_ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0).max(5);
    let left = 32.0 + CHARACTER * longest as f64;
    let width = size[0] - left - RIGHT;
    let (mut inside, mut grid) =
        (Group::new().set("transform", moved([left, ABOVE])), String::new());
    let mut labelled_to = f64::MIN;
    for (value, label) in x.ticks((width / 70.0).max(4.0)) {
        let (at, half) = (width * x.place(value), 0.5 * CHARACTER * label.len() as f64);
        _ = write!(grid, "M{at:.1} 0V{height}");
        if at - half > labelled_to && at + half < width + RIGHT {
            inside.append(text(&label, [at, height + 16.0], "middle"));
            labelled_to = at + half + 4.0;
        }
    }
    for (value, label) in y_ticks {
        let at = height * (1.0 - y.place(value));
        _ = write!(grid, "M0 {at:.1}H{width:.1}");
        inside.append(text(&label, [-6.0, at + 4.0], "end"));
    }
    inside.append(Path::new().set("d", grid).set("stroke", "#e6e6e6"));

    // An inner picture cuts off whatever lies outside it.
    let mut window = SVG::new().set("width", width).set("height", height);
    for (layer, points) in &layers {
        let pixels = points
            .iter()
            .map(|point| [width * x.place(point[0]), height * (1.0 - y.place(point[1]))]);
        let pixels: Vec<_> = pixels.filter(|pixel| pixel.iter().all(|at| at.abs() < 1e6)).collect();
        window.append(marks(layer, &pixels));
    }
    let frame = Rectangle::new().set("width", width).set("height", height);
    let y_name = text(&shortened(&panel.y.name, size[1]), [-height / 2.0, 18.0 - left], "middle");
    let inside = inside
        .add(window)
        .add(frame.set("fill", "none").set("stroke", "#999999"))
        .add(text(&shortened(&panel.title, width + RIGHT), [0.0, -8.0], "start"))
        .add(text(&shortened(&panel.x.name, width), [width / 2.0, height + 36.0], "middle"))
        .add(y_name.set("transform", "rotate(-90)"));
    Group::new().add(inside)
}

fn marks(layer: &Layer, pixels: &[[f64; 2]]) -> Path {
    let (mut data, mut taken) = (String::new(), HashSet::new());
    for &[x, y] in pixels {
        match layer.marks {
            // One dot to a pixel bounds the file's size, whatever the data's.
            Marks::Dots(_) if !taken.insert([x as i32, y as i32]) => {}
            Marks::Dots(_) => _ = write!(data, "M{x:.1} {y:.1}h.01"),
            _ => _ = write!(data, "{}{x:.1} {y:.1}", if data.is_empty() { 'M' } else { 'L' }),
        }
    }
    let path = Path::new().set("d", data);
    let stroke = |path: Path, width: f64| {
        path.set("fill", "none").set("stroke", layer.colour).set("stroke-width", width)
    };
    match layer.marks {
        Marks::Dots(_) => {
            let size = if pixels.len() > 500 { 2.6 } else { 4.0 };
            stroke(path, size).set("stroke-linecap", "round").set("stroke-opacity", 0.75)
        }
        Marks::Line(_) => stroke(path, 1.5).set("stroke-linejoin", "round"),
        Marks::Dashes(_) => stroke(path, 1.0).set("stroke-dasharray", "5 4"),
        Marks::Band(_) => path.set("fill", layer.colour).set("fill-opacity", 0.25),
    }
}

fn text(content: &str, [x, y]: [f64; 2], anchor: &str) -> Text {
    // The library escapes markup, but XML has no way to write these at all.
    let content =
        content.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    Text::new(content)
        .set("x", format!("{x:.1}"))
        .set("y", format!("{y:.1}"))
        .set("text-anchor", anchor)
}

fn shortened(text: &str, width: f64) -> String {
    // Prose is narrower than digits.
    let most = (1.15 * width / CHARACTER) as usize;
    if text.chars().count() <= most {
        text.into()
    } else {
        text.chars().take(most - 1).chain(['…']).collect()
    }
}

fn moved([x, y]: [f64; 2]) -> String {
    format!("translate({x:.1} {y:.1})")
}
