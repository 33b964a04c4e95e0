//! Generates, for an OpenCL C type, the Rust type and the `Shape` constant that describes its layout.

use super::program::Program;
use super::variant::Variant;
use crate::check::TypeNames;
use crate::names::{mentions, unraw};
use crate::parse::Generic;
use clbind_model::shape::Recipe;
use clbind_model::{Length, Scalar, Type};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// Returns an integer literal with no suffix.
pub(super) fn number(value: u64) -> Literal {
    Literal::u64_unsuffixed(value)
}

/// Returns whether a type has a Rust type that needs neither a feature nor a generated definition.
pub(super) fn is_built_in(ty: &Type) -> bool {
    match ty {
        Type::Scalar(scalar) | Type::Vector(scalar, _) => *scalar != Scalar::Half,
        Type::Array(element, Length::Fixed(1..)) => is_built_in(element),
        _ => false,
    }
}

impl Program<'_> {
    /// Returns the generics that a type depends on, in the order of their declaration.
    pub(super) fn generics_of(&self, ty: &Type) -> Vec<&Generic> {
        let all = self.reading.generics.iter();
        all.filter(|generic| self.depends_on(ty, generic)).collect()
    }

    /// Returns whether a type mentions `generic`, in itself or in any of its parts.
    pub(super) fn depends_on(&self, ty: &Type, generic: &Generic) -> bool {
        let is_this_generic = |name: &str| name == unraw(&generic.name);
        match ty {
            Type::Generic(name) => is_this_generic(name),
            Type::Array(_, Length::Generic(name)) if is_this_generic(name) => true,
            Type::Array(element, _) => self.depends_on(element, generic),
            Type::Record(index) => self.record_generics[*index].contains(&generic.name),
            Type::Host(name) => mentions(
                self.options.host_type(name).to_token_stream(),
                &generic.name,
            ),
            _ => false,
        }
    }

    /// Returns a list of generic parameters, such as `<TYPE: DeviceType, const N: usize>`.
    pub(super) fn declare<'g>(
        &self,
        generics: impl IntoIterator<Item = &'g Generic>,
    ) -> TokenStream {
        let clbind = &self.options.clbind;
        let declare = |generic: &Generic| {
            let name = &generic.name;
            match (
                &generic.const_type,
                generic.function.as_ref().map(|bound| &bound.parameters),
            ) {
                (Some(ty), _) => quote!(const #name: #ty),
                (_, Some(parameters)) => quote!(#name: #clbind::Function<#parameters>),
                _ if generic.is_opaque => quote!(#name: #clbind::bytemuck::Pod),
                _ => quote!(#name: #clbind::DeviceType),
            }
        };
        let params: Vec<_> = generics.into_iter().map(declare).collect();
        if params.is_empty() {
            quote!()
        } else {
            quote!(<#(#params),*>)
        }
    }

    /// Returns a list of generic arguments, such as `::<TYPE, N>`.
    pub(super) fn pass<'g>(generics: impl IntoIterator<Item = &'g Generic>) -> TokenStream {
        let names: Vec<_> = generics.into_iter().map(|generic| &generic.name).collect();
        if names.is_empty() {
            quote!()
        } else {
            quote!(::<#(#names),*>)
        }
    }

    /// Returns the Rust identifier of the generic that the source calls `name`.
    fn generic_name(&self, name: &str) -> TokenStream {
        self.reading
            .generic(name)
            .map(|g| &g.name)
            .to_token_stream()
    }

    /// Returns the full path of a scalar's Rust type.
    pub(super) fn scalar_type(&self, scalar: Scalar) -> TokenStream {
        let clbind = &self.options.clbind;
        let name = format_ident!("{}", scalar.host_name());
        match scalar {
            Scalar::Half => quote!(#clbind::half::#name),
            _ => quote!(::core::primitive::#name),
        }
    }

    /// Returns the Rust type for a device's type.
    pub(super) fn rust_type(&self, names: &TypeNames, ty: &Type) -> TokenStream {
        let clbind = &self.options.clbind;
        match ty {
            Type::Pointer(_) => self.scalar_type(Scalar::Ulong),
            Type::Scalar(scalar) | Type::Spelled(_, scalar) => self.scalar_type(*scalar),
            Type::Vector(scalar, lanes) => {
                let name = format_ident!("{}", scalar.host_vector_name(*lanes));
                quote!(#clbind::#name)
            }
            Type::Array(element, length) => {
                let element = self.rust_type(names, element);
                let len = match length {
                    Length::Fixed(len) => number(*len).to_token_stream(),
                    // A length that is no `usize` has been reported already, so 1 replaces it to avoid a
                    // second error.
                    Length::Generic(name)
                        if !self
                            .reading
                            .generic(name)
                            .is_some_and(Generic::is_other_than_usize) =>
                    {
                        self.generic_name(name)
                    }
                    _ => quote!(1),
                };
                quote!([#element; #len])
            }
            Type::Record(index) => {
                let name = &names.records[*index].name;
                let generics = Self::pass(self.generics_of(ty));
                quote!(#name #generics)
            }
            Type::Enum(index) => names.enums[*index].name.to_token_stream(),
            Type::Generic(name) => self.generic_name(name),
            Type::Host(name) => self.options.host_type(name).to_token_stream(),
            // The only other type that a bindable kernel can take is `void`, which becomes `u8`.
            _ => self.scalar_type(Scalar::Uchar),
        }
    }

    /// Returns an expression for the `Shape` that describes a type's layout as the OpenCL C source declares it.
    pub(super) fn device_shape(&self, ty: &Type) -> TokenStream {
        // A Rust type's `SHAPE` is preferred to an inline constant. rustc evaluates `SHAPE` once, but evaluates an
        // inline constant again at each use.
        let host = || {
            self.options
                .shape_of(&self.rust_type(&TypeNames::default(), ty))
        };
        if is_built_in(ty) {
            return host();
        }
        let private = self.private();
        let holder = &self.holder;
        let path = |scalar: Scalar| scalar.path(&private);
        let constructor = match self.unit.types.recipe(ty) {
            Recipe::Void => quote!(void()),
            Recipe::Scalar(scalar) => {
                let scalar = path(scalar);
                quote!(scalar(#scalar))
            }
            Recipe::Vector(scalar, lanes) => {
                let scalar = path(scalar);
                quote!(vector(#scalar, #lanes))
            }
            Recipe::Spelled(spelling, scalar) => {
                let scalar = path(scalar);
                quote!(spelled(#spelling, #scalar))
            }
            Recipe::Opaque(scalar) => {
                let scalar = path(scalar);
                quote!(opaque(#scalar))
            }
            Recipe::Array(element, len) => {
                return self.array_shape(&self.device_shape(element), len);
            }
            Recipe::Record(index) => {
                let function = format_ident!("record_{index}");
                let generics = Self::pass(self.generics_of(ty));
                return quote!(#holder::#function #generics());
            }
            Recipe::Generic(_) | Recipe::Host(_) => {
                let shape = host();
                quote!(host(#shape))
            }
        };
        quote!(const { &#private::Shape::#constructor })
    }

    /// Returns an expression for the `Shape` that describes the layout of the Rust type for `ty`. Unlike the
    /// `SHAPE` of a Rust array, the result may describe an array of length 0.
    pub(super) fn host_shape(&self, names: &TypeNames, ty: &Type) -> TokenStream {
        match ty {
            Type::Array(element, len) => self.array_shape(&self.host_shape(names, element), len),
            _ => self.options.shape_of(&self.rust_type(names, ty)),
        }
    }

    /// Returns an expression for the `Shape` of an array. `element` is an expression for the `Shape` of its
    /// elements.
    fn array_shape(&self, element: &TokenStream, length: &Length) -> TokenStream {
        let private = self.private();
        let len = match length {
            Length::Fixed(len) => number(*len).to_token_stream(),
            Length::Generic(name) => {
                let name = self.generic_name(name);
                quote!(#name as ::core::primitive::usize)
            }
            Length::Unstated | Length::Error(_) => quote!(0),
        };
        quote!(const { &#private::Shape::array(#element, #len) })
    }
}
