//! Kernels and model files for [`picogp`], checked at compile time.
//!
//! A program that uses them links no parser, no file checks, and only the kernels that it names.
//! `kernel!` and `include_model!` are expressions, or declare a `const` or `static` so that you need not write its type.

mod capacity;
mod kernel;
mod model;
mod request;
#[cfg(test)]
mod tests;

use proc_macro::TokenStream;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/firmware.md")]
#[doc = include_str!("../../../docs/macros.md")]
struct ExamplesInTheManual;

/// A [`Kernel`](picogp::Kernel), parsed at compile time. A mistake is a compile error.
///
/// ```
/// use picogp::{Error, FixedModel, Gp, capacity};
/// use picogp_macros::kernel;
///
/// kernel!(static DRIFT = "0.05 * rbf(l=30) + white(v=1e-4)");
/// type Drift = FixedModel<f32, { capacity(4, 1) }, { DRIFT.kernels() }>;
///
/// let drift: Drift = Gp::new(&DRIFT).fit_fixed([0, 20, 40, 60], [0.31, 0.02, -0.11, -0.08])?;
/// assert!((drift.mean(25)? + 0.03).abs() < 0.01);
/// # Ok::<(), Error>(())
/// ```
///
/// It has just the room that it needs. [`widen`](picogp::Kernel::widen) makes it a plain `Kernel`,
/// which a parsed one can replace:
///
/// ```
/// # use picogp_macros::kernel;
/// const DEFAULT: picogp::Kernel = kernel!("matern52(l=2)").widen();
/// ```
#[proc_macro]
pub fn kernel(input: TokenStream) -> TokenStream {
    request::expand(input.into(), kernel::constant).into()
}

/// A model file, checked at compile time, as an [`Included`](picogp::file::Included) model or
/// classifier that predicts from flash. The path starts from the folder of your `Cargo.toml`.
///
/// ```
/// picogp_macros::include_model!(static MODEL = "tests/models/drift.pgp");
///
/// let at_25 = MODEL.predict(25.0)?;
/// assert!((at_25.mean + 0.03).abs() < 0.01);
/// # Ok::<(), picogp::Error>(())
/// ```
#[proc_macro]
pub fn include_model(input: TokenStream) -> TokenStream {
    request::expand(input.into(), model::constant).into()
}

/// The numbers of memory that a fit or a learner needs, from a kernel's text and the sizes of the data.
///
/// Give `points` for a fit, or `window` or `basis` for a learner. `inputs` is a literal, the other
/// sizes are any constants, and `targets` is 1 unless it is given.
///
/// ```
/// use picogp::{Gp, online::Window};
/// use picogp_macros::{capacity, kernel};
///
/// let kernel = kernel!("rbf() + periodic(p=3) + white(v=0.01)");
/// let memory = [0.0f32; capacity!("rbf() + periodic()", points = 2, inputs = 1, targets = 2)];
/// let model = Gp::new(&kernel).fit_in(memory, [0, 1], [[1, 2], [2, 1]])?;
///
/// let memory = [0.0f32; capacity!("rbf() + periodic()", window = 16, inputs = 1, targets = 2)];
/// Window::new(16).start(&model, memory)?.learn(2, [1.5, 1.5])?;
/// # Ok::<(), picogp::Error>(())
/// ```
#[proc_macro]
pub fn capacity(input: TokenStream) -> TokenStream {
    let expansion = syn::parse::Parser::parse(capacity::expand, input);
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}
