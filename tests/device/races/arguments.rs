//! Which launches of a function with `races(deny)` are watched, and with what memory.

use super::assert_outcome;
use clbind::{Result, Slice, kernel};
use clbind_tests::{assert_has, queue, said_by_child};

#[kernel(
    races(deny),
    src = "
kernel void shift(global int *to, global const int *from, int step, int distance) {
    int i = get_global_id(0);
    to[i * step] = from[i + distance] + 1;
}"
)]
extern "OpenCL" {
    fn shift(to: &mut Slice<i32>, from: &Slice<i32>, step: i32, distance: i32);

    #[races(allow)]
    #[link_name = "shift"]
    fn shift_anyhow(to: &mut Slice<i32>, from: &Slice<i32>, step: i32, distance: i32);
}

#[test]
fn each_launch_is_proved_or_watched_by_its_own_numbers() {
    let said = said_by_child(&[("CLBIND_DEBUG", &"proofs")], || {
        let queue = queue();
        let from = queue.upload(&Vec::from_iter(0..64)).unwrap();
        let mut to = queue.zeros(65).unwrap();
        for _ in 0..2 {
            for (step, parts) in [(1, &[][..]), (0, &["data race on `to[0]`"]), (2, &[])] {
                let launch = shift(&queue, 32, &mut to.slice_mut(1..).unwrap(), &from, step, 0);
                assert_outcome(launch.and_then(|()| queue.finish()), parts, "a shift");
            }
        }
        shift_anyhow(&queue, 32, &mut to, &from, 0, 0).unwrap();
        queue.finish().unwrap();
    });
    if let Some(said) = said {
        assert_eq!(said.matches("proved free of races").count(), 2, "{said}");
        assert_eq!(said.matches("watched for races").count(), 1, "{said}");
        assert_has(&said, &["arguments.rs:", "`to` may race"]);
    }
}

#[test]
fn memory_that_is_also_lent_for_writing_can_race() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros::<i32>(128)?;
    // SAFETY: the kernel is checked, so a race gives only wrong numbers.
    let alias = unsafe { x.alias() };
    let mut launch = |start: usize, distance| {
        shift(&queue, 32, &mut x, &alias.slice(start..)?, 1, distance)?;
        queue.finish()
    };
    assert_outcome(launch(0, 0), &[], "in place");
    assert_outcome(launch(0, 1), &["data race"], "the next element");
    assert_outcome(launch(31, 0), &["data race"], "one element in common");
    assert_outcome(launch(31, 1), &[], "no element in common");
    Ok(())
}
