//! Counts executed instructions with the board's 32-bit timer.

use core::{arch::asm, hint::black_box};

const CONTROL: *mut u32 = 0x4000_0000 as _;
const VALUE: *mut u32 = 0x4000_0004 as _;
const RELOAD: *mut u32 = 0x4000_0008 as _;

/// With `-icount shift=7`, QEMU lets 2^7 ns pass for each instruction.
const INSTRUCTION_NS: u64 = 128;
const TICK_NS: u64 = 40;

/// Starts the timer, and checks it on a known number of instructions.
pub fn start() {
    // SAFETY: these are the timer's registers, and nothing else uses them.
    unsafe {
        RELOAD.write_volatile(u32::MAX);
        CONTROL.write_volatile(1);
    }
    // SAFETY: `nop` does nothing.
    let ((), counted) = count(|| unsafe { asm!(".rept 500", "nop", ".endr") });
    assert!((500..510).contains(&counted), "500 instructions were counted as {counted}");
}

/// Returns the result of `work` and the instructions that it took.
#[inline(never)]
pub fn count<T>(work: impl FnOnce() -> T) -> (T, u32) {
    // SAFETY: reading the timer has no effect.
    let now = || unsafe { VALUE.read_volatile() };
    let before = now();
    // Hiding the inputs and the result pins the work between the two readings.
    let result = black_box(black_box(work)());
    let ticks = before.wrapping_sub(now());
    (result, (u64::from(ticks) * TICK_NS / INSTRUCTION_NS) as u32)
}
