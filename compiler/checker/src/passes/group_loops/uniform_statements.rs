//! Finds the statements of a flattened kernel that run once for the whole work-group.
//!
//! Those are the uniform exits that decide which regions run, and the statements that compute uniform variables which
//! several regions need. Any other statement runs for each work-item, which is right for all of them. So this analysis
//! only gains speed, and where it gives up the kernel still means the same.
//!
//! A work-item that takes an exit alone *waits* at the end of that label's statement. While one may be waiting, the
//! work-group can neither jump past it, nor change a variable that it will need.

use crate::analysis::Uses;
use crate::ir::{
    Bound, BuiltinKind, Expression, FunctionId, LabelId, Module, Statement, StatementId,
    StatementKind, Storage, VariableId, contains, outward_exits, walk,
};
use crate::passes::barriers::flatten_branches::may_be_cut;
use rustc_hash::{FxHashMap, FxHashSet};
use std::slice;

/// After this many rounds, nothing is taken to be uniform. A round is needed for each step that a varying value takes
/// backwards through a loop.
const MAX_ROUNDS: usize = 64;

#[derive(Default)]
pub(super) struct UniformStatements {
    pub statements: FxHashSet<StatementId>,
    /// The blocks, loops and versions that have a barrier or one of those statements inside.
    pub enclosing: FxHashSet<StatementId>,
}

/// The kernel's body, or a statement inside which the kernel may be cut.
struct Scope {
    statement: Option<StatementId>,
    parent: Option<usize>,
    /// The position in `leaves` of its first leaf.
    start: usize,
    is_loop: bool,
    has_barrier: bool,
    /// The position of the first leaf that may run while a work-item waits at the end of this statement.
    waits_from: usize,
}

/// A statement that stands directly in a [`Scope`], and is not cut itself.
struct Leaf {
    statement: StatementId,
    scope: usize,
    /// The leaves of one section have no barrier between them, nor the start or the end of a scope that has one.
    section: usize,
    /// The private variables that it mentions or declares, at any depth.
    mentions: Vec<VariableId>,
    /// The variables that it declares or assigns to, at any depth.
    writes: Vec<VariableId>,
    /// The scopes that it may exit.
    exits: Vec<usize>,
    /// Whether it may still turn out to be the same for all work-items that reach it.
    is_uniform: bool,
}

impl UniformStatements {
    pub(super) fn of(module: &Module, kernel: FunctionId, uses: &Uses) -> Self {
        let mut search = Search {
            module,
            pure_functions: pure_functions(module),
            scopes: vec![Scope {
                statement: None,
                parent: None,
                start: 0,
                is_loop: false,
                has_barrier: false,
                waits_from: usize::MAX,
            }],
            leaves: Vec::new(),
            labels: FxHashMap::default(),
            declarations: FxHashMap::default(),
            section: 0,
            varying: FxHashSet::default(),
        };
        search.add_block(&module.functions[kernel].body, 0);
        let always_varying = module.variables.iter().filter(|(_, variable)| {
            variable.is_volatile
                || variable.storage == Storage::PerWorkItem
                || variable
                    .object
                    .is_some_and(|object| uses.is_written(object))
        });
        search.varying.extend(always_varying.map(|(id, _)| id));
        let has_settled = (0..MAX_ROUNDS).any(|_| !search.spread_variation());
        if !has_settled {
            for leaf in &mut search.leaves {
                leaf.is_uniform = false;
            }
        }
        search.needed_statements()
    }
}

/// The functions whose results depend only on their arguments and on memory, and that have no effect.
fn pure_functions(module: &Module) -> FxHashSet<FunctionId> {
    let mut pure = FxHashSet::default();
    for (id, function) in module.functions.iter() {
        if is_pure(module, &function.body, &pure) {
            pure.insert(id);
        }
    }
    pure
}

