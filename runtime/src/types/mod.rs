//! The types that cross between host and device.

mod device_type;
mod interop;
mod padding;
mod scalar;
pub mod vector;

pub(crate) use clbind_model::shape::Shape;
pub use device_type::DeviceType;
pub(crate) use padding::bytes_without_padding;
pub use scalar::{Constant, Float, Integer, MacroValue, Scalar, constant};
