//! Platforms, devices and contexts.

use super::handle::{Handle, Object, Raw};
use super::workarounds::{Identity, Workarounds};
use super::{DeviceKind, Limits, bytes, call, codes, create, list, pointer, query, text, value};
use crate::error::{Result, error};
use opencl3::context::context::CL_CONTEXT_PLATFORM;
use opencl3::device::*;
use opencl3::error_codes::CL_PLATFORM_NOT_FOUND_KHR;
use opencl3::platform::platform::{CL_PLATFORM_NAME, CL_PLATFORM_VERSION};
use std::ptr;

/// The handle of a device. A platform's devices live as long as the process, and a sub-device is retained.
#[derive(Debug)]
pub(crate) struct DeviceId {
    address: usize,
    _reference: Option<Handle>,
}

/// What a device says of itself.
#[derive(Debug)]
pub(crate) struct DeviceInfo {
    pub name: String,
    pub vendor: String,
    pub platform: String,
    pub kind: DeviceKind,
    pub extensions: String,
    pub limits: Limits,
    pub shares_host_memory: bool,
    pub address_bits: u32,
    pub max_constant_arguments: usize,
    /// The alignment of each buffer and sub-buffer, in bytes.
    pub alignment: usize,
    /// The most bytes that a kernel's arguments may have together, as the device states it.
    pub max_parameter_bytes: usize,
    pub platform_version: String,
    /// The device's version of OpenCL, such as `OpenCL 3.0 CUDA`.
    pub version: String,
    pub driver_version: String,
    pub has_images: bool,
    /// Whether the device has 64-bit integers, which an embedded profile may lack.
    pub has_long: bool,
    pub workarounds: Workarounds,
}

/// Returns the devices of every platform that answers, or fails if there are none.
pub(crate) fn device_ids() -> Result<Vec<DeviceId>> {
    let platforms = |room, place, count| call!(clGetPlatformIDs(room, place, count));
    let platforms = match list(ptr::null_mut(), platforms) {
        Err(error) if error.code() == Some(CL_PLATFORM_NOT_FOUND_KHR) => Vec::new(),
        platforms => platforms?,
    };
    if platforms.is_empty() {
        return Err(error!(
            NoDevice,
            "the OpenCL library is installed, but no driver is. {}",
            codes::INSTALL
        ));
    }
    let devices_of = |platform| {
        list(ptr::null_mut(), |room, place, count| {
            call!(clGetDeviceIDs(
                platform,
                CL_DEVICE_TYPE_ALL,
                room,
                place,
                count
            ))
        })
    };
    let devices: Vec<_> = platforms
        .into_iter()
        .flat_map(|platform| devices_of(platform).unwrap_or_default())
        .map(|raw| DeviceId {
            address: raw.expose_provenance(),
            _reference: None,
        })
        .collect();
    if devices.is_empty() {
        return Err(error!(
            NoDevice,
            "no OpenCL driver on this machine has a device. {}",
            codes::INSTALL
        ));
    }
    Ok(devices)
}

impl DeviceId {
    /// # Safety
    /// `raw` is a live `cl_device_id`.
    pub(crate) unsafe fn retain(raw: Raw) -> Result<Self> {
        call!(clRetainDevice(raw))?;
        Ok(Self {
            address: raw.expose_provenance(),
            _reference: Some(Handle::created(Object::Device, raw)),
        })
    }

    pub(crate) fn raw(&self) -> Raw {
        ptr::with_exposed_provenance_mut(self.address)
    }

    pub(crate) fn value<T: bytemuck::Pod>(&self, name: u32) -> Result<T> {
        value(query!(clGetDeviceInfo(self.raw(), name)))
    }

    pub(crate) fn bytes(&self, name: u32) -> Result<Vec<u8>> {
        bytes(query!(clGetDeviceInfo(self.raw(), name)))
    }

    fn flag(&self, name: u32) -> Result<bool> {
        Ok(self.value::<u32>(name)? != 0)
    }

    fn text(&self, name: u32) -> Result<String> {
        Ok(text(query!(clGetDeviceInfo(self.raw(), name)))?
            .trim()
            .to_owned())
    }

    pub(super) fn platform(&self) -> Result<Raw> {
        pointer(query!(clGetDeviceInfo(self.raw(), CL_DEVICE_PLATFORM)))
    }

