//! Each typo in a body gives one error, at its place, with its fix.

use crate::reading::{FLOATS, checking, unit};

const KERNEL: &str = "
typedef struct { real mass; real speed; } Body;
kernel void step(global real *y, global const real *x, global Body *bodies, global int *count,
                 local real *tile, int n) {
    int i = get_global_id(0);
    real sum = 0;
    float4 v = (float4)(1.0f, 2.0f, 3.0f, 4.0f);
    int4 whole = convert_int4(v);
    global const real *row = x + i;
    Body body = bodies[i];
    for (int j = 0; j < n; j++) sum += row[j] * body.mass;
    tile[get_local_id(0)] = sqrt(sum) + v.w;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(count, whole.x);
    y[i] = clamp(sum, tile[0], tile[1]);
    y[n] = x[i];
    y[0] = sum * 1.0f;
}";

/// The right text, the wrong one with `@` before the place of the error, and a part of the error.
const TYPOS: [(&str, &str, &str); 26] = [
    ("sum = 0;", "sum = 0@", "expected `;`"),
    ("(sum) + v.w", "(@summ) + v.w", "did you mean `sum`?"),
    ("float4 v", "@flaot4 v", "did you mean `float4`?"),
    ("body.mass", "body.@mas", "did you mean `mass`?"),
    ("v.w", "v.@q", "`float4` has no lanes `q`"),
    (
        "get_global_id",
        "@get_globl_id",
        "did you mean `get_global_id`?",
    ),
    (
        "CLK_LOCAL_MEM_FENCE",
        "@CLK_LOCAL_MEM_FENSE",
        "did you mean `CLK_LOCAL_MEM_FENCE`?",
    ),
    ("atomic_add", "@atomic_ad", "did you mean `atomic_add`?"),
    ("sqrt", "@sqrtf", "write `sqrt`"),
    ("atomic_add", "@atomicAdd", "write `atomic_add`"),
    (
        "barrier(CLK_LOCAL_MEM_FENCE)",
        "@__syncthreads()",
        "write `barrier(CLK_LOCAL_MEM_FENCE)`",
    ),
    (
        "clamp(sum, tile[0], ",
        "@clamp(sum, ",
        "takes 3 arguments, but is given 2",
    ),
    ("y[n] = x[i]", "x[n] @= y[i]", "`const`"),
    ("body.mass", "body@->mass", "`Body` is no pointer"),
    ("j = 0; j < n", "j = 0, @j < n", "`,` that should be a `;`"),
    ("j < n; j++)", "j < n, j++@)", "`,` that should be a `;`"),
    (
        "global const real *row",
        "const real *@row",
        "put `global` before",
    ),
    (
        "(float4)(1.0f, 2.0f, ",
        "@(float4)(2.0f, ",
        "4 lanes, but this literal gives 3",
    ),
    ("whole = convert_int4(v)", "@whole = v", "`convert_int4`"),
    ("y[n] = x[i]", "y[n] @= x", "add an index"),
    ("sum * 1.0f", "sum * @1f", "write `1.0f`"),
    ("sum * 1.0f", "sum @% 2", "call `fmod`"),
    (
        "atomic_add(count",
        "@atomic_add(*count",
        "no form of `atomic_add` takes `(int, int)`",
    ),
    ("y[n] = x[i]", "y[n] = bodies@.mass", "write `->`"),
    ("y[n] = x[i]", "@break", "not inside a loop"),
    ("y[n] = x[i]", "y[@sum] = 0", "must be an integer"),
];

#[test]
fn each_is_found_in_plain_generic_and_portable_kernels() {
    let portable = "#ifdef cl_khr_fp64\ntypedef double real;\n#else\ntypedef float real;\n#endif";
    for (ahead, types) in [
        ("typedef float real;", &[][..]),
        ("typedef T real;", FLOATS),
        (portable, &[]),
    ] {
        let source = format!("{ahead}{KERNEL}");
        assert_eq!(unit(&checking(&source, types)).body_errors, []);
        for (right, wrong, part) in TYPOS {
            let marked = source.replacen(right, wrong, 1);
            let before = &marked[..marked.find('@').unwrap()];
            let (line, column) = (
                before.split('\n').count(),
                before.len() - before.rfind('\n').unwrap(),
            );
            let errors = unit(&checking(&marked.replace('@', ""), types)).body_errors;
            let shown = Vec::from_iter(errors.iter().map(ToString::to_string));
            let place = format!("test.cl:{line}:{column}\n");
            assert!(
                matches!(&shown[..], [only] if only.contains(part) && only.contains(&place)),
                "{wrong} at {place}{shown:#?}"
            );
        }
    }
}

#[test]
fn a_typo_is_found_beside_what_only_a_device_knows() {
    let many: String = (0..30)
        .map(|i| format!("#ifdef cl_x{i}\nconstant int c{i} = 0;\n#endif\n"))
        .collect();
    for ahead in [
        "#ifdef cl_intel_subgroups\nint f(global uint *p) { return intel_sub_group_block_read(p); }\n#endif\n",
        "#pragma OPENCL EXTENSION cl_qcom_vectors : enable\nvoid f(void) { float32 v = (float32)(0); }\n",
        "void f(void) { int (^block)(void) = ^{ return 1; }; }\n",
        &many,
    ] {
        let source = format!("{ahead}kernel void k(global int *x) {{ *x = amd_bfe(typo, 0, 1); }}");
        let errors = unit(&checking(&source, &[])).body_errors;
        assert!(
            matches!(&errors[..], [only] if only.message.contains("`typo`")),
            "{errors:#?}"
        );
    }
}

#[test]
fn typos_in_helpers_and_at_file_scope_count() {
    for source in [
        "int f(int a) { return a + b; }",
        "int f(int a) { return a; } int g(void) { return f(1, 2); }",
        "constant int A = 1\nconstant int B = 2; int f(void) { return A + B; }",
        "constant int A[] = { 1, 2 3 };",
        "typedef struct { int a\nint b; } S; int f(S s) { return s.b; }",
        "int f(int a int b) { return a; } int g(void) { return f(1, 2); }",
        "int f(flaot a) { return a; }",
        "void f(global int *a) { __globl int *b = a; }",
        "void f(void) { goto out; }",
        "void f(int4 v) { if (v > 0) return; }",
        "void f(void) { { int a; } a = 1; a = 2;\na = 3; }",
    ] {
        let errors = unit(&checking(source, &[])).body_errors;
        assert_eq!(errors.len(), 1, "{source}: {errors:#?}");
    }
}
