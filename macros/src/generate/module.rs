//! Generates a `#[kernel]` module, which has the user's items, and the types and functions that are derived from
//! the OpenCL C source.

use super::program::Program;
use super::{enums, inferred, records};
use crate::check::{BindingPlan, Verdict};
use crate::names::unraw;
use crate::parse::Input;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// Returns the module with its generated items added. `program` is `None` if the source could not be read.
pub(super) fn module(
    input: &Input,
    module: &syn::ItemMod,
    program: Option<&Program<'_>>,
    plan: &BindingPlan<'_>,
    declared: &TokenStream,
) -> TokenStream {
    let clbind = &input.options.clbind;
    let generics = &input.options.generic_params;
    let mut items = quote! {
        #[allow(unused_imports, clippy::wildcard_imports)]
        use super::*;
        #[allow(unused_imports, clippy::wildcard_imports)]
        use #clbind::__private::module_names::*;
        #declared
    };
    let build = match program {
        Some(program) => {
            items.extend(records::all(program, &plan.type_names));
            items.extend(enums::all(program, &plan.type_names));
            items.extend(functions(program, plan));
            let instance = program.instance();
            let checked = checked_slots(input, plan);
            quote!(#clbind::__private::program(queue, #instance, &[#(#checked),*]))
        }
        None => quote!(::core::unreachable!("{queue:?}")),
    };
    let refuse = |reason| inferred::error_on_use("program", reason, "this would not build");
    let (before, bound) = plan
        .program_error
        .as_deref()
        .map(refuse)
        .unwrap_or_default();
    items.extend(quote! {
        #before
        /// Builds this module's program for the queue's device, ahead of the first launch.
        ///
        /// # Errors
        /// Fails if the device's compiler refuses it.
        #[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
        pub fn program<#(#generics),*>(queue: &#clbind::Queue) -> #clbind::Result<#clbind::Program> where #bound {
            #build
        }
    });
    let mut module = module.clone();
    if let Some((_, user_items)) = &mut module.content {
        user_items.push(syn::Item::Verbatim(items));
    }
    module.into_token_stream()
}

/// Returns the indices in `plan.bound[0]` of the kernels that are launched with run-time safety checks. That list
/// is for the program which is built with the module's own generics.
fn checked_slots(input: &Input, plan: &BindingPlan<'_>) -> Vec<usize> {
    let inferred = plan
        .inferred
        .iter()
        .filter_map(|inferred| match inferred.verdict {
            Verdict::Bound(slot) if input.options.checked => Some(slot),
            _ => None,
        });
    let declared = input
        .functions
        .iter()
        .zip(&plan.declared)
        .filter(|(function, _)| function.is_checked());
    let declared = declared
        .flat_map(|(_, binding)| binding)
        .filter(|binding| binding.reading == 0);
    inferred
        .chain(declared.filter_map(|binding| binding.slot))
        .collect()
}

/// Returns the functions for the kernels that the module does not declare.
fn functions(program: &Program<'_>, plan: &BindingPlan<'_>) -> TokenStream {
    let names = &plan.type_names;
    // A parameter that has the name of a constant or a tuple struct in scope would be read as a pattern.
    // Its function goes in a module that shadows the name.
    let may_be_pattern = |name: &&Ident| {
        unraw(name)
            .trim_start_matches('_')
            .starts_with(char::is_uppercase)
            || names.enums.iter().any(|naming| naming.name == **name)
            || program
                .constants
                .iter()
                .any(|(constant, _)| unraw(constant) == unraw(name))
    };
    let function = |inferred| {
        let (function, named, parameters) = inferred::function(program, names, inferred);
        let name = &inferred.name;
        let shadows: Vec<_> = parameters
            .iter()
            .filter(|p| *p != name)
            .filter(may_be_pattern)
            .collect();
        if shadows.is_empty() {
            return quote!(#function #named);
        }
        let scope = format_ident!("__clbind_{}", unraw(name));
        quote! {
            #[allow(dead_code, non_snake_case, unused_imports, clippy::wildcard_imports)]
            mod #scope {
                use super::*;
                #(fn #shadows() {})*
                #function
            }
            #[allow(unused_imports)]
            pub use #scope::#name;
            #named
        }
    };
    plan.inferred.iter().map(function).collect()
}
