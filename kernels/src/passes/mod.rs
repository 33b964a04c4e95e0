//! The launches behind each algorithm, which work on terms. Their callers must have compared the lengths:
//! each term has an item for each index below `len`, or below the length of `out`.

mod assign;
#[cfg(feature = "checked")]
mod compact;
#[cfg(feature = "checked")]
mod lines;
mod reduce;
mod scan;

pub use assign::*;
#[cfg(feature = "checked")]
pub use compact::{filter, reduce_by_key};
#[cfg(feature = "checked")]
pub use lines::reduce_lines;
pub use reduce::*;
pub use scan::{Scan, scan, scan_in_place};

use crate::fusion::{InlineFunction, Operator};

static PLUS: InlineFunction = InlineFunction::new("return a + b;");

/// Addition, for unsigned integers and floats. Callers add signed integers as their unsigned bits.
pub const ADD: Operator = Operator::commutative(&PLUS);

/// Returns the template for the kernel `$name`, whose source is the file `$path`.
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
