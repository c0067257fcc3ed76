//! Start-up for QEMU's mps2-an386 and micro:bit. Output and the exit status reach the host by
//! semihosting, and a panic or a fault ends the run with a failure.

#![no_std]

use cortex_m_rt::{ExceptionFrame, exception};
pub use semihosting::{eprintln, println, process::exit};

// The default handler would spin until the timeout.
#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    panic!("hard fault at {:#010x}", frame.pc())
}

const PAINT: u32 = 0xc5c5_c5c5;

/// Runs `work`, and returns its result with the bytes of stack that it took and that it left.
#[inline(never)]
pub fn measure_stack<R>(work: impl FnOnce() -> R) -> (R, [usize; 2]) {
    #[inline(never)]
    fn apart<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    let top: usize;
    // SAFETY: this only reads the stack pointer.
    unsafe { core::arch::asm!("mov {}, sp", out(reg) top) };
    let bottom = cortex_m_rt::heap_start();
    let free = (top - bottom.addr()) / 4;
    // SAFETY: with no heap and no interrupts, nothing lives between the statics and the stack.
    (0..free).for_each(|word| unsafe { bottom.add(word).write_volatile(PAINT) });
    let result = apart(work);
    // SAFETY: as above.
    let left =
        (0..free).take_while(|&word| unsafe { bottom.add(word).read_volatile() } == PAINT).count();
    (result, [4 * (free - left), 4 * left])
}
