//! This module lists the predefined macros: those of OpenCL C, and those of the assumed device.
//!
//! The assumed device is clang's generic 64-bit target, without its vendors' extensions.

use crate::{Request, Standard};
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// The macros that every version of OpenCL C predefines. Each entry is `NAME=text`, or `NAME` for a
/// macro that is 1.
const LANGUAGE: &str = "
    __STDC__ __STDC_HOSTED__ __STDC_VERSION__=199901L __STRICT_ANSI__ NULL=((void*)0)
    CL_VERSION_1_0=100 CL_VERSION_1_1=110 CL_VERSION_1_2=120 CL_VERSION_2_0=200 CL_VERSION_3_0=300
    CHAR_BIT=8 CHAR_MAX=127 CHAR_MIN=(-128) SCHAR_MAX=127 SCHAR_MIN=(-128) UCHAR_MAX=255
    SHRT_MAX=32767 SHRT_MIN=(-32768) USHRT_MAX=65535 INT_MAX=2147483647 INT_MIN=(-2147483647-1)
    UINT_MAX=0xffffffff LONG_MAX=0x7fffffffffffffffL LONG_MIN=(-0x7fffffffffffffffL-1)
    ULONG_MAX=0xffffffffffffffffUL FP_ILOGB0=INT_MIN FP_ILOGBNAN=INT_MAX
    HALF_DIG=3 HALF_MANT_DIG=11 HALF_MAX_10_EXP=+4 HALF_MAX_EXP=+16 HALF_MIN_10_EXP=-4
    HALF_MIN_EXP=-13 HALF_RADIX=2 FLT_DIG=6 FLT_MANT_DIG=24 FLT_MAX_10_EXP=+38 FLT_MAX_EXP=+128
    FLT_MIN_10_EXP=-37 FLT_MIN_EXP=-125 FLT_RADIX=2 DBL_DIG=15 DBL_MANT_DIG=53 DBL_MAX_10_EXP=+308
    DBL_MAX_EXP=+1024 DBL_MIN_10_EXP=-307 DBL_MIN_EXP=-1021 DBL_RADIX=2
    CLK_LOCAL_MEM_FENCE=1 CLK_GLOBAL_MEM_FENCE=2 CLK_ADDRESS_NONE=0 CLK_ADDRESS_CLAMP_TO_EDGE=2
    CLK_ADDRESS_CLAMP=4 CLK_ADDRESS_REPEAT=6 CLK_ADDRESS_MIRRORED_REPEAT=8
    CLK_NORMALIZED_COORDS_FALSE=0 CLK_NORMALIZED_COORDS_TRUE=1 CLK_FILTER_NEAREST=0x10
    CLK_FILTER_LINEAR=0x20 CLK_R=0x10B0 CLK_A=0x10B1 CLK_RG=0x10B2 CLK_RA=0x10B3 CLK_RGB=0x10B4
    CLK_RGBA=0x10B5 CLK_BGRA=0x10B6 CLK_ARGB=0x10B7 CLK_INTENSITY=0x10B8 CLK_LUMINANCE=0x10B9
    CLK_Rx=0x10BA CLK_RGx=0x10BB CLK_RGBx=0x10BC CLK_DEPTH=0x10BD CLK_DEPTH_STENCIL=0x10BE
    CLK_SNORM_INT8=0x10D0 CLK_SNORM_INT16=0x10D1 CLK_UNORM_INT8=0x10D2 CLK_UNORM_INT16=0x10D3
    CLK_UNORM_SHORT_565=0x10D4 CLK_UNORM_SHORT_555=0x10D5 CLK_UNORM_INT_101010=0x10D6
    CLK_SIGNED_INT8=0x10D7 CLK_SIGNED_INT16=0x10D8 CLK_SIGNED_INT32=0x10D9 CLK_UNSIGNED_INT8=0x10DA
    CLK_UNSIGNED_INT16=0x10DB CLK_UNSIGNED_INT32=0x10DC CLK_HALF_FLOAT=0x10DD CLK_FLOAT=0x10DE
    CLK_UNORM_INT24=0x10DF";

