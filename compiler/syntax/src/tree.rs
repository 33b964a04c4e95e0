//! The typed tree of a whole source.
//!
//! Expressions lie in one list, each after its operands. Every implicit conversion is a node. What
//! is not understood has the type [`Type::Error`], which says why.

use crate::builtin::Builtin;
use crate::error::{Error, ErrorKind};
use crate::operator::{Binary, Unary};
use clbind_model::{Layout, Length, Qualified, Qualifiers, Scalar, Space, Span, Type};
use rustc_hash::FxHashMap;
use std::{ops::Range, sync::Arc};

pub type ExpressionId = u32;
pub type VariableId = u32;
pub type FunctionId = u32;

#[derive(Default)]
pub struct Tree {
    /// What stands at file scope, in order.
    pub items: Vec<Item>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub expressions: Vec<Expression>,
    /// What [`Type::Record`] and [`Type::Enum`] index. `None` while the type is incomplete.
    pub definitions: Vec<Option<Result<Definition, Arc<Error>>>>,
    /// The indices of the structs, unions and enums, each after those that it holds.
    pub completed: Vec<usize>,
    /// The helper of each library, and then that of the request itself.
    pub device_functions: Vec<FunctionId>,
    /// For each library, how many `definitions` there were at its end.
    pub library_ends: Vec<usize>,
    /// Whether a pointer with no address space is generic, and not private.
    pub has_generic_space: bool,
}

pub enum Item {
    Variable(VariableId),
    Prototype(FunctionId),
    Function(FunctionId),
    /// What follows `#pragma`, for those of OpenCL C.
    Pragma(Arc<str>),
    /// A declaration that could not be read.
    Unknown(Arc<Error>),
}

pub enum Definition {
    Record(Members),
    Enum(Scalar, Vec<(Arc<str>, i128)>),
}

pub struct Members {
    pub is_union: bool,
    /// An anonymous member has no name.
    pub fields: Vec<(Option<Arc<str>>, Arc<Qualified>)>,
    /// For each name, the field that is it or, if that is anonymous, holds it.
    pub by_name: FxHashMap<Arc<str>, usize>,
    pub layout: Layout,
    pub extent: Extent,
}

/// What a complete type's holder needs to know of it, so that no one walks it again.
#[derive(Clone)]
pub struct Extent {
    pub size: u64,
    pub align: u64,
    /// The generic or host type because of which `size` and `align` are only the least possible.
    pub open: Option<Arc<str>>,
    pub depth: usize,
    /// A type in it that a kernel may not take by value.
    pub unportable: Option<&'static str>,
    pub holds_pointer: bool,
}

pub struct Function {
    pub name: Arc<str>,
    pub span: Span,
    pub returns: Arc<Qualified>,
    pub parameters: Vec<VariableId>,
    pub is_kernel: bool,
    pub attributes: Vec<Attribute>,
    pub body: Option<Vec<Statement>>,
    /// Those of its body, with the ones that are never evaluated.
    pub expressions: Range<ExpressionId>,
    /// Its parameters and its own variables.
    pub variables: Range<VariableId>,
}

/// An attribute that changes no type.
#[derive(Clone)]
pub struct Attribute {
    /// Without the underscores around it.
    pub name: Arc<str>,
    /// `None` if one is no integer constant.
    pub arguments: Option<Vec<i128>>,
    pub span: Span,
}

pub struct Variable {
    pub name: Arc<str>,
    pub span: Span,
    /// With its address space.
    pub ty: Arc<Qualified>,
    pub storage: Storage,
    pub initializer: Option<ExpressionId>,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Parameter,
    Automatic,
    Static,
    Program,
    Extern,
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    Expression(ExpressionId),
    Declaration(VariableId),
    Block(Vec<Statement>),
    /// An `if` and each `else if`, then the `else`.
    If(Vec<(ExpressionId, Vec<Statement>)>, Vec<Statement>),
    Loop(Box<Loop>),
    Switch(ExpressionId, Vec<Statement>),
    /// The first and the last value that lead here.
    Case(ExpressionId, Option<ExpressionId>),
    Default,
    Label(Arc<str>),
    Goto(Arc<str>),
    Break,
    Continue,
    Return(Option<ExpressionId>),
    Assembly(Box<Assembly>),
    Pragma(Arc<str>),
    Unknown(Arc<Error>),
}

