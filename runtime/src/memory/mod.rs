//! Device memory: untyped regions, and the typed owners and views above them.

mod allocate;
mod buffer;
mod fill;
mod pinned;
mod region;
mod scratch;
mod slice;
mod sub_buffer;
mod transfer;
mod var;
mod view;

pub use buffer::Buffer;
pub(crate) use fill::{fill, zero_pattern};
pub use pinned::Pinned;
pub use region::Region;
pub(crate) use region::{Binding, allocation_size};
pub use slice::Slice;
pub(crate) use transfer::host_vec;
pub use var::Var;
pub use view::{View, ViewMut};