/// The macros that OpenCL C predefines from version 2.0 on.
const LANGUAGE_FROM_2_0: &str = "
    ATOMIC_FLAG_INIT=0 MAX_WORK_DIM=3 CLK_IMAGE_MEM_FENCE=4 CLK_sRGB=0x10BF CLK_sRGBx=0x10C0
    CLK_sRGBA=0x10C1 CLK_sBGRA=0x10C2 CLK_ABGR=0x10C3 CL_COMPLETE=0 CL_RUNNING=1 CL_SUBMITTED=2
    CL_QUEUED=3 CLK_SUCCESS=0 CLK_ENQUEUE_FAILURE=-101 CLK_INVALID_QUEUE=-102
    CLK_INVALID_NDRANGE=-160 CLK_INVALID_EVENT_WAIT_LIST=-57 CLK_DEVICE_QUEUE_FULL=-161
    CLK_INVALID_ARG_SIZE=-51 CLK_EVENT_ALLOCATION_FAILURE=-100 CLK_OUT_OF_RESOURCES=-5
    CLK_NULL_QUEUE=0 CLK_ENQUEUE_FLAGS_NO_WAIT=0 CLK_ENQUEUE_FLAGS_WAIT_KERNEL=1
    CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP=2 CLK_PROFILING_COMMAND_EXEC_TIME=1
    CLK_NULL_EVENT=CLK_NULL_EVENT CLK_NULL_RESERVE_ID=CLK_NULL_RESERVE_ID";

/// The floating-point constants. No integer constant can use their values, so each is defined as
/// itself.
const FLOATS: &str = "
    MAXFLOAT HUGE_VALF HUGE_VAL INFINITY NAN HALF_MAX HALF_MIN HALF_EPSILON FLT_MAX FLT_MIN
    FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON";

/// The mathematical constants, each of which is defined as itself. Each also exists with the
/// suffixes `_F` and `_H`.
const MATHEMATICAL: &str = "
    M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2
    M_SQRT1_2";

/// The macros that clbind assumes a device to predefine, after clang's generic 64-bit target, in
/// every version of OpenCL C.
const DEVICE: &str = "
    __ENDIAN_LITTLE__ __LITTLE_ENDIAN__ __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321
    __BYTE_ORDER__=1234 __IMAGE_SUPPORT__ __LP64__ _LP64 __CHAR_BIT__=8 __SIZEOF_SHORT__=2
    __SIZEOF_INT__=4 __SIZEOF_LONG__=8 __SIZEOF_FLOAT__=4 __SIZEOF_DOUBLE__=8 __SIZEOF_POINTER__=8
    __SIZEOF_SIZE_T__=8 __INT_MAX__=2147483647 __LONG_MAX__=9223372036854775807L
    __SIZE_MAX__=18446744073709551615UL __SIZE_TYPE__=ulong __PTRDIFF_TYPE__=long
    __INTPTR_TYPE__=long __UINTPTR_TYPE__=ulong __UINT8_TYPE__=uchar __INT16_TYPE__=short
    __UINT16_TYPE__=ushort __INT32_TYPE__=int __UINT32_TYPE__=uint __INT64_TYPE__=long
    __UINT64_TYPE__=ulong __clang__ __clang_major__=14 __clang_minor__=0 __llvm__ __GNUC__=4
    __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=1 __opencl_c_int64 cl_khr_fp64 cl_khr_fp16
    cl_khr_byte_addressable_store cl_khr_3d_image_writes cl_khr_global_int32_base_atomics
    cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics
    cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics";

/// The macros that clbind assumes a device to predefine from OpenCL C 1.2 on.
const DEVICE_FROM_1_2: &str = "cl_khr_depth_images cl_khr_gl_msaa_sharing cles_khr_int64";

