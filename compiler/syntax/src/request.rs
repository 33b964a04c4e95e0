//! This module describes what to read, and under which macros and options.

use clbind_model::{Scalar, Type};
use std::path::PathBuf;

/// Everything that decides how a source is read.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The files and texts to read, which are joined in order.
    pub inputs: Vec<Input>,
    /// The folders that `#include` searches, after the including file's folder.
    pub include_dirs: Vec<PathBuf>,
    /// The macros whose values are known, which are defined ahead of the first input.
    pub defines: Vec<Define>,
    /// The macros of the device that are undefined ahead of the first input.
    pub undefined: Vec<String>,
    /// The macros that will be defined when the program is built, and whose values are not known
    /// yet.
    pub open_names: Vec<OpenName>,
    /// The name of each type generic that has a bound, with the types that the bound allows.
    pub bounds: Vec<(String, Vec<Scalar>)>,
    /// Whether the inputs are loaded at run time, and so cannot be trusted.
    pub is_loaded: bool,
    /// Whether to report errors in the bodies of functions.
    pub checks_bodies: bool,
    /// The names of the types that the host declares ahead of the source, each as a typedef and as
    /// a struct tag.
    pub host_types: Vec<String>,
    /// The names of the structs, unions and enums to bind even if no kernel takes them.
    pub exported: Vec<String>,
    /// The name of a non-kernel function to bind, so that Rust can pass it to kernels as a generic
    /// argument. If this is set, the source's kernels are skipped.
    pub helper: Option<String>,
    /// The generics that stand for OpenCL C functions which Rust supplies, each with the name by
    /// which the source calls it.
    pub functions: Vec<(String, FunctionGeneric)>,
    /// The sources of the OpenCL C functions that Rust supplies as generic arguments, each after
    /// those that it calls. They are parsed into the same tree as `inputs`, but each has its own
    /// names and macros.
    pub libraries: Vec<Request>,
    pub standard: Standard,
    /// Whether `-cl-fast-relaxed-math` is on, which predefines `__FAST_RELAXED_MATH__`.
    pub fast_relaxed_math: bool,
    /// Whether a floating literal with no suffix is a `float`.
    pub single_precision_constants: bool,
    /// Whether `size_t` and its kin have 32 bits.
    pub has_narrow_addresses: bool,
    /// The folder relative to which the files under it are named, in diagnostics and in `#line`.
    pub display_root: Option<PathBuf>,
}

/// One piece of a source.
#[derive(Clone, Debug)]
pub enum Input {
    /// A file, by its absolute path.
    File(PathBuf),
    /// Text that is in no file of its own.
    Text {
        /// The name by which diagnostics refer to the text.
        name: String,
        text: String,
        /// The folder that an `#include "..."` in the text searches first.
        folder: PathBuf,
    },
}

/// A macro with a known value, which is defined as `#define {head} {text}`.
#[derive(Clone, Debug)]
pub struct Define {
    /// The macro's name, with its parameter list if it has one, as in `SQ(x)`.
    pub head: String,
    pub text: String,
}

/// A macro that gets its value only when the program is built, such as a generic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenName {
    pub name: String,
    pub kind: OpenKind,
}

/// What an [`OpenName`] will stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenKind {
    /// A type generic. In a kernel's parameters, it may be the entire type of a value, an element
    /// or a field, but not a part of a type, as in `unsigned T`.
    Type,
    /// A const generic. In a type that the host passes, it may be an array's entire length, as in
    /// `[N]`, but not a part of one, as in `[N + 1]`.
    Constant,
    /// A number that is known only at launch. No type that the host passes may depend on it.
    Runtime,
}

/// What is known of a generic that stands for an OpenCL C function which Rust supplies.
#[derive(Clone, Debug)]
pub enum FunctionGeneric {
    /// Neither the function's body nor its types are known.
    Unknown,
    /// Only the function's types are known: first its result's, and then its parameters'. A type
    /// that is not known is `None`.
    Declared(Vec<Option<Type>>),
    /// The function is defined by the entry of [`Request::libraries`] at this index.
    Defined(usize),
}

/// A version of OpenCL C, as `-cl-std` names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    Cl10,
    Cl11,
    /// OpenCL C 1.2, which drivers use unless they are told otherwise.
    #[default]
    Cl12,
    Cl20,
    Cl30,
}

impl Standard {
    /// Returns the version that `-cl-std=` selects with a text such as `CL1.2`.
    pub fn named(version: &str) -> Option<Self> {
        Some(match &*version.to_uppercase() {
            "CL1.0" => Self::Cl10,
            "CL1.1" => Self::Cl11,
            "CL1.2" => Self::Cl12,
            "CL2.0" => Self::Cl20,
            "CL3.0" => Self::Cl30,
            _ => return None,
        })
    }
}

/// Returns the reason why clbind refuses the compiler option `word`, or `None` if it is allowed.
pub fn refusal_of_option(word: &str) -> Option<String> {
    if word.starts_with("-D") {
        Some("`-D` here would hide the macro from `#[kernel]`: use `define(NAME = value)`".into())
    } else if word.starts_with("-I") {
        Some(
            "`-I` here would hide the folder from `#[kernel]`: use `include = [\"folder\"]`".into(),
        )
    } else if word.contains('\0') {
        Some("the options hold a NUL: remove it".into())
    } else {
        Standard::named(word.strip_prefix("-cl-std=")?).is_none().then(|| format!(
            "`{word}` is no version of OpenCL C that clbind reads: use `CL1.1`, `CL1.2`, `CL2.0` or `CL3.0`"
        ))
    }
}

impl Define {
    /// Returns the macro's name, without its parameter list.
    pub fn name(&self) -> &str {
        self.head.split('(').next().unwrap_or_default().trim()
    }
}

impl Request {
    /// Returns the word by which errors refer to the functions that are bound: "kernel", or
    /// "function" for a device function.
    pub fn noun(&self) -> &'static str {
        if self.helper.is_some() {
            "function"
        } else {
            "kernel"
        }
    }

    /// Returns whether Rust may declare structs ahead of the source, under names that are not known
    /// yet.
    pub(crate) fn has_rust_types(&self) -> bool {
        let is_type = |open: &OpenName| open.kind == OpenKind::Type;
        !self.host_types.is_empty() || self.open_names.iter().any(is_type)
    }

    /// Adds a generic that stands for an OpenCL C function which Rust supplies. Its name is also
    /// defined as a macro, so that `#ifdef` sees it like any other generic.
    pub fn add_function(&mut self, name: &str, function: FunctionGeneric) {
        self.defines.push(Define {
            head: name.into(),
            text: name.into(),
        });
        self.functions.push((name.into(), function));
    }

    /// Returns a request with no inputs, and with the language settings that the compiler's
    /// `options` select.
    pub fn under(options: &str) -> Self {
        let has = |option| options.split_whitespace().any(|word| word == option);
        let mut standards = options
            .split_whitespace()
            .filter_map(|word| Standard::named(word.strip_prefix("-cl-std=")?));
        Self {
            standard: standards.next_back().unwrap_or_default(),
            fast_relaxed_math: has("-cl-fast-relaxed-math"),
            single_precision_constants: has("-cl-single-precision-constant"),
            ..Self::default()
        }
    }
}
