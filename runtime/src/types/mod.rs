//! The types that cross between host and device, and descriptions of their bytes.

mod check;
mod compare;
mod device_type;
mod fingerprint;
mod interop;
mod message;
mod scalar;
mod shape;
pub mod vector;

pub use check::{Site, check_type};
pub use device_type::DeviceType;
pub(crate) use fingerprint::Fingerprint;
pub use scalar::{Constant, Float, Integer, MacroValue, Scalar, constant};
pub use shape::{Field, Shape};
pub(crate) use shape::{Form, Record};
