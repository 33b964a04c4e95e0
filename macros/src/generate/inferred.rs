//! A function that is written from its kernel alone.

use super::docs;
use super::launch::Launch;
use super::named::Named;
use super::program::Program;
use crate::check::{Inferred, TypeNames, Verdict};
use crate::names::{Namespace, plain};
use clbind_model::{Parameter, Passing, Space, Type};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

/// The function, its struct of named arguments, and the names of its parameters.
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
    let (options, private) = (program.options, program.private());
    let wishes = kernel
        .parameters
        .iter()
        .enumerate()
        .map(|(i, p)| match &*p.name {
            "" => format!("argument{i}"),
            name => name.to_owned(),
        });
    let mut namespace = Namespace::default();
    let parameters = namespace.claim_all(&wishes.collect::<Vec<_>>());
    let launch = Launch::new(namespace);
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
    let (mut before, mut bound) = (quote!(), quote!());
    let mut body = quote!(::core::unreachable!());
    match verdict {
        Verdict::Bound(slot) => {
            let kinds = &program.bound[*slot].kinds;
            let argument = |i: usize| {
                Launch::argument(options, &parameters[i], &types[i], kinds[i], writes[i])
            };
            let arguments: Vec<_> = (0..kinds.len()).map(argument).collect();
            let proofs = kernel.parameters.iter();
            let proofs = proofs.map(|p| generic_proof(program, names, inferred, p));
            let call = launch.call(
                options,
                (quote!(#private::launch), program.instance()),
                &quote!(#private::Function::plain(#slot, #is_checked)),
                None,
                &arguments,
            );
            body = quote!(#(#proofs)* #call);
        }
        Verdict::Unbindable(reason) => {
            (before, bound) =
                error_on_use(&plain(name), reason, "this kernel has no Rust function");
            docs.extend(quote!(#[allow(unused)]));
        }
        Verdict::Refused => docs.extend(quote!(#[allow(unused)])),
    }
    let (clbind, generics, lints) = (&options.clbind, &options.generic_params, Launch::lints());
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
        // Any fields will do, so that the one error is the reason.
        for (index, (_, ty)) in named.fields.iter_mut().enumerate() {
            let any = format_ident!("__Field{index}");
            named.generics.push(syn::parse_quote!(#any));
            *ty = quote!(#any);
        }
    }
    (function, named.items(options), parameters)
}

/// A trait, and a predicate with it that makes each call of function `name` an error.
pub(super) fn error_on_use(name: &str, reason: &str, label: &str) -> (TokenStream, TokenStream) {
    let never = format_ident!("__Bindable_{name}");
    let message = reason.replace('{', "{{").replace('}', "}}");
    let item = quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code)]
        #[diagnostic::on_unimplemented(message = #message, label = #label)]
        pub trait #never {}
    };
    // The lifetime keeps rustc from judging the bound before a call does.
    (item, quote!(for<'never> &'never (): #never))
}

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

/// A struct without generics is compared where it is declared. One with them is compared here.
fn generic_proof(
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
    let site = (
        &*introduction,
        &*program.unit.types.host_name(record),
        is_pointer,
    );
    let span = (Span::call_site(), Span::call_site());
    let check = program.comparison(site, &program.host_shape(names, record), record, span);
    quote!(const { #check };)
}
