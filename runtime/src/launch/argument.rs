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

// A tag of its own is quicker to test than one that is packed into a field.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Kind<'a> {
    Value(&'a [MaybeUninit<u8>], &'static Shape),
    /// A macro's value, or an integer that a rule computes.
    Number(Number),
    Device {
        region: &'a Region,
        len: usize,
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

/// Borrowed host memory. `start` may be written through only if `writes`.
#[derive(Clone, Copy)]
pub(super) struct Host<'a> {
    pub start: *mut u8,
    pub len: usize,
    pub element: &'static Shape,
    pub writes: bool,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Argument<'a> {
    /// # Safety
    /// `T` is a [`DeviceType`] of this shape.
    #[inline]
    pub unsafe fn value<T>(value: &'a mut T, shape: &'static Shape) -> Self {
        // SAFETY: the caller's promise.
        let bytes = unsafe { bytes_without_padding(shape, value) };
        Self(Kind::Value(bytes, shape))
    }

    #[inline]
    pub fn image<I: Image>(image: &'a I) -> Self {
        let (pixels, writes) = (image.pixels(), false);
        Self(Kind::Image { pixels, writes })
    }

    #[inline]
    pub fn image_mut<I: Image>(image: &'a mut I) -> Self {
        let (pixels, writes) = (image.pixels(), true);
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

    /// The place for an integer that a rule computes.
    #[inline]
    pub fn computed<T: DeviceType>() -> Self {
        Self::zero(T::SHAPE.integer().unwrap_or(Scalar::Int))
    }

    /// The place for a macro's value that a rule computes.
    #[inline]
    pub fn computed_macro<T: MacroValue>() -> Self {
        Self::zero(T::KIND)
    }

    /// The place for local memory whose length a rule computes.
    #[inline]
    pub fn computed_local<L: LocalMemory>() -> Self {
        Local::<L::Element>::len(0).into_argument()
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
            writes,
        })
    }

    /// Its value, if it is an integer or a macro's value.
    #[inline]
    pub(super) fn number(&self) -> Option<Number> {
        match self.0 {
            Kind::Number(number) => Some(number),
            Kind::Value(_, shape) => Some(self.integer_at(0, shape.integer()?)),
            _ => None,
        }
    }

    /// An integer in a value, or the integer that it is. It is 0 if the value has no such bytes.
    #[inline]
    pub(super) fn integer_at(&self, offset: usize, scalar: Scalar) -> Number {
        let bytes = match self.0 {
            Kind::Number(number) if number.scalar == scalar => return number,
            Kind::Number(number) => {
                // The device's branch may differ in sign from the one that was bound.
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
        // SAFETY: the bytes are there, and are an integer's or padding, which has been zeroed.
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

    /// The bytes that a pointer leads to.
    pub(super) fn bytes(&self, range: &Range) -> u64 {
        match self.0 {
            Kind::Device { region, .. } => region.bytes() as u64,
            Kind::Host(host) => (host.len * host.element.size) as u64,
            Kind::Local(count, element) => count.len(range.local) as u64 * element.size as u64,
            _ => 0,
        }
    }

    /// An image's size along an axis, or a sampler's flags.
    pub(super) fn extent(&self, axis: usize) -> usize {
        match self.0 {
            Kind::Image { pixels, .. } => pixels.layout.size[axis],
            Kind::Sampler(sampler) => sampler.flags as usize,
            _ => 0,
        }
    }

    #[inline]
    pub(super) fn claim(&self) -> Option<Claim<'a>> {
        let (order, writes) = match self.0 {
            Kind::Device { region, writes, .. } => (region.order(), writes),
            Kind::Image { pixels, writes } => (&pixels.order, writes),
            _ => return None,
        };
        Some(Claim { order, writes })
    }

    /// The claim on its memory, with the bytes of the allocation that the kernel can reach.
    #[inline]
    pub(super) fn reach(&self) -> Option<(Claim<'a>, std::ops::Range<usize>)> {
        let bytes = match self.0 {
            Kind::Device { region, .. } => region.range(),
            Kind::Image { pixels, .. } => 0..pixels.layout.bytes(),
            _ => return None,
        };
        Some((self.claim()?, bytes))
    }
}

/// What the field of a parameter must be, to stand in an attribute.
#[diagnostic::on_unimplemented(
    message = "this field is `{Self}`, and attributes compute with integers only",
    label = "use an integer field, or add a `#[host]` parameter"
)]
pub trait IntegerField: DeviceType {}

#[diagnostic::do_not_recommend]
impl<T: Integer> IntegerField for T {}

/// A field's value, for the attributes.
#[inline]
pub fn field<'a, T: IntegerField>(mut value: T) -> Argument<'a> {
    // SAFETY: the shape is its own.
    let number = unsafe { Argument::value(&mut value, T::SHAPE) }.number();
    Argument(number.map_or(Kind::Null, Kind::Number))
}

/// What a reference that stands for a `global` or `constant` pointer refers to.
///
/// # Safety
/// The arguments hold elements of `Element`, and write only through `exclusive`.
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
        // SAFETY: it is a `Slice<T>`, or derefs to one.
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
// SAFETY: as for a slice of one.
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
// SAFETY: by `Memory`'s promise.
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
// SAFETY: by `Memory`'s promise.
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
// SAFETY: by the promise of `P`; null has no elements.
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

/// [`Local`], under whatever alias.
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
// SAFETY: the count goes with the shape of `T`.
unsafe impl<T: DeviceType> LocalMemory for Local<T> {
    type Element = T;

    #[inline]
    fn into_argument<'a>(self) -> Argument<'a> {
        Argument(Kind::Local(self.count, T::SHAPE))
    }
}
