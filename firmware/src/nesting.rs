//! The stack that the deepest kernel text takes to parse.

use core::hint::black_box;

use board::measure_stack;
use picogp::Kernel;
use picogp::syntax::{Cause, MAX_NESTING};

use crate::report::Report;

const LIMIT: usize = 5 * 1024;

pub fn check(report: &mut Report) {
    // These take the parser's deepest paths: to a number, and to a suggestion.
    for (middle, levels, expected) in [
        ("rq(l=[bounded(2.5e-3, 1e-300, 7)])", MAX_NESTING, None),
        ("nngp(act=rleu)", MAX_NESTING, Some(Cause::Misspelt("relu"))),
        ("rbf", MAX_NESTING + 1, Some(Cause::TooDeep)),
    ] {
        let mut text = heapless::String::<256>::new();
        let parts = (0..levels).map(|_| "2*(").chain([middle]).chain((0..levels).map(|_| ")"));
        parts.for_each(|part| text.push_str(part).unwrap());
        let (parsed, [bytes, _]) = measure_stack(|| Kernel::parse(black_box(&text)));
        report.check(
            format_args!("`{middle}` in {levels} parentheses"),
            parsed.err().map(|error| error.cause) == expected && bytes <= LIMIT,
            format_args!("{bytes} bytes of stack, limit {LIMIT}"),
        );
    }
}
