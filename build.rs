//! Tells the library when firmware is built for size, or not optimised at all.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(small)");
    let for_size = matches!(var("OPT_LEVEL").as_deref(), Ok("s" | "z" | "0"));
    if for_size && var("CARGO_FEATURE_STD").is_err() {
        println!("cargo::rustc-cfg=small");
    }
}
