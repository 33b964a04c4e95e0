kernel void k(global float *x, float2 value) {
    vstore2(value, get_global_id(0), x);
}
