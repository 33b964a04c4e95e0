//! Views of buffers and images that opencl3 goes on owning.

use crate::driver::check_one_library;
use crate::error::{Result, error};
use crate::image::Image;
use crate::memory::Region;
use crate::queue::Ownership;
use crate::{DeviceType, Queue, Slice, View, ViewMut};
use opencl3::memory::{self, CL_MEM_READ_ONLY, ClMem};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// opencl3's `Buffer` or `Image`, which [`Queue::view_opencl3`] lends as a `Target`.
///
/// The target is a [`Slice`], or one of the image types, such as [`Image2d`](crate::Image2d). No other type
/// can implement this trait.
pub trait Opencl3Memory<Target: ?Sized>: sealed::Sealed {
    /// The shared view: [`View`] or [`Opencl3Image`].
    type View<'a>
    where
        Self: 'a;

    /// The exclusive view: [`ViewMut`] or [`Opencl3ImageMut`].
    type ViewMut<'a>
    where
        Self: 'a;

    #[doc(hidden)]
    fn lend(&self, queue: &Queue, _: sealed::Token) -> Result<Self::View<'_>>;

    #[doc(hidden)]
    fn lend_mut(&mut self, queue: &Queue, _: sealed::Token) -> Result<Self::ViewMut<'_>>;
}

mod sealed {
    pub trait Sealed {}
    impl<T> Sealed for opencl3::memory::Buffer<T> {}
    impl Sealed for opencl3::memory::Image {}

    /// Keeps other crates from calling the trait's methods.
    pub struct Token;
}

impl Queue {
    /// Lends a buffer or an image of opencl3's to launches and reads, with no copy and no wait.
    ///
    /// A buffer gives a [`View`]. An image gives an [`Opencl3Image`], whose kind is inferred from its use. The
    /// memory must be of this queue's context, as it is if the queue was converted from opencl3's. Work on
    /// the view comes after all that this queue was given so far, through either crate. Work that opencl3 has
    /// given to another queue must have finished. Memory that was never written holds arbitrary numbers.
    ///
    /// A kernel that is given only a part of a view gets a temporary copy. It also gets a copy of a buffer that was
    /// made `CL_MEM_WRITE_ONLY`, since the kernel may read it. [`with_mapped`](Slice::with_mapped) copies too. Flags
    /// such as `CL_MEM_HOST_NO_ACCESS` make the host's reads and writes fail, as in opencl3.
    ///
    /// ```
    /// use clbind::opencl3::memory::Buffer;
    /// use clbind::{Queue, Slice, kernel};
    ///
    /// #[kernel(src = "kernel void add(global int *y, global const int *x) {
    ///     y[get_global_id(0)] += x[get_global_id(0)];
    /// }")]
    /// #[grid(y.len())]
    /// fn add(y: &mut Slice<i32>, x: &Slice<i32>);
    ///
    /// # fn main() -> clbind::Result<()> {
    /// let queue = Queue::new()?;
    /// let x: Buffer<i32> = queue.upload(&[1, 2])?.into_opencl3()?;
    /// let mut y: Buffer<i32> = queue.upload(&[10, 20])?.into_opencl3()?;
    /// add(&queue, &mut queue.view_opencl3_mut(&mut y)?, &queue.view_opencl3(&x)?)?;
    /// assert_eq!(queue.view_opencl3(&y)?.to_vec()?, [11, 22]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// Returns an error if the memory is of another context, is an image of another kind, or lies over host memory
    /// that is misaligned. It also fails if the memory overlaps other memory that clbind may write, as a
    /// sub-buffer can, or if clbind and opencl3 use two OpenCL libraries.
    pub fn view_opencl3<'a, Target: ?Sized, M: Opencl3Memory<Target>>(
        &self,
        memory: &'a M,
    ) -> Result<M::View<'a>> {
        check_one_library()?;
        memory.lend(self, sealed::Token)
    }

    /// Lends a buffer or an image of opencl3's for writing. [`view_opencl3`](Self::view_opencl3) has the
    /// conditions and an example.
    ///
    /// The view may be dropped at once: all that this queue is given after the drop comes after the work on it.
    /// opencl3's reads know nothing of [faults](crate::ErrorKind::Fault), so call [`finish`](Self::finish)
    /// before you trust what they give. A read of a later view returns the fault too.
    ///
    /// # Errors
    /// Returns an error where `view_opencl3` would, and if a buffer was made `CL_MEM_READ_ONLY` or overlaps any
    /// that clbind is using.
    pub fn view_opencl3_mut<'a, Target: ?Sized, M: Opencl3Memory<Target>>(
        &self,
        memory: &'a mut M,
    ) -> Result<M::ViewMut<'a>> {
        check_one_library()?;
        memory.lend_mut(self, sealed::Token)
    }
}

impl<T: DeviceType> Opencl3Memory<Slice<T>> for memory::Buffer<T> {
    type View<'a> = View<'a, T>;
    type ViewMut<'a> = ViewMut<'a, T>;

    fn lend(&self, queue: &Queue, _: sealed::Token) -> Result<View<'_, T>> {
        borrow_buffer(queue, self, Ownership::Shared).map(View::new)
    }

    fn lend_mut(&mut self, queue: &Queue, _: sealed::Token) -> Result<ViewMut<'_, T>> {
        borrow_buffer(queue, self, Ownership::Exclusive).map(ViewMut::new)
    }
}

