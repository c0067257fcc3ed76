//! Start-up for the QEMU boards that `tools/bare-metal` runs. Output and the exit status reach the
//! host by semihosting, and a panic or a fault ends the run with a failure.

#![no_std]

#[cfg_attr(target_arch = "arm", path = "arm.rs")]
#[cfg_attr(target_arch = "riscv32", path = "riscv.rs")]
mod chip;

use core::hint::black_box;

use semihosting::io::Read;
pub use semihosting::{eprintln, println, process::exit};

/// The next byte of the host's standard input, as if from a UART, or `None` at its end.
pub fn read_byte() -> Option<u8> {
    let mut byte = [0];
    semihosting::io::stdin().ok()?.read_exact(&mut byte).ok().map(|()| byte[0])
}

/// Runs `work`, and returns its result with the instructions that it took, up to four million.
#[inline(never)]
pub fn count<R>(work: impl FnOnce() -> R) -> (R, u32) {
    let start = chip::start_counter();
    // Hiding the inputs and the result pins the work between the two readings.
    let result = black_box(black_box(work)());
    (result, chip::instructions_since(start))
}

const PAINT: u32 = 0xc5c5_c5c5;

/// Runs `work`, and returns its result with the bytes of stack that it took and that it left.
#[inline(never)]
pub fn measure_stack<R>(work: impl FnOnce() -> R) -> (R, [usize; 2]) {
    #[inline(never)]
    fn apart<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    let (top, bottom) = (chip::stack_pointer(), chip::heap_start().cast::<u32>());
    let free = (top - bottom.addr()) / 4;
    // SAFETY: with no heap and no interrupts, nothing lives between the statics and the stack.
    (0..free).for_each(|word| unsafe { bottom.add(word).write_volatile(PAINT) });
    let result = apart(work);
    // SAFETY: as above.
    let left =
        (0..free).take_while(|&word| unsafe { bottom.add(word).read_volatile() } == PAINT).count();
    (result, [4 * (free - left), 4 * left])
}
