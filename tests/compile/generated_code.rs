//! Generated code under a strict user's lints, and in rustdoc.

use crate::scratch;
use clbind_tests::{Scratch, assert_has};

const SOURCE: &str = r#"
/* A colour. ``` */
typedef struct colour_t { uchar R, type; int far __attribute__((aligned(16))); union { int a; float b; }; } colour;
enum op { op_add, OP_SUB };

/*
 * Blurs x[i] with <b>weights</b>, see https://example.com and `code`.
 *
 *     this_is_indented(and, no, doctest);
 *
 * ```
 * panic!()
 * ```
 * ~~~
 * - a list
 * with a lazy line
 * >     quoted();
 */
kernel void Blur(global colour *in, constant float *c_Tb, enum op op, int N, int _1, int a, int b, int c, int d) {}
kernel void second(global TYPE *x, local TYPE *tile, uint n) {}
"#;

const LIBRARY: &str = r#"//! A library.
#![deny(warnings, missing_docs, clippy::pedantic, clippy::undocumented_unsafe_blocks)]

use clbind::{DeviceType, Float, Local, Slice, kernel};

/// Inferred.
#[kernel(file = "k.cl", generic(TYPE: Float))]
pub mod inferred {}

#[kernel(file = "k.cl", define(TYPE = "float"))]
mod unused {}

#[kernel(file = "k.cl")]
unsafe extern "OpenCL" {
    /// Declared.
    #[grid(x.len(), local(64), round_up)]
    pub safe fn second<TYPE: Float>(x: &mut Slice<TYPE>, #[len(64)] tile: Local<TYPE>, #[value(x.len())] n: u32);
}

#[kernel(src = "kernel void single(int n) {}")]
pub unsafe fn single(n: i32);

#[kernel(program = pub Loaded, src = "kernel void load(global T *x) { *x = F(*x); }", named_arguments)]
extern "OpenCL" {
    pub fn load<T: Float, F: clbind::Function<(T,), Output = T>>(x: &mut Slice<T>);
}

#[clbind::function(expr = "(U)x")]
pub fn convert<T: Float, U: Float>(x: T) -> U;

/// Documented.
#[clbind::function(src = "int one(void) { return 1; }")]
pub fn one() -> i32;

/// Derived.
#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
pub struct Pair<T>(T, [u8; 2]);
"#;

#[test]
fn it_passes_pedantic_lints_and_no_comment_becomes_a_doctest() {
    let project = scratch("strict");
    project.write("k.cl", SOURCE);
    project.write("src/lib.rs", LIBRARY);
    Scratch::succeeds(&mut project.cargo("clippy"));
    assert_has(
        &Scratch::succeeds(&mut project.cargo("test --doc")),
        &["running 0 tests"],
    );

    Scratch::succeeds(&mut project.cargo("doc --no-deps"));
    let page =
        |path| std::fs::read_to_string(project.target.join("doc/strict").join(path)).unwrap();
    let parts = [
        "Blurs x[i] with &lt;b&gt;weights",
        "<code>code</code>",
        "kernel void Blur(global colour *in",
        "k.cl:19",
        "c_Tb: &amp;",
    ];
    assert_has(&page("inferred/fn.Blur.html"), &parts);
    assert_has(
        &page("fn.second.html"),
        &[
            "Declared.",
            "<code>tile</code> needs a length of <code>64</code>",
        ],
    );
}
