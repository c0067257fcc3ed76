//! picogp for C. `include/picogp.h` is generated from this crate, and `docs/c-api.md` is its manual.
//!
//! # The caller's promise
//!
//! Every function checks its pointers for null, alignment and overlap, and its handles for being
//! open. What no check can see is the one promise that every `unsafe` block here rests on:
//!
//! - a pointer reaches as many items as its length says, and nothing else writes them, or reads
//!   those that the call writes, until the call returns;
//! - the bytes or memory that a handle was opened on stay alive, and the caller leaves them alone,
//!   for as long as it uses the handle.

#![no_std]
#![allow(unsafe_code, reason = "C passes raw pointers")]
#![allow(non_camel_case_types, reason = "these are the names in C")]
#![allow(clippy::missing_safety_doc, reason = "one promise covers every function")]
#![warn(clippy::undocumented_unsafe_blocks)]

#[cfg(not(target_os = "none"))]
extern crate std;

mod buffer;
mod error;
mod fit;
mod fixed;
mod handle;
mod learner;
mod learning;
mod model;
mod predict;
mod status;

pub use error::*;
pub use fit::*;
pub use fixed::*;
pub use learner::*;
pub use learning::*;
pub use model::*;
pub use predict::*;
pub use status::*;

/// Only a broken promise gets here. It traps, so that the firmware's own fault handler runs.
#[cfg(target_os = "none")]
#[panic_handler]
fn trap(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        // SAFETY: an undefined instruction raises a fault, and changes nothing.
        unsafe {
            #[cfg(target_arch = "arm")]
            core::arch::asm!("udf #0");
            #[cfg(target_arch = "riscv32")]
            core::arch::asm!("unimp");
        }
    }
}