/// `for`, `while` or `do`.
pub struct Loop {
    pub start: Vec<Statement>,
    pub condition: Option<ExpressionId>,
    pub step: Option<ExpressionId>,
    pub body: Vec<Statement>,
    pub is_do: bool,
    /// What follows `#pragma` ahead of it: `unroll 4`.
    pub pragma: Option<Arc<str>>,
}

/// The text of an `asm` statement, cut at its operands.
pub struct Assembly {
    pub parts: Vec<(String, Option<ExpressionId>)>,
}

pub struct Expression {
    pub kind: ExpressionKind,
    /// That of an lvalue has its qualifiers and its address space.
    pub ty: Arc<Qualified>,
    pub span: Span,
    /// Its value, if it is a scalar constant.
    pub value: Option<Constant>,
    /// How deep a walk of it goes, if that loops over the left operands of binary operators.
    pub depth: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Integer(i128),
    Float(f64),
}

pub enum ExpressionKind {
    /// A number, a character, strings, or a constant that OpenCL C names, as it is spelt.
    Literal(Box<str>),
    /// An enum's constant, `sizeof` and its kin, of which only the value is left.
    Constant,
    Variable(VariableId),
    Unary(Unary, ExpressionId),
    Binary(Binary, ExpressionId, ExpressionId),
    /// With an operator, the right operand has the type in which that computes, unless it shifts.
    Assign(Option<Binary>, ExpressionId, ExpressionId),
    Conditional(ExpressionId, ExpressionId, ExpressionId),
    /// A pointer or a vector, and an integer.
    Index(ExpressionId, ExpressionId),
    /// A struct or union, and the index of a field. `p->x` is `(*p).x`.
    Member(ExpressionId, usize),
    /// A vector, and the lanes that are chosen.
    Swizzle(ExpressionId, Box<[u8]>),
    Call(Callee, Box<[ExpressionId]>),
    Cast(ExpressionId),
    /// An implicit conversion, an array's decay among them.
    Convert(ExpressionId),
    /// A vector literal, of scalars and vectors.
    Vector(Box<[ExpressionId]>),
    /// An initializer of an array, a struct or a union: indices in rising order, with their values.
    List(Box<[(u64, ExpressionId)]>),
    CompoundLiteral(ExpressionId),
    /// A statement expression, and the expression that ends it.
    Block(Box<[Statement]>, Option<ExpressionId>),
    /// It could do anything: a vendor's name, or an error.
    Unknown,
}

#[derive(Clone)]
pub enum Callee {
    Function(FunctionId),
    /// With its whole name: `vload4`.
    Builtin(&'static Builtin, Arc<str>),
}

impl std::ops::Index<ExpressionId> for Tree {
    type Output = Expression;

