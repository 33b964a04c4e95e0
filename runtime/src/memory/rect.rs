//! Rectangles of memory that lies row by row, and transfers of them.

use super::{CopySide, Region, Slice, copy_on, host_vec, zero_padding};
use crate::DeviceType;
use crate::driver::{Command, Pitched};
use crate::error::{Result, counted, error};
use crate::queue::Footprint;
use std::mem::MaybeUninit;

/// A rectangle of elements, in one to three dimensions, within an array that lies row by row.
///
/// Sides are in the order width, height and depth. A plain `[width, height]` or `[width, height, depth]` is
/// the whole of an array of that size.
///
/// ```
/// use clbind::{Queue, Rect};
///
/// let matrix = Queue::new()?.upload(&[1, 2, 3, 4, 5, 6, 7, 8, 9])?;
/// let mut corner = [0; 4];
/// matrix.read_rect(Rect::new([2, 2]).at([1, 1]).within([3, 3]), &mut corner, [2, 2])?;
/// assert_eq!(corner, [5, 6, 8, 9]);
/// # Ok::<(), clbind::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Rect<const N: usize> {
    size: [usize; N],
    origin: [usize; N],
    array: [usize; N],
}

/// The example of [`Rect`] uses each of these methods.
impl<const N: usize> Rect<N> {
    /// Creates the rectangle that covers a whole array of this size, which may have one to three sides.
    pub fn new(size: [usize; N]) -> Self {
        const { assert!(N >= 1 && N <= 3, "a `Rect` has one, two or three sides") };
        Self {
            size,
            origin: [0; N],
            array: size,
        }
    }

    /// Moves the rectangle's first element to `origin`.
    pub fn at(self, origin: [usize; N]) -> Self {
        Self { origin, ..self }
    }

    /// Places the rectangle in a larger array, which has these sides.
    pub fn within(self, array: [usize; N]) -> Self {
        Self { array, ..self }
    }

    /// Returns where the rectangle lies in memory that has `len` elements of `element` bytes. Fails unless it
    /// lies inside its array, and the array inside that memory, which the error calls `what`.
    fn locate(self, what: &str, len: usize, element: usize) -> Result<RectLayout> {
        check_inside(what, self.origin, self.size, self.array)?;
        let needed = self
            .array
            .iter()
            .fold(1, |count: u128, &side| count.saturating_mul(side as u128));
        if needed > len as u128 {
            return Err(error!(
                InvalidArgument,
                "an array of {:?} has {}, but {what} has {len}. Give `within` the array's real sides.",
                self.array,
                counted(needed, "element")
            ));
        }
        let [x, y, z] = extend_to_three(self.origin, 0);
        let [width, height, _] = extend_to_three(self.array, 1);
        // An empty array's other sides may be huge, and are not used.
        let row = width.saturating_mul(element);
        let slice = row.saturating_mul(height);
        let parts = [
            x.saturating_mul(element),
            y.saturating_mul(row),
            z.saturating_mul(slice),
        ];
        let offset = parts.into_iter().fold(0, usize::saturating_add);
        Ok(RectLayout { offset, row, slice })
    }
}

impl<const N: usize> From<[usize; N]> for Rect<N> {
    fn from(size: [usize; N]) -> Self {
        Self::new(size)
    }
}

/// Extends `sides` to three dimensions with the value `missing`.
pub(crate) fn extend_to_three<const N: usize>(sides: [usize; N], missing: usize) -> [usize; 3] {
    std::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(missing))
}

/// Fails unless a part of this origin and size lies inside `whole`.
pub(crate) fn check_inside<const N: usize>(
    what: &str,
    origin: [usize; N],
    size: [usize; N],
    whole: [usize; N],
) -> Result<()> {
    let end = |axis: usize| origin[axis] as u128 + size[axis] as u128;
    let Some(axis) = (0..N).find(|&axis| end(axis) > whole[axis] as u128) else {
        return Ok(());
    };
    Err(error!(
        InvalidArgument,
        "the region of {size:?} at {origin:?} reaches to {} in {}, but {what} of {whole:?} ends at {}. Keep \
         the region inside.",
        end(axis),
        ["x", "y", "z"][axis],
        whole[axis]
    ))
}

