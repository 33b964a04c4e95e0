//! Views, lengths that do not fit, temporary memory, and devices with little room.

use crate::{Trial, as_a_gpu, in_each_layout};
use clbind::{ErrorKind, Queue, Result};
use clbind_kernels::*;
use clbind_shim::state;
use clbind_tests::{assert_error, is_simulated, queue};

/// Each function on a part of a buffer, whose other elements must stay as they are.
fn use_views(queue: &Queue, start: usize) -> Result<()> {
    let part = start..start + 6;
    let mut host = vec![99u32; start + 9];
    host[part.clone()].copy_from_slice(&[5, 1, 4, 6, 3, 2]);
    let (x, mut out) = (queue.upload(&host)?, queue.upload(&host)?);
    let bytes = x.slice(part.clone())?;
    assert_eq!(histogram(queue, &bytes.cast()?)?[..3], [18, 1, 1]);
    let (x, mut view) = (x.slice(part.clone())?, out.slice_mut(part.clone())?);
    assert_eq!((sum(queue, &x)?, dot(queue, &x, &view)?), (21, 91));
    assert_eq!((argmin(queue, &x)?, max(queue, &x)?), (Some(1), Some(6)));
    inclusive_scan(queue, &mut view, &x)?;
    assert_eq!(view.to_vec()?, [5, 6, 10, 16, 19, 21]);
    transpose(queue, &mut view, &x, 2, 3)?;
    axpy(queue, &mut view, &x, 10)?;
    sort(queue, &mut view)?;
    host[part].copy_from_slice(&[16, 22, 34, 41, 55, 63]);
    assert_eq!(out.to_vec()?, host);
    Ok(())
}

#[test]
fn any_view_works() {
    in_each_layout(|trial| {
        [0, 1, 1024]
            .into_iter()
            .try_for_each(|start| use_views(&trial.queue, start))
    });
}

#[test]
fn lengths_that_do_not_fit_are_refused() -> Result<()> {
    let queue = queue();
    let (mut three, mut four) = (queue.zeros::<u32>(3)?, queue.upload(&[1; 4])?);
    let refused = |outcome, part| assert_error(outcome, ErrorKind::InvalidArgument, &[part]);
    refused(
        dot(&queue, &three, &four).map(drop),
        "`x` has 3 and `y` has 4",
    );
    refused(
        axpy(&queue, &mut three, &four, 1),
        "`y` has 3 and `x` has 4",
    );
    refused(
        inclusive_scan(&queue, &mut four, &three),
        "`out` has 4 and `x` has 3",
    );
    refused(
        exclusive_scan(&queue, &mut four, &three),
        "`out` has 4 and `x` has 3",
    );
    refused(
        sort_pairs(&queue, &mut three, &mut four),
        "`keys` has 3 and `values` has 4",
    );
    refused(
        transpose(&queue, &mut four, &three, 1, 3),
        "needs 3 elements for a matrix of 1 by 3, but `out` has 4",
    );
    refused(
        transpose(&queue, &mut three, &four, usize::MAX, 3),
        "but `x` has 4",
    );
    assert_eq!((three.to_vec()?, four.to_vec()?), (vec![0; 3], vec![1; 4]));
    Ok(())
}

#[test]
fn a_second_call_allocates_nothing() {
    as_a_gpu(|Trial { queue, .. }| {
        let (mut y, mut x) = (queue.zeros::<u32>(90_000)?, queue.zeros(90_000)?);
        let mut allocations = || -> Result<usize> {
            state().calls.clear();
            sum(queue, &x)?;
            argmin(queue, &x)?;
            histogram(queue, &x.cast()?)?;
            inclusive_scan(queue, &mut y, &x)?;
            sort_pairs(queue, &mut y, &mut x)?;
            Ok(state()
                .calls
                .iter()
                .filter(|call| **call == "clCreateBuffer")
                .count())
        };
        assert!(allocations()? > 0);
        assert_eq!(allocations()?, 0);
        Ok(())
    });
}

/// Launches find the words of earlier ones in the memory through which their work-groups pass sums.
#[test]
fn threads_may_share_a_queue_and_its_temporary_memory() -> Result<()> {
    let queue = queue();
    let rounds = if is_simulated(&queue) { 1 } else { 40 };
    let work = |step: u32| -> Result<()> {
        for round in 1..=rounds {
            let len = 5000 * round as usize;
            let x = queue.upload(&vec![step + round; len])?;
            let mut out = queue.zeros(len)?;
            inclusive_scan(&queue, &mut out, &x)?;
            let expected = (step + round) * len as u32;
            assert_eq!(sum(&queue, &x)?, expected);
            assert_eq!(out.get(len - 1)?, expected);
            if round % 16 == 0 {
                queue.free_scratch();
            }
        }
        Ok(())
    };
    // Oclgrind aborts if two threads run kernels at once.
    if is_simulated(&queue) {
        return work(0).and(work(1000));
    }
    std::thread::scope(|scope| {
        let other = scope.spawn(|| work(1000));
        work(0).and(other.join().unwrap())
    })
}

#[test]
fn numbered_scratch_keeps_its_words_and_gets_a_new_number() -> Result<()> {
    use clbind::__private::numbered_scratch;
    let queue = queue();
    let (mut words, first) = numbered_scratch(&queue, 4)?;
    assert!(first > 0);
    words.fill(7)?;
    drop(words);
    assert_eq!(queue.scratch::<u64>(4)?.to_vec()?, [0; 4]);
    let (words, second) = numbered_scratch(&queue, 4)?;
    assert!(second > first);
    assert_eq!(words.to_vec()?, [7; 4]);
    drop(words);
    assert_eq!(numbered_scratch(&queue, 999)?.0.to_vec()?, [0; 999]);
    Ok(())
}

#[test]
fn a_gpu_that_allows_only_small_groups_gets_right_results() {
    as_a_gpu(|trial| {
        state().max_group_size = Some(64);
        use_views(&trial.queue, 0)
    });
}
