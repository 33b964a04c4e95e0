//! Device memory: untyped regions, and the typed owners and views above them.

mod allocate;
mod buffer;
mod copy;
mod element;
mod fill;
mod journaled;
mod map;
#[cfg(feature = "ndarray")]
mod ndarray;
mod numbered;
mod pinned;
mod rect;
mod region;
mod resize;
mod returned;
mod reuse;
mod room;
mod scratch;
mod slice;
mod sub_buffer;
mod transfer;
mod var;
mod view;

pub use buffer::Buffer;
use copy::zero_padding;
pub(crate) use copy::{CopySide, copy_on, host_vec};
pub(crate) use fill::{fill, zero_pattern};
pub use numbered::numbered_scratch;
pub use pinned::Pinned;
pub use rect::Rect;
pub(crate) use rect::{check_inside, extend_to_three};
pub(crate) use region::{Binding, Region};
pub use returned::returned_value;
pub(crate) use room::allocation_size;
pub use slice::{Slice, overwrite};
pub use transfer::{Transfer, TransferError};
pub use var::Var;
pub use view::{View, ViewMut};
