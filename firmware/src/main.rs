//! Uses picogp on a microcontroller with no allocator, and checks the answers against the desktop's.

#![no_std]
#![no_main]

#[allow(dead_code, reason = "some constants are for C")]
#[allow(clippy::approx_constant, reason = "data may fall near a named constant")]
mod reference {
    include!(concat!(env!("OUT_DIR"), "/reference.rs"));
}
mod counts;
mod drift;
mod fixed;
mod kernels;
mod learners;
mod nesting;
mod posterior;
mod report;
mod training;
mod windows;

#[cfg(target_arch = "arm")]
use cortex_m_rt::entry;
use picogp::Error;
use picogp::file::{Aligned, ModelFile};
use report::Report;
#[cfg(target_arch = "riscv32")]
use riscv_rt::entry;

#[entry]
fn main() -> ! {
    let mut report = Report::default();
    if let Err(error) = check(&mut report) {
        report.check("a call was refused", false, error);
    }
    report.finish()
}

fn check(report: &mut Report) -> Result<(), Error> {
    posterior::check_f32(report)?;
    learners::check(report)?;
    fixed::check(report)?;
    // Beside the rest, these would overflow their flash.
    if !reference::IS_MICROBIT && !reference::IS_CORTEX_M55 {
        windows::check(report)?;
        training::check(report)?;
    }
    if !reference::IS_MICROBIT && !reference::IS_CORTEX_M4F {
        kernels::check(report)?;
    }
    // One target stands for all in these, which are slow to compile.
    if reference::IS_CORTEX_M4F {
        posterior::check_f64(report)?;
        posterior::check_points(report)?;
        counts::check(report)?;
        nesting::check(report);
    }
    Ok(())
}

fn open(bytes: &'static Aligned<[u8]>) -> ModelFile<'static, f32> {
    ModelFile::open(&bytes.0).unwrap_or_else(|error| panic!("{error}"))
}

/// The answer for each item, or the first error.
fn try_map<I, R: Copy + Default, const N: usize>(
    items: &[I; N],
    mut answer: impl FnMut(&I) -> Result<R, Error>,
) -> Result<[R; N], Error> {
    let mut answers = [R::default(); N];
    for (out, item) in answers.iter_mut().zip(items) {
        *out = answer(item)?;
    }
    Ok(answers)
}
