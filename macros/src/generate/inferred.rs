//! Generates the function for a kernel that a module does not declare.

use super::docs;
use super::launch::LaunchCall;
use super::named::Named;
use super::program::Program;
use crate::check::{Inferred, TypeNames, Verdict};
use crate::names::{Namespace, unraw};
use clbind_model::{Parameter, Passing, Space, Type};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

/// Returns the function for a kernel that the module does not declare, the function's struct for the option
/// `named_arguments`, and the names of the function's parameters.
pub(super) fn function(
    program: &Program<'_>,
    names: &TypeNames,
    inferred: &Inferred<'_>,
) -> (TokenStream, TokenStream, Vec<Ident>) {
    let Inferred {
        name,
        kernel,
        writes,
        verdict,
    } = inferred;
    let options = program.options;
    let private = program.private();
    let preferred_names = kernel
        .parameters
        .iter()
        .enumerate()
        .map(|(i, p)| match &*p.name {
            "" => format!("argument{i}"),
            name => name.to_owned(),
        });
    let mut namespace = Namespace::default();
    let parameters = namespace.claim_all(&preferred_names.collect::<Vec<_>>());
    let launch = LaunchCall::new(namespace);
    let types = kernel
        .parameters
        .iter()
        .zip(writes)
        .map(|(parameter, &writes)| match verdict {
            Verdict::Bound(_) => parameter_type(program, names, parameter, writes),
            _ => quote!(impl ::core::marker::Sized),
        });
    let types: Vec<_> = types.collect();

    let is_checked = options.checked;
    let safety = (!is_checked).then(|| quote!(unsafe));
    let mut docs = docs::inferred(program, inferred);
    let mut before = quote!();
    let mut bound = quote!();
    let mut body = quote!(::core::unreachable!());
    match verdict {
        Verdict::Bound(slot) => {
            let kinds = &program.bound[*slot].kinds;
            let argument = |i: usize| {
                LaunchCall::argument(options, &parameters[i], &types[i], kinds[i], writes[i])
            };
            let arguments: Vec<_> = (0..kinds.len()).map(argument).collect();
            let type_checks = kernel.parameters.iter();
            let type_checks =
                type_checks.map(|p| generic_layout_check(program, names, inferred, p));
            let races = super::rules::races(options, None, is_checked);
            let call = launch.call(
                options,
                &quote!(#private::launch),
                &program.instance(),
                &quote!(#private::Function::plain(#slot, #is_checked, #races)),
                None,
                &arguments,
            );
            body = quote!(#(#type_checks)* #call);
        }
        Verdict::Unbindable(reason) => {
            (before, bound) =
                error_on_use(&unraw(name), reason, "this kernel has no Rust function");
            docs.extend(quote!(#[allow(unused)]));
        }
        Verdict::Refused => docs.extend(quote!(#[allow(unused)])),
    }
    let clbind = &options.clbind;
    let generics = &options.generic_params;
    let lints = LaunchCall::lints();
    let leading = launch.leading_parameters(options, true);
    let function = quote! {
        #before
        #docs
        #lints
        #[allow(dead_code)]
        #[track_caller]
        pub #safety fn #name<#(#generics),*>(#leading #(#parameters: #types),*) -> #clbind::Result<()>
        where #bound
        {
            #body
        }
    };
    let mut named = Named {
        attributes: &[],
        visibility: quote!(pub),
        is_unsafe: !is_checked,
        name,
        generics: generics.clone(),
        predicates: Vec::from_iter((!bound.is_empty()).then_some(bound)),
        takes_grid: true,
        fields: parameters.iter().zip(types).collect(),
        method: None,
        is_callable: matches!(verdict, Verdict::Bound(_)),
    };
    if !named.is_callable {
        // The fields accept any type, so that using the struct gives only the error that says why the kernel cannot
        // be called.
        for (index, (_, ty)) in named.fields.iter_mut().enumerate() {
            let any = format_ident!("__Field{index}");
            named.generics.push(syn::parse_quote!(#any));
            *ty = quote!(#any);
        }
    }
    (function, named.items(options), parameters)
}

/// Returns a trait and a `where` predicate that make each call of the function `name` an error with the
/// text `reason`.
pub(super) fn error_on_use(name: &str, reason: &str, label: &str) -> (TokenStream, TokenStream) {
    let never = format_ident!("__Bindable_{name}");
    let message = reason.replace('{', "{{").replace('}', "}}");
    let item = quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code)]
        #[diagnostic::on_unimplemented(message = #message, label = #label)]
        pub trait #never {}
    };
    // With `for<'never>`, rustc checks the bound only at a call.
    (item, quote!(for<'never> &'never (): #never))
}

/// Returns the Rust type for a parameter of a kernel that the module does not declare. `writes` says whether the
/// kernel may write through the parameter.
fn parameter_type(
    program: &Program<'_>,
    names: &TypeNames,
    parameter: &Parameter,
    writes: bool,
) -> TokenStream {
    let clbind = &program.options.clbind;
    let borrow = if writes { quote!(&mut) } else { quote!(&) };
    match &parameter.passing {
        Ok(Passing::Value(ty)) => program.rust_type(names, ty),
        Ok(Passing::Pointer(pointer)) => {
            let element = program.rust_type(names, &pointer.element);
            match pointer.space {
                Space::Local => quote!(#clbind::Local<#element>),
                _ => quote!(#borrow #clbind::Slice<#element>),
            }
        }
        Ok(Passing::Image(kind, _)) => {
            let image = format_ident!("{}", kind.host_name());
            quote!(#borrow #clbind::#image)
        }
        Ok(Passing::Sampler) | Err(_) => quote!(&#clbind::Sampler),
    }
}

/// If a parameter holds or points to a generic struct, returns a statement in which rustc compares the Rust
/// struct's layout with the OpenCL C struct's. A struct without generics needs no statement, since it is compared
/// where it is declared.
fn generic_layout_check(
    program: &Program<'_>,
    names: &TypeNames,
    inferred: &Inferred<'_>,
    parameter: &Parameter,
) -> TokenStream {
    let (ty, is_pointer) = match &parameter.passing {
        Ok(Passing::Value(ty)) => (ty, false),
        Ok(Passing::Pointer(pointer)) => (&pointer.element, true),
        _ => return quote!(),
    };
    let record = ty.element();
    if !matches!(record, Type::Record(_)) || program.generics_of(record).is_empty() {
        return quote!();
    }
    let introduction = program.unit.signature(inferred.kernel).introduce(parameter);
    let written = program.unit.types.host_name(record);
    let shape = program.host_shape(names, record);
    let span = Span::call_site()..Span::call_site();
    let check = program.comparison(&introduction, &written, is_pointer, &shape, record, span);
    quote!(const { #check };)
}
