//! Trains on the device in f32, a step at a time, and compares with the desktop's f64.

use picogp::train::Training;
use picogp::{Error, Gp, Kernel, capacity};

use crate::reference::{INPUTS, QUERIES, TO_TRAIN, TRAINED_LIKELIHOOD, TRAINED_MEAN, X, Y};
use crate::report::Report;

/// Two searches of one optimum stop at slightly different places.
const TOLERANCE: f64 = 0.01;

pub fn check(report: &mut Report) -> Result<(), Error> {
    let (x, y) = (X.map(|x| x.map(|input| input as f32)), Y.map(|y| y as f32));
    let kernel = Kernel::parse(TO_TRAIN)?;
    let mut memory = [0.0f32; 2048];

    let mut trainer = Training::new(Gp::new(&kernel)).start::<_, _, _, 16>(&mut memory, &x, &y)?;
    while trainer.step() {}
    let trained = trainer.finish()?;
    board::println!("     trained in 8 KB and {} steps: {}", trained.evaluations, trained.kernel);
    report.close(
        "f32 training, log likelihood",
        [Ok(trained.objective)],
        [TRAINED_LIKELIHOOD],
        TOLERANCE,
    );

    let model = trained.gp().fit_fixed::<f32, { capacity(X.len(), INPUTS) }>(x, y)?;
    report.close(
        "f32 training, mean",
        QUERIES.map(|query| model.mean(query)),
        TRAINED_MEAN,
        TOLERANCE,
    );
    Ok(())
}
