//! Faults and checked launches in large numbers: none is lost, and they do not pile up in memory.

use crate::allocator::{ALLOCATIONS, live_bytes};
use crate::with_shim;
use clbind::{Buffer, ErrorKind, Queue, Result, Slice, kernel};
use clbind_shim::state;
use clbind_tests::{assert_error, assert_has, in_child, queue, said_by_child};

#[kernel(src = "kernel void follow(global int *x, global const int *at) { x[*at] += 1; }")]
#[grid(1)]
fn follow(x: &mut Slice<i32>, at: &Slice<i32>);

/// A queue, a buffer of one element, and an index that lies outside it.
fn set_up() -> (Queue, Buffer<i32>, Buffer<i32>) {
    let queue = queue();
    let x = queue.zeros(1).unwrap();
    let outside = queue.upload(&[7]).unwrap();
    (queue, x, outside)
}

#[track_caller]
fn assert_faults<T>(outcome: Result<T>, count: usize) {
    let others = format!("There were also {} other faults.", count - 1);
    assert_error(outcome, ErrorKind::Fault, &["`x[7]`", &others]);
}

#[test]
fn each_is_counted_once_and_none_is_printed() {
    let said = said_by_child(&[], || {
        let (queue, mut x, outside) = set_up();
        for _ in 0..10_000 {
            follow(&queue, &mut x, &outside).unwrap();
        }
        assert_faults(queue.finish(), 10_000);
        x.to_vec().unwrap();

        let mut other = queue.zeros(1).unwrap();
        for _ in 0..3000 {
            follow(&queue, &mut x, &outside).unwrap();
            follow(&queue, &mut other, &outside).unwrap();
            follow(&queue, &mut queue.zeros(1).unwrap(), &outside).unwrap();
        }
        assert_faults(x.to_vec(), 3000);
        assert_faults(queue.finish(), 6000);
        other.to_vec().unwrap();
    });
    assert!(!said.unwrap_or_default().contains("nothing waited"));
}

#[test]
fn those_that_nothing_waited_for_are_printed_as_one() {
    let said = said_by_child(&[], || {
        let (queue, mut x, outside) = set_up();
        for _ in 0..3000 {
            follow(&queue, &mut x, &outside).unwrap();
        }
    });
    if let Some(said) = said {
        assert_eq!(said.matches("nothing waited").count(), 1, "{said}");
        assert_has(&said, &["also 2999 other faults"]);
    }
}

/// Asserts that `rounds` more calls of `round`, after 1,000, leave less than 40 bytes each. The least use over
/// 600 rounds is compared, since faults are merged in batches.
#[track_caller]
fn assert_nothing_stays(rounds: usize, mut round: impl FnMut()) {
    let mut least_over = |count: usize| {
        let samples = (0..count).map(|_| {
            round();
            live_bytes()
        });
        samples.min().unwrap()
    };
    least_over(400);
    let before = least_over(600);
    least_over(rounds - 600);
    let after = least_over(600);
    assert!(after < before + 40 * rounds, "{before} bytes, then {after}");
}

#[test]
fn faults_that_nobody_reads_are_merged() {
    in_child(&[], || {
        let (queue, mut x, outside) = set_up();
        let mut clean = queue.zeros(8).unwrap();
        assert_nothing_stays(3000, || {
            follow(&queue, &mut x, &outside).unwrap();
            follow(&queue, &mut queue.zeros(1).unwrap(), &outside).unwrap();
            follow(&queue, &mut clean, &outside).unwrap();
            clean.to_vec().unwrap();
        });
        assert_faults(x.to_vec(), 4000);
        assert_faults(queue.finish(), 4000);
    });
}

#[test]
fn the_faults_of_short_lived_threads_and_queues_are_merged() {
    in_child(&[], || {
        let (first, mut x, outside) = set_up();
        assert_nothing_stays(2000, || {
            let queue = Queue::on(first.device()).unwrap();
            std::thread::scope(|scope| {
                let launch = scope.spawn(|| follow(&queue, &mut x, &outside));
                launch.join().unwrap().unwrap();
            });
        });
        assert_faults(x.to_vec(), 3000);
    });
}

#[test]
fn short_lived_queues_leave_nothing_on_a_buffer() {
    with_shim(|| {
        let (first, _, inside) = set_up();
        let mut x = first.zeros(8).unwrap();
        let mut launch_on_new_queues = |count: usize| {
            for _ in 0..count {
                let queue = Queue::on(first.device()).unwrap();
                follow(&queue, &mut x, &inside).unwrap();
            }
            (state().live.len(), live_bytes())
        };
        let (handles_before, bytes_before) = launch_on_new_queues(64);
        let (handles_after, bytes_after) = launch_on_new_queues(320);
        assert!(handles_after <= handles_before + 32, "{handles_after}");
        assert!(bytes_after < bytes_before + 320 * 40, "{bytes_after}");
        assert_eq!(x.get(7).unwrap(), 384);
    });
}

