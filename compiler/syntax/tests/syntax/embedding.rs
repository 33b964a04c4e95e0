//! The embedded text alone must mean what the files mean, whichever branches a device takes.

use crate::clang;
use crate::folder::Folder;
use crate::reading::unit;
use fastrand::Rng;

/// Holds `clang -E` of the files against that of the embedded text, which is returned.
#[track_caller]
fn assert_same(folder: &Folder) -> String {
    let text = unit(&folder.request()).embedded.text;
    for setting in [&[][..], &["-DX"], &["-DY"], &["-DX", "-DY"]] {
        let flags = [&["-E", "-P", "-Werror"], setting].concat();
        let (original, embedded) = (clang::run(folder, &flags), clang::run_alone(&text, &flags));
        assert!(original.is_accepted, "{}", original.errors);
        assert!(embedded.is_accepted, "{}\n{text}", embedded.errors);
        let words = |output: &str| {
            output
                .replace("\"./", "\"")
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(
            words(&embedded.output),
            words(&original.output),
            "{setting:?}\n{text}"
        );
    }
    text
}

#[test]
fn lines_and_names_stay_right_in_every_branch() {
    assert_same(&Folder::with(&[
        (
            "main.cl",
            "#ifdef X\n/* a\n */ #include \"a b é.h\" /* b\n */\n__LINE__\n#elif defined Y\n__LINE__\n\
             #include \\\n <b.h>\n#else\n__LINE__ __FILE__\n#endif\n__LINE__\n\
             #line 100 \"re\\\\named\"\n#include <b.h>\n__LINE__ __FILE__",
        ),
        ("a b é.h", "\n\n__LINE__\n#include <b.h>\n__LINE__"),
        ("lib/b.h", "__FILE__ __LINE__ // No final newline."),
    ]));
}

#[test]
fn once_and_guards_keep_their_meaning_in_cycles() {
    assert_same(&Folder::with(&[
        (
            "main.cl",
            "#ifdef X\n#include \"a.h\"\n#endif\nmiddle\n#ifndef Y\n#include \"b.h\"\n#endif\n#include \"a.h\"",
        ),
        ("a.h", "#pragma once\n#include \"b.h\"\na __LINE__"),
        (
            "b.h",
            "#if !defined(B)\n#define B\n#include \"a.h\"\n#include \"c.h\"\nb\n#endif",
        ),
        (
            "c.h",
            "before\n#ifndef C\n#define C\n#include \"c.h\"\n#include \"b.h\"\n#endif",
        ),
    ]));
}

#[test]
fn a_file_may_be_read_twice_on_purpose() {
    let itself = "#ifndef ITEM\n#define ITEM 1\n#include \"self.h\"\n#undef ITEM\n#define ITEM 2\n#include \"self.h\"\n\
        #else\nitem ITEM\n#endif";
    assert_same(&Folder::with(&[
        (
            "main.cl",
            "#define ROW(x) x\n#include \"rows.h\"\n#undef ROW\n#undef ROWS\n#define ROW(x) #x\n#include \"rows.h\"\n\
             #ifdef X\n#include \"self.h\"\n#undef ITEM\n#endif\n#include \"self.h\"",
        ),
        (
            "rows.h",
            "#ifndef ROWS\n#define ROWS\nROW(a) ROW(b)\n#endif",
        ),
        ("self.h", itself),
    ]));
}

#[test]
fn a_computed_name_follows_the_branch() {
    assert_same(&Folder::with(&[
        (
            "main.cl",
            "#define S(x) #x\n#ifdef X\n#define NAME \"a.h\"\n#else\n#define NAME <b.h>\n#endif\n#include NAME\n__LINE__\n\
             #ifdef Y\n#define OTHER \"a.h\"\n#include OTHER\n#include S(lib/b.h)\n#endif",
        ),
        ("a.h", "a"),
        ("lib/b.h", "b"),
    ]));
}

#[test]
fn has_include_is_answered() {
    assert_same(&Folder::with(&[
        (
            "main.cl",
            "#define HAS(name) __has_include(name)\n#define HAS_A __has_include(\"a.h\")\n\
             #if __has_include(\\\n\"a.h\") && defined X\nx __LINE__\n#elif!__has_include(<a.h>)&&HAS_A\ny\n#endif\n\
             #if HAS(\"a.h\")\nz\n#endif\n#ifdef Y\n#if __has_include(\"a.h\")\nw\n#endif\n#endif",
        ),
        ("a.h", ""),
    ]));
}

#[test]
fn random_includes_mean_the_same() {
    const FILES: usize = 6;
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let mut part = |from: usize, is_guarded: bool| {
            // Only a guarded file includes an earlier one, so every cycle ends.
            let target = rng.usize(if is_guarded { 0 } else { from + 1 }..=FILES);
            let line = format!("#include \"{target}.h\"\nin{from} __LINE__\n");
            match rng.u8(..5) {
                0 => format!("#ifdef X\n{line}#endif\n"),
                1 => format!("#ifdef Y\ny __LINE__\n#else\n{line}#endif\n"),
                _ => line,
            }
        };
        let folder = Folder::with(&[
            ("main.cl", &(part(0, true) + &part(0, true))),
            ("6.h", "last"),
        ]);
        for index in 0..FILES {
            let kind = (index + seed as usize) % 3;
            let body = part(index, kind != 0) + &part(index, kind != 0);
            let guarded = format!("#ifndef G{index}\n#define G{index}\n{body}#endif");
            folder.write(
                &format!("{index}.h"),
                &[body.clone(), format!("#pragma once\n{body}"), guarded][kind],
            );
        }
        assert_same(&folder);
    }
}

