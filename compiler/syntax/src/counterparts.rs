//! This module pairs up counterparts: structs that two sources each declare, and that convert into
//! each other field by field.

use crate::tree::{Members, Tree};
use clbind_model::shape::{is_padding_on_both_sides, may_be_padding};
use clbind_model::{Length, Qualified, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// What identifies a field, apart from its offset, when the fields of two structs are paired.
#[derive(PartialEq, Eq, Hash)]
enum Role {
    /// A field that holds data, with its name unless it is anonymous.
    Field(Option<Arc<str>>),
    /// A field whose name suggests that it is padding.
    Padding,
}

/// A field's name, unless it is anonymous, and its type.
type Field = (Option<Arc<str>>, Arc<Qualified>);

/// Returns whether converting one struct to another copies the field `source` into `target`, where
/// both are named like padding. The field is copied if the two have the same type, or if they share
/// a name that the layout check against Rust structs treats as data and not as padding.
fn is_copied(source: &Field, target: &Field) -> bool {
    let (name, ty) = source;
    let (other_name, other) = target;
    let is_array = |ty: &Type| matches!(ty, Type::Array(..));
    let is_compared = |name: &str| !is_padding_on_both_sides(name, is_array(ty) || is_array(other));
    is_same(ty, other) || name == other_name && name.as_deref().is_some_and(is_compared)
}

/// Returns whether two types are equal, ignoring the qualifiers of array elements.
fn is_same(one: &Type, other: &Type) -> bool {
    match (one, other) {
        (Type::Array(a, m), Type::Array(b, n)) => m == n && is_same(a, b),
        _ => one == other,
    }
}

impl Tree {
    /// Returns whether `from` and `to` are the same struct or union, declared by two different
    /// sources.
    pub fn are_counterparts(&self, from: &Type, to: &Type) -> bool {
        let source = |index: usize| self.library_ends.partition_point(|&end| end <= index);
        matches!((from, to), (&Type::Record(a), &Type::Record(b)) if source(a) != source(b))
            && self.have_matching_layout(from, to, &mut FxHashSet::default())
    }

    /// Returns the fields to copy when the struct `from` is converted to `to`, which is another
    /// source's declaration of the same struct. They are given as pairs of an index in `from` and
    /// one in `to`. Returns `None` if a field that is not padding has no partner.
    pub fn paired_fields(&self, from: &Type, to: &Type) -> Option<Vec<(usize, usize)>> {
        let from_members = self.members(from)?;
        let to_members = self.members(to)?;
        let keys = |ty: &Type, members: &Members| {
            let keys = members.fields.iter().enumerate().map(|(index, (name, _))| {
                let role = match name {
                    Some(name) if may_be_padding(name) => Role::Padding,
                    // A struct that comes from Rust names its anonymous members `anonymous...`, so
                    // such a name is treated as no name.
                    _ => Role::Field(name.clone().filter(|name| !name.starts_with("anonymous"))),
                };
                Some((role, self.offset(ty, index)?))
            });
            keys.collect::<Option<Vec<_>>>()
        };
        let mut unpaired = FxHashMap::<_, Vec<_>>::default();
        let mut pairs = Vec::new();
        for (index, key) in keys(from, from_members)?.into_iter().enumerate().rev() {
            unpaired.entry(key).or_default().push(index);
        }
        for (index, key) in keys(to, to_members)?.into_iter().enumerate() {
            match (unpaired.get_mut(&key).and_then(Vec::pop), key.0) {
                (Some(other), Role::Field(_)) => pairs.push((other, index)),
                (Some(other), Role::Padding) => {
                    let is_copied =
                        is_copied(&from_members.fields[other], &to_members.fields[index]);
                    pairs.extend(is_copied.then_some((other, index)));
                }
                (None, Role::Field(_)) => return None,
                (None, Role::Padding) => {}
            }
        }
        unpaired
            .iter()
            .all(|(key, left)| left.is_empty() || key.0 == Role::Padding)
            .then_some(pairs)
    }

    /// Returns whether two types have the same size and matching fields, at every depth. `seen`
    /// holds the pairs of structs that need not be compared again.
    fn have_matching_layout(
        &self,
        from: &Type,
        to: &Type,
        seen: &mut FxHashSet<(usize, usize)>,
    ) -> bool {
        match (from, to, self.members(from).zip(self.members(to))) {
            (Type::Array(a, m @ Length::Fixed(_)), Type::Array(b, n), _) => {
                m == n && self.have_matching_layout(a, b, seen)
            }
            (&Type::Record(a), &Type::Record(b), Some((from_members, to_members))) => {
                !seen.insert((a, b))
                    || (from_members.is_union, from_members.extent.size)
                        == (to_members.is_union, to_members.extent.size)
                        && self.paired_fields(from, to).is_some_and(|pairs| {
                            pairs.into_iter().all(|(a, b)| {
                                self.have_matching_layout(
                                    &from_members.fields[a].1,
                                    &to_members.fields[b].1,
                                    seen,
                                )
                            })
                        })
            }
            (Type::Vector(..), ..) => from == to,
            _ => self.scalar(from).is_some() && self.scalar(from) == self.scalar(to),
        }
    }
}
