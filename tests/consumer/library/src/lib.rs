//! A library that exports kernels, on edition 2021 and with clbind renamed.

#![deny(warnings)]

#[derive(Clone, Copy, opencl::DeviceType)]
#[clbind(crate = opencl)]
#[repr(C)]
pub struct Sample {
    pub channel: u8,
    pub count: u32,
}

#[opencl::kernel(
    crate = opencl,
    file = "cl/weigh.cl",
    include = ["cl/include"],
    types(Sample),
    generic(TYPE: Scalar)
)]
pub mod weights {
    unsafe extern "OpenCL" {
        #[grid(samples.len())]
        pub safe fn weigh<TYPE: Scalar>(
            #[len(samples.len())] out: &mut Slice<TYPE>,
            samples: &Slice<Sample>,
            setting: Setting<TYPE>,
        );
    }
}
