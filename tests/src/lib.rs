//! What the test programs share.

mod child;
mod manual;
mod scratch;

pub use child::in_child;
pub use scratch::Scratch;

use clbind::{ErrorKind, Queue};

/// A queue on the device under test. With no driver, tests fail here.
#[must_use]
pub fn queue() -> Queue {
    Queue::new().expect("the tests need an OpenCL driver")
}

/// Asserts that `outcome` is an error of this kind whose text holds each of `parts`.
#[track_caller]
pub fn assert_error<T>(outcome: clbind::Result<T>, kind: ErrorKind, parts: &[&str]) {
    let Err(error) = outcome else {
        panic!("expected an error with {parts:?}");
    };
    assert_has(&error.to_string(), parts);
    assert_eq!(error.kind(), kind, "{error}");
}

/// Asserts that `text` holds each of `parts`.
#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

/// The size of a long test: `usual`, unless this environment variable says otherwise.
#[must_use]
pub fn size_from_env(variable: &str, usual: usize) -> usize {
    std::env::var(variable).map_or(usual, |text| text.parse().expect("a number"))
}
