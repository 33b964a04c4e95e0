//! Notes the accesses to memory that work-items share, and how control flows between those and the barriers, so that the prover
//! can show that none of them race.

use super::{Claim, Executor, Precaution, Term, TermId, Terms, ZERO};
use crate::analysis::{Divergence, access_kind, barrier_of, fence_of, image_access};
use crate::ir::{
    CheckId, ExpressionId, ExpressionKind, Group, ObjectId, ObjectKind, Statement, StatementKind,
};
use clbind_model::checks::Known;
use clbind_model::instruments::{AccessKind, PIXEL_BYTES};
use clbind_model::{Space, Span};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Past this many accesses, nothing is proved about a kernel's races.
const MAX_ACCESSES: usize = 2048;

/// The position of a node in [`Sharing::nodes`].
pub type NodeId = usize;

/// The node at which the kernel starts.
pub const START: NodeId = 0;

/// All that the prover knows of a kernel's races.
#[derive(Default, Serialize, Deserialize)]
pub struct Sharing {
    pub objects: Vec<SharedObject>,
    /// The accesses to those objects. It is `None` if some could not be noted.
    pub accesses: Option<Vec<SharedAccess>>,
    /// The graph of the kernel's control flow, with its calls inlined. Each node comes after its predecessors.
    pub nodes: Vec<Node>,
    pub grid: Vec<Dimension>,
    /// Set if a work-item that returns from the kernel may miss a barrier.
    pub may_return_early: bool,
    /// What must hold for the work-items to pass the same barriers in the same order, unless nothing can show that.
    pub premises: Option<Vec<Claim>>,
}

#[derive(Serialize, Deserialize)]
pub struct SharedObject {
    pub id: ObjectId,
    /// The position of the parameter, if the object is an argument.
    pub parameter: Option<usize>,
    pub is_local: bool,
    pub is_written: bool,
    /// The position, among a barrier's flags, of the fence that orders the object's accesses.
    pub fence: usize,
}

#[derive(Serialize, Deserialize)]
pub struct SharedAccess {
    /// The objects that may be accessed.
    pub objects: Vec<ObjectId>,
    /// The address of the accessed object.
    base: TermId,
    pub kind: AccessKind,
    pub is_asynchronous: bool,
    pub guard: TermId,
    /// The offset in bytes from the start of the object.
    pub offset: TermId,
    pub bytes: u64,
    /// The value of a store, if that is one constant integer.
    pub value: Option<i128>,
    pub node: NodeId,
    pub span: Span,
}

#[derive(Serialize, Deserialize)]
pub struct Node {
    pub kind: NodeKind,
    pub predecessors: Vec<NodeId>,
    /// The position in [`Terms::loops`] of the innermost loop around the node. A loop's head is inside it.
    pub innermost_loop: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum NodeKind {
    /// The node is the start, an access, or a place where paths meet.
    Plain,
    /// The node is a barrier of the whole work-group, with these flags.
    Barrier(u8),
    /// The node starts each iteration of a loop. The loop goes back to it from the given node, if it ever does.
    LoopHead(Option<NodeId>),
    /// The node is a `return` statement of the kernel.
    Return,
    /// The node is the end of the kernel's body.
    End,
}

/// The terms of one dimension of the grid. An id has one only if the kernel asks for it.
#[derive(Serialize, Deserialize)]
pub struct Dimension {
    pub global_id: Option<TermId>,
    pub group_id: Option<TermId>,
    pub local_id: Option<TermId>,
    /// The global size, the global offset, and the least and the most that the local size can be.
    pub sizes: [TermId; 4],
}

impl Sharing {
    /// All terms that a proof about the accesses starts from.
    pub fn operands(&self, terms: &Terms) -> Vec<TermId> {
        let mut operands = Vec::from_iter(self.grid.iter().flat_map(|it| it.sizes));
        for access in self.accesses.iter().flatten() {
            operands.extend([access.guard, access.offset]);
            let loops = self.loops_around(access.node, terms);
            operands.extend(loops.into_iter().map(|it| terms.loops[it].iterations));
        }
        for claim in self.premises.iter().flatten() {
            operands.push(claim.guard);
            operands.extend(claim.goal.operands(terms));
        }
        operands
    }

