//! Lays out and prepares the shadow memory of an instrumented launch.

use super::argument::{Argument, Kind};
use super::submit::InstrumentArguments;
use super::verdict::overlaps;
use crate::Queue;
use crate::driver::Range;
use crate::error::{Result, error};
use clbind_model::instruments::{
    CELLS_IN_BLOCK, Contents, ITEM_BITS, Instrumentation, NOT_WATCHED, ObjectSize, PIXEL_BYTES,
    Shadow,
};

/// Where a launch's shadows are in one buffer.
pub(super) struct Layout {
    starts: Vec<u64>,
    /// The ranges of the buffer that do not start with zeros, each with its value.
    fills: Vec<(std::ops::Range<usize>, u8)>,
    pub bytes: u128,
}

impl Layout {
    /// Lays out the shadows. `is_watched` says, for an object's position among the origins, whether it needs one for races.
    ///
    /// # Errors
    /// Fails if the detector cannot tell the launch's work-items or elements apart.
    pub(super) fn new(
        instrumentation: &Instrumentation,
        range: &Range,
        arguments: &[Argument<'_>],
        is_watched: &dyn Fn(usize) -> bool,
    ) -> Result<Self> {
        let items: u128 = range.global.iter().map(|&it| it as u128).product();
        let groups = items / range.local.unwrap_or([1; 3]).iter().product::<usize>() as u128;
        let shadows = &instrumentation.shadows;
        let mut layout = Self {
            starts: vec![NOT_WATCHED; shadows.len()],
            fills: Vec::new(),
            bytes: 0,
        };
        for (position, shadow) in shadows.iter().enumerate() {
            let copies = if shadow.is_local { groups } else { 1 };
            let bytes = copies.saturating_mul(shadow.bytes(length_of(shadow, range, arguments)));
            if let Contents::Definedness(value) = shadow.contents {
                let start = layout.reserve(shadow, bytes);
                layout.starts[position] = start;
                layout.fills.push((
                    start as usize..start.saturating_add(bytes as u64) as usize,
                    value,
                ));
            } else if is_watched(shadow.object) && layout.starts[position] == NOT_WATCHED {
                if items >> ITEM_BITS != 0 {
                    return Err(error!(
                        Limit,
                        "its {items} work-items are too many to watch for races, since the limit is {}. Launch the grid in parts, or allow races.",
                        u32::MAX
                    ));
                }
                match (shadow.size, shadow.is_local) {
                    (ObjectSize::Argument(parameter), false)
                        if overlaps(arguments).any(|it| it.parameters.contains(&parameter)) =>
                    {
                        layout.share(shadows, shadow, parameter, arguments)?;
                    }
                    _ => layout.starts[position] = layout.reserve(shadow, bytes),
                }
            }
        }
        Ok(layout)
    }

    /// Makes room for `bytes` of a shadow in whole blocks, and returns its start in its [units](Shadow::unit). That is meaningless if
    /// the buffer is too large to be allocated.
    fn reserve(&mut self, shadow: &Shadow, bytes: u128) -> u64 {
        let block = u128::from(CELLS_IN_BLOCK * shadow.unit());
        let start = self.bytes.next_multiple_of(block);
        self.bytes = start
            .saturating_add(bytes)
            .min(u64::MAX.into())
            .next_multiple_of(block);
        (start / u128::from(shadow.unit())) as u64
    }

    /// Lays out one shadow for the argument at `parameter` and all that overlap it, directly or through others. They all have
    /// cells like those of `own`.
    fn share(
        &mut self,
        shadows: &[Shadow],
        own: &Shadow,
        parameter: usize,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        let mut members = vec![parameter];
        while let Some(overlap) = overlaps(arguments).find(|it| {
            let [first, second] = it.parameters.map(|it| members.contains(&it));
            first != second
        }) {
            members.extend(overlap.parameters);
        }
        // Host memory overlaps only other arguments that are all of the same memory.
        let bytes_of = |parameter: usize| {
            let argument = &arguments[parameter];
            argument
                .claimed_bytes()
                .map_or(0..argument.memory_bytes(), |it| it.1)
        };
        let first = members
            .iter()
            .map(|&it| bytes_of(it).start)
            .min()
            .unwrap_or(0);
        let end = members
            .iter()
            .map(|&it| bytes_of(it).end)
            .max()
            .unwrap_or(0);
        let start = self.reserve(own, own.bytes((end - first) as u64));
        for (position, shadow) in shadows.iter().enumerate() {
            if let (ObjectSize::Argument(parameter), Contents::Accesses { cell_bytes, .. }) =
                (shadow.size, shadow.contents)
                && members.contains(&parameter)
            {
                let distance = (bytes_of(parameter).start - first) as u64;
                if !distance.is_multiple_of(cell_bytes) {
                    return Err(error!(
                        Unsupported,
                        "it cannot be watched for races, since two arguments overlap by a part of an element. Align them, or allow races."
                    ));
                }
                self.starts[position] = start.saturating_add(distance / cell_bytes);
            }
        }
        Ok(())
    }

    /// Allocates the shadows, and enqueues the commands that give them their first values. If `is_repeated` is set, the queue keeps
    /// the memory for the next launch.
    pub(super) fn prepare(
        self,
        queue: &Queue,
        is_repeated: bool,
        loop_limit: Option<u64>,
    ) -> Result<InstrumentArguments> {
        let mut shadows = None;
        if self.bytes > 0 {
            let device = queue.device();
            let limit = device.limits().max_allocation;
            let Some(bytes) = usize::try_from(self.bytes)
                .ok()
                .filter(|&it| it as u64 <= limit)
            else {
                return Err(error!(
                    Limit,
                    "watching it takes {} bytes, but `{device}` allows {limit} in one allocation. Launch it on parts of the data, or allow races.",
                    self.bytes
                ));
            };
            let buffer = shadows.insert(match is_repeated {
                true => queue.scratch::<u8>(bytes)?,
                false => queue.zeros::<u8>(bytes)?,
            });
            if is_repeated {
                buffer.region().clear()?;
            }
            for (range, value) in self.fills {
                buffer.slice_mut(range)?.fill(value)?;
            }
        }
        Ok(InstrumentArguments {
            shadows,
            starts: self.starts,
            loop_limit: loop_limit.unwrap_or(u64::MAX),
        })
    }
}

/// Returns the length in bytes that the kernel takes a shadow's object to have.
fn length_of(shadow: &Shadow, range: &Range, arguments: &[Argument<'_>]) -> u64 {
    match shadow.size {
        ObjectSize::Bytes(bytes) => bytes,
        ObjectSize::Argument(parameter) => match arguments[parameter].0 {
            Kind::Image { pixels, .. } => pixels
                .layout
                .size
                .iter()
                .fold(PIXEL_BYTES, |bytes, &it| bytes.saturating_mul(it as u64)),
            _ => arguments[parameter].bytes(range),
        },
    }
}
