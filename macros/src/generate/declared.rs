//! Generates a declared function: the user's signature, rustc's checks of its types, and the launch.

use super::const_checks::{ConstChecks, span_of};
use super::launch::LaunchCall;
use super::named::Named;
use super::program::Program;
use super::{docs, loaded, rules};
use crate::check::Binding;
use crate::errors::Errors;
use crate::names::{Namespace, unraw};
use crate::parse::{Declared, DeclaredParameter, Options};
use clbind_model::Passing;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

/// Returns the Rust definition of a function that the user declared, with the tokens `inside` at the start of its
/// body. If `method` is given, the function becomes a method with that name. The signature is generated even after
/// a mistake, so that calls give no further errors.
pub(super) fn function(
    options: &Options,
    function: &Declared,
    outcome: &Result<Binding<'_>, Errors>,
    programs: &[Option<Program<'_>>],
    inside: &TokenStream,
    method: Option<&Ident>,
) -> TokenStream {
    let Declared {
        attributes,
        visibility,
        name,
        syntax_generics,
        ..
    } = function;
    let launch = LaunchCall::new(Namespace::with(
        function.parameters.iter().map(|p| unraw(&p.name)),
    ));
    let leading = launch.leading_parameters(options, !function.has_grid);
    let passed = function.parameters.iter().filter(|p| p.is_passed());
    let named = Named {
        attributes,
        visibility: visibility.to_token_stream(),
        is_unsafe: function.is_unsafe(),
        name,
        generics: syntax_generics.params.iter().cloned().collect(),
        predicates: syntax_generics
            .where_clause
            .iter()
            .flat_map(|it| &it.predicates)
            .map(ToTokens::to_token_stream)
            .collect(),
        takes_grid: !function.has_grid,
        fields: passed
            .clone()
            .map(|p| (&p.name, p.ty.to_token_stream()))
            .collect(),
        method: options
            .program
            .as_ref()
            .map(|program| &program.1)
            .zip(method),
        is_callable: true,
    }
    .items(options);
    let passed = passed.map(|DeclaredParameter { name, ty, .. }| quote!(#name: #ty));
    let safety = match &function.safety {
        syn::Safety::Unsafe(token) => token.to_token_stream(),
        _ => quote!(),
    };
    let binding = outcome.as_ref().ok();
    let (docs, body) = match binding.map(|it| (it, programs[it.reading].as_ref())) {
        Some((binding, program)) => (
            docs::declared(program, function, binding),
            body(options, program, function, binding, &launch),
        ),
        None => {
            let errors = outcome.as_ref().err();
            // Parameters that an attribute supplies are left out of the signature. Their types are named here, or the imports
            // of those types would be reported as unused.
            let computed = function.parameters.iter();
            let computed = computed.filter(|p| !p.is_passed()).map(|p| &p.ty);
            (
                quote!(#[allow(unused)]),
                quote!(#errors #(let _: #computed;)* ::core::unreachable!()),
            )
        }
    };
    let clbind = &options.clbind;
    let where_clause = &syntax_generics.where_clause;
    let lints = LaunchCall::lints();
    let tracks_already = attributes
        .iter()
        .any(|it| it.path().is_ident("track_caller"));
    let track_caller = (!tracks_already).then(|| quote!(#[track_caller]));
    let name = method.unwrap_or(name);
    let receiver = method.map(|_| quote!(&self,));
    let item = quote! {
        #(#attributes)*
        #docs
        #lints
        #track_caller
        #visibility #safety fn #name #syntax_generics(#receiver #leading #(#passed),*) -> #clbind::Result<()>
        #where_clause
        {
            #inside
            #body
        }
    };
    match &options.program {
        Some((_, program)) => quote!(#named impl #program { #item }),
        None => quote!(#named #item),
    }
}

/// Returns the body of a declared function, which checks its types and calls the runtime.
fn body(
    options: &Options,
    program: Option<&Program<'_>>,
    function: &Declared,
    binding: &Binding<'_>,
    launch: &LaunchCall,
) -> TokenStream {
    let private = options.private();
    let mut arguments = Vec::new();
    let mut type_checks = Vec::new();
    for (index, &declared) in binding.rules.arguments.iter().enumerate() {
        let checks = ConstChecks {
            options,
            program,
            function,
            binding,
            index,
            declared,
        };
        let kind = binding.kinds.get(index);
        arguments.push(argument(
            options,
            declared,
            kind,
            binding.writes.get(index) == Some(&true),
        ));
        type_checks.push(checks.all());
    }
    for (index, field) in binding.rules.fields.iter().enumerate() {
        let value = Ident::new(&format!("field{index}"), Span::mixed_site());
        let integer = options.call_at(span_of(field), "field", &field.to_token_stream());
        // A field is read outside the launch's `unsafe` block, so that rustc refuses a union's field.
        type_checks.push(quote!(#[deny(unsafe_op_in_unsafe_fn)] let #value = #integer;));
        arguments.push(value.into_token_stream());
    }
    let compiled = program
        .filter(|_| options.program.is_none())
        .zip(binding.slot);
    let slot = compiled.map_or(0, |(_, slot)| slot);
    let callee = match compiled {
        Some(_) => quote!(#private::launch),
        None => quote!(self.0.launch),
    };
    let target = match compiled {
        Some((program, _)) => program.instance(),
        None => loaded::declaration_of(function, &quote!(Self)),
    };
    let description = rules::function(options, slot, function, &binding.rules);
    let grid = function
        .grid
        .as_ref()
        .map(|grid| rules::grid(&private, grid, &binding.rules));
    let call = launch.call(options, &callee, &target, &description, grid, &arguments);
    quote!(#(#type_checks)* #call)
}

/// Returns an expression for the runtime's `Argument`. `kind` is `None` for a `#[define]` or `#[host]`
/// parameter.
fn argument(
    options: &Options,
    declared: &DeclaredParameter,
    kind: Option<&Passing>,
    writes: bool,
) -> TokenStream {
    let private = options.private();
    let DeclaredParameter { name, ty, .. } = declared;
    match (kind, &declared.value) {
        _ if declared.same_as.is_some() => quote!(#private::Argument::same_as_another()),
        (None, None) => quote!(#private::Argument::macro_value::<#ty>(#name)),
        (None, Some(_)) => quote!(#private::Argument::computed_macro::<#ty>()),
        (Some(Passing::Value(_)), Some(_)) => quote!(#private::Argument::computed::<#ty>()),
        (Some(_), Some(_)) => quote!(#private::Argument::computed_local::<#ty>()),
        (Some(kind), None) => {
            LaunchCall::argument(options, name, &ty.to_token_stream(), kind, writes)
        }
    }
}
