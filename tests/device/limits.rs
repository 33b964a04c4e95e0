//! Memory of each kind against the device's limits.

use clbind::ErrorKind::Limit;
use clbind::{Grid, Local, Result, kernel};
use clbind_tests::{assert_error, has_fault, is_simulated, queue};

#[kernel(src = "
    kernel void tiles(global uint *out, local volatile uchar *tile) {
        local volatile uchar own[1024];
        if (get_local_id(0)) return;
        own[*out % 1024] = 1;
        tile[0] = 2;
        if (get_global_id(0) == 0) out[1] = own[*out % 1024] + tile[0] + 10 * get_local_size(0);
    }
    kernel void table(global uint *out, constant uchar *values) { *out = values[0]; }")]
mod limited {}

/// `Local` arguments are held to the limit, together with the kernel's own variables if the driver reports those.
#[test]
fn hides_local_variables() -> Result<()> {
    let queue = queue();
    let limit = queue.device().limits().local_memory as usize;
    let mut out = queue.zeros(2)?;
    // SAFETY: the tile is never empty.
    let mut run = |grid: Grid, tile| unsafe { limited::tiles(&queue, grid, &mut out, tile) };
    let has = format!("has {limit}");
    assert_error(
        run(1.into(), Local::len(256 << 20)),
        Limit,
        &["268435456 for `tile`", &has],
    );
    assert_error(run(1.into(), Local::len(usize::MAX)), Limit, &[&has]);
    if !has_fault(&queue, "hides_local_variables") {
        assert_error(
            run(1.into(), Local::len(limit - 512)),
            Limit,
            &["of the kernel's own", &has],
        );
    }
    let quarter = limit / 4 + usize::from(has_fault(&queue, "hides_local_variables"));
    assert_error(
        run(Grid::new(4).local(4), Local::per_item(quarter)),
        Limit,
        &[&has],
    );
    run(1.into(), Local::len(limit - 2048))?;
    // Only work-groups of two fit.
    run(64.into(), Local::per_item(limit / 3))?;
    assert_eq!(out.to_vec()?[1], 23);
    Ok(())
}

#[test]
fn a_constant_argument_is_held_to_the_limit() -> Result<()> {
    let queue = queue();
    let limit = queue.device().limits().constant_memory as usize;
    let (mut out, values) = (queue.var(0)?, queue.upload(&vec![7u8; limit + 1])?);
    // SAFETY: it reads one value.
    let mut run =
        |values: &clbind::Slice<u8>| unsafe { limited::table(&queue, 1, &mut out, values) };
    let parts = [
        format!("`values` has {} bytes", limit + 1),
        format!("allows {limit}"),
    ];
    assert_error(run(&values), Limit, &[&parts[0], &parts[1]]);
    run(&values.slice(..16)?)?;
    assert_eq!(out.get()?, 7);
    Ok(())
}

#[kernel(src = "typedef struct __attribute__((aligned(8192))) { int a; } Page;
    kernel void paged(global Page *pages) {}")]
mod aligned {}

#[test]
fn a_type_is_aligned_no_more_than_the_devices_memory() -> Result<()> {
    let queue = queue();
    // SAFETY: the kernel touches nothing.
    let outcome = unsafe { aligned::paged(&queue, 1, &mut queue.zeros(1)?) };
    assert_error(
        outcome,
        clbind::ErrorKind::Limit,
        &["`paged`", "`pages`", "8192 bytes"],
    );
    Ok(())
}

#[kernel(src = "
    #define FILL int t[1024]; size_t g = get_global_id(0) + get_global_id(1) * 256; \\
        for (int i = 0; i < 1024; i++) t[i] = x[g] + i;
    kernel void alone(global int *x) { FILL x[g] = t[x[g] & 1023]; }
    kernel void together(global int *x) { FILL barrier(CLK_GLOBAL_MEM_FENCE); x[g] = t[x[g] & 1023]; }")]
mod private {}

#[test]
fn private_arrays_fit_when_no_local_size_is_given() -> Result<()> {
    let queue = queue();
    let rows = if is_simulated(&queue) { 1 } else { 256 };
    let mut x = queue.upload(&vec![3; 256 * rows])?;
    for grid in [Grid::new(256 * rows), Grid::new([256, rows])] {
        // SAFETY: each work-item has an element.
        unsafe {
            private::alone(&queue, grid, &mut x)?;
            private::together(&queue, grid, &mut x)?;
        }
    }
    assert!(x.to_vec()? == vec![48; 256 * rows]);
    Ok(())
}

#[kernel(
    src = "typedef struct { uint v[N]; } Big;
    kernel void last(global uint *out, Big big) { *out = big.v[*out % N]; }",
    generic(const N: usize)
)]
mod big {}

fn pass_by_value<const N: usize>() -> Result<()> {
    let work = || {
        let (queue, mut value) = (queue(), big::Big::<N>::default());
        let mut out = queue.var(N as u32 - 1)?;
        value.v[N - 1] = 42;
        // SAFETY: one work-item, one element.
        unsafe { big::last(&queue, 1, &mut out, value) }?;
        assert_eq!(out.get()?, 42);
        Ok(())
    };
    let thread = std::thread::Builder::new().stack_size(256 << 20);
    thread.spawn(work).unwrap().join().unwrap()
}

#[test]
fn arguments_past_the_stated_limit_run_or_are_refused_with_both_numbers() -> Result<()> {
    pass_by_value::<512>()?;
    let (queue, large) = (queue(), pass_by_value::<{ 1 << 16 }>());
    if has_fault(&queue, "keeps_work_groups_on_the_stack") || is_simulated(&queue) {
        large?;
    } else {
        assert_error(large, Limit, &["`last`", "262152 bytes", "allows"]);
    }
    if !is_simulated(&queue) {
        assert_error(
            pass_by_value::<{ 1 << 20 }>(),
            Limit,
            &["4194312 bytes", "allows"],
        );
    }
    Ok(())
}

#[test]
fn pinned_memory_of_the_largest_size_is_past_the_limit() {
    let queue = queue();
    let most = queue.device().limits().max_allocation as usize;
    assert_error(
        queue.pinned::<u8>(most),
        Limit,
        &[&format!("allows {most}")],
    );
    assert_error(
        queue.pinned::<u32>(most / 4),
        Limit,
        &[&format!("allows {most}")],
    );
}

#[kernel(src = "kernel void turn(global int *x) {
    local int room[300];
    room[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = room[x[0] % 300];
}")]
mod with_room {}

#[test]
fn a_program_tells_what_a_kernel_needs() -> Result<()> {
    let program = with_room::program(&queue())?;
    assert!(
        (1200..1300).contains(&program.local_memory("turn")?)
            || has_fault(&queue(), "hides_local_variables")
    );
    assert!(
        (1..=program.max_group_size("turn")?).contains(&program.preferred_group_multiple("turn")?)
    );
    assert!(program.private_memory("turn")? < 1 << 20);
    assert_error(
        program.local_memory("tern"),
        clbind::ErrorKind::InvalidArgument,
        &["Did you mean `turn`?"],
    );
    Ok(())
}
