//! Where `#include` looks.

use crate::folder::Folder;
use crate::reading::{body, failure, generic, kernels, unit};
use clbind_syntax::{Request, read};

#[test]
fn quotes_look_beside_the_file_and_then_in_the_folders() {
    let folder = Folder::with(&[
        (
            "main.cl",
            "kernel void k() {\n#include \"a.h\"\n#include <a.h>\n#include \"sub/b.h\"\n}",
        ),
        ("a.h", "beside"),
        ("lib/a.h", "first\n#include_next <a.h>"),
        ("lib2/a.h", "second"),
        ("lib2/sub/b.h", "#include \"c.h\""),
        ("lib2/sub/c.h", "__FILE_NAME__ __INCLUDE_LEVEL__"),
    ]);
    assert_eq!(body(&folder.request()), "beside first second \"c.h\" 2");
}

#[test]
fn a_name_may_be_computed() {
    let main = "#define S(x) #x\n#define QUOTED(x) S(x.h)\n#define ANGLED <a.h>\n\
        kernel void k() {\n#include QUOTED(lib/a)\n#include ANGLED\n}";
    assert_eq!(
        body(&Folder::with(&[("main.cl", main), ("lib/a.h", "x")]).request()),
        "x x"
    );
}

#[test]
fn once_holds_whatever_the_path() {
    let main = "kernel void k() {\n#include <a.h>\n#include \"lib/../lib/a.h\"\n}";
    assert_eq!(
        body(&Folder::with(&[("main.cl", main), ("lib/a.h", "#pragma once\nx")]).request()),
        "x"
    );
}

#[test]
fn a_missing_file_tells_every_place() {
    let folder = Folder::with(&[("main.cl", "#include \"a.h\""), ("lib/a.h/inside", "")]);
    let [beside, first, second] =
        ["", "lib", "lib2"].map(|dir| folder.0.join(dir).join("a.h").display().to_string());
    let expected =
        format!("cannot find `a.h`: looked for `{beside}`, `{first}` (a folder), `{second}`");
    assert_eq!(failure(&folder.request()).message, expected);
    assert_eq!(
        read(&folder.request()).unwrap_err().files,
        [folder.0.join("main.cl")]
    );
}

#[test]
fn angle_brackets_do_not_look_beside_the_file() {
    let folder = Folder::with(&[("main.cl", "#include <a.h>"), ("a.h", "")]);
    assert!(
        failure(&folder.request())
            .help
            .unwrap()
            .contains("#include \"a.h\"")
    );
}

#[test]
fn files_of_untaken_branches_are_listed() {
    let folder = Folder::with(&[
        ("main.cl", "#ifdef X\n#include \"a.h\"\n#endif"),
        ("a.h", "#define A"),
    ]);
    let unit = unit(&folder.request());
    assert_eq!(
        unit.files,
        ["main.cl", "a.h"].map(|name| folder.0.join(name))
    );
    assert_eq!(unit.macro_names, ["A"]);
}

#[test]
fn an_open_name_reaches_through_a_skipped_include() {
    let main =
        "#include \"base.h\"\n#if N > 4\n#include \"big.h\"\n#endif\nkernel void k(W w, V v) {}";
    let folder = Folder::with(&[
        ("main.cl", main),
        ("base.h", "#pragma once\n#define W int\n#define V int"),
        ("big.h", "#include \"base.h\"\n#undef W\n#define W long"),
    ]);
    let request = Request {
        open_names: generic("").open_names,
        ..folder.request()
    };
    assert_eq!(kernels(&request), "k(w: DecidedLater, v: int)");
}

#[test]
fn a_misspelt_include_suggests_the_file_beside_it() {
    let folder = Folder::with(&[("main.cl", "#include \"sensr.h\""), ("sensor.h", "")]);
    assert_eq!(
        failure(&folder.request()).help.unwrap(),
        "did you mean `sensor.h`?"
    );
}
