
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

static void f0_axpy(private clbind_state *state, clbind_global_float_pointer v0_y, clbind_global_float_pointer v1_x, float v2_a, int v3_n) {
    int v4_i = (int)((ulong)get_global_id(0u));
    if (v4_i < v3_n) {
        bool c0 = clbind_check_bounds(state, v1_x.index + (ulong)v4_i, v1_x.length, 4, 4, true, v1_x.origin, 1u);
#line 3 "programs/axpy.cl"
        float t5 = 0; if (c0) t5 = v1_x.base[v1_x.index + (ulong)v4_i];
        bool c1 = clbind_check_bounds(state, v0_y.index + (ulong)v4_i, v0_y.length, 4, 4, true, v0_y.origin, 2u);
#line 3 "programs/axpy.cl"
        float t6 = 0; if (c1) t6 = v0_y.base[v0_y.index + (ulong)v4_i];
#line 3 "programs/axpy.cl"
        if (c1) v0_y.base[v0_y.index + (ulong)v4_i] = t6 + (v2_a * t5);
    }
}

kernel void checked_axpy_entry(global uchar *v0_y, global const uchar *v1_x, float v2_a, int v3_n, ulong length_v0_y, ulong offset_v0_y, ulong length_v1_x, ulong offset_v1_x, global ulong *records, uint index) {
    clbind_state state = {0};
    f0_axpy(&state, (clbind_global_float_pointer){((global float *)(v0_y + offset_v0_y)), length_v0_y, 0UL, 1}, (clbind_global_float_pointer){((global float *)(v1_x + offset_v1_x)), length_v1_x, 0UL, 2}, v2_a, v3_n);
    if (state.site != 0) clbind_record_fault(&state, records, index, get_global_id(0), get_global_id(1), get_global_id(2));
}
