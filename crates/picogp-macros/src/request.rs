//! The two ways to call either macro: `"text"`, and `pub static NAME = "text"`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Ident, LitStr, Token, Visibility};

/// A constant expression, and its type.
pub struct Constant {
    pub of_type: TokenStream,
    pub value: TokenStream,
}

/// Expands a call, given what makes a constant of its text or else says what is wrong with it.
pub fn expand(input: TokenStream, make: fn(&str) -> Result<Constant, String>) -> TokenStream {
    let expansion = syn::parse2(input).and_then(|Request { item, text }| {
        let Constant { of_type, value } =
            make(&text.value()).map_err(|cause| Error::new(text.span(), cause))?;
        Ok(match item {
            Some(item) => quote!(#item: #of_type = #value;),
            // `cargo check` evaluates an item, and would skip a `const` block.
            None => quote!({ const VALUE: #of_type = #value; VALUE }),
        })
    });
    expansion.unwrap_or_else(Error::into_compile_error)
}

struct Request {
    /// A declaration, up to and including its name.
    item: Option<TokenStream>,
    text: LitStr,
}

impl Parse for Request {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let item = if input.peek(LitStr) { None } else { Some(declaration(input)?) };
        let text = input.parse()?;
        input.parse::<Option<Token![;]>>()?;
        Ok(Self { item, text })
    }
}

fn declaration(input: ParseStream) -> syn::Result<TokenStream> {
    let attributes = input.call(Attribute::parse_outer)?;
    let visibility: Visibility = input.parse()?;
    if !input.peek(Token![static]) && !input.peek(Token![const]) {
        return Err(input.error(r#"expected a string literal, or `static NAME = "…"`"#));
    }
    let keyword: proc_macro2::TokenTree = input.parse()?;
    let name: Ident = input.parse()?;
    input.parse::<Token![=]>()?;
    Ok(quote!(#(#attributes)* #visibility #keyword #name))
}
