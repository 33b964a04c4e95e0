//! Which accesses of a work-group may happen between the same two barriers.
//!
//! The work-items pass the same barriers in the same order. So two accesses that no barrier separates have the same last barrier,
//! and also the same next one. Either may show that they are in the same iteration of the loops around that barrier.

use crate::symbolic::{NodeId, NodeKind, START, Sharing, Terms};
use std::collections::BTreeMap;

/// The barriers that may be the nearest to a node in one direction. Each has the number of loops, from the outermost on, that
/// cannot go back to their starts between the two.
type Nearest = BTreeMap<NodeId, usize>;

/// This stands for the end of the kernel among the next barriers.
const END: NodeId = NodeId::MAX;

/// This stands for a `return` that may miss any barrier, among the next barriers.
const EARLY_RETURN: NodeId = NodeId::MAX - 1;

pub(super) struct Intervals {
    last: Vec<Nearest>,
    next: Vec<Nearest>,
    /// The loops around each node, from the outermost on.
    loops: Vec<Vec<usize>>,
}

/// An edge of the graph of control flow.
struct Edge {
    from: NodeId,
    to: NodeId,
    /// If the edge goes back to the head of a loop, the number of loops around that one.
    depth: usize,
}

impl Intervals {
    /// Only the barriers count whose flags have the bit `fence`.
    pub(super) fn of(sharing: &Sharing, terms: &Terms, fence: usize) -> Self {
        let nodes = &sharing.nodes;
        let loops = Vec::from_iter((0..nodes.len()).map(|it| sharing.loops_around(it, terms)));
        let mut edges = Vec::new();
        for (to, node) in nodes.iter().enumerate() {
            let depth = usize::MAX;
            edges.extend(
                node.predecessors
                    .iter()
                    .map(|&from| Edge { from, to, depth }),
            );
            if let NodeKind::LoopHead(Some(from)) = node.kind {
                let depth = loops[to].len() - 1;
                edges.push(Edge { from, to, depth });
            }
        }
        let barrier_at = |id: NodeId| match nodes[id].kind {
            NodeKind::Barrier(flags) if flags >> fence & 1 == 1 => Some(id),
            _ => None,
        };
        let last = propagate(nodes.len(), &edges, &|id| {
            barrier_at(id).or((id == START).then_some(START))
        });
        edges.reverse();
        for edge in &mut edges {
            std::mem::swap(&mut edge.from, &mut edge.to);
        }
        let next = propagate(nodes.len(), &edges, &|id| match nodes[id].kind {
            NodeKind::Return if sharing.may_return_early => Some(EARLY_RETURN),
            NodeKind::Return | NodeKind::End => Some(END),
            _ => barrier_at(id),
        });
        Self { last, next, loops }
    }

    /// Returns `None` if two nodes cannot be passed between the same barriers. Otherwise it returns the loops of which they are then
    /// in the same iteration, from the outermost on.
    pub(super) fn loops_in_step(&self, pair: [NodeId; 2]) -> Option<Vec<usize>> {
        let mut depth = self.depth_in_step(&self.last, pair)?;
        // A node in a loop that never ends may have no next barrier at all.
        let has_next = |node: NodeId| {
            !self.next[node].is_empty() && !self.next[node].contains_key(&EARLY_RETURN)
        };
        if pair.into_iter().all(has_next) {
            depth = depth.max(self.depth_in_step(&self.next, pair)?);
        }
        Some(self.loops[pair[0]][..depth].to_vec())
    }

    /// The number of loops that are in the same iteration at two nodes if those have the same nearest barrier, or `None` if they
    /// cannot have.
    fn depth_in_step(&self, nearest: &[Nearest], [a, b]: [NodeId; 2]) -> Option<usize> {
        let depths = nearest[a].iter().filter_map(|(&barrier, &from_a)| {
            let from_b = *nearest[b].get(&barrier)?;
            let around_barrier = self.loops.get(barrier).map_or(&[][..], |it| it);
            let triples = around_barrier
                .iter()
                .zip(&self.loops[a])
                .zip(&self.loops[b]);
            let common = triples
                .take_while(|((own, a), b)| own == a && own == b)
                .count();
            Some(common.min(from_a).min(from_b))
        });
        depths.min()
    }
}

/// Finds for each node the barriers from which the edges lead to it with no other on the way. `barrier_at` gives the barrier that a
/// node is.
fn propagate(
    count: usize,
    edges: &[Edge],
    barrier_at: &dyn Fn(NodeId) -> Option<NodeId>,
) -> Vec<Nearest> {
    let own = |id| Nearest::from_iter(barrier_at(id).map(|it| (it, usize::MAX)));
    let mut nearest = Vec::from_iter((0..count).map(own));
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for edge in edges.iter().filter(|it| barrier_at(it.to).is_none()) {
            for (barrier, depth) in nearest[edge.from].clone() {
                let depth = depth.min(edge.depth);
                if nearest[edge.to]
                    .get(&barrier)
                    .is_none_or(|&known| depth < known)
                {
                    nearest[edge.to].insert(barrier, depth);
                    has_changed = true;
                }
            }
        }
    }
    nearest
}
