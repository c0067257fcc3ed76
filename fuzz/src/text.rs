//! Text → parse → print → parse.

use picogp::{Gp, Kernel};

/// Text either prints as text that means the same, or has an error that points into it.
pub fn run(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    match text.parse::<Kernel<512>>() {
        Ok(kernel) => {
            let printed = kernel.to_string();
            let again: Kernel<512> = printed.parse().expect(&printed);
            assert_eq!(again, kernel);
            assert_eq!(again.to_string(), printed);
            assert_eq!(again.noise(), kernel.noise());

            let size = |kernel| Gp::new(kernel).footprint(8, again.min_inputs(), 1).ok();
            assert_eq!(size(&again), size(&kernel));
        }
        Err(error) => {
            assert!(text.get(error.span.range()).is_some(), "{error:?}");
            assert!(error.in_text(&text).to_string().ends_with('^'));
        }
    }
}
