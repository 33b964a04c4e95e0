//! Refuses the item types that the kernels of the algorithms cannot handle.

use super::Code;
use super::plan::{Expression, FusionPlan, Kind};
use clbind::__private::driver_faults;
use clbind::{Device, Error, ErrorKind, Result};

/// The size limit of an item. A kernel holds several copies of an item in private memory, which on a CPU is
/// a thread's stack.
const MAX_ITEM_BYTES: usize = 64 << 10;

/// The size limit of an operator's operands on a driver that keeps a copy of private memory for each vector lane.
const MAX_MULTIPLIED_OPERAND_BYTES: usize = 4 << 10;

/// Items up to this size are not blamed when a launch finds too few resources.
const MAX_SMALL_ITEM_BYTES: usize = 4 << 10;

/// Fails if the kernel that `plan` describes combines values that could overflow a stack of `device`.
pub(super) fn check_operands(plan: &FusionPlan, device: &Device) -> Result<()> {
    let mut sizes = plan.typedefs.iter().map(|(_, ty)| ty.size());
    if let Some(size) = sizes.find(|&size| size > MAX_MULTIPLIED_OPERAND_BYTES)
        && driver_faults(device).contains(&("multiplies_private_memory", true))
    {
        let text = format!(
            "an operator's values have {size} bytes, but the stack of `{}` has room only for values of \
             {MAX_MULTIPLIED_OPERAND_BYTES}. Combine the items' parts one at a time.",
            device.name()
        );
        return Err(Error::new(ErrorKind::Limit, text));
    }
    Ok(())
}

/// Returns the size of the largest element type among the parameters of the kernel that `plan` describes.
pub(super) fn largest_item(plan: &FusionPlan) -> usize {
    let sizes = plan.parameters.iter().map(|parameter| parameter.ty.size());
    sizes.max().unwrap_or(0)
}

/// Names the items' size as the cause if a launch on large items found too few resources. OpenCL does not tell how
/// much private memory a device has, so such a launch cannot be refused beforehand.
pub(super) fn explain(error: Error, item_bytes: usize, device: &Device) -> Error {
    const CL_OUT_OF_RESOURCES: i32 = -5;
    if error.code() != Some(CL_OUT_OF_RESOURCES) || item_bytes <= MAX_SMALL_ITEM_BYTES {
        return error;
    }
    let text = format!(
        "an item has {item_bytes} bytes, and `{}` lacks the private memory for several. Work on the items' \
         indices, or on their parts. The driver's error was: {error}",
        device.name()
    );
    Error::new(ErrorKind::Limit, text)
}

/// Fails if the kernel that `plan` describes calls a function with a type that the function cannot take, or if its
/// [largest item](largest_item), which has `size` bytes, is too large.
pub(super) fn check(plan: &FusionPlan, size: usize) -> Result<()> {
    if size > MAX_ITEM_BYTES {
        let text = format!(
            "an item has {size} bytes, but an algorithm takes at most {MAX_ITEM_BYTES}. Work on the items' \
             indices, or on their parts."
        );
        return Err(Error::new(ErrorKind::Limit, text));
    }
    plan.macros.iter().try_for_each(|(_, it)| check_calls(it))
}

/// Fails if a call in `expression` passes an array to a device function, or reads a union that may be
/// partly uninitialised.
fn check_calls(expression: &Expression) -> Result<()> {
    let Kind::Call(code, arguments) = &expression.kind else {
        return Ok(());
    };
    let refusal = |text| Err(Error::new(ErrorKind::Unsupported, text));
    for ty in arguments.iter().chain([expression]).filter_map(|it| it.ty) {
        match code {
            Code::Function(_) if ty.is_array => {
                return refusal(
                    "a device function cannot take or return an array. Put it in a struct.",
                );
            }
            // Safe Rust may have left some bytes of such a union uninitialised.
            Code::Function(_) | Code::Differs if ty.shape.has_uneven_union => {
                return refusal(
                    "a key, or an argument of a device function, holds a union whose fields do not all fill \
                     it. Pad them to one size.",
                );
            }
            _ => {}
        }
    }
    arguments.iter().try_for_each(check_calls)
}
