//! Mistakes, as the compile errors that they expand to.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{LitStr, Macro};

use crate::request::expand;
use crate::{kernel, model};

fn message(expansion: TokenStream) -> String {
    let call: Macro = syn::parse2(expansion).expect("the expansion should be one macro call");
    assert_eq!(call.path.segments.last().unwrap().ident, "compile_error");
    call.parse_body::<LitStr>().unwrap().value()
}

#[test]
fn a_typo_is_named_and_underlined() {
    for call in [quote!("2 * rfb(l=1)"), quote!(pub static DRIFT = "2 * rfb(l=1)")] {
        assert_eq!(
            message(expand(call, kernel::constant)),
            "unknown kernel; did you mean `rbf`?\n  2 * rfb(l=1)\n      ^^^"
        );
    }
}

#[test]
fn a_call_of_another_form_is_told_the_right_one() {
    for call in [quote!(), quote!(TEXT), quote!(rbf(l = 1)), quote!(let k = "rbf()")] {
        assert!(message(expand(call, kernel::constant)).contains("expected a string literal, or"));
    }
    assert!(message(expand(quote!("rbf()", 64), kernel::constant)).contains("unexpected token"));
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let refusal = |path: &str| message(expand(quote!(#path), model::constant));
    let missing = refusal("absent.pgp");
    assert!(missing.starts_with(concat!("cannot read ", env!("CARGO_MANIFEST_DIR"))), "{missing}");
    assert!(refusal("Cargo.toml").ends_with("Cargo.toml: not a picogp model file"));

    let whole = include_bytes!("../tests/models/drift.pgp");
    let fault = |bytes: &[u8]| model::explain(model::embed(bytes).err().unwrap());
    assert!(fault(&[]).contains("not a picogp model"));
    assert!(fault(&whole[..whole.len() - 1]).contains("cut short"));
    let mut damaged = *whole;
    damaged[200] ^= 1;
    assert!(fault(&damaged).contains("checksum"));

    let fixed = include_bytes!("../../../tests/released/export-fixed.pgp");
    assert!(fault(fixed).contains("fixed point; use `picogp::file::IntegerFile::open`"));
}

#[test]
fn cargo_is_told_of_the_file() {
    let expansion = expand(quote!("tests/models/drift.pgp"), model::constant).to_string();
    assert!(expansion.contains(concat!("include_bytes ! (\"", env!("CARGO_MANIFEST_DIR"))));
}
