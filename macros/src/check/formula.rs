//! Resolves the names and checks the types in the expressions of `#[grid]`, `#[len]`, `#[value]` and
//! `#[requires]`.

use crate::names::unraw;
use crate::parse::ungrouped;
use clbind_model::formula::{Node, Operator, Quantity};
use clbind_model::suggestion;
use std::cell::RefCell;
use syn::{BinOp, Error, Expr, ExprField, ExprMethodCall, Lit, UnOp};

/// A resolved expression, with its text.
#[derive(Clone)]
pub struct ResolvedFormula {
    pub text: String,
    pub nodes: Vec<Node<String>>,
    /// The Rust constant for each [`Quantity::Constant`] in `nodes`, in order. rustc supplies its value.
    pub constants: Vec<syn::ExprPath>,
    sort: Sort,
}

/// The type of an attribute's expression.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Integer,
    Condition,
}

/// What a name stands for in the expression of an attribute such as `#[len]` or `#[grid]`.
#[derive(Clone, Copy)]
pub enum Meaning {
    /// A number or a `bool` whose value is known at launch.
    Number(Quantity, Sort),
    /// An integer of `define(...)` or `export(...)`, with its value.
    Fixed(i128),
    /// A pointer or local memory, with the index of its argument.
    Memory(usize),
    /// A parameter that attributes cannot compute with, such as a float.
    Other,
    /// A parameter that already has an error, with its index. Any use of it is accepted.
    Broken(usize),
}

/// The names that the expressions in a function's attributes, such as `#[len]` and `#[grid]`, can use.
pub struct Names {
    /// Each name with its meaning. The function's arguments come first, in order.
    pub known: Vec<(String, Meaning)>,
    /// For each argument, whether the host can read its fields.
    pub readable: Vec<bool>,
    /// The fields of arguments that the attributes' expressions have named so far.
    pub fields: RefCell<Vec<ExprField>>,
}

impl ResolvedFormula {
    /// Returns a formula of a single node.
    fn of(text: String, node: Node<String>, sort: Sort) -> Self {
        Self {
            text,
            nodes: vec![node],
            constants: Vec::new(),
            sort,
        }
    }

    /// Returns an expression that consists of one value which is known at launch, such as an argument or a length.
    fn leaf(text: String, quantity: Quantity, sort: Sort) -> Self {
        Self::of(text.clone(), Node::Quantity(text, quantity), sort)
    }

    fn literal(value: i128, sort: Sort) -> Self {
        Self::of(value.to_string(), Node::Literal(value), sort)
    }

    fn binary(text: String, mut left: Self, operator: Operator, right: Self, sort: Sort) -> Self {
        let last = Node::Binary(operator, right.nodes.len());
        left.nodes.extend(right.nodes.into_iter().chain([last]));
        left.constants.extend(right.constants);
        Self { text, sort, ..left }
    }

    /// Returns the values that the expression names, such as arguments, lengths and grid sizes.
    pub fn quantities(&self) -> impl Iterator<Item = Quantity> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Quantity(_, quantity) => Some(*quantity),
            _ => None,
        })
    }
}

impl Names {
    /// Resolves an expression that must have the type `sort`.
    pub fn resolve(&self, expr: &Expr, sort: Sort) -> syn::Result<ResolvedFormula> {
        let formula = self.resolve_any(expr)?;
        let text = &formula.text;
        let message = match sort {
            _ if formula.sort == sort => return Ok(formula),
            Sort::Integer => format!("`{text}` is a condition, but an integer is needed here"),
            Sort::Condition => {
                format!("`{text}` is an integer, but a condition is needed here: `{text} > 0`, say")
            }
        };
        Err(Error::new_spanned(expr, message))
    }

