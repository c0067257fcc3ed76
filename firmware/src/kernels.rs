//! Checks every kernel against other libraries' values.
//!
//! A build for size has its own evaluator, and one for Helium its own instructions.

use core::cmp::max_by;

use picogp::{Error, Gp, Kernel};

use crate::reference::KERNELS;
use crate::report::Report;

/// Relative to a kernel's largest value.
const TOLERANCE: f64 = 1e-4;
const MOST_POINTS: usize = 10;
const MEMORY: usize = 1 << 13;

#[inline(never)]
pub fn check(report: &mut Report) -> Result<(), Error> {
    let (memory, scratch) = (&mut [0.0f32; MEMORY][..], &mut [0.0f32; MEMORY][..]);
    let mut worst = (0.0, "");
    for (text, points, expected) in KERNELS {
        let kernel: Kernel<32> = text.parse()?;
        // One point that says next to nothing leaves the prior.
        let model = Gp::new(&kernel).noise(1e12).fit_in(&mut *memory, &points[..1], [0.0f32])?;
        let found = &mut [0.0; MOST_POINTS * MOST_POINTS][..points.len() * points.len()];
        model.covariance_in(scratch, points, found)?;

        // The reference has the first points against the rest.
        let largest = expected.iter().copied().flatten().fold(0.0, |most, k| k.abs().max(most));
        let rows = found.chunks(points.len()).map(|row| &row[expected.len()..]);
        let pairs = rows.zip(expected).flat_map(|(found, expected)| found.iter().zip(*expected));
        for (&found, expected) in pairs {
            let error = (f64::from(found) - expected).abs() / largest;
            worst = max_by(worst, (error, text), |a, b| a.0.total_cmp(&b.0));
        }
    }
    let (error, text) = worst;
    let detail = format_args!("off by {error:.1e} in {text}, limit {TOLERANCE:e}");
    report.check(format_args!("{} kernels", KERNELS.len()), error <= TOLERANCE, detail);
    Ok(())
}
