//! Writes the board's memory map for the linker, and its clock rate.

use std::{env, error::Error, fs};

const RISCV_REGIONS: &str = r#"
    REGION_ALIAS("REGION_TEXT", FLASH);
    REGION_ALIAS("REGION_RODATA", FLASH);
    REGION_ALIAS("REGION_DATA", RAM);
    REGION_ALIAS("REGION_BSS", RAM);
    REGION_ALIAS("REGION_HEAP", RAM);
    REGION_ALIAS("REGION_STACK", RAM);"#;

fn main() -> Result<(), Box<dyn Error>> {
    // Only the micro:bit's sizes are the board's own. The rest are those of common parts.
    let arm = ["0x00000000", "0x20000000"];
    let target = env::var("TARGET")?;
    let ([flash, ram], [flash_size, ram_size], megahertz) = match target.as_str() {
        "thumbv6m-none-eabi" => (arm, ["256K", "16K"], 16),
        "thumbv8m.main-none-eabihf" => (arm, ["512K", "256K"], 32),
        "riscv32imac-unknown-none-elf" => (["0x80000000", "0x80100000"], ["1M", "256K"], 1000),
        _ => (arm, ["1M", "256K"], 25),
    };
    let regions = if target.starts_with("riscv") { RISCV_REGIONS } else { "" };
    let out = env::var("OUT_DIR")?;
    println!("cargo::rustc-link-search={out}");
    println!("cargo::rerun-if-changed=build.rs");
    let map = format!(
        "MEMORY {{
            FLASH : ORIGIN = {flash}, LENGTH = {flash_size}
            RAM : ORIGIN = {ram}, LENGTH = {ram_size}
        }}{regions}"
    );
    fs::write(format!("{out}/megahertz.rs"), format!("{megahertz}"))?;
    Ok(fs::write(format!("{out}/memory.x"), map)?)
}
