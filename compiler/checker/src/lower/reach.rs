//! The functions that a kernel reaches, and the constructs that are refused anywhere in them.

use crate::refusal::{Result, refuse};
use clbind_model::Type;
use clbind_syntax::CHAIN;
use clbind_syntax::tree::{
    Callee, Expression, ExpressionKind, Function, FunctionId, Statement, StatementKind, Tree,
};
use rustc_hash::FxHashMap;

/// How deep calls may be nested.
const MAX_CALL_DEPTH: usize = 256;

/// Returns the roots and all that they call, each function after those that it calls.
pub(super) fn reached_from(tree: &Tree, roots: &[FunctionId]) -> Result<Vec<FunctionId>> {
    let mut search = Search {
        tree,
        order: Vec::new(),
        depths: FxHashMap::default(),
    };
    for &root in roots {
        search.visit(root, 0)?;
    }
    Ok(search.order)
}

struct Search<'a> {
    tree: &'a Tree,
    order: Vec<FunctionId>,
    /// How deep the calls in each function are nested. It is `None` while they are being visited.
    depths: FxHashMap<FunctionId, Option<usize>>,
}

impl Search<'_> {
    /// Visits a function that is reached through `outer` nested calls, and returns how deeply the calls inside it are
    /// nested.
    fn visit(&mut self, id: FunctionId, outer: usize) -> Result<usize> {
        let function = self.tree.function(id);
        let name = &function.name;
        match self.depths.get(&id) {
            Some(None) => refuse(
                function.span,
                format!("`{name}` calls itself"),
                "use a loop",
            ),
            Some(&Some(depth)) if outer + depth <= MAX_CALL_DEPTH => Ok(depth),
            None if function.body.is_none() => refuse(
                function.span,
                format!("`{name}` has no body"),
                "define it in the source",
            ),
            None if outer <= MAX_CALL_DEPTH => {
                self.depths.insert(id, None);
                let depth = self.visit_body(function, outer)?;
                self.depths.insert(id, Some(depth));
                self.order.push(id);
                Ok(depth)
            }
            _ => refuse(
                function.span,
                format!("calls are nested past the limit of {MAX_CALL_DEPTH}"),
                "join some of the functions",
            ),
        }
    }

    fn visit_body(&mut self, function: &Function, outer: usize) -> Result<usize> {
        let tree = self.tree;
        refuse_unstructured_statements(tree, function)?;
        let mut depth = 0;
        for expression in tree.expressions_of(function) {
            refuse_bool_as_vector(tree, expression)?;
            if let ExpressionKind::Call(Callee::Function(callee), _) = expression.kind {
                depth = depth.max(self.visit(callee, outer + 1)? + 1);
            }
        }
        refuse_long_chains(tree, function)?;
        Ok(depth)
    }
}

/// Refuses too many binary operators or `?:` in a row. The parser's limit on nesting does not count such chains.
fn refuse_long_chains(tree: &Tree, function: &Function) -> Result<()> {
    let first = function.expressions.start;
    let mut lengths = Vec::new();
    for expression in tree.expressions_of(function) {
        let mut length = 0;
        expression.kind.for_each_operand(&mut |operand| {
            let position = operand.checked_sub(first);
            let below = position.and_then(|position| lengths.get(position as usize));
            length = length.max(below.copied().unwrap_or(0));
        });
        if let ExpressionKind::Binary(..) | ExpressionKind::Conditional(..) = expression.kind {
            length += 1;
        }
        if length > CHAIN {
            return refuse(
                expression.span,
                format!("this passes the limit of {CHAIN} operators in a row"),
                "split it, or use a table and a loop",
            );
        }
        lengths.push(length);
    }
    Ok(())
}

/// Refuses to convert a `bool` to a vector, since compilers widen `true` to 1 in some places and to -1 in others.
fn refuse_bool_as_vector(tree: &Tree, expression: &Expression) -> Result<()> {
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

/// Refuses a statement that could not be read, and a `case` that jumps into an inner statement.
fn refuse_unstructured_statements(tree: &Tree, function: &Function) -> Result<()> {
    let mut statements = Vec::new();
    tree.for_each_statement(function, &mut |statement| statements.push(statement));
    let mut switch_bodies = Vec::new();
    for statement in statements {
        let span = statement.span;
        let is_directly_in = |body: &&[Statement]| {
            let address = std::ptr::from_ref(statement);
            body.as_ptr_range().contains(&address)
        };
        match &statement.kind {
            StatementKind::Unknown(error) => return Err(error.clone()),
            StatementKind::Switch(_, body) => switch_bodies.push(&body[..]),
            StatementKind::Case(..) | StatementKind::Default
                if !switch_bodies.iter().any(is_directly_in) =>
            {
                let help = "put it directly in its `switch`";
                return refuse(span, "this label jumps into an inner statement", help);
            }
            _ => {}
        }
    }
    Ok(())
}
