//! This module computes the values of named constants: macros, `constant` variables and the constants of enums.

use crate::lex::{Kind, Token};
use crate::parse::Declarations;
use crate::read::parse_with;
use crate::tree::{Constant, Expression, ExpressionKind, Tree};
use crate::{Input, Request, Resolver};
use clbind_model::{Diagnostic, Number, Scalar, Type};
use rustc_hash::FxHashMap;

/// The start of the name of each function that is appended to the source, to have a constant read as an expression.
const FUNCTION: &str = "clbind_value_of_";

/// Returns the value that each of these names has at the end of a source, or why it has none.
pub fn constants(
    request: &Request,
    resolver: &dyn Resolver,
    names: &[&str],
) -> Vec<Result<Number, Box<Diagnostic>>> {
    if names.is_empty() {
        return Vec::new();
    }
    let functions = names
        .iter()
        .map(|name| format!("void {FUNCTION}{name}(void) {{ (void)({name}); }}\n"));
    let mut extended = request.clone();
    extended.inputs.push(Input::Text {
        name: "<export>".into(),
        text: functions.collect(),
        folder: ".".into(),
    });
    let read = parse_with(&extended, resolver, &mut Vec::new(), |declarations| {
        values(&declarations, names)
    });
    match (read, names) {
        (Ok((values, _)), _) => values,
        (Err(_), [name]) => vec![Err(refusal(name, "it is no expression"))],
        // One macro with unbalanced brackets must not be blamed on the others.
        (Err(_), _) => names
            .iter()
            .flat_map(|name| constants(request, resolver, &[name]))
            .collect(),
    }
}

fn refusal(name: &str, reason: &str) -> Box<Diagnostic> {
    Box::new(Diagnostic {
        message: format!(
            "`{name}` cannot be exported, since {reason}. Export a number that the source alone decides."
        ),
        ..Diagnostic::default()
    })
}

/// Returns the values of the expressions in the functions that were appended for `names`.
fn values(declarations: &Declarations<'_>, names: &[&str]) -> Vec<Result<Number, Box<Diagnostic>>> {
    let tree = &declarations.tree;
    let casts = tree.expressions.iter().filter_map(|it| match it.kind {
        ExpressionKind::Cast(operand) if it.ty.bare == Type::Void => {
            Some((it.span.position, &tree[operand]))
        }
        _ => None,
    });
    let operands = FxHashMap::from_iter(casts);
    let is_function = |&token: &Token| declarations.sources.text(token).starts_with(FUNCTION);
    let mut bodies = declarations.input.tokens.rsplit(is_function);
    let value_of = |name: &&str| {
        let tokens = bodies.next().unwrap_or_default();
        if tokens
            .iter()
            .any(|it| it.dependence != 0 || it.kind == Kind::Open)
        {
            return Err(refusal(name, "it depends on a generic or a `#[define]`"));
        }
        // The tokens are `( void ) { ( void )`, of which the fifth starts the cast.
        let operand = tokens.get(4).and_then(|it| operands.get(&it.position));
        value(
            tree,
            operand.ok_or_else(|| refusal(name, "it is no expression"))?,
            name,
        )
    };
    let mut values = Vec::from_iter(names.iter().rev().map(value_of));
    values.reverse();
    values
}

/// Returns the value of the expression `operand`, which the constant `name` stands for.
fn value(tree: &Tree, operand: &Expression, name: &str) -> Result<Number, Box<Diagnostic>> {
    if let Type::Error(error) = &operand.ty.bare {
        if error.message == format!("nothing declares `{name}`") {
            return Err(refusal(
                name,
                "it is a macro that takes arguments, or is not defined at the end of the source",
            ));
        }
        return Err(refusal(
            name,
            &format!("its value is not known: {}", error.message),
        ));
    }
    let scalar = tree.scalar(&operand.ty);
    let scalar = scalar.ok_or_else(|| refusal(name, "it is neither an integer nor a float"))?;
    let number = match (operand.value, scalar) {
        (Some(Constant::Integer(value)), _) => Number::integer(scalar, value),
        (Some(Constant::Float(value)), Scalar::Float) => Some(Number {
            scalar,
            bits: (value as f32).to_bits().into(),
        }),
        (Some(Constant::Float(value)), Scalar::Double) => Some(Number {
            scalar,
            bits: value.to_bits(),
        }),
        _ => None,
    };
    number.ok_or_else(|| refusal(name, "only the device can compute its value"))
}
