//! The Cortex-M boards.

pub use cortex_m_rt::heap_start;
use cortex_m_rt::{ExceptionFrame, exception};

// The default handler would spin until the timeout.
#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    panic!("hard fault at {:#010x}", frame.pc())
}

#[inline(always)]
pub fn stack_pointer() -> usize {
    let top;
    // SAFETY: this only reads the stack pointer.
    unsafe { core::arch::asm!("mov {}, sp", out(reg) top) };
    top
}

const CONTROL: *mut u32 = 0xe000_e010_usize as _;
const RELOAD: *mut u32 = 0xe000_e014_usize as _;
const VALUE: *mut u32 = 0xe000_e018_usize as _;
const ON_PROCESSOR_CLOCK: u32 = 0b101;
const LARGEST: u32 = 0xff_ffff;

/// With `-icount shift=7`, QEMU lets 2^7 ns pass for each instruction.
const INSTRUCTION_NS: u64 = 128;
const MEGAHERTZ: u64 = include!(concat!(env!("OUT_DIR"), "/megahertz.rs"));

#[inline(always)]
pub fn start_counter() -> u32 {
    // SAFETY: these are SysTick's registers, and nothing else uses them.
    unsafe {
        RELOAD.write_volatile(LARGEST);
        CONTROL.write_volatile(ON_PROCESSOR_CLOCK);
        VALUE.read_volatile()
    }
}

#[inline(always)]
pub fn instructions_since(start: u32) -> u32 {
    // SAFETY: reading the timer has no effect.
    let ticks = start.wrapping_sub(unsafe { VALUE.read_volatile() }) & LARGEST;
    (u64::from(ticks) * 1000 / (MEGAHERTZ * INSTRUCTION_NS)) as u32
}
