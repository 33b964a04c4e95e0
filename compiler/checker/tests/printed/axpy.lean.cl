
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

static float read_global_float(global_pointer p) {
    return *(global float *)(p.base + p.offset);
}

static float write_global_float(global_pointer p, float value) {
    *(global float *)(p.base + p.offset) = value;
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
        (t0 = global_moved(v_y, (ulong)v_i * 4), write_global_float(t0, read_global_float(t0) + (v_a * read_global_float(global_moved(v_x, (ulong)v_i * 4)))));
    }
}

kernel void checked_axpy(global uchar *v_y, global const uchar *v_x, float v_a, int v_n) {
    clbind_state state = {0};
    f0_axpy(&state, global_object((global uchar *)v_y, 0, 1), global_object((global uchar *)v_x, 0, 2), v_a, v_n);
}
