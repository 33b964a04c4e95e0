//! What the tests of the prover share.

use clbind_checker::{Checked, check};
use clbind_model::checks::Variant;
use clbind_syntax::{Input, NoFiles, Request, parse};

/// Reads a source, and checks its kernel `k`.
pub fn check_text(text: String, variant: Variant) -> Checked {
    let input = Input::Text {
        name: "k.cl".into(),
        text,
        folder: ".".into(),
    };
    let request = Request {
        inputs: vec![input],
        ..Request::under("")
    };
    let tree = parse(&request, &NoFiles).unwrap().tree;
    check(&tree, tree.kernel("k").unwrap(), variant, None).unwrap()
}
