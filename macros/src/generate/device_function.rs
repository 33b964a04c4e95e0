//! Generates the items for a `#[function]`: a struct that implements `Function`, and a `const fn` of the same name
//! that returns a value of the struct.

use super::const_checks::span_of;
use super::docs;
use super::program::Program;
use crate::check::Binding;
use crate::errors::Errors;
use crate::names::{mentions, unraw};
use crate::parse::{Declared, Options};
use crate::spelling;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// Returns the items of a device function. They are generated even after a mistake, so that uses give no
/// further errors.
pub(super) fn items(
    options: &Options,
    function: &Declared,
    result: &syn::Type,
    outcome: &Result<Binding<'_>, Errors>,
    program: Option<&Program<'_>>,
    support: &TokenStream,
) -> TokenStream {
    let Declared {
        attributes,
        visibility,
        name,
        syntax_generics,
        ..
    } = function;
    let types = Vec::from_iter(function.parameters.iter().map(|it| &it.ty));
    let is_fixed = |name| types.iter().any(|ty| mentions(ty.to_token_stream(), name));
    let free = Vec::from_iter(
        function
            .generics
            .iter()
            .filter(|generic| !is_fixed(&generic.name)),
    );
    let declared =
        Vec::from_iter(
            free.iter()
                .map(|generic| match (&generic.name, &generic.const_type) {
                    (name, Some(ty)) => quote!(const #name: #ty),
                    (name, None) => quote!(#name),
                }),
        );
    let passed = Vec::from_iter(free.iter().map(|generic| &generic.name));
    let unused = Vec::from_iter(
        free.iter()
            .filter(|generic| generic.const_type.is_none())
            .map(|generic| &generic.name),
    );
    let phantom = quote!(::core::marker::PhantomData);
    let field = (!unused.is_empty()).then(|| quote!(generics: #phantom<fn() -> (#(#unused,)*)>));
    let value = field.as_ref().map(|_| quote!(generics: #phantom));

    let clbind = &options.clbind;
    let private = options.private();
    let errors = outcome.as_ref().err();
    let program = program.filter(|_| outcome.is_ok());
    let (checks, definition) = match program {
        Some(program) => {
            let instance = program.instance();
            let helper = &function.kernel_name.0;
            (
                comparisons(program, types.iter().copied().chain([result])),
                quote!(&#private::Definition { instance: #instance, name: #helper }),
            )
        }
        None => (quote!(), quote!(::core::unreachable!())),
    };
    // Checks go in a `const _` item where possible, since `cargo check` evaluates it. Checks that need the generics
    // go in the impl's associated constant, which only a full build evaluates.
    let (early, late) = if function.generics.is_empty() {
        (checks, quote!())
    } else {
        (quote!(), checks)
    };
    let where_clause = &syntax_generics.where_clause;
    let implementation = cfg!(feature = "checked").then(|| {
        quote! {
            #[allow(deprecated, non_camel_case_types, non_upper_case_globals)]
            unsafe impl #syntax_generics #clbind::Function<(#(#types,)*)> for #name<#(#passed),*> #where_clause {
                type Output = #result;
                const DEFINITION: &'static #private::Definition = { #late #definition };
            }
        }
    });
    let has_docs = attributes.iter().any(|it| it.path().is_ident("doc"));
    let docs = (!has_docs).then(|| {
        docs::device_function(program.and_then(|it| it.unit.kernels.first()), &unraw(name))
    });
    let conditions = Vec::from_iter(function.conditions());
    let about = format!(
        " The device function [`{0}`](struct@{0}), as a value.",
        unraw(name)
    );
    quote! {
        #(#attributes)*
        #docs
        #[allow(dead_code, non_camel_case_types, non_upper_case_globals, clippy::empty_structs_with_brackets)]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        #visibility struct #name<#(#declared),*> { #field }

        #(#conditions)*
        #[doc = #about]
        #[allow(dead_code, deprecated, non_snake_case, non_camel_case_types, non_upper_case_globals)]
        #[must_use]
        #visibility const fn #name<#(#declared),*>() -> #name<#(#passed),*> {
            #name { #value }
        }

        #(#conditions)*
        const _: () = { #errors #support #early #implementation };
    }
}

/// Returns calls with which rustc compares each parameter type, and then the result type, with the
/// source's.
fn comparisons<'t>(
    program: &Program<'_>,
    types: impl Iterator<Item = &'t syn::Type>,
) -> TokenStream {
    let Some(helper) = program.unit.kernels.first() else {
        return quote!();
    };
    let pairs = types.zip(helper.parameters.iter().chain(&helper.result));
    let checks = pairs.filter_map(|(ty, theirs)| {
        let written = spelling::rust(ty);
        let introduction = program.unit.signature(helper).introduce(theirs);
        let device = theirs
            .passing
            .as_ref()
            .ok()?
            .element()
            .filter(|_| written != "bool")?;
        Some(program.comparison(
            &introduction,
            &written,
            false,
            &program.options.shape_of(ty),
            device,
            span_of(ty),
        ))
    });
    quote!(#(#checks;)*)
}
