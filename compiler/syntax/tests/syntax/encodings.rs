//! Files as people save them give what clean ones give.

use crate::clang;
use crate::folder::Folder;
use crate::reading::{failure, kernels, outline, unit};
use clbind_syntax::Input;
use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1252};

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
    let forms: [Vec<u8>; 11] = [
        CLEAN.into(),
        windows.clone().into(),
        CLEAN.replace('\n', "\r").into(),
        marked.clone().into(),
        latin1,
        utf16(CLEAN, u16::to_be_bytes),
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

/// The text that a driver gets for a file with these bytes.
fn embedded(folder: &Folder, bytes: &[u8]) -> String {
    folder.write("main.cl", bytes);
    let text = unit(&folder.request()).embedded.text;
    text.replacen("#line 1 \"main.cl\"\n", "", 1)
}

#[test]
fn a_comment_may_end_in_a_character_whose_last_byte_is_a_backslash() {
    let folder = Folder::with(&[]);
    let comments = [
        (SHIFT_JIS, "性能"),
        (SHIFT_JIS, "結果の表"),
        (SHIFT_JIS, "配列を二倍にする機能"),
        (GBK, "注释誠"),
        (GBK, "每个元素乘以二，运行時淺"),
    ];
    for (encoding, comment) in comments {
        assert!(encoding.encode(comment).0.ends_with(b"\\"));
        let text = format!(
            "#define QUOTE '\"' /* {comment}*/\n// {comment}\nkernel void k(int n) {{}} // {comment}\n"
        );
        for line_end in ["\n", "\r\n", "\r"] {
            let saved = text.replace('\n', line_end);
            assert_eq!(embedded(&folder, &encoding.encode(&saved).0), text);
            let unit = unit(&folder.request());
            assert_eq!(unit.kernels[0].comment.as_deref(), Some(comment));
        }
    }
}

#[test]
fn a_line_end_that_could_be_either_is_refused() {
    let folder = Folder::with(&[]);
    let text = "kernel void k(global int *x) {\n    // 表\n    *x = 1;\n}\n";
    folder.write("main.cl", SHIFT_JIS.encode(text).0);
    let error = failure(&folder.request()).to_string();
    assert!(error.contains("line 2 of `main.cl`"), "{error}");
    assert!(error.contains("save the file as UTF-8"), "{error}");
}

#[test]
fn one_latin1_letter_changes_nothing_around_it() {
    let folder = Folder::with(&[]);
    let places = [
        "// @\n",
        "// caf@\n",
        "// @ber\n",
        "/*@*/\n",
        "/* x[@] */\n",
        "#define S \"@\\n\"\n",
        "#define S \"Gr@e\"\n",
        "#define S \"@\\\"\"\n",
        "#define S \"@\\\nx\"\n",
    ];
    for letter in '\u{a1}'..='\u{ff}' {
        for place in places {
            let text = place.replace('@', &letter.to_string()) + "kernel void k() {}\n";
            assert_eq!(embedded(&folder, &WINDOWS_1252.encode(&text).0), text);
        }
    }
}

#[test]
fn a_wrong_guess_leaves_the_code_alone() {
    let folder = Folder::with(&[]);
    let code = "#define S \"\\\" // µs /* µs\"\nkernel void k() { printf(\"5 µs, °C, §\\n\"); }\n";
    let text = "// In °C and µs.\n".repeat(20) + code;
    let read = embedded(&folder, &WINDOWS_1252.encode(&text).0);
    assert!(read.ends_with(code), "{read}");
}

#[test]
fn comments_in_several_encodings_leave_the_code_alone() {
    let folder = Folder::with(&[]);
    let code = "\nkernel void k(int n) {}\n";
    let bytes = ["// Größe “x”\n// caf".as_bytes(), b"\xe9", code.as_bytes()].concat();
    assert!(embedded(&folder, &bytes).ends_with(code));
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
