//! Device functions, which kernels take as generics.

use crate::build::Definition;

/// A function of OpenCL C that takes the tuple `Args`.
///
/// [`#[function]`](macro@crate::function) makes one. A kernel takes it as a generic, and calls it by
/// the generic's name.
///
/// ```
/// use clbind::{Function, Queue, Slice, function, kernel};
///
/// #[function(expr = "x * x")]
/// fn square(x: f32) -> f32;
///
/// #[kernel(src = "kernel void map(global float *x) { x[get_global_id(0)] = F(x[get_global_id(0)]); }")]
/// #[grid(x.len())]
/// fn map<F: Function<(f32,), Output = f32>>(x: &mut Slice<f32>);
///
/// let queue = Queue::new()?;
/// let mut x = queue.upload(&[2.0, 3.0])?;
/// map::<square>(&queue, &mut x)?;
/// assert_eq!(x.to_vec()?, [4.0, 9.0]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Safety
/// Only the macro may implement it: its items are hidden and may change.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no device function that takes `{Args}`",
    label = "expected a device function of `{Args}`",
    note = "`#[clbind::function]` declares one, and its parameters must have just these types"
)]
pub unsafe trait Function<Args> {
    /// The function's return type: a [`DeviceType`](crate::DeviceType), or `bool`.
    type Output;

    #[doc(hidden)]
    const DEFINITION: &'static Definition;

    /// Whether the function's two arguments may be swapped.
    #[doc(hidden)]
    const COMMUTES: bool = false;
}

#[diagnostic::do_not_recommend]
// SAFETY: `DEFINITION` is the definition of `F`, which takes the same `Args` and has the same `Output`.
unsafe impl<Args, F: Function<Args>, G: Fn() -> F> Function<Args> for G {
    type Output = F::Output;
    const DEFINITION: &'static Definition = F::DEFINITION;
    const COMMUTES: bool = F::COMMUTES;
}
