//! Reads any bytes as OpenCL C, checks the bodies, and prints the tree. From `compiler/syntax/`:
//!
//! ```text
//! mkdir -p fuzz/corpus/read
//! cargo +nightly fuzz run read -s none -a fuzz/corpus/read fuzz/seeds -- \
//!     -dict=fuzz/words.dict -max_total_time=600 -timeout=10
//! ```
//!
//! An input is up to four parts with `@` between them: `main.cl`, `a.h`, `b.h`, and the text of the
//! fixed macro `D`. `T`, `N` and `R` are open names, and `H` is a host type.

#![no_main]

use clbind_syntax::{Define, Input, OpenKind, OpenName, Request, Standard, Unit, read};
use clbind_model::{Type};
use std::{env, fs, process};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = env::temp_dir().join(format!("clbind-fuzz-{}", process::id()));
    fs::create_dir_all(&folder).unwrap();
    let data = confined(data);
    let mut parts = data.splitn(4, |&byte| byte == b'@');
    for name in ["main.cl", "a.h", "b.h"] {
        fs::write(folder.join(name), parts.next().unwrap_or_default()).unwrap();
    }
    let text = String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned();
    let open = [
        ("T", OpenKind::Type),
        ("N", OpenKind::Constant),
        ("R", OpenKind::Runtime),
    ];
    let request = Request {
        inputs: vec![Input::File(folder.join("main.cl"))],
        include_dirs: vec![folder.clone()],
        defines: vec![Define {
            head: "D".into(),
            text,
        }],
        open_names: open
            .map(|(name, kind)| OpenName {
                name: name.into(),
                kind,
            })
            .into(),
        host_types: vec!["H".into()],
        bounds: vec![("T".into(), vec![clbind_model::Scalar::Float, clbind_model::Scalar::Int])],
        checks_bodies: true,
        standard: [Standard::Cl12, Standard::Cl20][data.len() % 2],
        ..Request::default()
    };
    match read(&request, &clbind_syntax::FileSystem::default()) {
        Ok(unit) => check(&unit),
        Err(failure) => assert!(failure.to_string().contains("help: ")),
    }
    let files = clbind_syntax::FileSystem::default();
    if let Ok(parsed) = clbind_syntax::parse(&request, &files) {
        if let Err(error) = clbind_syntax::print(&parsed.tree) {
            assert!(!parsed.diagnose(&error).to_string().is_empty());
        }
    }
});

/// An input that could spell `include` loses its slashes, so it opens only these files.
fn confined(data: &[u8]) -> Vec<u8> {
    let letters: Vec<u8> = data
        .iter()
        .copied()
        .filter(u8::is_ascii_alphabetic)
        .collect();
    let includes = letters.windows(7).any(|word| word == b"include");
    let safe = |&byte: &u8| {
        if includes && matches!(byte, b'/' | b'\\' | b':') {
            b' '
        } else {
            byte
        }
    };
    data.iter().map(safe).collect()
}

/// What the macro relies on.
fn check(unit: &Unit) {
    assert!(unit.body_errors.iter().all(|error| error.to_string().contains("help: ")));
    let embedded = &unit.embedded;
    assert!(embedded.text.ends_with('\n') && !embedded.text.contains(['\r', '\0']));
    assert!(embedded.runs.is_sorted_by_key(|run| run.start));
    let lines: Vec<_> = embedded.text.split('\n').collect();
    for (index, run) in embedded.runs.iter().enumerate() {
        assert!(lines[run.start as usize - 2].contains("#line "));
        assert!((run.file as usize) < embedded.file_names.len());
        assert!(
            run.included_from
                .is_none_or(|(from, _)| (from as usize) < index)
        );
    }
    for (index, record) in unit.types.records.iter().enumerate() {
        assert!(!record.fields.is_empty());
        for field in &record.fields {
            check_field(&field.ty, index, unit);
        }
    }
    for kernel in &unit.kernels {
        assert!(kernel.body.spellings().all(|spelling| !spelling.is_empty()));
        for problem in kernel.all_errors() {
            assert!(problem.to_string().contains(&kernel.name));
        }
    }
}

fn check_field(ty: &Type, holder: usize, unit: &Unit) {
    match ty {
        Type::Void => panic!("a field is void"),
        Type::Array(element, _) => check_field(element, holder, unit),
        Type::Record(index) => assert!(*index < holder),
        Type::Enum(index) => assert!(*index < unit.types.enums.len()),
        _ => {}
    }
}
