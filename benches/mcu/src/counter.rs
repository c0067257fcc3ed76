//! Counts executed instructions, and prints them.

use core::arch::asm;

pub use board::count;

/// Checks the counter on a known number of instructions.
pub fn check() {
    // The first count starts the timer.
    count(|| ());
    // SAFETY: `nop` does nothing.
    let ((), counted) = count(|| unsafe { asm!(".rept 200", "nop", ".endr") });
    assert!((200..210).contains(&counted), "200 instructions were counted as {counted}");
}

pub fn print_row(workload: &str, ours: u32, (best, peer): (u32, &str)) {
    board::println!("{workload}\t{ours}\t{best}\t{peer}\t{:.2}", best as f32 / ours as f32);
}