/// Where a rectangle lies in memory: the offset of its first byte, and the bytes from row to row and from slice
/// to slice.
#[derive(Clone, Copy)]
struct RectLayout {
    offset: usize,
    row: usize,
    slice: usize,
}

impl RectLayout {
    /// Returns the position as OpenCL takes it, for memory that starts `start` bytes into its buffer.
    fn pitched(self, start: usize) -> Pitched {
        let Self { offset, row, slice } = self;
        let slices = (start + offset) / slice;
        let rest = (start + offset) % slice;
        let origin = [rest % row, rest / row, slices];
        Pitched { origin, row, slice }
    }

    /// Returns the bytes of a rectangle of this size, in memory that starts `start` bytes into its buffer.
    fn footprint(self, start: usize, size: [usize; 3]) -> Footprint {
        Footprint {
            start: start + self.offset,
            size,
            row_pitch: self.row,
            slice_pitch: self.slice,
        }
    }

    /// Returns the layout of a rectangle of this size that fills its memory without gaps.
    fn dense([row, height, _]: [usize; 3]) -> Self {
        let offset = 0;
        let slice = row * height;
        Self { offset, row, slice }
    }
}

/// The source or the target of a transfer of a rectangle.
#[derive(Clone, Copy)]
struct RectSide<const N: usize> {
    rect: Rect<N>,
    /// What an error calls the memory that holds the rectangle.
    name: &'static str,
    /// The number of elements in that memory.
    len: usize,
}

impl<const N: usize> RectSide<N> {
    fn new(rect: impl Into<Rect<N>>, name: &'static str, len: usize) -> Self {
        Self {
            rect: rect.into(),
            name,
            len,
        }
    }
}

/// Checks both sides of a transfer. Returns their layouts, and their common size with its width in bytes, or
/// `None` if they are empty.
fn locate_both<T, const N: usize>(
    from: RectSide<N>,
    to: RectSide<N>,
) -> Result<Option<(RectLayout, RectLayout, [usize; 3])>> {
    let size = to.rect.size;
    if from.rect.size != size {
        return Err(error!(
            InvalidArgument,
            "the region of {} is {:?}, but that of {} is {size:?}. Make them the same size.",
            from.name,
            from.rect.size,
            to.name
        ));
    }
    let [width, height, depth] = extend_to_three(size, 1);
    let element = size_of::<T>();
    let from = from.rect.locate(from.name, from.len, element)?;
    let to = to.rect.locate(to.name, to.len, element)?;
    Ok((!size.contains(&0)).then(|| (from, to, [width * element, height, depth])))
}

const DEVICE: &str = "the device's array";
const HOST: &str = "the host's array";

impl<T: DeviceType> Slice<T> {
    /// Copies the rectangle `from` of this memory to the rectangle `to` of `host`. [`Rect`] has an example.
    ///
    /// # Errors
    /// Returns an error if the rectangles' sizes differ, one does not lie inside its memory, or the driver or
    /// earlier work fails.
    pub fn read_rect<const N: usize>(
        &self,
        from: impl Into<Rect<N>>,
        host: &mut [T],
        to: impl Into<Rect<N>>,
    ) -> Result<()> {
        let both = locate_both::<T, N>(
            RectSide::new(from, DEVICE, self.len()),
            RectSide::new(to, HOST, host.len()),
        )?;
        let Some((from, to, size)) = both else {
            return Ok(());
        };
        let Some((memory, start)) = self.region().start() else {
            return Ok(());
        };
        let marks = &self.region().order().marks;
        marks.report(from.footprint(start, size))?;
        let command = Command::ReadRect {
            from: (memory, from.pitched(start)),
            to: (host.as_mut_ptr().cast(), to.pitched(0)),
            size,
        };
        // SAFETY: both rectangles lie inside their memory, and every bit pattern is a `T`.
        self.region()
            .block_on(false, |queue| unsafe { queue.run(command) })
    }

