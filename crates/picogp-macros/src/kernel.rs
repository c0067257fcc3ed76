//! `kernel!`.

use picogp::Kernel;
use picogp::syntax::SyntaxError;
use quote::quote;

use crate::request::Constant;

/// As many as the `picogp` program has room for.
const MOST_NODES: usize = 4096;

pub fn parse(text: &str) -> Result<Kernel<MOST_NODES>, String> {
    // Stable Rust cannot point inside a literal, so the message does its own underlining.
    text.parse().map_err(|error: SyntaxError| error.in_text(text).to_string())
}

pub fn constant(text: &str) -> Result<Constant, String> {
    let (set, nodes) = parse(text)?.__for_macro();
    let len = nodes.len();
    Ok(Constant {
        of_type: quote!(::picogp::Kernel<#len, #set>),
        value: quote!(::picogp::Kernel::__from_macro_unchecked([#([#(#nodes),*]),*])),
    })
}
