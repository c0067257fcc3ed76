//! Prints a line per check, and keeps the score.

use core::{cmp::max_by, fmt::Display};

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
    pub fn close<const N: usize>(
        &mut self,
        name: impl Display,
        values: [Result<impl Into<f64>, picogp::Error>; N],
        expected: [f64; N],
        tolerance: f64,
    ) {
        let mut worst = 0.0;
        for (value, expected) in values.into_iter().zip(expected) {
            match value {
                // `f64::max` would drop a NaN; this order ranks it highest.
                Ok(value) => worst = max_by(worst, (value.into() - expected).abs(), f64::total_cmp),
                Err(error) => return self.check(name, false, error),
            }
        }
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
