//! The functions that a kernel reaches, and what follows from its calls.

use crate::private_memory::PrivateMemory;
use crate::refusal::{Result, refuse};
use clbind_model::Type;
use clbind_syntax::tree::{
    Callee, Expression, ExpressionId, ExpressionKind, FunctionId, StatementKind, Tree,
};
use clbind_syntax::{CHAIN, Effect, NESTING};
use std::collections::HashMap;
use std::sync::Arc;

/// How deep calls may be nested.
const MAX_CALL_DEPTH: usize = 256;
const MAX_PRIVATE_BYTES: u64 = 256 << 10;

pub struct Reach {
    pub kernel: FunctionId,
    /// Each function comes after those that it calls.
    pub functions: Vec<FunctionId>,
    /// The private memory that a driver may give one work-item.
    pub private_bytes: u64,
    /// How deep a walk recurses if it follows statements, operands and calls.
    pub walk_depth: usize,
    /// A function has `None` while its calls are being followed.
    summaries: HashMap<FunctionId, Option<Summary>>,
}

/// What holds for a function together with all that it calls.
#[derive(Clone, Default)]
struct Summary {
    /// The first built-in function that all work-items of a work-group must call together.
    synchronizing_builtin: Option<Arc<str>>,
    memory: PrivateMemory,
    call_depth: usize,
    walk_depth: usize,
}

impl Reach {
    /// What `roots` reach. They are the kernel itself, or the device functions.
    pub fn of(tree: &Tree, kernel: FunctionId, roots: &[FunctionId]) -> Result<Self> {
        let mut reach = Self {
            kernel,
            functions: Vec::new(),
            private_bytes: 0,
            walk_depth: 0,
            summaries: HashMap::new(),
        };
        for &root in roots {
            let summary = reach.visit(tree, root, 0)?;
            let declared = summary.memory.declared;
            if declared > MAX_PRIVATE_BYTES {
                return refuse(
                    tree.function(kernel).span,
                    format!(
                        "a work-item needs {declared} bytes of private memory, but the limit is {MAX_PRIVATE_BYTES}"
                    ),
                    "pass the large arrays as buffers",
                );
            }
            reach.private_bytes = reach.private_bytes.max(summary.memory.allocated());
            reach.walk_depth = reach.walk_depth.max(summary.walk_depth);
        }
        Ok(reach)
    }

    /// The expressions of all the functions, each after its operands.
    pub fn expressions(&self, tree: &Tree) -> impl Iterator<Item = ExpressionId> {
        let functions = self.functions.iter();
        functions.flat_map(|&id| tree.function(id).expressions.clone())
    }

    /// Whether all work-items of a work-group must make this call together.
    pub fn synchronizes(&self, callee: &Callee) -> bool {
        match callee {
            Callee::Function(id) => self.first_synchronizing_builtin(*id).is_some(),
            Callee::Builtin(it, _) => matches!(
                it.effect,
                Effect::Barrier | Effect::Collective | Effect::AsyncCopy | Effect::Wait
            ),
        }
    }

    /// The name of the first built-in function that makes a function synchronize.
    pub fn first_synchronizing_builtin(&self, id: FunctionId) -> Option<&str> {
        self.summaries
            .get(&id)?
            .as_ref()?
            .synchronizing_builtin
            .as_deref()
    }

    /// The summary of a function that is called from `depth` nested calls.
    fn visit(&mut self, tree: &Tree, id: FunctionId, depth: usize) -> Result<Summary> {
        let function = tree.function(id);
        let name = &function.name;
        match self.summaries.get(&id) {
            Some(None) => refuse(
                function.span,
                format!("`{name}` calls itself"),
                "use a loop",
            ),
            Some(Some(known)) if depth + known.call_depth <= MAX_CALL_DEPTH => Ok(known.clone()),
            None if function.body.is_none() => refuse(
                function.span,
                format!("`{name}` has no body"),
                "define it in the source",
            ),
            None if depth <= MAX_CALL_DEPTH => {
                self.summaries.insert(id, None);
                let summary = self.summarize(tree, id, depth)?;
                self.summaries.insert(id, Some(summary.clone()));
                self.functions.push(id);
                Ok(summary)
            }
            _ => refuse(
                function.span,
                format!("calls are nested past the limit of {MAX_CALL_DEPTH}"),
                "join some of the functions",
            ),
        }
    }

