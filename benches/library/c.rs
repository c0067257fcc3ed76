//! The same calls through the C interface, which is in f32.

#![allow(unsafe_code, reason = "these are C's functions; every pointer here is to a live local")]

use std::mem::zeroed;
use std::ptr::null_mut;

use criterion::Criterion;
use picogp::online::Window;
use picogp::{Gp, Kernel};
use picogp_capi::*;

use crate::Rows;
use crate::cases::{Case, points, target};

fn ok(status: picogp_status) -> Result<(), picogp_status> {
    (status == picogp_status::PICOGP_OK).ok_or(status)
}

fn narrow(numbers: impl IntoIterator<Item = f64>) -> Vec<f32> {
    numbers.into_iter().map(|number| number as f32).collect()
}

pub fn calls(criterion: &mut Criterion, case: Case) {
    let mut rows = Rows::new(criterion, format!("c/{}", case.name()));
    let (Case { n, d, .. }, text, [row, solve, fit]) = (case, case.text(), case.costs());
    let (x, later) = (points(n, d), case.later_points(if case.is_plain() { 9999 } else { 1 }));
    let [y, readings] = [&x, &later].map(|points| narrow(points.chunks(d).map(target)));
    let (x, later) = (narrow(x), narrow(later));
    let footprint = Gp::new(&Kernel::parse(&text).unwrap()).footprint(n, d, 1).unwrap();
    let (mut memory, mut slopes) = (vec![0.0; footprint.memory], vec![0.0; d]);

    unsafe {
        let (mut kernel, mut model, mut learner) = (zeroed(), zeroed(), zeroed());
        let (mut mean, mut prediction, none) = (0.0, zeroed(), null_mut());
        ok(picogp_kernel_parse(text.as_ptr().cast(), text.len(), &mut kernel, none)).unwrap();
        let (x, y, query, room) = (x.as_ptr(), y.as_ptr(), later.as_ptr(), memory.as_mut_ptr());
        let mut refit =
            || ok(picogp_fit(&kernel, x, y, n, d, 0, room, memory.len(), &mut model, none));
        refit().unwrap();
        rows.time("fit", fit, refit);
        rows.time("mean", row, || ok(picogp_mean(&model, query, d, &mut mean)));
        rows.time("predict", row + solve, || {
            ok(picogp_predict(&model, query, d, &mut prediction, 1))
        });
        rows.time("mean_gradient", 3 * row, || {
            ok(picogp_gradient(&model, query, d, slopes.as_mut_ptr(), null_mut()))
        });
        if !case.is_plain() {
            return;
        }

        let mut memory = vec![0.0; Window::capacity(n, d, 1)];
        let (room, floats) = (memory.as_mut_ptr(), memory.len());
        ok(picogp_window_start(&model, n, PICOGP_EVICT_BALANCED, room, floats, &mut learner, none))
            .unwrap();
        let mut stream = later.chunks(d).zip(&readings).cycle();
        rows.time("window", row + 5 * solve, || {
            let (point, reading) = stream.next().unwrap();
            ok(picogp_learn(&mut learner, point.as_ptr(), d, reading, 1, null_mut()))
        });
    }
}