#[kernel(src = "kernel void first(global int *to, global const int *from) { *to = *from; }")]
#[grid(1)]
fn first(to: &mut Slice<i32>, from: &Slice<i32>);

#[test]
fn results_of_many_faulty_views_share_their_faults() {
    in_child(&[], || {
        let (queue, _, outside) = set_up();
        let count = 1000;
        let mut views = queue.zeros(count).unwrap();
        for index in 0..count {
            let mut view = views.slice_mut(index..=index).unwrap();
            follow(&queue, &mut view, &outside).unwrap();
        }
        assert_faults(pollster::block_on(queue.fence().unwrap()), count);
        let mut results = Vec::from_iter((0..count).map(|_| queue.zeros(1).unwrap()));
        let before = live_bytes();
        for result in &mut results {
            first(&queue, result, &views).unwrap();
        }
        assert!(
            live_bytes() < before + 3000 * count,
            "{before}, then {}",
            live_bytes()
        );
        assert_faults(results[count - 1].to_vec(), count);
    });
}

#[kernel(
    src = "kernel void take(global int *to, global const int *from, int at) {
    *to = from[at + *from];
}"
)]
#[grid(1)]
fn take(to: &mut Slice<i32>, from: &Slice<i32>, at: i32);

#[test]
fn a_chain_of_faulty_results_takes_linear_memory() {
    in_child(&[], || {
        let queue = queue();
        let count = 4000;
        let mut steps = Vec::from_iter((0..=count).map(|_| queue.zeros(1).unwrap()));
        let mut clean = queue.zeros(1).unwrap();
        take(&queue, &mut clean, &steps[0], 0).unwrap();
        let before = live_bytes();
        for index in 1..=count {
            let (earlier, later) = steps.split_at_mut(index);
            take(&queue, &mut later[0], &earlier[index - 1], 7).unwrap();
            // The read of a clean result fetches the records so far, and returns none of their faults.
            take(&queue, &mut clean, &earlier[0], 0).unwrap();
            clean.to_vec().unwrap();
        }
        let after = live_bytes();
        assert!(after < before + 5000 * count, "{before}, then {after}");
        assert_error(steps[100].to_vec(), ErrorKind::Fault, &["also 99 other"]);
        assert_error(
            steps[count].to_vec(),
            ErrorKind::Fault,
            &["also 3899 other"],
        );
    });
}

#[test]
fn faults_that_pass_among_many_buffers_are_merged() {
    in_child(&[], || {
        let queue = queue();
        let mut buffers = Vec::from_iter((0..20).map(|_| queue.zeros(1).unwrap()));
        let mut clean = queue.zeros(1).unwrap();
        let zero = queue.zeros(1).unwrap();
        let mut random = fastrand::Rng::with_seed(0);
        assert_nothing_stays(5000, || {
            random.shuffle(&mut buffers);
            let [first, second, third, ..] = &mut buffers[..] else {
                unreachable!();
            };
            take(&queue, first, second, 7).unwrap();
            take(&queue, second, third, 0).unwrap();
            take(&queue, &mut clean, &zero, 0).unwrap();
            clean.to_vec().unwrap();
        });
        assert_error(queue.finish(), ErrorKind::Fault, &["also 5999 other"]);
    });
}

#[test]
fn a_warm_launch_with_a_check_allocates_nothing() {
    in_child(&[], || {
        let (queue, _, inside) = set_up();
        let mut x = queue.zeros(8).unwrap();
        follow(&queue, &mut x, &inside).unwrap();
        let before = ALLOCATIONS.get();
        for _ in 0..100 {
            follow(&queue, &mut x, &inside).unwrap();
        }
        assert_eq!(ALLOCATIONS.get(), before);
    });
}

#[test]
fn a_failed_read_of_the_records_does_not_clear_the_memory() {
    with_shim(|| {
        let (queue, mut x, outside) = set_up();
        let mut other = queue.zeros(1).unwrap();
        for call in 0..6 {
            follow(&queue, &mut x, &outside).unwrap();
            follow(&queue, &mut other, &outside).unwrap();
            let next = state().calls.len();
            state().failing_call = Some(next + call);
            assert!(other.to_vec().is_err());
            state().failing_call = None;
            assert!(x.to_vec().is_err(), "after call {call} failed");
            let _ = queue.finish();
        }
    });
}