    /// The positions of the loops around a node, from the outermost on.
    pub fn loops_around(&self, node: NodeId, terms: &Terms) -> Vec<usize> {
        let innermost = self.nodes[node].innermost_loop;
        let mut loops = Vec::from_iter(std::iter::successors(innermost, |&it| {
            terms.loops[it].outer
        }));
        loops.reverse();
        loops
    }
}

/// What an execution has noted so far.
pub(super) struct Notes {
    accesses: Vec<SharedAccess>,
    is_incomplete: bool,
    nodes: Vec<Node>,
    /// The nodes at which paths have returned from the present call.
    pub returns: Vec<NodeId>,
    /// The coordinates and the sides of each check of a pixel, as they were when it last ran.
    pub pixels: FxHashMap<CheckId, Vec<(TermId, TermId)>>,
}

impl Notes {
    pub(super) fn new() -> Self {
        let start = Node {
            kind: NodeKind::Plain,
            predecessors: Vec::new(),
            innermost_loop: None,
        };
        Self {
            accesses: Vec::new(),
            is_incomplete: false,
            nodes: vec![start],
            returns: Vec::new(),
            pixels: FxHashMap::default(),
        }
    }
}

impl Executor<'_> {
    /// Adds a node that the present paths pass, and returns it.
    pub(super) fn pass_node(&mut self, kind: NodeKind) -> NodeId {
        self.add_node(kind, vec![self.state.node]);
        self.state.node
    }

    /// Goes on where paths meet that come from these nodes.
    pub(super) fn join_nodes(&mut self, mut nodes: Vec<NodeId>) {
        nodes.sort_unstable();
        nodes.dedup();
        match nodes[..] {
            [] => {}
            [only] => self.state.node = only,
            _ => self.add_node(NodeKind::Plain, nodes),
        }
    }

    fn add_node(&mut self, kind: NodeKind, predecessors: Vec<NodeId>) {
        self.state.node = self.sharing.nodes.len();
        self.sharing.nodes.push(Node {
            kind,
            predecessors,
            innermost_loop: self.innermost_loop,
        });
    }

    /// Notes that the present paths go back to the head of their loop.
    pub(super) fn go_back_to(&mut self, head: NodeId) {
        let latch = (self.state.guard != ZERO).then_some(self.state.node);
        self.sharing.nodes[head].kind = NodeKind::LoopHead(latch);
    }

    /// Notes the barrier or the accesses of a statement. `value` has the terms of what it stores.
    pub(super) fn note_sharing(&mut self, statement: &Statement, value: &[TermId]) {
        if self.state.guard == ZERO || self.sharing.is_incomplete {
            return;
        }
        if let Some((Group::WorkGroup, flags)) = barrier_of(statement)
            && let ExpressionKind::Fences(flags) = self.module.expressions[flags].kind
        {
            self.pass_node(NodeKind::Barrier(flags));
        }
        for access in statement.accesses() {
            let Some(mut noted) =
                self.start_note(statement, access.pointer, access_kind(statement, access))
            else {
                continue;
            };
            let pointer = self.checked_pointer(access, statement.guards());
            let offset = pointer.and_then(|it| self.byte_offset(access.pointer, it));
            let Some((pointer, offset)) = pointer.zip(offset) else {
                return self.sharing.is_incomplete = true;
            };
            noted.base = pointer.base;
            noted.offset = offset;
            noted.bytes = self.module.size_of(access.ty).saturating_mul(access.count);
            noted.is_asynchronous = access.is_asynchronous;
            let is_scalar = access.ty.numeric().is_some_and(|it| !it.is_vector());
            noted.value = value
                .first()
                .and_then(|&it| self.terms.value(it))
                .filter(|_| is_scalar);
            self.sharing.accesses.push(noted);
        }
        if let StatementKind::Builtin(call) = &statement.kind
            && let Some((image, kind)) = image_access(call)
        {
            self.note_pixel(statement, image, kind);
        }
        self.sharing.is_incomplete |= self.sharing.accesses.len() > MAX_ACCESSES;
    }

