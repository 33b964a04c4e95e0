//! Parses a function that the user declared.

use super::attributes::{GridAttribute, LengthAttribute};
use super::{Generic, Races};
use crate::errors::Errors;
use crate::names::{mentions, unraw};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, Expr, FnArg, ForeignItemFn, Pat, Safety, Type, Visibility};

/// A function as the user declared it.
pub struct Declared {
    /// The function's attributes that are not clbind's.
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub safety: Safety,
    pub name: Ident,
    /// The generics as they were written, with their lifetimes and `where` clause.
    pub syntax_generics: syn::Generics,
    pub generics: Vec<Generic>,
    pub parameters: Vec<DeclaredParameter>,
    /// The span of the parameter list, where an error about the number of parameters is shown.
    pub parentheses: Span,
    /// The name of the kernel, from `#[link_name]` or else from the function, and where it is written.
    pub kernel_name: (String, Span),
    pub grid: Option<GridAttribute>,
    /// Whether the function has `#[grid]`, even one that could not be parsed.
    pub has_grid: bool,
    /// The condition of each `#[requires]`.
    pub requires: Vec<Expr>,
    /// The contents of `#[races]`.
    pub races: Option<Races>,
    pub errors: Errors,
}

/// A parameter as the user declared it, with its attributes.
pub struct DeclaredParameter {
    pub name: Ident,
    pub ty: Type,
    /// The contents of `#[len]`.
    pub length: Option<LengthAttribute>,
    /// The expression of `#[value]`.
    pub value: Option<Expr>,
    /// The macro that `#[define]` names.
    pub define: Option<Ident>,
    /// The span of `#[host]`, if the parameter has it.
    pub host: Option<Span>,
    /// The span of `#[read_only]`, if the parameter has it.
    pub read_only: Option<Span>,
    /// The parameter that `#[same_as]` names.
    pub same_as: Option<Ident>,
}

impl DeclaredParameter {
    /// Whether callers pass this parameter, since no attribute supplies it.
    pub fn is_passed(&self) -> bool {
        self.value.is_none() && self.same_as.is_none()
    }
}

