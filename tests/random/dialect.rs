//! The versions of OpenCL C that a device runs.

use crate::launch::{Arguments, CheckedKernel, PlainKernel};
use clbind::Queue;

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// The compiler's option that chooses the version.
    pub option: &'static str,
    /// Whether a pointer with no address space may point to `global` and `local` memory.
    pub has_generic_pointers: bool,
    /// Whether a checked kernel may call the functions of sub-groups, with their shuffles.
    pub has_sub_groups: bool,
    /// Whether a checked kernel may use Intel's block reads.
    pub has_block_reads: bool,
    pub has_ptx: bool,
}

impl Dialect {
    /// Finds the dialects by running small kernels. Building is not enough, since Oclgrind builds
    /// generic pointers but cannot run them.
    pub fn all_of(queue: &Queue) -> Vec<Self> {
        const PRIVATE: &str =
            "int own[4] = { 0 }, *p = own; p[a] = 7; vstore2((int2)(own[1]), 0, x);";
        const GENERIC: &str = "int *p = a ? (int *)x : (int *)tile; *p = 7;";
        const SUB_GROUPS: &str =
            "*x = sub_group_reduce_max(sub_group_shuffle(a, get_sub_group_local_id()));";
        const BLOCKS: &str =
            "*x = intel_sub_group_block_read((global uint *)x - get_sub_group_local_id());";
        let options = ["-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0"];
        let supported = options
            .into_iter()
            .filter(|option| writes_seven(queue, option, PRIVATE));
        let dialects = Vec::from_iter(supported.map(|option| Self {
            option,
            has_generic_pointers: writes_seven(queue, option, GENERIC),
            has_sub_groups: is_accepted(queue, option, SUB_GROUPS),
            has_block_reads: is_accepted(queue, option, BLOCKS),
            has_ptx: queue.device().has_extension("cl_nv_compiler_options"),
        }));
        assert!(!dialects.is_empty(), "the device runs no kernel");
        dialects
    }

    pub fn for_seed(dialects: &[Self], seed: u64) -> Self {
        dialects[seed as usize % dialects.len()]
    }
}

fn kernel_with(body: &str) -> String {
    format!(
        "kernel void k(global int *x, global uchar *bytes, local int *tile, int a, int b, long c) {{ {body} }}"
    )
}

/// Whether a checked kernel with this body builds. Oclgrind builds functions that it cannot run, so it is given none.
fn is_accepted(queue: &Queue, option: &str, body: &str) -> bool {
    !clbind_tests::is_simulated(queue)
        && CheckedKernel::load(queue, &kernel_with(body), option).is_ok()
}

/// Whether a kernel with this body builds, and sets `x[0]` to 7.
fn writes_seven(queue: &Queue, option: &str, body: &str) -> bool {
    let text = kernel_with(body);
    let arguments = Arguments {
        lengths: [2; 3],
        scalars: [1; 3],
        grid: 1.into(),
    };
    let output = PlainKernel::load(queue, &text, option).and_then(|kernel| {
        // SAFETY: both bodies stay inside two elements of `x` if `a` is 1.
        unsafe { kernel.launch(queue, arguments) }
    });
    output.is_ok_and(|output| output.x[0] == 7)
}
