
typedef struct {
    uint site, origin;
    ulong offset, length;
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
        state->site = site;
        state->origin = origin;
        state->offset = offset;
        state->length = length;
    }
    return holds;
}

static bool clbind_check_bounds(private clbind_state *state, ulong index, ulong length, ulong unit, ulong bytes, bool is_aligned, uint origin, uint site) {
    ulong end = (length + unit - min(bytes, length + unit)) / unit;
    return clbind_expect(state, (index < end) & is_aligned, site, origin, index, length);
}

static void clbind_record_fault(private clbind_state *state, global ulong *records, uint index, ulong x, ulong y, ulong z) {
    global ulong *record = records + 6 * index;
    if (state->site != 0 && atomic_cmpxchg((global uint *)record, 0u, state->site) == 0) {
        ((global uint *)record)[1] = state->origin;
        record[1] = state->offset;
        record[2] = state->length;
        record[3] = x;
        record[4] = y;
        record[5] = z;
    }
}

static void f0_row_sums(private clbind_state *state, clbind_global_float_pointer v0_sums, clbind_global_float_pointer v1_x, clbind_global_int_pointer v2_starts) {
    int v3_row = (int)((ulong)get_global_id(0u));
    bool c0 = clbind_check_bounds(state, v2_starts.index + (ulong)v3_row, v2_starts.length, 4, 4, true, v2_starts.origin, 4u);
#line 4 "programs/row_sums.cl"
    int t5 = 0; if (c0) t5 = v2_starts.base[v2_starts.index + (ulong)v3_row];
    int v4_i = t5;
    int t6;
    bool c1;
    int t7;
    #pragma unroll 4
    for (;
        t6 = (int)(((uint)v3_row) + 1u),
        c1 = clbind_check_bounds(state, v2_starts.index + (ulong)t6, v2_starts.length, 4, 4, true, v2_starts.origin, 3u),
#line 4 "programs/row_sums.cl"
        t7 = c1 ? v2_starts.base[v2_starts.index + (ulong)t6] : 0,
        !(!(v4_i < t7));
    ) {
        bool c2 = clbind_check_bounds(state, v1_x.index + (ulong)v4_i, v1_x.length, 4, 4, true, v1_x.origin, 1u);
#line 4 "programs/row_sums.cl"
        float t8 = 0; if (c2) t8 = v1_x.base[v1_x.index + (ulong)v4_i];
        bool c3 = clbind_check_bounds(state, v0_sums.index + (ulong)v3_row, v0_sums.length, 4, 4, true, v0_sums.origin, 2u);
#line 4 "programs/row_sums.cl"
        float t9 = 0; if (c3) t9 = v0_sums.base[v0_sums.index + (ulong)v3_row];
#line 4 "programs/row_sums.cl"
        if (c3) v0_sums.base[v0_sums.index + (ulong)v3_row] = t9 + t8;
        v4_i = (int)(((uint)v4_i) + 1u);
    }
}

kernel void checked_row_sums_entry(global uchar *v0_sums, global const uchar *v1_x, global const uchar *v2_starts, ulong length_v0_sums, ulong offset_v0_sums, ulong length_v1_x, ulong offset_v1_x, ulong length_v2_starts, ulong offset_v2_starts, global ulong *records, uint index) {
    clbind_state state = {0};
    f0_row_sums(&state, (clbind_global_float_pointer){((global float *)(v0_sums + offset_v0_sums)), length_v0_sums, 0UL, 1}, (clbind_global_float_pointer){((global float *)(v1_x + offset_v1_x)), length_v1_x, 0UL, 2}, (clbind_global_int_pointer){((global int *)(v2_starts + offset_v2_starts)), length_v2_starts, 0UL, 3});
    if (state.site != 0) clbind_record_fault(&state, records, index, get_global_id(0), get_global_id(1), get_global_id(2));
}