/// The macros that clbind assumes a device to predefine from OpenCL C 2.0 on.
const DEVICE_FROM_2_0: &str = "
    cl_khr_subgroups cl_khr_subgroup_ballot cl_khr_subgroup_clustered_reduce
    cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_arithmetic
    cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative
    cl_khr_mipmap_image cl_khr_mipmap_image_writes cl_khr_srgb_image_writes cl_khr_extended_bit_ops
    cl_khr_integer_dot_product cl_ext_float_atomics __opencl_c_images __opencl_c_read_write_images
    __opencl_c_pipes __opencl_c_device_enqueue __opencl_c_generic_address_space
    __opencl_c_program_scope_global_variables __opencl_c_atomic_order_acq_rel
    __opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device
    __opencl_c_atomic_scope_all_devices __opencl_c_work_group_collective_functions";

/// The macros that clbind assumes a device to predefine from OpenCL C 3.0 on.
const DEVICE_FROM_3_0: &str = "__opencl_c_fp64 __opencl_c_3d_image_writes __opencl_c_subgroups";

/// Each list of predefined macros, with the first version of OpenCL C that has it.
const TABLES: [(Standard, &str); 6] = [
    (Standard::Cl10, LANGUAGE),
    (Standard::Cl10, DEVICE),
    (Standard::Cl12, DEVICE_FROM_1_2),
    (Standard::Cl20, LANGUAGE_FROM_2_0),
    (Standard::Cl20, DEVICE_FROM_2_0),
    (Standard::Cl30, DEVICE_FROM_3_0),
];

/// The parameters and the replacement of the predefined macro `kernel_exec`.
const KERNEL_EXEC: &str = "(n, type) __kernel __attribute__((work_group_size_hint(n, 1, 1))) \
    __attribute__((vec_type_hint(type)))";

/// Returns the `#define` lines of the predefined macros, which are read before all else.
pub(super) fn text(request: &Request) -> String {
    let mut text = String::new();
    let mut define = |name: &str, value: &str| text.extend(["#define ", name, " ", value, "\n"]);
    for (_, table) in TABLES
        .iter()
        .filter(|(since, _)| request.standard >= *since)
    {
        for entry in table.split_ascii_whitespace() {
            let (name, value) = entry.split_once('=').unwrap_or((entry, "1"));
            define(name, value);
        }
    }
    for name in floats() {
        define(&name, &name);
    }
    let version = match request.standard {
        Standard::Cl10 => "100",
        Standard::Cl11 => "110",
        Standard::Cl12 => "120",
        Standard::Cl20 => "200",
        Standard::Cl30 => "300",
    };
    define("__OPENCL_VERSION__", version);
    define("__OPENCL_C_VERSION__", version);
    define("__INT8_TYPE__", "signed char");
    if request.fast_relaxed_math {
        define("__FAST_RELAXED_MATH__", "1");
    }
    if request.standard >= Standard::Cl20 {
        define("ATOMIC_VAR_INIT(x)", "(x)");
    }
    text + &format!("#define kernel_exec{KERNEL_EXEC}\n#define __kernel_exec{KERNEL_EXEC}\n")
}

/// The names of the object-like macros that OpenCL C predefines or that clbind assumes a device to
/// predefine, in any version.
pub static PREDEFINED: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
    let entries = TABLES
        .iter()
        .flat_map(|(_, table)| table.split_ascii_whitespace());
    let names = entries
        .flat_map(|entry| entry.split('=').next())
        .map(str::to_owned);
    names.chain(floats()).collect()
});

/// Returns the names of all predefined floating-point constants.
fn floats() -> impl Iterator<Item = String> {
    let precisions = |name| ["", "_F", "_H"].map(|suffix| [name, suffix].concat());
    let mathematical = MATHEMATICAL.split_ascii_whitespace().flat_map(precisions);
    FLOATS
        .split_ascii_whitespace()
        .map(str::to_owned)
        .chain(mathematical)
}
