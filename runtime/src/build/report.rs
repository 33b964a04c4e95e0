//! Turns the records that a launch's kernel has written into an error or a warning.

use super::Checks;
use crate::debug::print_once;
use crate::driver::Range;
use crate::error::{Error, error};
use clbind_model::checks::{Operation, Origin, RECORD_WORDS, Rank, Site};
use clbind_model::instruments::{
    AccessKind, ITEM_BITS, ObjectSize, PIXEL_BYTES, Severity, coordinate_bits, site_bits,
};
use clbind_model::{Diagnostic, Location, Note};

/// A record in which the device has noted a failed check.
struct Failure<'a> {
    site: &'a (Site, Diagnostic),
    /// The place of the call of the function that has the check, if it is not the kernel.
    call: Option<&'a Option<Location>>,
    /// The position of the accessed object among the origins.
    object: Option<usize>,
    offset: u64,
    length: u64,
    ids: [u64; 3],
}

impl Checks {
    /// Returns the error for the first failed check in a launch's `records`, or `None` if no check failed. A race that is only
    /// a warning is printed. `caller` is the Rust code that made the launch.
    pub(crate) fn fault(
        &self,
        records: &[u64],
        range: &Range,
        caller: &std::panic::Location<'_>,
    ) -> Option<Error> {
        let mut failures = records
            .chunks(RECORD_WORDS)
            .filter_map(|it| self.failure(it));
        let mut failure = failures.next()?;
        let races = self.instrumentation.as_ref().and_then(|it| it.races);
        if failure.site.0.operation.rank() == Rank::Race && races == Some(Severity::Warning) {
            self.warn(&failure, range, caller);
            failure = failures.next()?;
        }
        let text = self.text_of(&failure, range, caller);
        Some(error!(Fault, "{text}").in_kernel(&self.kernel))
    }

