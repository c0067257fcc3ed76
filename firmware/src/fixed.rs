//! A model in fixed point gives the desktop's very bits.

use picogp::Error;
use picogp::file::IntegerFile;

use crate::reference::{FIXED_FILE, FIXED_MEAN, FIXED_POINT};
use crate::report::Report;

#[inline(never)]
pub fn check(report: &mut Report) -> Result<(), Error> {
    let file = IntegerFile::open(&FIXED_FILE.0).unwrap_or_else(|error| panic!("{error}"));
    file.self_test()?;
    let mean = file.model().mean(&FIXED_POINT)?;
    let detail = format_args!("{mean}, after {} test vectors", file.test_vectors());
    report.check("fixed point, mean", [mean] == FIXED_MEAN, detail);
    Ok(())
}