    /// Overwrites the rectangle `to` of this memory with the rectangle `from` of `host`.
    ///
    /// ```
    /// use clbind::{Queue, Rect};
    ///
    /// let mut matrix = Queue::new()?.zeros(6)?;
    /// matrix.write_rect(Rect::new([1, 2]).at([2, 0]).within([3, 2]), &[7, 8], [1, 2])?;
    /// assert_eq!(matrix.to_vec()?, [0, 0, 7, 0, 0, 8]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the rectangles' sizes differ, one does not lie inside its memory, or the driver or
    /// earlier work fails.
    pub fn write_rect<const N: usize>(
        &mut self,
        to: impl Into<Rect<N>>,
        host: &[T],
        from: impl Into<Rect<N>>,
    ) -> Result<()> {
        let both = locate_both::<T, N>(
            RectSide::new(from, HOST, host.len()),
            RectSide::new(to, DEVICE, self.len()),
        )?;
        let Some((mut from, to, size)) = both else {
            return Ok(());
        };
        let region = self.region_to_write()?;
        let Some((memory, start)) = region.start() else {
            return Ok(());
        };
        // SAFETY: the slice covers exactly the bytes of `host`, and `MaybeUninit` may hold padding.
        let mut bytes: &[MaybeUninit<u8>] =
            unsafe { std::slice::from_raw_parts(host.as_ptr().cast(), size_of_val(host)) };
        let mut cleaned;
        if T::SHAPE.has_padding {
            cleaned = host_vec(size.iter().product())?;
            for row in 0..size[1] * size[2] {
                let first = from.offset + row / size[1] * from.slice + row % size[1] * from.row;
                cleaned.extend_from_slice(&bytes[first..first + size[0]]);
            }
            zero_padding(T::SHAPE, &mut cleaned);
            bytes = &cleaned;
            from = RectLayout::dense(size);
        }
        let command = Command::WriteRect {
            from: (bytes.as_ptr().cast(), from.pitched(0)),
            to: (memory, to.pitched(start)),
            size,
        };
        // SAFETY: both rectangles lie inside their memory.
        region.block_on(true, |queue| unsafe { queue.run(command) })?;
        let marks = &region.order().marks;
        marks.note_overwritten(to.footprint(start, size));
        Ok(())
    }

    /// Overwrites the rectangle `to` of this memory with the rectangle `from` of other memory of the same
    /// device.
    ///
    /// ```
    /// use clbind::{Queue, Rect};
    ///
    /// let queue = Queue::new()?;
    /// let matrix = queue.upload(&[1, 2, 3, 4])?;
    /// let mut column = queue.zeros(2)?;
    /// column.copy_rect_from([1, 2], &matrix, Rect::new([1, 2]).within([2, 2]))?;
    /// assert_eq!(column.to_vec()?, [1, 3]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the devices or the rectangles' sizes differ, a rectangle does not lie inside its
    /// memory, or the driver or earlier work fails.
    pub fn copy_rect_from<const N: usize>(
        &mut self,
        to: impl Into<Rect<N>>,
        source: &Self,
        from: impl Into<Rect<N>>,
    ) -> Result<()> {
        let both = locate_both::<T, N>(
            RectSide::new(from, "the source's array", source.len()),
            RectSide::new(to, "this memory's array", self.len()),
        )?;
        let target = self.region_to_write()?;
        let source = source.region();
        target.check_source(source.device())?;
        let Some((from, to, size)) = both else {
            return Ok(());
        };
        if !target.shares_allocation_with(source) {
            return copy(source, from, target, to, size);
        }
        // Within one buffer OpenCL asks for equal pitches, and drivers disagree on what overlaps.
        let between = Region::allocate(&target.order().default_queue(), size.iter().product(), 1)?;
        copy(source, from, &between, RectLayout::dense(size), size)?;
        copy(&between, RectLayout::dense(size), target, to, size)
    }
}

/// Copies a rectangle of `size` from `source` to `target`. It must lie inside each of the two regions.
fn copy(
    source: &Region,
    from: RectLayout,
    target: &Region,
    to: RectLayout,
    size: [usize; 3],
) -> Result<()> {
    let Some((source_memory, source_start)) = source.start() else {
        return Ok(());
    };
    let Some((target_memory, target_start)) = target.start() else {
        return Ok(());
    };
    let command = Command::CopyRect {
        from: (source_memory, from.pitched(source_start)),
        to: (target_memory, to.pitched(target_start)),
        size,
    };
    let from = CopySide {
        order: source.order(),
        footprint: from.footprint(source_start, size),
    };
    let to = CopySide {
        order: target.order(),
        footprint: to.footprint(target_start, size),
    };
    // SAFETY: the command has no host pointers, reads only `source` and writes only `target`.
    unsafe { copy_on(&target.order().default_queue(), from, to, command) }
}
