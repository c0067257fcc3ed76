//! Tells the library how it is being optimised, and for what.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(small, precompiled, helium)");
    let for_speed = matches!(var("OPT_LEVEL").as_deref(), Ok("1" | "2" | "3"));
    match (var("CARGO_FEATURE_STD").is_ok(), for_speed) {
        (false, false) => println!("cargo::rustc-cfg=small"),
        (true, true) => println!("cargo::rustc-cfg=precompiled"),
        _ => {}
    }
    // Stable Rust has no `target_feature` for Arm's Helium.
    let flags = var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    if ["+mve", "cortex-m52", "cortex-m55", "cortex-m85"].iter().any(|name| flags.contains(name)) {
        println!("cargo::rustc-cfg=helium");
    }
}
