//! This module lists the keywords and the built-in type names of OpenCL C.

use crate::Standard;
use clbind_model::{Access, ImageKind, Qualifiers, Scalar, Space, Type};

/// The part that a keyword plays in a declaration or an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Typedef,
    Static,
    Kernel,
    Qualifier(Qualifiers),
    /// A specifier that changes nothing that the host sees, such as `inline` or `register`.
    Inert,
    Signed,
    Unsigned,
    Short,
    Long,
    /// A keyword that names a type, such as `int` or `float`.
    Base,
    /// One of the keywords `struct`, `union` and `enum`.
    Tagged,
    Attribute,
    Alignas,
    Asm,
    Typeof,
    Pipe,
    Sizeof,
    Alignof,
    VecStep,
    /// A keyword that has no place in a declaration, such as `if` or `true`.
    Other,
}

/// Returns the kind of keyword that `name` is in this version of OpenCL C, if it is one.
pub fn keyword(name: &str, standard: Standard) -> Option<Keyword> {
    let none = Qualifiers::NONE;
    let space = |space| {
        Keyword::Qualifier(Qualifiers {
            space: Some(space),
            ..none
        })
    };
    let access = |access| {
        Keyword::Qualifier(Qualifiers {
            access: Some(access),
            ..none
        })
    };
    Some(match name.as_bytes() {
        b"typedef" => Keyword::Typedef,
        b"static" => Keyword::Static,
        b"kernel" | b"__kernel" => Keyword::Kernel,
        b"const" | b"__const" | b"__const__" => Keyword::Qualifier(Qualifiers {
            is_const: true,
            ..none
        }),
        b"volatile" | b"__volatile" | b"__volatile__" => Keyword::Qualifier(Qualifiers {
            is_volatile: true,
            ..none
        }),
        b"global" | b"__global" => space(Space::Global),
        b"constant" | b"__constant" => space(Space::Constant),
        b"local" | b"__local" => space(Space::Local),
        b"read_only" | b"__read_only" => access(Access::ReadOnly),
        b"write_only" | b"__write_only" => access(Access::WriteOnly),
        b"read_write" | b"__read_write" => access(Access::ReadWrite),
        b"private" | b"__private" => space(Space::Private),
        b"generic" | b"__generic" => space(Space::Generic),
        b"restrict" | b"__restrict" | b"__restrict__" => Keyword::Qualifier(Qualifiers {
            is_restrict: true,
            ..none
        }),
        b"_Nonnull" | b"_Nullable" | b"extern" | b"auto" | b"register" | b"inline"
        | b"__inline" | b"__inline__" | b"_Noreturn" | b"__extension__" => Keyword::Inert,
        b"signed" | b"__signed" | b"__signed__" => Keyword::Signed,
        b"unsigned" => Keyword::Unsigned,
        b"short" => Keyword::Short,
        b"long" => Keyword::Long,
        b"void" | b"char" | b"int" | b"half" | b"float" | b"double" | b"bool" | b"_Bool" => {
            Keyword::Base
        }
        b"struct" | b"union" | b"enum" => Keyword::Tagged,
        b"__attribute__" | b"__attribute" => Keyword::Attribute,
        b"_Alignas" => Keyword::Alignas,
        b"__asm" | b"__asm__" => Keyword::Asm,
        b"__typeof" | b"__typeof__" => Keyword::Typeof,
        b"pipe" if standard >= Standard::Cl20 => Keyword::Pipe,
        b"sizeof" => Keyword::Sizeof,
        b"_Alignof" | b"__alignof" | b"__alignof__" => Keyword::Alignof,
        b"vec_step" => Keyword::VecStep,
        b"break" | b"case" | b"continue" | b"default" | b"do" | b"else" | b"for" | b"goto"
        | b"if" | b"return" | b"switch" | b"while" | b"true" | b"false" | b"_Static_assert"
        | b"_Generic" | b"_Atomic" | b"_Complex" | b"_Imaginary" | b"_Thread_local" => {
            Keyword::Other
        }
        _ => return None,
    })
}

/// Returns whether `name` is a keyword in any version of OpenCL C.
pub fn is_keyword(name: &str) -> bool {
    keyword(name, Standard::Cl30).is_some()
}

