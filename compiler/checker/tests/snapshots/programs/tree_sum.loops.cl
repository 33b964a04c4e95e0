
typedef struct {
    ulong global_size[3], local_size[3], offset[3];
} clbind_grid;
typedef struct {
    uint site, origin;
    ulong offset, length;
    int local_id[3];
} clbind_fault;
typedef struct {
    ulong id[3], count[3], global_size[3], offset[3], first_global_id[3];
    int size[3];
    uint dimensions;
    private volatile clbind_fault *fault;
} clbind_group;

typedef struct {
    uint site, origin;
    ulong offset, length;
    private const clbind_group *group;
    int item, local_id[3];
} clbind_state;

typedef struct {
    global float *base;
    ulong length;
    ulong index;
    uint origin;
} clbind_global_float_pointer;

typedef struct {
    local float *base;
    ulong length;
    ulong index;
    uint origin;
} clbind_local_float_pointer;

static ulong clbind_get_local_size(private clbind_state *state, uint dimension) {
    return dimension < 3 ? state->group->size[dimension] : 1;
}

#define clbind_for_each_row for (int width = state->group->size[0], first = 0, y = 0, z = 0; z < state->group->size[2]; first += width, y + 1 < state->group->size[1] ? y++ : (y = 0, z++))
#define clbind_enter_work_item(position) int item = first + position; clbind_state own = *state; own.item = item; own.local_id[0] = position; own.local_id[1] = y; own.local_id[2] = z; private clbind_state *state = &own

static ulong clbind_get_local_id(private clbind_state *state, uint dimension) {
    return dimension < 3 ? state->local_id[dimension] : 0;
}

static ulong clbind_get_small_global_id(private clbind_state *state, uint dimension) {
    return dimension < 3 ? ((int)state->group->first_global_id[dimension] & INT_MAX) + state->local_id[dimension] : 0;
}

static ulong clbind_get_group_id(private clbind_state *state, uint dimension) {
    return dimension < 3 ? state->group->id[dimension] : 0;
}

static void clbind_place_group(private clbind_group *group, private const clbind_grid *grid, uint dimension, ulong id, ulong count) {
    ulong start = id * grid->local_size[dimension];
    group->id[dimension] = id;
    group->count[dimension] = count;
    group->global_size[dimension] = grid->global_size[dimension];
    group->offset[dimension] = grid->offset[dimension];
    group->first_global_id[dimension] = grid->offset[dimension] + start;
    group->size[dimension] = (int)min(grid->local_size[dimension], grid->global_size[dimension] - start) & INT_MAX;
}

static void clbind_clear(local uchar *start, ulong bytes) {
    for (ulong i = 0; i < bytes; i++) start[i] = 0;
}

