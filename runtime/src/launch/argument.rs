//! Arguments with their types erased, and the Rust types that become them.

#![allow(missing_docs, reason = "public only for generated code")]

use super::Local;
use super::local::Count;
use crate::driver::Range;
use crate::image::{Image, Pixels};
use crate::memory::Region;
use crate::queue::Claim;
use crate::types::{MacroValue, Shape, bytes_without_padding};
use crate::{Buffer, DeviceType, Integer, Sampler, Slice, Var};
use clbind_model::{Number, Scalar};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// One argument of a launch.
#[derive(Clone, Copy)]
pub struct Argument<'a>(pub(super) Kind<'a>);

/// The forms that an argument can have.
// `repr(u8)` gives the enum a separate tag, which is quicker to test than one that is packed into a field.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Kind<'a> {
    Value(&'a [MaybeUninit<u8>], &'static Shape),
    /// The value of a `#[define]` macro, or an integer that an attribute computes at launch.
    Number(Number),
    Device {
        region: &'a Region,
        len: usize,
        element: &'static Shape,
        writes: bool,
    },
    Host(Host<'a>),
    Null,
    Local(Count, &'static Shape),
    Image {
        pixels: &'a Pixels,
        writes: bool,
    },
    Sampler(&'a Sampler),
}

/// Host memory that a launch borrows. `start` may be written through only if `writes` is set.
#[derive(Clone, Copy)]
pub(super) struct Host<'a> {
    pub start: *mut u8,
    pub len: usize,
    pub element: &'static Shape,
    pub writes: bool,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Argument<'a> {
    /// Makes an argument that is passed by value, and zeroes the value's padding.
    ///
    /// # Safety
    /// `T` is a [`DeviceType`] of this shape.
    #[inline]
    pub unsafe fn value<T>(value: &'a mut T, shape: &'static Shape) -> Self {
        // SAFETY: the caller guarantees that `T` is a `DeviceType` of this shape.
        let bytes = unsafe { bytes_without_padding(shape, value) };
        Self(Kind::Value(bytes, shape))
    }

    #[inline]
    pub fn image<I: Image>(image: &'a I) -> Self {
        let pixels = image.pixels();
        let writes = false;
        Self(Kind::Image { pixels, writes })
    }

    #[inline]
    pub fn image_mut<I: Image>(image: &'a mut I) -> Self {
        let pixels = image.pixels();
        let writes = true;
        Self(Kind::Image { pixels, writes })
    }

    #[inline]
    pub fn sampler(sampler: &'a Sampler) -> Self {
        Self(Kind::Sampler(sampler))
    }

    #[inline]
    pub fn macro_value<T: MacroValue>(value: T) -> Self {
        Self(Kind::Number(value.number()))
    }

    /// Returns a placeholder for an integer argument whose value an attribute computes at launch.
    #[inline]
    pub fn computed<T: DeviceType>() -> Self {
        Self::zero(T::SHAPE.integer().unwrap_or(Scalar::Int))
    }

    /// Returns a placeholder for a `#[define]` macro whose value an attribute computes at launch.
    #[inline]
    pub fn computed_macro<T: MacroValue>() -> Self {
        Self::zero(T::KIND)
    }

    /// Returns a placeholder for local memory whose length an attribute computes at launch.
    #[inline]
    pub fn computed_local<L: LocalMemory>() -> Self {
        Local::<L::Element>::len(0).into_argument()
    }

    /// Returns a placeholder for a pointer that gets the memory of another argument.
    #[inline]
    pub fn same_as_another() -> Self {
        Self(Kind::Null)
    }

    /// Returns the same memory as a second argument, which may write it only if this one and `writes` both allow that.
    pub(super) fn second(mut self, writes: bool) -> Self {
        match &mut self.0 {
            Kind::Device { writes: own, .. } | Kind::Host(Host { writes: own, .. }) => {
                *own &= writes
            }
            _ => {}
        }
        self
    }

    /// Whether the kernel may write the argument. That is so for all but memory and images that are lent for reading.
    #[inline]
    pub(super) fn may_be_written(&self) -> bool {
        match self.0 {
            Kind::Device { writes, .. } | Kind::Image { writes, .. } => writes,
            Kind::Host(host) => host.writes,
            _ => true,
        }
    }

    /// Whether two arguments are the same range of memory.
    pub(super) fn is_same_memory_as(&self, other: &Self) -> bool {
        match (self.0, other.0) {
            (Kind::Device { region: a, .. }, Kind::Device { region: b, .. }) => a.is_same_as(b),
            (Kind::Host(a), Kind::Host(b)) => {
                a.start == b.start && self.memory_bytes() == other.memory_bytes()
            }
            _ => false,
        }
    }

    #[inline]
    fn zero(scalar: Scalar) -> Self {
        Self(Kind::Number(Number { scalar, bits: 0 }))
    }

    #[inline]
    fn host<T: DeviceType>(elements: *const [T], writes: bool) -> Self {
        Self(Kind::Host(Host {
            start: elements.cast::<u8>().cast_mut(),
            len: elements.len(),
            element: T::SHAPE,
            writes,
            borrow: PhantomData,
        }))
    }

    #[inline]
    fn device<T: DeviceType>(slice: &'a Slice<T>, writes: bool) -> Self {
        Self(Kind::Device {
            region: slice.region(),
            len: slice.len(),
            element: T::SHAPE,
            writes,
        })
    }

    /// Returns the argument's value, if it is an integer or a macro's value.
    #[inline]
    pub(super) fn number(&self) -> Option<Number> {
        match self.0 {
            Kind::Number(number) => Some(number),
            Kind::Value(_, shape) => Some(self.integer_at(0, shape.integer()?)),
            _ => None,
        }
    }

    /// Returns the integer of type `scalar` at `offset` in a by-value argument, or converts an argument that is
    /// a number to that type. The result is 0 if the argument has no such bytes.
    #[inline]
    pub(super) fn integer_at(&self, offset: usize, scalar: Scalar) -> Number {
        let bytes = match self.0 {
            Kind::Number(number) if number.scalar == scalar => return number,
            Kind::Number(number) => {
                // The `#if` branch that the device takes may make the parameter signed where the Rust function has it
                // unsigned, or the reverse.
                let spare = 64 - 8 * scalar.size();
                let bits = match scalar.is_signed_integer() {
                    true => ((number.bits << spare) as i64 >> spare) as u64,
                    false => number.bits << spare >> spare,
                };
                return Number { scalar, bits };
            }
            Kind::Value(bytes, _) if offset + scalar.size() <= bytes.len() => {
                bytes[offset..].as_ptr()
            }
            _ => return Number { scalar, bits: 0 },
        };
        // SAFETY: the integer's bytes lie inside the value, and belong to an integer or to padding, which has
        // been zeroed.
        let bits = unsafe {
            match scalar {
                Scalar::Char => bytes.cast::<i8>().read() as u64,
                Scalar::Uchar => bytes.cast::<u8>().read().into(),
                Scalar::Short => bytes.cast::<i16>().read_unaligned() as u64,
                Scalar::Ushort => bytes.cast::<u16>().read_unaligned().into(),
                Scalar::Int => bytes.cast::<i32>().read_unaligned() as u64,
                Scalar::Uint => bytes.cast::<u32>().read_unaligned().into(),
                _ => bytes.cast::<u64>().read_unaligned(),
            }
        };
        Number { scalar, bits }
    }

    /// Returns the size in bytes of the memory that a pointer argument refers to, and 0 for other arguments.
    pub(super) fn bytes(&self, range: &Range) -> u64 {
        match self.0 {
            Kind::Local(count, element) => count.len(range.local) as u64 * element.size as u64,
            _ => self.memory_bytes() as u64,
        }
    }

    /// Returns the size in bytes of device or host memory, and 0 for other arguments.
    pub(super) fn memory_bytes(&self) -> usize {
        match self.0 {
            Kind::Device { region, .. } => region.bytes(),
            Kind::Host(host) => host.len * host.element.size,
            _ => 0,
        }
    }

    /// Returns how many bytes into the driver's buffer device memory starts. It is 0 for empty memory and other arguments.
    pub(super) fn offset(&self) -> u64 {
        match self.0 {
            Kind::Device { region, .. } => region.start().map_or(0, |(_, offset)| offset as u64),
            _ => 0,
        }
    }

    /// Returns an image's size along `axis`, a sampler's flags, or 0 for other arguments.
    pub(super) fn extent(&self, axis: usize) -> usize {
        match self.0 {
            Kind::Image { pixels, .. } => pixels.layout.size[axis],
            Kind::Sampler(sampler) => sampler.flags as usize,
            _ => 0,
        }
    }

    /// Returns which allocation the launch uses through this argument and whether it may write it, so that the launch
    /// can be ordered after other queues' work. The result is `None` unless the argument is device memory or an
    /// image.
    #[inline]
    pub(super) fn claim(&self) -> Option<Claim<'a>> {
        let (order, writes) = match self.0 {
            Kind::Device { region, writes, .. } => (region.order(), writes),
            Kind::Image { pixels, writes } => (&pixels.order, writes),
            _ => return None,
        };
        Some(Claim { order, writes })
    }

    /// For device memory or an image, returns which allocation the launch uses and whether it may write it, with the
    /// range of the allocation's bytes that the kernel can reach.
    #[inline]
    pub(super) fn claimed_bytes(&self) -> Option<(Claim<'a>, std::ops::Range<usize>)> {
        let bytes = match self.0 {
            Kind::Device { region, .. } => region.range(),
            Kind::Image { pixels, .. } => 0..pixels.layout.bytes(),
            _ => return None,
        };
        Some((self.claim()?, bytes))
    }
}

