//! `picogp limit`.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use clap::Args;
use picogp::analysis::{self, Estimate, Moments};
use picogp::workflow::Z_95;

use super::points::PointsFile;
use crate::chart::{self, Axis, Marks, Panel, Plotting, Scale, colour};
use crate::kernel_text::KernelText;
use crate::progress;
use crate::table::Reading;

/// The most pairs of points in a picture.
const DRAWN: usize = 6;

/// Draw random networks of growing width, and print their covariance and kurtosis beside the kernel
#[derive(Args)]
#[command(
    after_help = "Example:\n  picogp limit 'tanh_nngp(depth=3)' points.csv --widths 4,32,256"
)]
pub struct Limit {
    /// One network's kernel: `nngp`, `ntk`, `conv_nngp`, `conv_ntk` or `rnn_nngp`
    #[arg(allow_hyphen_values = true)]
    kernel: String,
    #[command(flatten)]
    points: PointsFile,
    /// The units, or channels, in each hidden layer
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "4,16,64,256", value_parser = clap::value_parser!(u32).range(1..))]
    widths: Vec<u32>,
    /// How many networks of each width
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(2..))]
    draws: u32,
    /// The same seed gives the same networks
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    plotting: Plotting,
    #[command(flatten)]
    reading: Reading,
}

impl Limit {
    pub fn run(mut self) -> Result<()> {
        let text = KernelText::parse(&self.kernel)?;
        let picture = self.plotting.destination(&[&self.points.path])?;
        let points = self.points.read(&self.reading)?;
        let limit = analysis::Limit::new(&text.kernel, points.rows.points())
            .map_err(|error| points.explain(error, &text))?;

        self.widths.sort_unstable();
        self.widths.dedup();
        // The widest goes first, so that a job that is too large is refused at once.
        let mut measured = Vec::new();
        for &width in self.widths.iter().rev() {
            let measure = || limit.measure(width as usize, self.draws as usize, self.seed);
            measured.push((width, progress::during("drawing networks", measure)?));
        }
        measured.reverse();
        if let Some(picture) = picture {
            chart::save(&picture, &panels(&measured), 2)?;
        }
        print(&measured)
    }
}

fn print(measured: &[(u32, Vec<Moments>)]) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "width,i,j,kernel,covariance,covariance_se,kurtosis,kurtosis_se")?;
    for (width, pairs) in measured {
        for Moments { points: [i, j], kernel, covariance, kurtosis } in pairs {
            write!(out, "{width},{},{},{kernel:?}", i + 1, j + 1)?;
            for estimate in [covariance, kurtosis] {
                write!(out, ",{:?},{:?}", estimate.value, estimate.error)?;
            }
            writeln!(out)?;
        }
    }
    Ok(out.flush()?)
}

/// The first pairs' moments against the width, each with its 95% band and its limit.
fn panels(measured: &[(u32, Vec<Moments>)]) -> [Panel; 2] {
    let panel = |name: &str, title: &str, moment: fn(&Moments) -> (&Estimate, f64)| {
        let mut panel =
            Panel::new(title, Axis::new("width", Scale::Log), Axis::new(name, Scale::Linear));
        for (pair, first) in measured[0].1.iter().enumerate().take(DRAWN) {
            let widths =
                || measured.iter().map(|(width, pairs)| (f64::from(*width), moment(&pairs[pair])));
            let found: Vec<_> = widths().map(|(width, (found, _))| [width, found.value]).collect();
            let band = widths().map(|(width, (found, _))| {
                [width, found.value - Z_95 * found.error, found.value + Z_95 * found.error]
            });
            let limit = widths().map(|(width, (_, limit))| [width, limit]);
            let ([i, j], colour) = (first.points.map(|point| point + 1), colour(pair));
            panel.add("", colour, Marks::Band(band.collect()));
            panel.add("", colour, Marks::Dashes(limit.collect()));
            panel.add("", colour, Marks::Dots(found.clone()));
            panel.add(format!("points {i}, {j}"), colour, Marks::Line(found));
        }
        panel
    };
    [
        panel("covariance", "dashes: the kernel", |pair| (&pair.covariance, pair.kernel)),
        panel("excess kurtosis", "dashes: a Gaussian", |pair| (&pair.kurtosis, 0.0)),
    ]
}
