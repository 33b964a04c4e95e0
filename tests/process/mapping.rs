//! Mapping on a device that shares the host's memory, and on one that does not.

use crate::{count, with_shim};
use clbind_shim::state;
use clbind_tests::queue;
use std::panic::{AssertUnwindSafe, catch_unwind};

fn assert_a_panic_keeps_the_changes() {
    let mut x = queue().upload(&[1, 2, 3]).unwrap();
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        x.slice_mut(1..).unwrap().with_mapped_mut(|x| {
            x[0] = 20;
            panic!("the closure gives up");
        })
    }));
    assert!(outcome.is_err());
    assert_eq!(x.to_vec().unwrap(), [1, 20, 3]);
}

#[test]
fn changes_before_a_panic_are_kept() {
    assert_a_panic_keeps_the_changes();
}

#[test]
fn changes_before_a_panic_are_kept_where_a_copy_is_lent() {
    with_shim(|| {
        state().is_discrete = true;
        assert_a_panic_keeps_the_changes();
        assert_eq!(count("clEnqueueMapBuffer"), 0);
    });
}
