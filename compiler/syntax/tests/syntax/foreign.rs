//! Files that are not OpenCL C, and sources that are for other devices too.

use crate::folder::Folder;
use crate::reading::{read, request, unit};

#[test]
fn the_error_says_what_a_file_is() {
    let files: [(&[u8], &str); 11] = [
        (
            b"// For #include.\nR\"(\nkernel void k(global float *x) { x[0] = 1; }\n)\"\n",
            "raw string",
        ),
        (
            b"const char *text = R\"CL(kernel void k(void) {\n})CL\";",
            "raw string",
        ),
        (
            b"\"kernel void k(void) {\\n\"\n\"}\\n\"",
            "in a string literal",
        ),
        (b"\x03\x02\x23\x07\0\0\x01\0(", "SPIR-V"),
        (b"\x07\x23\x02\x03\0\x01\0\0", "SPIR-V"),
        (b"BC\xc0\xde5\x14\0\0", "bitcode"),
        (b"\x7fELF\x02\x01", "a compiled program"),
        (b".version 8.0\n.target sm_90\n.address_size 64\n", "PTX"),
        (
            b"__global__ void k(float *x) { x[threadIdx.x] = 1; }",
            "CUDA",
        ),
        (
            b"#version 450\nvoid main() { uint i = gl_GlobalInvocationID.x; }",
            "GLSL",
        ),
        (
            b"version https://git-lfs.github.com/spec/v1\nsize 12\n",
            "Git LFS",
        ),
    ];
    for (bytes, what) in files {
        let folder = Folder::with(&[]);
        folder.write("main.cl", bytes);
        let failure = read(&folder.request()).map(drop).unwrap_err();
        let message = &failure.message;
        assert!(
            message.starts_with("`main.cl` is") && message.contains(what),
            "{message}"
        );
    }
    assert!(
        unit(&request("// Ported from `__global__`.\nint helper(void);"))
            .kernels
            .is_empty()
    );
}

const KERNEL: &str = "\nkernel void k(global real *x) {}";

#[test]
fn an_error_that_the_device_decides_is_left_to_it() {
    for text in [
        "#ifndef cl_khr_int64\n#error no\n#endif\ntypedef float real;",
        "#if __OPENCL_VERSION__ < 200\n#error no\n#endif\ntypedef float real;",
        "#if defined(cl_amd_fp64)\ntypedef float real;\n#else\n#error no\n#endif",
        "#ifdef cl_khr_fp16\n#error no\n#else\ntypedef float real;\n#endif",
        "#ifdef cl_nv_pragma_unroll\n#define HAS 1\n#endif\n#if !HAS\n#error no\n#endif\ntypedef float real;",
        "#define HAS (cl_intel_subgroups + 0)\n#if !HAS\n#error no\n#endif\ntypedef float real;",
        "#ifndef cl_x\n#ifndef FALLBACK\n#error no\n#endif\n#endif\ntypedef float real;",
    ] {
        let unit = unit(&request(&format!("{text}{KERNEL}")));
        assert!(unit.kernels[0].parameters[0].passing.is_ok(), "{text}");
        assert!(unit.embedded.text.contains("#error no"));
    }
}

#[test]
fn an_error_that_every_device_meets_is_given_at_once() {
    for text in [
        "#ifndef SIZE\n#error no\n#endif",
        "#ifndef __GUARD_H__\n#define __GUARD_H__\n#ifndef SIZE\n#error no\n#endif\n#endif",
        "#ifdef __OPENCL_VERSION__\n#ifndef SIZE\n#error no\n#endif\n#endif",
        "#ifdef cl_khr_fp64\n#endif\n#if !__has_include(\"none.h\")\n#error no\n#endif",
    ] {
        let failure = read(&request(&format!("{text}{KERNEL}")))
            .map(drop)
            .unwrap_err();
        assert_eq!(failure.message, "#error no", "{text}");
    }
}
