//! Programs and kernel objects.

use super::handle::{Handle, Object, Raw};
use super::{Context, Device, DeviceId, call, create, query, text, value};
use crate::error::{Result, error};
use clbind_model::Space;
use opencl3::device::CL_DEVICE_MAX_NUM_SUB_GROUPS;
use opencl3::error_codes::{
    CL_BUILD_PROGRAM_FAILURE, CL_INVALID_KERNEL_NAME, CL_INVALID_OPERATION, CL_INVALID_VALUE,
};
use opencl3::kernel::*;
use opencl3::program::{
    CL_PROGRAM_BINARIES, CL_PROGRAM_BINARY_SIZES, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
    CL_PROGRAM_BUILD_LOG,
};
use std::{ffi::CString, ptr, thread};

/// The stack of the thread that builds programs. A driver compiles on the caller's stack, of which each `else
/// if` takes about 2 KiB.
const COMPILER_STACK_BYTES: usize = 128 << 20;

#[derive(Debug)]
pub(crate) struct Program(Handle);

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| error!(InvalidArgument, "{text:?} holds a NUL: remove it."))
}

impl Program {
    /// Compiles `source`. Gives the program unless the compiler refused it, and the compiler's log.
    pub(crate) fn compile(
        context: &Context,
        device: &DeviceId,
        source: &str,
        options: &str,
    ) -> Result<(Option<Self>, String)> {
        // Some drivers read to a NUL whatever length they are given.
        let terminated = [source, "\0"].concat();
        let strings = [terminated.as_ptr().cast()];
        let lengths = [source.len()];
        let raw = create!(clCreateProgramWithSource(
            context.raw(),
            1,
            strings.as_ptr(),
            lengths.as_ptr()
        ))?;
        let program = Self(Handle::created(Object::Program, raw));
        let built = match program.build(device, options) {
            Err(error) if error.code() != Some(CL_BUILD_PROGRAM_FAILURE) => return Err(error),
            outcome => outcome.is_ok(),
        };
        let log = text(query!(clGetProgramBuildInfo(
            raw,
            device.raw(),
            CL_PROGRAM_BUILD_LOG
        )))?;
        Ok((built.then_some(program), log))
    }

    /// Builds a program from a binary.
    ///
    /// # Safety
    /// `binary` is exactly what [`Self::binary`] gave for this device and driver, since drivers do not validate
    /// it.
    pub(crate) unsafe fn load(
        context: &Context,
        device: &DeviceId,
        binary: &[u8],
        options: &str,
    ) -> Result<Self> {
        let devices = [device.raw()];
        let lengths = [binary.len()];
        let binaries = [binary.as_ptr()];
        let raw = create!(clCreateProgramWithBinary(
            context.raw(),
            1,
            devices.as_ptr(),
            lengths.as_ptr(),
            binaries.as_ptr(),
            ptr::null_mut()
        ))?;
        let program = Self(Handle::created(Object::Program, raw));
        program.build(device, options).map(|()| program)
    }

    /// Returns the program's binary. This fails if the program's context has more than one device.
    pub(crate) fn binary(&self) -> Result<Vec<u8>> {
        let info = |name| query!(clGetProgramInfo(self.0.raw(), name));
        let mut binary = vec![0u8; value(info(CL_PROGRAM_BINARY_SIZES))?];
        let mut places = [binary.as_mut_ptr()];
        if !binary.is_empty() {
            info(CL_PROGRAM_BINARIES)(
                size_of_val(&places),
                places.as_mut_ptr().cast(),
                ptr::null_mut(),
            )?;
        }
        Ok(binary)
    }

    /// Whether the program has `global` variables. If the driver does not know the query, it supports no such
    /// variables, and the answer is `false`. After any other error the answer is `true`.
    pub(crate) fn has_variables(&self, device: &DeviceId) -> bool {
        let name = CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE;
        match value::<usize>(query!(clGetProgramBuildInfo(
            self.0.raw(),
            device.raw(),
            name
        ))) {
            Ok(bytes) => bytes > 0,
            Err(error) => !matches!(error.code(), Some(CL_INVALID_VALUE | CL_INVALID_OPERATION)),
        }
    }

    fn build(&self, device: &DeviceId, options: &str) -> Result<()> {
        let options = c_string(options)?;
        let build = || {
            let devices = [device.raw()];
            call!(clBuildProgram(
                self.0.raw(),
                1,
                devices.as_ptr(),
                options.as_ptr(),
                None,
                ptr::null_mut()
            ))
        };
        let thread = thread::Builder::new().stack_size(COMPILER_STACK_BYTES);
        thread::scope(|scope| thread.spawn_scoped(scope, build).ok()?.join().ok())
            .unwrap_or_else(build)
    }

    /// Creates an object of the kernel with this name, or returns `None` if the program has no such kernel.
    pub(crate) fn kernel(&self, name: &str) -> Result<Option<KernelHandle>> {
        match self.kernel_called(name)? {
            // PoCL renames whatever has a built-in function's name, such as `rotate`.
            None => self.kernel_called(&format!("_cl_{name}")),
            found => Ok(found),
        }
    }

