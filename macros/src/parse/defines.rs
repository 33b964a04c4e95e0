//! The entries of `define(...)`.

use crate::names::unraw;
use clbind_model::{Number, Scalar};
use clbind_syntax::Define;
use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Lit, LitStr, Token};

/// Parses one entry of `define(...)`, such as `SIZE = 32`.
pub(super) fn parse(input: ParseStream<'_>) -> syn::Result<(Define, Span)> {
    let span = input.span();
    let head = match input.parse::<Option<LitStr>>()? {
        Some(head) => head.value(),
        None => unraw(&Ident::parse_any(input)?),
    };
    let text = match input.parse::<Option<Token![=]>>()? {
        // A macro with no value is 1, as with `-D NAME`.
        None => "1".to_owned(),
        Some(_) if input.peek(syn::Ident) => {
            return Err(input.error(
                "`define` cannot see Rust's names. Put OpenCL C in quotes, and give a Rust constant as a \
                 const generic, or as a parameter with `#[define(NAME)] #[value(CONSTANT)]`",
            ));
        }
        Some(_) => text(&input.parse()?)?,
    };
    Ok((Define { head, text }, span))
}

/// Returns the OpenCL C text for a macro's Rust literal.
fn text(literal: &Lit) -> syn::Result<String> {
    let (digits, suffix) = match literal {
        Lit::Str(text) => return Ok(text.value()),
        Lit::Bool(flag) => return Ok(u8::from(flag.value).to_string()),
        Lit::Int(number) => (number.base10_digits(), number.suffix()),
        Lit::Float(number) => (number.base10_digits(), number.suffix()),
        _ => {
            let message = "a macro's value is a number, `true`, `false`, or a string with its text";
            return Err(syn::Error::new_spanned(literal, message));
        }
    };
    let scalar = match suffix {
        // A Rust number with no suffix gets no C suffix either, so that `##` can paste it, as in `float ## WIDTH`.
        "" if digits.starts_with('-') => return Ok(format!("({digits})")),
        "" => return Ok(digits.to_owned()),
        "usize" => Some(Scalar::Ulong),
        "isize" => Some(Scalar::Long),
        _ => Scalar::ALL.into_iter().find(|s| s.host_name() == suffix),
    };
    let float = |scalar, bits| Number { scalar, bits };
    let number = scalar.and_then(|scalar| match scalar {
        Scalar::Float => Some(float(scalar, digits.parse::<f32>().ok()?.to_bits().into())),
        Scalar::Double => Some(float(scalar, digits.parse::<f64>().ok()?.to_bits())),
        _ => Number::integer(scalar, digits.parse().ok()?),
    });
    number.map(|number| number.to_string()).ok_or_else(|| {
        let message = format!("{digits} is no `{suffix}` that OpenCL C has: change its suffix");
        syn::Error::new_spanned(literal, message)
    })
}
