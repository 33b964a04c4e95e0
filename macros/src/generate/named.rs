//! Generates the structs for the option `named_arguments`, with which a caller passes arguments by name. Each
//! struct has the name of its function, and a field for each parameter.

use super::launch::LaunchCall;
use crate::names::{Namespace, mentions, unraw};
use crate::parse::Options;
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, GenericParam, Lifetime};

/// The parts of a function from which its struct of named arguments is generated.
pub(super) struct Named<'a> {
    pub attributes: &'a [Attribute],
    pub visibility: TokenStream,
    pub is_unsafe: bool,
    pub name: &'a Ident,
    pub generics: Vec<GenericParam>,
    /// The predicates of the function's `where` clause.
    pub predicates: Vec<TokenStream>,
    pub takes_grid: bool,
    pub fields: Vec<(&'a Ident, TokenStream)>,
    /// The program's type and the method's name, if the function is a method of a loaded program.
    pub method: Option<(&'a Ident, &'a Ident)>,
    /// Whether the function can be called. If it cannot, a call gives an error that says why.
    pub is_callable: bool,
}

/// A generic parameter without its bounds.
struct Parameter {
    name: Ident,
    /// The generic as a parameter list declares it, such as `const N: usize`.
    declaration: TokenStream,
    /// The generic as an argument list passes it, such as `N`.
    argument: TokenStream,
    is_lifetime: bool,
}

