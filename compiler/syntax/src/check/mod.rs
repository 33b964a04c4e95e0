//! This module is the type checker. The parser hands it each expression as soon as the operands are
//! read.
//!
//! The checker reports only what no compiler accepts. Anything else that it does not understand
//! gets the type [`Type::Error`], and so does all that is computed from it, without a further
//! error. A construct that compilers disagree on gets a [probe](crate::probe), which is a snippet
//! that asks the device's compiler whether it accepts that construct.

mod access;
mod call;
mod constraints;
mod conversion;
mod evaluate;
mod initializer;
mod literal;
mod operators;
mod overload;
mod probing;

pub use initializer::Initializer;

use crate::error::{Error, ErrorKind};
use crate::probe::Probes;
use crate::tree::{Expression, ExpressionId, ExpressionKind, Tree, VariableId};
use crate::{Request, Standard, limits};
use clbind_model::{Length, Qualified, Qualifiers, Scalar, Space, Span, Type};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// The type checker, which builds the tree and collects its errors.
pub struct Checker {
    pub tree: Tree,
    pub errors: Vec<Arc<Error>>,
    /// The errors that would not occur with a generic address space. They are kept apart since some
    /// drivers provide that space without being asked.
    pub address_space_errors: Vec<Arc<Error>>,
    /// Whether the source calls a built-in function that OpenCL C 1.2 lacks.
    pub uses_2_0: bool,
    /// The place of the first expression that is nested past the limit.
    pub too_deep: Option<Span>,
    /// The name by which errors refer to each struct, union and enum.
    pub type_names: Vec<String>,
    pub probes: Probes,
    /// Whether a struct with no visible definition is certainly undefined. This is false if Rust
    /// may declare structs ahead of the source, or if a declaration that the parser could not
    /// follow may have defined one.
    pub knows_all_definitions: bool,
    /// The `const` variables whose values are known only at run time.
    pub run_time_constants: FxHashSet<VariableId>,
    /// The parameters that were written as arrays with no address space. They point to private
    /// memory, even where a pointer with no address space is generic.
    pub private_arrays: FxHashSet<VariableId>,
    /// The indices of the structs and unions that have a `const` field at any depth.
    pub records_with_const: FxHashSet<usize>,
    single_precision_constants: bool,
    /// The type of each scalar, shared so that expressions need not allocate their own.
    scalars: [Arc<Qualified>; 11],
}

/// The category of a type, which decides the operators that apply to it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// A scalar or a vector, with its number of lanes. A scalar has one lane.
    Number(Scalar, u8),
    Pointer,
    Record,
    Void,
    /// An image, a sampler, an event, an atomic or an array.
    Other,
    Unknown,
}

/// Wraps a type as one without qualifiers.
pub fn plain_type(ty: Type) -> Arc<Qualified> {
    Arc::new(ty.into())
}

impl Checker {
    pub fn new(request: &Request) -> Self {
        Self {
            tree: Tree {
                has_generic_space: request.standard >= Standard::Cl20,
                has_narrow_addresses: request.has_narrow_addresses,
                ..Tree::default()
            },
            errors: Vec::new(),
            address_space_errors: Vec::new(),
            uses_2_0: false,
            too_deep: None,
            type_names: Vec::new(),
            probes: Probes::default(),
            knows_all_definitions: !request.has_rust_types(),
            run_time_constants: FxHashSet::default(),
            private_arrays: FxHashSet::default(),
            records_with_const: FxHashSet::default(),
            single_precision_constants: request.single_precision_constants,
            scalars: Scalar::ALL.map(|scalar| plain_type(Type::Scalar(scalar))),
        }
    }

    /// Appends an expression to the tree, with its depth and its value if it is a constant.
    pub fn add(&mut self, kind: ExpressionKind, ty: Arc<Qualified>, span: Span) -> ExpressionId {
        let tree = &self.tree;
        let mut depth = 0;
        match kind {
            ExpressionKind::Binary(_, left, right) => {
                let is_chain = matches!(tree[left].kind, ExpressionKind::Binary(..));
                depth = tree[right]
                    .depth
                    .max(tree[left].depth - u16::from(is_chain));
            }
            ExpressionKind::Conditional(test, then, otherwise) => {
                let is_chain = matches!(tree[otherwise].kind, ExpressionKind::Conditional(..));
                depth = tree[test]
                    .depth
                    .max(tree[then].depth)
                    .max(tree[otherwise].depth - u16::from(is_chain));
            }
            _ => kind.for_each_operand(&mut |operand| depth = depth.max(tree[operand].depth)),
        }
        if usize::from(depth) >= limits::NESTING {
            self.too_deep.get_or_insert(span);
        }
        let value = evaluate::fold(tree, &kind, &ty);
        let depth = depth.saturating_add(1);
        self.tree.expressions.push(Expression {
            kind,
            ty,
            span,
            value,
            depth,
        });
        self.tree.expressions.len() as ExpressionId - 1
    }

