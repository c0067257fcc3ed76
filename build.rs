//! Tells the library how it is being optimised.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(small, precompiled)");
    let for_speed = matches!(var("OPT_LEVEL").as_deref(), Ok("1" | "2" | "3"));
    match (var("CARGO_FEATURE_STD").is_ok(), for_speed) {
        (false, false) => println!("cargo::rustc-cfg=small"),
        (true, true) => println!("cargo::rustc-cfg=precompiled"),
        _ => {}
    }
}
