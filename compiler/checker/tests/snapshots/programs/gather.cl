kernel void gather(global float *out, global const float *x, global const int *indices) {
    size_t i = get_global_id(0);
    out[i] = x[indices[i]];
}
