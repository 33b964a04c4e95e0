//! The error message for a Rust type that differs from the device's type.

use super::compare::{Comparison, Difference, Matching, counterpart};
use super::message::Message;
use super::{Field, Form, Record, Shape};

/// What an error message says about the place where a Rust type is compared with the device's.
pub struct ComparisonContext<'a> {
    /// The start of the message, such as ``kernel `k`: `x` is `global int *` on the device``.
    pub device: &'a str,
    /// The word for what takes the type, which is `kernel` or `function`.
    pub noun: &'a str,
    /// The Rust type as the user wrote it.
    pub host: &'a str,
    /// Whether the types are those of a pointer's elements.
    pub is_pointer: bool,
    /// Advice to add for a mismatched field if the device's type holds generics. The caller must give it, since a
    /// `Shape` has only the types that the generics stand for.
    pub generics: &'a str,
}

/// Compares a Rust type with the device's.
///
/// # Errors
/// Returns a message with the first difference and its fix, if the types differ.
#[allow(clippy::result_large_err, reason = "a constant cannot allocate")]
pub const fn compare_types(
    context: &ComparisonContext,
    host: &Shape,
    device: &Shape,
) -> Result<(), Message> {
    if host.layout.0 == device.layout.0 {
        return Ok(());
    }
    let mut message = Message::new();
    message.text(context.device);
    let mut comparison = Comparison::new(Matching::ByName);
    if !comparison.has_same_outline(host, device) {
        if context.is_pointer {
            message.text(", with ").number(device.size);
            message.text("-byte elements");
        } else {
            message.text(", of ").bytes(device.size);
        }
        let verb = if context.is_pointer {
            " holds "
        } else {
            " is "
        };
        message.text(", but ").code(context.host).text(verb);
        message.host_type(host).text(", of ").bytes(host.size);
        append_fix(context, message.text(". "), host, device);
        return Err(message);
    }
    if let Some(difference) = comparison.difference(host, device) {
        message
            .text(", but ")
            .code(context.host)
            .text(" differs at `");
        append_difference(
            context,
            &mut message,
            &mut comparison,
            difference,
            host,
            device,
        );
        return Err(message);
    }
    Ok(())
}

/// Appends the advice to change one of two types to the other.
const fn append_fix(
    context: &ComparisonContext,
    message: &mut Message,
    host: &Shape,
    device: &Shape,
) {
    if host.element().stands_for_any_record() {
        message.text("`Opaque` stands only for a struct or a union of its own size. Use ");
        match device.plain_form() {
            Form::Record(_) => message.text("a type of ").bytes(device.size),
            _ => message.host_type(device),
        };
        message.text(" in Rust.");
        return;
    }
    message.text("Use ");
    if let Form::Record(_) = device.plain_form() {
        message.text("a struct with the fields of ");
    }
    message.host_type(device).text(" in Rust, or ");
    message
        .device_type(host)
        .text(" in the ")
        .text(context.noun)
        .text(".");
}

/// Appends the path of the field at which two structs differ, and then the difference.
const fn append_difference<'a>(
    context: &ComparisonContext,
    message: &mut Message,
    comparison: &mut Comparison,
    mut difference: Difference<'a>,
    mut host: &'a Shape<'a>,
    mut device: &'a Shape<'a>,
) {
    if let Form::Record(record) = device.element().plain_form() {
        message.text(record.name);
    }
    while let Difference::Inside(ours, theirs) = difference {
        host = ours.shape;
        device = theirs.shape;
        message.text(".").text(theirs.name);
        let mut array = device;
        while let Form::Array(element, _) = array.plain_form() {
            message.text("[0]");
            array = element;
        }
        let Some(inner) = comparison.difference(host, device) else {
            return;
        };
        difference = inner;
    }
    let host = host.element();
    let device = device.element();
    match difference {
        Difference::Inside(..) => {}
        Difference::Outline(ours, theirs) => {
            let host = ours.shape;
            let device = theirs.shape;
            append_last_field(message, theirs)
                .text("it is ")
                .device_type(device);
            message.text(" (").bytes(device.size);
            message.text(") on the device, but ").host_type(host);
            message.text(" (").bytes(host.size).text(") in Rust. ");
            append_fix(context, message, host, device);
            message.text(context.generics);
        }
        Difference::Offset(ours, theirs) => {
            append_offsets(message, ours, theirs).text("Pad, pack and align both sides alike.");
        }
        Difference::Name(ours, theirs) => {
            if let Form::Record(host) = host.plain_form()
                && let Form::Record(device) = device.plain_form()
            {
                append_name_difference(message, ours, &host, theirs, &device);
            }
        }
        Difference::Size => {
            message.text("`: it has ").bytes(device.size);
            message.text(" on the device, but ").number(host.size);
            message.text(" in Rust. Pad, pack and align both sides alike.");
        }
        Difference::Alignment => {
            message.text("`: it is aligned to ").bytes(device.align);
            message.text(" on the device, but to ").number(host.align);
            message.text(" in Rust. Give both sides the same `packed` and `align` attributes.");
        }
    }
}

/// Appends the cause and the fix for two structs whose fields at one position have different names. `ours`
/// and `theirs` are those fields of `host` and `device`, or `None` past the last field.
const fn append_name_difference(
    message: &mut Message,
    ours: Option<&Field>,
    host: &Record,
    theirs: Option<&Field>,
    device: &Record,
) {
    let only_ours = match ours {
        Some(field) if counterpart(device, field, 0).is_none() => ours,
        _ => None,
    };
    let namesake = match theirs {
        Some(field) => counterpart(host, field, 0),
        None => None,
    };
    match (only_ours, theirs, namesake) {
        (Some(ours), Some(theirs), None) => {
            append_last_field(message, theirs)
                .text("Rust has ")
                .code(ours.name);
            message.text(" in its place. Rename one, or add `#[clbind(rename = \"");
            message.text(theirs.name).text("\")]` to the Rust field.");
        }
        (Some(ours), _, _) => {
            append_last_field(message, ours).text("the device has no such field. ");
            message.text("Remove it, or if it is padding, start its name with `_`.");
        }
        (None, Some(theirs), None) => {
            append_last_field(message, theirs).text("the device has this ");
            message.device_type(theirs.shape).text(" at offset ");
            message.number(theirs.offset).text(", but Rust has none. ");
            message.text("Add it as ").host_type(theirs.shape).text(".");
        }
        (None, Some(theirs), Some(ours)) => {
            append_offsets(message, ours, theirs).text("Put the fields in the same order.");
        }
        (None, None, _) => {
            message.text("`: Rust has more fields. Declare the same on both sides.");
        }
    }
}

/// Appends the last field of a path, and closes the path's backticks.
const fn append_last_field<'m>(message: &'m mut Message, field: &Field) -> &'m mut Message {
    message.text(".").text(field.name).text("`: ")
}

/// Appends the different offsets that a field has on the device and in Rust.
const fn append_offsets<'m>(
    message: &'m mut Message,
    ours: &Field,
    theirs: &Field,
) -> &'m mut Message {
    append_last_field(message, theirs)
        .text("it is at offset ")
        .number(theirs.offset);
    message
        .text(" on the device, but at ")
        .number(ours.offset)
        .text(" in Rust. ")
}
