
typedef struct {
    uint site, origin;
    ulong offset, length;
} clbind_state;

typedef struct {
    global uchar *base;
    ulong length, offset;
    uint origin;
} global_pointer;

static global_pointer global_moved(global_pointer p, ulong bytes) {
    p.offset += bytes;
    return p;
}

static bool expect(private clbind_state *state, bool is_right, uint site, uint origin, ulong offset, ulong length) {
    if (!is_right && state->site == 0) {
        state->site = site;
        state->origin = origin;
        state->offset = offset;
        state->length = length;
    }
    return is_right;
}

static bool global_check(private clbind_state *state, global_pointer p, ulong bytes, ulong align, uint site) {
    ulong end = p.length + 1 - min(bytes, p.length + 1);
    bool is_inside = (p.offset < end) & (p.offset % align == 0);
    return expect(state, is_inside, site, p.origin, p.offset, p.length);
}

static float load_global_float(private clbind_state *state, global_pointer p, uint site) {
    float value = 0;
    if (global_check(state, p, 4, 4, site)) value = *(global float *)(p.base + p.offset);
    return value;
}

static float store_global_float(private clbind_state *state, global_pointer p, float value, uint site) {
    if (global_check(state, p, 4, 4, site)) *(global float *)(p.base + p.offset) = value;
    return value;
}

static global_pointer global_object(global uchar *base, ulong length, uint origin) {
    global_pointer p = {base, length, 0, origin};
    return p;
}

static void f0_axpy(private clbind_state *state, global_pointer v_y, global_pointer v_x, float v_a, int v_n) {
    global_pointer t0;
    int v_i = (int)((ulong)get_global_id(0u));
    if (v_i < v_n) {
        (t0 = global_moved(v_y, (ulong)v_i * 4), store_global_float(state, t0, load_global_float(state, t0, 2) + (v_a * load_global_float(state, global_moved(v_x, (ulong)v_i * 4), 1)), 3));
    }
}

kernel void checked_axpy(global uchar *v_y, global const uchar *v_x, float v_a, int v_n, ulong length_v_y, ulong length_v_x, global ulong *records, uint index) {
    clbind_state state = {0};
    f0_axpy(&state, global_object((global uchar *)v_y, length_v_y, 1), global_object((global uchar *)v_x, length_v_x, 2), v_a, v_n);
    global ulong *record = records + 6 * index;
    if (state.site != 0 && atomic_cmpxchg((global uint *)record, 0u, state.site) == 0) {
        ((global uint *)record)[1] = state.origin;
        record[1] = state.offset;
        record[2] = state.length;
        for (uint d = 0; d < 3; d++) record[3 + d] = get_global_id(d);
    }
}
