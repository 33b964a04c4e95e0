//! Mistakes in a source, which the program that clbind prints from it would not have.

use clbind::opencl3::context::Context;
use clbind::opencl3::program::Program;
use clbind::{ErrorKind, Result, Slice, Source, kernel};
use clbind_tests::{assert_error, queue};

#[kernel(program = Loaded)]
extern "OpenCL" {
    fn run(x: &mut Slice<i32>);
}

const VERSION_1_2: &str = "-cl-std=CL1.2";

/// Loads these declarations with a kernel that has this body, and gives the number that it leaves.
fn result_of(declarations: &str, body: &str, options: &str) -> Result<i32> {
    let queue = queue();
    let text = format!("{declarations}\nkernel void run(global int *x) {{ {body} }}\n");
    let program = Loaded::load(&queue, Source::text(text).options(options))?;
    let mut x = queue.upload(&[3])?;
    program.run(&queue, 1, &mut x)?;
    Ok(x.to_vec()?[0])
}

/// Whether the driver's own compiler takes a source. NVIDIA's takes `half` without listing its extension, and a
/// call of an undeclared function in code that no kernel reaches.
fn driver_builds(text: &str) -> bool {
    let queue = queue();
    let context = Context::from_device(&queue.device().into()).unwrap();
    Program::create_and_build_from_source(&context, text, "").is_ok()
}

/// Asserts that the mistake on the second line of `declarations` is reported there, though the
/// kernel uses none of them.
#[track_caller]
fn assert_second_line_fails(declarations: &str, parts: &[&str]) {
    let line = declarations.lines().nth(1).unwrap();
    let parts = [parts, &[":2:", line]].concat();
    let outcome = result_of(declarations, "x[0] = 1;", VERSION_1_2);
    assert_error(outcome, ErrorKind::Build, &parts);
}

#[test]
fn a_second_definition_is_an_error_that_names_the_symbol() {
    let cases = [
        (
            "int f(int v) { return v; }",
            "int f(int v) { return -v; }",
            "`f`",
        ),
        (
            "constant int T[1] = {1};",
            "constant int T[1] = {2};",
            "`T`",
        ),
        ("constant int SIZE = 1;", "constant int SIZE = 2;", "`SIZE`"),
        ("enum { RED };", "enum { BLUE, RED };", "`RED`"),
        ("struct P { int a; };", "struct P { float a; };", "`P`"),
        ("typedef int word;", "typedef long word;", "`word`"),
        ("enum { LAST };", "void LAST(void) {}", "`LAST`"),
        ("int f(int v);", "int f(float v) { return v; }", "`f`"),
        ("struct P { int a;", "float a; };", "`a`"),
        ("void f(int a,", "int a) {}", "`a`"),
        ("void f(void) { end: ;", "end: ; }", "`end`"),
        (
            "void f(int v) { switch (v) { case 2: ;",
            "case 1 + 1: ; } }",
            "`case 2`",
        ),
        (
            "void f(int v) { switch (v) { default: ;",
            "default: ; } }",
            "`default`",
        ),
    ];
    for (first, second, name) in cases {
        assert_second_line_fails(&format!("{first}\n{second}"), &[name]);
    }
}

#[test]
fn other_mistakes_in_unused_code_are_errors() {
    let cases = [
        ("_Static_assert(sizeof(int) == 2, \"short\");", "assertion"),
        ("void f(int n) { int items[n]; }", "`n`"),
        ("void f(void) { local int shared; }", "`shared`"),
        ("int f(void) { return; }", "must return a value"),
        ("void f(global int *g, local int *l) { g = l; }", "local"),
        ("struct Flags { int on : 1; };", "bit-field"),
        ("kernel void other(int *x) {}", "`global`"),
    ];
    for (mistake, cause) in cases {
        assert_second_line_fails(&format!("\n{mistake}"), &[cause]);
    }
}

#[test]
fn declarations_that_agree_may_be_repeated() -> Result<()> {
    let declarations = "typedef int word; typedef int word;
        extern constant int SIZE; constant int SIZE = 4;
        struct P; struct P { int a; }; struct P;
        int f(int); int f(const word v) { return v; } int f(int);
        __attribute__((overloadable)) int g(int v) { return 10; }
        __attribute__((overloadable)) int g(float v) { return 20; }";
    let body = "int word = f(SIZE); { int word = 0; } x[0] = word + g(1.0f);";
    assert_eq!(result_of(declarations, body, VERSION_1_2)?, 24);
    Ok(())
}