impl Named<'_> {
    /// Returns the struct and its `launch` method, or nothing without the option `named_arguments`.
    pub(super) fn items(mut self, options: &Options) -> TokenStream {
        if !options.named_arguments {
            return quote!();
        }
        let borrow = Lifetime::new("'arguments", Span::call_site());
        for (_, ty) in &mut self.fields {
            *ty = with_lifetime(ty.clone(), &borrow);
        }
        let is_fixed = |name: &Ident| self.fields.iter().any(|(_, ty)| mentions(ty.clone(), name));
        let mut generics = self.generics.clone();
        if is_fixed(&borrow.ident) {
            generics.insert(0, syn::parse_quote!(#borrow));
        }
        let mut predicates = self.predicates.clone();
        let all = Vec::from_iter(generics.iter().map(|it| unbounded(it, &mut predicates)));
        let (fixed, free): (Vec<_>, Vec<_>) = all.iter().partition(|it| is_fixed(&it.name));
        let (late, early): (Vec<_>, Vec<_>) = predicates.iter().partition(|predicate| {
            !self.is_callable
                || free
                    .iter()
                    .any(|it| mentions((*predicate).clone(), &it.name))
        });
        let [declared, added] =
            [&fixed, &free].map(|list| Vec::from_iter(list.iter().map(|it| &it.declaration)));
        let arguments = fixed.iter().map(|it| &it.argument);

        let Self {
            visibility, name, ..
        } = &self;
        let (fields, types): (Vec<_>, Vec<_>) = self.fields.iter().cloned().unzip();
        let launch = LaunchCall::new(Namespace::with([unraw(name)]));
        let leading = launch.leading_parameters(options, self.takes_grid);
        let passed = launch.leading_arguments(self.takes_grid);
        let generics = all
            .iter()
            .filter(|it| !it.is_lifetime)
            .map(|it| &it.argument);
        let safety = self.is_unsafe.then(|| quote!(unsafe));
        let (program, callee) = match self.method {
            Some((ty, method)) => (quote!(program: &#ty,), quote!(program.#method)),
            None => (quote!(), quote!(#name)),
        };
        let call = match self.is_callable {
            true => quote!(#safety { #callee::<#(#generics),*>(#passed #(self.#fields),*) }),
            false => quote!(::core::unreachable!()),
        };
        let kept = |name| {
            self.attributes
                .iter()
                .filter(move |it| it.path().is_ident(name))
        };
        let conditions = Vec::from_iter(kept("cfg"));
        let deprecated = kept("deprecated");
        let function = match self.method {
            Some((ty, method)) => format!("[`{}::{}`]", unraw(ty), unraw(method)),
            None => format!("[`{0}`]({0}())", unraw(name)),
        };
        let about = format!(" The arguments of {function}, by name.");
        let calls = format!(" Calls {function}.\n\n # Errors\n As that function.");
        let terms = self
            .is_unsafe
            .then(|| quote!(#[doc = "\n # Safety\n As for that function."]));
        let clbind = &options.clbind;
        let lints = LaunchCall::lints();
        quote! {
            #(#conditions)* #(#deprecated)*
            #[doc = #about]
            #lints
            #[allow(dead_code, missing_docs, missing_debug_implementations, missing_copy_implementations)]
            #[allow(clippy::pub_underscore_fields, clippy::struct_field_names, clippy::struct_excessive_bools, clippy::upper_case_acronyms)]
            #[must_use = "nothing runs until `launch` is called"]
            #visibility struct #name<#(#declared),*> where #(#early),* { #(pub #fields: #types),* }

            #(#conditions)*
            #lints
            #[allow(unused, deprecated, clippy::elidable_lifetime_names, clippy::needless_lifetimes, clippy::unused_self)]
            impl<#(#declared),*> #name<#(#arguments),*> where #(#early),* {
                #[doc = #calls]
                #terms
                #[track_caller]
                pub #safety fn launch<#(#added),*>(self, #program #leading) -> #clbind::Result<()> where #(#late),* {
                    #call
                }
            }
        }
    }
}

/// Returns a generic without its bounds. The bounds are added to `predicates`, since they may name generics that
/// the struct of named arguments does not have.
fn unbounded(generic: &GenericParam, predicates: &mut Vec<TokenStream>) -> Parameter {
    let (name, argument, bounds) = match generic {
        GenericParam::Lifetime(param) => (
            &param.lifetime.ident,
            param.lifetime.to_token_stream(),
            Vec::from_iter(param.bounds.iter().map(ToTokens::to_token_stream)),
        ),
        GenericParam::Type(param) => (
            &param.ident,
            param.ident.to_token_stream(),
            Vec::from_iter(param.bounds.iter().map(ToTokens::to_token_stream)),
        ),
        GenericParam::Const(param) => (&param.ident, param.ident.to_token_stream(), Vec::new()),
    };
    predicates.extend(bounds.iter().map(|bound| quote!(#argument: #bound)));
    Parameter {
        name: name.clone(),
        declaration: match generic {
            GenericParam::Const(syn::ConstParam { ty, .. }) => quote!(const #name: #ty),
            _ => argument.clone(),
        },
        argument,
        is_lifetime: matches!(generic, GenericParam::Lifetime(_)),
    }
}

/// Returns a type with `lifetime` in place of each elided lifetime, since a field cannot elide one.
fn with_lifetime(ty: TokenStream, lifetime: &Lifetime) -> TokenStream {
    let is =
        |token: &TokenTree, sign| matches!(token, TokenTree::Punct(it) if it.as_char() == sign);
    let mut tokens = ty.into_iter().peekable();
    let mut named = TokenStream::new();
    while let Some(token) = tokens.next() {
        let is_reference = is(&token, '&') && !tokens.peek().is_some_and(|next| is(next, '\''));
        let is_unnamed = is(&token, '\'')
            && tokens
                .next_if(|next| matches!(next, TokenTree::Ident(it) if it == "_"))
                .is_some();
        match token {
            _ if is_unnamed => lifetime.to_tokens(&mut named),
            _ if is_reference => named.extend(quote!(& #lifetime)),
            // Square brackets and braces hold only element types and lengths, which borrow nothing.
            TokenTree::Group(group)
                if matches!(group.delimiter(), Delimiter::None | Delimiter::Parenthesis) =>
            {
                Group::new(group.delimiter(), with_lifetime(group.stream(), lifetime))
                    .to_tokens(&mut named);
            }
            token => named.extend([token]),
        }
    }
    named
}
