// The types and functions of a program that runs its work-groups as loops. The format is that of `helpers.cl`.

// section: group_types
// The grid that the user has asked for. The runtime writes this layout.
typedef struct {
    ulong global_size[3], local_size[3], offset[3];
} clbind_grid;
// The first fault of a work-group, with the local id of its work-item.
typedef struct {
    uint site, origin;
    ulong offset, length;
    int local_id[3];
} clbind_fault;
// One work-group of that grid.
typedef struct {
    ulong id[3], count[3], global_size[3], offset[3], first_global_id[3];
    int size[3];
    uint dimensions;
    private volatile clbind_fault *fault;
} clbind_group;

// section: place_group
// Fills in one dimension of a work-group. If a kernel cannot observe its work-groups, the local size need not divide
// the global size, and the last work-group is smaller. The mask tells the compiler that a size is not negative.
static void $NAME(private clbind_group *group, private const clbind_grid *grid, uint dimension, ulong id, ulong count) {
    ulong start = id * grid->local_size[dimension];
    group->id[dimension] = id;
    group->count[dimension] = count;
    group->global_size[dimension] = grid->global_size[dimension];
    group->offset[dimension] = grid->offset[dimension];
    group->first_global_id[dimension] = grid->offset[dimension] + start;
    group->size[dimension] = (int)min(grid->local_size[dimension], grid->global_size[dimension] - start) & INT_MAX;
}

// section: work_item_loops
// The loop over the rows of a work-group, and the start of a work-item. Each work-item has a state of its own, which
// hides that of the work-group.
#define clbind_for_each_row for (int width = state->group->size[0], first = 0, y = 0, z = 0; z < state->group->size[2]; first += width, y + 1 < state->group->size[1] ? y++ : (y = 0, z++))
#define clbind_enter_work_item(position) int item = first + position; clbind_state own = *state; own.item = item; own.local_id[0] = position; own.local_id[1] = y; own.local_id[2] = z; private clbind_state *state = &own

// section: expect_in_group
// Notes the work-group's first fault unless the condition holds, and returns the condition. The fault is `volatile` so
// that it takes no registers from the loops.
static bool $NAME(private clbind_state *state, bool holds, uint site, uint origin, ulong offset, ulong length) {
    if (__builtin_expect(holds, 1)) return true;
    private volatile clbind_fault *fault = state->group->fault;
    if (fault->site == 0) {
        fault->site = site;
        fault->origin = origin;
        fault->offset = offset;
        fault->length = length;
        fault->local_id[0] = state->local_id[0];
        fault->local_id[1] = state->local_id[1];
        fault->local_id[2] = state->local_id[2];
    }
    state->site = site;
    return false;
}

// section: record_fault_of_group
static void $NAME(private const clbind_group *group, global ulong *records, uint index) {
    private volatile clbind_fault *fault = group->fault;
    if (fault->site == 0) return;
    clbind_state state = {fault->site, fault->origin, fault->offset, fault->length};
    clbind_record_fault(&state, records, index, group->first_global_id[0] + fault->local_id[0],
        group->first_global_id[1] + fault->local_id[1], group->first_global_id[2] + fault->local_id[2]);
}

// section: clear
static void $NAME(local uchar *start, ulong bytes) {
    for (ulong i = 0; i < bytes; i++) start[i] = 0;
}

// section: get_work_dim
static uint $NAME(private clbind_state *state) {
    return state->group->dimensions;
}

// section: get_global_size
static ulong $NAME(private clbind_state *state, uint dimension) {
    return dimension < 3 ? state->group->global_size[dimension] : 1;
}

// section: get_global_offset
static ulong $NAME(private clbind_state *state, uint dimension) {
    return dimension < 3 ? state->group->offset[dimension] : 0;
}

// section: get_num_groups
static ulong $NAME(private clbind_state *state, uint dimension) {
    return dimension < 3 ? state->group->count[dimension] : 1;
}

// section: get_group_id
static ulong $NAME(private clbind_state *state, uint dimension) {
    return dimension < 3 ? state->group->id[dimension] : 0;
}

// section: get_local_size
static ulong $NAME(private clbind_state *state, uint dimension) {
    return dimension < 3 ? state->group->size[dimension] : 1;
}

// section: get_local_id
static ulong $NAME(private clbind_state *state, uint dimension) {
    return dimension < 3 ? state->local_id[dimension] : 0;
}

// section: get_global_id
static ulong $NAME(private clbind_state *state, uint dimension) {
    return dimension < 3 ? state->group->first_global_id[dimension] + state->local_id[dimension] : 0;
}

// section: get_small_global_id
// The sum cannot overflow, so a compiler knows that it stays consecutive when a kernel converts it to `int`.
static ulong $NAME(private clbind_state *state, uint dimension) {
    return dimension < 3 ? ((int)state->group->first_global_id[dimension] & INT_MAX) + state->local_id[dimension] : 0;
}

// section: get_local_linear_id
static ulong $NAME(private clbind_state *state) {
    return state->item;
}

// section: get_global_linear_id
static ulong $NAME(private clbind_state *state) {
    private const clbind_group *group = state->group;
    ulong x = group->first_global_id[0] - group->offset[0] + state->local_id[0];
    ulong y = group->first_global_id[1] - group->offset[1] + state->local_id[1];
    ulong z = group->first_global_id[2] - group->offset[2] + state->local_id[2];
    return (z * group->global_size[1] + y) * group->global_size[0] + x;
}

// section: get_max_sub_group_size
static uint $NAME(private clbind_state *state) {
    return $SIZE;
}

// section: get_num_sub_groups
static uint $NAME(private clbind_state *state) {
    uint items = state->group->size[0] * state->group->size[1] * state->group->size[2];
    return (items - 1) / $SIZE + 1;
}

// section: get_sub_group_id
static uint $NAME(private clbind_state *state) {
    return (uint)state->item / $SIZE;
}

// section: get_sub_group_local_id
static uint $NAME(private clbind_state *state) {
    return (uint)state->item % $SIZE;
}

// section: get_sub_group_size
// The last sub-group of a work-group may be smaller than the others.
static uint $NAME(private clbind_state *state) {
    uint items = state->group->size[0] * state->group->size[1] * state->group->size[2];
    return min($SIZE, items - (uint)state->item / $SIZE * $SIZE);
}
