//! The hardware's square root, which `core` does not offer.

#[inline(always)]
pub fn of_abs_f64(x: f64) -> f64 {
    cfg_select! {
        feature = "std" => x.abs().sqrt(),
        _ => libm::sqrt(x.abs()),
    }
}

#[inline(always)]
pub fn of_abs_f32(x: f32) -> f32 {
    cfg_select! {
        feature = "std" => x.abs().sqrt(),
        target_abi = "eabihf" => {
            // LLVM makes C's function one `vsqrt` instruction when its argument cannot be negative,
            // where `libm::sqrtf` takes over fifty.
            // SAFETY: this is C's signature, it is defined for every argument, and
            // `compiler_builtins` supplies the symbol to unoptimised builds.
            #[allow(unsafe_code)]
            unsafe extern "C" {
                safe fn sqrtf(x: f32) -> f32;
            }
            sqrtf(x.abs())
        }
        _ => libm::sqrtf(x.abs()),
    }
}
