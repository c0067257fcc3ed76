//! `capacity!`.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::ParseStream;
use syn::{Error, Ident, LitInt, LitStr, Token};

use crate::kernel;

const FORM: &str = r#"expected `"kernel", points = N, inputs = D`, or `window` or `basis` in place of `points`, and optionally `targets = T`"#;

pub fn expand(input: ParseStream) -> syn::Result<TokenStream> {
    let text: LitStr = input.parse()?;
    let (mut call, mut inputs, mut targets) = (None, None, quote!(1));
    while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
        let name: Ident = input.parse()?;
        input.parse::<Token![=]>()?;
        match name.to_string().as_str() {
            "points" => call = Some((quote!(capacity_all), expression(input)?)),
            "window" => call = Some((quote!(online::Window::capacity), expression(input)?)),
            "basis" => call = Some((quote!(online::Basis::capacity), expression(input)?)),
            "inputs" => inputs = Some(input.parse::<LitInt>()?.base10_parse()?),
            "targets" => targets = expression(input)?,
            _ => return Err(Error::new(name.span(), FORM)),
        }
    }
    let ((function, points), inputs) = call.zip(inputs).ok_or_else(|| input.error(FORM))?;
    let mistake = |cause: String| Error::new(text.span(), cause);
    let features = kernel::parse(&text.value()).map_err(mistake)?.__features(inputs);
    let features = features.map_err(|error| mistake(error.to_string()))?;
    Ok(quote!(::picogp::#function(#points, #features, #targets)))
}

/// The tokens up to the next comma.
fn expression(input: ParseStream) -> syn::Result<TokenStream> {
    let next = || (!input.is_empty() && !input.peek(Token![,])).then(|| input.parse::<TokenTree>());
    std::iter::from_fn(next).collect()
}
