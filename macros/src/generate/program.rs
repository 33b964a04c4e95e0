//! The constants that describe a program to the runtime.

use super::types::number;
use crate::check::{Bindable, BindingPlan};
use crate::names::unraw;
use crate::parse::{Form, Input, Options};
use crate::read::{Inline, Reading, Readings};
use clbind_model::shape::{Fingerprint, RecordRecipe, RecordSize};
use clbind_model::{Embedded, Number, Run, Type};
use clbind_syntax::Unit;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use std::ops::Range;

/// The OpenCL C source as it was successfully parsed with one set of generics and `#[define]` macros, with all that
/// is needed to describe it to the runtime.
pub(super) struct Program<'a> {
    pub options: &'a Options,
    pub reading: &'a Reading,
    pub unit: &'a Unit,
    /// The kernels that have Rust functions.
    pub bound: &'a [Bindable<'a>],
    /// The constants that `export(...)` names.
    pub constants: &'a [(Ident, Number)],
    /// Whether the source's types get Rust types.
    is_of_module: bool,
    pub inline: &'a Inline,
    /// The name of the hidden type whose functions return the program's description.
    pub holder: Ident,
    /// For each struct or union of the source, the generics that it depends on.
    pub record_generics: Vec<Vec<Ident>>,
}

impl<'a> Program<'a> {
    /// Returns the program for `readings.all[index]`, or `None` if that entry has no parsed source.
    pub(super) fn new(
        input: &'a Input,
        readings: &'a Readings,
        plan: &'a BindingPlan<'a>,
        index: usize,
        holder: Ident,
    ) -> Option<Self> {
        let reading = &readings.all[index];
        let mut program = Self {
            options: &input.options,
            reading,
            unit: reading.unit.as_ref()?,
            bound: &plan.bound[index],
            constants: &readings.constants,
            is_of_module: matches!(input.form, Form::Module(_)),
            inline: &readings.inline,
            holder,
            record_generics: Vec::new(),
        };
        for record in &program.unit.types.records {
            let is_used = |g: &&_| record.fields.iter().any(|f| program.depends_on(&f.ty, g));
            let used = reading.generics.iter();
            let used = used.filter(is_used).map(|g| g.name.clone());
            let used = used.collect();
            program.record_generics.push(used);
        }
        Some(program)
    }

    /// Returns the path of the runtime's hidden module.
    pub(super) fn private(&self) -> TokenStream {
        self.options.private()
    }

