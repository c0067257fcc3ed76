//! Parses, fits and predicts, and checks the answers against scikit-learn's.

use micromath::vector::F32x2;
use picogp::syntax::Cause;
use picogp::{Cg, Error, Gp, Kernel, Mean, Model, PointError, Real, Solver, capacity};

use crate::reference::*;
use crate::report::Report;
use crate::try_map;

const F32_TOLERANCE: f64 = 2e-3;
const F64_TOLERANCE: f64 = 1e-8;

const INPUTS: usize = X[0].len();
/// Each term keeps a point's inputs, and the network keeps 1 + 2·depth numbers more.
const MEMORY: usize = capacity(X.len(), 2 * INPUTS + 1 + 2 * 5);

/// The default would take a fifth of a micro:bit's RAM.
type SmallKernel = Kernel<20>;

#[inline(never)]
pub fn check_f32(report: &mut Report) -> Result<(), Error> {
    check_model(report, "f32 file in flash", &crate::open(POSTERIOR_FILE).model(), F32_TOLERANCE)?;
    report.refused(
        "typo in the kernel",
        "relu_nngp() + rfb(l=1)".parse::<SmallKernel>(),
        |error| error.cause == Cause::UnknownKernel { suggestion: Some("rbf") },
    );

    let kernel: SmallKernel = KERNEL.parse()?;
    let (x, y) = (X.map(|x| x.map(|input| input as f32)), Y.map(|y| y as f32));
    let mut memory = [0.0f32; MEMORY];
    for (name, solver) in
        [("f32 CG", Solver::Cg(Cg::default())), ("f32 Cholesky", Solver::Cholesky)]
    {
        let gp = Gp::new(&kernel).mean(Mean::Zero).solver(solver);
        let model = gp.fit_in(&mut memory[..], &x, &y)?;
        // As the file's model is, so that one copy of the code serves both.
        let model = model.target(0)?;
        check_model(report, name, &model, F32_TOLERANCE)?;

        let mut slopes = [0.0; INPUTS];
        model.mean_gradient(QUERIES[0], &mut slopes)?;
        report.close(format_args!("{name}, gradient"), &slopes, &FIRST_GRADIENT, F32_TOLERANCE);
    }
    Ok(())
}

#[inline(never)]
pub fn check_f64(report: &mut Report) -> Result<(), Error> {
    let kernel: SmallKernel = KERNEL.parse()?;
    let model = Gp::new(&kernel).mean(Mean::Zero).fit_in([0.0f64; MEMORY], X, Y)?;
    check_model(report, "f64 Cholesky", &model, F64_TOLERANCE)
}

#[inline(never)]
pub fn check_points(report: &mut Report) -> Result<(), Error> {
    let model = crate::open(POSTERIOR_FILE).model();
    let means = try_map(&QUERIES, |&[x, y]| model.mean(F32x2 { x: x as f32, y: y as f32 }))?;
    report.close("micromath vector, mean", &means, &MEAN, F32_TOLERANCE);
    report.refused("NaN query", model.mean(F32x2 { x: 0.0, y: f32::NAN }), |error| {
        matches!(error, Error::Point { cause: PointError::NotFinite { input: 1 }, .. })
    });
    Ok(())
}

fn check_model<T: Real + Default + Into<f64>>(
    report: &mut Report,
    name: &str,
    model: &Model<T, impl AsRef<[T]>>,
    tolerance: f64,
) -> Result<(), Error> {
    let predictions = try_map(&QUERIES, |query| model.predict(query))?;
    report.close(format_args!("{name}, mean"), &predictions.map(|p| p.mean), &MEAN, tolerance);
    report.close(format_args!("{name}, sd"), &predictions.map(|p| p.sd()), &SD, tolerance);
    if model.solver() == Solver::Cholesky {
        let found = [model.log_likelihood().map_or(f64::NAN, T::into)];
        report.close(format_args!("{name}, log likelihood"), &found, &LOG_LIKELIHOOD, tolerance);
    }
    Ok(())
}
