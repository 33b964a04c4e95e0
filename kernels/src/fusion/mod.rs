//! Kernels that are put together at run time, from a source in `cl/fused` and the caller's inputs.
//!
//! An input is a [`Term`]. A [`FusedLaunch`] splits its terms into kernel arguments and a plan, which determines
//! the program. Only this module uses clbind's hidden interface.

mod equality;
mod launch;
mod plan;
mod program;
mod refusal;
mod term;
mod text;

pub use clbind::__private::{embed, overwrite};
pub use launch::FusedLaunch;
pub use plan::{Code, InlineFunction, Type};
pub use term::{Operand, Operator, Term};
pub use text::Template;

pub use clbind::__private::{Arithmetic, Value};

/// Implements `Function` for `$name` with the device function `$function`, and marks it as commutative.
#[cfg(feature = "checked")]
macro_rules! commutative {
    ($name:ty, $function:ty) => {
        // SAFETY: the definition is taken from a device function with the same parameter and result types.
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
