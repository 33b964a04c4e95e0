//! The kernel launches behind each algorithm. Their inputs are `Term`s, which are expressions that compute an item
//! from its index. The callers must have checked that each input has an item for each index below `len`, or below
//! the length of `out`.

mod assign;
#[cfg(feature = "checked")]
mod by_key;
#[cfg(feature = "checked")]
mod compact;
#[cfg(feature = "checked")]
mod lines;
mod nodes;
mod reduce;
mod scan;

pub use assign::*;
#[cfg(feature = "checked")]
pub use by_key::reduce_by_key;
#[cfg(feature = "checked")]
pub use compact::filter;
#[cfg(feature = "checked")]
pub use lines::reduce_lines;
pub use reduce::*;
pub use scan::{Scan, scan, scan_in_place};

use crate::fusion::{InlineFunction, Operator};

/// The OpenCL C function that adds two numbers.
static PLUS: InlineFunction = InlineFunction::new("return a + b;");

/// Addition, for unsigned integers and floats. Callers add signed integers as their unsigned bits.
pub const ADD: Operator = Operator::commutative(&PLUS);

/// Returns a static `Template` for the kernel `$name`, with the text of the file `$path` and its headers embedded.
macro_rules! template {
    ($name:literal, $path:tt) => {{
        static TEMPLATE: $crate::fusion::Template = $crate::fusion::Template {
            name: $name,
            source: $crate::fusion::embed!(file = $path),
        };
        &TEMPLATE
    }};
}
use template;
