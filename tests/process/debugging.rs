//! What goes to stderr, and `CLBIND_DEBUG`.

use clbind::{ErrorKind, kernel};
use clbind_tests::{assert_error, assert_has, queue, said_by_child};

#[kernel(src = "
    kernel void put(global int *x, int at) { x[at] = 1; }
    kernel void kept(global int *x) { global int *all[] = { x }; *all[0] = 2; }")]
mod plain {}

#[kernel(src = "kernel void put(global int *x, int at) { x[at] = 1; }", checked)]
mod checked {}

#[test]
fn bounds_checks_unsafe_functions_and_waits() {
    let said = said_by_child(&[("CLBIND_DEBUG", &"bounds")], || {
        let queue = queue();
        let mut x = queue.zeros(1).unwrap();
        // SAFETY: `put` is checked, as this test shows, and `kept` writes one element.
        unsafe {
            assert_error(
                plain::put(&queue, 1, &mut x, 1),
                ErrorKind::Fault,
                &["`x[1]`", "debugging.rs"],
            );
            plain::kept(&queue, 1, &mut x).unwrap();
            plain::kept(&queue, 1, &mut x).unwrap();
        }
        assert_eq!(x.to_vec().unwrap(), [2]);
    });
    if let Some(said) = said {
        assert_has(&said, &["kernel `kept` runs as it is", "kept in memory"]);
        assert_eq!(said.matches("clbind:").count(), 1);
    }
}

#[test]
fn a_fault_that_nobody_got_is_printed() {
    let said = said_by_child(&[("CLBIND_DEBUG", &"")], || {
        let queue = queue();
        let mut x = queue.zeros(1).unwrap();
        checked::put(&queue, 1, &mut x, 2).unwrap();
        assert!(queue.finish().is_err());
        checked::put(&queue, 1, &mut x, 3).unwrap();
    });
    if let Some(said) = said {
        assert_has(&said, &["nothing waited for this fault", "`x[3]`"]);
        assert!(!said.contains("`x[2]`"));
    }
}