/// The types that a field of a parameter may have if an attribute uses it.
#[diagnostic::on_unimplemented(
    message = "this field is `{Self}`, and attributes compute with integers only",
    label = "use an integer field, or add a `#[host]` parameter"
)]
pub trait IntegerField: DeviceType {}

#[diagnostic::do_not_recommend]
impl<T: Integer> IntegerField for T {}

/// Turns the value of a parameter's field into an argument that attributes can compute with.
#[inline]
pub fn field<'a, T: IntegerField>(mut value: T) -> Argument<'a> {
    // SAFETY: `T` is a `DeviceType`, and `T::SHAPE` is its shape.
    let number = unsafe { Argument::value(&mut value, T::SHAPE) }.number();
    Argument(number.map_or(Kind::Null, Kind::Number))
}

/// A type whose references can be passed for a `global` or `constant` pointer.
///
/// # Safety
/// Both methods return memory that holds elements of `Element`, and only the argument from `exclusive` is
/// writable.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not memory that a kernel can point to",
    label = "expected `Slice<T>`, `Buffer<T>`, `Var<T>`, `[T]` or `T`, where `T` is a `DeviceType`"
)]
pub unsafe trait Memory {
    type Element: DeviceType;
    fn shared(&self) -> Argument<'_>;
    fn exclusive(&mut self) -> Argument<'_>;
}

