//! What was read: kernels, and the types that cross between host and device.

use crate::{Diagnostic, Location, Scalar};
use std::path::PathBuf;

/// A source that was read to its end.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// The kernels that have a body, in source order.
    pub kernels: Vec<Kernel>,
    /// The structs and unions that sound kernels reach, each after those that it holds.
    pub records: Vec<Record>,
    /// The enums that sound kernels reach.
    pub enums: Vec<Enum>,
    /// The text for the device's compiler.
    pub embedded: Embedded,
    /// Every file that was opened, for an untaken branch too, by absolute path.
    pub files: Vec<PathBuf>,
    /// Every name that a fixed macro or a `#define` in any branch defines, sorted.
    pub macro_names: Vec<String>,
    /// Every typedef, tag, enum constant, function and variable at file scope, sorted.
    pub declared_names: Vec<String>,
}

/// A source that could not be read to its end.
#[derive(Clone, Debug)]
pub struct Failure {
    /// Why. Never empty.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that had been opened.
    pub files: Vec<PathBuf>,
}

/// The fixed macros and the inputs as one text that needs no file beside it.
#[derive(Clone, Debug, Default)]
pub struct Embedded {
    /// The source, not preprocessed, with each `#include` replaced by its file. It ends in a
    /// newline, and keeps each line's columns.
    pub text: String,
    /// The files' names, as diagnostics and the text's `#line` directives give them.
    pub file_names: Vec<String>,
    /// Where the text's lines come from, in order.
    pub runs: Vec<Run>,
}

/// Lines of the embedded text that follow each other in one file. A run ends where the next starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// Its first line in the embedded text, from 1.
    pub start: u32,
    /// Its file, in [`Embedded::file_names`].
    pub file: u32,
    /// Its first line in that file, from 1.
    pub line: u32,
    /// The `#include` that brought the file in: a run of the including file, and the line there.
    pub included_from: Option<(u32, u32)>,
}

/// A kernel's definition.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its name, after macros.
    pub name: String,
    /// Where its name is, or the macro call that makes it.
    pub location: Location,
    /// The comment just above it, without its markers and common indent.
    pub comment: Option<String>,
    /// Its declaration after macros, tidily spaced: `kernel void f(global real *x, uint n)`.
    pub signature: String,
    /// Its parameters. `(void)` is none.
    pub parameters: Vec<Parameter>,
    /// What is wrong with it apart from any one parameter's type.
    pub problems: Vec<Problem>,
    /// The tokens between its braces, after macros.
    pub body: crate::Body,
}

/// A kernel's parameter.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name. Empty if it has none.
    pub name: String,
    /// Its type after macros, with typedef names kept: `global const real *`.
    pub spelling: String,
    /// What the host must pass, or why it cannot.
    pub kind: Result<ParameterKind, Problem>,
}

/// Why a kernel cannot be bound.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Its class.
    pub kind: ProblemKind,
    /// The cause and the mend, naming the kernel and the parameter.
    pub diagnostic: Box<Diagnostic>,
}

/// The class of a [`Problem`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    /// No device builds it: `size_t` or `bool` by value, a pointer with no address space.
    Invalid,
    /// It names this type, which nothing declares.
    UnknownType(String),
    /// An open name decides its signature through `#if`, arithmetic or `##`.
    DecidedLater,
    /// It is good OpenCL C that has no host type: a pipe, a device queue, an incomplete struct.
    Unsupported,
}

/// How a parameter is passed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// By value.
    Value(Type),
    /// By pointer.
    Pointer(Pointer),
    /// An image.
    Image(ImageKind, Access),
    /// `sampler_t`.
    Sampler,
}

/// A pointer parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pointer {
    /// Where it points.
    pub space: Space,
    /// Whether its elements are declared `const`. `constant` alone does not set this.
    pub is_const: bool,
    /// Whether its elements are declared `volatile`.
    pub is_volatile: bool,
    /// What it points to.
    pub element: Type,
}

