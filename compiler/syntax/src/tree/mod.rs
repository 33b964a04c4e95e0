//! This module defines the typed syntax tree of a whole source.
//!
//! Expressions lie in one list, each after its operands. Every implicit conversion is a node. An
//! expression that is not understood has the type [`Type::Error`], which says why.

mod types;
mod visit;

use crate::builtin::Builtin;
use crate::error::{Error, ErrorKind};
use crate::operator::{Binary, Unary};
use clbind_model::{Layout, Qualified, Scalar, Space, Span, Type};
use rustc_hash::FxHashMap;
use std::{ops::Range, sync::Arc};

/// An index in [`Tree::expressions`].
pub type ExpressionId = u32;
/// An index in [`Tree::variables`].
pub type VariableId = u32;
/// An index in [`Tree::functions`].
pub type FunctionId = u32;

#[derive(Default)]
pub struct Tree {
    /// The declarations and pragmas at file scope, in order.
    pub items: Vec<Item>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub expressions: Vec<Expression>,
    /// The structs, unions and enums, which [`Type::Record`] and [`Type::Enum`] index. An entry is
    /// `None` while its type is incomplete.
    pub definitions: Vec<Option<Result<Definition, Arc<Error>>>>,
    /// The indices of the defined structs, unions and enums, each after the types that it holds.
    pub completed: Vec<usize>,
    /// The functions that Rust can pass to kernels as generic arguments: one for each entry of
    /// `Request::libraries`, followed by the function that `Request::helper` names, if it is set.
    pub device_functions: Vec<FunctionId>,
    /// For each entry of `Request::libraries`, the length that `definitions` had after that source
    /// was parsed. This tells which source declared a struct.
    pub library_ends: Vec<usize>,
    /// Whether a pointer with no address space points to the generic address space, and not to
    /// private memory.
    pub has_generic_space: bool,
    /// Whether `size_t` and its kin have 32 bits. A pointer in memory takes 8 bytes even so.
    pub has_narrow_addresses: bool,
}

/// A declaration or a pragma at file scope.
pub enum Item {
    Variable(VariableId),
    Prototype(FunctionId),
    Function(FunctionId),
    /// A pragma of OpenCL C, as the text that follows `#pragma`.
    Pragma(Arc<str>),
    /// A declaration that could not be read.
    Unknown(Arc<Error>),
}

/// The definition of a struct, a union or an enum.
pub enum Definition {
    Record(Members),
    /// An enum, with its integer type and the name and value of each constant.
    Enum(Scalar, Vec<(Arc<str>, i128)>),
}

/// The fields and the layout of a struct or union.
pub struct Members {
    pub is_union: bool,
    /// Each field's name and type. An anonymous member has no name.
    pub fields: Vec<(Option<Arc<str>>, Arc<Qualified>)>,
    /// For each field name, the index of that field, or of the anonymous member that holds it.
    pub by_name: FxHashMap<Arc<str>, usize>,
    pub layout: Layout,
    pub extent: Extent,
}

/// The size, alignment and other properties of a complete type, kept so that a type which holds it
/// need not walk it again.
#[derive(Clone)]
pub struct Extent {
    pub size: u64,
    pub align: u64,
    /// The name of a generic, or of a type that Rust declares, that the layout depends on. If there
    /// is one, `size` and `align` are only lower bounds.
    pub open: Option<Arc<str>>,
    /// How many levels of arrays, structs and unions the type has.
    pub depth: usize,
    /// The name of a type inside this one that a kernel may not take by value, such as `size_t`.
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
    /// The function's statements, or `None` if it is only declared.
    pub body: Option<Vec<Statement>>,
    /// The expressions in the function's body, including those that are never evaluated.
    pub expressions: Range<ExpressionId>,
    /// The function's parameters and local variables.
    pub variables: Range<VariableId>,
}

/// An `__attribute__` that changes no type.
#[derive(Clone)]
pub struct Attribute {
    /// The attribute's name, without the underscores around it.
    pub name: Arc<str>,
    /// The values of the attribute's arguments, or `None` if one of them is not an integer
    /// constant.
    pub arguments: Option<Vec<i128>>,
    /// The spelling of the attribute's first argument, if that is a string.
    pub string: Option<Arc<str>>,
    pub span: Span,
}

pub struct Variable {
    pub name: Arc<str>,
    pub span: Span,
    /// The variable's type, which always states its address space.
    pub ty: Arc<Qualified>,
    pub storage: Storage,
    pub initializer: Option<ExpressionId>,
    pub attributes: Vec<Attribute>,
}

/// A variable's storage class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Parameter,
    Automatic,
    /// A `static` variable inside a function.
    Static,
    /// A variable that is defined at program scope.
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
    /// The condition and body of an `if` and of each `else if`, followed by the body of the `else`.
    If(Vec<(ExpressionId, Vec<Statement>)>, Vec<Statement>),
    Loop(Box<Loop>),
    Switch(ExpressionId, Vec<Statement>),
    /// A `case` label, with its value and, for a range `first ... last`, its last value.
    Case(ExpressionId, Option<ExpressionId>),
    Default,
    Label(Arc<str>),
    Goto(Arc<str>),
    Break,
    Continue,
    Return(Option<ExpressionId>),
    Assembly(Box<Assembly>),
    Pragma(Arc<str>),
    /// A statement that could not be read, with the reason.
    Unknown(Arc<Error>),
}

