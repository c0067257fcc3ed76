//! `kernel!`.

use picogp::Kernel;
use quote::quote;

use crate::request::Constant;

/// As many as the `picogp` program has room for.
const MOST_NODES: usize = 4096;

pub fn constant(text: &str) -> Result<Constant, String> {
    // Stable Rust cannot point inside a literal, so the message does its own underlining.
    let parsed = text.parse::<Kernel<MOST_NODES>>();
    let (set, nodes) = parsed.map_err(|error| error.in_text(text).to_string())?.__for_macro();
    let len = nodes.len();
    Ok(Constant {
        of_type: quote!(::picogp::Kernel<#len, #set>),
        value: quote!(::picogp::Kernel::__from_macro_unchecked([#([#(#nodes),*]),*])),
    })
}
