//! `picogp check`.

use anyhow::Result;
use clap::Args;
use picogp::Gp;
use serde_json::json;

use crate::kernel_text::KernelText;
use crate::output::report;

/// Validate a kernel, and print its canonical text and the memory that a model needs
#[derive(Args)]
#[command(
    after_help = "Example:\n  picogp check 'relu_nngp(depth=5, w=2, b=0.05) + rbf(l=1)' --dim 4"
)]
pub struct Check {
    /// The kernel's text
    #[arg(allow_hyphen_values = true)]
    kernel: String,
    /// The number of inputs [default: the fewest that the kernel allows]
    #[arg(long, value_name = "D")]
    dim: Option<usize>,
    /// The number of training points
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    points: u32,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let text = KernelText::parse(&self.kernel)?;
        let dim = self.dim.unwrap_or(text.kernel.min_inputs());
        let footprint = Gp::new(&text.kernel).footprint(self.points as usize, dim, 1);
        let footprint = footprint.map_err(|error| text.explain(error))?;
        let fields = json!({
            "kernel": text.kernel.to_string(),
            "dim": dim,
            "points": self.points,
            "features": footprint.features,
            "model_bytes_f32": footprint.model.saturating_mul(4),
            "model_bytes_f64": footprint.model.saturating_mul(8),
            "fit_bytes_f32": footprint.firmware.saturating_mul(4),
            "fit_bytes_f64": footprint.firmware.saturating_mul(8),
            "scratch_bytes_f32": footprint.scratch.saturating_mul(4),
            "scratch_bytes_f64": footprint.scratch.saturating_mul(8),
        });
        report(&fields, self.json)
    }
}
