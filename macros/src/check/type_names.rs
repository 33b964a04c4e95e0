//! The Rust names of a module's structs, unions and enums, and which of them the user supplies.

use crate::names::{Namespace, legal, plain};
use clbind_model::{Names, Scalar, Type};
use clbind_syntax::Unit;
use proc_macro2::Ident;
use syn::{Item, UseTree};

/// In the order of the unit's records and enums.
#[derive(Default)]
pub struct TypeNames {
    pub records: Vec<Naming>,
    pub enums: Vec<Naming>,
    /// For each record, whether it needs the `half` feature and that is off.
    lacking: Vec<bool>,
}

pub struct Naming {
    pub name: Ident,
    /// The module defines or imports it, so it is compared and not generated.
    pub is_users: bool,
    pub aliases: Vec<Ident>,
}

impl TypeNames {
    /// `values` are the module's functions, which an enum's constructor must not clash with. With
    /// `named_arguments` they are types too.
    pub(super) fn new(
        unit: &Unit,
        module: &syn::ItemMod,
        values: &Namespace,
        named_arguments: bool,
    ) -> Self {
        let items = module.content.iter().flat_map(|(_, items)| items);
        let users: Vec<_> = items.flat_map(type_names_of).collect();
        let functions = values.names().filter(|_| named_arguments);
        let mut types = Namespace::with(users.iter().map(plain).chain(functions));
        let records = unit.types.records.iter().map(|record| &record.names);
        let all: Vec<_> = records
            .chain(unit.types.enums.iter().map(|e| &e.names))
            .collect();

        // C keeps tags apart from typedefs and Rust does not, so typedefs choose first.
        let mut claim = |name: &String| (!types.has(&legal(name))).then(|| types.claim(name));
        let typedefs = all
            .iter()
            .map(|names| names.typedefs.iter().filter_map(&mut claim).collect());
        let mut claimed: Vec<Vec<Ident>> = typedefs.collect();
        for (names, idents) in all.iter().zip(&mut claimed) {
            idents.extend(names.tag.iter().filter_map(&mut claim));
        }
        let is_typedef = |name: &String| all.iter().any(|names| names.typedefs.contains(name));

        let mut namings: Vec<Option<Naming>> = all.iter().map(|_| None).collect();
        // Holders come later than what they hold, and a nameless type is named for its holder.
        let order = (0..unit.types.records.len())
            .rev()
            .chain(unit.types.records.len()..all.len());
        for index in order {
            let (names, mut aliases) = (all[index], std::mem::take(&mut claimed[index]));
            let own = names.typedefs.iter();
            let own = own.chain(names.tag.iter().filter(|tag| !is_typedef(tag)));
            let users_own = own
                .filter_map(|name| users.iter().find(|u| plain(u) == legal(name)))
                .next();
            let is_enum = index >= unit.types.records.len();
            let name = match (users_own, aliases.first()) {
                (Some(name), _) => name.clone(),
                (None, Some(first)) if is_enum && values.has(&plain(first)) => {
                    types.claim(&plain(first))
                }
                (None, Some(_)) => aliases.remove(0),
                (None, None) => types.claim(&invented(unit, index, names, &namings)),
            };
            let is_users = users_own.is_some();
            namings[index] = Some(Naming {
                name,
                is_users,
                aliases,
            });
        }
        let mut records: Vec<_> = namings.into_iter().flatten().collect();
        let mut names = Self {
            enums: records.split_off(unit.types.records.len()),
            records,
            lacking: Vec::new(),
        };
        for record in &unit.types.records {
            let lacks = record.fields.iter().any(|field| names.lacks(&field.ty));
            names.lacking.push(lacks);
        }
        names
    }

    /// Whether Rust has no type for it, as the `half` feature is off.
    pub fn lacks(&self, ty: &Type) -> bool {
        match *ty.element() {
            Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Spelled(_, scalar) => {
                scalar == Scalar::Half && !cfg!(feature = "half")
            }
            Type::Record(index) => self.lacking[index],
            _ => false,
        }
    }
}

/// A name for a type that has no free one: `Holder_field`.
fn invented(unit: &Unit, index: usize, names: &Names, namings: &[Option<Naming>]) -> String {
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
            Some(format!("{}_{field}", plain(&naming.as_ref()?.name)))
        });
    let own = names.title().map(str::to_owned);
    own.or(by_holder).unwrap_or_else(|| "Anonymous".to_owned())
}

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
