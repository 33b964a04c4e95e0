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

/// The example above uses each of these.
impl<const N: usize> Rect<N> {
    /// The whole of an array of this size. It may have one to three sides.
    pub fn new(size: [usize; N]) -> Self {
        const { assert!(N >= 1 && N <= 3, "a `Rect` has one, two or three sides") };
        Self {
            size,
            origin: [0; N],
            array: size,
        }
    }

    /// Moves its first element to `origin`.
    pub fn at(self, origin: [usize; N]) -> Self {
        Self { origin, ..self }
    }

    /// Places it in a larger array, which has these sides.
    pub fn within(self, array: [usize; N]) -> Self {
        Self { array, ..self }
    }

    /// Fails unless it lies in its array, and that in `len` elements of `what`.
    fn placed(self, what: &str, len: usize, element: usize) -> Result<Placed> {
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
        let ([x, y, z], [width, height, _]) = (in_three(self.origin, 0), in_three(self.array, 1));
        // An empty array's other sides may be huge, and are not used.
        let row = width.saturating_mul(element);
        let slice = row.saturating_mul(height);
        let parts = [
            x.saturating_mul(element),
            y.saturating_mul(row),
            z.saturating_mul(slice),
        ];
        let offset = parts.into_iter().fold(0, usize::saturating_add);
        Ok(Placed { offset, row, slice })
    }
}

impl<const N: usize> From<[usize; N]> for Rect<N> {
    fn from(size: [usize; N]) -> Self {
        Self::new(size)
    }
}

pub(crate) fn in_three<const N: usize>(sides: [usize; N], missing: usize) -> [usize; 3] {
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

/// A rectangle's first byte, and the bytes from row to row and from slice to slice.
#[derive(Clone, Copy)]
struct Placed {
    offset: usize,
    row: usize,
    slice: usize,
}

impl Placed {
    /// For memory that starts `start` bytes into its buffer.
    fn pitched(self, start: usize) -> Pitched {
        let Self { offset, row, slice } = self;
        let (slices, rest) = ((start + offset) / slice, (start + offset) % slice);
        let origin = [rest % row, rest / row, slices];
        Pitched { origin, row, slice }
    }

    /// The bytes of a rectangle of this size, in memory that starts `start` bytes into its buffer.
    fn footprint(self, start: usize, size: [usize; 3]) -> Footprint {
        Footprint {
            start: start + self.offset,
            size,
            row_pitch: self.row,
            slice_pitch: self.slice,
        }
    }

    fn dense([row, height, _]: [usize; 3]) -> Self {
        let (offset, slice) = (0, row * height);
        Self { offset, row, slice }
    }
}

/// The two rectangles, and their size with its width in bytes. `None` if they are empty.
fn pair<T, const N: usize>(
    (from, from_name, from_len): (Rect<N>, &str, usize),
    (to, to_name, to_len): (Rect<N>, &str, usize),
) -> Result<Option<(Placed, Placed, [usize; 3])>> {
    if from.size != to.size {
        return Err(error!(
            InvalidArgument,
            "the region of {from_name} is {:?}, but that of {to_name} is {:?}. Make them the same size.",
            from.size,
            to.size
        ));
    }
    let ([width, height, depth], element) = (in_three(to.size, 1), size_of::<T>());
    let placed = (
        from.placed(from_name, from_len, element)?,
        to.placed(to_name, to_len, element)?,
    );
    Ok((!to.size.contains(&0)).then(|| (placed.0, placed.1, [width * element, height, depth])))
}

const DEVICE: &str = "the device's array";
const HOST: &str = "the host's array";

impl<T: DeviceType> Slice<T> {
    /// Copies the rectangle `from` of this memory to the rectangle `to` of `host`. [`Rect`] has an example.
    ///
    /// # Errors
    /// If their sizes differ, one does not lie inside its memory, or the driver or earlier work fails.
    pub fn read_rect<const N: usize>(
        &self,
        from: impl Into<Rect<N>>,
        host: &mut [T],
        to: impl Into<Rect<N>>,
    ) -> Result<()> {
        let both = pair::<T, N>(
            (from.into(), DEVICE, self.len()),
            (to.into(), HOST, host.len()),
        )?;
        let (Some((from, to, size)), Some((memory, start))) = (both, self.region().start()) else {
            return Ok(());
        };
        let marks = &self.region().order().marks;
        marks.report(from.footprint(start, size))?;
        let command = Command::ReadRect {
            from: (memory, from.pitched(start)),
            to: (host.as_mut_ptr().cast(), to.pitched(0)),
            size,
        };
        // SAFETY: both rectangles lie inside, and every bit pattern is a `T`.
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
    /// As for [`read_rect`](Self::read_rect).
    pub fn write_rect<const N: usize>(
        &mut self,
        to: impl Into<Rect<N>>,
        host: &[T],
        from: impl Into<Rect<N>>,
    ) -> Result<()> {
        let both = pair::<T, N>(
            (from.into(), HOST, host.len()),
            (to.into(), DEVICE, self.len()),
        )?;
        let (Some((mut from, to, size)), Some((memory, start))) = (both, self.region().start())
        else {
            return Ok(());
        };
        // SAFETY: these are the bytes of `host`, and `MaybeUninit` may hold padding.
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
            (bytes, from) = (&cleaned, Placed::dense(size));
        }
        let command = Command::WriteRect {
            from: (bytes.as_ptr().cast(), from.pitched(0)),
            to: (memory, to.pitched(start)),
            size,
        };
        let region = self.region();
        // SAFETY: both rectangles lie inside.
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
    /// let (matrix, mut column) = (queue.upload(&[1, 2, 3, 4])?, queue.zeros(2)?);
    /// column.copy_rect_from([1, 2], &matrix, Rect::new([1, 2]).within([2, 2]))?;
    /// assert_eq!(column.to_vec()?, [1, 3]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the devices differ, and as for [`read_rect`](Self::read_rect).
    pub fn copy_rect_from<const N: usize>(
        &mut self,
        to: impl Into<Rect<N>>,
        source: &Self,
        from: impl Into<Rect<N>>,
    ) -> Result<()> {
        let both = pair::<T, N>(
            (from.into(), "the source's array", source.len()),
            (to.into(), "this memory's array", self.len()),
        )?;
        let (target, source) = (self.region(), source.region());
        target.check_source(source.device())?;
        let Some((from, to, size)) = both else {
            return Ok(());
        };
        if !target.shares_allocation_with(source) {
            return copy((source, from), (target, to), size);
        }
        // Within one buffer OpenCL asks for equal pitches, and drivers disagree on what overlaps.
        let between = Region::allocate(&target.order().home(), size.iter().product(), 1)?;
        copy((source, from), (&between, Placed::dense(size)), size)?;
        copy((&between, Placed::dense(size)), (target, to), size)
    }
}

/// Each rectangle lies inside its region.
fn copy(
    (source, from): (&Region, Placed),
    (target, to): (&Region, Placed),
    size: [usize; 3],
) -> Result<()> {
    let (Some(reading), Some(writing)) = (source.start(), target.start()) else {
        return Ok(());
    };
    let command = Command::CopyRect {
        from: (reading.0, from.pitched(reading.1)),
        to: (writing.0, to.pitched(writing.1)),
        size,
    };
    let from = CopySide {
        order: source.order(),
        footprint: from.footprint(reading.1, size),
    };
    let to = CopySide {
        order: target.order(),
        footprint: to.footprint(writing.1, size),
    };
    // SAFETY: it is a copy between these two.
    unsafe { copy_on(&target.order().home(), from, to, command) }
}