/// The types that exist only on the device or have no host type, each with the first version of
/// OpenCL C that has it.
const OPAQUE: [(&str, Standard); 13] = [
    ("event_t", Standard::Cl10),
    ("image2d_depth_t", Standard::Cl10),
    ("image2d_array_depth_t", Standard::Cl10),
    ("image2d_msaa_t", Standard::Cl10),
    ("image2d_array_msaa_t", Standard::Cl10),
    ("image2d_msaa_depth_t", Standard::Cl10),
    ("image2d_array_msaa_depth_t", Standard::Cl10),
    ("queue_t", Standard::Cl20),
    ("clk_event_t", Standard::Cl20),
    ("reserve_id_t", Standard::Cl20),
    ("ndrange_t", Standard::Cl20),
    ("memory_order", Standard::Cl20),
    ("memory_scope", Standard::Cl20),
];

/// The types, such as `size_t`, that have the representation of a scalar but are distinct from it.
/// Each comes with that scalar and the first version of OpenCL C that has it.
const SPELLED: [(&str, Scalar, Standard); 16] = [
    ("bool", Scalar::Uchar, Standard::Cl10),
    ("size_t", Scalar::Ulong, Standard::Cl10),
    ("ptrdiff_t", Scalar::Long, Standard::Cl10),
    ("intptr_t", Scalar::Long, Standard::Cl10),
    ("uintptr_t", Scalar::Ulong, Standard::Cl10),
    ("atomic_int", Scalar::Int, Standard::Cl20),
    ("atomic_uint", Scalar::Uint, Standard::Cl20),
    ("atomic_long", Scalar::Long, Standard::Cl20),
    ("atomic_ulong", Scalar::Ulong, Standard::Cl20),
    ("atomic_float", Scalar::Float, Standard::Cl20),
    ("atomic_double", Scalar::Double, Standard::Cl20),
    ("atomic_flag", Scalar::Int, Standard::Cl20),
    ("atomic_size_t", Scalar::Ulong, Standard::Cl20),
    ("atomic_ptrdiff_t", Scalar::Long, Standard::Cl20),
    ("atomic_intptr_t", Scalar::Long, Standard::Cl20),
    ("atomic_uintptr_t", Scalar::Ulong, Standard::Cl20),
];

/// Returns the built-in type that `name` stands for in this version of OpenCL C, if there is one.
pub fn builtin_type(name: &str, standard: Standard) -> Option<Type> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    if let Some(&scalar) = Scalar::ALL.iter().find(|scalar| scalar.name() == stem) {
        return Some(match &name[stem.len()..] {
            "" => Type::Scalar(scalar),
            lanes @ ("2" | "3" | "4" | "8" | "16") => Type::Vector(scalar, lanes.parse().ok()?),
            _ => return None,
        });
    }
    if let Some(&(name, scalar, since)) = SPELLED.iter().find(|entry| entry.0 == name) {
        return (standard >= since).then_some(Type::Spelled(name, scalar));
    }
    if let Some(&(name, since)) = OPAQUE.iter().find(|entry| entry.0 == name) {
        return (standard >= since).then_some(Type::Opaque(name));
    }
    let from_2_0 = standard >= Standard::Cl20;
    Some(match name.as_bytes() {
        b"void" => Type::Void,
        b"_Bool" => Type::Spelled("bool", Scalar::Uchar),
        b"sampler_t" => Type::Sampler,
        b"cl_mem_fence_flags" => Type::Scalar(Scalar::Uint),
        b"atomic_half" if from_2_0 => Type::Spelled("atomic_half", Scalar::Half),
        b"kernel_enqueue_flags_t" | b"clk_profiling_info" if from_2_0 => Type::Scalar(Scalar::Int),
        _ => Type::Image(
            ImageKind::ALL
                .into_iter()
                .find(|kind| kind.name() == name)?,
        ),
    })
}

/// Returns the names of the built-in types that the host can pass, as candidates for a "did you
/// mean".
pub fn builtin_type_names() -> Vec<String> {
    let scalars = Scalar::ALL.map(Scalar::name);
    let others = scalars
        .into_iter()
        .chain(ImageKind::ALL.map(ImageKind::name));
    let others = others
        .chain(SPELLED.map(|entry| entry.0))
        .chain(["void", "sampler_t"]);
    let vectors = scalars
        .into_iter()
        .flat_map(|name| Scalar::WIDTHS.map(|n| format!("{name}{n}")));
    others.map(str::to_owned).chain(vectors).collect()
}
