kernel void k(global float *out, global const float *x, global const int *indices, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += x[indices[i]];
    out[0] = sum;
}
