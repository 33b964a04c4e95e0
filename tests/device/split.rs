//! Grids of awkward sizes, which are launched in two parts where the kernel cannot tell.

use clbind::{Grid, Result, Uint3, kernel};
use clbind_tests::queue;

#[kernel(src = "
    uint3 id(void) { return (uint3)(get_global_id(0), get_global_id(1), get_global_id(2)); }
    uint place(uint3 size, uint3 offset) {
        uint3 at = id() - offset;
        return at.x + size.x * (at.y + size.y * at.z);
    }
    kernel void count(global uint *out, uint3 size, uint3 offset) {
        atomic_add(out + place(size, offset), 1 + id().x + 3 * id().y + 7 * id().z);
    }
    #define SIZE get_global_size(0)
    uint size(void) { return SIZE; }
    kernel void sees_size(global uint *out) { out[get_global_id(0)] = size(); }
    kernel void sees_offset(global uint *out) { out[get_global_id(0)] = get_global_offset(0); }
")]
mod kernels {}

#[test]
fn parts_and_the_whole_run_the_same_items() -> Result<()> {
    let queue = queue();
    for (dimensions, size, offset) in [
        (1, [10_007, 1, 1], [0, 0, 0]),
        (1, [2 * 4099, 1, 1], [77, 0, 0]),
        (2, [509, 17, 1], [3, 5, 0]),
        (2, [3, 4099, 1], [0, 1000, 0]),
        (3, [263, 7, 5], [1, 2, 3]),
        (3, [2, 5, 1009], [9, 8, 7]),
        (3, [1, 1, 8209], [0, 0, 1]),
    ] {
        let extent = |[x, y, z]: [u32; 3]| match dimensions {
            1 => Grid::new(x as usize),
            2 => Grid::new([x as usize, y as usize]),
            _ => Grid::new([x, y, z].map(|side| side as usize)),
        };
        let run = |grid| {
            let mut out = queue.zeros(size.iter().product::<u32>() as usize + 256)?;
            // SAFETY: each work-item has an element.
            unsafe { kernels::count(&queue, grid, &mut out, Uint3::from(size), offset.into()) }?;
            out.to_vec()
        };
        let grid = extent(size).offset(extent(offset));
        // A local size keeps it in one launch.
        let (parts, whole) = (run(grid)?, run(grid.local(extent([1; 3])))?);
        assert!(parts == whole, "{size:?}");
        assert_eq!(whole.iter().filter(|&&count| count == 0).count(), 256);
    }
    Ok(())
}

#[test]
fn a_kernel_that_could_tell_sees_the_whole_grid() -> Result<()> {
    let (queue, items) = (queue(), 10_007);
    let mut out = queue.zeros(items)?;
    // SAFETY: each work-item has an element.
    unsafe { kernels::sees_size(&queue, items, &mut out) }?;
    assert!(out.to_vec()? == vec![10_007; items]);
    // SAFETY: likewise.
    unsafe { kernels::sees_offset(&queue, items, &mut out) }?;
    assert!(out.to_vec()? == vec![0; items]);
    Ok(())
}

#[test]
fn a_helper_that_macros_or_branches_declare_sees_the_whole_grid() -> Result<()> {
    macro_rules! check {
        ($($source:literal)+) => {$({
            #[kernel(src = $source)]
            unsafe fn k(x: &mut [u32]);
            let mut x = vec![0; 10_007];
            // SAFETY: each work-item has an element.
            unsafe { k(&queue(), x.len(), &mut x) }?;
            assert!(x == vec![10_007; 10_007], "{}", $source);
        })+};
    }
    check! {
        "#define LIST (uint d)\n uint total LIST { return get_global_size(d); }
        kernel void k(global uint *x) { x[get_global_id(0)] = total(0); }"
        "#define AS_IS(list) list\n uint total AS_IS((uint d)) { return get_global_size(d); }
        kernel void k(global uint *x) { x[get_global_id(0)] = total(0); }"
        "#ifndef NEVER\n uint total\n #else\n uint other\n #endif\n (void) { return get_global_size(0); }
        kernel void k(global uint *x) { x[get_global_id(0)] = total(); }"
    }
    Ok(())
}

#[kernel(src = "
    #define JOIN_NOW(a, b) a##b
    #define JOIN(a, b) JOIN_NOW(a, b)
    #define SEES_int 1
    kernel void by_type(global uint *x, T unused) {
    #if JOIN(SEES_, T)
        x[get_global_id(0)] = get_global_size(0);
    #endif
    }")]
unsafe extern "OpenCL" {
    #[link_name = "by_type"]
    #[grid(x.len())]
    safe fn of_floats<T: clbind::Float>(x: &mut [u32], unused: T);
    #[link_name = "by_type"]
    #[grid(x.len())]
    safe fn of_integers<T: clbind::Integer>(x: &mut [u32], unused: T);
}

#[test]
fn another_functions_bound_does_not_decide() -> Result<()> {
    let (queue, mut x) = (queue(), vec![0; 10_007]);
    of_floats(&queue, &mut x, 0.0f32)?;
    assert!(x == vec![0; 10_007]);
    of_integers(&queue, &mut x, 0)?;
    assert!(x == vec![10_007; 10_007]);
    Ok(())
}
