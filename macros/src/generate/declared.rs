//! A declared function: the user's signature, rustc's proof that it is the kernel's, and a launch.

use super::launch::Launch;
use super::named::Named;
use super::program::Program;
use super::{docs, rules};
use crate::check::Binding;
use crate::errors::Errors;
use crate::names::{Namespace, mentions, plain};
use crate::parse::{Declared, DeclaredParameter, Options};
use crate::spelling;
use clbind_model::formula::Quantity;
use clbind_model::{Passing, Type};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};

/// After a mistake the signature stays, so that calls give no further errors.
pub(super) fn function(
    options: &Options,
    function: &Declared,
    outcome: &Result<Binding<'_>, Errors>,
    programs: &[Option<Program<'_>>],
    inside: &TokenStream,
) -> TokenStream {
    let Declared {
        attributes,
        visibility,
        name,
        syntax_generics,
        ..
    } = function;
    let launch = Launch::new(Namespace::with(
        function.parameters.iter().map(|p| plain(&p.name)),
    ));
    let leading = launch.leading_parameters(options, !function.has_grid);
    let passed = function.parameters.iter().filter(|p| p.value.is_none());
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
        is_callable: true,
    }
    .items(options);
    let passed = passed.map(|DeclaredParameter { name, ty, .. }| quote!(#name: #ty));
    let safety = match &function.safety {
        syn::Safety::Unsafe(token) => token.to_token_stream(),
        _ => quote!(),
    };
    let binding = outcome.as_ref().ok();
    let (docs, body) = match binding.and_then(|b| Some((b, programs[b.reading].as_ref()?))) {
        Some((binding, program)) => (
            docs::declared(program, function, binding),
            body(program, function, binding, &launch),
        ),
        None => {
            let errors = outcome.as_ref().err();
            // Else the imports of their types would be called unused.
            let computed = function.parameters.iter();
            let computed = computed.filter(|p| p.value.is_some()).map(|p| &p.ty);
            (
                quote!(#[allow(unused)]),
                quote!(#errors #(let _: #computed;)* ::core::unreachable!()),
            )
        }
    };
    let clbind = &options.clbind;
    let where_clause = &syntax_generics.where_clause;
    let lints = Launch::lints();
    let tracks_already = attributes
        .iter()
        .any(|it| it.path().is_ident("track_caller"));
    let track_caller = (!tracks_already).then(|| quote!(#[track_caller]));
    quote! {
        #named
        #(#attributes)*
        #docs
        #lints
        #track_caller
        #visibility #safety fn #name #syntax_generics(#leading #(#passed),*) -> #clbind::Result<()>
        #where_clause
        {
            #inside
            #body
        }
    }
}

fn body(
    program: &Program<'_>,
    function: &Declared,
    binding: &Binding<'_>,
    launch: &Launch,
) -> TokenStream {
    let (private, bindable) = (program.private(), &program.bound[binding.slot]);
    let (mut arguments, mut proofs) = (Vec::new(), Vec::new());
    for (index, &declared) in binding.rules.arguments.iter().enumerate() {
        let checks = ConstChecks {
            program,
            function,
            binding,
            index,
            declared,
        };
        let kind = bindable.kinds.get(index).copied();
        arguments.push(argument(
            program,
            declared,
            kind,
            binding.writes.get(index) == Some(&true),
        ));
        proofs.push(checks.all(kind));
    }
    for (index, field) in binding.rules.fields.iter().enumerate() {
        let value = Ident::new(&format!("field{index}"), Span::mixed_site());
        let integer = program.call_at(span_of(field), "field", &field.to_token_stream());
        // Outside the launch's `unsafe` block, so that rustc refuses a union's field.
        proofs.push(quote!(#[deny(unsafe_op_in_unsafe_fn)] let #value = #integer;));
        arguments.push(value.into_token_stream());
    }
    let description = rules::function(&private, binding.slot, function, &binding.rules);
    let grid = function
        .grid
        .as_ref()
        .map(|grid| rules::grid(&private, grid, &binding.rules));
    let call = launch.call(program, &description, grid, &arguments);
    quote!(#(#proofs)* #call)
}

fn argument(
    program: &Program<'_>,
    declared: &DeclaredParameter,
    kind: Option<&Passing>,
    writes: bool,
) -> TokenStream {
    let (private, DeclaredParameter { name, ty, .. }) = (program.private(), declared);
    match (kind, &declared.value) {
        (None, None) => quote!(#private::Argument::macro_value::<#ty>(#name)),
        (None, Some(_)) => quote!(#private::Argument::computed_macro::<#ty>()),
        (Some(Passing::Value(_)), Some(_)) => quote!(#private::Argument::computed::<#ty>()),
        (Some(_), Some(_)) => quote!(#private::Argument::computed_local::<#ty>()),
        (Some(kind), None) => Launch::argument(program, name, &ty.to_token_stream(), kind, writes),
    }
}

/// Has rustc check what a parameter's spelling cannot show.
struct ConstChecks<'a> {
    program: &'a Program<'a>,
    function: &'a Declared,
    binding: &'a Binding<'a>,
    index: usize,
    declared: &'a DeclaredParameter,
}

impl ConstChecks<'_> {
    fn all(&self, kind: Option<&Passing>) -> TokenStream {
        let (program, private) = (self.program, self.program.private());
        let name = &self.declared.name;
        let ty = without_lifetimes(self.declared.ty.to_token_stream());
        let mentioned = &self.binding.rules.mentioned;
        let counts = self.declared.value.is_some()
            || self.declared.host.is_some()
            || mentioned.contains(&Quantity::Argument(self.index));
        let not_integer =
            format!("`{name}` is no integer, and attributes compute with integers only");
        let mut checks = Vec::new();
        if kind.is_none() && counts {
            let is_integer = quote!(!<#ty as #private::MacroValue>::KIND.is_float());
            return self.evaluated(&[self.demand(&is_integer, &not_integer)], None);
        }
        let Some((passing, device)) = kind.and_then(|p| Some((p, p.element()?))) else {
            return quote!();
        };
        let shape = program.shape_of(&match passing {
            Passing::Value(_) => ty.clone(),
            _ if passing.is_local() => quote!(<#ty as #private::LocalMemory>::Element),
            _ => quote!(<#ty as #private::Pointer>::Element),
        });
        if passing.is_memory() {
            let writes = self.binding.writes[self.index];
            let fix = ["is only read: use `&`", "may be written: use `&mut`"][usize::from(writes)];
            let agrees = quote!(<#ty as #private::Pointer>::WRITES == #writes);
            checks.push(self.demand(&agrees, &format!("{}, and {fix}", self.introduction())));
        }
        let is_pointer = matches!(passing, Passing::Pointer(_));
        let site = (
            &*self.introduction(),
            &*spelling::rust(&self.declared.ty),
            is_pointer,
        );
        checks.push(program.comparison(site, &shape, device, self.span()));
        if counts && !is_pointer {
            checks.push(self.demand(&quote!(#private::is_integer(#shape)), &not_integer));
        }
        if !self.function.is_unsafe() {
            let message = format!(
                "`{name}` holds a union whose fields do not all fill it, so a kernel could read \
                 bytes that safe code never initialised. Write `unsafe fn`."
            );
            checks.push(self.demand(&quote!(!#private::has_uneven_union(#shape)), &message));
        }
        self.evaluated(&checks, Some(device))
    }

    fn introduction(&self) -> String {
        let kernel = self.program.bound[self.binding.slot].kernel;
        let signature = self.program.unit.signature(kernel);
        signature.introduce(&kernel.parameters[self.index])
    }

    fn span(&self) -> (Span, Span) {
        span_of(&self.declared.ty)
    }

    fn demand(&self, condition: &TokenStream, message: &str) -> TokenStream {
        self.program
            .call_at(self.span(), "demand", &quote!(#condition, #message))
    }

    /// `cargo check` evaluates a free constant. One that needs the generics waits for a build.
    fn evaluated(&self, checks: &[TokenStream], device: Option<&Type>) -> TokenStream {
        let is_generic = self.function.generics.iter().any(|generic| {
            mentions(self.declared.ty.to_token_stream(), &generic.name)
                || device.is_some_and(|device| self.program.depends_on(device, generic))
        });
        match is_generic {
            true => quote!(const { #(#checks;)* };),
            false => quote!(const _: () = { #(#checks;)* };),
        }
    }
}

fn span_of(tokens: &impl ToTokens) -> (Span, Span) {
    let mut spans = tokens
        .to_token_stream()
        .into_iter()
        .map(|token| token.span());
    let start = spans.next().unwrap_or_else(Span::call_site);
    (start, spans.last().unwrap_or(start))
}

/// A free constant cannot name the function's lifetimes.
fn without_lifetimes(tokens: TokenStream) -> TokenStream {
    let mut follows_tick = false;
    let replace = |token: TokenTree| {
        let is_tick = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        match (token, std::mem::replace(&mut follows_tick, is_tick)) {
            (TokenTree::Ident(name), true) => quote_spanned!(name.span()=> static),
            (TokenTree::Group(group), _) => {
                let mut inner =
                    proc_macro2::Group::new(group.delimiter(), without_lifetimes(group.stream()));
                inner.set_span(group.span());
                inner.into_token_stream()
            }
            (token, _) => token.into(),
        }
    };
    tokens.into_iter().map(replace).collect()
}
