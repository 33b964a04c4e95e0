//! The comments that become documentation.

use crate::reading::{request, unit};

#[test]
fn the_comment_just_above_a_kernel_loses_its_markers() {
    for (ahead, expected) in [
        ("// One.\n//\n//     Two.\n", Some("One.\n\n    Two.")),
        ("/// One.\n", Some("One.")),
        ("/* One. */ ", Some("One.")),
        ("/**\n * One.\n *   Two.\n */\n", Some("One.\n  Two.")),
        ("/* One.\n   Two. */\n", Some("One.\nTwo.")),
        ("// -----\n// One.\n// -----\n", Some("One.")),
        ("/* Licence,\n   long. */\n// One.\n#define EXPORT\n", None),
        ("/* Licence,\n   long. */\n// One.\n", Some("One.")),
        (
            "#define EXPORT\n// One.\nEXPORT __attribute__((unused))\n",
            Some("One."),
        ),
        ("// Far.\n\n", None),
        ("constant int a = 1; // Of a.\n", None),
        ("// Of a.\nconstant int a = 1; ", None),
    ] {
        let unit = unit(&request(&format!("{ahead}kernel void k() {{}}")));
        assert_eq!(unit.kernels[0].comment.as_deref(), expected, "{ahead}");
    }
}

#[test]
fn types_and_stamped_kernels_have_comments_too() {
    let unit = unit(&request(
        "// A mode.\nenum M { A };\n// A pair.\ntypedef struct { struct In { int i; } in; } P;\n\
         #define MAKE(name) kernel void name(P p, enum M m) {}\n// Stamped.\nMAKE(k)",
    ));
    assert_eq!(unit.types.enums[0].comment.as_deref(), Some("A mode."));
    assert_eq!(unit.types.records[0].comment, None);
    assert_eq!(unit.types.records[1].comment.as_deref(), Some("A pair."));
    assert_eq!(unit.kernels[0].comment.as_deref(), Some("Stamped."));
}
