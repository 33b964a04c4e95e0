//! This module computes the values of named constants: macros, `constant` variables and the constants of enums.

use crate::lex::Kind;
use crate::parse::Declarations;
use crate::read::parse_with;
use crate::tree::{Constant, ExpressionKind};
use crate::{Input, Request, Resolver};
use clbind_model::{Diagnostic, Number, Scalar, Type};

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
        Vec::from_iter(names.iter().map(|name| value(&declarations, name)))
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

/// Returns the value of the expression in the function that was appended for `name`.
fn value(declarations: &Declarations<'_>, name: &str) -> Result<Number, Box<Diagnostic>> {
    let sources = declarations.sources;
    let function = format!("{FUNCTION}{name}");
    let tokens = &declarations.input.tokens;
    let start = tokens.iter().rposition(|&it| sources.text(it) == function);
    let rest = &tokens[start.map_or(tokens.len(), |it| it + 1)..];
    let own = rest
        .iter()
        .take_while(|&&it| !sources.text(it).starts_with(FUNCTION));
    if own
        .clone()
        .any(|it| it.dependence != 0 || it.kind == Kind::Open)
    {
        return Err(refusal(name, "it depends on a generic or a `#[define]`"));
    }
    // The tokens are `( void ) { ( void )`, of which the fifth starts the cast.
    let cast = own.clone().nth(4).map(|&it| it.position);
    let tree = &declarations.tree;
    let operand = tree.expressions.iter().rev().find_map(|it| match it.kind {
        ExpressionKind::Cast(operand)
            if it.ty.bare == Type::Void && Some(it.span.position) == cast =>
        {
            Some(&tree[operand])
        }
        _ => None,
    });
    let operand = operand.ok_or_else(|| refusal(name, "it is no expression"))?;
    if let Type::Error(error) = &operand.ty.bare {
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
