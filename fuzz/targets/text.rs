#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| picogp_fuzz::text::run(bytes));
