//! Generates a Rust type for each OpenCL C struct and union that a module's kernels take.

use super::docs;
use super::layout::Repr;
use super::program::Program;
use super::types::number;
use crate::check::{Naming, TypeNames};
use crate::derive::{record_shape, shape_items};
use crate::names::{Namespace, unraw};
use clbind_model::{Layout, Record, Type};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// Returns the items for each struct and union of a module's source.
pub(super) fn all(program: &Program<'_>, names: &TypeNames) -> TokenStream {
    let mut items = TokenStream::new();
    let mut is_pod = Vec::new();
    // This says for each record whether it and all its parts are generated, with a layout that needs no
    // generic.
    let mut is_fully_generated: Vec<bool> = Vec::new();
    for (index, (record, naming)) in program
        .unit
        .types
        .records
        .iter()
        .zip(&names.records)
        .enumerate()
    {
        let ty = Type::Record(index);
        is_pod.push(!naming.is_user_defined && has_no_padding(program, &ty, record, &is_pod));
        let is_generated = |ty: &Type| match ty.element() {
            Type::Record(inner) => is_fully_generated[*inner],
            Type::Enum(inner) => !names.enums[*inner].is_user_defined,
            _ => true,
        };
        let is_fixed = matches!(record.layout, Layout::Fixed { .. });
        is_fully_generated.push(
            !naming.is_user_defined
                && is_fixed
                && record.fields.iter().all(|f| is_generated(&f.ty)),
        );
        if names.needs_half_feature(&ty) {
            continue;
        }
        if !naming.is_user_defined {
            items.extend(definition(
                program,
                names,
                index,
                is_pod[index],
                is_fully_generated[index],
            ));
        }
        items.extend(aliases(program, names, naming, &ty));
        items.extend(
            (!is_fully_generated[index]).then(|| layout_check(program, names, naming, &ty)),
        );
    }
    items
}

/// Returns a type alias for each further name that the source gives a type.
pub(super) fn aliases(
    program: &Program<'_>,
    names: &TypeNames,
    naming: &Naming,
    ty: &Type,
) -> TokenStream {
    let Naming { name, aliases, .. } = naming;
    let params = program.declare(program.generics_of(ty));
    let target = program.rust_type(names, ty);
    let doc = format!(" Another name of `{name}` in the source.");
    quote! {
        #(
            #[doc = #doc]
            #[allow(dead_code, non_camel_case_types, non_upper_case_globals, private_interfaces)]
            #[allow(type_alias_bounds, clippy::upper_case_acronyms)]
            pub type #aliases #params = #target;
        )*
    }
}

