//! Start-up for QEMU's mps2-an386. Output and the exit status reach the host by semihosting, and a
//! panic or a fault ends the run with a failure.

#![no_std]

use cortex_m_rt::{ExceptionFrame, exception};
pub use semihosting::{eprintln, println, process::exit};

// The default handler would spin until the timeout.
#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    panic!("hard fault at {:#010x}", frame.pc())
}
