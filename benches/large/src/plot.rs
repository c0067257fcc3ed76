//! Curves on two axes, as SVG.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::Result;

/// Okabe and Ito's colours, which most colour-blind readers can tell apart, and grey.
const COLOURS: [RGBColor; 9] = [
    RGBColor(0, 0, 0),
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(86, 180, 233),
    RGBColor(0, 158, 115),
    RGBColor(230, 159, 0),
    RGBColor(204, 121, 167),
    RGBColor(110, 110, 110),
    RGBColor(180, 180, 180),
];

pub struct Curve {
    pub name: String,
    /// The curve breaks where a y is not finite.
    pub points: Vec<(f64, f64)>,
    pub has_line: bool,
    pub has_dots: bool,
}

pub struct Panel<'a> {
    pub title: &'a str,
    pub x: (&'a str, Range<f64>),
    pub y: (&'a str, Range<f64>),
    /// Whether the ranges and the points are powers of ten.
    pub is_logarithmic: bool,
    pub legend: Option<SeriesLabelPosition>,
}

impl Panel<'_> {
    pub fn draw(self, area: &DrawingArea<SVGBackend<'_>, Shift>, curves: &[Curve]) -> Result {
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(area);
        chart
            .caption(self.title, ("sans-serif", 19))
            .margin(14)
            .x_label_area_size(42)
            .y_label_area_size(62);
        let ticks = |range: &Range<f64>| {
            if self.is_logarithmic { (range.end - range.start) as usize + 1 } else { 6 }
        };
        let (x_ticks, y_ticks) = (ticks(&self.x.1), ticks(&self.y.1));
        let mut chart = chart.build_cartesian_2d(self.x.1, self.y.1)?;
        let label = |value: &f64| match value.round() as i32 {
            _ if !self.is_logarithmic => format!("{value:.1}"),
            power @ -2..=3 => 10f64.powi(power).to_string(),
            power => format!("1e{power}"),
        };
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(self.x.0)
            .y_desc(self.y.0)
            .x_labels(x_ticks)
            .y_labels(y_ticks)
            .max_light_lines(0);
        mesh.label_style(("sans-serif", 15))
            .x_label_formatter(&label)
            .y_label_formatter(&label)
            .draw()?;
        for (Curve { name, points, has_line, has_dots }, colour) in curves.iter().zip(COLOURS) {
            let pieces = points.split(|point| !point.1.is_finite());
            let lines = pieces
                .clone()
                .filter(|_| *has_line)
                .map(|piece| PathElement::new(piece, colour.stroke_width(2)));
            let key = move |(x, y)| Rectangle::new([(x, y - 2), (x + 16, y + 2)], colour.filled());
            chart.draw_series(lines)?.label(name).legend(key);
            let dots = pieces.flatten().filter(|_| *has_dots);
            chart.draw_series(
                dots.map(|&point| Circle::new(point, 2 + i32::from(*has_line), colour.filled())),
            )?;
        }
        if let Some(position) = self.legend {
            let mut legend = chart.configure_series_labels();
            legend
                .position(position)
                .label_font(("sans-serif", 15))
                .background_style(WHITE.mix(0.85))
                .draw()?;
        }
        Ok(())
    }
}
