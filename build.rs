//! Gives short names to the combinations of features and targets that the library tells apart.

use std::env::var;

fn main() {
    let has = |feature: &str| var(format!("CARGO_FEATURE_{feature}")).is_ok();
    let (is_small, arch) = (has("SMALL"), var("CARGO_CFG_TARGET_ARCH").unwrap_or_default());
    let has_simd = has("STD") && !is_small;
    // Stable Rust has no `target_feature` for Arm's Helium.
    let flags = var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let helium = ["+mve", "cortex-m52", "cortex-m55", "cortex-m85"];
    let names = [
        ("small", is_small),
        ("simd", has_simd),
        ("avx", has_simd && arch == "x86_64"),
        ("neon", has_simd && arch == "aarch64"),
        ("helium", helium.iter().any(|name| flags.contains(name))),
        // Unoptimised loops are not worth compiling ahead of their use.
        ("precompiled", has_simd && matches!(var("OPT_LEVEL").as_deref(), Ok("1" | "2" | "3"))),
    ];
    println!("cargo::rerun-if-changed=build.rs");
    for (name, holds) in names {
        println!("cargo::rustc-check-cfg=cfg({name})");
        if holds {
            println!("cargo::rustc-cfg={name}");
        }
    }
}
