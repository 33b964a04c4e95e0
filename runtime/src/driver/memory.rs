//! Memory objects.

use super::handle::{Handle, Object, Raw};
use super::{Context, Device, call, create, invoke, pointer, query, value};
use crate::Result;
use opencl3::memory::*;
use opencl3::types::cl_buffer_region;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{mem::MaybeUninit, ptr};

/// A buffer, a sub-buffer or an image.
#[derive(Debug)]
pub(crate) struct Memory {
    handle: Handle,
    serial: u64,
}

impl Memory {
    fn new(handle: Handle) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self {
            handle,
            serial: NEXT.fetch_add(1, Relaxed),
        }
    }

    /// Takes over the reference that a creating call has just returned.
    pub(super) fn created(raw: Raw) -> Self {
        Self::new(Handle::created(Object::Memory, raw))
    }

    /// Returns a number that identifies this value, and is never 0. Unlike a handle's address, it is not used
    /// again.
    #[inline]
    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }

    /// Creates a buffer of `bytes`, which must be at least 1. It holds whatever the device's memory held.
    pub(crate) fn buffer(context: &Context, bytes: usize) -> Result<Self> {
        let raw = create!(clCreateBuffer(
            context.raw(),
            CL_MEM_READ_WRITE,
            bytes,
            ptr::null_mut()
        ))?;
        Ok(Self::created(raw))
    }

    /// Creates a buffer of `bytes` that stays in the host's memory while kernels use it, through the extension
    /// `cl_nv_create_buffer`. Returns `None` if the driver lacks that extension or fails.
    pub(crate) fn buffer_on_host(device: &Device, bytes: usize) -> Option<Self> {
        type Create = unsafe extern "system" fn(Raw, u64, u64, usize, *mut c_void, *mut i32) -> Raw;
        const CL_MEM_LOCATION_HOST_NV: u64 = 1;
        if !device.has_extension("cl_nv_create_buffer") {
            return None;
        }
        let platform = device.id.platform().ok()?;
        let address = invoke!(clGetExtensionFunctionAddressForPlatform(
            platform,
            c"clCreateBufferNV".as_ptr()
        ));
        // SAFETY: the address is null, or that of a function to which the extension gives this type.
        let create = unsafe { std::mem::transmute::<*mut c_void, Option<Create>>(address.ok()?) }?;
        let context = device.context().ok()?;
        // SAFETY: the context is live, and the function accepts null for both pointers.
        let raw = unsafe {
            create(
                context.raw(),
                CL_MEM_READ_WRITE,
                CL_MEM_LOCATION_HOST_NV,
                bytes,
                ptr::null_mut(),
                ptr::null_mut(),
            )
        };
        (!raw.is_null()).then(|| Self::created(raw))
    }

    /// Creates a buffer with a copy of `bytes`, which must not be empty.
    pub(crate) fn copy_of(context: &Context, bytes: &[MaybeUninit<u8>]) -> Result<Self> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
        let start = bytes.as_ptr().cast_mut();
        let raw = create!(clCreateBuffer(
            context.raw(),
            flags,
            bytes.len(),
            start.cast()
        ))?;
        Ok(Self::created(raw))
    }

    pub(crate) fn sub_buffer(&self, offset: usize, bytes: usize) -> Result<Self> {
        let region = cl_buffer_region {
            origin: offset,
            size: bytes,
        };
        let raw = create!(clCreateSubBuffer(
            self.raw(),
            0,
            CL_BUFFER_CREATE_TYPE_REGION,
            (&raw const region).cast()
        ))?;
        Ok(Self::created(raw))
    }

    /// # Safety
    /// `raw` is a live `cl_mem`.
    pub(crate) unsafe fn retain(raw: Raw) -> Result<Self> {
        call!(clRetainMemObject(raw))?;
        Ok(Self::new(Handle::created(Object::Memory, raw)))
    }

    /// Keeps the driver from ever freeing the memory.
    pub(crate) fn leak(&self) {
        // A driver that refuses this has lost the object already.
        let _ = call!(clRetainMemObject(self.raw()));
    }

    #[inline]
    pub(crate) fn raw(&self) -> Raw {
        self.handle.raw()
    }

    pub(crate) fn context(&self) -> Result<Raw> {
        pointer(query!(clGetMemObjectInfo(self.raw(), CL_MEM_CONTEXT)))
    }

    pub(crate) fn bytes(&self) -> Result<usize> {
        value(query!(clGetMemObjectInfo(self.raw(), CL_MEM_SIZE)))
    }

    pub(crate) fn flags(&self) -> Result<u64> {
        value(query!(clGetMemObjectInfo(self.raw(), CL_MEM_FLAGS)))
    }

    pub(super) fn object_type(&self) -> Result<u32> {
        value(query!(clGetMemObjectInfo(self.raw(), CL_MEM_TYPE)))
    }

    pub(crate) fn is_buffer(&self) -> Result<bool> {
        Ok(self.object_type()? == CL_MEM_OBJECT_BUFFER)
    }

    /// Returns the address of the host memory that the object was made over, or 0.
    pub(crate) fn host_address(&self) -> Result<usize> {
        value(query!(clGetMemObjectInfo(self.raw(), CL_MEM_HOST_PTR)))
    }

    pub(crate) fn is_sub_buffer(&self) -> Result<bool> {
        Ok(self.parent()?.is_some())
    }

    /// Returns the memory object that a sub-buffer or an image was made of, if any.
    fn parent(&self) -> Result<Option<Self>> {
        let raw = self.raw();
        let mut parent = pointer(query!(clGetMemObjectInfo(raw, CL_MEM_ASSOCIATED_MEMOBJECT)))?;
        // OpenCL 1.2 gives the buffer of an image only by a query of its own.
        if parent.is_null() && self.object_type()? == CL_MEM_OBJECT_IMAGE1D_BUFFER {
            parent = pointer(query!(clGetImageInfo(raw, CL_IMAGE_BUFFER)))?;
        }
        // SAFETY: a memory object keeps its parent alive, so the handle is live.
        (!parent.is_null())
            .then(|| unsafe { Self::retain(parent) })
            .transpose()
    }

    /// Returns the root, which is the memory object that owns this object's storage, and the range of the root's
    /// bytes that this object can reach. If this object is itself the root, the result is `None` and `0..usize::MAX`.
    /// An image counts as reaching all of the object that it was made of.
    pub(crate) fn place_in_root(&self) -> Result<(Option<Self>, Range<usize>)> {
        let Some(parent) = self.parent()? else {
            return Ok((None, 0..usize::MAX));
        };
        if self.is_buffer()? {
            let start: usize = value(query!(clGetMemObjectInfo(self.raw(), CL_MEM_OFFSET)))?;
            return Ok((Some(parent), start..start + self.bytes()?));
        }
        let (root, bytes) = parent.place_in_root()?;
        Ok((root.or(Some(parent)), bytes))
    }

    /// Drops `token` when the driver frees the memory object, which is before the driver can reuse the handle for
    /// another object.
    pub(crate) fn keep_until_freed(&self, token: Arc<()>) -> Result<()> {
        unsafe extern "system" fn release(_: Raw, token: *mut c_void) {
            // SAFETY: this is the reference that was given up below, and the driver calls this once.
            drop(unsafe { Arc::<()>::from_raw(token.cast()) });
        }
        let token = Arc::into_raw(token);
        call!(clSetMemObjectDestructorCallback(
            self.raw(),
            release,
            token.cast_mut().cast()
        ))
        // SAFETY: the driver refused the callback, so the reference is still ours.
        .inspect_err(|_| drop(unsafe { Arc::from_raw(token) }))
    }
}