    /// Queries the device's properties, or fails if clbind cannot use the device.
    pub(crate) fn info(&self) -> Result<DeviceInfo> {
        let name = self.text(CL_DEVICE_NAME)?;
        if let Some(defect) = self.defect()? {
            return Err(error!(NoDevice, "the device `{name}` {defect}."));
        }
        let platform = self.platform()?;
        let kind = match self.value::<u64>(CL_DEVICE_TYPE)? {
            bits if bits & CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
            bits if bits & CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
            _ => DeviceKind::Accelerator,
        };
        let alignment_bits: u32 = self.value(CL_DEVICE_MEM_BASE_ADDR_ALIGN)?;
        let platform_text = |name| text(query!(clGetPlatformInfo(platform, name)));
        let platform = platform_text(CL_PLATFORM_NAME)?;
        let driver = self.text(CL_DRIVER_VERSION)?;
        let workarounds = Workarounds::new(&Identity {
            platform: &platform,
            device: &name,
            driver_version: &driver,
            kind,
        });
        let extensions = self.text(CL_DEVICE_EXTENSIONS)?;
        Ok(DeviceInfo {
            name,
            platform_version: platform_text(CL_PLATFORM_VERSION)?,
            version: self.text(CL_DEVICE_VERSION)?,
            driver_version: driver,
            vendor: self.text(CL_DEVICE_VENDOR)?,
            workarounds,
            platform,
            kind,
            has_long: self.text(CL_DEVICE_PROFILE)? != "EMBEDDED_PROFILE"
                || extensions.contains("cles_khr_int64"),
            extensions,
            limits: self.limits()?,
            shares_host_memory: self.flag(CL_DEVICE_HOST_UNIFIED_MEMORY)?,
            address_bits: self.value(CL_DEVICE_ADDRESS_BITS)?,
            max_constant_arguments: self.value::<u32>(CL_DEVICE_MAX_CONSTANT_ARGS)? as usize,
            alignment: (alignment_bits as usize / 8).max(1),
            max_parameter_bytes: self.value(CL_DEVICE_MAX_PARAMETER_SIZE)?,
            has_images: self.flag(CL_DEVICE_IMAGE_SUPPORT)?,
        })
    }

    /// Returns the reason why clbind cannot use the device, if there is one, as the end of a sentence.
    fn defect(&self) -> Result<Option<&'static str>> {
        let version = self.text(CL_DEVICE_VERSION)?;
        Ok(if !self.flag(CL_DEVICE_AVAILABLE)? {
            Some("is not available")
        } else if !self.flag(CL_DEVICE_COMPILER_AVAILABLE)? {
            Some("has no compiler")
        } else if version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1") {
            Some("is older than OpenCL 1.2")
        } else if self.flag(CL_DEVICE_ENDIAN_LITTLE)? != cfg!(target_endian = "little") {
            Some("has another byte order than the host")
        } else {
            None
        })
    }

    fn limits(&self) -> Result<Limits> {
        // The array has room for more dimensions than any device has.
        let [x, y, z, ..] = self.value::<[usize; 16]>(CL_DEVICE_MAX_WORK_ITEM_SIZES)?;
        Ok(Limits {
            compute_units: self.value::<u32>(CL_DEVICE_MAX_COMPUTE_UNITS)? as usize,
            global_memory: self.value(CL_DEVICE_GLOBAL_MEM_SIZE)?,
            max_allocation: self.value(CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
            local_memory: self.value(CL_DEVICE_LOCAL_MEM_SIZE)?,
            constant_memory: self.value(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?,
            max_group_size: self.value(CL_DEVICE_MAX_WORK_GROUP_SIZE)?,
            max_local_size: [x, y, z],
        })
    }

    /// Returns the limit on each side of an image of this kind, where the layers of an array count as its last
    /// side.
    pub(crate) fn max_image_size(&self, kind: clbind_model::ImageKind) -> Result<[usize; 3]> {
        use clbind_model::ImageKind::*;
        let width = CL_DEVICE_IMAGE2D_MAX_WIDTH;
        let height = CL_DEVICE_IMAGE2D_MAX_HEIGHT;
        let layers = CL_DEVICE_IMAGE_MAX_ARRAY_SIZE;
        let names: &[u32] = match kind {
            Image1d => &[width],
            Image1dBuffer => &[CL_DEVICE_IMAGE_MAX_BUFFER_SIZE],
            Image1dArray => &[width, layers],
            Image2d => &[width, height],
            Image2dArray => &[width, height, layers],
            Image3d => &[
                CL_DEVICE_IMAGE3D_MAX_WIDTH,
                CL_DEVICE_IMAGE3D_MAX_HEIGHT,
                CL_DEVICE_IMAGE3D_MAX_DEPTH,
            ],
        };
        let mut size = [1; 3];
        for (side, &name) in size.iter_mut().zip(names) {
            *side = self.value(name)?;
        }
        Ok(size)
    }
}

#[derive(Debug)]
pub(crate) struct Context(Handle);

impl Context {
    pub(crate) fn new(device: &DeviceId) -> Result<Self> {
        let properties = [CL_CONTEXT_PLATFORM, device.platform()? as isize, 0];
        let devices = [device.raw()];
        let raw = create!(clCreateContext(
            properties.as_ptr(),
            1,
            devices.as_ptr(),
            None,
            ptr::null_mut()
        ))?;
        Ok(Self(Handle::created(Object::Context, raw)))
    }

    /// # Safety
    /// `raw` is a live `cl_context`.
    pub(crate) unsafe fn retain(raw: Raw) -> Result<Self> {
        call!(clRetainContext(raw))?;
        Ok(Self(Handle::created(Object::Context, raw)))
    }

    pub(crate) fn raw(&self) -> Raw {
        self.0.raw()
    }
}
