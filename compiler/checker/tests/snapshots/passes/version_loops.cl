kernel void k(global int *out, global const int *x, global const int *indices, global const int *range) {
    int sum = 0, end = range[1];
    for (int i = range[0]; i < end; i++) sum += x[indices[i]];
    out[0] = sum;
}
