//! What to read, and under which macros.

use clbind_model::{Scalar, Type};
use std::path::PathBuf;

/// Everything that decides how a source is read.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The sources, joined in order.
    pub inputs: Vec<Input>,
    /// Where `#include` looks, after the including file's folder.
    pub include_dirs: Vec<PathBuf>,
    /// Fixed macros, defined ahead of the first input.
    pub defines: Vec<Define>,
    /// Macros that will be defined when the program is built, with values not known yet.
    pub open_names: Vec<OpenName>,
    /// For the type generics that have a bound, the types that it allows.
    pub bounds: Vec<(String, Vec<Scalar>)>,
    /// Whether the inputs came at run time, from anyone.
    pub is_loaded: bool,
    /// Whether to look for errors in bodies.
    pub checks_bodies: bool,
    /// Types that the host declares ahead of the source, each as a typedef and as a struct tag.
    pub host_types: Vec<String>,
    /// The structs, unions and enums to bind even if no kernel takes them.
    pub exported: Vec<String>,
    /// The function to read as a device function. Kernels are then passed over.
    pub helper: Option<String>,
    /// The generics that are device functions.
    pub functions: Vec<(String, FunctionGeneric)>,
    /// The sources of device functions, each after those that it calls. They share the tree with
    /// the inputs, but no name and no macro.
    pub libraries: Vec<Request>,
    pub standard: Standard,
    /// Whether `-cl-fast-relaxed-math` is on, which predefines a macro.
    pub fast_relaxed_math: bool,
    /// Whether a floating literal with no suffix is a `float`.
    pub single_precision_constants: bool,
    /// Files under this folder are named relative to it, in diagnostics and in `#line`.
    pub display_root: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub enum Input {
    /// A file, by its absolute path.
    File(PathBuf),
    /// Text that is in no file of its own.
    Text {
        /// What diagnostics call it.
        name: String,
        text: String,
        /// Where its `#include "..."` looks first.
        folder: PathBuf,
    },
}

/// A fixed macro: `#define {head} {text}`.
#[derive(Clone, Debug)]
pub struct Define {
    /// The name, with the parameter list if it has one: `SQ(x)`.
    pub head: String,
    pub text: String,
}

/// A macro whose value comes later.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenName {
    pub name: String,
    pub kind: OpenKind,
}

/// What an [`OpenName`] will stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenKind {
    /// A type generic. It may be a whole element or field type.
    Type,
    /// A const generic. It may be a whole array length.
    Constant,
    /// A number known only at launch. No type that crosses may depend on it.
    Runtime,
}

/// What is known of a generic that is a device function.
#[derive(Clone, Debug)]
pub enum FunctionGeneric {
    Unknown,
    /// The type of its result, and then those of its parameters, as far as they are known.
    Declared(Vec<Option<Type>>),
    /// It is the helper of one of the [`Request::libraries`].
    Defined(usize),
}

/// A version of OpenCL C, as `-cl-std` names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    Cl10,
    Cl11,
    /// `CL1.2`, which drivers use unless told otherwise.
    #[default]
    Cl12,
    Cl20,
    Cl30,
}

impl Standard {
    /// The one that `-cl-std=` names by `version`.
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

/// Why an option for the device's compiler is refused, if it is.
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
    /// Its head without a parameter list.
    pub fn name(&self) -> &str {
        self.head.split('(').next().unwrap_or_default().trim()
    }
}

impl Request {
    /// What errors call the functions that are bound.
    pub fn noun(&self) -> &'static str {
        if self.helper.is_some() {
            "function"
        } else {
            "kernel"
        }
    }

    /// Whether Rust may declare structs ahead of the source whose names are not known yet.
    pub(crate) fn has_rust_types(&self) -> bool {
        let is_type = |open: &OpenName| open.kind == OpenKind::Type;
        !self.host_types.is_empty() || self.open_names.iter().any(is_type)
    }

    /// Like every generic, it counts as a defined macro.
    pub fn add_function(&mut self, name: &str, function: FunctionGeneric) {
        self.defines.push(Define {
            head: name.into(),
            text: name.into(),
        });
        self.functions.push((name.into(), function));
    }

    /// An empty request, with what the compiler's options say of the language.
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