/// Returns a region for all of opencl3's buffer. The use is registered, so that it is ordered after earlier uses of
/// the same bytes, and conflicting uses are refused while it lasts.
fn borrow_buffer<T: DeviceType>(
    queue: &Queue,
    buffer: &memory::Buffer<T>,
    ownership: Ownership,
) -> Result<Region> {
    // SAFETY: opencl3's buffer owns a live handle.
    let memory = unsafe { queue.adopt_buffer::<T>(buffer.get()) }?;
    if ownership == Ownership::Exclusive && memory.flags()? & CL_MEM_READ_ONLY != 0 {
        return Err(error!(
            InvalidArgument,
            "the buffer was made with CL_MEM_READ_ONLY, so kernels may not write it. Use `view_opencl3`, or make \
             it with CL_MEM_READ_WRITE."
        ));
    }
    let region = Region::borrow(queue, memory)?;
    region.lease(ownership, Some(std::ptr::from_ref(buffer).addr()))?;
    Ok(region)
}

impl<I: Image> Opencl3Memory<I> for memory::Image {
    type View<'a> = Opencl3Image<'a, I>;
    type ViewMut<'a> = Opencl3ImageMut<'a, I>;

    fn lend(&self, queue: &Queue, _: sealed::Token) -> Result<Opencl3Image<'_, I>> {
        Ok(Opencl3Image {
            image: borrow_image(queue, self, Ownership::Shared)?,
            borrow: PhantomData,
        })
    }

    fn lend_mut(&mut self, queue: &Queue, _: sealed::Token) -> Result<Opencl3ImageMut<'_, I>> {
        Ok(Opencl3ImageMut {
            image: borrow_image(queue, self, Ownership::Exclusive)?,
            borrow: PhantomData,
        })
    }
}

/// Wraps opencl3's image as an `I`, with a lease: a registration that orders this use of the memory and refuses
/// conflicting ones. The lease is inside the `I`, so it moves with that value even if `mem::swap` takes the value
/// out of its view.
fn borrow_image<I: Image>(queue: &Queue, image: &memory::Image, ownership: Ownership) -> Result<I> {
    // SAFETY: the handle is live. The call of `lease` below orders clbind's work on the memory, and keeps other
    // handles to that memory out of a launch that writes it. Each launch checks the image's flags.
    let image = unsafe { I::adopt(queue, image.get()) }?;
    let pixels = image.pixels();
    let bytes = pixels.layout.bytes();
    pixels.order.lease(&pixels.memory, bytes, ownership, None)?;
    Ok(image)
}

/// A shared borrow of an image of opencl3's. It derefs to the image type `I`.
///
/// Write `&*` for a view that is made inside a call, since Rust does not deref the result of a `?` there by itself.
///
/// ```
/// use clbind::opencl3::memory::Image;
/// use clbind::{Image2d, Queue, Result, kernel};
///
/// #[kernel(src = "kernel void invert(write_only image2d_t to, read_only image2d_t from) {
///     int2 at = (int2)(get_global_id(0), get_global_id(1));
///     write_imagef(to, at, 1.0f - read_imagef(from, at));
/// }")]
/// fn invert(to: &mut Image2d, from: &Image2d);
///
/// fn invert_theirs(queue: &Queue, size: [usize; 2], to: &mut Image, from: &Image) -> Result<()> {
///     invert(queue, size, &mut *queue.view_opencl3_mut(to)?, &*queue.view_opencl3(from)?)
/// }
/// # fn main() {}
/// ```
#[derive(Debug)]
pub struct Opencl3Image<'a, I> {
    image: I,
    borrow: PhantomData<&'a ()>,
}

/// An exclusive borrow of an image of opencl3's. It derefs to the image type `I`.
///
/// ```
/// use clbind::opencl3::memory::Image;
/// use clbind::{Image2d, Queue, Result};
///
/// fn paint_red(queue: &Queue, image: &mut Image) -> Result<()> {
///     queue.view_opencl3_mut::<Image2d, _>(image)?.fill([255u8, 0, 0, 255])
/// }
/// ```
#[derive(Debug)]
pub struct Opencl3ImageMut<'a, I> {
    image: I,
    borrow: PhantomData<&'a mut ()>,
}

/// An empty `Drop` makes the borrow last until the drop, which is when the image can be lent for writing again.
impl<I> Drop for Opencl3Image<'_, I> {
    fn drop(&mut self) {}
}

/// An empty `Drop` makes the borrow last until the drop, which is when the image can be lent again.
impl<I> Drop for Opencl3ImageMut<'_, I> {
    fn drop(&mut self) {}
}

impl<I> Deref for Opencl3Image<'_, I> {
    type Target = I;

    fn deref(&self) -> &I {
        &self.image
    }
}

impl<I> Deref for Opencl3ImageMut<'_, I> {
    type Target = I;

    fn deref(&self) -> &I {
        &self.image
    }
}

impl<I> DerefMut for Opencl3ImageMut<'_, I> {
    fn deref_mut(&mut self) -> &mut I {
        &mut self.image
    }
}
