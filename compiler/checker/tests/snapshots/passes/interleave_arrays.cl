kernel void k(global int *x) {
    int sums[2] = { get_local_id(0) };
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (int i = 0; i < 2; i++) x[i] = sums[i];
}
