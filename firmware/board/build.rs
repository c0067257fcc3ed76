//! Writes the board's memory map for the linker.

use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    // The mps2-an386 has more of both; its sizes here are those of a common Cortex-M4F part.
    let is_microbit = env::var("TARGET")?.starts_with("thumbv6m");
    let (flash, ram) = if is_microbit { ("256K", "16K") } else { ("1M", "256K") };
    let out = env::var("OUT_DIR")?;
    println!("cargo::rustc-link-search={out}");
    println!("cargo::rerun-if-changed=build.rs");
    let map = format!(
        "MEMORY {{
            FLASH : ORIGIN = 0x00000000, LENGTH = {flash}
            RAM : ORIGIN = 0x20000000, LENGTH = {ram}
        }}"
    );
    Ok(fs::write(format!("{out}/memory.x"), map)?)
}
