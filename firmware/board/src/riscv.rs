//! QEMU's RISC-V `virt` board.

use core::arch::asm;

pub use riscv_rt::heap_start;

// The default handler would spin until the timeout.
#[unsafe(export_name = "ExceptionHandler")]
extern "C" fn on_exception(_: &riscv_rt::TrapFrame) -> ! {
    panic!("the processor raised an exception")
}

#[inline(always)]
pub fn stack_pointer() -> usize {
    let top;
    // SAFETY: this only reads the stack pointer.
    unsafe { asm!("mv {}, sp", out(reg) top) };
    top
}

#[inline(always)]
pub fn start_counter() -> u32 {
    let retired;
    // SAFETY: this only reads a counter.
    unsafe { asm!("csrr {}, minstret", out(reg) retired) };
    retired
}

#[inline(always)]
pub fn instructions_since(start: u32) -> u32 {
    start_counter().wrapping_sub(start)
}
