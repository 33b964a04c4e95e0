//! Local memory starts at zero, whatever an earlier kernel has left there.

use clbind::*;
use clbind_tests::queue;

#[kernel(
    src = "
    #define ITEM get_local_id(0)
    #define BARRIER barrier(CLK_LOCAL_MEM_FENCE)

    kernel void litter(global uint *out, local uint *room) {
        for (int i = ITEM; i < 2048; i += get_local_size(0)) room[i] = ~0u;
        BARRIER;
        out[get_global_id(0)] = room[out[get_global_id(0)] % 2048];
    }

    typedef struct { uchar tag; float3 place; } Padded;

    kernel void unwritten(global uint *out, local uchar *odd, local ulong *wide, int bytes) {
        local uint words[100];
        local short shorts[7];
        local Padded padded[3];
        local uint counter;
        uint bits = words[ITEM] | shorts[ITEM % 7] | padded[ITEM % 3].tag | as_uint(padded[2].place.z);
        for (int i = 0; i < bytes; i++) bits |= odd[i];
        out[get_global_id(0)] = bits | (wide[ITEM % 5] != 0) | atomic_add(&counter, 0);
    }

    kernel void partly_written(global uint *out, int count) {
        local uint whole[64], part[64];
        whole[ITEM] = 1;
        if (ITEM < count) part[ITEM] = 2;
        BARRIER;
        out[get_global_id(0)] = whole[63 - ITEM] + part[63 - ITEM];
    }",
    checked
)]
mod kernels {}

const GROUPS: usize = 32;

/// Returns the results of `launch`, just before which a kernel has filled local memory with ones.
fn after_litter(
    queue: &Queue,
    launch: impl Fn(Grid, &mut Slice<u32>) -> Result<()>,
) -> Result<Vec<u32>> {
    let grid = Grid::new(64 * GROUPS).local(64);
    let mut out = queue.zeros(64 * GROUPS)?;
    kernels::litter(queue, grid, &mut out, Local::len(2048))?;
    launch(grid, &mut out)?;
    out.to_vec()
}

#[test]
fn unwritten_local_memory_is_zero() -> Result<()> {
    let queue = &queue();
    for bytes in [1, 3, 131, 131, 131] {
        let results = after_litter(queue, |grid, out| {
            kernels::unwritten(
                queue,
                grid,
                out,
                Local::len(bytes),
                Local::len(5),
                bytes as i32,
            )
        })?;
        assert_eq!(results, [0; 64 * GROUPS]);
    }
    Ok(())
}

/// Only a launch whose numbers have come before can leave its local memory uncleared.
#[test]
fn only_memory_that_the_launch_writes_is_left_uncleared() -> Result<()> {
    let queue = &queue();
    for count in [64, 64, 64, 63, 63, 63, 0, 0, 64] {
        let results = after_litter(queue, |grid, out| {
            kernels::partly_written(queue, grid, out, count)
        })?;
        let expected = (0..64).rev().map(|item| if item < count { 3 } else { 1 });
        assert_eq!(results, Vec::from_iter(expected).repeat(GROUPS), "{count}");
    }
    Ok(())
}

#[kernel(
    src = "
    kernel void first(global uint *out) { out[0] = 1; }
    kernel void b(global uint *out, local uint *room) { room[0] = 2; out[0] = room[0]; }
    kernel void big(global uint *out) { local uint own[6000]; own[out[0]] = 3; out[0] = own[0]; }",
    checked
)]
mod namesakes {}

#[test]
fn a_kernel_is_not_charged_the_local_memory_of_another_in_its_program() -> Result<()> {
    let queue = &queue();
    let mut out = queue.var(0)?;
    namesakes::first(queue, 1, &mut out)?;
    let most = queue.device().limits().local_memory as usize / 4;
    namesakes::b(queue, 1, &mut out, Local::len(most - 100))?;
    assert_eq!(out.get()?, 2);
    Ok(())
}