    fn index(&self, id: ExpressionId) -> &Expression {
        &self.expressions[id as usize]
    }
}

impl ExpressionKind {
    /// Visits its operands in order. The statements of a block are none.
    pub fn for_each_operand(&self, visit: &mut dyn FnMut(ExpressionId)) {
        match self {
            Self::Literal(_) | Self::Constant | Self::Variable(_) | Self::Unknown => {}
            Self::Block(_, None) => {}
            Self::Unary(_, a) | Self::Member(a, _) | Self::Swizzle(a, _) => visit(*a),
            Self::Cast(a) | Self::Convert(a) | Self::CompoundLiteral(a) => visit(*a),
            Self::Block(_, Some(a)) => visit(*a),
            Self::Binary(_, a, b) | Self::Assign(_, a, b) | Self::Index(a, b) => {
                visit(*a);
                visit(*b);
            }
            Self::Conditional(a, b, c) => [*a, *b, *c].into_iter().for_each(visit),
            Self::Call(_, list) | Self::Vector(list) => list.iter().copied().for_each(visit),
            Self::List(list) => list.iter().for_each(|item| visit(item.1)),
        }
    }
}

impl Function {
    pub(crate) fn is_overloadable(&self) -> bool {
        self.attributes.iter().any(|it| &*it.name == "overloadable")
    }
}

impl Variable {
    /// Whether its value can change, and lasts from launch to launch.
    pub fn is_state(&self) -> bool {
        matches!(self.storage, Storage::Program | Storage::Static)
            && self.ty.qualifiers.space == Some(Space::Global)
            && !self.ty.qualifiers.is_const
    }

