//! Parses a kernel, trains, fits and predicts on a Cortex-M4F with no allocator, and checks the answers
//! against scikit-learn's and the desktop's.

#![no_std]
#![no_main]

#[allow(clippy::approx_constant, reason = "data may fall near a named constant")]
mod reference {
    include!(concat!(env!("OUT_DIR"), "/reference.rs"));
}
mod report;
mod training;

use micromath::vector::F32x2;
use picogp::file::{Aligned, ModelFile};
use picogp::syntax::Cause;
use picogp::{Cg, Error, Gp, Kernel, Mean, Model, PointError, Real, Solver, capacity};
use reference::{FIRST_GRADIENT, INPUTS, KERNEL, LOG_LIKELIHOOD, MEAN, NOISE, QUERIES, SD, X, Y};
use report::Report;

const F32_TOLERANCE: f64 = 2e-3;
const F64_TOLERANCE: f64 = 1e-8;

/// Each term keeps a point's inputs, and the network keeps 1 + 2·depth numbers more.
const MEMORY: usize = capacity(X.len(), 2 * INPUTS + 1 + 2 * 5);

static FLASH: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/model.pgp")));

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut report = Report::default();
    if let Err(error) = check_fits(&mut report) {
        report.check("fit", false, error);
    }
    if let Err(error) = training::check(&mut report) {
        report.check("training", false, error);
    }
    match ModelFile::<f32>::open(&FLASH.0) {
        Ok(file) => check_model(&mut report, "f32 file in flash", &file.model(), F32_TOLERANCE),
        Err(error) => report.check("f32 file in flash", false, error),
    }
    report.refused("typo in the kernel", Kernel::parse("relu_nngp() + rfb(l=1)"), |error| {
        error.cause == Cause::UnknownKernel { suggestion: Some("rbf") }
    });
    report.finish()
}

fn check_fits(report: &mut Report) -> Result<(), Error> {
    let kernel = Kernel::parse(KERNEL)?;
    let gp = Gp::new(&kernel).noise(NOISE).mean(Mean::Zero);
    let (x, y) = (X.map(|x| x.map(|input| input as f32)), Y.map(|y| y as f32));
    let mut memory = [0.0f32; MEMORY];

    let model = gp.fit_in(&mut memory[..], x, y)?;
    check_model(report, "f32 Cholesky", &model, F32_TOLERANCE);

    let mut slopes = [0.0; INPUTS];
    let slopes = model.mean_gradient(QUERIES[0], &mut slopes).map(|_| slopes);
    let slopes = core::array::from_fn(|input| slopes.map(|slopes| slopes[input]));
    report.close("f32 gradient", slopes, FIRST_GRADIENT, F32_TOLERANCE);

    let readings = QUERIES.map(|[x, y]| F32x2 { x: x as f32, y: y as f32 });
    let means = readings.map(|reading| model.mean(reading));
    report.close("micromath vector, mean", means, MEAN, F32_TOLERANCE);
    report.refused("NaN query", model.predict([0.0, f32::NAN]), |error| {
        matches!(error, Error::Point { cause: PointError::NotFinite { input: 1 }, .. })
    });

    let model = gp.solver(Solver::Cg(Cg::default())).fit_in(&mut memory[..], x, y)?;
    check_model(report, "f32 CG", &model, F32_TOLERANCE);

    let model = gp.fit_in([0.0f64; MEMORY], X, Y)?;
    check_model(report, "f64 Cholesky", &model, F64_TOLERANCE);
    Ok(())
}

fn check_model<T: Real + Into<f64>>(
    report: &mut Report,
    name: &str,
    model: &Model<T, impl AsRef<[T]>>,
    tolerance: f64,
) {
    let predictions = QUERIES.map(|query| model.predict(query));
    let (means, sds) = (predictions.map(|p| Ok(p?.mean)), predictions.map(|p| Ok(p?.sd())));
    report.close(format_args!("{name}, mean"), means, MEAN, tolerance);
    report.close(format_args!("{name}, sd"), sds, SD, tolerance);
    if model.solver() == Solver::Cholesky {
        let found = model.log_likelihood().map_or(f64::NAN, T::into);
        report.close(
            format_args!("{name}, log likelihood"),
            [Ok(found)],
            [LOG_LIKELIHOOD],
            tolerance,
        );
    }
}
