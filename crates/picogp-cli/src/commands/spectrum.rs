//! `picogp spectrum`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use picogp::analysis;
use serde_json::json;

use super::points::{Points, PointsFile, in_text};
use crate::chart::{self, Axis, GREY, Marks, Panel, Plotting, Scale, colour, ends, evenly};
use crate::kernel_text::KernelText;
use crate::output::{note, report};
use crate::progress;
use crate::queries::Queries;
use crate::table::Reading;

/// How many eigenvalues or eigenfunctions are shown by default.
const TOP: usize = 10;
/// The most eigenfunctions in a picture.
const DRAWN: usize = 5;

/// Print a kernel's eigenvalues on some points and its effective dimensions, or its eigenfunctions
#[derive(Args)]
#[command(after_help = "Examples:\n  picogp spectrum 'rbf(l=2) + white(v=0.01)' points.csv\n  \
                        picogp spectrum 'rbf(l=2)' points.csv --top 4 --at grid.csv")]
pub struct Spectrum {
    /// The kernel's text
    #[arg(allow_hyphen_values = true)]
    kernel: String,
    #[command(flatten)]
    points: PointsFile,
    /// How many eigenvalues or eigenfunctions to print [default: 10, or all with --json]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    top: Option<u32>,
    /// Print the eigenfunctions at these points, as CSV; columns are found by name
    #[arg(long, value_name = "NEW.csv", conflicts_with = "json")]
    at: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    plotting: Plotting,
    #[command(flatten)]
    reading: Reading,
}

impl Spectrum {
    pub fn run(self) -> Result<()> {
        let text = KernelText::parse(&self.kernel)?;
        let path = &self.points.path;
        let picture = self.plotting.destination(&[path, self.at.as_ref().unwrap_or(path)])?;
        let points = self.points.read(&self.reading)?;
        let top = self.top.map_or(if self.json { usize::MAX } else { TOP }, |top| top as usize);
        let queries = self
            .at
            .as_ref()
            .map(|path| Queries::open(path, &points.names, &points.kinds, &self.reading));
        let queries = queries.transpose()?;

        let drawn = if picture.is_some() && points.names.len() == 1 { top.min(DRAWN) } else { 0 };
        let functions = if queries.is_some() { top } else { drawn };
        let spectrum = progress::during("decomposing", || {
            analysis::Spectrum::new(&text.kernel, points.rows.points(), functions)
        });
        let spectrum = spectrum.map_err(|error| points.explain(error, &text))?;
        if let Some(picture) = picture {
            chart::save(&picture, &panels(&spectrum, &points)?, 2)?;
        }
        let Some(queries) = queries else {
            let eigenvalues = spectrum.eigenvalues();
            let fields = json!({
                "kernel": text.kernel.to_string(),
                "points": eigenvalues.len(),
                "variance": spectrum.variance(),
                "rank": spectrum.rank(),
                "effective_dims": spectrum.effective_dimensions(),
                "dims_99": spectrum.dimensions_for(0.99),
                "learned_dims": spectrum.degrees_of_freedom(),
                "eigenvalues": eigenvalues[..top.min(eigenvalues.len())],
            });
            return report(&fields, self.json);
        };

        let found = spectrum.functions();
        ensure!(found > 0, "the kernel is 0 on these points, so it has no eigenfunctions");
        if found < top {
            note(format_args!("note: the kernel has rank {found} on these points"));
        }
        let header: Vec<String> = (1..=found).map(|i| format!("phi{i}")).collect();
        queries.print(
            &header,
            |rows| spectrum.eigenfunctions(rows.points()).map_err(|error| in_text(error, &text)),
            |csv, values| csv.cells(values),
        )
    }
}

/// The eigenvalues that are not zero and, with one input, the first eigenfunctions.
fn panels(spectrum: &analysis::Spectrum<'_>, points: &Points) -> Result<Vec<Panel>> {
    let mut values =
        Panel::new("", Axis::new("place", Scale::Count), Axis::new("eigenvalue", Scale::Log));
    let dots = (1..).zip(&spectrum.eigenvalues()[..spectrum.rank()]);
    values.add(
        "",
        GREY,
        Marks::Dots(dots.map(|(place, &value)| [f64::from(place), value]).collect()),
    );
    let ([name], count @ 1..) = (&points.names[..], spectrum.functions()) else {
        return Ok(vec![values]);
    };

    let grid: Vec<f64> = evenly(ends(points.rows.numbers.iter().copied()), 400).collect();
    let found = spectrum.eigenfunctions(&grid)?;
    let mut functions = Panel::new(
        "",
        Axis::of_input(name, &points.kinds[0]),
        Axis::new("eigenfunction", Scale::Linear),
    );
    for i in 0..count.min(DRAWN) {
        let curve = grid.iter().zip(found.chunks(count)).map(|(&x, all)| [x, all[i]]);
        functions.add(format!("phi{}", i + 1), colour(i), Marks::Line(curve.collect()));
    }
    Ok(vec![values, functions])
}