/// Returns a constant in which rustc compares a Rust type's layout with the OpenCL C type's. For a generic type the
/// result is empty, since such a type is compared where it is used.
pub(super) fn layout_check(
    program: &Program<'_>,
    names: &TypeNames,
    naming: &Naming,
    ty: &Type,
) -> TokenStream {
    if !program.generics_of(ty).is_empty() {
        return quote!();
    }
    let name = unraw(&naming.name);
    let span = naming.name.span();
    let introduction = format!("the source declares `{name}`");
    let shape = program.options.shape_of(&program.rust_type(names, ty));
    let check = program.comparison(&introduction, &name, false, &shape, ty, span..span);
    quote!(const _: () = #check;)
}

/// Returns whether `record` is a struct with no padding, in itself or in any nested struct. `is_pod` says for each
/// earlier struct or union whether it is a generated type with no padding.
fn has_no_padding(program: &Program<'_>, ty: &Type, record: &Record, is_pod: &[bool]) -> bool {
    let size = |ty| program.unit.types.size_and_align(ty).map(|(size, _)| size);
    let sizes: Option<u64> = record.fields.iter().map(|field| size(&field.ty)).sum();
    let holds_pod = |ty: &Type| !matches!(ty.element(), Type::Record(inner) if !is_pod[*inner]);
    let is_filled = sizes.is_some() && sizes == size(ty);
    !record.is_union && is_filled && record.fields.iter().all(|field| holds_pod(&field.ty))
}

/// Returns the definition of one struct or union, with its trait impls. `is_fully_generated` says that it and all its
/// parts are generated, with a layout that needs no generic.
fn definition(
    program: &Program<'_>,
    names: &TypeNames,
    index: usize,
    is_pod: bool,
    is_fully_generated: bool,
) -> TokenStream {
    let record = &program.unit.types.records[index];
    let this = Type::Record(index);
    let clbind = &program.options.clbind;
    let private = program.private();
    let layout = Repr::new(program.unit, record);
    let device_names = record.field_names();
    let mut namespace = Namespace::default();
    let idents = namespace.claim_all(&device_names);
    let mut fields = TokenStream::new();
    let mut shapes = Vec::new();
    let mut foreign = Vec::new();
    let mut paddings = (0..).map(|i| namespace.claim(&format!("_pad{i}")));
    for (i, (field, placement)) in record.fields.iter().zip(&layout.fields).enumerate() {
        let bytes = |count| {
            let count = number(count);
            quote!([::core::primitive::u8; #count])
        };
        if placement.padding > 0 {
            let name = paddings.next();
            let ty = bytes(placement.padding);
            fields
                .extend(quote!(#[doc = " Padding, which the device never sees."] pub #name: #ty,));
        }
        let mut ty = placement
            .as_bytes
            .map_or_else(|| program.rust_type(names, &field.ty), bytes);
        if !matches!(
            field.ty.element(),
            Type::Scalar(_) | Type::Spelled(..) | Type::Vector(..)
        ) {
            foreign.push(ty.clone());
            if layout.is_packed() {
                ty = quote!(#private::Unaligned<#ty>);
            }
        }
        let form = if placement.as_bytes.is_some() {
            "The bytes of the"
        } else {
            "The"
        };
        let ident = &idents[i];
        let spelled = program.unit.types.device_name(&field.ty);
        let doc = format!(" {form} `{spelled}` called `{}`.", device_names[i]);
        fields.extend(quote!(#[doc = #doc] pub #ident: #ty,));
        if !is_fully_generated {
            shapes.push((
                device_names[i].clone(),
                quote!(#ident),
                program.host_shape(names, &field.ty),
            ));
        }
    }

    let name = &names.records[index].name;
    let repr = layout.repr();
    let ty = program.rust_type(names, &this);
    let params = program.declare(program.generics_of(&this));
    let (what, keyword) = if record.is_union {
        ("union", quote!(union))
    } else {
        ("struct", quote!(struct))
    };
    let docs = docs::of_type(program, what, record.comment.as_deref(), &record.location);
    let items = if is_fully_generated {
        let shape = program.device_shape(&this);
        // A host such as i686 aligns some types less than OpenCL C does. That can only misplace a field
        // that follows a gap.
        let gaps = layout.after_gaps.iter().map(|&(i, offset)| {
            let field = &idents[i];
            let offset = number(offset);
            quote!(::core::assert!(
                ::core::mem::offset_of!(Self, #field) == #offset,
                "this host aligns a field less than OpenCL C does: fill the gap before it"
            );)
        });
        quote!(const SHAPE: &'static #private::Shape = { #(#gaps)* #private::filled_by::<Self>(#shape) };)
    } else {
        let field_types = record.fields.iter();
        let field_types = field_types.map(|field| program.rust_type(names, field.ty.element()));
        let shape = record_shape(clbind, &unraw(name), record.is_union, &shapes);
        shape_items(
            clbind,
            params.is_empty().then_some(name),
            field_types,
            &shape,
        )
    };
    let header = |of: TokenStream| quote!(#[automatically_derived] impl #params #of for #ty);
    let debug_and_eq_impls = debug_and_eq_impls(
        &private,
        &header,
        name,
        record,
        &idents,
        &foreign,
        layout.is_packed(),
    );
    let [default, clone, copy] = [
        quote!(default::Default),
        quote!(clone::Clone),
        quote!(marker::Copy),
    ]
    .map(|of| header(quote!(::core::#of)));
    let pod = is_pod.then(|| quote!(unsafe impl #clbind::bytemuck::Pod for #ty {}));
    // The unsafe impls are sound because every field is a `DeviceType`, and `SHAPE` is correct: either rustc
    // supplies its offsets and size, or it is the device's layout, by which the fields were placed.
    quote! {
        #docs
        #repr
        #[allow(dead_code, non_camel_case_types, non_snake_case, non_upper_case_globals, private_interfaces)]
        #[allow(clippy::pub_underscore_fields, clippy::upper_case_acronyms, clippy::struct_field_names)]
        #[allow(clippy::doc_markdown)]
        pub #keyword #name #params { #fields }

        #[allow(non_camel_case_types, non_upper_case_globals)]
        const _: () = {
            #copy {}
            #clone {
                #[inline]
                fn clone(&self) -> Self {
                    *self
                }
            }
            unsafe impl #params #clbind::DeviceType for #ty {
                #items
            }
            unsafe impl #params #clbind::bytemuck::Zeroable for #ty {}
            #pod
            #default {
                fn default() -> Self {
                    #private::zeroed()
                }
            }
            #debug_and_eq_impls
        };
    }
}

/// Returns impls of `Debug` and `PartialEq` that skip padding. Each applies only if the field types in
/// `foreign` implement its trait.
fn debug_and_eq_impls(
    private: &TokenStream,
    header: &dyn Fn(TokenStream) -> TokenStream,
    name: &Ident,
    record: &Record,
    fields: &[Ident],
    foreign: &[TokenStream],
    is_packed: bool,
) -> TokenStream {
    let debug = quote!(::core::fmt::Debug);
    let equal = quote!(::core::cmp::PartialEq);
    let debug_header = header(debug.clone());
    let equal_header = header(equal.clone());
    let name = unraw(name);
    let signature =
        quote!(fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result);
    if record.is_union {
        return quote!(#debug_header { #signature { f.debug_struct(#name).finish_non_exhaustive() } });
    }
    // A packed field cannot be borrowed, only copied.
    let of = |owner: TokenStream| -> Vec<_> {
        let place = |field| {
            if is_packed {
                quote!(&{ #owner.#field })
            } else {
                quote!(&#owner.#field)
            }
        };
        fields.iter().map(place).collect()
    };
    let labels = Vec::from_iter(fields.iter().map(unraw)).join(" ");
    let ours = of(quote!(self));
    let theirs = of(quote!(other));
    // With `for<'any>`, a bound that does not hold removes the impl instead of causing an error.
    quote! {
        #debug_header where #(for<'any> #foreign: #debug),* {
            #signature {
                #private::debug_struct(f, #name, #labels, &[#(#ours),*])
            }
        }
        #equal_header where #(for<'any> #foreign: #equal),* {
            fn eq(&self, other: &Self) -> ::core::primitive::bool {
                #(#equal::eq(#ours, #theirs))&&*
            }
        }
    }
}