/// An address space that a kernel's parameter can point to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named as OpenCL C names it")]
pub enum Space {
    Global,
    Constant,
    Local,
}

/// An image type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named as OpenCL C names it")]
pub enum ImageKind {
    Image1d,
    Image1dArray,
    Image1dBuffer,
    Image2d,
    Image2dArray,
    Image3d,
}

impl ImageKind {
    /// Every image type.
    pub const ALL: [Self; 6] = [
        Self::Image1d,
        Self::Image1dArray,
        Self::Image1dBuffer,
        Self::Image2d,
        Self::Image2dArray,
        Self::Image3d,
    ];

    /// Its name in OpenCL C.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Image1d => "image1d_t",
            Self::Image1dArray => "image1d_array_t",
            Self::Image1dBuffer => "image1d_buffer_t",
            Self::Image2d => "image2d_t",
            Self::Image2dArray => "image2d_array_t",
            Self::Image3d => "image3d_t",
        }
    }
}

/// What a kernel may do with an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named as OpenCL C names it")]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl Access {
    /// Its name in OpenCL C.
    pub const fn name(self) -> &'static str {
        match self {
            Self::ReadOnly => "read_only",
            Self::WriteOnly => "write_only",
            Self::ReadWrite => "read_write",
        }
    }
}

/// A type whose bytes cross, with typedefs resolved and qualifiers dropped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// `void`, only ever as what a parameter points to.
    Void,
    /// A number.
    Scalar(Scalar),
    /// A vector, and its lane count.
    Vector(Scalar, u8),
    /// A type of its own to the device's compiler, which crosses as a number: `signed char`,
    /// `bool`, `size_t` and its kin, `atomic_int` and its kin.
    Spelled(&'static str, Scalar),
    /// A pointer that is stored in memory. It is taken to have 8 bytes.
    Address,
    /// An array. A flexible array member has the length 0.
    Array(Box<Type>, Length),
    /// A struct or union, in [`Unit::records`].
    Record(usize),
    /// An enum, in [`Unit::enums`].
    Enum(usize),
    /// A type generic, by name.
    Generic(String),
    /// One of [`Request::host_types`](crate::Request::host_types), by name.
    Host(String),
}

/// An array's length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Length {
    /// A number.
    Fixed(u64),
    /// A const generic, by name.
    Generic(String),
}

/// The names of a struct, union or enum. One that a parameter names directly has at least one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    /// Its tag.
    pub tag: Option<String>,
    /// The file-scope typedefs that name it with no qualifier or address space, in source order.
    pub typedefs: Vec<String>,
}

/// A struct or union.
#[derive(Clone, Debug)]
pub struct Record {
    /// What it is called.
    pub names: Names,
    /// Whether it is a union.
    pub is_union: bool,
    /// Its fields, at least one.
    pub fields: Vec<Field>,
    /// Where they lie.
    pub layout: Layout,
    /// Where it is defined.
    pub location: Location,
    /// The comment just above it, or above its typedef.
    pub comment: Option<String>,
}

/// A field of a [`Record`].
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name. `None` for an anonymous struct or union member.
    pub name: Option<String>,
    /// Its type.
    pub ty: Type,
}

/// Where a [`Record`]'s fields lie, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Known now.
    Fixed {
        /// The size, never 0.
        size: u64,
        /// The alignment.
        align: u64,
        /// Each field's offset.
        offsets: Vec<u64>,
    },
    /// It depends on a generic or a host type, and follows C's plain rule, changed at most in one
    /// of these ways.
    Open {
        /// No field is aligned to more than this.
        pack: Option<u64>,
        /// The whole is aligned to at least this.
        min_align: Option<u64>,
    },
}

/// An enum.
#[derive(Clone, Debug)]
pub struct Enum {
    /// What it is called.
    pub names: Names,
    /// The integer type that clang gives it.
    pub integer: Scalar,
    /// Its constants.
    pub constants: Vec<(String, i128)>,
    /// Where it is defined.
    pub location: Location,
    /// The comment just above it, or above its typedef.
    pub comment: Option<String>,
}