/// A `for`, `while` or `do` loop.
pub struct Loop {
    /// The statements of the first clause of a `for`.
    pub start: Vec<Statement>,
    pub condition: Option<ExpressionId>,
    pub step: Option<ExpressionId>,
    pub body: Vec<Statement>,
    pub is_do: bool,
    /// The text after a `#pragma` that precedes the loop, such as `unroll 4`.
    pub pragma: Option<Arc<str>>,
}

/// An `asm` statement.
pub struct Assembly {
    /// The statement's text in pieces, each with the operand that follows it, if one does.
    pub parts: Vec<(String, Option<ExpressionId>)>,
}

pub struct Expression {
    pub kind: ExpressionKind,
    /// The expression's type. The type of an lvalue includes its qualifiers and its address space.
    pub ty: Arc<Qualified>,
    pub span: Span,
    /// The expression's value, if it is a scalar constant.
    pub value: Option<Constant>,
    /// The depth of recursion that a walk of this expression needs, provided that it loops over the
    /// left operands of binary operators and the last operands of `?:`.
    pub depth: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Integer(i128),
    Float(f64),
}

pub enum ExpressionKind {
    /// A number, a character, adjacent strings, or a named constant of OpenCL C, with its spelling.
    Literal(Box<str>),
    /// An enum's constant, or a `sizeof` or a similar operator. Only its value is kept.
    Constant,
    Variable(VariableId),
    Unary(Unary, ExpressionId),
    Binary(Binary, ExpressionId, ExpressionId),
    /// An assignment, with the operator of a compound one. The right operand of a compound
    /// assignment has the type in which the operator computes, unless that is a shift.
    Assign(Option<Binary>, ExpressionId, ExpressionId),
    Conditional(ExpressionId, ExpressionId, ExpressionId),
    /// A subscript, with the pointer or vector and then the integer index.
    Index(ExpressionId, ExpressionId),
    /// A field access, with the struct or union and the index of the field. `p->x` is stored as
    /// `(*p).x`.
    Member(ExpressionId, usize),
    /// A swizzle, with the vector and the indices of the lanes that it selects.
    Swizzle(ExpressionId, Box<[u8]>),
    Call(Callee, Box<[ExpressionId]>),
    Cast(ExpressionId),
    /// An implicit conversion, which may be an array's decay to a pointer.
    Convert(ExpressionId),
    /// A vector literal, whose parts are scalars and vectors.
    Vector(Box<[ExpressionId]>),
    /// An initializer list of an array, a struct or a union. It holds the index and value of each
    /// initialized element or field, in rising order.
    List(Box<[(u64, ExpressionId)]>),
    CompoundLiteral(ExpressionId),
    /// A statement expression, with its statements and the final expression that gives its value.
    Block(Box<[Statement]>, Option<ExpressionId>),
    /// An expression that is not understood, such as a vendor's name or an error. It could have any
    /// effect.
    Unknown,
}

#[derive(Clone)]
pub enum Callee {
    Function(FunctionId),
    /// A built-in function, with its family of overloads and the full name that was called, such as
    /// `vload4`.
    Builtin(&'static Builtin, Arc<str>),
}

impl std::ops::Index<ExpressionId> for Tree {
    type Output = Expression;

    fn index(&self, id: ExpressionId) -> &Expression {
        &self.expressions[id as usize]
    }
}

impl Function {
    pub(crate) fn is_overloadable(&self) -> bool {
        self.attributes.iter().any(|it| &*it.name == "overloadable")
    }
}

impl Variable {
    /// Returns whether the variable is mutable and keeps its value from one launch to the next.
    pub fn is_state(&self) -> bool {
        matches!(self.storage, Storage::Program | Storage::Static)
            && self.ty.qualifiers.space == Some(Space::Global)
            && !self.ty.qualifiers.is_const
    }

    /// Checks that the source defines this variable, which is used at `span`.
    ///
    /// # Errors
    /// Fails if the variable is only declared `extern`, since a driver may link it to any address.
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

impl Tree {
    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id as usize]
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id as usize]
    }

    /// Returns all expressions in a function's body.
    pub fn expressions_of(&self, function: &Function) -> &[Expression] {
        &self.expressions[function.expressions.start as usize..function.expressions.end as usize]
    }

    /// Returns the kernel of this name, if the source gives it a body.
    pub fn kernel(&self, name: &str) -> Option<FunctionId> {
        let is_wanted = |f: &Function| f.is_kernel && f.body.is_some() && *f.name == *name;
        self.functions
            .iter()
            .position(is_wanted)
            .map(|id| id as FunctionId)
    }

    /// Returns whether an expression designates an object.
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
