//! Which views a launch copies.

use crate::{count, with_shim};
use clbind::{Result, Slice, kernel};
use clbind_shim::state;
use clbind_tests::queue;

#[kernel(src = "
    kernel void add(global int *y, global const int *x, constant int *bias) {
        y[get_global_id(0)] += x[get_global_id(0)] + bias[0];
    }
    kernel void as_pairs(global int *y, global const int *x) {
        ((global int2 *)y)[0] = (int2)(x[1], x[0]);
    }")]
unsafe extern "OpenCL" {
    #[grid(y.len())]
    fn add(y: &mut Slice<i32>, x: &Slice<i32>, bias: &Slice<i32>);
    #[grid(y.len())]
    #[link_name = "add"]
    unsafe fn plain_add(y: &mut Slice<i32>, x: &Slice<i32>, bias: &Slice<i32>);
    #[grid(1)]
    fn as_pairs(y: &mut Slice<i32>, x: &Slice<i32>);
}

fn launch_on_views() -> Result<()> {
    let queue = queue();
    let mut all = queue.upload(&Vec::from_iter(0..2048))?;
    let mut expected = Vec::from_iter(0..2048);
    for start in [0, 1, 7, 128] {
        let (mut low, high) = all.split_at_mut(1024)?;
        let y = &mut low.slice_mut(start..start + 4)?;
        add(
            &queue,
            y,
            &high.slice(start..start + 4)?,
            &high.slice(3..4)?,
        )?;
        (start..start + 4).for_each(|it| expected[it] += 1024 + it as i32 + 1027);
    }
    assert_eq!(all.to_vec()?, expected);
    assert_eq!(
        ["clEnqueueCopyBuffer", "clCreateSubBuffer"].map(count),
        [0, 0]
    );
    Ok(())
}

#[test]
fn a_checked_kernel_takes_any_view_in_place() {
    with_shim(|| launch_on_views().unwrap());
}

#[test]
fn a_checked_kernel_takes_any_view_in_place_on_a_gpu() {
    with_shim(|| {
        state().is_gpu = true;
        launch_on_views().unwrap();
    });
}

/// Returns the name and the count of each copy in the profile of `work`.
fn copies(queue: &clbind::Queue, work: impl FnOnce() -> Result<()>) -> Vec<(String, u64)> {
    let ((), profile) = queue.device().profile(work).unwrap();
    let entries = profile
        .entries()
        .iter()
        .filter(|it| it.name.starts_with("copy"));
    entries.map(|it| (it.name.clone(), it.count)).collect()
}

#[test]
fn the_profile_names_a_view_that_a_plain_kernel_gets_a_copy_of() {
    with_shim(|| {
        let queue = &queue();
        let x = queue.upload(&[1, 2, 3]).unwrap();
        let mut y = queue.zeros(2).unwrap();
        // SAFETY: each argument has an element for each work-item.
        let work = || unsafe { plain_add(queue, &mut y, &x.slice(1..)?, &x) };
        assert_eq!(
            copies(queue, work),
            [("copy of the view `x` for `add`".to_owned(), 1)]
        );
        assert_eq!(y.to_vec().unwrap(), [3, 4]);
    });
}

#[test]
fn a_view_is_copied_if_its_start_is_not_aligned_for_the_kernel_s_accesses() {
    with_shim(|| {
        let queue = &queue();
        let x = queue.upload(&[0, 1, 2]).unwrap();
        let mut y = queue.zeros(5).unwrap();
        let mut launch = |start| {
            copies(queue, || {
                as_pairs(queue, &mut y.slice_mut(start..)?, &x.slice(1..)?)
            })
        };
        assert_eq!(launch(2), []);
        assert_eq!(
            launch(1),
            [("copy of the view `y` for `as_pairs`".to_owned(), 2)]
        );
        assert_eq!(y.to_vec().unwrap(), [0, 2, 1, 1, 0]);
    });
}
