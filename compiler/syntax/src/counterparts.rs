//! Structs that two sources each declare, and that convert into each other field by field.

use crate::tree::{Members, Tree};
use clbind_model::shape::{is_padding_on_both_sides, may_be_padding};
use clbind_model::{Length, Qualified, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

#[derive(PartialEq, Eq, Hash)]
enum Role {
    Field(Option<Arc<str>>),
    Padding,
}

type Field = (Option<Arc<str>>, Arc<Qualified>);

/// Whether fields that may be padding are copied: where they can be, and where Rust compares them.
fn is_copied((name, ty): &Field, (other_name, other): &Field) -> bool {
    let is_array = |ty: &Type| matches!(ty, Type::Array(..));
    let is_compared = |name: &str| !is_padding_on_both_sides(name, is_array(ty) || is_array(other));
    is_same(ty, other) || name == other_name && name.as_deref().is_some_and(is_compared)
}

fn is_same(one: &Type, other: &Type) -> bool {
    match (one, other) {
        (Type::Array(a, m), Type::Array(b, n)) => m == n && is_same(a, b),
        _ => one == other,
    }
}

impl Tree {
    /// Whether these are one struct or union, as two different sources declare it.
    pub fn are_counterparts(&self, from: &Type, to: &Type) -> bool {
        let source = |index: usize| self.library_ends.partition_point(|&end| end <= index);
        matches!((from, to), (&Type::Record(a), &Type::Record(b)) if source(a) != source(b))
            && self.agree(from, to, &mut FxHashSet::default())
    }

    /// The indices of the fields that a conversion copies, unless some other field is no padding.
    pub fn paired_fields(&self, from: &Type, to: &Type) -> Option<Vec<(usize, usize)>> {
        let (ours, theirs) = (self.members(from)?, self.members(to)?);
        let keys = |ty: &Type, members: &Members| {
            let keys = members.fields.iter().enumerate().map(|(index, (name, _))| {
                let role = match name {
                    Some(name) if may_be_padding(name) => Role::Padding,
                    // Rust has its own names for anonymous members.
                    _ => Role::Field(name.clone().filter(|name| !name.starts_with("anonymous"))),
                };
                Some((role, self.offset(ty, index)?))
            });
            keys.collect::<Option<Vec<_>>>()
        };
        let (mut unpaired, mut pairs) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for (index, key) in keys(from, ours)?.into_iter().enumerate().rev() {
            unpaired.entry(key).or_default().push(index);
        }
        for (index, key) in keys(to, theirs)?.into_iter().enumerate() {
            match (unpaired.get_mut(&key).and_then(Vec::pop), key.0) {
                (Some(other), Role::Field(_)) => pairs.push((other, index)),
                (Some(other), Role::Padding) => {
                    let is_copied = is_copied(&ours.fields[other], &theirs.fields[index]);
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

    /// `seen` has the pairs of structs that need not be compared again.
    fn agree(&self, from: &Type, to: &Type, seen: &mut FxHashSet<(usize, usize)>) -> bool {
        match (from, to, self.members(from).zip(self.members(to))) {
            (Type::Array(a, m @ Length::Fixed(_)), Type::Array(b, n), _) => {
                m == n && self.agree(a, b, seen)
            }
            (&Type::Record(a), &Type::Record(b), Some((ours, theirs))) => {
                !seen.insert((a, b))
                    || (ours.is_union, ours.extent.size) == (theirs.is_union, theirs.extent.size)
                        && self.paired_fields(from, to).is_some_and(|pairs| {
                            pairs.into_iter().all(|(a, b)| {
                                self.agree(&ours.fields[a].1, &theirs.fields[b].1, seen)
                            })
                        })
            }
            (Type::Vector(..), ..) => from == to,
            _ => self.scalar(from).is_some() && self.scalar(from) == self.scalar(to),
        }
    }
}
