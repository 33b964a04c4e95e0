//! The check of kernel bodies.

use crate::scratch;
use clbind_tests::{Scratch, assert_has};

const MAIN: &str =
    "#[clbind::kernel(file = \"kernels/k.cl\", generic(TYPE: Float))] mod m {}\nfn main() {}";
const TYPO: &str = "kernel void k(global TYPE *x) {\n    *x = 1\n}\n";

#[test]
fn a_syntax_error_is_shown_at_its_line_unless_the_check_is_off() {
    let project = scratch("body-typo");
    project.write("src/main.rs", MAIN);
    project.write("kernels/k.cl", TYPO);
    let errors = Scratch::fails(&mut project.cargo("check"));
    assert_has(
        &errors,
        &[
            "expected `;`",
            "--> kernels/k.cl:2:11",
            "2 |     *x = 1",
            "with TYPE = float",
        ],
    );

    Scratch::succeeds(project.cargo("check").env("CLBIND_CHECK", "off"));
    assert_has(
        &Scratch::fails(project.cargo("check").env("CLBIND_CHECK", "no")),
        &["set it to `off`, or unset it"],
    );
    project.write(
        "src/main.rs",
        MAIN.replace("generic", "check = false, generic"),
    );
    Scratch::succeeds(&mut project.cargo("check"));
}

#[test]
fn an_error_in_a_header_shows_its_macros_and_includes() {
    let project = scratch("body-header");
    project.write("src/main.rs", MAIN);
    project.write(
        "kernels/k.cl",
        "\n#include \"half.h\"\nkernel void k(void) {}\n",
    );
    project.write(
        "kernels/half.h",
        "#define TWO too\n#define HALVE(x) (x / TWO)\nint f(int x) { return HALVE(x); }\n",
    );
    let parts = [
        "--> kernels/half.h:3:23",
        "in the macro `TWO`, defined at kernels/half.h:1:9",
        "in the macro `HALVE`, defined at kernels/half.h:2:9",
        "included at kernels/k.cl:2:1",
    ];
    assert_has(&Scratch::fails(&mut project.cargo("check")), &parts);
}

#[test]
fn a_dependency_is_not_checked() {
    let library = scratch("body-library");
    library.write("src/lib.rs", MAIN.replace("fn main() {}", ""));
    library.write("kernels/k.cl", TYPO);
    let user = scratch("body-user");
    user.depend_on("bodylibrary.path = \"../body-library\"");
    user.write("src/main.rs", "fn main() {}");
    Scratch::succeeds(&mut user.cargo("check"));
}

#[test]
fn what_some_device_would_build_is_never_refused() {
    let k = |body: &str| format!("kernel void k(global int *x) {{\n{body}\n}}");
    let sources = [
        (
            k("*x = amd_bfe(*x, 0, 1) + __nvvm_read_ptx_sreg_laneid();"),
            "",
        ),
        (
            k("asm volatile(\"mov.u32 %0, %%laneid;\" : \"=r\"(*x) : \"l\"(x), \"f\"(1.0f));"),
            "",
        ),
        (
            k("*x = work_group_reduce_add(*x); int *generic_pointer = x;"),
            "",
        ),
        (
            k("#ifdef __NV_CL_C_VERSION\n#define LANES 32\n#endif\n*x = LANES;"),
            "",
        ),
        (
            k("#ifdef __APPLE__\n#define UNROLL\n#endif\nfor (;;) UNROLL {}"),
            "",
        ),
        (k("#ifndef __APPLE__\n    no vendor of mine\n#endif"), ""),
        (
            k("#ifdef __APPLE__\nint y;\n#else\nfloat y;\n#endif\n*x = y % 2;"),
            "",
        ),
        (
            k("#if N == 7\nint seven;\n#endif\n*x = seven;"),
            ", generic(const N: usize)",
        ),
        (
            k("#if N != 7\n#error only 7\n#endif"),
            ", generic(const N: usize)",
        ),
        (
            k("typedef char multiple_of_3[N % 3 ? -1 : 1];"),
            ", generic(const N: usize)",
        ),
        (
            k("T a = 1; *x = upsample(a, a) + sizeof(char[sizeof(T) == 2 ? 1 : -1]);"),
            ", generic(T: Scalar)",
        ),
        (
            k("#define JOIN(a, b) a##b\n#define OF(t) JOIN(max_, t)\nint max_uchar; *x = OF(T);"),
            ", generic(T: Integer)",
        ),
        (
            k("T item; Part part = item.part;"),
            ", generic(T: DeviceType)",
        ),
    ];
    let module = |(i, (source, options)): (usize, &(String, &str))| {
        format!("#[clbind::kernel(src = {source:?}{options})] mod m{i} {{}}\n")
    };
    let project = scratch("body-unsure");
    project.write(
        "src/main.rs",
        sources.iter().enumerate().map(module).collect::<String>() + "fn main() {}",
    );
    Scratch::succeeds(&mut project.cargo("check"));
}

#[test]
fn a_typo_is_found_beside_device_macros_and_a_type_error_without_them() {
    let project = scratch("body-sure");
    project.write("src/main.rs", MAIN.replace(", generic(TYPE: Float)", ""));
    let branch = "#ifdef cl_khr_fp64\ntypedef double real;\n#else\ntypedef float real;\n#endif\n";
    project.write(
        "kernels/k.cl",
        format!("{branch}kernel void k(void) {{ real sum = summ; }}"),
    );
    assert_has(
        &Scratch::fails(&mut project.cargo("check")),
        &["`summ`", "kernels/k.cl:6:"],
    );
    let pragma = "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n";
    project.write(
        "kernels/k.cl",
        format!("{pragma}kernel void k(float2 a, float4 b) {{ a += b; }}"),
    );
    assert_has(
        &Scratch::fails(&mut project.cargo("check")),
        &["kernels/k.cl:4:"],
    );
}

#[test]
fn the_rest_of_a_kernel_with_rust_types_is_checked() {
    let project = scratch("body-types");
    let main = MAIN.replace("generic(TYPE: Float)", "types(Pair)");
    project.write("src/main.rs", main + "type Pair = clbind::Float2;");
    project.write(
        "kernels/k.cl",
        "kernel void k(global Pair *p) { p->x = p->y + typo; }",
    );
    assert_has(
        &Scratch::fails(&mut project.cargo("check")),
        &["`typo`", "kernels/k.cl:1:47"],
    );
}
