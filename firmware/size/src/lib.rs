//! What the programs share. Those that are only linked have no `board`, and so no formatting.

#![no_std]

use core::hint::black_box;

/// A value that the optimiser knows nothing about.
pub fn unknown<T: Default>() -> T {
    black_box(T::default())
}

/// Ends a program, keeping its result from the optimiser.
pub fn finish<T>(result: T) -> ! {
    loop {
        black_box(&result);
    }
}

/// A panic handler that halts, or one that no program can be linked with if it might panic.
#[macro_export]
macro_rules! on_panic {
    (halt) => {
        #[panic_handler]
        fn panic(_: &core::panic::PanicInfo) -> ! {
            $crate::finish(())
        }
    };
    (fail to link) => {
        #[panic_handler]
        fn panic(_: &core::panic::PanicInfo) -> ! {
            // SAFETY: it is defined nowhere, so no program that calls it exists.
            unsafe extern "C" {
                safe fn this_program_can_panic() -> !;
            }
            this_program_can_panic()
        }
    };
}