    /// Returns an expression for the program's `Instance`, which is its source and signatures with values for its
    /// generics. The expression names those generics, so they must be in scope where it is used.
    pub(super) fn instance(&self) -> TokenStream {
        let holder = &self.holder;
        let generics = Self::pass(&self.reading.generics);
        quote!(#holder::instance #generics())
    }

    /// Returns the hidden type whose functions give the program's source, the layouts of its structs and unions,
    /// and the `Instance` from which the runtime builds it.
    pub(super) fn description(&self) -> TokenStream {
        let private = self.private();
        let holder = &self.holder;
        let source = self.source();
        let records = (0..self.unit.types.records.len()).map(|index| self.record(index));
        let kernels = self.bound.iter().map(|bindable| self.kernel(bindable));
        let params = self.declare(&self.reading.generics);
        let chosen = self.options.chosen(self.reading);
        let exported = self
            .unit
            .exported
            .iter()
            .flatten()
            .flatten()
            .map(|ty| self.device_shape(ty));
        let constants = super::constants::list(self.options, self.constants);
        let enums = self.unit.types.enums.iter().filter(|_| self.is_of_module);
        let enum_constants = super::constants::of_enums(self.options, enums);
        let id = self.id();
        quote! {
            struct #holder;

            #[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
            #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
            impl #holder {
                const fn source() -> &'static #private::EmbeddedSource<'static> {
                    static SOURCE: #private::EmbeddedSource<'static> = #source;
                    &SOURCE
                }

                #(#records)*

                const fn instance #params() -> &'static #private::Instance<'static> {
                    const {
                        &#private::Instance::new(#id, #holder::source(), #private::Signatures {
                            #chosen
                            exported: const { &[#(#exported),*] },
                            constants: #constants,
                            enum_constants: #enum_constants,
                            kernels: const { &[#(#kernels),*] },
                        })
                    }
                }
            }
        }
    }

    /// Returns an expression for the runtime's `EmbeddedSource`.
    fn source(&self) -> TokenStream {
        let private = self.private();
        let embedded = embedded_fields(&private, &self.unit.embedded);
        let options = &self.options.compiler;
        let inline_file = &self.inline.file;
        let anchors = self.inline.anchors.iter().map(|anchor| {
            let (text_line, text_column) = anchor.text;
let (file_line, file_column) = anchor.file;
quote!(#private::Anchor { text: (#text_line, #text_column), file: (#file_line, #file_column) })
        });
        let macro_names = self.unit.macro_names.join(" ");
        let has_type_generic = self.reading.generics.iter().any(|g| g.is_type());
        let declared_names = match has_type_generic || !self.options.types.is_empty() {
            true => self.unit.declared_names.join(" "),
            false => String::new(),
        };
        let has_state = self.unit.has_state;
        quote!(#private::EmbeddedSource {
            #embedded
            inline: (#inline_file, &[#(#anchors),*]),
            options: #options,
            macro_names: #macro_names,
            declared_names: #declared_names,
            has_state: #has_state,
        })
    }

    /// Returns a hash of all that decides the program's description, apart from the values of its generics.
    fn id(&self) -> u128 {
        let request = &self.reading.request;
        let open = request.open_names.iter().map(|open| format!("{open:?}"));
        let open = open.chain(self.reading.macro_names().map(unraw));
        let types = self.options.types.iter();
        let types = types.map(|(name, _)| format!("type {name}"));
        let exported = self
            .options
            .export
            .iter()
            .map(|name| format!("export {name}"));
        let exported = exported.chain(self.is_of_module.then(|| "enums".to_owned()));
        let kernels = self
            .bound
            .iter()
            .map(|Bindable { kernel, .. }| format!("{} {}", kernel.name, kernel.ignores_groups));
        let source = Fingerprint::START
            .with_text(&self.unit.embedded.text)
            .with_text(&self.options.compiler);
        open.chain(types)
            .chain(exported)
            .chain(kernels)
            .fold(source, |id, name| id.with_text(&name))
            .0
    }

    /// Returns an expression for the runtime's description of one kernel.
    fn kernel(&self, Bindable { kernel, kinds }: &Bindable<'_>) -> TokenStream {
        let ignores_groups = kernel.ignores_groups;
        let has_barrier = kernel.has_barrier;
        let private = self.private();
        let name = &kernel.name;
        let parameters = kernel
            .parameters
            .iter()
            .zip(kinds)
            .map(|(parameter, passing)| {
                let shape = passing.element().map(|ty| self.device_shape(ty));
                self.options.parameter(&parameter.name, passing, shape)
            });
        quote!(#private::KernelSignature {
            name: #name,
            parameters: &[#(#parameters),*],
            ignores_groups: #ignores_groups,
            has_barrier: #has_barrier,
        })
    }

    /// Returns a `const fn` that gives the `Shape`, which describes a type's layout, of the struct or union with
    /// this index.
    fn record(&self, index: usize) -> TokenStream {
        let private = self.private();
        let recipe = self.unit.types.record_recipe(index);
        let RecordRecipe {
            name,
            spelling,
            is_union,
            ..
        } = &recipe;
        let fields = recipe.fields.iter().map(|field| {
            let name = &field.name;
            let offset = number(field.offset);
            let shape = self.device_shape(field.ty);
            let anonymous = field.is_anonymous.then(|| quote!(.anonymous()));
            quote!(#private::Field::new(#name, #offset, #shape) #anonymous)
        });
        let mut fields = quote!([#(#fields),*]);
        let shape = match recipe.size {
            RecordSize::Fixed { size, align } => {
                let size = number(size);
                let align = number(align);
                quote!(record(#name, #spelling, #is_union, const { &#fields }, #size, #align))
            }
            RecordSize::Computed { pack, min_align } => {
                let pack = number(pack);
                let align = number(min_align);
                if !is_union {
                    fields = quote!(#private::Field::placed(#fields, #pack));
                }
                quote!(open_record(#name, #spelling, #is_union, const { &#fields }, #pack, #align))
            }
        };
        let function = format_ident!("record_{index}");
        let params = self.declare(self.generics_of(&Type::Record(index)));
        // The inner generic records are evaluated first, which takes less of rustc's query depth than
        // reaching them through the fields.
        let inner = recipe.fields.iter().map(|field| field.ty.element());
        let inner =
            inner.filter(|ty| matches!(ty, Type::Record(_)) && !self.generics_of(ty).is_empty());
        let inner = inner.map(|ty| self.device_shape(ty));
        let number = recipe.number.map(|number| quote!(.numbered(#number)));
        let reserved = clbind_syntax::is_reserved(name).then(|| quote!(.with_reserved_name()));
        let shape = quote!(#private::Shape::#shape #number #reserved);
        let body = match params.is_empty() {
            true => crate::derive::in_static(&self.options.clbind, &shape),
            false => quote!(#(const { #inner };)* const { &#shape }),
        };
        quote!(const fn #function #params() -> &'static #private::Shape { #body })
    }

    /// Returns a call with which rustc compares a Rust type's layout, given as the expression `host_shape`, with
    /// the OpenCL C type `device`. The error for a mismatch starts with `introduction`, calls the Rust type
    /// `written`, and underlines `span`.
    pub(super) fn comparison(
        &self,
        introduction: &str,
        written: &str,
        is_pointer: bool,
        host_shape: &TokenStream,
        device: &Type,
        span: Range<Span>,
    ) -> TokenStream {
        let generics = self.generics_of(device.element());
        let generics = generics.iter().map(|generic| {
            format!(
                " Where the source has `{0}`, have `{0}` in Rust too.",
                unraw(&generic.name)
            )
        });
        let generics: String = generics.collect();
        let private = self.private();
        let device = self.device_shape(device);
        let noun = self.reading.request.noun();
        let context = quote!(&#private::ComparisonContext {
            device: #introduction, noun: #noun, host: #written, is_pointer: #is_pointer, generics: #generics
        });
        self.options
            .call_at(span, "check_type", &quote!(#context, #host_shape, #device))
    }
}

/// Returns initialisers for the fields of the runtime's `EmbeddedSource` that hold the source joined with its
/// headers, and the map from its lines back to the original files.
pub fn embedded_fields(private: &TokenStream, embedded: &Embedded) -> TokenStream {
    let Embedded {
        text,
        file_names,
        runs,
    } = embedded;
    let runs = runs.iter().map(|run| {
        let Run {
            start,
            file,
            line,
            included_from,
        } = run;
        let from = match included_from {
            Some((run, line)) => quote!(Some((#run, #line))),
            None => quote!(None),
        };
        quote!(#private::Run {
            start: #start, file: #file, line: #line, included_from: ::core::option::Option::#from
        })
    });
    quote! {
        text: #text,
        file_names: &[#(#file_names),*],
        runs: &[#(#runs),*],
    }
}
