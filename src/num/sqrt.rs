//! The hardware's square root, which `core` does not offer.

#[cfg(feature = "std")]
#[inline(always)]
pub fn of_abs_f64(x: f64) -> f64 {
    x.abs().sqrt()
}

#[cfg(not(feature = "std"))]
#[inline(always)]
pub fn of_abs_f64(x: f64) -> f64 {
    libm::sqrt(x.abs())
}

#[cfg(feature = "std")]
#[inline(always)]
pub fn of_abs_f32(x: f32) -> f32 {
    x.abs().sqrt()
}

#[cfg(all(not(feature = "std"), not(target_abi = "eabihf")))]
#[inline(always)]
pub fn of_abs_f32(x: f32) -> f32 {
    libm::sqrtf(x.abs())
}

/// One `vsqrt` instruction, where `libm::sqrtf` takes over fifty. LLVM inlines the C function
/// when its argument cannot be negative.
#[cfg(all(not(feature = "std"), target_abi = "eabihf"))]
#[allow(unsafe_code)]
#[inline(always)]
pub fn of_abs_f32(x: f32) -> f32 {
    // SAFETY: this is C's signature, it is defined for every argument, and `compiler_builtins`
    // supplies the symbol to unoptimised builds.
    unsafe extern "C" {
        safe fn sqrtf(x: f32) -> f32;
    }
    sqrtf(x.abs())
}
