//! The type of a `#[kernel(program = ...)]`, and the constants that describe its functions.

use super::const_checks::without_lifetimes;
use super::program::Program;
use super::variant::Variant;
use crate::check::{Binding, BindingPlan};
use crate::names::{Namespace, unraw};
use crate::parse::{Declared, Input, Options, SourceOption, host_type};
use crate::read::{Reading, Readings};
use crate::spelling;
use clbind_model::shape::Fingerprint;
use clbind_model::{HostKind, HostType};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// Returns the name of each function's method. A name such as `load`, which the type has already, gets an
/// underscore.
pub(super) fn method_names(input: &Input) -> Vec<Ident> {
    let is_taken = |name: &Ident| ["load", "reload", "built_in"].iter().any(|it| name == it);
    let mut names = Namespace::with(input.functions.iter().map(|function| unraw(&function.name)));
    let name = |function: &Declared| {
        if is_taken(&function.name) {
            names.claim(&unraw(&function.name))
        } else {
            function.name.clone()
        }
    };
    input.functions.iter().map(name).collect()
}

/// Returns an expression for a function's `Declaration`, the constant that describes its Rust signature to the
/// runtime. `program` is the type that has the function as a method. The expression names the function's generics,
/// so they must be in scope.
pub(super) fn declaration_of(function: &Declared, program: &TokenStream) -> TokenStream {
    let name = hidden_name(function);
    let generics = Program::pass(&function.generics);
    quote!(#program::#name #generics())
}

/// Returns the name of the hidden method that gives a function's `Declaration`, the constant that describes its
/// Rust signature to the runtime.
fn hidden_name(function: &Declared) -> Ident {
    format_ident!("__clbind_{}", unraw(&function.name))
}

/// Returns the struct that `program = Name` asks for, which holds an OpenCL C program that is loaded at run time.
/// The struct comes with `load`, `reload` and hidden methods that describe the declared functions.
pub(super) fn program(
    input: &Input,
    visibility: &syn::Visibility,
    name: &Ident,
    readings: &Readings,
    plan: &BindingPlan<'_>,
    programs: &[Option<Program<'_>>],
) -> TokenStream {
    let options = &input.options;
    let text = unraw(name);
    let clbind = &options.clbind;
    let private = options.private();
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
        let function_name = unraw(&function.name);
        let kernel = &function.kernel_name.0;
        let reading = binding.reading;
        let conditions = function.conditions();
        let declaration = declaration_of(function, &quote!(#name));
        let declaration = if function.generics.is_empty() { quote!(Some(#declaration)) } else { quote!(None) };
        quote!(#(#conditions)* #private::Entry { name: #function_name, kernel: #kernel, reading: #reading, declaration: ::core::option::Option::#declaration })
    });
    let undefined = &options.undefined;
    let defines = options.defines.iter().map(|(define, _)| {
        let head = &define.head;
        let text = &define.text;
        quote!((#head, #text))
    });
    let compiler = &options.compiler;
    let check = options.check;
    let host_types = options.types.iter().map(|ty| unraw(&ty.0));
    let readings = readings.all.iter().map(|it| reading(&private, it));
    let built_in = (!matches!(options.source, Some(SourceOption::Loaded))).then(|| {
        quote! {
            /// Builds the source that was checked while Rust compiled. It has no file to reload.
            ///
            /// # Errors
            /// Fails if it does not build for the queue's device.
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
            /// Reads a source, compares it with the declared functions, and builds it for the queue's device.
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
            /// Fails for the same reasons as [`Self::load`]. The old program then stays.
            pub fn reload(&mut self) -> #clbind::Result<::core::primitive::bool> {
                self.0.reload()
            }

            fn __clbind() -> &'static #private::Interface {
                const {
                    &#private::Interface {
                        name: #text,
                        defines: &[#(#defines),*],
                        undefined: &[#(#undefined),*],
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

/// Returns an expression for the runtime's `Reading`, which lists the generics and `#[define]` macros whose values
/// are unknown when a loaded source is parsed.
fn reading(private: &TokenStream, Reading { request, .. }: &Reading) -> TokenStream {
    let open = request.open_names.iter().map(|open| {
        let name = &open.name;
        let kind = open.kind.path(private);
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

/// Returns the hidden method that gives a function's `Declaration`, the constant that describes its Rust signature
/// to the runtime. `built_in` is the source that the attribute names, if it names one.
fn declaration(
    options: &Options,
    function: &Declared,
    binding: &Binding<'_>,
    reading: &Reading,
    built_in: Option<&Program<'_>>,
) -> TokenStream {
    let private = options.private();
    let name = unraw(&function.name);
    let kernel = &function.kernel_name.0;
    let mut parameters = Vec::new();
    let mut written = Vec::new();
    for ((declared, kind), is_mut) in function
        .kernel_arguments()
        .zip(&binding.kinds)
        .zip(&binding.writes)
    {
        let ty = without_lifetimes(declared.ty.to_token_stream());
        let shape = kind
            .element()
            .map(|_| options.shape_of(&options.element_of(&ty, kind)));
        parameters.push(options.parameter(&unraw(&declared.name), kind, shape));
        let ty = spelling::rust(&declared.ty);
        let is_read_only = declared.read_only.is_some();
        let element = innermost(host_type(&reading.generics, &declared.ty));
        written.push(quote!(#private::RustParameter { ty: #ty, element: #element, is_mut: #is_mut, is_read_only: #is_read_only }));
    }
    let built_in_constants = built_in.map_or(&[][..], |it| it.constants);
    let built_in = match built_in.map(Program::instance).zip(binding.slot) {
        Some((instance, slot)) => quote!(Some((#instance, #slot))),
        None => quote!(None),
    };
    let constants = super::constants::list(options, built_in_constants);
    let id = Fingerprint::START.with_text(&name).0;
    let chosen = options.chosen(reading);
    let is_checked = function.is_checked();
    let hidden = hidden_name(function);
    let generics = &function.syntax_generics;
    let conditions = function.conditions();
    let where_clause = &generics.where_clause;
    quote! {
        #(#conditions)*
        const fn #hidden #generics() -> &'static #private::Declaration #where_clause {
            const {
                &#private::Declaration {
                    name: #name,
                    is_checked: #is_checked,
                    instance: #private::Instance::new(#id, &#private::EmbeddedSource::NONE, #private::Signatures {
                        #chosen
                        exported: &[],
                        constants: #constants,
                        enum_constants: &[],
                        kernels: const { &[#private::KernelSignature { name: #kernel, parameters: &[#(#parameters),*], ignores_groups: false, has_barrier: false }] },
                    }),
                    written: &[#(#written),*],
                    built_in: ::core::option::Option::#built_in,
                }
            }
        }
    }
}

/// Returns, as Rust source text, the type that a parameter holds or points to.
fn innermost(ty: HostType) -> String {
    match ty.kind {
        HostKind::Reference { to: inner, .. }
        | HostKind::Optional(inner)
        | HostKind::Memory(inner)
        | HostKind::Local(inner) => innermost(*inner),
        _ => ty.spelling,
    }
}
