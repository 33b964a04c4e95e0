//! The launches behind each algorithm, on terms. Their callers have compared the lengths: each term has
//! an item for each index below `len`, or below the length of `out`.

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

use crate::fusion::{Formula, Operator};

static PLUS: Formula = Formula::new("return a + b;");

/// For unsigned integers and floats. Signed integers are added as their bits.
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