    fn kernel_called(&self, name: &str) -> Result<Option<KernelHandle>> {
        let name = c_string(name)?;
        match create!(clCreateKernel(self.0.raw(), name.as_ptr())) {
            Ok(raw) => Ok(Some(KernelHandle(Handle::created(Object::Kernel, raw)))),
            Err(error) if error.code() == Some(CL_INVALID_KERNEL_NAME) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

/// One reference to a `cl_kernel`.
#[derive(Debug)]
pub(crate) struct KernelHandle(Handle);

/// A parameter as the device's compiler read it.
#[derive(Debug)]
pub(crate) struct ArgumentInfo {
    /// The name of the parameter's type, with typedef names kept and without qualifiers, such as `real*`.
    pub type_name: String,
    pub space: Option<Space>,
    pub is_const: bool,
}

impl KernelHandle {
    #[inline]
    pub(super) fn raw(&self) -> Raw {
        self.0.raw()
    }

    fn group_info<T: bytemuck::Pod>(&self, device: &DeviceId, name: u32) -> Result<T> {
        value(query!(clGetKernelWorkGroupInfo(
            self.raw(),
            device.raw(),
            name
        )))
    }

    pub(crate) fn max_group_size(&self, device: &DeviceId) -> Result<usize> {
        self.group_info(device, CL_KERNEL_WORK_GROUP_SIZE)
    }

    /// Returns the size of the largest sub-group in a work-group of this local size, unless the device has no sub-groups.
    pub(crate) fn sub_group_size(
        &self,
        device: &Device,
        local_size: &[usize],
    ) -> Result<Option<usize>> {
        let kernel = self.raw();
        let id = device.id.raw();
        let name = CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE;
        let bytes = size_of_val(local_size);
        let input = local_size.as_ptr().cast();
        // A driver that is older than OpenCL 2.1 refuses this query, and has no entry for the core function.
        let size = match device.id.value::<u32>(CL_DEVICE_MAX_NUM_SUB_GROUPS) {
            Ok(0) => return Ok(None),
            Ok(_) => value(query!(clGetKernelSubGroupInfo(
                kernel, id, name, bytes, input
            ))),
            Err(_)
                if device.has_extension("cl_khr_subgroups")
                    || device.has_extension("cl_intel_subgroups") =>
            {
                value(query!(clGetKernelSubGroupInfoKHR(
                    kernel, id, name, bytes, input
                )))
            }
            Err(_) => return Ok(None),
        };
        size.map(Some)
    }

    pub(crate) fn required_group_size(&self, device: &DeviceId) -> Result<Option<[usize; 3]>> {
        let size: [usize; 3] = self.group_info(device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?;
        Ok((!size.contains(&0)).then_some(size))
    }

    /// Returns the bytes of local memory that the kernel declares itself. Once `local` arguments have been set, the
    /// result includes their sizes too.
    pub(crate) fn local_memory(&self, device: &DeviceId) -> Result<u64> {
        self.group_info(device, CL_KERNEL_LOCAL_MEM_SIZE)
    }

    pub(crate) fn private_memory(&self, device: &DeviceId) -> Result<u64> {
        self.group_info(device, CL_KERNEL_PRIVATE_MEM_SIZE)
    }

    pub(crate) fn preferred_group_multiple(&self, device: &DeviceId) -> Result<usize> {
        self.group_info(device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
    }

    /// Returns the kernel's parameters as the compiler read them. The program must have been built with
    /// `-cl-kernel-arg-info`.
    pub(crate) fn arguments(&self) -> Result<Vec<ArgumentInfo>> {
        let raw = self.raw();
        let count: u32 = value(query!(clGetKernelInfo(raw, CL_KERNEL_NUM_ARGS)))?;
        let describe = |index| {
            let info = |name| query!(clGetKernelArgInfo(raw, index, name));
            let qualifiers: u64 = value(info(CL_KERNEL_ARG_TYPE_QUALIFIER))?;
            Ok(ArgumentInfo {
                type_name: text(info(CL_KERNEL_ARG_TYPE_NAME))?,
                space: match value(info(CL_KERNEL_ARG_ADDRESS_QUALIFIER))? {
                    CL_KERNEL_ARG_ADDRESS_GLOBAL => Some(Space::Global),
                    CL_KERNEL_ARG_ADDRESS_CONSTANT => Some(Space::Constant),
                    CL_KERNEL_ARG_ADDRESS_LOCAL => Some(Space::Local),
                    _ => None,
                },
                is_const: qualifiers & u64::from(CL_KERNEL_ARG_TYPE_CONST) != 0,
            })
        };
        (0..count).map(describe).collect()
    }

    /// Sets one argument of the kernel.
    ///
    /// # Safety
    /// `value` is null or valid for `bytes`, what it holds suits the parameter, and no other
    /// thread uses this kernel meanwhile.
    #[inline]
    pub(crate) unsafe fn set(&self, index: usize, bytes: usize, value: *const u8) -> Result<()> {
        call!(clSetKernelArg(
            self.raw(),
            index as u32,
            bytes,
            value.cast()
        ))
    }
}
