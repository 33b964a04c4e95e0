//! Files as people save them give what clean ones give.

use crate::clang;
use crate::folder::Folder;
use crate::reading::{kernels, outline, unit};
use clbind_syntax::Input;

const CLEAN: &str = "#define ARGUMENTS global float *x, \\\n    int n\n// Größe “x”.\nkernel void k(ARGUMENTS) {}\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_form_gives_the_clean_text() {
    let (marked, windows) = (format!("\u{feff}{CLEAN}"), CLEAN.replace('\n', "\r\n"));
    let latin1 = CLEAN
        .replace('“', "\u{93}")
        .replace('”', "\u{94}")
        .chars()
        .map(|c| c as u8)
        .collect();
    let (before, after) = CLEAN.split_once('ö').unwrap();
    let forms: [Vec<u8>; 11] = [
        CLEAN.into(),
        windows.clone().into(),
        CLEAN.replace('\n', "\r").into(),
        marked.clone().into(),
        latin1,
        [before.as_bytes(), b"\xf6", after.as_bytes()].concat(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&windows, u16::to_le_bytes),
        CLEAN.trim_end().into(),
        windows.replace('\\', "\\ \t").into(),
    ];
    let folder = Folder::with(&[]);
    for form in forms {
        folder.write("main.cl", form);
        let unit = unit(&folder.request());
        assert_eq!(outline(&unit), "k(x: Global float *, n: int)");
        assert_eq!(unit.kernels[0].comment.as_deref(), Some("Größe “x”."));
        assert_eq!(unit.kernels[0].location.to_string(), "main.cl:4:13");
        assert_eq!(unit.embedded.text, format!("#line 1 \"main.cl\"\n{CLEAN}"));
    }
}

#[test]
fn control_characters_are_spaces() {
    let folder = Folder::with(&[(
        "main.cl",
        "\x0c#define A int\x0bn\nkernel\0void k(A) {} // What??!\n\x1a",
    )]);
    let unit = unit(&folder.request());
    assert_eq!(outline(&unit), "k(n: int)");
    clang::assert_builds(&unit.embedded.text);
}

#[test]
fn a_final_backslash_does_not_take_in_the_next_file() {
    let folder = Folder::with(&[
        ("first.cl", "#define A int n \\"),
        ("main.cl", "kernel void k(A) { n++; }"),
    ]);
    let mut request = folder.request();
    request
        .inputs
        .insert(0, Input::File(folder.0.join("first.cl")));
    assert_eq!(kernels(&request), "k(n: int)");
    clang::assert_builds(&unit(&request).embedded.text);
}

#[test]
fn an_include_path_may_have_backslashes() {
    let folder = Folder::with(&[
        (
            "main.cl",
            "#include \"new\\types.h\"\nkernel void k(W w) {}",
        ),
        ("new/types.h", "typedef int W;"),
    ]);
    assert_eq!(kernels(&folder.request()), "k(w: int)");
}
