//! Structs that two sources each declare, and that convert into each other field by field.

use crate::tree::Tree;
use clbind_model::shape::may_be_padding;
use clbind_model::{Length, Type};
use rustc_hash::{FxHashMap, FxHashSet};

impl Tree {
    /// Whether these are one struct or union, as two different sources declare it.
    pub fn are_counterparts(&self, from: &Type, to: &Type) -> bool {
        let source = |index: usize| self.library_ends.partition_point(|&end| end <= index);
        matches!((from, to), (&Type::Record(a), &Type::Record(b)) if source(a) != source(b))
            && self.agree(from, to, &mut FxHashSet::default())
    }

    /// The indices of the fields that have one name and one offset in both, unless some other field
    /// is no padding.
    pub fn paired_fields(&self, from: &Type, to: &Type) -> Option<Vec<(usize, usize)>> {
        let keys = |ty: &Type| {
            let fields = self.members(ty)?.fields.iter().enumerate();
            // Rust has its own names for anonymous members.
            let named = fields.map(|(index, (name, _))| {
                let name = name.clone().filter(|name| !name.starts_with("anonymous"));
                Some((name, self.offset(ty, index)?))
            });
            named.collect::<Option<Vec<_>>>()
        };
        let is_needed = |name: &Option<_>| !name.as_deref().is_some_and(may_be_padding);
        let (mut unpaired, mut pairs) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for (index, key) in keys(from)?.into_iter().enumerate().rev() {
            unpaired.entry(key).or_default().push(index);
        }
        for (index, key) in keys(to)?.into_iter().enumerate() {
            match unpaired.get_mut(&key).and_then(Vec::pop) {
                Some(other) => pairs.push((other, index)),
                None if is_needed(&key.0) => return None,
                None => {}
            }
        }
        unpaired
            .iter()
            .all(|(key, left)| left.is_empty() || !is_needed(&key.0))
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
