//! `#[derive(DeviceType)]`.

mod check;

use crate::errors::Errors;
use crate::names::unraw;
use check::Checked;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Path, parse_quote};

/// Returns the `DeviceType` impl for an item, with any errors.
pub fn output(item: TokenStream) -> TokenStream {
    let mut input: DeriveInput = match syn::parse2(item) {
        Ok(input) => input,
        Err(error) => return error.to_compile_error(),
    };
    let mut errors = Errors::default();
    let checked = check::check(&input, &mut errors);
    let clbind = &checked.clbind;
    // The impl is generated even after a mistake, so that uses of the type give no further errors.
    let shape = match errors.is_empty() {
        true => shape(&input, &checked),
        false => quote!({ #errors }),
    };
    for param in input.generics.type_params_mut() {
        let name = &param.ident;
        let is_passed = checked
            .fields
            .iter()
            .any(|f| crate::names::mentions(f.ty.clone(), name));
        param.bounds.push(match is_passed {
            true => parse_quote!(#clbind::DeviceType),
            false => parse_quote!(::core::marker::Send),
        });
    }
    let auto_traits =
        quote!(::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static);
    if !input.generics.params.is_empty() || !errors.is_empty() {
        let predicates = &mut input.generics.make_where_clause().predicates;
        predicates.push(parse_quote!(for<'any> Self: #auto_traits));
    }
    let name = &input.ident;
    let (params, arguments, where_clause) = input.generics.split_for_impl();
    let plain_type = input.generics.params.is_empty().then_some(name);
    let field_types = checked.fields.iter().map(|field| field.ty.clone());
    let items = match errors.is_empty() {
        true => shape_items(clbind, plain_type, field_types, &shape),
        false => quote!(const SHAPE: &'static #clbind::__private::Shape = #shape;),
    };
    // The impl is sound because every field is a `DeviceType`, and the size, alignment and offsets in `SHAPE` come
    // from rustc itself.
    quote! {
        #[automatically_derived]
        unsafe impl #params #clbind::DeviceType for #name #arguments #where_clause {
            #items
        }
    }
}

/// Returns the associated constants of a `DeviceType` impl. `shape` is an expression for the `Shape` that describes
/// the type's layout. `plain_type` is the type's name unless the type is generic, and `field_types` are the types
/// of its fields.
pub fn shape_items(
    clbind: &Path,
    plain_type: Option<&Ident>,
    field_types: impl Iterator<Item = TokenStream>,
    shape: &TokenStream,
) -> TokenStream {
    let definition = |ty: &TokenStream| quote_spanned!(ty.span()=> <#ty as #clbind::DeviceType>::CLBIND_DEFINITION);
    let mut seen = std::collections::HashSet::new();
    let field_types = field_types
        .filter(|ty| seen.insert(ty.to_string()))
        .map(|ty| definition(&ty));
    let kept = match plain_type {
        Some(name) => in_static(
            clbind,
            &quote!(*<#name as #clbind::DeviceType>::CLBIND_DEFINITION),
        ),
        None => quote!(<Self as #clbind::DeviceType>::CLBIND_DEFINITION),
    };
    quote! {
        const SHAPE: &'static #clbind::__private::Shape = { #kept };
        const CLBIND_DEFINITION: &'static #clbind::__private::Shape = { #(let _ = #field_types;)* #shape };
    }
}

/// Returns an expression that keeps `shape` in a `static` and refers to it. rustc processes a constant once for
/// each chain of references that leads to it, so the work doubles with each struct that holds two fields of another
/// struct. rustc does not follow such a chain into a `static`.
pub fn in_static(clbind: &Path, shape: &TokenStream) -> TokenStream {
    quote! {
        static __SHAPE: #clbind::__private::Shape = #shape;
        &__SHAPE
    }
}

/// Returns an expression for the `Shape`, the run-time description of a type's layout, of the struct in `input`.
fn shape(input: &DeriveInput, checked: &Checked) -> TokenStream {
    let clbind = &checked.clbind;
    let fields = checked
        .fields
        .iter()
        .map(|check::Field { name, member, ty }| {
            let shape = quote_spanned!(ty.span()=> <#ty as #clbind::DeviceType>::SHAPE);
            (name.clone(), quote!(#member), shape)
        });
    let fields: Vec<_> = fields.collect();
    let shape = match &fields[..] {
        [(_, _, inner)] if checked.is_transparent => {
            quote!(#clbind::__private::filled_by::<Self>(#inner))
        }
        _ => record_shape(clbind, &unraw(&input.ident), false, &fields),
    };
    // A later attribute macro may change the struct, and a type of the user's could be called
    // `PhantomData` too. So rustc confirms that these are all of its fields, with these types.
    let passed = checked.fields.iter();
    let passed = passed.map(|field| (&field.member, field.ty.clone()));
    let markers = checked.markers.iter();
    let markers = markers.map(|member| (member, quote!(::core::marker::PhantomData<_>)));
    let (members, types): (Vec<_>, Vec<_>) = passed.chain(markers).unzip();
    let values: Vec<_> = (0..members.len())
        .map(|i| format_ident!("__field{i}"))
        .collect();
    quote!({
        let _ = |Self { #(#members: #values),* }: Self| {
            #(let _: #types = #values;)*
        };
        #shape
    })
}

/// Returns an expression for the `Shape` that describes the layout of `Self`. Each of `fields` has the field's name
/// on the device, its Rust member, and an expression for the `Shape` of its type.
pub fn record_shape(
    clbind: &Path,
    name: &str,
    is_union: bool,
    fields: &[(String, TokenStream, TokenStream)],
) -> TokenStream {
    let fields = fields.iter().map(|(name, member, shape)| {
        quote!(#clbind::__private::Field::new(#name, ::core::mem::offset_of!(Self, #member), #shape))
    });
    let reserved = clbind_syntax::is_reserved(name).then(|| quote!(.with_reserved_name()));
    quote!(&#clbind::__private::Shape::record(
        #name, "",
        #is_union,
        const { &[#(#fields),*] },
        ::core::mem::size_of::<Self>(),
        ::core::mem::align_of::<Self>(),
    ) #reserved)
}