/// Whether some statements only compute and read, and ask for no work-item's id.
fn is_pure(module: &Module, block: &[Statement], pure_functions: &FxHashSet<FunctionId>) -> bool {
    !contains(block, &mut |statement| {
        let only_computes = match &statement.kind {
            StatementKind::Load { access, guards, .. } => guards.is_empty() && !access.is_volatile,
            StatementKind::Call { function, .. } => pure_functions.contains(function),
            StatementKind::Loop(repeated) => repeated.bound != Bound::ExitAfterFault,
            StatementKind::Declare { .. }
            | StatementKind::Assign { .. }
            | StatementKind::If { .. }
            | StatementKind::Switch { .. }
            | StatementKind::Block { .. }
            | StatementKind::Exit(_)
            | StatementKind::Return(_) => true,
            StatementKind::Check(_)
            | StatementKind::Store { .. }
            | StatementKind::Builtin(_)
            | StatementKind::Converge(_)
            | StatementKind::WorkItems { .. }
            | StatementKind::Versions { .. } => false,
        };
        let mut expressions = statement.expressions().into_iter();
        !only_computes
            || expressions.any(|id| module.any_part(id, &Expression::depends_on_work_item))
    })
}

struct Search<'a> {
    module: &'a Module,
    pure_functions: FxHashSet<FunctionId>,
    scopes: Vec<Scope>,
    /// The leaves in the order of the text.
    leaves: Vec<Leaf>,
    /// The position in `scopes` of the statement that has each label.
    labels: FxHashMap<LabelId, usize>,
    /// The position in `leaves` of the declaration of each variable.
    declarations: FxHashMap<VariableId, usize>,
    section: usize,
    /// The variables that cannot be kept once for the whole work-group.
    varying: FxHashSet<VariableId>,
}

