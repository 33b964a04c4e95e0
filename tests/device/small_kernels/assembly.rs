//! Inline assembly, and `undefine`, which can take a source away from it.

use super::{Checked, Launch};
use clbind::{ErrorKind, kernel};
use clbind_tests::{assert_error, queue};

#[test]
fn arithmetic_in_registers_runs_where_ptx_does() {
    let body = r#"uint low = -1, high = a, field, mixed;
        ulong whole;
        asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(low) : "r"(counting[2]));
        asm volatile("addc.u32 %0, %1, 0;" : "=r"(high) : "0"(high));
        asm("{ bfe.u32 %0, %2, %3, 4;\n\t" "prmt.b32 %1, %2, %2, 0x0123; }" : "=r"(field), "=r"(mixed) : "r"(0x12345678), "n"(8));
        asm("mov.b64 %0, {%1, %2};" : "=l"(whole) : "r"(low), "r"(high));
        asm("not.b32 %0, %0;" : "+r"(x[5]));
        x[0] = low; x[1] = high; x[2] = field; x[3] = mixed; x[4] = whole >> 32;
        x[high] = 1;"#;
    let launch = Launch::of(body);
    if !queue().device().has_extension("cl_nv_compiler_options") {
        return launch.assert_fails(ErrorKind::Unsupported, &["is PTX", "`undefine`"]);
    }
    launch
        .clone()
        .a(5)
        .assert_gives(&[1, 6, 6, 0x7856_3412, 6, -1, 1]);
    launch.a(15).assert_fails(ErrorKind::Fault, &["`x[16]`"]);
}

#[test]
fn any_other_assembly_is_refused() {
    let statements = [
        (
            r#""ld.global.u32 %0, [%1];" : "=r"(a) : "l"(5L)"#,
            "`ld.global.u32",
        ),
        (
            r#""add.u32 %0, %0, 1; st.global.u32 [%1], %0;" : "+r"(a) : "l"(5L)"#,
            "`st.global.u32",
        ),
        (r#""mov.u32 %0, %%clock;" : "=r"(a)"#, "%%clock"),
        (r#""div.u32 %0, %0, %1;" : "+r"(a) : "r"(0)"#, "`div.u32"),
        (r#""mov.u32 %1, 7;" : "+r"(a) : "r"(a)"#, "`mov.u32 %1, 7`"),
        (
            r#""mov.b64 {%0, %1}, %2;" : "=r"(a) : "r"(a), "l"(5L)"#,
            "`mov.b64",
        ),
        (r#""mov.u32 %0, 1\x3b exit;" : "=r"(a)"#, "`mov.u32"),
        (r#""mov.u32 %0, 1;" : "=m"(a)"#, "`\"=m\"`"),
        (r#""mov.u64 %0, %1;" : "=l"(x) : "l"(5L)"#, "`\"=l\"`"),
        (r#""exit;""#, "this form"),
    ];
    for (statement, part) in statements {
        Launch::of(&format!("asm({statement}); *x = a;"))
            .assert_fails(ErrorKind::Unsupported, &["inline assembly", part]);
    }
}

const BY_BRANCH: &str = "
#ifdef __ENDIAN_LITTLE__
    asm(\"exit;\");
#else
    *x = 7;
#endif";

#[test]
fn undefine_chooses_the_portable_branch_of_a_loaded_source() -> clbind::Result<()> {
    let queue = queue();
    let source = Launch::of(BY_BRANCH).source();
    assert_error(
        Checked::load(&queue, source.clone()),
        ErrorKind::Unsupported,
        &["inline assembly"],
    );
    let program = Checked::load(&queue, source.clone().undefine("__ENDIAN_LITTLE__"))?;
    let mut x = queue.zeros(1)?;
    program.k(&queue, 1, &mut x, &queue.zeros(1)?, 0)?;
    assert_eq!(x.to_vec()?, [7]);
    let two_lines = source.undefine("A\n#error injected");
    assert_error(
        Checked::load(&queue, two_lines),
        ErrorKind::Build,
        &["is not a macro's name"],
    );
    Ok(())
}

#[kernel(
    src = "
#ifdef __ENDIAN_LITTLE__
#define VALUE 1
#else
#define VALUE 2
#endif
kernel void checked(global int *x) { *x = VALUE; }
kernel void plain(global int *x) { *x = VALUE; }",
    undefine(__ENDIAN_LITTLE__)
)]
unsafe extern "OpenCL" {
    #[grid(1)]
    fn checked(x: &mut i32);
    #[grid(1)]
    unsafe fn plain(x: &mut i32);
}

#[test]
fn undefine_holds_for_checked_and_plain_kernels() -> clbind::Result<()> {
    let queue = queue();
    let mut values = [0; 2];
    checked(&queue, &mut values[0])?;
    // SAFETY: the kernel writes one element.
    unsafe { plain(&queue, &mut values[1]) }?;
    assert_eq!(values, [2, 2]);
    Ok(())
}
