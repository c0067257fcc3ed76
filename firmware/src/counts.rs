//! Counts the instructions in a call, for comparison with the same call from C.

use core::hint::black_box;

use picogp::Error;
use picogp::online::Window;

use crate::reference::{BENCHMARK_ANSWER, BENCHMARK_FILE, BENCHMARK_QUERY};
use crate::report::Report;

#[inline(never)]
pub fn check(report: &mut Report) -> Result<(), Error> {
    let model = black_box(crate::open(BENCHMARK_FILE).model());
    let query = &black_box(BENCHMARK_QUERY.map(|input| input as f32));
    let mean = counted("mean", || model.mean(query))?;
    let sd = counted("predict", || model.predict(query))?.sd();
    report.close("rbf, mean and sd", &[mean, sd], &BENCHMARK_ANSWER, 1e-4);

    let mut memory = [0.0f32; Window::capacity(64, 4, 1)];
    let mut learner = Window::new(64).start(&model, &mut memory[..])?;
    counted("learn", || learner.learn(query, mean))?;
    Ok(())
}

fn counted<R>(name: &str, work: impl FnOnce() -> R) -> R {
    let (result, instructions) = board::count(work);
    board::println!("     instructions in {name}: {instructions}");
    result
}
