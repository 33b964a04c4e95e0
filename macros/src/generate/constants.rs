//! The constants that `export(...)` names.

use super::variant::Variant;
use crate::names::{Namespace, unraw};
use crate::parse::Options;
use clbind_model::{Enum, Number, Scalar};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

/// Returns a `pub const` for each constant.
pub(super) fn items(constants: &[(Ident, Number)]) -> TokenStream {
    let item = |(name, number): &(Ident, Number)| {
        let text = unraw(name);
        let mut ident = Namespace::default().claim(&text);
        ident.set_span(name.span());
        let ty = format_ident!("{}", number.scalar.host_name());
        let (shown, value) = match number.scalar {
            Scalar::Float => {
                let bits = number.bits as u32;
                (
                    format!("{:?}", f32::from_bits(bits)),
                    quote!(::core::primitive::f32::from_bits(#bits)),
                )
            }
            Scalar::Double => {
                let bits = number.bits;
                (
                    format!("{:?}", f64::from_bits(bits)),
                    quote!(::core::primitive::f64::from_bits(#bits)),
                )
            }
            _ => {
                let literal = Literal::i128_unsuffixed(number.value());
                (number.value().to_string(), quote!(#literal))
            }
        };
        let docs = format!(" The source's constant `{text}`, which is {shown}.");
        quote! {
            #[doc = #docs]
            #[allow(dead_code, non_upper_case_globals, clippy::unreadable_literal)]
            pub const #ident: ::core::primitive::#ty = #value;
        }
    };
    constants.iter().map(item).collect()
}

/// Returns an expression for the list of constants that the device confirms.
pub(super) fn list(options: &Options, constants: &[(Ident, Number)]) -> TokenStream {
    let entries = constants.iter().map(|(name, value)| {
        let name = unraw(name);
        let value = number(options, *value);
        quote!((#name, #value))
    });
    quote!(&[#(#entries),*])
}

/// Returns an expression for the list of these enums' constants, which the device confirms too.
pub(super) fn of_enums<'a>(
    options: &Options,
    enums: impl Iterator<Item = &'a Enum>,
) -> TokenStream {
    let mut entries = Vec::new();
    for definition in enums {
        let spelling = definition.names.in_source("enum").unwrap_or_default();
        for (name, value) in &definition.constants {
            let value = Number::integer(definition.integer, *value).map(|it| number(options, it));
            entries.extend(value.map(|value| quote!((#spelling, #name, #value))));
        }
    }
    quote!(&[#(#entries),*])
}

fn number(options: &Options, Number { scalar, bits }: Number) -> TokenStream {
    let private = options.private();
    let scalar = scalar.path(&private);
    quote!(#private::Number { scalar: #scalar, bits: #bits })
}
