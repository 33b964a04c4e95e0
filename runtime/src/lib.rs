//! OpenCL kernels as safe Rust functions.
//!
//! [`#[kernel]`](kernel) reads OpenCL C while Rust compiles, and writes a launch function for each
//! kernel. Memory of the wrong type, a missing argument or a struct that differs is then a compile
//! error, and an index that is out of bounds is an [`Error`].
//!
//! ```
//! use clbind::{Float, Queue, Slice, kernel};
//!
//! #[kernel(src = "kernel void axpy(global T *y, global const T *x, T a) {
//!     y[get_global_id(0)] += a * x[get_global_id(0)];
//! }")]
//! #[grid(y.len())]
//! fn axpy<T: Float>(y: &mut Slice<T>, x: &Slice<T>, a: T);
//!
//! fn main() -> clbind::Result<()> {
//!     let queue = Queue::new()?;
//!     let x = queue.upload(&[1.0f32, 2.0, 3.0])?;
//!     let mut y = queue.zeros(3)?;
//!     axpy(&queue, &mut y, &x, 2.0)?; // built once, with T as float
//!     assert_eq!(y.to_vec()?, [2.0, 4.0, 6.0]);
//!     Ok(())
//! }
//! ```
//!
//! | to | see |
//! | --- | --- |
//! | bind kernels | [`kernel`] |
//! | pass code, or load it at run time | [`function`](macro@function), `Function`, `Source` |
//! | choose a device and run work | [`Device`], [`Queue`], [`Grid`], [`Event`] |
//! | hold data | [`Buffer`], [`Slice`], [`Var`], [`Pinned`], [`Local`], [`Image2d`], [`Sampler`] |
//! | move data, and see where the time goes | [`Transfer`], [`Rect`], [`ImageView`], [`Profile`] |
//! | share types with kernels | [`Scalar`], [`Float4`], [`DeviceType`](macro@DeviceType), [`Opaque`] |
//! | find the fastest sizes | [`Tuner`] |
//! | work beside opencl3 | [`Queue::view_opencl3`], [`Buffer::from_opencl3`] |
//!
//! # opencl3
//!
//! clbind takes OpenCL's C types, constants, structs and names of errors from [`opencl3`], and re-exports that
//! crate. Devices, queues and buffers convert both ways, so a program can use opencl3 for what clbind lacks.
//! The calls to the driver are clbind's own, since opencl3's use Rust's ABI, pass over a preloaded library, make
//! an event for each command, and panic if a release fails.
//!
//! # Features
//!
//! Only `checked` is on by default.
//!
//! | feature | gives |
//! | --- | --- |
//! | `checked` | checked functions, loaded programs, device functions and `CLBIND_DEBUG=bounds` |
//! | `half` | `half::f16` as OpenCL C's `half`, and its vectors |
//! | `glam`, `mint` | `From` both ways between those crates' vectors and clbind's |
//! | `ndarray` | `Queue::upload_ndarray` and `Slice::to_ndarray` |
//! | `num-complex` | `Complex<f32>` as `float2`, and `Complex<f64>` as `double2` |
//! | `opencl3` | nothing, since opencl3 is always there |

mod build;
mod debug;
mod device;
mod driver;
mod error;
#[cfg(feature = "checked")]
mod function;
mod image;
mod journal;
mod launch;
#[cfg(feature = "checked")]
mod load;
mod lock;
mod memory;
mod profile;
mod program;
mod queue;
mod staging;
mod tune;
mod types;
mod with_opencl3;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use bytemuck;
pub use clbind_macros::{DeviceType, function, kernel};
pub use device::Device;
pub use driver::{Addressing, ChannelOrder, ChannelType, Coordinates, DeviceKind, Filter, Limits};
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "checked")]
pub use function::Function;
#[cfg(feature = "half")]
pub use half;
pub use image::Sampler;
pub use image::{Image1d, Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d};
pub use image::{ImageView, ImageViewMut};
pub use launch::{Grid, Local};
#[cfg(feature = "checked")]
pub use load::Source;
pub use memory::{Buffer, Pinned, Rect, Slice, Transfer, TransferError, Var, View, ViewMut};
pub use opencl3;
pub use profile::{Profile, ProfileEntry};
pub use program::Program;
pub use queue::{Event, Queue};
pub use tune::Tuner;
pub use types::vector::*;
pub use types::{DeviceType, Float, Integer, Opaque, Scalar};
pub use with_opencl3::{FromOpencl3Error, Opencl3Image, Opencl3ImageMut, Opencl3Memory};
