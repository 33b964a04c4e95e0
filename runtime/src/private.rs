//! The items that generated code and clbind-kernels use. None of them is public interface.

#![allow(missing_docs, clippy::must_use_candidate)]

pub use crate::build::{
    Definition, EmbeddedSource, Generic, Instance, KernelSignature, Parameter, Signatures,
};
pub use crate::launch::{
    Argument, AttributeFormula, Function, GridRule, GridSource, LocalMemory, Memory, Pointer,
    Races, Rule, field, launch, launch_at,
};
#[cfg(feature = "checked")]
pub use crate::load::{Declaration, Entry, Interface, Loaded, Reading, RustParameter};
pub use crate::memory::{numbered_scratch, overwrite, returned_value};
pub use crate::program::program;
pub use crate::types::{Arithmetic, Constant, MacroValue, Shape, Value, constant};
pub use clbind_macros::embed;
pub use clbind_model::formula::{Node, Operator, Quantity};
pub use clbind_model::shape::{ComparisonContext, Field, Fingerprint, Form};
pub use clbind_model::{
    Access, Anchor, Embedded, ImageKind, Number, Passing, Pointer as DevicePointer, Run, Scalar,
    Space,
};
#[cfg(feature = "checked")]
pub use clbind_syntax::OpenKind;
use std::fmt::{self, Debug, Formatter};

/// What a `#[kernel]` module sees of clbind. The list must never grow: a new name would be ambiguous
/// in each module whose parent has one like it.
pub mod module_names {
    #[cfg(feature = "half")]
    pub use crate::half;
    pub use crate::types::vector::*;
    pub use crate::{Addressing, ChannelOrder, ChannelType, Coordinates, Filter, Sampler};
    pub use crate::{Buffer, Grid, Local, Pinned, Slice, Var, View, ViewMut};
    pub use crate::{Device, DeviceKind, Error, ErrorKind, Event, Limits, Program, Queue, Result};
    pub use crate::{DeviceType, Float, Integer, Scalar, bytemuck, kernel};
    pub use crate::{Image1d, Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d};
}

/// Lists each driver fault that has a flag, by its name in `docs/internals/driver-faults.md`, with whether this device has it.
pub fn driver_faults(device: &crate::Device) -> Vec<(&'static str, bool)> {
    device.info().workarounds.by_name()
}

/// Whether a parameter of this type may stand in an attribute's expression.
pub const fn is_integer(shape: &Shape) -> bool {
    shape.integer().is_some()
}

/// Returns `value`, the value of a Rust constant in an attribute. The call compiles only if the constant is an
/// integer.
pub const fn integer<T: Constant>(_: &T, value: i128) -> i128 {
    value
}

/// Whether the type holds a union whose fields do not all fill it. Safe code could then hand a kernel bytes that were
/// never initialised.
pub const fn has_uneven_union(shape: &Shape) -> bool {
    shape.has_uneven_union
}

/// Whether a device could not tell two types apart.
pub const fn is_same_type(first: &Shape, second: &Shape) -> bool {
    first.layout.0 == second.layout.0
}

/// Fails the compilation with `message` unless `condition` holds.
#[track_caller]
pub const fn demand(condition: bool, message: &str) {
    assert!(condition, "{}", message);
}

/// Fails the compilation unless the Rust type that `host` describes matches the OpenCL C type that `device`
/// describes. `context` has the words for the error message.
#[track_caller]
pub const fn check_type(context: &ComparisonContext, host: &Shape, device: &Shape) {
    if let Err(message) = clbind_model::shape::compare_types(context, host, device) {
        panic!("{}", message.as_str());
    }
}

/// `T`, in a way that a packed struct may hold even if `T` has `repr(align)`.
pub type Unaligned<T> = <T as Same>::Type;

/// Names a type through a projection, which hides its `repr(align)` from the check on packed structs.
pub trait Same {
    type Type;
}

impl<T> Same for T {
    type Type = T;
}

/// Returns the value of `T` whose bytes are all zero.
pub const fn zeroed<T: crate::DeviceType>() -> T {
    // SAFETY: every bit pattern is a value of a `DeviceType`.
    unsafe { std::mem::zeroed() }
}

/// Returns `shape`, and fails the compilation unless it has the size and the alignment of `T`.
pub const fn filled_by<T>(shape: &'static Shape) -> &'static Shape {
    let fills = shape.size == size_of::<T>() && shape.align == align_of::<T>();
    assert!(
        fills,
        "the struct has bytes beside those that its field fills"
    );
    shape
}

/// Formats a struct as `Debug` does. `labels` holds the names of its fields, with a space between them.
pub fn debug_struct(
    f: &mut Formatter<'_>,
    name: &str,
    labels: &str,
    values: &[&dyn Debug],
) -> fmt::Result {
    let mut builder = f.debug_struct(name);
    for (label, value) in labels.split(' ').zip(values) {
        builder.field(label, value);
    }
    builder.finish()
}
