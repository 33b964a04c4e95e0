//! The memory of `cl/fused/nodes.h`, through which the work-groups of one launch pass sums to each other.

use crate::fusion::{FusedLaunch, Operand, Term, numbered_scratch};
use crate::tiling::Tiling;
use clbind::{Buffer, Queue, Result};

/// The words in a cache line. Each node has lines of its own, since work-items that poll a line delay a store to it.
const LINE_WORDS: usize = 16;

/// The memory for the sums that the work-groups of one launch publish.
///
/// The memory is not cleared between launches, since that would take as long as a short launch. Instead each launch
/// marks the words that it writes with a tag that no earlier user of the memory had.
pub(super) struct Nodes {
    words: Buffer<u64>,
    tag: u32,
    /// The distance from one node to the next, in words.
    node_words: usize,
}

impl Nodes {
    /// Returns the nodes for a launch that combines `len` items into sums of type `T`. There are two nodes for each
    /// work-group, which is the room that the tree of `look_back.h` needs. The tiling must have warps, since
    /// work-groups may not otherwise wait for each other.
    pub(super) fn new<T>(queue: &Queue, tiling: &Tiling, len: usize) -> Result<Self> {
        let node_words = size_of::<T>()
            .div_ceil(4)
            .max(1)
            .next_multiple_of(LINE_WORDS);
        let nodes_and_counter = 2 * tiling.chunks(len) + 1;
        let (words, tag) = numbered_scratch(queue, nodes_and_counter * node_words)?;
        Ok(Self {
            words,
            tag,
            node_words,
        })
    }
}

impl<'a> FusedLaunch<'a> {
    /// Defines the macro `HAS_NODES`, and with nodes also the macros that `nodes.h` needs. A value of `Nodes` serves
    /// only one launch.
    pub(super) fn nodes(self, nodes: Option<&'a mut Nodes>) -> Self {
        let launch = self.flag("HAS_NODES", nodes.is_some());
        let Some(nodes) = nodes else {
            return launch;
        };
        launch
            .number("NODE_WORDS", nodes.node_words)
            .input("NODES", &Term::whole(Operand::exclusive(&mut nodes.words)))
            .input("TAG", &Term::whole(Operand::number(nodes.tag)))
    }
}