    fn summarize(&mut self, tree: &Tree, id: FunctionId, depth: usize) -> Result<Summary> {
        check_statements(tree, id)?;
        let function = tree.function(id);
        let mut summary = Summary::default();
        let mut callees = Vec::new();
        for expression in tree.expressions_of(function) {
            check_widening(tree, expression)?;
            let builtin = match &expression.kind {
                ExpressionKind::Call(Callee::Function(callee), _) => {
                    let called = self.visit(tree, *callee, depth + 1)?;
                    summary.call_depth = summary.call_depth.max(called.call_depth + 1);
                    summary.walk_depth = summary.walk_depth.max(called.walk_depth);
                    callees.push((called.memory, called.synchronizing_builtin.is_some()));
                    called.synchronizing_builtin
                }
                ExpressionKind::Call(callee @ Callee::Builtin(_, name), _) => {
                    self.synchronizes(callee).then(|| Arc::from(&**name))
                }
                _ => None,
            };
            summary.synchronizing_builtin = summary.synchronizing_builtin.or(builtin);
        }
        summary.memory = PrivateMemory::of(tree, function, &callees);
        summary.walk_depth += NESTING + expression_height(tree, id)?;
        Ok(summary)
    }
}

/// The height of a function's highest expression tree.
fn expression_height(tree: &Tree, id: FunctionId) -> Result<usize> {
    /// The longest paths from an expression down to a leaf.
    #[derive(Clone, Copy, Default)]
    struct Height {
        nodes: usize,
        /// Binary operators and `?:`, which are all that the reader's limit on nesting passes over.
        operators: usize,
    }
    let mut heights = HashMap::<ExpressionId, Height>::new();
    let mut highest = 0;
    let mut in_blocks = 0;
    for id in tree.function(id).expressions.clone() {
        let kind = &tree[id].kind;
        let mut height = Height::default();
        kind.for_each_operand(&mut |operand| {
            let below = heights.get(&operand).copied().unwrap_or_default();
            height.nodes = height.nodes.max(below.nodes);
            height.operators = height.operators.max(below.operators);
        });
        height.nodes += 1;
        match kind {
            ExpressionKind::Binary(..) | ExpressionKind::Conditional(..) => height.operators += 1,
            // The statements of a block are no operands, and any expression so far may be in them.
            ExpressionKind::Block(..) => in_blocks += highest,
            _ => {}
        }
        if height.operators > CHAIN {
            return refuse(
                tree[id].span,
                format!("this passes the limit of {} operators in a row", CHAIN),
                "split it, or use a table and a loop",
            );
        }
        highest = highest.max(height.nodes);
        heights.insert(id, height);
    }
    Ok(highest + in_blocks.min(heights.len()))
}

/// Compilers widen `true` to 1 in some places and to -1 in others.
fn check_widening(tree: &Tree, expression: &Expression) -> Result<()> {
    use ExpressionKind::{Assign, Cast, Convert};
    match (&expression.kind, &expression.ty.bare) {
        (&(Cast(from) | Convert(from) | Assign(_, _, from)), Type::Vector(..))
            if tree[from].ty.is_bool() =>
        {
            refuse(
                expression.span,
                "compilers disagree on the vector that a `bool` becomes",
                "cast it to `int` first",
            )
        }
        _ => Ok(()),
    }
}

/// The analyses know only structured control flow.
fn check_statements(tree: &Tree, id: FunctionId) -> Result<()> {
    let (mut outcome, mut plain_labels) = (Ok(()), Vec::new());
    tree.for_each_statement(tree.function(id), &mut |statement| {
        let span = statement.span;
        outcome = outcome.clone().and(match &statement.kind {
            StatementKind::Unknown(error) => Err(error.clone()),
            StatementKind::Assembly(_) => refuse(
                span,
                "inline assembly could do anything",
                "write it in OpenCL C",
            ),
            StatementKind::Goto(_) => refuse(
                span,
                "`goto` is not followed",
                "use `break`, `return` or a flag",
            ),
            StatementKind::Switch(_, body) => {
                plain_labels.push(body.as_ptr_range());
                Ok(())
            }
            StatementKind::Case(..) | StatementKind::Default
                if !plain_labels
                    .iter()
                    .any(|body| body.contains(&std::ptr::from_ref(statement))) =>
            {
                refuse(
                    span,
                    "this label jumps into an inner statement",
                    "put it directly in its `switch`",
                )
            }
            _ => Ok(()),
        });
    });
    outcome
}
