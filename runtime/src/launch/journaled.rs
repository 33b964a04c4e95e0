//! What a launch tells the journal of a thread that is tuning.

use super::argument::{Argument, Host, Kind};
use super::{Races, Request, Supplier};
use crate::build::KernelObject;
use crate::journal::{self, Elements, Target, Values};
use crate::memory::Region;
use crate::{DeviceType, Result};
use clbind_model::{Access, Passing};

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

/// Notes the device memory whose contents a launch of this kernel object may use.
#[cold]
pub(super) fn note_inputs(object: &KernelObject, arguments: &[Argument<'_>]) {
    let checks = object.checks.as_ref().filter(|it| it.checks_kernel);
    for (index, (argument, (_, passing))) in arguments.iter().zip(&object.parameters).enumerate() {
        let is_read = match passing {
            Passing::Image(_, access) => *access != Access::WriteOnly,
            _ => checks
                .and_then(|it| it.uses.get(index))
                .is_none_or(|it| it.is_read),
        };
        if let Some(claim) = argument.claim().filter(|_| is_read) {
            journal::note_input(claim.order);
        }
    }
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