macro_rules! device_memory {
    ($($owner:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: the type is a `Slice<T>` or derefs to one, and only `exclusive` makes a writable argument.
        unsafe impl<T: DeviceType> Memory for $owner {
            type Element = T;

            #[inline]
            fn shared(&self) -> Argument<'_> {
                Argument::device(self, false)
            }

            #[inline]
            fn exclusive(&mut self) -> Argument<'_> {
                Argument::device(self, true)
            }
        }
    )+};
}
device_memory!(Slice<T>, Buffer<T>, Var<T>);

#[diagnostic::do_not_recommend]
// SAFETY: the pointer that is written through comes from `&mut self`.
unsafe impl<T: DeviceType> Memory for [T] {
    type Element = T;

    #[inline]
    fn shared(&self) -> Argument<'_> {
        Argument::host(self, false)
    }

    #[inline]
    fn exclusive(&mut self) -> Argument<'_> {
        Argument::host(std::ptr::from_mut(self), true)
    }
}

#[diagnostic::do_not_recommend]
// SAFETY: the value is passed as a slice of one element, which is writable only if it comes from `&mut self`.
unsafe impl<T: DeviceType> Memory for T {
    type Element = T;

    #[inline]
    fn shared(&self) -> Argument<'_> {
        std::slice::from_ref(self).shared()
    }

    #[inline]
    fn exclusive(&mut self) -> Argument<'_> {
        std::slice::from_mut(self).exclusive()
    }
}

