//! Handles the failure of an ABI assertion, a line after the source that compiles only if the device's compiler reads
//! a signature or a struct as `#[kernel]` did. The cause may only be that an `#if` leaves some kernels out on this
//! device. Otherwise this module finds the parameter or field on which the two disagree.

use super::assertions::{Assertions, Subject, Syntax, owner, spell_parameter};
use super::text::{Builder, Text};
use super::{Built, KernelSignature, Parameter};
use crate::driver::{self, ArgumentInfo};
use crate::error::{Error, Result, counted, error};
use clbind_model::{Passing, Space};

/// Handles a build that may have failed in an ABI assertion, one of the lines that clbind appends to confirm
/// signatures and layouts. It builds the program again with assertions for only the kernels that the device has. If
/// that fails too, it returns an error that says what differs.
pub(super) fn investigate(builder: &Builder<'_>) -> Result<Built> {
    let unasserted = builder.text(Vec::new());
    let program = match builder.compile(&unasserted.embedded.text, &builder.options)? {
        (Some(program), _) => program,
        (None, log) => return Err(builder.refusal(&unasserted, log)),
    };
    let mut present = Vec::new();
    for kernel in builder.supported_kernels() {
        if program.kernel(kernel.name)?.is_some() {
            present.push(kernel);
        }
    }
    let text = builder.asserted(&present, syntax_of(builder)?);
    let log = match builder.compile(&text.embedded.text, &builder.options)? {
        (Some(program), log) => {
            let source = text.embedded.text.into();
            return Ok(Built::new(
                builder,
                super::Compiled::new(program, source, log),
            ));
        }
        (None, log) => log,
    };
    let (owner, expectation) = match first_failure(&text, &log) {
        Some(Subject::Fact { owner, expectation }) => (owner, expectation),
        Some(Subject::Constant(name, number)) => {
            return Err(builder.constant_mismatch(name, number).with_log(log));
        }
        Some(Subject::Signature(kernel)) => blame_parameter(builder, &unasserted, kernel)?,
        None => (
            "a kernel".to_owned(),
            format!("a signature or struct is not as read. The log says: {log}"),
        ),
    };
    Err(mismatch(builder, &owner, &expectation).with_log(log))
}

/// Finds out, by trial builds, which extensions to OpenCL C the device's compiler allows in assertions.
fn syntax_of(builder: &Builder<'_>) -> Result<Syntax> {
    let context = builder.device.context()?;
    let device = &builder.device.id;
    let builds = |declaration| {
        let text = format!("struct S {{ int a, b; }};\n{declaration};\nkernel void k(void) {{}}\n");
        driver::Program::compile(context, device, &text, "").map(|built| built.0.is_some())
    };
    Ok(Syntax {
        has_typeof: builds("typedef __typeof__(1) T")?,
        has_offsetof: builds("typedef char T[__builtin_offsetof(struct S, b)]")?,
    })
}

/// Returns the error for a type that `#[kernel]` and the device's compiler read differently.
pub(super) fn mismatch(builder: &Builder<'_>, owner: &str, expectation: &str) -> Error {
    error!(
        Mismatch,
        "{owner}: {expectation}. `#[kernel]` and the compiler of `{}` read the source \
         differently, most likely at an `#if` on one of the device's macros. Make the type the \
         same in every branch, or choose the branch with `define(...)`.",
        builder.device
    )
}

/// Returns the subject of the first assertion that the compiler's log has an error for.
fn first_failure<'a>(text: &Text<'a>, log: &str) -> Option<Subject<'a>> {
    let errors = text.embedded.explain(log);
    errors.iter().find_map(|e| text.subject_of(e)).cloned()
}

/// Finds the parameter of `kernel` that differs on the device, and returns the words that name it and the
/// difference.
///
/// The compiler only says that two signatures conflict, so each parameter is tried on its own, under the name
/// that the device gives its type.
fn blame_parameter(
    builder: &Builder<'_>,
    unasserted: &Text<'_>,
    kernel: &KernelSignature,
) -> Result<(String, String)> {
    let whole = |expectation| Ok((format!("kernel `{}`", kernel.name), expectation));
    let spell = |p| spell_parameter(&builder.declarations, p).replace("__", "");
    let list = Vec::from_iter(kernel.parameters.iter().map(spell)).join(", ");
    let unexplained = format!("it was read to take `({list})`, but does not on the device");
    // NVIDIA's compiler fails with this option if some kernel has no parameters.
    let options = format!("{} -cl-kernel-arg-info", builder.options);
    let (Some(program), _) = builder.compile(&unasserted.embedded.text, options.trim_start())?
    else {
        return whole(unexplained);
    };
    let object = program.kernel(kernel.name)?;
    let arguments = object.map_or(Ok(Vec::new()), |object| object.arguments())?;
    if arguments.len() != kernel.parameters.len() {
        let read = kernel.parameters.len();
        let found = arguments.len();
        let read = counted(read, "parameter");
        return whole(format!(
            "it was read with {read}, but has {found} on the device"
        ));
    }
    let mut probes = Assertions::new(&builder.declarations, &[], Syntax::default());
    for (parameter, argument) in kernel.parameters.iter().zip(&arguments) {
        if let Some(theirs) = differing_declaration(parameter, argument) {
            let ours = spell(parameter);
            let expectation = format!("it was read as `{ours}`, but is `{theirs}` on the device");
            return Ok((owner(kernel, parameter), expectation));
        }
        if !argument.type_name.contains(['(', '[']) {
            probes.probe(kernel, parameter, &argument.type_name);
        }
    }
    let text = builder.text(probes.lines);
    let (_, log) = builder.compile(&text.embedded.text, &builder.options)?;
    if let Some(Subject::Fact { owner, expectation }) = first_failure(&text, &log) {
        return Ok((owner, expectation));
    }
    whole(unexplained)
}

/// Returns the spelling of the device's parameter, if its address space or constness differs from what was
/// read. The driver can tell those without a build.
fn differing_declaration(parameter: &Parameter, argument: &ArgumentInfo) -> Option<String> {
    let name = &argument.type_name;
    let agrees = match parameter.passing {
        Passing::Pointer(p) => {
            argument.space == Some(p.space)
                && (p.space == Space::Constant || p.is_const == argument.is_const)
        }
        Passing::Value(_) => argument.space.is_none(),
        Passing::Image(..) | Passing::Sampler => argument.space.is_none() || !name.ends_with('*'),
    };
    let space = argument.space.map_or("", Space::name);
    let constness = if argument.is_const { " const" } else { "" };
    let spelling = format!("{space}{constness} {name}");
    (!agrees).then(|| spelling.trim_start().to_owned())
}
