//! Prints a line per check, and keeps the score.

use core::fmt::Display;

use board::{exit, println};

#[derive(Default)]
pub struct Report {
    passed: u32,
    failed: u32,
}

impl Report {
    pub fn check(&mut self, name: impl Display, passed: bool, detail: impl Display) {
        *(if passed { &mut self.passed } else { &mut self.failed }) += 1;
        println!("{} {name}: {detail}", if passed { "ok  " } else { "FAIL" });
    }

    /// Checks that each value is within `tolerance` of the expected one.
    pub fn close(
        &mut self,
        name: impl Display,
        values: &[impl Into<f64> + Copy],
        expected: &[f64],
        tolerance: f64,
    ) {
        assert_eq!(values.len(), expected.len());
        let errors = values.iter().zip(expected).map(|(&value, expected)| value.into() - expected);
        // `f64::max` would drop a NaN; this order ranks it highest.
        let worst = errors.map(f64::abs).max_by(f64::total_cmp).unwrap_or(f64::NAN);
        self.check(
            name,
            worst <= tolerance,
            format_args!("off by {worst:.1e}, limit {tolerance:e}"),
        );
    }

    /// Checks that `result` is an error, and the expected one.
    pub fn refused<T, E: Display>(
        &mut self,
        name: &str,
        result: Result<T, E>,
        expected: impl FnOnce(&E) -> bool,
    ) {
        match result {
            Ok(_) => self.check(name, false, "accepted"),
            Err(error) => self.check(name, expected(&error), error),
        }
    }

    pub fn finish(self) -> ! {
        println!("{} passed, {} failed", self.passed, self.failed);
        exit(i32::from(self.failed > 0))
    }
}
