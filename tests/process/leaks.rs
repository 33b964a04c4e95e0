//! Resident memory over long runs.

#![cfg(target_os = "linux")]

use clbind::{Result, Slice, kernel};
use clbind_tests::{in_child, queue};

#[kernel(src = "kernel void add(global uint *x, global const uint *y) { *x += *y; }")]
unsafe extern "OpenCL" {
    #[grid(1)]
    safe fn add(#[len(1)] x: &mut Slice<u32>, #[len(1)] y: &Slice<u32>);
}

fn resident_kib() -> i64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    line.unwrap().trim_end_matches("kB").trim().parse().unwrap()
}

/// Runs a tenth more than `rounds`, first, to let the driver's pools fill.
fn assert_flat(rounds: u32, mut round: impl FnMut(u32) -> Result<()>) {
    (0..rounds / 10).try_for_each(&mut round).unwrap();
    let before = resident_kib();
    (0..rounds).try_for_each(&mut round).unwrap();
    let growth = resident_kib() - before;
    println!("resident memory grew by {growth} KiB over {rounds} rounds");
    assert!(growth < 1024);
}

#[test]
fn a_million_launches() {
    in_child(&[], || {
        let queue = queue();
        let (mut x, one) = (queue.var(0).unwrap(), queue.var(1).unwrap());
        assert_flat(1_000_000, |round| {
            add(&queue, &mut x, &one)?;
            if round % 100 == 0 {
                queue.finish()
            } else {
                Ok(())
            }
        });
        assert_eq!(x.get().unwrap(), 1_100_000);
    });
}

#[test]
fn ten_thousand_queues_and_buffers() {
    in_child(&[], || {
        let shared = queue().var(1).unwrap();
        assert_flat(10_000, |round| {
            let queue = queue();
            let mut x = queue.upload(&[round; 256])?;
            add(&queue, &mut x.slice_mut(..1)?, &shared)?;
            assert_eq!(x.to_vec()?[0], round + 1);
            Ok(())
        });
    });
}
