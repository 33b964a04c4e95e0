kernel void k(global int *out, global const int *x, global const int *range) {
    int sum = 0;
    for (int i = 0; i < range[1]; i++) sum += x[range[0] + i];
    out[0] = sum;
}