    /// Describes an access through a pointer or to an image, but for its place. Returns `None` if it reaches no shared memory.
    fn start_note(
        &mut self,
        statement: &Statement,
        target: ExpressionId,
        kind: AccessKind,
    ) -> Option<SharedAccess> {
        let module = self.module;
        let set = self.analyses.points_to.of_expression(module, target);
        // No argument can overlap an image, so one that is only read cannot race.
        let is_shared = |&id: &ObjectId| {
            fence_of(module, id).is_some()
                && (!module.is_image(id) || self.analyses.uses.is_written(id))
        };
        let objects = Vec::from_iter(set.objects.into_iter().filter(is_shared));
        (!objects.is_empty()).then(|| SharedAccess {
            objects,
            base: ZERO,
            kind,
            is_asynchronous: false,
            guard: self.state.guard,
            offset: ZERO,
            bytes: PIXEL_BYTES,
            value: None,
            node: self.pass_node(NodeKind::Plain),
            span: statement.span,
        })
    }

    fn note_pixel(&mut self, statement: &Statement, image: ExpressionId, kind: AccessKind) {
        let Some(mut noted) = self.start_note(statement, image, kind) else {
            return;
        };
        let axes = statement
            .guards()
            .iter()
            .find_map(|it| self.sharing.pixels.get(it));
        let Some(axes) = axes.cloned() else {
            return self.sharing.is_incomplete = true;
        };
        for (coordinate, side) in axes.into_iter().rev() {
            // An access outside the image is skipped.
            let is_negative = self.make(Term::Less(coordinate, ZERO));
            for test in [Term::Not(is_negative), Term::Less(coordinate, side)] {
                let test = self.make(test);
                noted.guard = self.make(Term::And(noted.guard, test));
            }
            let rows = self.make(Term::Multiply(noted.offset, side));
            noted.offset = self.make(Term::Add(rows, coordinate));
        }
        let pixel_bytes = self.terms.constant(PIXEL_BYTES.into());
        noted.offset = self.make(Term::Multiply(noted.offset, pixel_bytes));
        self.sharing.accesses.push(noted);
    }

    /// Returns what has been noted, once the whole kernel is executed.
    pub(super) fn finish_sharing(&mut self) -> Sharing {
        let module = self.module;
        let mut accesses = std::mem::take(&mut self.sharing.accesses);
        for access in &mut accesses {
            // Only now is it known which pointers a loop leaves in their objects. The base of a buffer is a product with its address.
            let address = match self.terms[self.terms.resolve(access.base)] {
                Term::Multiply(_, address) => address,
                _ => self.terms.resolve(access.base),
            };
            if let Some(object) = self.memory.objects.get(&address) {
                access.objects.retain(|it| it == object);
            }
        }
        let objects = module.objects.iter().filter_map(|(id, object)| {
            Some(SharedObject {
                id,
                parameter: match object.kind {
                    ObjectKind::Argument(position) => Some(position),
                    ObjectKind::Variable(_) | ObjectKind::String => None,
                },
                is_local: object.space == Space::Local,
                is_written: self.analyses.uses.is_written(id),
                fence: fence_of(module, id)?,
            })
        });
        let objects = objects.collect();
        let is_complete = !self.sharing.is_incomplete && !self.has_given_up();
        Sharing {
            objects,
            accesses: is_complete.then_some(accesses),
            nodes: std::mem::take(&mut self.sharing.nodes),
            grid: (0..3).map(|it| self.dimension(it)).collect(),
            may_return_early: self.analyses.uniformity.divergence == Divergence::AfterReturns,
            premises: self.premises_of_barriers(),
        }
    }

    fn premises_of_barriers(&self) -> Option<Vec<Claim>> {
        let uniformity = &self.analyses.uniformity;
        if uniformity.divergence != Divergence::Any {
            return Some(Vec::new());
        }
        let votes = self
            .claims
            .iter()
            .filter(|it| it.precaution == Precaution::Vote);
        uniformity
            .premises
            .is_some()
            .then(|| votes.cloned().collect())
    }

    fn dimension(&mut self, dimension: usize) -> Dimension {
        let [global_id, group_id, local_id] = self.ids_in_use(dimension);
        let sizes = [
            Known::GlobalSize,
            Known::GlobalOffset,
            Known::LeastLocalSize,
            Known::MostLocalSize,
        ];
        Dimension {
            global_id,
            group_id,
            local_id,
            sizes: sizes.map(|size| self.size(size(dimension))),
        }
    }
}
