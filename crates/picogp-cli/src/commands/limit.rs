//! `picogp limit`.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use clap::Args;
use picogp::analysis::{self, Moments};

use super::spectrum::{Points, explain};
use crate::kernel_text::KernelText;
use crate::table::Reading;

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
    points: Points,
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
    reading: Reading,
}

impl Limit {
    pub fn run(mut self) -> Result<()> {
        let text = KernelText::parse(&self.kernel)?;
        let (title, _, rows) = self.points.read(&self.reading)?;
        let limit = analysis::Limit::new(&text.kernel, rows.points())
            .map_err(|error| explain(error, &text, &title, &rows.lines))?;

        self.widths.sort_unstable();
        self.widths.dedup();
        // The widest goes first, so that a job that is too large is refused at once.
        let mut measured = Vec::new();
        for &width in self.widths.iter().rev() {
            measured.push((width, limit.measure(width as usize, self.draws as usize, self.seed)?));
        }
        measured.reverse();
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
