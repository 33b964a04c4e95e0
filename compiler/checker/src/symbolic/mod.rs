//! Symbolic execution. It expresses the IR's integers as terms of a launch's arguments and sizes, and turns its checks
//! into claims, which are the properties that the prover must show.
//!
//! The executor goes once through all paths of the kernel, with each call inlined. What it does not
//! follow, such as the contents of buffers and the values of floats, is any value of its type.

mod builtin;
mod check;
mod claims;
mod expression;
mod grid;
mod local_memory;
mod loops;
mod memory;
mod operator;
mod pointer;
mod sharing;
mod state;
mod statement;
mod sub_groups;
mod terms;
mod unfollowed;
mod values;

pub use claims::{Claim, Claims, Goal, Precaution, Topic};
pub use local_memory::{LocalAccess, LocalAccesses, LocalRead};
pub use sharing::{Dimension, NodeId, NodeKind, START, SharedAccess, SharedObject, Sharing};
pub use terms::{Carried, GlobalId, Loop, ONE, Term, TermId, Terms, ZERO};

use crate::analysis::{Analyses, LastUses};
use crate::ir::{CheckId, ExpressionId, LabelId, Module, ObjectId, RecordId, SubGroupSize};
use clbind_model::checks::Known;
use clbind_model::{Scalar, Span};
use rustc_hash::FxHashMap;
use state::State;
use values::{Layout, Value};

/// The most work that an execution may take, counted in expressions and in variables that are copied.
const MAX_STEPS: usize = 2_000_000;
const MAX_TERMS: usize = 100_000;
/// How many blocks may be open at once, in all the calls on the way to a statement.
const MAX_DEPTH: usize = 8192;

/// The result of a step. `None` gives up on the present statement, and on all that follow it.
type Outcome<T = ()> = Option<T>;

struct Executor<'a> {
    module: &'a Module,
    analyses: &'a Analyses,
    last_uses: &'a LastUses,
    terms: Terms,
    claims: Vec<Claim>,
    known: Vec<Known>,
    state: State,
    /// The paths that have exited each statement which is still being executed.
    exits: FxHashMap<LabelId, Vec<State>>,
    /// The paths that have returned from the present call, each as its path condition and its result.
    returns: Vec<(TermId, Value)>,
    /// The least [`State::fenced_stores`] of those paths.
    fenced_stores_at_returns: usize,
    /// How many paths are waiting in `exits` and `returns`.
    waiting_paths: usize,
    /// The position in [`Terms::loops`] of the innermost loop around the present statement.
    innermost_loop: Option<usize>,
    layouts: FxHashMap<RecordId, Layout>,
    /// The unknown address of each object.
    addresses: FxHashMap<ObjectId, TermId>,
    /// For an object's address and the name of an address space, the unknown address that the object has in that space.
    converted_bases: FxHashMap<(TermId, &'static str), TermId>,
    grid: grid::Grid,
    /// The size of sub-groups, if clbind lays them out itself.
    sub_group_size: Option<SubGroupSize>,
    /// The states of the calls that lead to the present one.
    callers: Vec<State>,
    /// The pointer of each check of bounds, with the terms that it had when the check last ran.
    checked_pointers: FxHashMap<CheckId, (ExpressionId, pointer::Pointer)>,
    memory: memory::Memory,
    local: local_memory::LocalMemory,
    sharing: sharing::Notes,
    unfollowed: unfollowed::Unfollowed,
    steps: usize,
    depth: usize,
}

/// Returns the properties that would make a kernel's checks needless, or `None` if the kernel is unchecked.
/// `sub_group_size` is given if the kernel is to run its work-groups as loops.
pub fn claims(
    module: &Module,
    analyses: &Analyses,
    sub_group_size: Option<SubGroupSize>,
) -> Option<Claims> {
    let kernel = module.checked_kernel()?;
    let mut terms = Terms::new();
    // This stands for the relations between the global, local and group ids, which hold on all paths. It is filled in
    // at the end, when it is clear which ids the kernel uses.
    let at_start = terms.unique(Term::Same(ONE));
    let mut executor = Executor {
        module,
        analyses,
        last_uses: &LastUses::of(module),
        terms,
        claims: Vec::new(),
        known: Vec::new(),
        state: State::under(at_start),
        exits: FxHashMap::default(),
        returns: Vec::new(),
        fenced_stores_at_returns: usize::MAX,
        waiting_paths: 0,
        innermost_loop: None,
        layouts: FxHashMap::default(),
        addresses: FxHashMap::default(),
        converted_bases: FxHashMap::default(),
        grid: grid::Grid::default(),
        sub_group_size: sub_group_size.map(|own| {
            kernel
                .required_sub_group_size
                .map_or(own, SubGroupSize::Fixed)
        }),
        callers: Vec::new(),
        checked_pointers: FxHashMap::default(),
        local: local_memory::LocalMemory::default(),
        memory: memory::Memory::of(module, analyses),
        sharing: sharing::Notes::new(),
        unfollowed: unfollowed::Unfollowed::default(),
        steps: 0,
        depth: 0,
    };
    let parameters = &module.functions[kernel.function].parameters;
    let pairs = kernel.inputs.iter().zip(parameters);
    let arguments = pairs.map(|(&input, &id)| executor.input(input, module.variables[id].ty));
    let arguments = arguments.collect();
    // A CPU clears a work-group's memory in next to no time.
    if sub_group_size.is_none() {
        executor.watch_local_memory(&kernel.cleared);
    }
    executor.call(kernel.function, arguments);
    executor.complete_arrays();
    let local = executor.finish_local_accesses(at_start);
    let relations = executor.relations_of_ids();
    let sharing = executor.finish_sharing();
    executor.drop_unfollowed_claims();
    executor.terms.replace(at_start, Term::Same(relations));
    Some(Claims {
        terms: executor.terms,
        list: executor.claims,
        known: executor.known,
        local: local.unwrap_or_default(),
        sharing,
    })
}

impl Executor<'_> {
    /// Whether the execution has passed one of its limits.
    fn is_exhausted(&self) -> bool {
        self.steps >= MAX_STEPS || self.terms.len() >= MAX_TERMS || self.depth >= MAX_DEPTH
    }

    fn make(&mut self, term: Term) -> TermId {
        self.terms.make(term)
    }

    /// The term for an argument, a length or a grid size, whose value will be known at launch.
    fn known(&mut self, known: Known, scalar: Scalar) -> TermId {
        let position = self.known.iter().position(|&other| other == known);
        let position = position.unwrap_or_else(|| {
            self.known.push(known);
            self.known.len() - 1
        });
        self.make(Term::Known(position, scalar))
    }

    /// Records that `precaution` can be left out only if `goal` is met on the paths that are being executed.
    fn claim(&mut self, precaution: Precaution, topic: Topic, span: Span, goal: Goal) {
        self.claims.push(Claim {
            precaution,
            topic,
            span,
            guard: self.state.guard,
            goal,
            innermost_loop: self.innermost_loop,
            object: None,
            object_names: String::new(),
            element_bytes: 1,
        });
    }

    /// The goal that a value lies between two constants.
    fn within(&mut self, value: TermId, least: i128, most: i128) -> Goal {
        Goal::Within {
            value,
            least: self.terms.constant(least),
            most: self.terms.constant(most),
        }
    }
}