    /// Resolves an expression that may be an integer or a condition.
    fn resolve_any(&self, expr: &Expr) -> syn::Result<ResolvedFormula> {
        match expr {
            Expr::Group(group) => self.resolve_any(&group.expr),
            Expr::Paren(inner) => self
                .resolve_any(&inner.expr)
                .map(|formula| ResolvedFormula {
                    text: format!("({})", formula.text),
                    ..formula
                }),
            Expr::Lit(syn::ExprLit {
                lit: Lit::Int(number),
                ..
            }) => {
                let value = number.base10_parse::<i128>().ok();
                let value = value.filter(|v| (i64::MIN.into()..=u64::MAX.into()).contains(v));
                let too_big = || Error::new_spanned(number, "this number does not fit 64 bits");
                Ok(ResolvedFormula::literal(
                    value.ok_or_else(too_big)?,
                    Sort::Integer,
                ))
            }
            Expr::Lit(syn::ExprLit {
                lit: Lit::Bool(flag),
                ..
            }) => Ok(ResolvedFormula {
                text: flag.value.to_string(),
                ..ResolvedFormula::literal(flag.value.into(), Sort::Condition)
            }),
            Expr::Path(path) if self.is_constant(path) => {
                let text = quote::quote!(#path).to_string().replace(' ', "");
                let leaf = ResolvedFormula::leaf(text, Quantity::Constant(0), Sort::Integer);
                Ok(ResolvedFormula {
                    constants: vec![path.clone()],
                    ..leaf
                })
            }
            Expr::Path(_) => self.number(expr),
            Expr::Field(field) => self.field(field),
            Expr::Unary(unary) => {
                let (sign, operator, sort) = match unary.op {
                    UnOp::Neg(_) => ("-", Operator::Sub, Sort::Integer),
                    UnOp::Not(_) => ("!", Operator::Eq, Sort::Condition),
                    _ => return Err(unsupported_expression(expr)),
                };
                let zero = ResolvedFormula::literal(0, sort);
                let operand = self.resolve(&unary.expr, sort)?;
                let text = format!("{sign}{}", operand.text);
                Ok(ResolvedFormula::binary(text, zero, operator, operand, sort))
            }
            Expr::Binary(binary) => {
                let (sign, operator, operands, sort) =
                    operator(binary.op).ok_or_else(|| unsupported_expression(expr))?;
                let left = self.resolve(&binary.left, operands)?;
                let right = self.resolve(&binary.right, operands)?;
                let text = format!("{} {sign} {}", left.text, right.text);
                Ok(ResolvedFormula::binary(text, left, operator, right, sort))
            }
            Expr::MethodCall(call) => self.call(call),
            Expr::Cast(cast) => Err(Error::new_spanned(
                cast.as_token,
                "no cast is needed: all integers here are exact, whatever their types. Remove it.",
            )),
            _ => Err(unsupported_expression(expr)),
        }
    }

    /// Returns whether a path is taken for a Rust constant. That holds for a path of several segments, and
    /// for a name in capitals that means nothing else here.
    fn is_constant(&self, path: &syn::ExprPath) -> bool {
        path.path.get_ident().map(unraw).is_none_or(|name| {
            !name.contains(char::is_lowercase) && self.known.iter().all(|known| known.0 != name)
        })
    }

    /// Returns the name that `expr` consists of, and its meaning.
    fn look_up(&self, expr: &Expr) -> syn::Result<(&str, Meaning)> {
        let name = name_of(expr).ok_or_else(|| unsupported_expression(expr))?;
        let found = self.known.iter().find(|known| known.0 == name);
        found.map(|known| (&*known.0, known.1)).ok_or_else(|| {
            let fix = suggestion(&name, self.known.iter().map(|known| &*known.0));
            let message = format!(
                "`{name}` is no parameter, const generic, integer of `define(...)` or constant in capitals. {fix}"
            );
            Error::new_spanned(expr, message)
        })
    }

    /// Resolves a name that must stand for a number.
    fn number(&self, expr: &Expr) -> syn::Result<ResolvedFormula> {
        let message = match self.look_up(expr)? {
            (name, Meaning::Number(quantity, sort)) => {
                return Ok(ResolvedFormula::leaf(name.to_owned(), quantity, sort));
            }
            (name, Meaning::Fixed(value)) => {
                return Ok(ResolvedFormula {
                    text: name.to_owned(),
                    ..ResolvedFormula::literal(value, Sort::Integer)
                });
            }
            (name, Meaning::Broken(i)) => {
                return Ok(ResolvedFormula::leaf(
                    name.to_owned(),
                    Quantity::Argument(i),
                    Sort::Integer,
                ));
            }
            (name, Meaning::Memory(_)) => format!("`{name}` is memory: write `{name}.len()`"),
            (name, Meaning::Other) => {
                format!("`{name}` is no integer, and attributes compute with integers only")
            }
        };
        Err(Error::new_spanned(expr, message))
    }

    /// Resolves a field of an argument. rustc later checks that the field exists and is an integer.
    fn field(&self, field: &ExprField) -> syn::Result<ResolvedFormula> {
        let mut owner = ungrouped(&field.base);
        while let Expr::Field(outer) = owner {
            owner = ungrouped(&outer.base);
        }
        let (name, _) = self.look_up(owner)?;
        let mut arguments = self.known.iter().zip(&self.readable);
        if !arguments.any(|(known, &is_readable)| is_readable && known.0 == name) {
            let message = format!(
                "attributes cannot read a field of `{name}`. They read those of a struct that is passed by \
                 value or as `&T`: pass it so, or add a `#[host]` parameter with the number."
            );
            return Err(Error::new_spanned(field, message));
        }
        let mut fields = self.fields.borrow_mut();
        let index = self.readable.len() + fields.len();
        fields.push(field.clone());
        let text = quote::quote!(#field).to_string().replace(' ', "");
        Ok(ResolvedFormula::leaf(
            text,
            Quantity::Argument(index),
            Sort::Integer,
        ))
    }

    /// Resolves a method call, such as `x.len()`, `grid.local(0)` or `a.min(b)`.
    fn call(&self, call: &ExprMethodCall) -> syn::Result<ResolvedFormula> {
        let method = call.method.to_string();
        let arguments: Vec<_> = call.args.iter().collect();
        let is_on_grid = name_of(&call.receiver).is_some_and(|name| name == "grid");
        let integer = |text, quantity| Ok(ResolvedFormula::leaf(text, quantity, Sort::Integer));
        let operator = match (&*method, &arguments[..]) {
            ("len", []) => {
                return match self.look_up(&call.receiver)? {
                    (name, Meaning::Memory(i) | Meaning::Broken(i)) => {
                        integer(format!("{name}.len()"), Quantity::Length(i))
                    }
                    (name, _) => Err(Error::new_spanned(
                        call,
                        format!("`{name}` has no length: only pointers and `Local` have one"),
                    )),
                };
            }
            ("items", []) if is_on_grid => return integer("grid.items()".into(), Quantity::Items),
            ("global" | "local" | "groups", [dimension]) if is_on_grid => {
                let [Node::Literal(d @ 0..=2)] = self.resolve_any(dimension)?.nodes[..] else {
                    return Err(Error::new_spanned(dimension, "a dimension is 0, 1 or 2"));
                };
                let quantity = match &*method {
                    "global" => Quantity::Global,
                    "local" => Quantity::Local,
                    _ => Quantity::Groups,
                };
                return integer(format!("grid.{method}({d})"), quantity(d as usize));
            }
            ("min", [_]) => Operator::Min,
            ("max", [_]) => Operator::Max,
            ("div_ceil", [_]) => Operator::DivCeil,
            _ => return Err(unsupported_expression(call)),
        };
        let left = self.resolve(&call.receiver, Sort::Integer)?;
        let right = self.resolve(arguments[0], Sort::Integer)?;
        let text = format!("{}.{method}({})", left.text, right.text);
        Ok(ResolvedFormula::binary(
            text,
            left,
            operator,
            right,
            Sort::Integer,
        ))
    }
}

/// Returns the name that an expression consists of, if it is a single identifier.
fn name_of(expr: &Expr) -> Option<String> {
    match ungrouped(expr) {
        Expr::Path(path) => path.path.get_ident().map(unraw),
        _ => None,
    }
}

/// Returns an operator's symbol, its meaning, the type of its operands and the type of its result.
fn operator(op: BinOp) -> Option<(&'static str, Operator, Sort, Sort)> {
    let arithmetic = |sign, name| (sign, name, Sort::Integer, Sort::Integer);
    let comparison = |sign, name| (sign, name, Sort::Integer, Sort::Condition);
    let logic = |sign, name| (sign, name, Sort::Condition, Sort::Condition);
    Some(match op {
        BinOp::Add(_) => arithmetic("+", Operator::Add),
        BinOp::Sub(_) => arithmetic("-", Operator::Sub),
        BinOp::Mul(_) => arithmetic("*", Operator::Mul),
        BinOp::Div(_) => arithmetic("/", Operator::Div),
        BinOp::Rem(_) => arithmetic("%", Operator::Rem),
        BinOp::Shl(_) => arithmetic("<<", Operator::Shl),
        BinOp::Shr(_) => arithmetic(">>", Operator::Shr),
        BinOp::BitAnd(_) => arithmetic("&", Operator::BitAnd),
        BinOp::BitOr(_) => arithmetic("|", Operator::BitOr),
        BinOp::BitXor(_) => arithmetic("^", Operator::BitXor),
        BinOp::Eq(_) => comparison("==", Operator::Eq),
        BinOp::Ne(_) => comparison("!=", Operator::Ne),
        BinOp::Lt(_) => comparison("<", Operator::Lt),
        BinOp::Le(_) => comparison("<=", Operator::Le),
        BinOp::Gt(_) => comparison(">", Operator::Gt),
        BinOp::Ge(_) => comparison(">=", Operator::Ge),
        BinOp::And(_) => logic("&&", Operator::And),
        BinOp::Or(_) => logic("||", Operator::Or),
        _ => return None,
    })
}

/// Returns the error for an expression that attributes do not support.
fn unsupported_expression(tokens: impl quote::ToTokens) -> Error {
    Error::new_spanned(
        tokens,
        "this cannot stand in an attribute. Use integer literals, integer parameters and fields, const \
         generics, constants, `param.len()`, `grid.items()`, `grid.global(d)`, `grid.local(d)` and \
         `grid.groups(d)`, with Rust's operators and `min`, `max` and `div_ceil`.",
    )
}