    /// # Errors
    /// If it is only declared, since a driver may link it to any address. `span` is its use.
    pub fn expect_definition(&self, span: Span) -> Result<(), Arc<Error>> {
        if self.storage != Storage::Extern {
            return Ok(());
        }
        let message = format!(
            "`{}` is `extern`, and has no definition of its type",
            self.name
        );
        Err(ErrorKind::Unsupported.at(span, message, "define it in the source"))
    }
}

impl Statement {
    /// Visits the lists of statements in it.
    pub fn for_each_block<'a>(&'a self, visit: &mut dyn FnMut(&'a [Statement])) {
        match &self.kind {
            StatementKind::Block(body) | StatementKind::Switch(_, body) => visit(body),
            StatementKind::If(arms, otherwise) => {
                arms.iter().for_each(|arm| visit(&arm.1));
                visit(otherwise);
            }
            StatementKind::Loop(it) => {
                visit(&it.start);
                visit(&it.body);
            }
            _ => {}
        }
    }
}

impl Tree {
    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id as usize]
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id as usize]
    }

    /// All of a function's expressions.
    pub fn expressions_of(&self, function: &Function) -> &[Expression] {
        &self.expressions[function.expressions.start as usize..function.expressions.end as usize]
    }

    /// Visits all of a function's statements, those in expressions too.
    pub fn for_each_statement<'a>(
        &'a self,
        of: &'a Function,
        visit: &mut dyn FnMut(&'a Statement),
    ) {
        let mut pending = Vec::from_iter(of.body.as_deref());
        for expression in self.expressions_of(of) {
            if let ExpressionKind::Block(statements, _) = &expression.kind {
                pending.push(statements);
            }
        }
        while let Some(statements) = pending.pop() {
            for statement in statements {
                visit(statement);
                statement.for_each_block(&mut |block| pending.push(block));
            }
        }
    }

    /// Visits statements, and all statements and expressions that they hold.
    pub fn walk<'a>(
        &'a self,
        statements: &'a [Statement],
        each_statement: &mut dyn FnMut(&'a Statement),
        each_expression: &mut dyn FnMut(ExpressionId),
    ) {
        for statement in statements {
            each_statement(statement);
            let own: Vec<_> = match &statement.kind {
                StatementKind::Expression(id) | StatementKind::Switch(id, _) => vec![*id],
                StatementKind::Return(value) => value.iter().copied().collect(),
                StatementKind::Declaration(id) => {
                    self.variable(*id).initializer.into_iter().collect()
                }
                StatementKind::If(arms, _) => arms.iter().map(|arm| arm.0).collect(),
                StatementKind::Loop(it) => it.condition.into_iter().chain(it.step).collect(),
                StatementKind::Assembly(it) => it.parts.iter().filter_map(|part| part.1).collect(),
                _ => Vec::new(),
            };
            for id in own {
                self.walk_expression(id, each_statement, each_expression);
            }
            statement
                .for_each_block(&mut |block| self.walk(block, each_statement, each_expression));
        }
    }

    /// As [`Self::walk`], from an expression.
    pub fn walk_expression<'a>(
        &'a self,
        id: ExpressionId,
        each_statement: &mut dyn FnMut(&'a Statement),
        each_expression: &mut dyn FnMut(ExpressionId),
    ) {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            each_expression(id);
            self[id]
                .kind
                .for_each_operand(&mut |operand| pending.push(operand));
            if let ExpressionKind::Block(statements, _) = &self[id].kind {
                self.walk(statements, each_statement, each_expression);
            }
        }
    }

    /// The kernel of this name that has a body.
    pub fn kernel(&self, name: &str) -> Option<FunctionId> {
        let is_it = |f: &Function| f.is_kernel && f.body.is_some() && *f.name == *name;
        self.functions
            .iter()
            .position(is_it)
            .map(|id| id as FunctionId)
    }

    pub fn members(&self, ty: &Type) -> Option<&Members> {
        match ty {
            Type::Record(index) => match &self.definitions[*index] {
                Some(Ok(Definition::Record(members))) => Some(members),
                _ => None,
            },
            _ => None,
        }
    }

    /// The scalar that a number, a `bool` or an enum computes as.
    pub fn scalar(&self, ty: &Type) -> Option<Scalar> {
        match ty {
            Type::Scalar(scalar) => Some(*scalar),
            Type::Spelled(name, scalar) if !name.starts_with("atomic") => Some(*scalar),
            Type::Enum(index) => match &self.definitions[*index] {
                Some(Ok(Definition::Enum(scalar, _))) => Some(*scalar),
                _ => None,
            },
            _ => None,
        }
    }

    /// Where a pointer to something of these qualifiers points.
    pub fn space(&self, qualifiers: Qualifiers) -> Space {
        let unstated = if self.has_generic_space {
            Space::Generic
        } else {
            Space::Private
        };
        qualifiers.space.unwrap_or(unstated)
    }

    /// A type's size and alignment on a 64-bit device, if they are known.
    pub fn size_and_align(&self, ty: &Qualified) -> Option<(u64, u64)> {
        let square = |size: usize| (size as u64, size as u64);
        let (size, align) = match &ty.bare {
            Type::Vector(scalar, lanes) => square(scalar.vector_size(*lanes)),
            Type::Spelled(_, scalar) => square(scalar.size()),
            Type::Pointer(_) => square(8),
            Type::Array(element, Length::Fixed(length)) => {
                let (size, align) = self.size_and_align(element)?;
                (
                    size.checked_mul(*length)?.checked_next_multiple_of(align)?,
                    align,
                )
            }
            Type::Record(_) => match self.members(ty)?.layout {
                Layout::Fixed { size, align, .. } => (size, align),
                Layout::Open { .. } => return None,
            },
            _ => square(self.scalar(ty)?.size()),
        };
        Some((size, ty.align.unwrap_or(align)))
    }

    pub fn offset(&self, record: &Type, field: usize) -> Option<u64> {
        match &self.members(record)?.layout {
            Layout::Fixed { offsets, .. } => Some(offsets[field]),
            Layout::Open { .. } => None,
        }
    }

    /// Whether an expression designates an object.
    pub fn is_lvalue(&self, mut id: ExpressionId) -> bool {
        use ExpressionKind as Kind;
        loop {
            id = match self[id].kind {
                Kind::Variable(_) | Kind::CompoundLiteral(_) => return true,
                Kind::Unary(Unary::Dereference, _) => return true,
                Kind::Literal(_) => return matches!(self[id].ty.bare, Type::Array(..)),
                Kind::Index(base, _) if matches!(self[base].ty.bare, Type::Pointer(_)) => {
                    return true;
                }
                Kind::Index(base, _) | Kind::Member(base, _) | Kind::Swizzle(base, _) => base,
                _ => return false,
            }
        }
    }
}
