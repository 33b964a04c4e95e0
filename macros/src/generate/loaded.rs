//! The type of a `#[kernel(program = ...)]`, and the constants that describe its functions.

use super::const_checks::without_lifetimes;
use super::program::Program;
use super::variant::Variant;
use crate::check::{Binding, Plan};
use crate::names::{Namespace, plain};
use crate::parse::{Declared, Input, Options, Source, host_type};
use crate::read::{Reading, Readings};
use crate::spelling;
use clbind_model::shape::Fingerprint;
use clbind_model::{HostKind, HostType};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// The name of each function's method.
pub(super) fn method_names(input: &Input) -> Vec<Ident> {
    let is_taken = |name: &Ident| ["load", "reload", "built_in"].iter().any(|own| name == own);
    let mut names = Namespace::with(input.functions.iter().map(|function| plain(&function.name)));
    let name = |function: &Declared| {
        if is_taken(&function.name) {
            names.claim(&plain(&function.name))
        } else {
            function.name.clone()
        }
    };
    input.functions.iter().map(name).collect()
}

/// An expression for a function's `Declaration`, under its generics.
pub(super) fn declaration_of(function: &Declared, program: &TokenStream) -> TokenStream {
    let (name, generics) = (hidden_name(function), Program::pass(&function.generics));
    quote!(#program::#name #generics())
}

fn hidden_name(function: &Declared) -> Ident {
    format_ident!("__clbind_{}", plain(&function.name))
}

pub(super) fn program(
    input: &Input,
    (visibility, name): &(syn::Visibility, Ident),
    readings: &Readings,
    plan: &Plan<'_>,
    programs: &[Option<Program<'_>>],
) -> TokenStream {
    let (options, text) = (&input.options, plain(name));
    let (clbind, private) = (&options.clbind, options.private());
    let bound = input
        .functions
        .iter()
        .zip(&plan.declared)
        .filter_map(|(function, binding)| Some((function, binding.as_ref().ok()?)));
    let declarations = bound.clone().map(|(function, binding)| {
        declaration(
            options,
            function,
            binding,
            &readings.all[binding.reading],
            programs[binding.reading].as_ref(),
        )
    });
    let entries = bound.map(|(function, binding)| {
        let (own, kernel, reading, conditions) = (plain(&function.name), &function.kernel_name.0, binding.reading, function.conditions());
        let declaration = declaration_of(function, &quote!(#name));
        let declaration = if function.generics.is_empty() { quote!(Some(#declaration)) } else { quote!(None) };
        quote!(#(#conditions)* #private::Entry { name: #own, kernel: #kernel, reading: #reading, declaration: ::core::option::Option::#declaration })
    });
    let defines = options.defines.iter().map(|(define, _)| {
        let (head, text) = (&define.head, &define.text);
        quote!((#head, #text))
    });
    let (compiler, check, host_types) = (
        &options.compiler,
        options.check,
        options.types.iter().map(|ty| plain(&ty.0)),
    );
    let readings = readings.all.iter().map(|it| reading(&private, it));
    let built_in = (!matches!(options.source, Some(Source::Loaded))).then(|| {
        quote! {
            /// Builds the source that was checked while Rust compiled. It has no file to reload.
            ///
            /// # Errors
            /// If it does not build for the queue's device.
            pub fn built_in(queue: &#clbind::Queue) -> #clbind::Result<Self> {
                #private::Loaded::built_in(queue, Self::__clbind()).map(Self)
            }
        }
    });
    quote! {
        /// An OpenCL C program that is loaded at run time. Its methods launch its kernels.
        ///
        /// Clones share what is built, which is freed with the last. Each reloads on its own.
        #[derive(::core::clone::Clone)]
        #visibility struct #name(#private::Loaded);

        impl ::core::fmt::Debug for #name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(&self.0, f)
            }
        }

        #[allow(dead_code, non_snake_case, non_camel_case_types, non_upper_case_globals)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
        impl #name {
            /// Reads a source, holds it against the declared functions, and builds it for the queue's device.
            /// A generic function is compared and built at its first launch.
            ///
            /// # Errors
            /// `Build` if it cannot be read or built, `Mismatch` if a kernel is not as declared, and
            /// `Unsupported` if one cannot be checked.
            pub fn load(queue: &#clbind::Queue, source: #clbind::Source) -> #clbind::Result<Self> {
                #private::Loaded::load(queue, Self::__clbind(), source).map(Self)
            }

            #built_in

            /// Loads the source again if one of its files has changed since the last try, and says whether it did.
            ///
            /// # Errors
            /// As [`Self::load`]. The old program then stays.
            pub fn reload(&mut self) -> #clbind::Result<::core::primitive::bool> {
                self.0.reload()
            }

            fn __clbind() -> &'static #private::Interface {
                const {
                    &#private::Interface {
                        name: #text,
                        defines: &[#(#defines),*],
                        options: #compiler,
                        host_types: &[#(#host_types),*],
                        checks_bodies: #check,
                        readings: &[#(#readings),*],
                        functions: const { &[#(#entries),*] },
                    }
                }
            }

            #(#declarations)*
        }
    }
}

fn reading(private: &TokenStream, Reading { request, .. }: &Reading) -> TokenStream {
    let open = request.open_names.iter().map(|open| {
        let (name, kind) = (&open.name, open.kind.path(private));
        let types = request
            .bounds
            .iter()
            .filter(|bound| bound.0 == *name)
            .flat_map(|bound| &bound.1);
        let types = types.map(|ty| ty.path(private));
        quote!((#name, #kind, &[#(#types),*]))
    });
    let functions = request.functions.iter().map(|function| &function.0);
    quote!(#private::Reading { open: &[#(#open),*], functions: &[#(#functions),*] })
}

fn declaration(
    options: &Options,
    function: &Declared,
    binding: &Binding<'_>,
    reading: &Reading,
    built_in: Option<&Program<'_>>,
) -> TokenStream {
    let (private, name, kernel) = (
        options.private(),
        plain(&function.name),
        &function.kernel_name.0,
    );
    let (mut parameters, mut written) = (Vec::new(), Vec::new());
    for ((declared, kind), is_mut) in function
        .kernel_arguments()
        .zip(&binding.kinds)
        .zip(&binding.writes)
    {
        let ty = without_lifetimes(declared.ty.to_token_stream());
        let shape = kind
            .element()
            .map(|_| options.shape_of(&options.element_of(&ty, kind)));
        parameters.push(options.parameter(&plain(&declared.name), kind, shape));
        let (ty, is_read_only) = (spelling::rust(&declared.ty), declared.read_only.is_some());
        let element = innermost(host_type(&reading.generics, &declared.ty));
        written.push(quote!(#private::Written { ty: #ty, element: #element, is_mut: #is_mut, is_read_only: #is_read_only }));
    }
    let built_in = match built_in.map(Program::instance).zip(binding.slot) {
        Some((instance, slot)) => quote!(Some((#instance, #slot))),
        None => quote!(None),
    };
    let (id, chosen, is_checked) = (
        Fingerprint::START.with_text(&name).0,
        options.chosen(reading),
        function.is_checked(),
    );
    let (hidden, generics, conditions) = (
        hidden_name(function),
        &function.syntax_generics,
        function.conditions(),
    );
    let where_clause = &generics.where_clause;
    quote! {
        #(#conditions)*
        const fn #hidden #generics() -> &'static #private::Declaration #where_clause {
            const {
                &#private::Declaration {
                    name: #name,
                    is_checked: #is_checked,
                    instance: #private::Instance::new(#id, &#private::Source::NONE, #private::Signatures {
                        #chosen
                        exported: &[],
                        kernels: const { &[#private::Kernel { name: #kernel, parameters: &[#(#parameters),*], ignores_groups: false, has_barrier: false }] },
                    }),
                    written: &[#(#written),*],
                    built_in: ::core::option::Option::#built_in,
                }
            }
        }
    }
}

/// The spelling of the type whose bytes cross.
fn innermost(ty: HostType) -> String {
    match ty.kind {
        HostKind::Reference { to: inner, .. }
        | HostKind::Optional(inner)
        | HostKind::Memory(inner)
        | HostKind::Local(inner) => innermost(*inner),
        _ => ty.spelling,
    }
}
