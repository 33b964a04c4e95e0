kernel void gather(global float *out, global const float *x, global const int *indices, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = x[indices[i]];
}
