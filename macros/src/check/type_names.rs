//! The Rust names of a module's structs, unions and enums, and which of them the user supplies.

use crate::names::{Namespace, identifier_text, unraw};
use clbind_model::{Names, Scalar, Type};
use clbind_syntax::Unit;
use proc_macro2::Ident;
use syn::{Item, UseTree};

/// The Rust names of a `#[kernel]` module's types. `records` (structs and unions) and `enums` are in the same order
/// as the lists of the parsed source.
#[derive(Default)]
pub struct TypeNames {
    pub records: Vec<Naming>,
    pub enums: Vec<Naming>,
    /// For each record, whether it holds `half` while the feature `half` is off.
    holds_missing_half: Vec<bool>,
}

/// The Rust names of one struct, union or enum.
pub struct Naming {
    pub name: Ident,
    /// Whether the user defines or imports the type in the module. Such a type is not generated, and its layout is
    /// compared with the OpenCL C type's.
    pub is_user_defined: bool,
    pub aliases: Vec<Ident>,
}

impl TypeNames {
    /// Chooses the Rust names of a module's types. `values` has the names of the module's functions. An enum
    /// becomes a tuple struct, whose constructor must not clash with them. With `named_arguments`, each function
    /// also gets a struct of its own name, so no other type may have that name.
    pub(super) fn new(
        unit: &Unit,
        module: &syn::ItemMod,
        values: &Namespace,
        named_arguments: bool,
    ) -> Self {
        let items = module.content.iter().flat_map(|(_, items)| items);
        let user_types: Vec<_> = items.flat_map(type_names_of).collect();
        let functions = values.names().filter(|_| named_arguments);
        let mut types = Namespace::with(user_types.iter().map(unraw).chain(functions));
        let records = unit.types.records.iter().map(|record| &record.names);
        let all: Vec<_> = records
            .chain(unit.types.enums.iter().map(|e| &e.names))
            .collect();

        // C keeps tags apart from typedefs and Rust does not, so typedefs get their names first.
        let mut claim =
            |name: &String| (!types.has(&identifier_text(name))).then(|| types.claim(name));
        let typedefs = all
            .iter()
            .map(|names| names.typedefs.iter().filter_map(&mut claim).collect());
        let mut claimed: Vec<Vec<Ident>> = typedefs.collect();
        for (names, idents) in all.iter().zip(&mut claimed) {
            idents.extend(names.tag.iter().filter_map(&mut claim));
        }
        let is_typedef = |name: &String| all.iter().any(|names| names.typedefs.contains(name));

        let mut namings: Vec<Option<Naming>> = all.iter().map(|_| None).collect();
        // Records are named last to first, since a nameless type is named after the later record that holds
        // it.
        let order = (0..unit.types.records.len())
            .rev()
            .chain(unit.types.records.len()..all.len());
        for index in order {
            let names = all[index];
            let mut aliases = std::mem::take(&mut claimed[index]);
            let source_names = names.typedefs.iter();
            let source_names = source_names.chain(names.tag.iter().filter(|tag| !is_typedef(tag)));
            let user_defined = source_names
                .filter_map(|name| {
                    user_types
                        .iter()
                        .find(|u| unraw(u) == identifier_text(name))
                })
                .next();
            let is_enum = index >= unit.types.records.len();
            let name = match (user_defined, aliases.first()) {
                (Some(name), _) => name.clone(),
                (None, Some(first)) if is_enum && values.has(&unraw(first)) => {
                    types.claim(&unraw(first))
                }
                (None, Some(_)) => aliases.remove(0),
                (None, None) => types.claim(&invent_name(unit, index, names, &namings)),
            };
            let is_user_defined = user_defined.is_some();
            namings[index] = Some(Naming {
                name,
                is_user_defined,
                aliases,
            });
        }
        let mut records: Vec<_> = namings.into_iter().flatten().collect();
        let mut names = Self {
            enums: records.split_off(unit.types.records.len()),
            records,
            holds_missing_half: Vec::new(),
        };
        for record in &unit.types.records {
            let needs_half_feature = record
                .fields
                .iter()
                .any(|field| names.needs_half_feature(&field.ty));
            names.holds_missing_half.push(needs_half_feature);
        }
        names
    }

    /// Returns whether `ty` holds `half` while the feature `half` is off, so that Rust has no type for it.
    pub fn needs_half_feature(&self, ty: &Type) -> bool {
        match *ty.element() {
            Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Spelled(_, scalar) => {
                scalar == Scalar::Half && !cfg!(feature = "half")
            }
            Type::Record(index) => self.holds_missing_half[index],
            _ => false,
        }
    }
}

/// Returns a name to start from for a type that has no name in C, or whose names are all taken in Rust. A nameless
/// type is called `Holder_field`, after the struct and the field that hold it.
fn invent_name(unit: &Unit, index: usize, names: &Names, namings: &[Option<Naming>]) -> String {
    let ty = match index.checked_sub(unit.types.records.len()) {
        Some(index) => Type::Enum(index),
        None => Type::Record(index),
    };
    let by_holder = unit
        .types
        .records
        .iter()
        .zip(namings)
        .find_map(|(record, naming)| {
            let field = record
                .fields
                .iter()
                .find(|field| *field.ty.element() == ty)?;
            let field = field.name.as_deref().unwrap_or("anonymous");
            Some(format!("{}_{field}", unraw(&naming.as_ref()?.name)))
        });
    let title = names.title().map(str::to_owned);
    title
        .or(by_holder)
        .unwrap_or_else(|| "Anonymous".to_owned())
}

/// Returns the names of the types that an item defines or imports.
fn type_names_of(item: &Item) -> Vec<Ident> {
    fn imported(tree: &UseTree) -> Vec<Ident> {
        match tree {
            UseTree::Path(path) => imported(&path.tree),
            UseTree::Name(name) => vec![name.ident.clone()],
            UseTree::Rename(rename) => vec![rename.rename.clone()],
            UseTree::Group(group) => group.items.iter().flat_map(imported).collect(),
            UseTree::Glob(_) => Vec::new(),
        }
    }
    match item {
        Item::Struct(item) => vec![item.ident.clone()],
        Item::Enum(item) => vec![item.ident.clone()],
        Item::Union(item) => vec![item.ident.clone()],
        Item::Type(item) => vec![item.ident.clone()],
        Item::Use(item) => imported(&item.tree),
        _ => Vec::new(),
    }
}