    /// Adds an expression that is not understood for this `reason`, and so could have any effect.
    pub fn unknown(&mut self, reason: Arc<Error>) -> ExpressionId {
        let span = reason.span;
        self.add(
            ExpressionKind::Unknown,
            plain_type(Type::Error(reason)),
            span,
        )
    }

    pub fn report(&mut self, error: Arc<Error>) {
        if self.errors.len() < limits::BODY_ERRORS {
            self.errors.push(error);
        }
    }

    /// Reports an error, and returns it as the type of the expression that has it.
    fn report_as_type(&mut self, span: Span, message: String, help: &str) -> Arc<Qualified> {
        let error = ErrorKind::Invalid.at(span, message, help);
        self.report(error.clone());
        plain_type(Type::Error(error))
    }

    /// Returns the error type for an expression that compilers disagree on, or that has an operand
    /// of an error type. Nothing is reported.
    fn undetermined_type(&self, span: Span, operands: &[ExpressionId]) -> Arc<Qualified> {
        let mut types = operands.iter().map(|&operand| &self.tree[operand].ty);
        if let Some(ty) = types.find(|ty| matches!(ty.bare, Type::Error(_))) {
            return ty.clone();
        }
        let names = Vec::from_iter(operands.iter().map(|&id| self.quoted_type_name(id)));
        let source = if names.is_empty() { "" } else { " from " };
        let message = format!(
            "the type of this is not clear{source}{}",
            names.join(" and ")
        );
        plain_type(Type::Error(ErrorKind::Unsupported.at(
            span,
            message,
            "add a cast",
        )))
    }

    fn class(&self, ty: &Type) -> Class {
        match ty {
            Type::Scalar(scalar) => Class::Number(*scalar, 1),
            Type::Vector(scalar, lanes) => Class::Number(*scalar, *lanes),
            Type::Pointer(_) => Class::Pointer,
            Type::Void => Class::Void,
            Type::Record(_) if self.tree.members(ty).is_some() => Class::Record,
            Type::Spelled(..) => self
                .tree
                .scalar(ty)
                .map_or(Class::Other, |s| Class::Number(s, 1)),
            Type::Enum(_) => self
                .tree
                .scalar(ty)
                .map_or(Class::Unknown, |s| Class::Number(s, 1)),
            Type::Image(_) | Type::Sampler | Type::Opaque(_) | Type::Array(..) => Class::Other,
            _ => Class::Unknown,
        }
    }

    fn class_of(&self, id: ExpressionId) -> Class {
        self.class(&self.tree.expressions[id as usize].ty.bare)
    }

    /// Returns the scalar type if `lanes` is 1, and otherwise the vector type.
    fn number_type(&self, scalar: Scalar, lanes: u8) -> Arc<Qualified> {
        match lanes {
            1 => self.scalars[scalar as usize].clone(),
            _ => plain_type(Type::Vector(scalar, lanes)),
        }
    }

    /// Returns the type of a value that is read from an object of type `ty`.
    fn unqualified(&self, ty: &Arc<Qualified>) -> Arc<Qualified> {
        match &ty.bare {
            Type::Scalar(scalar) => self.number_type(*scalar, 1),
            Type::Image(_) => ty.clone(),
            _ if ty.qualifiers == Qualifiers::NONE && ty.align.is_none() => ty.clone(),
            bare => plain_type(bare.clone()),
        }
    }

    /// Returns the address space that a pointer to `pointee` points to.
    fn space(&self, pointee: &Qualified) -> Space {
        self.tree.space(pointee.qualifiers)
    }

    /// Returns an expression's type in backticks, for a message.
    fn quoted_type_name(&self, id: ExpressionId) -> String {
        format!("`{}`", self.type_name(&self.tree[id].ty))
    }

    /// Returns how a message spells a type.
    fn type_name(&self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) => scalar.name().into(),
            Type::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Type::Spelled(name, _) | Type::Opaque(name) => (*name).into(),
            Type::Pointer(to) => {
                let space = to
                    .qualifiers
                    .space
                    .map(|space| format!("{} ", space.name()));
                let constness = if to.qualifiers.is_const { "const " } else { "" };
                format!(
                    "{}{constness}{} *",
                    space.unwrap_or_default(),
                    self.type_name(to)
                )
            }
            Type::Array(element, Length::Fixed(len)) => {
                format!("{}[{len}]", self.type_name(element))
            }
            Type::Array(element, _) => format!("{}[]", self.type_name(element)),
            Type::Record(index) | Type::Enum(index) => self.type_names[*index].clone(),
            Type::Generic(name) | Type::Host(name) => name.to_string(),
            Type::Image(kind) => kind.name().into(),
            Type::Sampler => "sampler_t".into(),
            Type::Void => "void".into(),
            Type::Function(..) | Type::Error(_) => "...".into(),
        }
    }
}
