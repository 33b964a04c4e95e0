//! Bodies that the device's compiler refuses.

use clbind::{ErrorKind, kernel};
use clbind_tests::{assert_error, assert_has, queue};

#[kernel(file = "kernels/broken.cl", generic(TYPE: Scalar), check = false)]
mod broken {}

/// An error in an included file names that file and its line.
#[test]
fn ignores_line_directives() {
    let error = broken::program::<f32>(&queue()).unwrap_err();
    println!("{error}\n{}", error.log().unwrap());
    assert_has(error.log().unwrap(), &["missing_two"]);
    let parts = [
        "kernels/include/broken.h:4:12\n4 |     return HALVE(x);\n  |            ^",
        "kernels/include/broken.h:1:25",
        "included at tests/kernels/broken.cl:5:1",
        "with TYPE = float",
        "kernels/broken.cl:8:22\n8 |     *x = halve(*x) * missing_factor;",
    ];
    assert_error(Err::<(), _>(error), ErrorKind::Build, &parts);
}

const FIRST_LINE: u32 = line!();
#[kernel(
    check = false,
    src = "kernel void one(global int *x) {\n*x = \"é\"[0] + first; \
    *x = second;
    *x = third;
}"
)]
mod inline {}

#[test]
fn an_error_in_a_literal_is_placed_in_the_rust_file() {
    let at = |line, column| format!("{}:{}:{column}\n", file!(), FIRST_LINE + line);
    let places = [at(3, 62), at(4, 10), at(5, 10)];
    assert_error(
        inline::program(&queue()),
        ErrorKind::Build,
        &places.each_ref().map(|s| &**s),
    );
}

#[kernel(src = "kernel void k(void) {}", options = "-cl-no-such-option")]
mod bad_option {}

#[test]
fn a_refused_option_is_shown() {
    let error = bad_option::program(&queue()).unwrap_err();
    assert_has(&error.to_string(), &["-cl-no-such-option"]);
}
