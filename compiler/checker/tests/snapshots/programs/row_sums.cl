kernel void row_sums(global float *sums, global const float *x, global const int *starts) {
    int row = get_global_id(0);
    #pragma unroll 4
    for (int i = starts[row]; i < starts[row + 1]; i++) sums[row] += x[i];
}
