//! Where `#include` looks.

use crate::folder::Folder;
use crate::reading::{body, failure, generic, kernels, unit};
use clbind_syntax::{FileSystem, Input, Request, Resolver};
use std::path::{Path, PathBuf};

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
    assert_eq!(opened(&folder), [folder.0.join("main.cl")]);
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
        opened(&folder),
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

fn opened(folder: &Folder) -> Vec<PathBuf> {
    let files = FileSystem::default();
    let _ = clbind_syntax::read(&folder.request(), &files);
    files.opened.take()
}

#[test]
fn files_come_from_the_resolver_alone() {
    struct InMemory;
    impl Resolver for InMemory {
        fn is_folder(&self, path: &Path) -> Option<bool> {
            path.ends_with("real.h").then_some(false)
        }
        fn canonicalize(&self, path: &Path) -> std::io::Result<PathBuf> {
            Ok(path.into())
        }
        fn read(&self, path: &Path, _: u64) -> std::io::Result<Vec<u8>> {
            Ok(match path.ends_with("real.h") {
                true => "typedef short real;".into(),
                false => "#include \"real.h\"\nkernel void k(real x) {}".into(),
            })
        }
        fn nearest(&self, _: &Path) -> Option<String> {
            None
        }
    }
    let inputs = vec![Input::File("/nowhere/main.cl".into())];
    let request = Request {
        inputs,
        ..Request::default()
    };
    let unit = clbind_syntax::read(&request, &InMemory).unwrap();
    assert_eq!(crate::reading::outline(&unit), "k(x: short)");
}
