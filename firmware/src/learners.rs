//! Both learners follow a drifting sensor, within the 16 KB of a micro:bit.

use picogp::Error;
use picogp::online::{Basis, Learner, Method, Window};

use crate::drift::{BASIS, FORGET, PROBES, SAMPLES, WINDOW, samples, sensor};
use crate::reference::{BASIS_MEAN, FACTORY_FILE, WINDOW_MEAN};
use crate::report::Report;
use crate::try_map;

/// A quarter of the noise's sd, which is the accuracy promise.
const OF_DESKTOP: f64 = 5e-3;
/// A tenth of the drift.
const OF_SENSOR: f64 = 0.03;

#[inline(never)]
pub fn check(report: &mut Report) -> Result<(), Error> {
    let factory = crate::open(FACTORY_FILE).model();
    let mut memory = [0.0f32; Window::capacity(WINDOW, 2, 1)];
    follow(report, "window", Window::new(WINDOW).start(&factory, &mut memory[..])?, WINDOW_MEAN)?;
    let basis = Basis::new(BASIS).forget(FORGET).start(&factory, &mut memory[..])?;
    follow(report, "basis", basis, BASIS_MEAN)
}

fn follow(
    report: &mut Report,
    name: &str,
    mut learner: Learner<f32, &mut [f32], impl Method>,
    desktop: [f64; 3],
) -> Result<(), Error> {
    let is_wrong = |&(point, reading, is_glitch): &([f32; 2], f32, bool)| match learner
        .learn(point, reading)
    {
        Err(Error::Implausible { .. } | Error::Target(_)) => !is_glitch,
        outcome => is_glitch || outcome.is_err(),
    };
    let (wrong, [used, left]) = board::measure_stack(|| samples().filter(is_wrong).count());
    report.check(
        format_args!("{name}, refuses only glitches"),
        wrong == 0 && left > 0,
        format_args!("{wrong} wrong, in {used} bytes of stack with {left} left"),
    );

    let predictions = try_map(&PROBES, |point| learner.predict(point))?;
    let (means, sds) = (predictions.map(|p| p.mean), predictions.map(|p| p.sd()));
    let truth = PROBES.map(|point| sensor(point, SAMPLES).into());
    report.close(format_args!("{name}, mean beside f64"), &means, &desktop, OF_DESKTOP);
    report.close(format_args!("{name}, mean beside the sensor"), &means, &truth, OF_SENSOR);
    report.close(format_args!("{name}, sd"), &sds, &[0.0; 3], OF_SENSOR);
    Ok(())
}