impl Search<'_> {
    fn add_scope(&mut self, statement: &Statement, parent: usize) {
        let scope = self.scopes.len();
        let has_barrier = statement.has_barrier();
        self.scopes.push(Scope {
            statement: Some(statement.id),
            parent: Some(parent),
            start: self.leaves.len(),
            is_loop: matches!(statement.kind, StatementKind::Loop(_)),
            has_barrier,
            waits_from: usize::MAX,
        });
        self.labels
            .extend(statement.label().map(|label| (label, scope)));
        self.section += usize::from(has_barrier);
        let blocks = statement.blocks();
        self.add_block(blocks.first().map_or(&[], |block| block), scope);
        self.section += usize::from(has_barrier);
        // The second block of a `Versions` statement always runs for each work-item.
        for other in blocks.into_iter().skip(1).flatten() {
            self.add_leaf(other, scope, false);
        }
    }

    fn add_block(&mut self, block: &[Statement], scope: usize) {
        // A check and the statements that it guards must stay in one region.
        let mut last_guarded = FxHashMap::default();
        for (position, statement) in block.iter().enumerate() {
            last_guarded.extend(statement.guards().iter().map(|&check| (check, position)));
        }
        let mut free_from = 0;
        for (position, statement) in block.iter().enumerate() {
            if let StatementKind::Check(check) = &statement.kind {
                free_from = free_from.max(last_guarded.get(&check.id).copied().unwrap_or(0));
            }
            if statement.is_builtin(BuiltinKind::Barrier) {
                self.section += 1;
            } else if may_be_cut(statement) {
                self.add_scope(statement, scope);
            } else {
                self.add_leaf(statement, scope, position >= free_from);
            }
        }
    }

    fn add_leaf(&mut self, statement: &Statement, scope: usize, may_be_uniform: bool) {
        let module = self.module;
        let whole = slice::from_ref(statement);
        let mut mentions = Vec::new();
        let mut writes = Vec::new();
        walk(whole, &mut |inner| {
            module.for_each_mention(inner, &mut |variable| mentions.push(variable));
            writes.extend(module.assigned_variable(inner));
            if let Some(variable) = inner.declared_variable() {
                self.declarations.insert(variable, self.leaves.len());
                mentions.push(variable);
                writes.push(variable);
            }
        });
        mentions.retain(|&id| {
            matches!(
                module.variables[id].storage,
                Storage::Private | Storage::PerWorkItem
            )
        });
        self.leaves.push(Leaf {
            statement: statement.id,
            scope,
            section: self.section,
            mentions,
            writes,
            exits: outward_exits(whole)
                .iter()
                .map(|label| self.labels[label])
                .collect(),
            is_uniform: may_be_uniform && is_pure(module, whole, &self.pure_functions),
        });
    }

    /// A scope and those around it, from the innermost on.
    fn ancestors(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&it| self.scopes[it].parent)
    }

    /// Goes through the leaves once, and returns whether it has learnt anything.
    fn spread_variation(&mut self) -> bool {
        let mut has_changed = false;
        for position in 0..self.leaves.len() {
            if self.leaves[position].is_uniform && self.stays_uniform(position) {
                continue;
            }
            self.leaves[position].is_uniform = false;
            let leaf = &self.leaves[position];
            for &variable in &leaf.writes {
                has_changed |= self.varying.insert(variable);
            }
            for &target in &leaf.exits {
                // In a loop, the earlier leaves run again while the work-item waits.
                let inside_target = self.ancestors(leaf.scope).take_while(|&it| it >= target);
                let outermost_loop = inside_target.filter(|&it| self.scopes[it].is_loop).last();
                let from = outermost_loop.map_or(position + 1, |it| self.scopes[it].start);
                let waits_from = &mut self.scopes[target].waits_from;
                has_changed |= from < *waits_from;
                *waits_from = from.min(*waits_from);
            }
        }
        has_changed
    }

    fn stays_uniform(&self, position: usize) -> bool {
        let leaf = &self.leaves[position];
        if leaf.mentions.iter().any(|it| self.varying.contains(it)) {
            return false;
        }
        let mut ancestors = self.ancestors(leaf.scope);
        let Some(waited_at) = ancestors.find(|&it| self.scopes[it].waits_from <= position) else {
            return true;
        };
        // A scope comes after those that enclose it, so these exits do not pass the work-items that wait.
        let start = self.scopes[waited_at].start;
        leaf.exits.iter().all(|&target| target >= waited_at)
            && leaf
                .writes
                .iter()
                .all(|it| self.declarations.get(it).is_some_and(|&at| at >= start))
    }

    /// Chooses among the uniform leaves. One that serves only its own section is left there, since moving it out would cut
    /// the section for no gain.
    fn needed_statements(&self) -> UniformStatements {
        let mut writers = FxHashMap::<VariableId, Vec<usize>>::default();
        let mut exiting = vec![Vec::new(); self.scopes.len()];
        let mut first_sections = FxHashMap::default();
        let mut variables = Vec::new();
        for (position, leaf) in self.leaves.iter().enumerate() {
            for &variable in &leaf.mentions {
                if *first_sections.entry(variable).or_insert(leaf.section) != leaf.section {
                    variables.push(variable);
                }
            }
            if leaf.is_uniform {
                for &variable in &leaf.writes {
                    writers.entry(variable).or_default().push(position);
                }
                for &target in &leaf.exits {
                    exiting[target].push(position);
                }
            }
        }

        let mut found = UniformStatements::default();
        let mut scopes =
            Vec::from_iter((0..self.scopes.len()).filter(|&it| self.scopes[it].has_barrier));
        let mut leaves = Vec::<usize>::new();
        loop {
            if let Some(variable) = variables.pop() {
                leaves.extend(writers.remove(&variable).into_iter().flatten());
            } else if let Some(scope) = scopes.pop() {
                if self.scopes[scope]
                    .statement
                    .is_some_and(|it| found.enclosing.insert(it))
                {
                    scopes.extend(self.scopes[scope].parent);
                    leaves.extend(&exiting[scope]);
                }
            } else if let Some(leaf) = leaves.pop().map(|it| &self.leaves[it]) {
                if found.statements.insert(leaf.statement) {
                    variables.extend(&leaf.mentions);
                    scopes.push(leaf.scope);
                }
            } else {
                return found;
            }
        }
    }
}
