//! Kernels that are put together at run time, from a source in `cl/fused` and the caller's inputs.
//!
//! Each input is a [`Term`], an expression tree that computes an item from its index. A [`FusedLaunch`] splits
//! those trees into kernel arguments and a `FusionPlan`, which holds all that determines the program's text. Only
//! this module uses `clbind::__private`.

mod equality;
mod launch;
mod plan;
mod program;
mod refusal;
mod term;
mod text;

pub use clbind::__private::{embed, numbered_scratch, overwrite, returned_value};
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
