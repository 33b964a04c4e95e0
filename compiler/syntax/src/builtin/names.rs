//! This module recognizes names that are not in the table of built-in functions: those that some
//! device may have, and those of other languages.

use super::find;
use crate::Standard;
use crate::keyword::builtin_type;

/// The prefixes of the names that vendors, extensions and the rarer parts of OpenCL C 2.0 declare,
/// separated by spaces.
const DEVICE_NAME_PREFIXES: &str = "_ cl_ CL_ CLK_ FP_FAST POCL amd_ arm_ img_ intel_ mtk_ nv_ qcom_ sub_group_ \
    get_sub_group work_group_ async_work_group_copy_ async_work_group_copy_fence bitfield_ \
    bit_reverse clock_read_ dot_4x8 dot_acc read_pipe write_pipe reserve_ commit_ \
    is_valid_ get_pipe_ enqueue_ get_kernel_ get_default_queue ndrange_ retain_event \
    release_event create_user_event set_user_event_status capture_event_ to_global to_local \
    to_private get_image_num_ memory_scope_ memory_order_ counter32_t counter64_t \
    ATOMIC_ MAX_WORK_DIM";

/// The suffixes of the extensions that declare only names which are in `table.txt` or start with
/// one of [`DEVICE_NAME_PREFIXES`].
const KNOWN_EXTENSIONS: &str = "fp64 fp16 byte_addressable_store 3d_image_writes printf \
    base_atomics extended_atomics subgroups depth_images select_fprounding_mode pragma_unroll \
    khr_gl_sharing khr_icd";

/// Returns whether this crate knows every name that the extension `name` may declare.
pub fn is_known_extension(name: &str) -> bool {
    KNOWN_EXTENSIONS.split(' ').any(|end| name.ends_with(end))
}

/// Returns whether some device may declare `name`, whichever extensions the source enables.
pub fn may_be_declared_by_device(name: &str) -> bool {
    let is_core_flag = [
        "CLK_ADDRESS_",
        "CLK_FILTER_",
        "CLK_NORMALIZED_",
        "CLK_LOCAL",
        "CLK_GLOBAL",
    ]
    .iter()
    .any(|start| name.starts_with(start));
    let has_vendor_suffix = [
        "_INTEL", "_QCOM", "_ARM", "_IMG", "_AMD", "_APPLE", "_NV", "_KHR", "_EXT",
    ]
    .iter()
    .any(|end| name.ends_with(end));
    let is_misspelt_flag = is_core_flag
        || name.starts_with("CLK_") && name.contains("_FEN") && name != "CLK_IMAGE_MEM_FENCE";
    has_vendor_suffix
        || matches!(
            name,
            "pipe" | "uniform" | "typeof" | "asm" | "static_assert" | "nosvm"
        )
        || builtin_type(name, Standard::Cl30).is_some()
        || DEVICE_NAME_PREFIXES
            .split(' ')
            .any(|start| name.starts_with(start))
            && !is_misspelt_flag
            && !is_cuda_name(name)
            && !is_misspelt_qualifier(name)
}

fn is_misspelt_qualifier(name: &str) -> bool {
    let qualifiers = ["__global", "__local", "__constant", "__private", "__kernel"];
    let near = clbind_model::nearest(name, qualifiers);
    near.is_some_and(|near| near.len().abs_diff(name.len()) < 2 && near.get(..4) == name.get(..4))
}

fn is_cuda_name(name: &str) -> bool {
    name.starts_with("__") && opencl_spelling(name).is_some()
}

/// Returns how OpenCL C spells what CUDA or C calls `name`.
pub fn opencl_spelling(name: &str) -> Option<String> {
    let spelling = match name {
        "__syncthreads" => "barrier(CLK_LOCAL_MEM_FENCE)",
        "__threadfence" => "mem_fence(CLK_GLOBAL_MEM_FENCE)",
        "threadIdx" => "get_local_id(0)",
        "blockIdx" => "get_group_id(0)",
        "blockDim" => "get_local_size(0)",
        "gridDim" => "get_num_groups(0)",
        "__shared__" => "local",
        "__global__" => "kernel",
        "__device__" => "inline",
        "atomicCAS" => "atomic_cmpxchg",
        "atomicExch" => "atomic_xchg",
        "__popc" => "popcount",
        "nullptr" => "NULL",
        _ => {
            if let Some(ty) = fixed_width(name) {
                return Some(ty.to_owned());
            }
            if let Some(ty) = name
                .strip_prefix("make_")
                .filter(|ty| builtin_type(ty, Standard::Cl12).is_some())
            {
                return Some(format!("({ty})(...)"));
            }
            let atomic = name
                .strip_prefix("atomic")
                .map(|rest| format!("atomic_{}", rest.to_lowercase()));
            let single = name
                .strip_suffix('f')
                .map(|stem| match stem.strip_prefix("__") {
                    Some(fast) => format!("native_{fast}"),
                    None => stem.to_owned(),
                });
            return atomic.or(single).filter(|name| find(name).is_some());
        }
    };
    Some(spelling.to_owned())
}

/// Returns how OpenCL C spells an integer type of `<stdint.h>`.
pub fn fixed_width(name: &str) -> Option<&'static str> {
    Some(match name {
        "int8_t" => "char",
        "uint8_t" => "uchar",
        "int16_t" => "short",
        "uint16_t" => "ushort",
        "int32_t" => "int",
        "uint32_t" => "uint",
        "int64_t" => "long",
        "uint64_t" => "ulong",
        _ => return None,
    })
}