/// A Rust parameter that stands for a `global` or `constant` pointer.
///
/// # Safety
/// The argument holds elements of `Element`, and may be written if `WRITES`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot stand for a pointer of a kernel",
    label = "expected `&` or `&mut` of `Slice<T>`, `Buffer<T>`, `Var<T>`, `[T]` or `T`",
    note = "`T` must be a `DeviceType`: give a struct `#[derive(Clone, Copy, DeviceType)]` and `#[repr(C)]`",
    note = "an `Option` may go around the reference"
)]
pub unsafe trait Pointer {
    type Element: DeviceType;
    const WRITES: bool;
    fn into_argument<'a>(self) -> Argument<'a>
    where
        Self: 'a;
}

#[diagnostic::do_not_recommend]
// SAFETY: `Memory` guarantees that `shared` gives elements of `M::Element` that are not writable.
unsafe impl<M: Memory + ?Sized> Pointer for &M {
    type Element = M::Element;
    const WRITES: bool = false;

    #[inline]
    fn into_argument<'a>(self) -> Argument<'a>
    where
        Self: 'a,
    {
        self.shared()
    }
}

#[diagnostic::do_not_recommend]
// SAFETY: `Memory` guarantees that `exclusive` gives elements of `M::Element`, and the borrow allows writes.
unsafe impl<M: Memory + ?Sized> Pointer for &mut M {
    type Element = M::Element;
    const WRITES: bool = true;

    #[inline]
    fn into_argument<'a>(self) -> Argument<'a>
    where
        Self: 'a,
    {
        self.exclusive()
    }
}

#[diagnostic::do_not_recommend]
// SAFETY: `Some` gives the argument of `P`, which meets the same conditions, and a null pointer has no
// elements.
unsafe impl<P: Pointer> Pointer for Option<P> {
    type Element = P::Element;
    const WRITES: bool = P::WRITES;

    #[inline]
    fn into_argument<'a>(self) -> Argument<'a>
    where
        Self: 'a,
    {
        self.map_or(Argument(Kind::Null), P::into_argument)
    }
}

/// A Rust parameter that stands for a `local` pointer. Only [`Local`] implements it, so any alias of that type
/// works.
///
/// # Safety
/// The argument is local memory for elements of `Element`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot stand for a `local` pointer",
    label = "expected `Local<T>`",
    note = "`T` must be a `DeviceType`: give a struct `#[derive(Clone, Copy, DeviceType)]` and `#[repr(C)]`"
)]
pub unsafe trait LocalMemory {
    type Element: DeviceType;
    fn into_argument<'a>(self) -> Argument<'a>;
}

#[diagnostic::do_not_recommend]
// SAFETY: the argument is local memory whose count is of elements with the shape of `T`.
unsafe impl<T: DeviceType> LocalMemory for Local<T> {
    type Element = T;

    #[inline]
    fn into_argument<'a>(self) -> Argument<'a> {
        Argument(Kind::Local(self.count, T::SHAPE))
    }
}
