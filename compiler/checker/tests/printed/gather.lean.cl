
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

static int read_global_int(global_pointer p) {
    return *(global int *)(p.base + p.offset);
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

static float write_global_float(global_pointer p, float value) {
    *(global float *)(p.base + p.offset) = value;
    return value;
}

static global_pointer global_object(global uchar *base, ulong length, uint origin) {
    global_pointer p = {base, length, 0, origin};
    return p;
}

static void f0_gather(private clbind_state *state, global_pointer v_out, global_pointer v_x, global_pointer v_indices) {
    ulong v_i = (ulong)get_global_id(0u);
    write_global_float(global_moved(v_out, (ulong)v_i * 4), load_global_float(state, global_moved(v_x, (ulong)read_global_int(global_moved(v_indices, (ulong)v_i * 4)) * 4), 1));
}

kernel void checked_gather(global uchar *v_out, global const uchar *v_x, global const uchar *v_indices, ulong length_v_out, ulong length_v_x, ulong length_v_indices, global ulong *records, uint index) {
    clbind_state state = {0};
    f0_gather(&state, global_object((global uchar *)v_out, length_v_out, 1), global_object((global uchar *)v_x, length_v_x, 2), global_object((global uchar *)v_indices, length_v_indices, 3));
    global ulong *record = records + 6 * index;
    if (state.site != 0 && atomic_cmpxchg((global uint *)record, 0u, state.site) == 0) {
        ((global uint *)record)[1] = state.origin;
        record[1] = state.offset;
        record[2] = state.length;
        for (uint d = 0; d < 3; d++) record[3 + d] = get_global_id(d);
    }
}
