//! Notes the reads and the stores of local memory, so that the prover can show that each read follows a store.
//!
//! A path condition may hold on more paths than reach its statement. That is harmless for a read, but a store counts only
//! if it is known to happen. So stores are noted only while the path conditions are exact.

use super::{Executor, Term, TermId, Terms};
use crate::ir::{
    self, Access, Argument, Bound, BuiltinKind, ExpressionKind, LOCAL_FENCE, LabelId, ObjectId,
    Statement, StatementKind, contains,
};
use clbind_model::Space;

/// Past this many accesses, a kernel's local memory is always cleared.
const MAX_ACCESSES: usize = 1024;

/// A read or a store of local memory.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct LocalAccess {
    /// The objects that may be accessed. A store has one, or none if it is not known which.
    pub objects: Vec<ObjectId>,
    /// The address of the accessed object.
    base: TermId,
    pub guard: TermId,
    /// The offset in bytes from the start of the object.
    pub offset: TermId,
    pub bytes: u64,
    /// The position in [`Terms::loops`] of the innermost loop around the access.
    pub innermost_loop: Option<usize>,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct LocalRead {
    pub access: LocalAccess,
    /// How many of the stores come before the read in the kernel.
    pub earlier_stores: usize,
    /// How many of the stores come before a barrier that the work-group has passed on its way to the read.
    pub fenced_stores: usize,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct LocalStore {
    pub access: LocalAccess,
    /// The loops around the store that a work-item leaves after a fault, and so may skip the store.
    pub loops_left_after_fault: Vec<LabelId>,
}

/// All reads of a kernel's local memory, and the stores that are known to happen wherever their guards hold.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct LocalAccesses {
    pub reads: Vec<LocalRead>,
    pub stores: Vec<LocalStore>,
    /// The positions of the loops that have a barrier.
    pub loops_with_barrier: Vec<usize>,
    /// The objects that the kernel clears, in its order, each with its size.
    pub cleared: Vec<(ObjectId, TermId)>,
    /// Each local id that the kernel asks for, with the least local size in its dimension.
    pub local_ids: Vec<(TermId, TermId)>,
    /// The condition that relates the ids to each other, which always holds.
    pub relations: TermId,
}

impl LocalAccesses {
    /// All terms that a proof about the accesses starts from.
    pub fn operands(&self, terms: &Terms) -> Vec<TermId> {
        if self.cleared.is_empty() {
            return Vec::new();
        }
        let reads = self.reads.iter().map(|it| &it.access);
        let stores = self.stores.iter().map(|it| &it.access);
        let mut operands = vec![self.relations];
        for access in reads.chain(stores) {
            operands.extend([access.guard, access.offset]);
            operands.extend(access.loops(terms).map(|it| terms.loops[it].iterations));
        }
        operands.extend(self.cleared.iter().map(|&(_, size)| size));
        operands.extend(self.local_ids.iter().flat_map(|&(id, size)| [id, size]));
        operands
    }
}

impl LocalAccess {
    /// The positions of the loops around the access, from the innermost on.
    pub fn loops<'t>(&self, terms: &'t Terms) -> impl Iterator<Item = usize> + use<'t> {
        std::iter::successors(self.innermost_loop, |&it| terms.loops[it].outer)
    }
}

#[derive(Default)]
pub(super) struct LocalMemory {
    accesses: LocalAccesses,
    /// Set once a path condition may hold for a work-item that has jumped out of a loop.
    has_inexact_guards: bool,
    /// Set if some read could not be noted.
    is_incomplete: bool,
    /// The loops around the present statement that a work-item leaves after a fault.
    loops_left_after_fault: Vec<LabelId>,
}

impl LocalMemory {
    pub(super) fn enter_loop(&mut self, repeated: &ir::Loop) {
        if repeated.bound == Bound::ExitAfterFault {
            self.loops_left_after_fault.push(repeated.label);
        }
        if !self.accesses.cleared.is_empty() && !self.has_inexact_guards {
            self.has_inexact_guards = repeated.jumps_out()
                || contains(
                    &repeated.body,
                    &mut |statement| matches!(&statement.kind, StatementKind::Loop(inner) if inner.jumps_out()),
                );
        }
    }

    pub(super) fn leave_loop(&mut self, repeated: &ir::Loop) {
        self.loops_left_after_fault
            .retain(|&label| label != repeated.label);
    }
}

/// Whether a statement writes each byte of its access, if its checks pass.
fn writes_all_bytes(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Store { .. } => true,
        StatementKind::Builtin(call) => call
            .name
            .strip_prefix("vstore")
            .is_some_and(|lanes| lanes.parse::<u8>().is_ok()),
        _ => false,
    }
}

