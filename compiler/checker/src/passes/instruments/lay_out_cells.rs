//! Decides which objects are watched for races, and what a cell of each one's shadow holds.

use super::add_shadow;
use super::watch_accesses::Watch;
use crate::analysis::fence_of;
use crate::ir::{Cells, ExpressionKind, Module, ObjectId};
use crate::prove::gcd;
use clbind_model::Space;
use clbind_model::instruments::{AccessKind, Contents};
use std::collections::{BTreeMap, BTreeSet};

/// The most bytes that a cell stands for, which are as many as its word of values has room for.
const MAX_CELL_BYTES: u64 = 4;

/// How a kernel accesses one object, or several that may overlap.
#[derive(Clone)]
struct Usage {
    kinds: BTreeSet<AccessKind>,
    /// A number of bytes that divides the offset and the size of each access.
    divisor: u64,
}

/// If `has_aliases` is set, all buffers get the same layout, so that those which overlap can share a shadow.
pub(super) fn run(module: &mut Module, watch: &Watch<'_>, has_aliases: bool) {
    let mut usages = usages(module, watch);
    if has_aliases {
        let is_buffer =
            |id: ObjectId| module.objects[id].space != Space::Local && !module.is_image(id);
        let mut buffers = Vec::from_iter(usages.iter_mut().filter(|it| is_buffer(*it.0)));
        let joined = Usage {
            kinds: buffers.iter().flat_map(|it| it.1.kinds.clone()).collect(),
            divisor: buffers.iter().fold(MAX_CELL_BYTES, |common, (id, usage)| {
                gcd(
                    gcd(common, usage.divisor),
                    module.objects[**id].element_bytes,
                )
            }),
        };
        buffers.iter_mut().for_each(|it| *it.1 = joined.clone());
    }
    for (id, usage) in usages {
        let has_rival = |kind: &AccessKind| usage.kinds.iter().any(|it| it.conflicts_with(*kind));
        let kinds = Vec::from_iter(usage.kinds.iter().copied().filter(has_rival));
        let Some(fence) = fence_of(module, id).filter(|_| !kinds.is_empty()) else {
            continue;
        };
        let mut cells = Cells {
            shadow: 0,
            bytes: usage.divisor,
            kinds,
            fence,
        };
        let contents = Contents::Accesses {
            cell_bytes: cells.bytes,
            words: cells.words(),
        };
        cells.shadow = add_shadow(module, id, contents);
        if let Some(instrumented) = module.instrumented_mut() {
            instrumented.cells.insert(id, cells);
        }
    }
}

fn usages(module: &Module, watch: &Watch<'_>) -> BTreeMap<ObjectId, Usage> {
    let mut usages = BTreeMap::new();
    module.for_each_statement(&mut |statement| {
        for access in watch.accesses_of(module, statement) {
            for id in watch.points_to.of_expression(module, access.target).objects {
                if fence_of(module, id).is_none() || access.ranges.is_empty() {
                    continue;
                }
                let usage = usages.entry(id).or_insert(Usage {
                    kinds: BTreeSet::new(),
                    divisor: MAX_CELL_BYTES,
                });
                usage.kinds.insert(access.kind);
                let ends = access.ranges.iter().flat_map(|it| [it.start, it.end]);
                usage.divisor = ends.fold(usage.divisor, gcd);
            }
        }
    });
    // Each offset in an object is a sum of the steps that pointers to it take.
    for (id, expression) in module.expressions.iter() {
        let (ExpressionKind::Offset(offset), Some(ty)) =
            (&expression.kind, expression.ty.pointer())
        else {
            continue;
        };
        let count = module.integer_value(offset.count).unwrap_or(1);
        let step = (count as u64)
            .wrapping_mul(offset.stride)
            .wrapping_mul(ty.unit.size());
        for object in watch.points_to.of_expression(module, id).objects {
            usages
                .entry(object)
                .and_modify(|it| it.divisor = gcd(it.divisor, step));
        }
    }
    usages
}
