//! The macro's last stage, which generates Rust code from the `BindingPlan` of the checking stage. Nothing here can
//! fail.

mod const_checks;
mod constants;
mod declared;
mod device_function;
mod docs;
mod enums;
mod hidden;
mod inferred;
mod launch;
mod layout;
mod loaded;
mod module;
mod named;
mod program;
mod records;
mod rules;
mod types;
mod variant;

pub use program::embedded_fields;

use crate::check::BindingPlan;
use crate::errors::Errors;
use crate::names::unraw;
use crate::parse::{Form, Input};
use crate::read::{CHECK_VARIABLE, Readings};
use proc_macro2::TokenStream;
use program::Program;
use quote::{format_ident, quote, quote_spanned};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

/// Returns the whole output of `#[kernel]` or `#[function]`, including its errors.
pub fn output(
    input: &Input,
    readings: &Readings,
    plan: &BindingPlan<'_>,
    body_errors: &Errors,
) -> TokenStream {
    let programs: Vec<_> = (0..readings.all.len())
        .map(|index| Program::new(input, readings, plan, index, holder_name(input, index)))
        .collect();
    let descriptions = programs.iter().flatten().map(Program::description);
    let rebuilds = rebuild_triggers(&readings.files);
    let unsafe_blocks = unsafe_blocks(input);
    let parsing = &input.errors;
    let reading = &readings.errors;
    let checking = &plan.errors;
    let support =
        quote!(#parsing #reading #checking #body_errors #rebuilds #unsafe_blocks #(#descriptions)*);

    let options = &input.options;
    let methods = loaded::method_names(input);
    let functions = |inside: TokenStream| {
        let pairs = input.functions.iter().zip(&plan.declared).zip(&methods);
        let functions = pairs.map(|((function, outcome), method)| {
            declared::function(
                options,
                function,
                outcome,
                &programs,
                &inside,
                options.program.as_ref().map(|_| method),
            )
        });
        functions.collect::<TokenStream>()
    };
    let constants = constants::items(&readings.constants);
    match &input.form {
        // The errors and the hidden items in `support` go in the function's body, so that the function may also
        // stand in an `impl`.
        Form::Function => [constants, functions(support)].into_iter().collect(),
        Form::Block => {
            let program = options.program.as_ref().map(|(visibility, name)| {
                loaded::program(input, visibility, name, readings, plan, &programs)
            });
            [
                support,
                constants,
                program.unwrap_or_default(),
                functions(quote!()),
            ]
            .into_iter()
            .collect()
        }
        Form::DeviceFunction(result) => {
            let program = programs.first().and_then(Option::as_ref);
            let pairs = input.functions.iter().zip(&plan.declared);
            pairs
                .map(|(function, outcome)| {
                    device_function::items(options, function, result, outcome, program, &support)
                })
                .collect()
        }
        Form::Module(module) => {
            let module_program = programs.first().and_then(Option::as_ref);
            let functions = functions(quote!());
            module::module(
                input,
                module,
                module_program,
                plan,
                &quote!(#support #constants #functions),
            )
        }
        Form::Other(item) => quote!(#support #item),
    }
}

/// Returns the name of the hidden type that holds a program's description. For an extern block the name has
/// a hash, since several blocks may share a module.
fn holder_name(input: &Input, index: usize) -> proc_macro2::Ident {
    if !matches!(input.form, Form::Block) {
        return format_ident!("__Clbind{index}");
    }
    let mut hasher = DefaultHasher::new();
    input
        .options
        .program
        .as_ref()
        .map(|program| unraw(&program.1))
        .hash(&mut hasher);
    for function in &input.functions {
        let attributes = &function.attributes;
        (unraw(&function.name), quote!(#(#attributes)*).to_string()).hash(&mut hasher);
    }
    format_ident!("__Clbind{index}x{:08x}", hasher.finish() as u32)
}

/// Returns unused constants that make Cargo rebuild the crate when one of `files` or `CLBIND_CHECK`
/// changes.
pub fn rebuild_triggers<'p>(files: impl IntoIterator<Item = &'p PathBuf>) -> TokenStream {
    let paths = files.into_iter().filter_map(|path| path.to_str());
    quote! {
        #(const _: &[::core::primitive::u8] = ::core::include_bytes!(#paths);)*
        const _: ::core::option::Option<&::core::primitive::str> = ::core::option_env!(#CHECK_VARIABLE);
    }
}

/// Returns an empty `unsafe extern` block for each one that the macro consumed, so that
/// `#![forbid(unsafe_code)]` still sees it.
fn unsafe_blocks(input: &Input) -> TokenStream {
    let blocks = input.unsafe_blocks.iter();
    let blocks = blocks.map(|&span| quote_spanned!(span=> unsafe extern "C" {}));
    blocks.collect()
}
