//! A few checked programs, as the device gets them. `CLBIND_TEST_RENEW=1` writes them anew.

use clbind_checker::{Cuts, check};
use clbind_model::checks::Variant;
use clbind_syntax::{Input, NoFiles, Request, parse};
use std::fs;

#[test]
fn the_programs_are_as_their_files_show() {
    for (name, suffix, variant) in [
        ("axpy", "lean", Variant::Lean),
        ("axpy", "full", Variant::Full),
        ("gather", "lean", Variant::Lean),
    ] {
        let input = Input::Text {
            name: name.into(),
            text: fs::read_to_string(format!("tests/printed/{name}.cl")).unwrap(),
            folder: ".".into(),
        };
        let request = Request {
            inputs: vec![input],
            ..Request::under("")
        };
        let tree = parse(&request, &NoFiles).unwrap().tree;
        let printed = check(&tree, tree.kernel(name).unwrap(), variant, Cuts::None).unwrap();
        let (text, path) = (
            printed.text.with_lines(&mut |_| None),
            format!("tests/printed/{name}.{suffix}.cl"),
        );
        if std::env::var_os("CLBIND_TEST_RENEW").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert!(
            fs::read_to_string(&path).unwrap().lines().eq(text.lines()),
            "{path} is now:\n{text}"
        );
    }
}