/// Parses a function that ends in `;` or in a body. A body is not allowed, so its span is returned too, for the
/// caller to report.
pub(super) fn parse(tokens: TokenStream) -> Option<(ForeignItemFn, Option<Span>)> {
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    let body = match tokens.pop()? {
        TokenTree::Group(body) => Some(body.span()),
        _ => None,
    };
    Some((syn::parse2(quote!(#(#tokens)*;)).ok()?, body))
}

impl Declared {
    /// Returns the function's `#[cfg]` attributes.
    pub fn conditions(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes
            .iter()
            .filter(|it| it.path().is_ident("cfg"))
    }

    pub(super) fn new(function: ForeignItemFn, body: Option<Span>, is_in_block: bool) -> Self {
        let mut errors = Errors::default();
        check_signature(&function.sig, body, is_in_block, &mut errors);
        let signature = function.sig;
        let generics = Generic::all(
            &signature.generics.params,
            signature.generics.where_clause.as_ref(),
            &mut errors,
        );
        let inputs = signature.inputs.into_iter().enumerate();
        let parameters = inputs.filter_map(|(i, input)| parameter(i, input, &mut errors));
        let mut declared = Self {
            parameters: parameters.collect(),
            attributes: Vec::new(),
            visibility: function.vis,
            safety: signature.safety,
            kernel_name: (unraw(&signature.ident), signature.ident.span()),
            name: signature.ident,
            syntax_generics: signature.generics,
            generics,
            parentheses: signature.paren_token.span.join(),
            grid: None,
            has_grid: false,
            requires: Vec::new(),
            races: None,
            errors,
        };
        let types =
            TokenStream::from_iter(declared.parameters.iter().map(|it| it.ty.to_token_stream()));
        for generic in &mut declared.generics {
            generic.note_use_in(types.clone());
        }
        for attribute in function.attrs {
            declared.add_attribute(attribute);
        }
        declared
    }

    /// Returns whether this is a `safe fn`, whose author promises that its attributes keep the kernel inside its
    /// memory.
    pub fn is_safe(&self) -> bool {
        matches!(self.safety, Safety::Safe(_))
    }

    /// Returns whether the function is neither `safe` nor `unsafe`, so that clbind adds run-time safety checks to
    /// its kernel.
    pub fn is_checked(&self) -> bool {
        matches!(self.safety, Safety::Default)
    }

    pub fn is_unsafe(&self) -> bool {
        matches!(self.safety, Safety::Unsafe(_))
    }

    /// Returns the parameters that the kernel gets, in order.
    pub fn kernel_arguments(&self) -> impl Iterator<Item = &DeclaredParameter> + Clone {
        self.parameters
            .iter()
            .filter(|p| p.define.is_none() && p.host.is_none())
    }

    /// Returns the names of the function's `#[define]` macros, in order.
    pub fn launch_macros(&self) -> impl Iterator<Item = &Ident> {
        self.parameters.iter().filter_map(|p| p.define.as_ref())
    }
}

/// Reports what a kernel's function cannot have, such as a body, a return type or `async`.
fn check_signature(
    sig: &syn::Signature,
    body: Option<Span>,
    is_in_block: bool,
    errors: &mut Errors,
) {
    if let Safety::Safe(token) = &sig.safety
        && !is_in_block
    {
        errors.on(
            token,
            "`safe fn` is a promise, so it stands in an `unsafe extern \"OpenCL\" { ... }` block: \
             put one around it, and `#[kernel]` on the block",
        );
    }
    if let Some(body) = body {
        errors.at(body, "the body is the kernel's: end this function with `;`");
    }
    if let syn::ReturnType::Type(..) = &sig.output {
        let message = "leave the return type out: a kernel returns nothing, and its function gets \
            `clbind::Result<()>` by itself";
        errors.on(&sig.output, message);
    }
    let extras = [
        sig.constness.to_token_stream(),
        sig.asyncness.to_token_stream(),
        sig.abi.to_token_stream(),
        sig.variadic.to_token_stream(),
    ];
    for extra in extras.into_iter().filter(|extra| !extra.is_empty()) {
        let message = format!("a kernel's function cannot have `{extra}`: remove it");
        errors.on(extra, message);
    }
}

/// Parses the parameter at `index`. The result is `None` for `self`.
fn parameter(index: usize, input: FnArg, errors: &mut Errors) -> Option<DeclaredParameter> {
    let FnArg::Typed(typed) = input else {
        errors.on(
            input,
            "a kernel takes no `self`: call its function from a method",
        );
        return None;
    };
    let unnamed = || format_ident!("argument{index}");
    let name = match &*typed.pat {
        Pat::Ident(pattern) => pattern.ident.clone(),
        Pat::Wild(_) => unnamed(),
        pattern => {
            errors.on(
                pattern,
                "a kernel's parameter is a plain name: `name: Type`",
            );
            unnamed()
        }
    };
    if mentions(
        typed.ty.to_token_stream(),
        &Ident::new("impl", Span::call_site()),
    ) {
        let message = "a kernel's parameter has a concrete type or a named generic, not `impl \
            Trait`: write `fn name<TYPE: Scalar>(x: TYPE)`";
        errors.on(&typed.ty, message);
    }
    let mut parameter = DeclaredParameter {
        name,
        ty: *typed.ty,
        length: None,
        value: None,
        define: None,
        host: None,
        read_only: None,
        same_as: None,
    };
    for attribute in &typed.attrs {
        let added = parameter.add_attribute(attribute, errors);
        errors.keep(added);
    }
    if let Some(span) = parameter.host.take_if(|_| parameter.define.is_some()) {
        errors.at(
            span,
            "attributes see a `#[define]` parameter already: remove `#[host]`",
        );
    }
    Some(parameter)
}