static void f0_tree_sum(private clbind_state *state, clbind_global_float_pointer v0_sums, clbind_global_float_pointer v1_x, clbind_local_float_pointer v2_partial) {
    int v6_step = (int)(clbind_get_local_size(state, 0u) / 2UL);
    clbind_for_each_row {
    int start = 0, end = width;
    #pragma clang loop interleave_count(1) vectorize(assume_safety)
    for (int x = start; x < end; x++) {
        clbind_enter_work_item(x);
        long t14 = (long)clbind_get_local_id(state, 0u);
        int v3_i = (int)clbind_get_local_id(state, 0u);
        ulong t4 = clbind_get_small_global_id(state, 0u);
#line 3 "programs/tree_sum.cl"
        float t5 = v1_x.base[v1_x.index + t4];
#line 3 "programs/tree_sum.cl"
        v2_partial.base[v2_partial.index + (ulong)t14] = t5;
    }
    }
    for (;;) {
        if (!(v6_step > 0)) {
            break;
        }
        clbind_for_each_row {
        int start = 0, end = width;
        for (; start < width; start++) {
            clbind_enter_work_item(start);
            long t12 = (long)clbind_get_local_id(state, 0u);
            int v3_i = (int)clbind_get_local_id(state, 0u);
            if ((v3_i < v6_step)) break;
        }
        for (int last = start; last + 1 < end;) {
            int tried = end + 1 >= width ? end - 1 : (last + end) / 2;
            clbind_enter_work_item(tried);
            long t12 = (long)clbind_get_local_id(state, 0u);
            int v3_i = (int)clbind_get_local_id(state, 0u);
            if ((v3_i < v6_step)) last = tried; else end = tried;
        }
        #pragma clang loop interleave_count(1) vectorize(assume_safety)
        for (int x = start; x < end; x++) {
            clbind_enter_work_item(x);
            long t12 = (long)clbind_get_local_id(state, 0u);
            int v3_i = (int)clbind_get_local_id(state, 0u);
            long t13 = t12 + ((long)v6_step);
            int t7 = v3_i + v6_step;
#line 6 "programs/tree_sum.cl"
            float t8 = v2_partial.base[v2_partial.index + (ulong)t13];
#line 6 "programs/tree_sum.cl"
            float t9 = v2_partial.base[v2_partial.index + (ulong)t12];
#line 6 "programs/tree_sum.cl"
            v2_partial.base[v2_partial.index + (ulong)t12] = t9 + t8;
        }
        }
        v6_step = v6_step / 2;
    }
    clbind_for_each_row {
    int start = 0, end = width;
    for (; start < width; start++) {
        clbind_enter_work_item(start);
        long t15 = (long)clbind_get_local_id(state, 0u);
        int v3_i = (int)clbind_get_local_id(state, 0u);
        if ((v3_i == 0)) break;
    }
    for (int last = start; last + 1 < end;) {
        int tried = end + 1 >= width ? end - 1 : (last + end) / 2;
        clbind_enter_work_item(tried);
        long t15 = (long)clbind_get_local_id(state, 0u);
        int v3_i = (int)clbind_get_local_id(state, 0u);
        if ((v3_i == 0)) last = tried; else end = tried;
    }
    #pragma clang loop interleave_count(1) vectorize(assume_safety)
    for (int x = start; x < end; x++) {
        clbind_enter_work_item(x);
        long t15 = (long)clbind_get_local_id(state, 0u);
        int v3_i = (int)clbind_get_local_id(state, 0u);
#line 8 "programs/tree_sum.cl"
        float t10 = v2_partial.base[v2_partial.index];
        ulong t11 = clbind_get_group_id(state, 0u);
#line 8 "programs/tree_sum.cl"
        v0_sums.base[v0_sums.index + t11] = t10;
    }
    }
}

__attribute__((noinline)) static void clbind_run_group(global uchar *restrict v0_sums, global const uchar *restrict v1_x, local uint *restrict v2_partial, ulong offset_v0_sums, ulong offset_v1_x, ulong length_v2_partial, private const clbind_grid *grid, uint dimensions, ulong id0, ulong count0, ulong id1, ulong count1, ulong id2, ulong count2) {
    clbind_group group;
    group.dimensions = dimensions;
    clbind_place_group(&group, grid, 0, id0, count0);
    clbind_place_group(&group, grid, 1, id1, count1);
    clbind_place_group(&group, grid, 2, id2, count2);
    clbind_state state = {0};
    state.group = &group;
    clbind_clear((local uchar *)v2_partial, length_v2_partial);
    f0_tree_sum(&state, (clbind_global_float_pointer){((global float *)(v0_sums + offset_v0_sums)), 0, 0UL, 1}, (clbind_global_float_pointer){((global float *)(v1_x + offset_v1_x)), 0, 0UL, 2}, (clbind_local_float_pointer){((local float *)v2_partial), length_v2_partial, 0UL, 3});
}

kernel void checked_tree_sum_entry(global uchar *restrict v0_sums, global const uchar *restrict v1_x, local uint *restrict v2_partial, ulong offset_v0_sums, ulong offset_v1_x, ulong length_v2_partial, clbind_grid grid) {
    clbind_run_group(v0_sums, v1_x, v2_partial, offset_v0_sums, offset_v1_x, length_v2_partial, &grid, get_work_dim(), get_group_id(0), get_num_groups(0), get_group_id(1), get_num_groups(1), get_group_id(2), get_num_groups(2));
}
