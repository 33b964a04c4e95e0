//! The generics of a function or a module.

use super::attributes;
use crate::errors::Errors;
use crate::spelling;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{GenericArgument, GenericParam, PathArguments, Type, TypeParamBound};

/// A generic type, constant or device function, which becomes a macro in OpenCL C.
#[derive(Clone)]
pub struct Generic {
    pub name: Ident,
    /// The type of a const generic, or `None` for any other generic.
    pub const_type: Option<Type>,
    /// The last path segment of each of the generic's trait bounds.
    pub bounds: Vec<String>,
    /// The generic's `Function` bound, if it is a device function.
    pub function: Option<FunctionBound>,
    /// Whether the generic is a `Pod` type that crosses only inside `Opaque`. The source does not see it.
    pub is_opaque: bool,
}

/// The types in a bound such as `Function<(A, B), Output = C>`.
#[derive(Clone)]
pub struct FunctionBound {
    pub parameters: syn::TypeTuple,
    pub result: Option<Type>,
}

impl Generic {
    pub fn is_type(&self) -> bool {
        self.const_type.is_none() && self.function.is_none()
    }

    /// Sets [`Self::is_opaque`] for a function whose parameters have these types.
    pub(super) fn note_use_in(&mut self, types: TokenStream) {
        let tokens = flattened(types);
        let is_wrapped = |at: usize| at >= 2 && tokens[at - 2] == "Opaque" && tokens[at - 1] == "<";
        let mut uses = (0..tokens.len())
            .filter(|&at| self.name == tokens[at])
            .peekable();
        self.is_opaque = self.is_type()
            && !crosses_by_itself(&self.bounds)
            && uses.peek().is_some()
            && uses.all(is_wrapped);
    }

    /// Returns whether this is a const generic of another type than `usize`, which Rust refuses as an
    /// array's length.
    pub fn is_other_than_usize(&self) -> bool {
        self.const_type
            .as_ref()
            .is_some_and(|ty| spelling::rust(ty) != "usize")
    }

    /// Collects the generics of a parameter list and its `where` clause, without the lifetimes.
    pub(super) fn all<'a>(
        params: impl IntoIterator<Item = &'a GenericParam>,
        clause: Option<&syn::WhereClause>,
        errors: &mut Errors,
    ) -> Vec<Self> {
        let mut generics = Vec::new();
        for param in params {
            let (name, const_type, mut bounds) = match param {
                GenericParam::Lifetime(_) => continue,
                GenericParam::Type(ty) => (&ty.ident, None, Vec::from_iter(&ty.bounds)),
                GenericParam::Const(number) => (&number.ident, Some(number.ty.clone()), Vec::new()),
            };
            for predicate in clause.iter().flat_map(|clause| &clause.predicates) {
                if let syn::WherePredicate::Type(predicate) = predicate
                    && *name == spelling::rust(&predicate.bounded_ty)
                {
                    bounds.extend(&predicate.bounds);
                }
            }
            attributes::check_macro_name(name, errors);
            let traits = Vec::from_iter(bounds.into_iter().filter_map(|bound| match bound {
                TypeParamBound::Trait(bound) => bound.path.segments.last(),
                _ => None,
            }));
            if const_type.is_none() && traits.is_empty() {
                let message = format!(
                    "`{name}` needs a bound that says it can cross to the device: write `{name}: \
                     Scalar`, or `Integer`, `Float` or `DeviceType`"
                );
                errors.on(name, message);
            }
            let bounds = Vec::from_iter(traits.iter().map(|it| it.ident.to_string()));
            // A trait of the user's own may be called `Function` too.
            let is_type = crosses_by_itself(&bounds);
            let mut candidates = traits.into_iter().filter(|_| !is_type);
            let function = candidates.clone().find_map(FunctionBound::of);
            let is_attempt = |it: &&syn::PathSegment| {
                it.ident == "Fn" || it.ident == "Function" && spelling::rust(it).contains("Output")
            };
            if let Some(bound) = candidates.find(is_attempt).filter(|_| function.is_none()) {
                let message = "a device function's bound has its parameters as a tuple: write \
                    `Function<(A, B), Output = C>`, or `Function<(A,), Output = C>` for one";
                errors.on(bound, message);
            }
            generics.push(Self {
                name: name.clone(),
                const_type,
                bounds,
                function,
                is_opaque: false,
            });
        }
        generics
    }

    /// Returns whether two generics have the same name, and the same const type or function signature if they have
    /// one. Functions whose generics all agree in this way share one parse of the OpenCL C source.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let ty = |generic: &Self| generic.const_type.as_ref().map(spelling::rust);
        let signature = |generic: &Self| {
            generic.function.as_ref().map(|bound| {
                (
                    spelling::rust(&bound.parameters),
                    spelling::rust(bound.result.to_token_stream()),
                )
            })
        };
        self.name == other.name
            && self.is_opaque == other.is_opaque
            && ty(self) == ty(other)
            && signature(self) == signature(other)
    }
}

/// Whether one of these bounds makes a type a `DeviceType`.
fn crosses_by_itself(bounds: &[String]) -> bool {
    let is_clbinds =
        |name: &String| ["Scalar", "Integer", "Float", "DeviceType"].contains(&&**name);
    bounds.iter().any(is_clbinds)
}

/// Returns the text of each token, without the brackets of groups.
fn flattened(tokens: TokenStream) -> Vec<String> {
    let texts = |token| match token {
        TokenTree::Group(group) => flattened(group.stream()),
        token => vec![token.to_string()],
    };
    tokens.into_iter().flat_map(texts).collect()
}

impl FunctionBound {
    /// Parses a trait bound, if it has the form `Function<(...), ...>`.
    fn of(bound: &syn::PathSegment) -> Option<Self> {
        let PathArguments::AngleBracketed(list) = &bound.arguments else {
            return None;
        };
        let GenericArgument::Type(Type::Tuple(parameters)) =
            list.args.first().filter(|_| bound.ident == "Function")?
        else {
            return None;
        };
        let result = list.args.iter().find_map(|argument| match argument {
            GenericArgument::AssocType(output) => Some(output.ty.clone()),
            _ => None,
        });
        Some(Self {
            parameters: parameters.clone(),
            result,
        })
    }
}
