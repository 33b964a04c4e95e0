//! What goes to stderr, and `CLBIND_DEBUG`.

use clbind::{ErrorKind, kernel};
use clbind_tests::{assert_error, assert_has, queue, said_by_child};

#[kernel(src = "
    kernel void put(global int *x, int at) { x[at] = 1; }
    kernel void kept(global int *x) { *(global int *)(size_t)x = 2; }")]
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
        assert_has(
            &said,
            &["kernel `kept` runs as it is", "made of an integer"],
        );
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

// A debug build would add its verdicts on races.
#[kernel(
    checked,
    races(allow),
    src = "
    kernel void fill(global int *x) { x[get_global_id(0)] = 1; }
    kernel void follow(global int *x) { x[x[0]] = 1; }
    kernel void share(global int *x) { x[1] /= x[0]; }"
)]
mod proved {}

#[test]
fn proofs_gives_each_new_verdict_once_with_its_reasons() {
    let said = said_by_child(&[("CLBIND_DEBUG", &"proofs")], || {
        let queue = queue();
        let mut x = queue.zeros(4).unwrap();
        for _ in 0..2 {
            proved::fill(&queue, 4, &mut x).unwrap();
            proved::follow(&queue, 1, &mut x).unwrap();
            proved::share(&queue, 1, &mut x).unwrap();
            proved::fill(&queue, 6, &mut x).unwrap();
            assert!(queue.finish().is_err());
        }
    });
    if let Some(said) = said {
        assert_has(
            &said,
            &[
                "clbind: kernel `fill`: all accesses proved\n",
                "kernel `follow`: 1 of 2 accesses checked on the device\n",
                ":41: its index depends on what memory holds,",
                ": this divisor depends on what memory holds",
                "kernel `fill`: some checks are put back, since the proof fails",
                "kernel `fill`: 1 of 1 accesses checked on the device\n",
                ":39: `x` may be indexed with 5, which is 2 elements too far.",
            ],
        );
        assert_eq!(said.matches("clbind:").count(), 5);
    }
}

#[kernel(
    checked,
    src = "
    kernel void square(global int *x, global const int *y) {
        int i = get_global_id(0);
        x[i] = y[i ^ i];
    }
    kernel void swap(global int *x, int n) {
        local int t[4];
        if (get_global_id(0) >= n) return;
        t[get_local_id(0)] = x[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0)] = t[get_local_id(0) ^ 1];
    }"
)]
mod partly_proved {}

#[test]
fn a_claim_that_fails_puts_back_only_the_checks_of_its_kind() {
    let said = said_by_child(&[("CLBIND_DEBUG", &"proofs")], || {
        let queue = queue();
        let mut x = queue.zeros(8).unwrap();
        let y = queue.upload(&[3]).unwrap();
        partly_proved::square(&queue, 8, &mut x, &y).unwrap();
        for n in [4, 6] {
            partly_proved::swap(&queue, clbind::Grid::new(8).local(4), &mut x, n).unwrap();
        }
        assert_eq!(x.to_vec().unwrap(), [3; 8]);
    });
    if let Some(said) = said {
        assert_has(
            &said,
            &[
                "kernel `square`: 1 of 2 accesses checked on the device\n",
                "may part here",
            ],
        );
        assert_eq!(
            said.matches("kernel `swap`: all accesses proved").count(),
            2
        );
        assert_eq!(said.matches("some checks are put back").count(), 2);
    }
}