#[test]
fn a_name_one_letter_from_a_standard_one_is_a_typo() {
    let cases = [
        ("barrier(CLK_GLOBAL_MEM_FENC);", "CLK_GLOBAL_MEM_FENCE"),
        ("barrier(CLK_LOCL_MEM_FENCE);", "CLK_LOCAL_MEM_FENCE"),
        ("x[0] = CLK_SNORM_INT8S;", "CLK_SNORM_INT8"),
        ("x[0] = work_group_reduce_ad(1);", "work_group_reduce_add"),
        ("__globl int *y = x;", "__global"),
    ];
    for (body, name) in cases {
        let hint = format!("did you mean `{name}`?");
        assert_error(result_of("", body, ""), ErrorKind::Build, &[&hint, ":2:"]);
    }
}

#[test]
fn a_const_table_at_program_scope_gets_its_line_and_both_fixes() {
    let outcome = result_of(
        "\nconst int STEPS[2] = {1, 2};",
        "x[0] = STEPS[1];",
        VERSION_1_2,
    );
    let parts = [":2:", "const int STEPS[2]", "`constant`", "-cl-std=CL2.0"];
    assert_error(outcome, ErrorKind::Build, &parts);
}

#[test]
fn a_global_pointer_for_a_plain_one_gets_its_line_and_both_fixes() {
    let outcome = result_of(
        "int first(int *p) { return *p; }",
        "x[0] = first(x);",
        VERSION_1_2,
    );
    let parts = [":2:", "x[0] = first(x);", "`global`", "-cl-std=CL2.0"];
    assert_error(outcome, ErrorKind::Build, &parts);
}

#[test]
fn half_vectors_work_or_name_their_line_and_extension() -> Result<()> {
    // Oclgrind builds arithmetic on `half`, and reports a fatal error when it runs it.
    if clbind_tests::is_simulated(&queue()) {
        return Ok(());
    }
    let pragma = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable";
    let body = "half4 v = (half4)(x[0]); x[0] = v.x + v.w;";
    let outcome = result_of(pragma, body, "");
    if driver_builds(&format!(
        "{pragma}\nkernel void run(global int *x) {{ {body} }}"
    )) {
        assert_eq!(outcome?, 6);
    } else {
        let parts = [":2:", "half4 v", "cl_khr_fp16"];
        assert_error(outcome, ErrorKind::Build, &parts);
    }
    Ok(())
}

#[test]
fn a_kernel_runs_beside_code_that_needs_an_extension_which_the_device_lacks() -> Result<()> {
    let unused = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        half4 twice(half4 v) { return v + v; }
        double third(double v) { return v / 3; }";
    assert_eq!(result_of(unused, "x[0] += 1;", "")?, 4);
    Ok(())
}

const FIRST_LINE: u32 = line!();
#[kernel(
    src = "constant int SIZE = 1;
    constant int SIZE = 2;
    kernel void twice(global int *x) { x[0] = SIZE; }",
    check = false
)]
extern "OpenCL" {
    fn twice(x: &mut Slice<i32>);
}

#[kernel(
    src = "const int STEPS[2] = {1, 2};
    kernel void table(global int *x) { x[0] = STEPS[1]; }",
    options = "-cl-std=CL1.2"
)]
extern "OpenCL" {
    fn table(x: &mut Slice<i32>);
}

#[kernel(src = "int unused(void) { return intel_no_such_function(); }
    kernel void beside_unknown(global int *x) { x[0] = 1; }")]
extern "OpenCL" {
    fn beside_unknown(x: &mut Slice<i32>);
}

#[test]
fn a_compiled_source_fails_at_its_first_launch_for_what_the_macro_did_not_report() -> Result<()> {
    let queue = queue();
    let x = &mut queue.zeros(1)?;
    let place = format!("hidden_errors.rs:{}:", FIRST_LINE + 3);
    assert_error(twice(&queue, 1, x), ErrorKind::Build, &["SIZE", &place]);
    let parts = ["const int STEPS[2]", "`constant`", "-cl-std=CL2.0"];
    assert_error(table(&queue, 1, x), ErrorKind::Build, &parts);
    let outcome = beside_unknown(&queue, 1, x);
    if driver_builds("int unused(void) { return intel_no_such_function(); } kernel void k() {}") {
        return outcome;
    }
    assert_error(outcome, ErrorKind::Build, &["intel_no_such_function"]);
    Ok(())
}
