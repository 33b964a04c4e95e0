kernel void k(global float *x, global const long *indices, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += x[indices[i]];
    x[0] = sum;
}
