//! Trains on the device in f32, a step at a time, and compares with the desktop's f64.

use picogp::train::Training;
use picogp::{Error, Gp, Kernel, capacity};

use crate::reference::{QUERIES, TO_TRAIN, TRAINED_LIKELIHOOD, TRAINED_MEAN, X, Y};
use crate::report::Report;
use crate::try_map;

/// Two searches of one optimum stop at slightly different places.
const TOLERANCE: f64 = 0.01;

#[inline(never)]
pub fn check(report: &mut Report) -> Result<(), Error> {
    let (x, y) = (X.map(|x| x.map(|input| input as f32)), Y.map(|y| y as f32));
    let kernel = Kernel::parse(TO_TRAIN)?;
    let mut memory = [0.0f32; 2048];

    let mut trainer = Training::new(Gp::new(&kernel)).start::<_, _, _, 16>(&mut memory, &x, &y)?;
    while trainer.step() {}
    let trained = trainer.finish()?;
    board::println!("     trained in 8 KB and {} steps: {}", trained.evaluations, trained.kernel);
    let likelihood = [trained.objective];
    report.close("f32 training, log likelihood", &likelihood, &TRAINED_LIKELIHOOD, TOLERANCE);

    let mut memory = [0.0f32; capacity(X.len(), X[0].len())];
    let model = trained.gp().fit_in(&mut memory[..], &x, &y)?;
    let means = try_map(&QUERIES, |query| model.mean(query))?;
    report.close("f32 training, mean", &means, &TRAINED_MEAN, TOLERANCE);
    Ok(())
}
