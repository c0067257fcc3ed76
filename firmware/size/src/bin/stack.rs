//! Measures the stack of a prediction and an update, with 64 points of 4 inputs.

#![no_std]
#![no_main]

use core::hint::black_box;

use board::{exit, measure_stack, println};
use picogp::online::Window;
use picogp::{Gp, capacity};
use picogp_macros::kernel;

const POINTS: usize = 64;
const LIMIT: usize = 1024;

#[cortex_m_rt::entry]
fn main() -> ! {
    let point = |i: usize| [3, 5, 7, 11].map(|period| (i % period) as f32);
    let (points, targets) = ((0..POINTS).map(point), (0..POINTS).map(|i| point(i)[0]));
    let (memory, kernel) =
        (&mut [0.0f32; capacity(POINTS, 4)][..], kernel!("rbf(l=2) + white(v=0.01)"));
    let model = Gp::new(&kernel).fit_in(memory, points, targets).unwrap();
    let memory = &mut [0.0f32; Window::capacity(POINTS, 4, 1)][..];
    let mut learner = Window::new(POINTS).start(&model, memory).unwrap();

    let next = black_box(point(POINTS));
    let jobs = [
        ("predict", measure_stack(|| model.predict(next).is_ok())),
        ("learn", measure_stack(|| learner.learn(next, next[0]).is_ok())),
        ("predict from the learner", measure_stack(|| learner.predict(next).is_ok())),
    ];
    let mut passed = true;
    for (job, (worked, [bytes, _])) in jobs {
        println!("stack to {job}: {bytes} bytes, of at most {LIMIT}");
        passed &= worked && bytes <= LIMIT;
    }
    exit(i32::from(!passed))
}
