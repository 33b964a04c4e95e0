//! What a launch tells the journal of a thread that is tuning.

use super::argument::{Argument, Host, Kind};
use super::{Races, Request, Supplier, checked};
use crate::build::KernelObject;
use crate::journal::{self, Elements, Journal, Target, Values};
use crate::memory::Region;
use crate::queue::QueueLock;
use crate::{DeviceType, Result};
use clbind_model::{Access, Passing};
use std::sync::Arc;

/// Notes the launch's kernel, and saves the device memory that it may write.
#[cold]
pub(super) fn note_launch(request: &Request<'_>, arguments: &[Argument<'_>]) -> Result<()> {
    journal::aside(|journal| {
        let Some(journal) = journal else {
            return Ok(());
        };
        let kernel = request.kernel();
        let function = request.function;
        let id = request.instance.id.with_text(kernel.name);
        let id = id.with(request.supplier.map_or(0, Supplier::source_id));
        let id = id.with(function.is_checked.into());
        journal.note_launch(
            request.queue,
            id.with((function.races == Races::Deny).into()),
        );
        if journal.finds_inputs() {
            note_inputs(journal, request, arguments);
            journal.expect_no_marked_input()?;
        }
        for (argument, parameter) in arguments.iter().zip(kernel.parameters) {
            match argument.0 {
                Kind::Device {
                    region,
                    element,
                    writes: true,
                    ..
                } => {
                    let elements = Elements::of(element).passed_as(parameter.name);
                    journal.note_output(region, elements, region.is_scratch())?;
                }
                Kind::Image {
                    pixels,
                    writes: true,
                } => {
                    journal.note_output(
                        pixels,
                        pixels.elements()?.passed_as(parameter.name),
                        false,
                    )?;
                }
                _ => {}
            }
        }
        Ok(())
    })
}

/// Notes the memory whose contents a launch may use. That is all of it, unless the checker can follow the kernel.
fn note_inputs(journal: &mut Journal, request: &Request<'_>, arguments: &[Argument<'_>]) {
    let kernel = request.kernel();
    let id = request.key.with_text(kernel.name).0;
    let object = match journal.unanalysed.contains(&id) {
        true => None,
        false => checked_kernel(request, arguments),
    };
    if object.is_none() {
        journal.unanalysed.insert(id);
    }
    let is_read = |object: &Arc<KernelObject>, index: usize| match object.parameters.get(index) {
        Some((_, Passing::Image(_, access))) => *access != Access::WriteOnly,
        _ => {
            let checks = object.checks.as_ref().filter(|it| it.checks_kernel);
            let used = checks.and_then(|it| it.uses.get(index));
            used.is_none_or(|it| it.is_read)
        }
    };
    for (index, argument) in arguments[..kernel.parameters.len()].iter().enumerate() {
        if object.as_ref().is_some_and(|it| !is_read(it, index)) {
            continue;
        }
        match argument.0 {
            Kind::Host(host) => {
                let start = host.start.addr();
                journal.note_host_input(start..start + argument.memory_bytes());
            }
            Kind::Device { region, .. } => journal.note_device_input(region),
            Kind::Image { pixels, .. } => journal.note_device_input(pixels),
            _ => {}
        }
    }
}

/// Returns a launch's kernel as the checker makes it, even if the function is unchecked, or `None` if the checker refuses it.
fn checked_kernel(request: &Request<'_>, arguments: &[Argument<'_>]) -> Option<Arc<KernelObject>> {
    let variant = Some(checked::first_variant(request.queue.device(), arguments));
    let mut locked = QueueLock::new(request.queue);
    if request.find(&locked, variant).is_none() {
        drop(locked);
        locked = request.make_kernel(variant, arguments).ok()?;
    }
    request.find(&locked, variant).cloned()
}

/// Gives the copy of host memory the results that the run's earlier launches had for it. If the thread has a journal, it returns what
/// the host's memory really holds.
pub(super) fn update_copy(host: &Host<'_>, copy: &Region) -> Result<Option<Vec<u8>>> {
    if !journal::may_be_open() {
        return Ok(None);
    }
    journal::aside(|journal| {
        let Some(journal) = journal else {
            return Ok(None);
        };
        // The host's own bytes may be uninitialised, in padding or in a union.
        let actual = copy.contents()?;
        if let Some(current) = journal.host_input(host.start.addr(), &actual) {
            // SAFETY: `current` has as many bytes as the copy.
            unsafe { copy.write(u8::SHAPE, current.as_ptr()) }?;
        }
        Ok(Some(actual))
    })
}

/// Gives the results in the copy of host memory to the thread's journal, and returns whether they may be written to the host too.
pub(super) fn hand_over(
    host: &Host<'_>,
    parameter: &str,
    copy: &Region,
    actual: Vec<u8>,
) -> Result<bool> {
    journal::aside(|journal| {
        let results = Values {
            bytes: copy.contents()?,
            elements: Elements::of(host.element).passed_as(parameter),
        };
        Ok(journal.is_none_or(|it| it.host_output(host.start.addr(), actual, results)))
    })
}
