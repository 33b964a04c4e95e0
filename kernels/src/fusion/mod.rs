//! Kernels that are put together at run time, from a source in `cl/fused` and the inputs at hand.
//!
//! An input is a [`Term`]. A [`Launch`] takes the arguments out of its terms, and what is left is a plan,
//! which stands for a program. Only this module uses clbind's hidden interface.

mod equality;
mod launch;
mod plan;
mod program;
mod refusal;
mod term;
mod text;

pub use clbind::__private::{embed, overwrite};
pub use launch::Launch;
pub use plan::{Code, Formula, Type};
pub use term::{Operand, Operator, Term};
pub use text::Template;

pub use clbind::__private::{Arithmetic, Value};

/// Makes `$name` the device function `$function`, with a note that its arguments may be swapped.
#[cfg(feature = "checked")]
macro_rules! commutative {
    ($name:ty, $function:ty) => {
        // SAFETY: the definition is that of a function of these types.
        unsafe impl<T: $crate::fusion::Arithmetic> clbind::Function<(T, T)> for $name {
            type Output = T;
            const DEFINITION: &'static clbind::__private::Definition =
                <$function as clbind::Function<(T, T)>>::DEFINITION;
            const COMMUTES: bool = true;
        }
    };
}
#[cfg(feature = "checked")]
pub(crate) use commutative;
