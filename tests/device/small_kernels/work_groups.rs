//! The local size that a kernel gets if it is given none.

use super::Launch;

/// Counts the work-items by halving, which is right only if the local size is a power of two.
const COUNT_BY_HALVING: &str = "
    local int counts[1024];
    int own = get_local_id(1) * get_local_size(0) + get_local_id(0);
    counts[own] = 1;
    for (int step = get_local_size(0) * get_local_size(1) / 2; step > 0; step /= 2) {
        meet();
        if (own < step) counts[own] += counts[own + step];
    }
    if (own == 0) atomic_add(x, counts[0]);";

#[test]
fn a_kernel_with_a_barrier_gets_a_local_size_that_is_a_power_of_two() {
    let launch =
        Launch::of(COUNT_BY_HALVING).after("void meet(void) { barrier(CLK_LOCAL_MEM_FENCE); }");
    for (launch, items) in [
        (launch.clone().grid(600), 600),
        (launch.grid([12, 10]), 120),
    ] {
        launch.assert_gives(&[items]);
        // SAFETY: no device has work-groups of more than 1,024 work-items for these grids.
        assert_eq!(unsafe { launch.plain() }.unwrap()[0], items);
    }
}

/// In a work-group whose width is 1, PoCL 7 runs the code twice that follows a conditional call of this function.
const SUM: &str = "int sum(global const int *from, int n) {
    int s = 0;
    for (int j = 0; j < n; j++) s += from[j];
    return s;
}";

#[test]
fn repeats_narrow_work_groups() {
    // A kernel that asks for the size of its grid cannot be launched in parts.
    for width in ["WIDTH", "get_global_size(0)"] {
        for [x, y] in [[1000, 1], [257, 1], [3, 1], [5, 301]] {
            let body = format!(
                "int i = get_global_id(1) * {width} + get_global_id(0);
                x[i] += 1 + (a && sum(counting + i % 512, a) > i);"
            );
            let launch = Launch::of(&body).after(&format!("#define WIDTH {x}\n{SUM}"));
            // SAFETY: each work-item has an element.
            let written = unsafe { launch.grid([x, y]).len(x * y).plain() }.unwrap();
            assert_eq!(written, vec![1; x * y], "for {x} by {y}");
        }
    }
}

#[test]
fn the_ready_kernels_first_statement_makes_a_width_of_1_safe() {
    let header = include_str!("../../../kernels/cl/group.h");
    let body = "START_KERNEL();
        int i = get_global_id(0);
        x[i] += 1 + (a && sum(counting + i, a) > i);";
    let launch = Launch::of(body).after(&format!("#define GROUP 1\n{header}\n{SUM}"));
    // SAFETY: each work-item has an element.
    let written = unsafe { launch.grid(clbind::Grid::new(16).local(1)).plain() };
    assert_eq!(written.unwrap(), [1; 16]);
}
