
typedef struct {
    uint site, index;
    global ulong *records;
} clbind_state;

typedef struct {
    global float *base;
    ulong length;
    ulong index;
    uint origin;
} clbind_global_float_pointer;

typedef struct {
    global int *base;
    ulong length;
    ulong index;
    uint origin;
} clbind_global_int_pointer;

static bool clbind_expect(private clbind_state *state, bool holds, uint site, uint origin, ulong offset, ulong length) {
    if (!holds && state->site == 0) {
        state->site = 1;
        global ulong *record = state->records + 6 * state->index;
        if (atomic_cmpxchg((global uint *)record, 0u, site) == 0) {
            ((global uint *)record)[1] = origin;
            record[1] = offset;
            record[2] = length;
            #pragma unroll 1
            for (uint dimension = 0; dimension < 3; dimension++) record[3 + dimension] = get_global_id(dimension);
        }
    }
    return holds;
}

static bool clbind_check_bounds(private clbind_state *state, ulong index, ulong length, ulong unit, ulong bytes, bool is_aligned, uint origin, uint site) {
    ulong end = (length + unit - min(bytes, length + unit)) / unit;
    return clbind_expect(state, (index < end) & is_aligned, site, origin, index, length);
}

static void f0_gather(private clbind_state *state, clbind_global_float_pointer v0_out, clbind_global_float_pointer v1_x, clbind_global_int_pointer v2_indices, int v3_n) {
    int v4_i = (int)((ulong)get_global_id(0u));
    if (v4_i < v3_n) {
#line 3 "programs/gather.cl"
        int t5 = v2_indices.base[v2_indices.index + (ulong)v4_i];
        bool c1 = clbind_check_bounds(state, v1_x.index + (ulong)t5, v1_x.length, 4, 4, true, v1_x.origin, 1u);
#line 3 "programs/gather.cl"
        float t6 = 0; if (c1) t6 = v1_x.base[v1_x.index + (ulong)t5];
#line 3 "programs/gather.cl"
        v0_out.base[v0_out.index + (ulong)v4_i] = t6;
    }
}

kernel void checked_gather_entry(global uchar *v0_out, global const uchar *v1_x, global const uchar *v2_indices, int v3_n, ulong length_v0_out, ulong length_v1_x, ulong length_v2_indices, global ulong *records, uint index) {
    clbind_state state = {0};
    state.records = records;
    state.index = index;
    f0_gather(&state, (clbind_global_float_pointer){((global float *)v0_out), length_v0_out, 0UL, 1}, (clbind_global_float_pointer){((global float *)v1_x), length_v1_x, 0UL, 2}, (clbind_global_int_pointer){((global int *)v2_indices), length_v2_indices, 0UL, 3}, v3_n);
}
