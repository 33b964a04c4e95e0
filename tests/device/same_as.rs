//! `#[same_as]`, with which a kernel works in place.

use clbind::{ErrorKind, Result, Scalar, Slice, Source, kernel};
use clbind_tests::{assert_error, assert_has, queue, said_by_child};

#[kernel(
    named_arguments,
    src = "
// Each work-item reads `a` again after it has written `out`, so the result shows whether the two are the same memory.
kernel void twice(global T *restrict out, global const T *restrict a, int n) {
    int i = get_global_id(0);
    out[i] = a[i] + 1;
    out[i] = 2 * a[i];
}"
)]
extern "OpenCL" {
    #[grid(a.len())]
    fn twice<T: Scalar>(out: &mut Slice<T>, #[same_as(out)] a: &Slice<T>, #[value(a.len())] n: i32);

    #[link_name = "twice"]
    fn twice_on_host<T: Scalar>(out: &mut [T], #[same_as(out)] a: &[T], n: i32);
}

#[kernel(src = "
kernel void shift(global const int *a, global int *out, int distance) { out[get_global_id(0)] = a[get_global_id(0) + distance] + 1; }")]
unsafe extern "OpenCL" {
    #[link_name = "shift"]
    unsafe fn shift_unchecked(#[same_as(out)] a: &Slice<i32>, out: &mut Slice<i32>, distance: i32);
}

#[test]
fn the_kernel_gets_one_memory_twice() -> Result<()> {
    let queue = queue();
    let mut x = queue.upload(&[1, 2, 3])?;
    twice(&queue, &mut x)?;
    assert_eq!(x.to_vec()?, [4, 6, 8]);
    twice {
        out: &mut x.slice_mut(1..)?,
    }
    .launch(&queue)?;
    assert_eq!(x.to_vec()?, [4, 14, 18]);

    let mut host = [1.0f32, 2.0];
    twice_on_host(&queue, 2, &mut host, 2)?;
    assert_eq!(host, [4.0, 6.0]);

    // SAFETY: each work-item reads and writes only its own element.
    unsafe { shift_unchecked(&queue, 2, &mut x.slice_mut(1..)?, 0) }?;
    assert_eq!(x.to_vec()?, [4, 15, 19]);
    Ok(())
}

#[test]
fn work_in_place_keeps_its_proofs() {
    let said = said_by_child(&[("CLBIND_DEBUG", &"proofs,source")], || {
        let queue = queue();
        twice::<i32>(&queue, &mut queue.zeros(3).unwrap()).unwrap();
    });
    if let Some(said) = said {
        assert_has(
            &said,
            &["for arguments that overlap", "all accesses proved"],
        );
    }
}

#[kernel(program = Loaded)]
extern "OpenCL" {
    #[grid(out.len())]
    fn negate(out: &mut Slice<i32>, #[same_as(out)] a: &Slice<i32>);
}

#[test]
fn a_loaded_kernel_works_in_place_unless_it_takes_constant_memory() -> Result<()> {
    let queue = queue();
    let mut x = queue.upload(&[1, 2])?;
    let mut negate_from = |space| {
        let text = format!(
            "kernel void negate(global int *out, {space} int *a) {{ out[get_global_id(0)] = -a[get_global_id(0)]; }}"
        );
        Loaded::load(&queue, Source::text(text))?.negate(&queue, &mut x)
    };
    negate_from("global const")?;
    assert_error(
        negate_from("constant"),
        ErrorKind::Mismatch,
        &["`a` has `#[same_as]`", "`global const`"],
    );
    assert_eq!(x.to_vec()?, [-1, -2]);
    Ok(())
}
