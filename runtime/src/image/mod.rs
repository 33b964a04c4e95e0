//! Images and samplers.

mod journaled;
mod kinds;
mod pixels;
mod sampler;
mod view;

pub use kinds::{Image, Image1d, Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d};
pub use pixels::Pixels;
pub use sampler::Sampler;
pub use view::{ImageView, ImageViewMut};
