//! Sources that cannot be read, and how that is told.

use crate::folder::Folder;
use crate::reading::{failure, problem, request};

#[test]
fn each_failure_has_a_place_and_a_fix() {
    for (text, place, words) in [
        ("int a;\n/* open", "2:1", "comment never ends"),
        ("#if 1\n#if 0\n#endif", "1:1", "`#if` never ends"),
        ("#ifdef A", "1:1", "`#if` never ends"),
        ("#endif", "1:1", "has no `#if`"),
        ("#if 0\n#else\n#else\n#endif", "3:1", "after `#else`"),
        ("#if 1 +\n#endif", "1:1", "expected an integer"),
        ("#if 1.5\n#endif", "1:5", "expected an integer"),
        ("#if 1 / 0\n#endif", "1:1", "divides by zero"),
        ("#if sizeof(int)\n#endif", "1:5", "not a macro"),
        ("#error it's  bad", "1:1", "#error it's  bad"),
        ("#inclde \"a\"", "1:1", "`#inclde` is not a directive"),
        ("#define 1", "1:9", "name of a macro"),
        ("#define F(a, a)", "1:14", "parameter list"),
        ("#define F(a) #b", "1:14", "not followed by a parameter"),
        ("#define F a ##", "1:13", "nothing to join"),
        ("#define F(a) a ## +\nF(-)", "2:1", "no one token"),
        ("#define F(a, b)\nF(1)", "2:1", "takes 2 arguments, not 1"),
        ("#define F(a)\nF(1", "2:1", "never ends"),
        ("void f() { g(; }", "1:13", "`(` is not closed"),
        ("kernel void k() {", "1:17", "`{` is not closed"),
        ("/* é */ }", "1:9", "`}` closes nothing"),
        ("constant char c = 'a;", "1:19", "quote is not closed"),
        (
            "kernel void k(int a int b) {}",
            "1:21",
            "expected `,` or `)`, but found `int`",
        ),
        ("kernel void k(int a,) {}", "1:21", "expected a type"),
        (
            "struct S { int i; }\nkernel void k() {}",
            "2:8",
            "kernel's declaration cannot be read",
        ),
    ] {
        let diagnostic = failure(&request(text));
        assert!(
            diagnostic.message.contains(words) && diagnostic.help.is_some(),
            "{diagnostic}"
        );
        assert_eq!(
            diagnostic.location.unwrap().to_string(),
            format!("test.cl:{place}"),
            "{text}"
        );
    }
}

#[test]
fn notes_follow_macros_and_then_includes() {
    let folder = Folder::with(&[
        ("main.cl", "\n#include \"outer.h\""),
        ("outer.h", "#include <inner.h>"),
        (
            "lib/inner.h",
            "#define COUNT size_t n\n#define ARGUMENTS int a, COUNT\nkernel void k(ARGUMENTS) {}",
        ),
    ]);
    let expected = "\
parameter `n` of kernel `k` cannot be bound: a kernel cannot take `size_t` by value, since its size depends on the device
 --> lib/inner.h:3:15
3 | kernel void k(ARGUMENTS) {}
  |               ^
  = in the macro `COUNT`, defined at lib/inner.h:1:9
  = in the macro `ARGUMENTS`, defined at lib/inner.h:2:9
  = included at outer.h:1:1
  = included at main.cl:2:1
  = help: use `ulong` in place of `size_t`";
    assert_eq!(
        problem(&folder.request()).to_string().replace('\\', "/"),
        expected
    );
}