#[test]
fn what_cannot_be_embedded_fails_only_in_its_branch() {
    let folder = Folder::with(&[
        (
            "main.cl",
            "#ifdef X\n#include \"it's absent.h\"\n#include UNKNOWN\n#include \"open.h\"\n#endif",
        ),
        ("open.h", "#if 1"),
    ]);
    let text = unit(&folder.request()).embedded.text;
    clang::assert_builds(&text);
    let errors = clang::run_alone(&text, &["-E", "-DX"]).errors;
    for (line, words) in [
        (2, "it's absent.h could not be found"),
        (3, "depends on macros"),
        (4, "does not end"),
    ] {
        let place = format!("main.cl:{line}:");
        assert!(
            errors
                .lines()
                .any(|error| error.starts_with(&place) && error.contains(words)),
            "{errors}"
        );
    }
}

#[test]
fn diamonds_do_not_multiply() {
    let folder = Folder::with(&[
        (
            "main.cl",
            "#ifdef X\n#include \"0.h\"\n#endif\n#include \"0.h\"",
        ),
        ("30.h", ""),
    ]);
    for level in 0..30 {
        let next = format!("#include \"{}.h\"\n", level + 1);
        folder.write(&format!("side{level}.h"), format!("#pragma once\n{next}"));
        let text = format!(
            "#ifndef G{level}\n#define G{level}\n#include \"side{level}.h\"\n{next}level{level}\n#endif"
        );
        folder.write(&format!("{level}.h"), text);
    }
    assert_eq!(assert_same(&folder).matches("level29").count(), 2);
}

#[test]
fn runs_lead_back_to_files_and_includes() {
    let folder = Folder::with(&[
        ("main.cl", "one;\n#include \"a.h\"\nthree;"),
        ("a.h", "#pragma once\n  two;"),
    ]);
    let embedded = unit(&folder.request()).embedded;
    let place = |text: &str| {
        let line = embedded.text.lines().position(|line| line == text).unwrap() as u32 + 1;
        let run = embedded.runs.iter().rfind(|run| run.start <= line).unwrap();
        (
            &*embedded.file_names[run.file as usize],
            run.line + line - run.start,
            run.included_from,
        )
    };
    assert_eq!(place("one;"), ("main.cl", 1, None));
    assert_eq!(place("  two;"), ("a.h", 2, Some((0, 2))));
    assert_eq!(place("three;"), ("main.cl", 3, None));
}
