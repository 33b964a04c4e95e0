//! The types that cross between host and device.

mod device_type;
mod interop;
mod opaque;
mod operands;
mod padding;
mod scalar;
pub mod vector;

pub use device_type::DeviceType;
pub use opaque::Opaque;
pub use operands::{Arithmetic, Value};
pub(crate) use padding::bytes_without_padding;
pub use scalar::{Constant, Float, Integer, MacroValue, Scalar, constant};

/// The layout of a Rust type, as a device sees it.
pub type Shape = clbind_model::shape::Shape<'static>;
