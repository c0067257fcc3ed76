//! Both learners follow a drifting sensor within the 16 KB of a micro:bit, and check themselves.
//! `../tools/bare-metal --microbit run --release --example learn`

#![no_std]
#![no_main]

use board::{exit, measure_stack, println};
use picogp::Error;
use picogp::file::{Aligned, ModelFile};
use picogp::online::{Basis, Learner, Method, Window};

static FACTORY: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/sensor.pgp")));

const SAMPLES: u16 = 600;
const TOLERANCE: f32 = 0.03;

/// The factory's curve, which drifts by ten times the tolerance.
fn sensor([a, b]: [f32; 2], step: u16) -> f32 {
    2.0 + 0.3 * a - 0.1 * a * a + 0.05 * b + 0.3 * (f32::from(step) / 300.0).min(1.0)
}

fn follow<'m, A: Method>(start: impl FnOnce() -> Result<Learner<f32, &'m mut [f32], A>, Error>) {
    let (Ok(mut learner), [_, mut free]) = measure_stack(start) else { panic!("it did not start") };
    let (mut refused, mut stack) = (0, 0);
    for step in 0..SAMPLES {
        let point =
            [f32::from(step * 37 % 101) / 25.0 - 2.0, f32::from(step * 11 % 29) / 14.0 - 1.0];
        let glitch = [(50, -200.0), (75, f32::NAN)].into_iter().find(|&(at, _)| step % 100 == at);
        let reading = glitch.map_or(sensor(point, step), |(_, reading)| reading);
        let (outcome, [used, left]) = measure_stack(|| learner.learn(point, reading));
        (stack, free) = (stack.max(used), free.min(left));
        match (outcome, glitch) {
            (Ok(_), None) => {}
            (Err(Error::Implausible { .. } | Error::Target(_)), Some(_)) => refused += 1,
            _ => panic!("sample {step} went the wrong way"),
        }
    }
    for point in [[-1.5, 0.5], [0.2, -0.7], [1.4, 0.0]] {
        let (prediction, [used, left]) = measure_stack(|| learner.predict(point));
        (stack, free) = (stack.max(used), free.min(left));
        let is_near = |mean: f32| (mean - sensor(point, SAMPLES)).abs() < TOLERANCE;
        assert!(
            prediction.is_ok_and(|p| is_near(p.mean) && p.sd() < TOLERANCE),
            "it lost the sensor"
        );
    }
    assert!(free > 0, "the stack overflowed");
    let points = learner.points();
    println!(
        "ok   {points} points, {refused} glitches refused; {stack} bytes of stack, {free} left"
    );
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // The macro makes this a safe `&'static mut`.
    static mut MEMORY: [f32; Window::capacity(56, 2, 1)] = [0.0; _];

    let Ok(factory) = ModelFile::<f32>::open(&FACTORY.0).map(|file| file.model()) else { exit(1) };
    println!("     a window and then a basis, in {} bytes", size_of_val(MEMORY));
    follow(|| Window::new(56).start(&factory, &mut MEMORY[..]));
    follow(|| Basis::new(20).forget(0.98).start(&factory, &mut MEMORY[..]));
    exit(0)
}