    fn failure(&self, record: &[u64]) -> Option<Failure<'_>> {
        let [first, offset, length, ids @ ..]: [u64; RECORD_WORDS] = record.try_into().ok()?;
        let [site, origin]: [u32; 2] = bytemuck::cast(first);
        // The record numbers checks (sites), calls and accessed objects (origins) from 1, so that 0 means none. It
        // packs the first two into one number, `site + call * self.sites.len()`.
        let number = site.checked_sub(1)? as usize;
        let site = &self.sites[number.checked_rem(self.sites.len())?];
        let call = (number / self.sites.len()).checked_sub(1);
        Some(Failure {
            site,
            call: call.and_then(|it| self.calls.get(it)),
            object: (origin as usize).checked_sub(1),
            offset,
            length,
            ids,
        })
    }

    /// Prints a race, once for each kernel and line. A launch that had too many barriers to count is passed over.
    fn warn(&self, failure: &Failure<'_>, range: &Range, caller: &std::panic::Location<'_>) {
        if let Operation::Watched { .. } = failure.site.0.operation {
            let kernel = &self.kernel;
            let text = self.text_of(failure, range, caller);
            let place = self.place_of(failure.site);
            let gutter = " ".repeat(
                place
                    .location
                    .as_ref()
                    .map_or(0, |it| it.line.to_string().len()),
            );
            let advice = "a debug build looks for races in a kernel's first launch. If this one is meant, add `races(allow)`";
            print_once(
                format!("{kernel} {place}"),
                &format!("clbind: warning: kernel `{kernel}`: {text}\n{gutter} = note: {advice}"),
            );
        }
    }

    fn text_of(
        &self,
        failure: &Failure<'_>,
        range: &Range,
        caller: &std::panic::Location<'_>,
    ) -> String {
        let site = &failure.site.0;
        let mut place = Diagnostic {
            help: None,
            ..self.place_of(failure.site)
        };
        let mut text = String::new();
        let own = format!(
            "{} {}",
            work_item(failure.ids, range),
            self.describe(site, failure)
        );
        match self.race(failure, &own, range) {
            Some(mut earlier) => {
                place.help = earlier.help.take();
                text = earlier.to_string();
            }
            None => place.message = own,
        }
        if let Operation::Use = site.operation {
            place.help = Some("write it first on every path. If it is local memory, look for a work-item that returns before it writes its element".into());
        }
        if let Operation::Barrier { .. } = site.operation
            && let Some(passed) = self.sites.get((failure.offset as usize).wrapping_sub(1))
        {
            place.notes.push(Note {
                message: "it passed by the one".into(),
                location: self.place_of(passed).location,
            });
        }
        place.notes.extend(failure.call.map(|location| Note {
            message: "called".into(),
            location: location.clone(),
        }));
        place.notes.push(Note {
            message: format!("launched at {caller}"),
            location: None,
        });
        format!("{text}{place}")
    }

    fn describe(&self, site: &Site, failure: &Failure<'_>) -> String {
        let origin = failure.object.and_then(|it| self.origins.get(it));
        let unwritten = self
            .instrumentation
            .as_ref()
            .map_or(&[][..], |it| &it.unwritten);
        site.describe(origin, unwritten, failure.offset, failure.length)
    }

    /// If the failure is a race, returns its message at the place of the earlier access. `later` says who made the later one.
    fn race(&self, failure: &Failure<'_>, later: &str, range: &Range) -> Option<Diagnostic> {
        let Operation::Watched { kind, axes, .. } = failure.site.0.operation else {
            return None;
        };
        let instrumentation = self.instrumentation.as_ref()?;
        let record = failure.length;
        let site = record >> ITEM_BITS & ((1 << site_bits(self.sites.len())) - 1);
        let other = self.sites.get((site as usize).wrapping_sub(1))?;
        let group = range
            .local
            .filter(|_| instrumentation.has_groups)
            .unwrap_or([1; 3]);
        let ids = ids_of(record as u32, range, group);
        let earlier = format!(
            "{} {}",
            work_item(ids, range),
            self.describe(&other.0, failure)
        );

        let object = failure.object?;
        let origin = self.origins.get(object)?;
        let shadow = instrumentation
            .shadows
            .iter()
            .find(|it| it.object == object)?;
        let is_single =
            matches!(shadow.size, ObjectSize::Bytes(bytes) if bytes == origin.element_bytes);
        let memory = match is_single {
            true => format!("`{}`", origin.name),
            false => element(origin, failure.offset, axes),
        };
        let is_across_groups = range.local.is_some_and(|local| {
            let group_of =
                |ids: [u64; 3], d: usize| (ids[d] - range.offset[d] as u64) / local[d] as u64;
            (0..3).any(|d| group_of(ids, d) != group_of(failure.ids, d))
        });
        let between = match is_across_groups {
            true => "in another work-group, which no barrier can order",
            false => "with no barrier between",
        };
        let name = &origin.name;
        let help = match (
            shadow.is_local,
            instrumentation.has_groups && !is_across_groups,
        ) {
            (true, _) => format!(
                "put `barrier(CLK_LOCAL_MEM_FENCE)` between these accesses to `{name}`, or use atomic functions"
            ),
            (false, true) if axes == 0 => format!(
                "put `barrier(CLK_GLOBAL_MEM_FENCE)` between these accesses to `{name}`, or use atomic functions"
            ),
            (false, _) => format!(
                "give each work-item its own part of `{name}`, use atomic functions, or use separate launches"
            ),
        };
        let are_writes = kind == AccessKind::Write
            && matches!(
                other.0.operation,
                Operation::Watched {
                    kind: AccessKind::Write,
                    ..
                }
            );
        let values = if are_writes {
            ". The values differ"
        } else {
            ""
        };
        Some(Diagnostic {
            message: format!("data race on {memory}: {earlier}, and {later} {between}{values}"),
            help: Some(help),
            ..self.place_of(other)
        })
    }
}

/// Names the work-item that has these global ids.
fn work_item(ids: [u64; 3], range: &Range) -> String {
    let ids = Vec::from_iter(ids[..range.dimensions].iter().map(u64::to_string)).join(", ");
    match range.dimensions {
        1 => format!("work-item {ids}"),
        _ => format!("work-item ({ids})"),
    }
}

/// Returns the global ids of a work-item, if those of one work-group of this size are numbered after another.
fn ids_of(number: u32, range: &Range, group: [usize; 3]) -> [u64; 3] {
    let group_size: usize = group.iter().product();
    let mut group_number = number as usize / group_size;
    let mut position = number as usize % group_size;
    [0, 1, 2].map(|d| {
        let count = (range.global[d] / group[d]).max(1);
        let id = range.offset[d] + group_number % count * group[d] + position % group[d];
        group_number /= count;
        position /= group[d];
        id as u64
    })
}

/// Names the element at an offset in an object. For an image, `axes` is not 0, and the offset has the pixel's coordinates.
fn element(origin: &Origin, offset: u64, axes: usize) -> String {
    let name = &origin.name;
    let index = offset / origin.element_bytes.max(1);
    if axes > 0 {
        let bits = coordinate_bits(axes);
        let coordinate = |axis| (offset / PIXEL_BYTES) >> (axis as u32 * bits) & ((1 << bits) - 1);
        let coordinates = Vec::from_iter((0..axes).map(|it| coordinate(it).to_string()));
        format!("`{name}` at ({})", coordinates.join(", "))
    } else if origin.has_rows {
        format!("`{name}`, at index {index} when its rows are laid end to end")
    } else {
        format!("`{name}[{index}]`")
    }
}
