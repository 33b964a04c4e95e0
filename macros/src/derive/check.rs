//! Checks the input of `#[derive(DeviceType)]`, and collects its fields.

use crate::errors::Errors;
use crate::names::unraw;
use crate::parse::foreign;
use crate::spelling;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Attribute, Data, DeriveInput, LitStr, Member, Path, Type, parse_quote};

/// What the derive has learnt of its struct.
pub(super) struct Checked {
    /// The path of the crate `clbind`.
    pub clbind: Path,
    pub is_transparent: bool,
    pub fields: Vec<Field>,
    /// The `PhantomData` fields, which the device does not see.
    pub markers: Vec<Member>,
}

/// A field that the device sees.
pub(super) struct Field {
    /// The field's name on the device.
    pub name: String,
    pub member: Member,
    pub ty: TokenStream,
}

/// Reports what keeps a type from being a `DeviceType`, and collects its fields.
pub(super) fn check(input: &DeriveInput, errors: &mut Errors) -> Checked {
    let clbind = errors
        .keep(option(&input.attrs, "crate", "crate = ::clbind"))
        .flatten();
    let reprs = reprs(&input.attrs);
    let mut checked = Checked {
        clbind: clbind.unwrap_or_else(|| parse_quote!(::clbind)),
        is_transparent: reprs.iter().any(|repr| repr == "transparent"),
        fields: Vec::new(),
        markers: Vec::new(),
    };
    let name = &input.ident;
    let fields = match &input.data {
        Data::Struct(data) => &data.fields,
        Data::Enum(data) => {
            let message = "a Rust enum cannot cross, since a kernel may store any integer in it. \
                Use a `#[repr(transparent)]` struct around `u32`, with constants.";
            errors.on(data.enum_token, message);
            return checked;
        }
        Data::Union(data) => {
            let message = "`DeviceType` is derived for structs only. Declare the union in OpenCL C, \
                and a `#[kernel]` module generates its Rust type.";
            errors.on(data.union_token, message);
            return checked;
        }
    };
    if !checked.is_transparent && !reprs.iter().any(|repr| repr == "C") {
        let message = format!(
            "Rust may reorder the fields of `{name}`. Add `#[repr(C)]`, or `#[repr(transparent)]` \
             for a newtype that should cross as its field."
        );
        errors.on(name, message);
    }
    for (field, member) in fields.iter().zip(fields.members()) {
        if last_name(&field.ty).is_some_and(|name| name == "PhantomData") {
            checked.markers.push(member);
            continue;
        }
        if let Some(reason) = unsuitable_reason(&field.ty) {
            let ty = spelling::rust(&field.ty);
            errors.on(
                &field.ty,
                format!("`{ty}` cannot cross to the device: {reason}."),
            );
        }
        let name = device_name(field, &member, &checked, errors);
        let ty = field.ty.to_token_stream();
        checked.fields.push(Field { name, member, ty });
    }
    if checked.fields.is_empty() {
        errors.on(
            name,
            format!("`{name}` is empty, and OpenCL C has no empty structs: add a field"),
        );
    }
    checked
}

/// Returns a field's name on the device, and reports it if OpenCL C cannot use it.
fn device_name(
    field: &syn::Field,
    member: &Member,
    checked: &Checked,
    errors: &mut Errors,
) -> String {
    let rename: Option<LitStr> = errors
        .keep(option(&field.attrs, "rename", "rename = \"name\""))
        .flatten();
    let (name, tokens) = match (&rename, member) {
        (Some(rename), _) => (rename.value(), rename.to_token_stream()),
        (None, Member::Named(name)) => (unraw(name), name.to_token_stream()),
        (None, Member::Unnamed(index)) => {
            (format!("field{}", index.index), field.ty.to_token_stream())
        }
    };
    let is_identifier = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let fault = if checked.is_transparent {
        return name;
    } else if !is_identifier {
        format!("`{name}` is no name that every OpenCL C compiler takes")
    } else if clbind_syntax::is_reserved(&name) {
        format!("OpenCL C reserves the name `{name}`")
    } else if checked.fields.iter().any(|earlier| earlier.name == name) {
        format!("two fields are called `{name}` on the device")
    } else {
        return name;
    };
    let message =
        format!("{fault}. Give the field another there, with `#[clbind(rename = \"...\")]`.");
    errors.on(tokens, message);
    name
}

/// Returns the value of `key` in the `#[clbind(...)]` attributes, if it is given. Any other key, or a repeated one,
/// is an error that shows `example`.
fn option<T: syn::parse::Parse>(
    attributes: &[Attribute],
    key: &str,
    example: &str,
) -> syn::Result<Option<T>> {
    let mut value = None;
    for attribute in attributes.iter().filter(|a| a.path().is_ident("clbind")) {
        let parsed = attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident(key) || value.replace(meta.value()?.parse()?).is_some() {
                return Err(meta.error(""));
            }
            Ok(())
        });
        let message = format!("here this attribute is written once, like `#[clbind({example})]`");
        parsed.map_err(|_| syn::Error::new_spanned(attribute, message))?;
    }
    Ok(value)
}

/// Returns the tokens in a type's `#[repr(...)]` attributes, as text.
fn reprs(attributes: &[Attribute]) -> Vec<String> {
    let lists = attributes.iter().filter(|a| a.path().is_ident("repr"));
    let lists = lists.filter_map(|attribute| attribute.meta.require_list().ok());
    let tokens = lists.flat_map(|list| list.tokens.clone());
    tokens.map(|token| token.to_string()).collect()
}

/// Returns the last segment of a type's path.
fn last_name(ty: &Type) -> Option<String> {
    match ty {
        Type::Group(group) => last_name(&group.elem),
        Type::Path(path) => path.path.segments.last().map(|last| last.ident.to_string()),
        _ => None,
    }
}

/// Returns why a field cannot have this type and what to use instead, or `None` if the type's syntax alone shows
/// nothing wrong. rustc refuses the other unsuitable types.
fn unsuitable_reason(ty: &Type) -> Option<&'static str> {
    /// The error text for a field that holds an address.
    const BY_ADDRESS: &str = "an address means nothing there. Use an index into a buffer, as `u32`";
    match ty {
        Type::Group(group) => unsuitable_reason(&group.elem),
        Type::Array(array) if spelling::rust(&array.len) == "0" => {
            Some("OpenCL C has no empty arrays. Remove the field")
        }
        Type::Array(array) => unsuitable_reason(&array.elem),
        Type::Reference(_) | Type::Ptr(_) | Type::FnPtr(_) => Some(BY_ADDRESS),
        Type::Tuple(_) => Some("Rust may reorder a tuple. Use an array, a vector or a struct"),
        _ => match &*last_name(ty)? {
            "Vec" | "Box" | "Rc" | "Arc" => Some(BY_ADDRESS),
            "Option" => Some("not every bit pattern is one. Use a value that stands for none"),
            name => foreign(name),
        },
    }
}
