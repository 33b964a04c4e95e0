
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

static void f0_axpy(private clbind_state *state, clbind_global_float_pointer v0_y, clbind_global_float_pointer v1_x, float v2_a, int v3_n) {
    int v4_i = (int)((ulong)get_global_id(0u));
    if (v4_i < v3_n) {
#line 3 "programs/axpy.cl"
        float t5 = v1_x.base[v1_x.index + (ulong)v4_i];
#line 3 "programs/axpy.cl"
        float t6 = v0_y.base[v0_y.index + (ulong)v4_i];
#line 3 "programs/axpy.cl"
        v0_y.base[v0_y.index + (ulong)v4_i] = t6 + (v2_a * t5);
    }
}

kernel void checked_axpy_entry(global uchar *v0_y, global const uchar *v1_x, float v2_a, int v3_n) {
    clbind_state state = {0};
    f0_axpy(&state, (clbind_global_float_pointer){((global float *)v0_y), 0, 0UL, 1}, (clbind_global_float_pointer){((global float *)v1_x), 0, 0UL, 2}, v2_a, v3_n);
}