impl Executor<'_> {
    /// Starts to note the accesses to the objects that the kernel clears.
    pub(super) fn watch_local_memory(&mut self, cleared: &[ObjectId]) {
        let with_size = |&object: &ObjectId| (object, self.start_of(object).length);
        self.local.accesses.cleared = cleared.iter().map(with_size).collect();
    }

    /// Notes what a statement, which is about to be executed, does to local memory.
    pub(super) fn note_local_accesses(&mut self, statement: &Statement) {
        if self.local.accesses.cleared.is_empty() || self.local.is_incomplete {
            return;
        }
        if self.fences_local_memory(statement) {
            self.state.fenced_stores = self.local.accesses.stores.len();
            let loops = &self.terms.loops;
            let around = std::iter::successors(self.innermost_loop, |&it| loops[it].outer);
            self.local.accesses.loops_with_barrier.extend(around);
        }
        for access in statement.accesses() {
            let set = self
                .analyses
                .points_to
                .of_expression(self.module, access.pointer);
            let is_local = |&id: &ObjectId| self.module.objects[id].space == Space::Local;
            let objects = Vec::from_iter(set.objects.into_iter().filter(is_local));
            if objects.is_empty() {
                continue;
            }
            match self.local_access(statement, access, objects) {
                Some(noted) if statement.reads_through(access) => self.note_read(noted),
                Some(noted) if writes_all_bytes(statement) && statement.guards().len() == 1 => {
                    if !self.local.has_inexact_guards && !self.module.has_padding(access.ty) {
                        self.note_local_store(noted);
                    }
                }
                Some(_) => {}
                None => self.local.is_incomplete = true,
            }
        }
        let LocalAccesses { reads, stores, .. } = &self.local.accesses;
        self.local.is_incomplete |= reads.len() + stores.len() > MAX_ACCESSES;
    }

    /// Whether a statement is a barrier of the whole work-group whose flags are known to name local memory.
    fn fences_local_memory(&self, statement: &Statement) -> bool {
        let StatementKind::Builtin(call) = &statement.kind else {
            return false;
        };
        let (BuiltinKind::Barrier, &[Argument::Value(flags)]) = (call.kind, &call.arguments[..])
        else {
            return false;
        };
        matches!(self.module.expressions[flags].kind, ExpressionKind::Fences(flags) if flags & LOCAL_FENCE != 0)
    }

    fn local_access(
        &mut self,
        statement: &Statement,
        access: &Access,
        objects: Vec<ObjectId>,
    ) -> Option<LocalAccess> {
        let pointer = self.checked_pointer(access, statement.guards())?;
        Some(LocalAccess {
            objects,
            base: pointer.base,
            guard: self.state.guard,
            offset: self.byte_offset(access.pointer, pointer)?,
            bytes: self.module.size_of(access.ty).checked_mul(access.count)?,
            innermost_loop: self.innermost_loop,
        })
    }

    fn note_read(&mut self, access: LocalAccess) {
        let accesses = &mut self.local.accesses;
        accesses.reads.push(LocalRead {
            access,
            earlier_stores: accesses.stores.len(),
            fenced_stores: self.state.fenced_stores,
        });
    }

    /// Notes a store. If the other arm of its `if` has the same one, that is noted as a store under neither test.
    fn note_local_store(&mut self, mut access: LocalAccess) {
        while let Term::And(outer, test) = self.terms[access.guard] {
            let negation = self.make(Term::Not(test));
            let other_arm = self.make(Term::And(outer, negation));
            let place = |it: &LocalAccess| (it.base, it.offset, it.bytes, it.innermost_loop);
            let mut earlier = self.local.accesses.stores.iter().map(|it| &it.access);
            if !earlier.any(|it| it.guard == other_arm && place(it) == place(&access)) {
                break;
            }
            access.guard = outer;
        }
        self.local.accesses.stores.push(LocalStore {
            access,
            loops_left_after_fault: self.local.loops_left_after_fault.clone(),
        });
    }

    /// Returns the accesses once the whole kernel is executed, unless some are missing. `relations` is the condition that
    /// relates the ids to each other.
    pub(super) fn finish_local_accesses(&mut self, relations: TermId) -> Option<LocalAccesses> {
        if self.has_given_up() || self.local.is_incomplete {
            return None;
        }
        let mut accesses = std::mem::take(&mut self.local.accesses);
        // Only now is it known which pointers a loop leaves in their objects.
        let object_of = |it: &LocalAccess| self.memory.objects.get(&self.terms.resolve(it.base));
        for LocalRead { access, .. } in &mut accesses.reads {
            if let Some(object) = object_of(access) {
                access.objects = vec![*object];
            }
        }
        for LocalStore { access, .. } in &mut accesses.stores {
            access.objects = Vec::from_iter(object_of(access).copied());
        }
        accesses.local_ids = self.local_ids();
        accesses.relations = relations;
        Some(accesses)
    }
}
